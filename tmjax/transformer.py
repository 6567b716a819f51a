"""Texts as clause weights, for scikit-learn, and the reasons for a linear model's predictions."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
import scipy
from jaxtyping import Float
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

import tmjax
from tmjax.embedding.attribution import PredictionExplanation, Terms
from wordbase.errors import InputError
from wordbase.text.bags import Text, as_texts, checked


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


def explain_prediction(pipeline: Pipeline, text: Text, label: Any = None) -> PredictionExplanation:
    """Splits a linear model's score for a text among the text's words.

    Args:
      pipeline: a fitted `ClauseVectorizer`, then any scalers, and then a linear classifier or
        regressor. For parts that were fitted apart, pass `make_pipeline(vectorizer, classifier)`.
      text: a string or a list of tokens.
      label: the class whose score to explain. None means the predicted one.

    Returns:
      Each word's share and its main clauses, the intercept, and the words that were left out.

    Raises:
      InputError: if the pipeline's score is not linear in the clauses, so that no split is exact.
    """
    steps = [
        step for _, step in getattr(pipeline, "steps", []) if step not in (None, "passthrough")
    ]
    if len(steps) < 2 or not isinstance(steps[0], ClauseVectorizer):
        raise InputError(
            "Pass a pipeline that starts with a ClauseVectorizer and ends with a model."
        )
    vectorizer, *scalers, estimator = steps
    for step in (vectorizer, estimator):
        check_is_fitted(step)
    terms = Terms(checked("The text", text), vectorizer.model_.pool, vectorizer.model_.table)
    # A scaler's effect on each feature shows in what it makes of zeros and of ones.
    probes = np.stack([0 * terms.vector, 0 * terms.vector + 1, terms.vector])
    for scaler in scalers:
        probes = scaler.transform(probes)
    predicted = estimator.predict(probes[2:]).tolist()[0]
    label = predicted if label is None and hasattr(estimator, "classes_") else label
    weights, (intercept, _, score) = _linear_score(estimator, probes, label)
    if len(weights) == len(terms.vector):
        coefficients = weights * (probes[1] - probes[0])
        if np.isclose(intercept + terms.vector @ coefficients, score, rtol=1e-4, atol=1e-4):
            return PredictionExplanation(
                label, predicted, score, intercept, terms.shares(coefficients)
            )
    raise InputError(
        "The pipeline mixes the clauses before its last step, so no word has an exact share. "
        "Put only scalers, such as StandardScaler, between the vectorizer and the model."
    )


def _linear_score(
    estimator: Any, features: Float[np.ndarray, "texts features"], label: Any
) -> tuple[Float[np.ndarray, "features"], list[float]]:
    """The coefficients of the score for `label`, and that score for each row of `features`."""
    classes = np.asarray(getattr(estimator, "classes_", [None])).tolist()
    weights: Any = getattr(estimator, "coef_", np.zeros((0, 0)))
    weights = np.atleast_2d(weights.toarray() if scipy.sparse.issparse(weights) else weights)
    is_pairwise = len(classes) > 2 and hasattr(estimator, "decision_function_shape")
    if is_pairwise or len(weights) != (1 if len(classes) <= 2 else len(classes)):
        raise InputError(
            f"{type(estimator).__name__} does not give each class one linear score, so no word has "
            "an exact share. Use LogisticRegression, LinearSVC, SGDClassifier or Ridge."
        )
    if label not in classes:
        raise InputError(f"label={label!r:.60} is not among the classes: {classes!r:.200}.")
    scores = getattr(estimator, "decision_function", estimator.predict)(features).reshape(
        len(features), -1
    )
    if len(classes) == 2:  # Its one score is for the second class.
        weights, scores = np.vstack([-weights, weights]), np.hstack([-scores, scores])
    return weights[classes.index(label)], scores[:, classes.index(label)].tolist()
