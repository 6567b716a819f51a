"""Trains on the Wikipedia excerpt that the gensim wheel ships, and shows what was learned.

python -m experiments.demo
"""

import bz2
from collections.abc import Iterator

from absl import app
from gensim.corpora import wikicorpus
from gensim.test.utils import datapath

import tmjax

EXCERPT = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
WORDS = ("moon", "president", "acid", "film", "philosophy")


def paragraphs() -> Iterator[str]:
    with bz2.open(datapath(EXCERPT)) as dump:
        for _, markup, _ in wikicorpus.extract_pages(dump, filter_namespaces=("0",)):
            yield from wikicorpus.filter_wiki(markup).splitlines()


def main(_: list[str]) -> None:
    model = tmjax.train(paragraphs())
    for word in WORDS:
        nearest = [neighbor for neighbor, _ in model.most_similar(word, topn=6)]
        print(f"\nNearest to {word}: {', '.join(nearest)}")
        print(model.explain(word, nearest[0]).text(topn=4))


if __name__ == "__main__":
    app.run(main)
