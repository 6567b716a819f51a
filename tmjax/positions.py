"""The positions of an automaton's memory, which run from 0 to `TOP`."""

MEMORIZED = 128  # From here up, the literal is part of its clause.
FIRM = 160  # From here up, it is not there by chance.
TOP = 255
