"""Helpers for answering queries: ranking, geometry, and the display of results."""
