"""The base classes of trained models."""
