"""Times reading text, beside Python's own reading, and what checksums add to opening a model.

python -m experiments.speed.reading [--model=MODEL] CORPUS...
"""

import itertools
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

from absl import app, flags

from experiments.helpers import corpora
from wordbase.files import storage
from wordbase.text.preparing import prepare
from wordbase.text.settings import TextSettings

MODELS = flags.DEFINE_multi_string("model", [], "A model of either kind.")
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
    corpus, began = corpora.paths(argv), time.perf_counter()
    print(f"{prepare(corpus, TextSettings())}: {time.perf_counter() - began:.1f} s.")
    with tempfile.TemporaryDirectory() as folder:
        small_files(corpus, Path(folder))
    for model in MODELS.value:
        checksums(Path(model))


if __name__ == "__main__":
    app.run(main)
