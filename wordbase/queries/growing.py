"""A model that was trained here, and so can learn from more text."""

import abc
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self

from wordbase.errors import as_list
from wordbase.queries.model import WordModel
from wordbase.runs.run_settings import RunSettings
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings

if TYPE_CHECKING:
    from wordbase.runs.lessons import Lesson


class GrowingModel(WordModel):
    SETTINGS: ClassVar[type[RunSettings]]

    @abc.abstractmethod
    def _taught(self, lesson: "Lesson", progress: bool) -> Self:
        """A copy in which the lesson's words have learned from it."""

    def add_words(self, text: Source | Corpus, words: Iterable[str] = (), **options: Any) -> Self:
        """Returns a copy that also knows the new words of `text`. Old words keep their answers.

        Args:
          text: anything that `train` reads.
          words: the words to add, however rare. By default, all that occur `min_count` times.
          **options: `progress`, and as in `train`, `min_count`, `encoding`, `text_column`, `format`
            and `document`.
        """
        return self._extended(text, as_list(words, "words"), False, **options)

    def continue_training(self, text: Source | Corpus, **options: Any) -> Self:
        """Like `add_words`, but old words learn too, each by `text`'s share of its occurrences."""
        return self._extended(text, [], True, **options)

    def _extended(
        self,
        text: Source | Corpus,
        words: list[str],
        old_words_learn: bool,
        *,
        min_count: int | None = None,
        progress: bool = True,
        **reading: Any,
    ) -> Self:
        from wordbase.runs import lessons

        reading = vars(ReadingSettings.resolve(reading)) | {"keep_words": words}
        reading |= {} if min_count is None else {"min_count": min_count}
        settings = self.SETTINGS.resolve(self.settings, **reading)
        lesson = lessons.plan(text, self.vocabulary, settings, old_words_learn=old_words_learn)
        return self._taught(lesson, progress)
