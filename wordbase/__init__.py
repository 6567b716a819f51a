"""What every embedding needs: corpora, runs, queries, vector files, evaluation and commands."""
