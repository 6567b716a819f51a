"""Launchers that measure the models, grouped by what they measure."""
