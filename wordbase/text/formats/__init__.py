"""File formats: how each is recognised, and how its text is taken out."""
