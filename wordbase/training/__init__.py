"""What training needs for any model: settings, the loop, checkpoints and the work folder."""
