"""Accelerators, large corpora and faults."""
