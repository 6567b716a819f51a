"""The paper's machine: clauses such as `lunar AND landing`, learned exactly or in batches.

This package is a `wordbase.training.learner.Learner`. Its modules `exact` and `batched` hold the
two update rules, which also take a margin and a specificity that are traced.
"""

from tmjax.machine import PaperState
from tmjax.paper.learner import PaperIndex, build_index, init, run_round, sample, step

__all__ = ["PaperIndex", "PaperState", "build_index", "init", "run_round", "sample", "step"]
