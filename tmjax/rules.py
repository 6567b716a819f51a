"""Checks a user's feedback rule before a run reads its corpus."""

import inspect

import jax
import jax.numpy as jnp

from tmjax.feedback import Feedback, Observation
from tmjax.machine import Hyperparameters
from tmjax.settings import MachineSettings, TMSettings
from wordbase.errors import InputError

_SIZE = 3


def check(settings: MachineSettings) -> None:
    """Traces the rule once. Its own errors go on to the user as they are."""
    if isinstance(rule := settings.rule, str):
        raise InputError(
            f"rule={rule!r:.60} is only a name. Pass the function itself, as `rule=` or in a "
            "config file, or pass rule=None for the built-in one."
        )
    if rule is None:
        return
    key, numbers, flags = jax.random.key(0), jnp.arange(_SIZE), jnp.ones(_SIZE, bool)
    arguments: tuple
    if isinstance(settings, TMSettings):
        model, arguments = (
            "any_of.weights.weight_feedback",
            (key, numbers, flags, settings.margin, numbers[1]),
        )
        expected = [("i", (_SIZE,))]
    else:
        seen = Observation(numbers, flags, numbers, numbers, numbers[0], flags[0])
        hyper = Hyperparameters(settings.margin, settings.specificity, settings.literal_budget)
        model, arguments = "feedback.paper_feedback", (key, seen, hyper)
        expected = [(kind, (_SIZE,)) for kind in "bbbi"]
    advice = f"For {settings.MACHINE}, a rule takes and returns what tmjax.{model} does"
    try:
        inspect.signature(rule).bind(*arguments)
    except TypeError as error:
        raise InputError(f"{advice}: {error}.") from error
    result = jax.eval_shape(lambda: rule(*arguments))
    found = [(each.dtype.kind, each.shape) for each in jax.tree.leaves(result)]
    if found != expected or isinstance(result, Feedback) == isinstance(settings, TMSettings):
        raise InputError(f"{advice}. This one returns {result!r:.200}.")
