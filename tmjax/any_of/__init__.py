"""The default machine: clauses such as `lunar OR moon`, learned from windows of text.

This package is a `wordbase.training.learner.Learner`. Its modules hold the smaller pure functions:
`weights` for one word's weights, `swaps` for the clauses' feedback, and `clauses` for the pool.
"""

from tmjax.any_of.index import AnyOfIndex, build_index
from tmjax.any_of.learner import init, run_round, sample, step
from tmjax.any_of.machine import AnyOfState

__all__ = ["AnyOfIndex", "AnyOfState", "build_index", "init", "run_round", "sample", "step"]
