"""A model that was trained here, and so can learn from more text."""

import abc
from collections.abc import Iterable
from typing import Any, ClassVar, Self

from wordbase.errors import as_list
from wordbase.models.base import WordModel
from wordbase.text.corpus import Corpus, Source
from wordbase.text.settings import ReadingSettings
from wordbase.training.settings import RunSettings
lazy from wordbase.training import finetuning
lazy from wordbase.training.finetuning import FinetuneData


class TrainedModel(WordModel):
    """A model that records its settings, and can be fine-tuned on more text."""

    SETTINGS: ClassVar[type[RunSettings]]

    @abc.abstractmethod
    def _finetuned(self, data: FinetuneData, progress: bool) -> Self:
        """Returns a copy in which `data.word_ids` have learned from the new text."""

    def add_words(self, text: Source | Corpus, words: Iterable[str] = (), **options: Any) -> Self:
        """Learns the new words of a text. Answers about old words do not change.

        Args:
          text: anything that `train` reads.
          words: the words to add, however rare. By default, all that occur `min_count` times.
          **options: `progress`, `min_count`, `encoding`, `text_column`, `format` and `document`, as
            in `train`.

        Returns:
          A new model, with the added words last.
        """
        return self._finetune_on(text, as_list(words, "words"), False, **options)

    def continue_training(self, text: Source | Corpus, **options: Any) -> Self:
        """Learns the new words of a text, and lets the old words learn from it too.

        An old word changes in proportion to the text's share of all its occurrences.

        Args:
          text: anything that `train` reads.
          **options: as in `add_words`.

        Returns:
          A new model, with the added words last.
        """
        return self._finetune_on(text, [], True, **options)

    def _finetune_on(
        self,
        text: Source | Corpus,
        words: list[str],
        old_words_learn: bool,
        *,
        min_count: int | None = None,
        progress: bool = True,
        **reading: Any,
    ) -> Self:
        reading = vars(ReadingSettings.resolve(reading)) | {"keep_words": words}
        reading |= {} if min_count is None else {"min_count": min_count}
        settings = self.SETTINGS.resolve(self.settings, **reading)
        data = finetuning.plan(text, self.vocabulary, settings, old_words_learn=old_words_learn)
        return self._finetuned(data, progress)
