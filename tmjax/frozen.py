"""The settings of a run on another model's clauses, which `clauses_from` asks for."""

import os
from typing import Any

from tmjax.embedding.model import Model
from tmjax.forms import Form
from tmjax.settings import TMSettings
from wordbase.errors import InputError
from wordbase.text.stop_words import StopWords

_DIGEST = "clauses:"  # A model records this of its base, and never the base's path.
# These made the clauses, or decide what their words are.
_INHERITED = (
    *("clauses", "literals", "common_words", "literal_words", "literal_budget", "specificity"),
    *("clause_rounds", "lowercase", "pretokenized", "numbers"),
)


def resolve(values: dict[str, Any]) -> tuple[TMSettings, Model]:
    """Opens `values["clauses_from"]`, and returns the run's settings and that model."""
    base = _open(values["clauses_from"])
    own = TMSettings.resolve(values, clauses_from=_DIGEST)
    theirs, usual, changes = TMSettings.resolve(base.settings), TMSettings(), {}
    for name in _INHERITED:
        changes[name] = getattr(theirs, name)
        if getattr(own, name) not in (changes[name], getattr(usual, name)):
            raise InputError(
                f"{name}={getattr(own, name)!r:.60} cannot apply, because the model of "
                f"`clauses_from` has {name}={changes[name]!r:.60}. Leave it out."
            )
    _refuse_stopped_literals(own, base)
    # The same phrases must be words in every corpus, so none is looked for again.
    phrases = [word for word in base.words if " " in word and base.vocabulary.tokenizer.phrases]
    if own.phrases is True and not theirs.phrases:
        raise InputError("phrases=True cannot apply with `clauses_from`. Train that model with it.")
    changes |= {
        "phrases": [*phrases, *theirs.given_phrases, *own.given_phrases],
        "stop_words": own.stop_words + theirs.stop_words,
        "keep_words": own.keep_words + theirs.keep_words,
        "clauses_from": _DIGEST + base.pool.digest,
    }
    return TMSettings.resolve(own, **changes), base


def _open(base: object) -> Model:
    if isinstance(base, str) and base.startswith(_DIGEST):
        raise InputError(
            "These settings are of a run on frozen clauses. Pass the model that had them, or that "
            "run's own model, as `clauses_from`."
        )
    if isinstance(base, str | os.PathLike):
        base = Model.load(base)
    if not isinstance(base, Model):
        raise InputError(f"clauses_from={base!r:.60} must be a Tsetlin Machine or its folder.")
    if Form.ALL in base.pool.forms:
        raise InputError("Only the default machine's clauses can be frozen, not the paper's.")
    return base


def _refuse_stopped_literals(settings: TMSettings, base: Model) -> None:
    stopped = StopWords(settings.stop_words, base.vocabulary.tokenizer.lowercase)
    kept = {*settings.keep_words, *base.settings["keep_words"]}
    literals = (word for clause in base.clauses for word in clause.words if word not in kept)
    if word := next((word for word in literals if word in stopped), None):
        raise InputError(
            f"The stop word {word!r:.60} is in a clause of `clauses_from`, so the new model would "
            "hold it. Train that model with the same `stop_words`."
        )
