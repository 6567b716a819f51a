"""A word's senses: groups of its clauses that vote for different words."""

import numpy as np

from tmjax.embedding.explanations import Senses, WordExplanation
from tmjax.embedding.table import WeightTable
from wordbase.queries.ranking import clusters

_CLAUSES = 60
_APART = 0.02  # Groups that correlate less than this are different senses.
_SMALLEST = 0.06  # Of the weight of those clauses.


def find(word: WordExplanation, table: WeightTable) -> Senses:
    """Clusters the word's heaviest clauses by the correlations of their columns."""
    # Clauses of word order would form a group of their own, which is grammar and no sense.
    heaviest = tuple(each for each in word.clauses if not each.clause.side)[:_CLAUSES]
    if len(heaviest) < 2:
        return Senses(word.word, (heaviest,) * len(heaviest))
    columns = table.columns[:, [each.clause.number for each in heaviest]].astype(np.float64)
    sums = columns.sum(axis=0)
    products = (columns.T @ columns).toarray() - np.outer(sums, sums) / columns.shape[0]
    norms = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    mutual = (products / norms / norms[:, None])[np.triu_indices(len(heaviest), 1)]
    weights = np.array([each.weight for each in heaviest])
    groups = sorted(clusters(mutual, _APART), key=lambda at: -weights[at].sum())
    kept = groups[:1] + [at for at in groups[1:] if weights[at].sum() >= _SMALLEST * weights.sum()]
    return Senses(word.word, tuple(tuple(heaviest[each] for each in at) for at in kept))
