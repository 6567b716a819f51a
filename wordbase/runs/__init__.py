"""Settings, run folders, safe storage and the training loop."""
