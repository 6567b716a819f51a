"""How fast training and queries are."""
