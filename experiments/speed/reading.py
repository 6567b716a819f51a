"""Times reading text, finding phrases and evidence in it, and what checksums add to a model.

python -m experiments.speed.reading [--model=MODEL] [--evidence=MODEL] CORPUS...
"""

import functools
import itertools
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

from absl import app, flags

import tmjax
from experiments.helpers import corpora
from wordbase.files import storage
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings

MODELS = flags.DEFINE_multi_string("model", [], "A model of either kind.")
EVIDENCE = flags.DEFINE_string("evidence", None, "A Tsetlin Machine, whose `evidence` is timed.")
REPEATS = flags.DEFINE_integer("repeats", 7, "Turns of each side. The median is shown.")

FILES = 10_000
_NEIGHBORS = """
import sys, {package}.cli
from wordbase.files import storage
if {skipped}:
    storage._verify = storage._json_checksum = lambda _: {checksum}
sys.exit({package}.cli.main(["neighbors", sys.argv[1], "the"]))
"""


def in_turns(*calls: Callable[[], object]) -> list[float]:
    turns = [[timeit.timeit(call, number=1) for call in calls] for _ in range(REPEATS.value)]
    return [statistics.median(each) for each in zip(*turns, strict=True)]


def small_files(corpus: list[Path], folder: Path) -> None:
    lines = (line for line in corpora.opening(corpus, 10**9) if line.strip())
    for number, line in enumerate(itertools.islice(lines, FILES)):
        (folder / f"{number:05}.txt").write_text(line, "utf-8")

    def read() -> list[str]:
        return [path.read_text("utf-8") for path in sorted(folder.iterdir())]

    ours, bare, strings = in_turns(
        lambda: prepare(folder, TextSettings()), read, lambda: prepare(read(), TextSettings())
    )
    print(
        f"{FILES:,} files: {ours:.2f} s. Python reads them in {bare:.2f} s ({ours / bare:.1f}x), "
        f"or {strings:.2f} s with the strings then prepared ({ours / strings:.1f}x)."
    )


def checksums(model: Path) -> None:
    """The other side is the same command, with the checks taken out."""
    package = "firejax" if "FIRE" in (storage.kind_of(model) or "") else "tmjax"
    checksum = (model / storage.MANIFEST).read_text().rpartition(" ")[2].rstrip("}")

    def command(skipped: bool) -> Callable[[], object]:
        script = _NEIGHBORS.format(package=package, skipped=skipped, checksum=checksum)
        return lambda: subprocess.check_output([sys.executable, "-c", script, model])

    checked, unchecked = in_turns(command(False), command(True))
    size = sum(path.stat().st_size for path in model.iterdir()) / 1e6
    print(
        f"{model}, {size:,.0f} MB: neighbors takes {checked:.3f} s, or unchecked {unchecked:.3f}."
    )


def main(argv: list[str]) -> None:
    corpus = corpora.paths(argv)
    print(prepare(corpus, TextSettings()))
    calls: dict[str, Callable[[], object]] = {"Reading": lambda: prepare(corpus, TextSettings())}
    calls["With phrases"] = lambda: prepare(corpus, TextSettings(phrases=True))
    if EVIDENCE.value:
        model = tmjax.load(EVIDENCE.value)
        for word in (model.words[0], model.words[100], model.words[5000]):
            reason = model.explain(word).clauses[0]
            calls[f"Evidence for {word}"] = functools.partial(model.evidence, word, reason, corpus)
    seconds = in_turns(*calls.values())
    for name, each in zip(calls, seconds, strict=True):
        print(f"{name}: {each:.2f} s ({each / seconds[0]:.2f}x).")
    with tempfile.TemporaryDirectory() as folder:
        small_files(corpus, Path(folder))
    for name in MODELS.value:
        checksums(Path(name))


if __name__ == "__main__":
    app.run(main)
