"""Finds phrases from counts: words that follow each other far more often than by chance.

The measure is normalised pointwise mutual information. It is 0 for words that meet by chance and
1 for words that never occur apart, whatever the size of the corpus.
"""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Int, Integer

from wordbase.text.phrases import Matches

_LEAST_NPMI = 0.38  # For two words.
_LEAST_LONGER_NPMI = 0.6  # For a phrase and one more word or phrase.
_DISCOUNT = 2  # Taken from each count, since a few repeats may be one passage's.

# These form collocations, such as "according to", that are no terms or names.
FUNCTION_WORDS = frozenset(
    """
    a about above according across after against ago all almost along already also although always
    am among an and another any are around as at away be became because become becomes been before
    behind being below between beyond both but by can cannot could despite did do does down due
    during each either else even ever every few for from further had has have having he her here
    him himself his how however i if in including instead into is it its itself just least less
    many may me might more most much must my nearly neither never no nor not now of off often on
    once one only onto or other others our out over own per quite rather same several shall she
    should since so some sometimes still such than that the their them themselves then there these
    they this those though three through throughout thus to together too toward towards two under
    unless until up upon us usually very via was we well were what when where whereas whether which
    while who whom whose why will with within without would yet you your aren't can't couldn't
    didn't doesn't don't he's i'd i'll i'm i've isn't it's let's she's that's there's they're wasn't
    we're we've won't wouldn't you'll you're you've
    """.split()  # noqa: SIM905
)


def find(
    text: Integer[np.ndarray, "tokens"],
    words: Sequence[str],
    least_count: float,
) -> list[str]:
    """Returns the phrases of a text, which have two to four words.

    Args:
      text: each token's position in `words`.
      words: those that a phrase may hold. The first stands for all other tokens.
      least_count: how often a phrase must occur.
    """
    counts, is_open = np.bincount(text, minlength=len(words)), text > 0
    places = np.flatnonzero(is_open[:-1] & is_open[1:])
    left, right = text[places], text[places + 1]
    pairs = _collocations(left, right, counts, len(text), least_count, _LEAST_NPMI)
    names = [*words, *(f"{words[first]} {words[second]}" for first, second in pairs.T.tolist())]

    # Each pair becomes one unit, and is then tried with the units on either side of it.
    is_likely = np.isin(left, pairs[0], kind="table") & np.isin(right, pairs[1], kind="table")
    places, keys = places[is_likely], _keys(left[is_likely], right[is_likely])
    known = np.r_[_keys(*pairs), -1]
    numbers = np.searchsorted(known[:-1], keys)
    found = Matches(places, np.full_like(places, 2), numbers).where(known[numbers] == keys)
    starts, _, numbers = found.without_overlaps()
    units, is_open = np.r_[text, 0, 0].astype(np.int32), np.r_[is_open, False, False]
    units[starts] = units[starts + 1] = len(words) + numbers
    before = starts[is_open[starts - 1] & (units[starts - 1] < len(words))]
    after = starts[is_open[starts + 2]]
    left, right = units[np.r_[before - 1, after]], units[np.r_[before, after + 2]]
    counts = np.r_[counts, np.bincount(numbers, minlength=pairs.shape[1])]
    longer = _collocations(left, right, counts, len(text), least_count, _LEAST_LONGER_NPMI)
    return names[len(words) :] + [f"{names[one]} {names[other]}" for one, other in longer.T]


def _keys(
    left: Integer[np.ndarray, "pairs"], right: Integer[np.ndarray, "pairs"]
) -> Int[np.ndarray, "pairs"]:
    return left.astype(np.int64) << 32 | right


def _collocations(
    left: Integer[np.ndarray, "occurrences"],
    right: Integer[np.ndarray, "occurrences"],
    counts: Int[np.ndarray, "units"],
    total: int,
    least_count: float,
    least_npmi: float,
) -> Int[np.ndarray, "2 pairs"]:
    """The distinct pairs that pass both tests, in the order of their `_keys`."""
    keys, together = np.unique(_keys(left, right), return_counts=True)
    is_frequent = together >= max(least_count, _DISCOUNT + 1)
    pairs = np.stack(np.divmod(keys[is_frequent], 1 << 32))
    share = (together[is_frequent] - _DISCOUNT) / total
    npmi = np.log(share / np.prod(counts[pairs] / total, axis=0)) / -np.log(share)
    return pairs[:, (npmi >= least_npmi) & (pairs[0] != pairs[1])]
