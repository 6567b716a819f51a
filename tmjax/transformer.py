"""Texts as clause weights, for scikit-learn."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
from jaxtyping import Float
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

import tmjax
from wordbase.text.bags import Text, as_texts


class ClauseVectorizer(TransformerMixin, BaseEstimator):
    """Turns each text into `Model.encode`'s vector, whose features are named by their clauses.

    Args:
      model: a trained model or its folder. Without one, `fit` trains one on its texts.
      config: the settings of that training, as in `tmjax.train`.
    """

    def __init__(
        self,
        model: tmjax.Model | str | os.PathLike[str] | None = None,
        config: tmjax.TMSettings | tmjax.PaperSettings | Mapping[str, Any] | None = None,
    ) -> None:
        self.model = model
        self.config = config

    def fit(self, X: Iterable[Text], y: object = None) -> Self:
        """Opens the model, or trains one if none was given.

        Args:
          X: strings or token lists, or a table with one column of them.
          y: ignored.

        Returns:
          The vectorizer, with the model as `model_`.
        """
        if self.model is None:
            self.model_ = tmjax.train(as_texts(X), config=self.config, progress=False)
        else:
            self.model_ = (
                self.model if isinstance(self.model, tmjax.Model) else tmjax.load(self.model)
            )
        return self

    def fit_transform(
        self, X: Iterable[Text], y: object = None
    ) -> Float[np.ndarray, "texts clauses"]:
        """Calls `fit` and then `transform`.

        Args:
          X: as for `fit`. It can be a generator.
          y: ignored.

        Returns:
          A row of clause weights for each text.
        """
        texts = list(X) if isinstance(X, Iterator) else X  # A generator can be read only once.
        return self.fit(texts).transform(texts)

    def transform(self, X: Iterable[Text]) -> Float[np.ndarray, "texts clauses"]:
        """Embeds texts.

        Args:
          X: as for `fit`.

        Returns:
          A unit row of clause weights for each text, or zeros if it has no known word.
        """
        check_is_fitted(self)
        return self.model_.encode(as_texts(X))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Names the features.

        Args:
          input_features: ignored.

        Returns:
          Each column's clause, as it is printed.
        """
        check_is_fitted(self)
        return np.array([str(clause) for clause in self.model_.clauses], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
