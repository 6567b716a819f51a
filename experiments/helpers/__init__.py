"""What the launchers share. Nothing here is run directly."""
