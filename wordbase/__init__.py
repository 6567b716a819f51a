"""What every embedding needs: corpora, run folders, queries, evaluation and commands."""
