"""What every model does: look words up, compare them, and save itself."""

import abc
import collections
import functools
import math
import numbers
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, ClassVar, Self, overload

import numpy as np
from jaxtyping import Float, Int

from wordbase import memory
from wordbase.errors import InputError, as_list
from wordbase.files import atomic, storage
from wordbase.files.storage import MODEL_FOLDER
from wordbase.queries.geometry import principal_points
from wordbase.queries.ranking import check_topn, top_k
from wordbase.text import bags, stop_words
from wordbase.text.bags import Text
from wordbase.text.vocabulary import Vocabulary

PAGE_WORDS = 20_000  # The most words on a page, unless more are asked for.
_THREADED_WORDS = 20_000
_MATRIX_WORDS = 512


class WordModel(abc.ABC):
    """A vocabulary and the arrays that stand for its words.

    Attributes:
      vocabulary: the words, their counts, and the tokeniser that read them.
      arrays: all that was learned. They are memory-mapped when the model was loaded.
      settings: how the model was trained. Stop words are given as digests.
    """

    KIND: ClassVar[str]

    def __init__(
        self, vocabulary: Vocabulary, arrays: dict[str, np.ndarray], settings: dict[str, Any]
    ) -> None:
        self.vocabulary = vocabulary
        self.arrays = arrays
        self.settings = stop_words.with_digests(settings)

    @abc.abstractmethod
    def similarities_by_id(
        self, first: Int[np.ndarray, "pairs"], second: Int[np.ndarray, "pairs"]
    ) -> Float[np.ndarray, "pairs"]:
        """Computes `pair_similarities` from word ids.

        Args:
          first: word ids.
          second: as many more.

        Returns:
          The similarity of `first[n]` and `second[n]`, for each n.
        """

    @abc.abstractmethod
    def cross_by_id(
        self, first: Int[np.ndarray, "first"], second: Int[np.ndarray, "second"]
    ) -> Float[np.ndarray, "first second"]:
        """Computes `similarity_matrix` from word ids.

        Args:
          first: word ids, for the rows.
          second: word ids, for the columns.

        Returns:
          The similarity of each of `first` to each of `second`.
        """

    @abc.abstractmethod
    def _scores(self, terms: dict[int, float], vector: Any = 0) -> Float[np.ndarray, "words"]:
        """The similarity to every word of a weighted sum of word ids, with `vector` added."""

    @abc.abstractmethod
    def _text_similarities(self, texts: list[Text]) -> Float[np.ndarray, "pairs"]:
        """The similarity of each text in the first half to its partner in the second."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves what queries have cached out of a pickle or a copy."""
        return type(self), (self.vocabulary, self.arrays, self.settings)

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, most frequent first."""
        return self.vocabulary.words

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.vocabulary

    def __repr__(self) -> str:
        return f"<{self.KIND} model of {len(self):,} words>"

    def similarity(self, first: str, second: str) -> float:
        """Compares two words.

        Args:
          first: a word.
          second: another.

        Returns:
          The cosine of their rows.

        Raises:
          UnknownWordError: if the model lacks either.
        """
        return float(self.pair_similarities([(first, second)])[0])

    def pair_similarities(self, pairs: Iterable[tuple[str, str]]) -> Float[np.ndarray, "pairs"]:
        """Computes `similarity` for many pairs in one call.

        Args:
          pairs: pairs of words.

        Returns:
          The similarity of each pair.
        """
        return self.similarities_by_id(*self.vocabulary.pair_ids(pairs))

    def sentence_similarity(self, first: Text, second: Text) -> float:
        """Compares two texts, each as the sum of its known words with SIF weights.

        Args:
          first: a string or a list of tokens.
          second: another.

        Returns:
          Their similarity, or 0 if either has no known word.
        """
        return float(self.sentence_similarities([first], [second])[0])

    def sentence_similarities(
        self, firsts: Iterable[Text], seconds: Iterable[Text]
    ) -> Float[np.ndarray, "pairs"]:
        """Computes `sentence_similarity` for many pairs in one call.

        Args:
          firsts: strings or token lists.
          seconds: as many more.

        Returns:
          The similarity of `firsts[n]` and `seconds[n]`, for each n.
        """
        return np.concatenate(list(map(self._text_similarities, bags.in_pairs(firsts, seconds))))

    def similarity_matrix(
        self, words: Iterable[str], others: Iterable[str] | None = None
    ) -> Float[np.ndarray, "words others"]:
        """Compares each of some words with each of some others.

        Args:
          words: those of the rows.
          others: those of the columns. None means `words` again.

        Returns:
          The matrix of similarities.
        """
        ids = self.vocabulary.ids(words)
        return self.cross_by_id(ids, ids if others is None else self.vocabulary.ids(others))

    @overload
    def most_similar(
        self,
        positive: Any = (),
        negative: Any = (),
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> list[tuple[str, float]]: ...

    @overload
    def most_similar(
        self,
        positive: Any = (),
        negative: Any = (),
        *,
        topn: None,
        restrict_vocab: int | None = None,
    ) -> Float[np.ndarray, "words"]: ...

    def most_similar(
        self,
        positive: Any = (),
        negative: Any = (),
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> list[tuple[str, float]] | Float[np.ndarray, "words"]:
        """The words nearest to the sum of `positive` less that of `negative`, as in gensim.

        Args:
          positive: a word or a vector, or a list of those or of (one of those, weight) pairs. A
            word counts as its unit vector, and a vector as it is. FIRE takes phrases for vectors.
          negative: the same, to be taken away.
          topn: how many words to return, or None for the similarity to every word.
          restrict_vocab: if given, only that many of the most frequent words are looked at.

        Returns:
          (word, similarity) pairs, nearest first, without the query's own words. A query that is
          similar to nothing has none. With `topn=None`, an array in the order of `words`.
        """
        terms: dict[int, float] = {}
        vectors = []
        for sign, given in ((1, positive), (-1, negative)):
            for term, weight in _weighted(given):
                if isinstance(term, np.ndarray):
                    vectors.append(sign * weight * self._checked_vector(term))
                    continue
                for own, share in self._parts(term).items():
                    terms[own] = terms.get(own, 0) + sign * weight * share
        size = check_topn(restrict_vocab or len(self), "restrict_vocab")
        count = 0 if topn is None else check_topn(topn) + len(terms)
        if terms and not vectors and topn is not None and size >= len(self):
            nearest = self._nearest(terms, count)
        else:
            scores = self._scores(terms, sum(vectors))[:size]
            if topn is None:
                return scores
            nearest = _best(scores, count)
        return [(self.words[at], score) for at, score in nearest if at not in terms][:topn]

    def most_similar_batch(
        self, queries: Iterable[Any], topn: int = 10
    ) -> list[list[tuple[str, float]]]:
        """Answers many queries, on all cores if the model is large enough to gain from that.

        Args:
          queries: each is what `most_similar` takes as `positive`.
          topn: how many words to return for each.

        Returns:
          The result of `most_similar` for each query.
        """
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            each = threads.map if len(self) >= _THREADED_WORDS else map
            answer = functools.partial(self.most_similar, topn=topn)
            return list(each(answer, as_list(queries, "queries")))

    def doesnt_match(self, words: Iterable[str]) -> str:
        """Finds the odd one out.

        Args:
          words: two or more.

        Returns:
          The word whose similarities to the others add up to the least.
        """
        words = as_list(words, "words")
        if len(words) < 2:
            raise InputError(f"doesnt_match needs at least two words, not {words!r:.60}.")
        ids = self.vocabulary.ids(words)
        if len(ids) > _MATRIX_WORDS:  # Their matrix grows with the square of their number.
            totals = self._total_similarities(ids) - self.similarities_by_id(ids, ids)
        else:
            totals = self.cross_by_id(ids, ids).sum(axis=1, where=~np.eye(len(ids), dtype=bool))
        return words[totals.argmin()]

    def cloud(self, word: str, count: int) -> Float[np.ndarray, "count 2"]:
        """Finds the points whose clusters the polysemy task counts.

        Args:
          word: a word.
          count: how many of its nearest words to take.

        Returns:
          Those words, on their first two principal components.
        """
        nearest = np.array(top_k(self._scores({self.vocabulary.id(word): 1}), count))
        return principal_points(self.cross_by_id(nearest, nearest))

    def _nearest(self, terms: dict[int, float], count: int) -> list[tuple[int, float]]:
        """The ids and the values of the `count` highest `_scores`, or none if all are 0."""
        return _best(self._scores(terms), count)

    def _total_similarities(self, ids: Int[np.ndarray, "ids"]) -> Float[np.ndarray, "ids"]:
        """Each word's summed similarity to them all. This form holds for cosines."""
        cosines = self._scores(collections.Counter(ids.tolist()))[ids]  # type: ignore[arg-type]
        return cosines * cosines.sum()  # The sum of the cosines is the length of the words' sum.

    def _checked_vector(self, vector: np.ndarray) -> Float[np.ndarray, "width"]:
        width = self[self.words[0]].shape  # type: ignore[index]
        if vector.shape != width or not np.isfinite(vector).all():
            raise InputError(
                f"A vector must be {width[0]:,} finite numbers, as this model's are. This one has "
                f"the shape {vector.shape}."
            )
        return vector.astype(np.float64)

    def _parts(self, word: Any) -> dict[int, float]:
        """One term of a query, as weighted word ids."""
        return {self.vocabulary.id(word): 1}

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes the model as a folder of plain arrays and JSON.

        Args:
          path: a new or empty folder.
          overwrite: whether to replace a model that is there. Nothing else is ever replaced.
        """
        folder = Path(path).expanduser()
        storage.require_replaceable(folder, f"{self.KIND} model")
        if folder.exists() and atomic.content(folder) and not overwrite:
            raise InputError(f"{folder} holds a model. Pass overwrite=True to replace it.")
        metadata = {"settings": self.settings, "vocabulary": self.vocabulary.to_json()}
        storage.save(folder, f"{self.KIND} model", storage.Bundle(metadata, self.arrays))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Opens a saved model. Its arrays are memory-mapped, and no code in the folder is run.

        Args:
          path: a model's folder, or the work folder of a run that has finished.

        Returns:
          The model.

        Raises:
          InputError: if the folder is damaged, or holds something else.
        """
        folder = Path(path).expanduser()
        if storage.is_run(folder):
            if not (folder / MODEL_FOLDER).exists():
                raise InputError(f"The run in {folder} has not finished. Train again to resume it.")
            folder /= MODEL_FOLDER
        memory.reuse_large_blocks()
        metadata, arrays = storage.load(folder, f"{cls.KIND} model")
        with storage.damage_reported(folder):
            return cls(Vocabulary.from_json(metadata["vocabulary"]), arrays, metadata["settings"])


def _best(scores: Float[np.ndarray, "words"], count: int) -> list[tuple[int, float]]:
    return [(at, float(scores[at])) for at in top_k(scores, count)] if scores.any() else []


def _weighted(terms: Any) -> Iterator[tuple[Any, float]]:
    if isinstance(terms, numbers.Number):
        raise InputError(f"Expected words, not {terms!r}. Give a count as topn={terms!r}.")
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind in "biuf"
    is_one = is_vector or isinstance(terms, str) or not isinstance(terms, Iterable)
    for term in [] if terms is None else [terms] if is_one else terms:
        word, weight = term if isinstance(term, tuple) and len(term) == 2 else (term, 1)
        if not isinstance(weight, numbers.Real) or not math.isfinite(weight):
            raise InputError(f"The weight of {word!r} must be a finite number, not {weight!r}.")
        yield word, float(weight)
