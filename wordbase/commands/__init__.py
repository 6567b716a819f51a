"""The command line that the models share."""
