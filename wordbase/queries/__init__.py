"""The questions that every trained model answers."""
