"""The paper's machine: clauses such as `lunar AND landing`, learned exactly or in batches."""
