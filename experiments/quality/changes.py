"""Measures `changes` on a planted change and on none, and what frozen clauses do for a small text.

python -m experiments.quality.changes --workdir=FOLDER OLD NEW OTHER

The three files are samples of the same kind of text. In a copy of NEW, 15 pairs of words exchange
their uses. The small texts are the openings of OTHER.
"""

import random
import re
from pathlib import Path
from typing import Any

from absl import app, flags

import tmjax
from experiments.helpers import corpora
from tmjax.embedding.changes import NOISE
from wordbase.evaluation.suite import evaluate
from wordbase.files import streams

WORKDIR = flags.DEFINE_string("workdir", None, "Where to keep the runs.", required=True)
SEED = flags.DEFINE_integer("seed", 0, "Chooses the exchanged words.")

PAIRS, RANKS, LISTED, NAMED = 15, slice(1_000, 10_000), 50, 5
SMALL_TOKENS = (600_000, 2_000_000)


def train(name: str, corpus: Any, **settings: Any) -> tmjax.Model:
    return tmjax.train(corpus, Path(WORKDIR.value, name), progress=False, **settings)


def both(name: str, old: Path, new: Path) -> tuple[tmjax.Model, tmjax.Model, tmjax.Model]:
    base = train(f"{name}-base", [old, new])
    return (
        base,
        train(f"{name}-old", old, clauses_from=base),
        train(f"{name}-new", new, clauses_from=base),
    )


def exchanged(path: Path, partner: dict[str, str]) -> Path:
    pattern, copy = re.compile(r"\w+"), Path(WORKDIR.value, f"exchanged-{SEED.value}.txt")
    with streams.open_file(path) as file, copy.open("w", encoding="utf-8") as written:
        for line in file.lines("utf-8"):
            written.write(pattern.sub(lambda word: partner.get(word[0].lower(), word[0]), line))
    return copy


def main(argv: list[str]) -> None:
    first, second, other = corpora.paths(argv)
    base, old, new = both("same", first, second)
    amounts = [amount for _, amount in old.changes(new, None)]
    print(
        f"No exchange: {sum(each > NOISE for each in amounts)} of {len(amounts):,} words are "
        f"beyond the noise. The highest: {old.changes(new, 3)}. The 50th: {amounts[49]:.1f}.",
        flush=True,
    )

    shared = [word for word in base.words[RANKS] if word.isalpha() and word in old and word in new]
    words = random.Random(SEED.value).sample(shared, 2 * PAIRS)
    partner = dict(zip(words, words[PAIRS:] + words[:PAIRS], strict=True))
    _, old, new = both(f"exchange-{SEED.value}", first, exchanged(second, partner))
    listed, named = dict(old.changes(new, LISTED)), 0
    for word in words:  # Of all the exchanged words, whose old weights fit the gained clauses best?
        gained = [each.clause.number for each in old.explain_change(word, new).gained[:NAMED]]
        named += words[old[words][:, gained].sum(axis=1).argmax()] == partner[word]
    beyond = {word for word, amount in listed.items() if amount > NOISE}
    print(
        f"Exchange: {len(listed.keys() & words)} of {len(words)} are in the first {LISTED}, and "
        f"{len(beyond & set(words))} beyond the noise, with {len(beyond - set(words))} others. "
        f"For {named}, the first {NAMED} gained clauses are the partner's.",
        flush=True,
    )

    for tokens in SMALL_TOKENS:
        text = list(corpora.opening([other], tokens))
        for name, settings in {"own": {}, "frozen": {"clauses_from": base}}.items():
            model = train(f"{tokens}-{name}", text, **settings)
            several = sum(len(each.words) > 1 for each in model.clauses) / len(model.clauses)
            score = evaluate(model).mean
            print(
                f"{tokens:,} tokens, {name} clauses: {score:.3f}; {several:.0%} of several words.",
                flush=True,
            )


if __name__ == "__main__":
    app.run(main)
