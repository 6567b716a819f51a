"""What holds of any state, any model and any words."""

import dataclasses
import functools
import tempfile
from pathlib import Path

import jax
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import firejax
import tmjax
from tmjax import machine
from tmjax.any_of import clauses, weights
from tmjax.any_of.sampling import Batch
from tmjax.paper import batched, boolean, exact
from tmjax.positions import MEMORIZED, TOP
from tmjax.settings import MAX_WEIGHT
from wordbase.text.tokenizer import Tokenizer
from wordbase.text.vocabulary import Vocabulary
from wordbase.vectors.model import Vectors

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

WORDS, CLAUSES, EXAMPLES = 6, 5, 40
compiled = functools.cache(jax.jit)
keys = st.integers(0, 2**31 - 1).map(jax.random.key)
margins, specificities = st.integers(1, MAX_WEIGHT), st.floats(1, 10_000)
positions = st.sampled_from([0, 1, MEMORIZED - 1, MEMORIZED, TOP - 1, TOP]) | st.integers(0, TOP)
memories = arrays(np.uint8, (WORDS, CLAUSES), elements=positions)
spellings = st.text(min_size=1, max_size=4) | st.sampled_from(
    ["nan", "1", "1e3", "A", "a", "#", '"']
)
vocabularies = st.lists(
    spellings.map(Tokenizer(lowercase=False).normalize).filter(bool),
    min_size=WORDS,
    max_size=WORDS,
    unique=True,
).map(lambda words: Vocabulary(tuple(words), (9,) * WORDS, Tokenizer(False, pretokenized=True)))


def whole(dtype, shape, low, high):
    return arrays(dtype, shape, elements=st.sampled_from([low, high]) | st.integers(low, high))


@st.composite
def machines(draw):
    state = machine.PaperState(draw(memories), draw(whole(np.int32, (WORDS, CLAUSES), -5, 2000)))
    return tmjax.Model.from_state(state, draw(vocabularies), np.arange(WORDS), tmjax.PAPER)


@st.composite
def fires(draw):
    field = draw(st.sampled_from(["uvb", "car"]))
    shapes = {name: (2, 2) if name in "uvc" else (2,) for name in field} | {"x": (3, 2), "m": (3,)}
    random = np.random.default_rng(draw(st.integers(0, 999)))
    tables = {
        name: random.standard_normal((WORDS, *shape), np.float32) for name, shape in shapes.items()
    }
    return firejax.Model.from_variables(
        {"params": tables}, draw(vocabularies), firejax.FireSettings()
    )


@pytest.mark.parametrize("step", [exact.step, batched.step])
@given(
    keys,
    memories,
    arrays(bool, (EXAMPLES, WORDS)),
    arrays(bool, EXAMPLES),
    margins,
    specificities,
    st.integers(0, WORDS - 1),
)
def test_the_papers_states_do_not_wrap_and_the_masked_word_is_frozen(
    step, key, memory, present, labels, margin, specificity, word
):
    start = machine.PaperState(memory, jax.random.rademacher(key, (EXAMPLES, CLAUSES), np.int32))
    targets = np.arange(EXAMPLES)
    run = functools.partial(
        compiled(step), key, start, hyper=machine.Hyperparameters(margin, specificity)
    )
    after, _ = run(machine.Example(targets, np.minimum(targets, WORDS), present, labels))
    assert abs(np.int32(after.memory) - memory).max() <= 2 * EXAMPLES
    assert abs(after.weights - start.weights).max() <= 1
    alone = np.where(targets == word, word, EXAMPLES)  # The rest is padding.
    after, _ = run(machine.Example(alone, np.minimum(alone, WORDS), present, labels))
    assert (after.memory[word] == memory[word]).all()


@given(
    keys,
    whole(np.int16, CLAUSES, -MAX_WEIGHT, MAX_WEIGHT),
    whole(np.int32, (4, EXAMPLES), 0, WORDS),
    arrays(bool, EXAMPLES),
    margins,
)
def test_weights_stay_in_range(key, row, present, labels, margin):
    pool = np.minimum(np.arange(WORDS + 1), CLAUSES)
    after, _ = compiled(weights.step)(key, row, Batch(present, labels), pool, margin)
    assert abs(np.int32(after)).max() <= MAX_WEIGHT
    assert abs(np.int32(after) - row).max() <= EXAMPLES


@given(
    whole(np.int32, (WORDS, clauses.CANDIDATES), 0, WORDS - 1),
    whole(np.int32, (4, WORDS, 1 + clauses.CANDIDATES), -300, 300),
    st.integers(1, WORDS),
)
def test_clauses_keep_their_budget_and_their_order(candidates, rounds, budget):
    memory = dataclasses.replace(clauses.init(WORDS, CLAUSES), candidates=candidates)
    counts = np.arange(WORDS, 0, -1)
    for feedback in rounds:
        moved = compiled(clauses.step)(memory, feedback)
        label = compiled(clauses.regroup)(moved, budget).clause
        memory, sources = compiled(clauses.renumber)(moved, label, counts)
        assert np.bincount(memory.clause).max() <= budget
        assert (np.diff(np.bincount(memory.clause, counts)) <= 0).all()
        assert np.bincount(sources, minlength=CLAUSES)[:CLAUSES].max() <= 1


@given(st.sampled_from([1, 31, 32, 33, 70]).flatmap(lambda rows: arrays(bool, (rows, 3))))
def test_packing_round_trips(matrix):
    packed = compiled(boolean.pack)(matrix)
    assert (boolean.unpack(packed, len(matrix)) == matrix).all()
    assert np.bitwise_count(np.asarray(packed)).sum() == matrix.sum()


@given(machines() | fires())
def test_similarity_is_symmetric_and_the_same_by_every_route(model):
    pairs = np.array([[model.similarity(word, other) for other in model] for word in model])
    assert np.isfinite(pairs).all()
    assert (pairs == pairs.T).all()
    assert model.similarity_matrix(model) == pytest.approx(pairs, rel=1e-4, abs=1e-4)
    for other, score in model.most_similar(model.words[0]):
        assert score == pytest.approx(pairs[0, model.words.index(other)], rel=1e-4, abs=1e-4)
    texts = (model.words[:4], model.words[3:])
    assert model.sentence_similarity(*texts) == pytest.approx(
        model.sentence_similarity(*texts[::-1]), rel=1e-4, abs=1e-5
    )


@given(machines())
def test_explanations_add_up(model):
    first, second = model.words[:2]
    assert sum(each.weight for each in model.explain(first).clauses) == model[first].sum()
    pair = model.explain(first, second)
    shared, apart = (
        sum(each.contribution for each in side) for side in (pair.clauses, sum(pair.apart, ()))
    )
    assert shared == pytest.approx(model.similarity(first, second))
    if model[[first, second]].any(axis=1).all():
        assert shared + apart == pytest.approx(1)


@given(machines() | fires())
def test_saving_and_exporting_arrays_change_nothing(model):
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder) / "model")
        loaded = type(model).load(Path(folder) / "model")
        assert (loaded.vocabulary, list(loaded.arrays)) == (model.vocabulary, list(model.arrays))
        np.testing.assert_equal(loaded.arrays, model.arrays)
        model.export(path := Path(folder) / "arrays.npz")
        with np.load(path) as found:
            assert tuple(found["words"]) == model.words
            if isinstance(model, firejax.Model):
                np.testing.assert_equal({name: found[name] for name in model.arrays}, model.arrays)
            else:
                assert (scipy.sparse.load_npz(path).toarray() == model[model.words]).all()


@given(machines(), st.sampled_from(["v.txt", "v.bin", "v.vec.gz"]))
def test_exported_vectors_read_back_the_same(model, name):
    with tempfile.TemporaryDirectory() as folder:
        model.export(Path(folder) / name)
        read = Vectors.read(Path(folder) / name)
    assert (read[read.words] == model[model.words]).all()
    assert all(ours == theirs for ours, theirs in zip(model, read, strict=True) if ours.isalnum())
