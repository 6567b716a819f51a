"""Trains on the Wikipedia excerpt that the gensim wheel ships, and shows what was learned.

python -m experiments.demo
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor

from gensim.test.utils import datapath

import firejax
import tmjax

EXCERPT = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
WORDS = ("moon", "president", "acid", "film", "philosophy")
PHRASES = (("moon", "landing"), ("civil", "war"))
AMBIGUOUS = ("apollo", "mercury")
FIRE_PAIRS = 10_000_000  # About a sixth of the default.


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as beside:
        text = tmjax.prepare(datapath(EXCERPT), folder)  # So that the dump is parsed only once.
        fire = beside.submit(firejax.train, text, pairs=FIRE_PAIRS, progress=False)
        show_clauses(tmjax.train(text))
        show_fields(fire.result())


def show_clauses(model: tmjax.Model) -> None:
    for word in WORDS:
        nearest = [neighbor for neighbor, _ in model.most_similar(word, topn=6)]
        print(f"\nNearest to {word}: {', '.join(nearest)}")
        print(model.explain(word, nearest[0]).text(topn=4))


def show_fields(model: firejax.Model) -> None:
    for first, second in PHRASES:
        phrase = model[first] + model[second]
        nearest = [neighbor for neighbor, _ in model.most_similar(phrase, topn=6)]
        print(f"\nNearest to {phrase}: {', '.join(nearest)}")
    for word in AMBIGUOUS:
        print(f"\nSenses of {word}:", *map(", ".join, model.senses(word, topn=6)), sep="\n  ")
    with tempfile.NamedTemporaryFile(prefix="field-", suffix=".png", delete=False) as picture:
        model.plot(AMBIGUOUS[0]).savefig(picture)
    print(f"\nThe field of {AMBIGUOUS[0]} is drawn in {picture.name}.")


if __name__ == "__main__":
    main()
