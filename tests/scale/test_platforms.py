"""What can be known of GPUs and TPUs without one."""

import re

import jax
import jax.extend
import jax.numpy as jnp
import pytest

from experiments.scale.compiling import programs
from tests.scale import cases
from tmjax import feedback, machine
from tmjax.any_of import clauses, sampling, swaps, weights
from tmjax.paper import batched, exact
from tmjax.paper import sampling as paper_sampling
from wordbase.arrays.randomness import hashed_bits, hashed_randint
from wordbase.arrays.sharding import AXIS

KEY = jax.random.key(0)


@pytest.mark.parametrize("kind", ["tm", "paper", *cases.FIRES])
@pytest.mark.slow
def test_the_accelerators_path_equals_the_cpus(kind, monkeypatch):
    expected, chosen = cases.steps(kind), []
    monkeypatch.setattr(
        jax.lax, "platform_dependent", lambda cpu, default: chosen.append(kind) or default()
    )
    monkeypatch.setattr(
        jax.sharding, "get_abstract_mesh", lambda: jax.sharding.AbstractMesh((), ())
    )
    jax.clear_caches()
    try:
        cases.assert_same(kind, cases.steps(kind), expected)
    finally:
        jax.clear_caches()
    assert chosen


def primitives(jaxpr):
    """The equations that an accelerator runs."""
    for equation in jaxpr.eqns:
        if not (is_choice := equation.params.get("branches_platforms")):
            yield equation
        inner = list(jax.extend.core.jaxprs_in_params(equation.params))
        for each in inner[-1:] if is_choice else inner:
            yield from primitives(each)


@pytest.mark.parametrize("kind", list(cases.SETTINGS))
def test_steps_lower_for_gpus_and_tpus_and_never_wait_for_the_host(kind):
    texts, mesh = [], jax.sharding.AbstractMesh((4,), (AXIS,))
    for step, arguments in programs(cases.trainer(kind), mesh):
        for platform in ("cuda", "tpu"):
            texts.append(jax.export.export(step, platforms=[platform])(*arguments).mlir_module())
        names = {each.primitive.name for each in primitives(step.trace(*arguments).jaxpr)}
        assert not {name for name in names if name in ("while", "cond") or "callback" in name}
    if kind == "fire":  # An accelerator would otherwise round the factors to 11 bits or fewer.
        products = re.findall(r"stablehlo.dot_general.*", texts[0])
        assert products and all("HIGHEST" in product for product in products)
    if kind == "paper":
        assert re.search(r"dot_general.*xi8>", texts[0])
    if kind in ("paper", "exact"):  # Only votes, and the count of true clauses, are exchanged.
        assert re.findall(r"stablehlo\.(all_\w+)", texts[0]) == ["all_reduce"] * 4  # Two batches.


def test_a_machines_update_has_no_array_of_floats():
    tm, paper = cases.trainer("tm"), cases.trainer("paper")

    def updates(key):
        state, hyper = tm.start(), machine.Hyperparameters(9, 2.5)
        batch = sampling.sample(key, tm.index.windows, 0, state.rivals[0], tm.settings)
        pool = clauses.clause_of_word(state.memory, tm.literal_words, len(state.weights))
        weights.step(key, state.weights[0], batch, pool, 9)
        members = clauses.draw_members(key, state.memory)
        votes = swaps.votes(state.weights[0], pool[batch.present], 9) + members
        moves = swaps.feedback(swaps.Trial(votes, votes, votes, members, 9, members + 1), 2.5)
        clauses.regroup(clauses.step(state.memory, moves), 8)
        examples = paper_sampling.sample(key, paper.index.contexts, jnp.arange(4), 2)
        return [step(key, start, examples, hyper) for step in (batched.step, exact.step)]

    start = paper.start()
    found = [out.aval for each in primitives(jax.make_jaxpr(updates)(KEY)) for out in each.outvars]
    assert len(found) > 500
    assert not [aval for aval in found if aval.shape and jnp.issubdtype(aval.dtype, jnp.floating)]


@pytest.mark.parametrize("limit", [0, 1, 300, 2**16, 2**25 + 7, 2**31 - 1])
def test_integer_draws_are_exact(limit):
    expected = [bits * limit >> 32 for bits in hashed_bits(KEY, (999,)).tolist()]
    assert hashed_randint(KEY, limit, (999,)).tolist() == expected


@pytest.mark.parametrize(
    ("margin", "votes", "chance"), [(3, 0, 1 / 2), (3, 2, 1 / 6), (2**24, -(2**24), 1)]
)
def test_integer_chances_are_exact(margin, votes, chance):
    last = (int(chance * 2**24) << 8) - 1
    bits = jnp.array([last, (last + 1) % 2**32], jnp.uint32)
    assert feedback.gets_feedback(bits, votes, True, margin).tolist() == [True, chance == 1]
