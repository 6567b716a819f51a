"""Checks the literals that explanations show against the text, with none of the library's reading.

python -m experiments.quality.evidence --model=MODEL CORPUS...

A literal counts if it is within 30 words of the explained word, in one line of the corpus.
"""

import random
import re

from absl import app, flags

import tmjax
from experiments.helpers import corpora
from wordbase.files import streams

MODEL = flags.DEFINE_string("model", None, "A model that was trained on the corpus.", required=True)

WORDS, REASONS, REACH = 500, 5, 30


def main(argv: list[str]) -> None:
    model = tmjax.load(MODEL.value)
    chosen = set(random.Random(0).sample([word for word in model if word.isalpha()], WORDS))
    near: dict[str, set[str]] = {word: set() for word in chosen}
    in_line: dict[str, set[str]] = {word: set() for word in chosen}
    for path in corpora.paths(argv):
        with streams.open_file(path) as file:
            for line in file.lines("utf-8"):
                tokens = re.findall(r"(?:\w\.){2,}|\w+(?:'\w+)*", line.lower().replace("’", "'"))
                for at, token in enumerate(tokens):
                    if token in chosen:
                        near[token].update(
                            tokens[max(at - REACH, 0) : at], tokens[at + 1 : at + 1 + REACH]
                        )
                        in_line[token].update(tokens[:at], tokens[at + 1 :])
    reasons = [(word, each) for word in chosen for each in model.explain(word).clauses[:REASONS]]
    for name, pairs in {
        "All the literals": [(word, one) for word, each in reasons for one in each.clause.words],
        "Those shown unfolded": [(word, one) for word, each in reasons for one in each.seen or ()],
    }.items():
        shares = [
            sum(one in found[word] for word, one in pairs) / len(pairs) for found in (near, in_line)
        ]
        print(
            f"{name}: {len(pairs):,}, {shares[0]:.1%} near the word, {shares[1]:.1%} in its line."
        )
    print(f"All folded: {sum(not each.seen for _, each in reasons) / len(reasons):.1%}.")


if __name__ == "__main__":
    app.run(main)
