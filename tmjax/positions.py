"""The positions of an automaton's memory, which run from 0 to `TOP`."""

MEMORIZED = 128  # From here up, the literal is part of its clause.
TOP = 255
