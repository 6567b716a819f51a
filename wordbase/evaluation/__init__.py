"""Scores for any embedding, and the data sets behind them."""
