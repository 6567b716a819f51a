"""The docstrings are the reference, and docs/settings.md says what they say."""

import dataclasses
import inspect
import re
from pathlib import Path

import pytest

import firejax
import tmjax
from firejax import learning, network
from tmjax import any_of, feedback, machine, paper
from tmjax.any_of import clauses, sampling, swaps, weights
from tmjax.transformer import ClauseVectorizer, explain_prediction
from wordbase.evaluation import classification, report, suite
from wordbase.queries.rows import Tabular
from wordbase.text.preparing import prepare
from wordbase.training.settings import RunSettings
from wordbase.vectors.model import Vectors

SETTINGS = [tmjax.TMSettings, tmjax.PaperSettings, firejax.FireSettings]
PACKAGES = [tmjax, any_of, paper, firejax, learning, firejax.sampling]
CLASSES = [tmjax.Model, firejax.Model, firejax.Phrase, Vectors, ClauseVectorizer, report.Report]
OTHERS = [
    *(explain_prediction, Tabular.to_rows, Tabular.to_csv),
    *(prepare, suite.evaluate, suite.compare, classification.score, network.Fire.lookup),
    *(machine.init, machine.predict, feedback.paper_feedback, paper.exact.update),
    *(paper.exact.step, paper.batched.step, paper.sampling.build_index, paper.sampling.sample),
    *(any_of.machine.init, sampling.build_index, sampling.sample, weights.step, swaps.feedback),
    *(clauses.init, clauses.clause_of_word, clauses.step, clauses.regroup),
    *(each.resolve for each in SETTINGS),
]


def functions():
    found = [getattr(package, name) for package in PACKAGES for name in package.__all__]
    for cls in CLASSES:  # An override without a docstring has that of its base.
        for name in (name for name in dir(cls) if name[0] != "_"):
            versions = [getattr(base, name) for base in cls.__mro__ if name in vars(base)]
            found.append(next((each for each in versions if each.__doc__), versions[0]))
    ours = (each for each in map(inspect.unwrap, found + OTHERS) if inspect.isroutine(each))
    ours = (each for each in ours if callable(each))
    return {each for each in ours if not each.__module__.startswith("sklearn")}


def test_what_users_call_has_args_and_returns():
    faults = []
    for function in functions():
        signature, text = inspect.signature(function), inspect.getdoc(function) or ""
        described = re.findall(r"^  \**(\w+): ", text.partition("Returns:")[0], re.MULTILINE)
        described = [name for name in described if not name.endswith("Error")]
        names = [name for name in signature.parameters if name not in ("self", "cls")]
        if described != names or ("Returns:" in text) == (signature.return_annotation is None):
            faults.append(f"{function.__module__}.{function.__qualname__}")
    assert len(functions()) > 80
    assert not faults


@pytest.mark.parametrize("settings", SETTINGS)
def test_help_explains_every_setting(settings):
    described = re.findall(r"^  (\w+): ", inspect.getdoc(settings), re.MULTILINE)
    assert sorted(described) == sorted(field.name for field in dataclasses.fields(settings))


def rows(names, described, *presets):
    def shown(value):
        if value in ((), ""):
            return "none"
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return f"{value:,.10g}" if is_number else f"`{value!r}`".replace("'", '"')

    for name in names:
        defaults = " | ".join(shown(getattr(preset, name)) for preset in presets)
        yield f"| `{name}` | {defaults} | {described.descriptions()[name]} |"


def settings_tables():
    shared, fire = RunSettings.names(), firejax.FireSettings()
    yield rows(shared, RunSettings, tmjax.TMSettings())
    for presets in ([tmjax.TMSettings()], [tmjax.PAPER], [fire, firejax.REFERENCE]):
        names = [name for name in vars(presets[0]) if name not in shared]
        yield rows(names, presets[0], *presets)


def test_the_settings_page_has_the_docstrings_text_and_the_defaults():
    page = (Path(__file__).parents[1] / "docs" / "settings.md").read_text("utf-8")
    expected = [row for table in settings_tables() for row in table]
    assert [line for line in page.splitlines() if line.startswith("| `")] == expected
