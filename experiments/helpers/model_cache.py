"""The embeddings that the tables compare. Each is trained when first asked for, and then kept.

What is kept carries a digest of the settings and the code that made it, so it cannot go stale.
"""

import functools
import hashlib
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import firejax
import tmjax
import wordbase
from configs import tm_conjunctions
from experiments.helpers import baselines, fire_variants
from wordbase.errors import InputError
from wordbase.evaluation import datasets
from wordbase.evaluation.estimates import Estimate
from wordbase.evaluation.report import SetScore
from wordbase.files import atomic, storage
from wordbase.files.storage import MODEL_FOLDER, Bundle
from wordbase.text.corpus import Corpus
from wordbase.text.preparing import prepare
from wordbase.training.settings import RunSettings
from wordbase.vectors.model import Vectors

_KIND = "set of experiments"
_GLOVE = "glove.6B.300d.txt"
_BASE, _HELPERS = Path(wordbase.__file__).parent, Path(__file__).parent
_FIRE_VARIANTS = _HELPERS / "fire_variants.py"


class _Maker(NamedTuple):
    """`get` opens the model in a folder, and first trains it if it is not there."""

    get: Callable[[Path], Any]
    digest: str


class ModelCache:
    """A work folder for one corpus. `paper` sets the paper's machine, and everyone's vocabulary."""

    def __init__(
        self,
        folder: Path,
        paths: list[Path],
        paper: tmjax.PaperSettings,
        epochs: int,
        glove: Path | None = None,
    ) -> None:
        self.folder, self.paths, self._glove = folder, paths, glove
        self.default = tmjax.TMSettings(vocab_size=paper.vocab_size)
        conjunctions = tmjax.PaperSettings.resolve(
            tm_conjunctions.get_config(), vocab_size=paper.vocab_size
        )
        self._makers: dict[str, _Maker] = {
            "tm": self._ours(tmjax, self.default),
            "tm-paper": self._ours(tmjax, paper),
            "tm-conjunctions": self._ours(tmjax, conjunctions),
            "fire-23": self._fire(layers=2, locations=5),
            "fire-50": self._fire(),
            "fire-100": self._fire(layers=16, locations=12),
            "fire-start": self._fire(pairs=1, learning_rate=0),
            "fire-skip-gram": self._fire(loss="skip_gram"),
            "fire-both": _Maker(self._fire_both, _digest(self._fire().digest, _FIRE_VARIANTS)),
            "fire-random": self._fire(start="random"),
            "fire-random-skip-gram": self._fire(start="random", loss="skip_gram"),
            "fire-planar": self._fire(field="planar"),
            "fire-planar-map": self._fire(field="planar", start="map", loss="teacher"),
            "fire-planar-map-skip-gram": self._fire(field="planar", start="map", smoothing=0),
            "fire-teacher": self._theirs(
                lambda: fire_variants.teacher_vectors(self._corpus, firejax.FireSettings())
            )._replace(digest=_digest(self._fire().digest, _FIRE_VARIANTS)),
            # The form of the released model that the paper counts senses with.
            "fire-reference": self._fire(firejax.REFERENCE, locations=1, level=-1, bound=4.0),
            "word2vec": self._theirs(lambda: baselines.word2vec(self._tokenized, 300, epochs)),
            "word2vec-50": self._theirs(lambda: baselines.word2vec(self._tokenized, 50, epochs)),
            "word2vec-tuned": self._theirs(lambda: baselines.tuned_word2vec(self._tokenized)),
            "fasttext": self._theirs(lambda: baselines.fasttext(self._tokenized, epochs=epochs)),
            "glove": self._theirs(lambda: baselines.glove(self._tokenized)),
            "ppmi-svd": self._theirs(lambda: baselines.ppmi_svd(self._corpus)),
            "pretrained": _Maker(lambda _: self._pretrained, _digest(glove and _listing([glove]))),
        }
        self._claim({"corpus": _listing(paths), "config": paper.recipe(), "epochs": epochs})

    def __getitem__(self, name: str) -> Any:
        if name not in self._makers:
            raise InputError(f"There is no model {name!r}. Choose from {', '.join(self._makers)}.")
        maker = self._makers[name]
        return maker.get(self.folder / f"{name}-{maker.digest}")

    def result(self, name: str, measure: Callable[[], SetScore]) -> SetScore:
        """What `measure` gave under this name, unless a model that it names has changed since."""
        models = [self._makers[part] for part in re.split("[/+]", name) if part in self._makers]
        code = (_BASE, _HELPERS / "controls.py", _HELPERS / "bert.py")
        digest = _digest([each.digest for each in models], *code)
        folder = self.folder / "results" / f"{name}-{digest}"
        if not folder.exists():
            score = _timed(name, measure)
            found = {name: each for name, each in score.measures.items() if each}
            values = {name: each and each.value for name, each in score.measures.items()}
            arrays = {name: each.replicates for name, each in found.items()}
            storage.save(folder, "result", Bundle({**vars(score), "measures": values}, arrays))
        metadata, arrays = storage.load(folder, "result")
        measures = {
            name: None if value is None else Estimate(value, arrays[name].copy)
            for name, value in metadata.pop("measures").items()
        }
        return SetScore(measures, **metadata)

    def _ours(self, package: Any, settings: RunSettings) -> _Maker:
        def get(folder: Path) -> Any:
            if not (folder / MODEL_FOLDER).exists():
                _timed(folder.name, lambda: package.train(self.paths, folder, config=settings))
            return package.load(folder)

        return _Maker(get, _digest(settings.recipe(), Path(package.__file__).parent, _BASE))

    def _fire(self, config: firejax.FireSettings | None = None, **changes: Any) -> _Maker:
        size = self.default.vocab_size
        return self._ours(firejax, firejax.FireSettings.resolve(config, vocab_size=size, **changes))

    def _fire_both(self, folder: Path) -> firejax.Model:
        if not folder.exists():
            fire_variants.then_skip_gram(self["fire-50"], self._corpus).save(folder)
        return firejax.load(folder)

    def _theirs(self, train: Callable[[], Vectors]) -> _Maker:
        def get(folder: Path) -> Vectors:
            if not folder.exists():
                vocabulary = self._corpus.vocabulary  # Its true counts give the SIF weights.
                rows = _timed(folder.name, train)[vocabulary.words]
                Vectors(vocabulary, {"vectors": rows}, {}).save(folder)
            return Vectors.load(folder)

        return _Maker(get, self._baseline_digest)

    @functools.cached_property
    def _baseline_digest(self) -> str:
        reading = {name: getattr(self.default, name) for name in ("context", "max_context")}
        return _digest(reading, _HELPERS / "baselines.py", _BASE / "text")

    @functools.cached_property
    def _pretrained(self) -> Vectors:
        if self._glove:
            return Vectors.read(self._glove)
        return Vectors.read(datasets.fetch("vectors/glove.6B.zip"), member=_GLOVE)

    @functools.cached_property
    def _corpus(self) -> Corpus:
        return prepare(self.paths, self.default)

    @property
    def _tokenized(self) -> Path:
        if not (path := self.folder / f"tokens-{self._baseline_digest}.txt").exists():
            with atomic.writing(path, overwrite=True) as partial:
                baselines.write_tokens(self._corpus, partial)
        return path

    def _claim(self, identity: dict[str, Any]) -> None:
        """Kept results are only true of the corpus and settings that they came from."""
        identity = json.loads(json.dumps(identity))
        if not any(self.folder.glob("*")):
            self.folder.mkdir(parents=True, exist_ok=True)
            storage.write_manifest(self.folder, _KIND, identity)
        saved = storage.read_manifest(self.folder, _KIND)
        if changed := [name for name in identity if saved[name] != identity[name]]:
            raise InputError(
                f"The results in {self.folder} differ in {' and '.join(changed)}. "
                "Use the same, or choose another work folder."
            )


def _digest(metadata: Any, *code: Path) -> str:
    """Of some settings, and of the Python files at or under some paths."""
    files = (file for path in code for file in sorted(path.rglob("*.py")) or [path])
    parts = [json.dumps(metadata).encode(), *map(Path.read_bytes, files)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:10]


def _listing(paths: list[Path]) -> list[tuple[str, int]]:
    found = (file for path in paths for file in (sorted(path.rglob("*")) or [path]))
    return [(file.name, file.stat().st_size) for file in found if not file.is_dir()]


def _timed(name: str, work: Callable[[], Any]) -> Any:
    print(f"Working on {name}.", file=sys.stderr)
    began, result = time.perf_counter(), work()
    print(f"{name} took {time.perf_counter() - began:.0f} s.", file=sys.stderr)
    return result
