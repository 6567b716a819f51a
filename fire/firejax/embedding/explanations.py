"""Why two words are similar: the places of the plane that carry their similarity."""

import dataclasses
from typing import NamedTuple

import numpy as np
import scipy
from jaxtyping import Float

from firejax.embedding import senses
from firejax.embedding.phrases import Phrase
from wordbase.queries.display import Displayed, Table
from wordbase.queries.ranking import clusters, top_k
from wordbase.queries.rows import Row


class Rule(NamedTuple):
    """The numbers behind `of_pair`, which the page follows too."""

    distance: float = 0.3
    least_contribution: float = 0.005
    words: int = 5
    most_locations: int = 48


RULE = Rule()


@dataclasses.dataclass(frozen=True)
class Place:
    """A point, the words whose fields are highest there, and what it adds to a similarity."""

    point: tuple[float, ...]
    words: tuple[str, ...]
    contribution: float


@dataclasses.dataclass(frozen=True, repr=False)
class PairExplanation(Displayed):
    """Where the field of each side meets the locations of the other.

    Attributes:
      places: the largest contribution first.
      rest: what the similarity holds beyond them: places that add next to nothing, and for a field
        that is not radial, the calibration's offset.
    """

    first: str
    second: str
    similarity: float
    places: tuple[Place, ...]
    rest: float

    def layout(self, topn: int) -> tuple[str, list[Table]]:
        rows = [[f"{each.contribution:.3f}", ", ".join(each.words)] for each in self.places[:topn]]
        rest = self.rest + sum(each.contribution for each in self.places[topn:])
        title = f"{self.first} and {self.second}: similarity {self.similarity:.3f}"
        return title, [Table("", ["adds", "place"], [*rows, [f"{rest:.3f}", "(elsewhere)"]])]

    def to_rows(self) -> list[Row]:
        named = [(", ".join(each.words), each.contribution) for each in self.places]
        return [
            {"first": self.first, "second": self.second, "place": place, "contribution": part}
            for place, part in [*named, ("(elsewhere)", self.rest)]
        ]


def words_at(point: Float[np.ndarray, "dim"], besides: Phrase) -> tuple[str, ...]:
    """The words whose fields are highest at a point, other than a phrase's own."""
    [heights] = besides.model.table.fields_at(point[None])
    heights[besides.ids] = 0
    return tuple(besides.model.words[at] for at in senses.top_words(heights, RULE.words))


def _terms(phrase: Phrase, other: Phrase) -> Float[np.ndarray, "points"]:
    """The mass at each of a phrase's locations, times the other's field there."""
    masses = phrase.masses
    on_grid = phrase.model.table.grid_terms(other.ids, other.weights, phrase.ids)
    if on_grid is None:
        return masses * other.field(phrase.locations)
    return (on_grid[-len(masses) // len(phrase.ids) :] * phrase.weights).T.ravel()


def of_pair(first: Phrase, second: Phrase) -> PairExplanation:
    """Each location is one term of sim. Those that lie close together count as one place."""
    one, other = first.unit, second.unit
    similarity, places = first.similarity(second), []
    if one.weights.any() and other.weights.any():
        points = np.vstack([one.locations, other.locations])
        terms = np.r_[_terms(one, other), _terms(other, one)]
        terms /= np.sqrt(one.calibration.scale * other.calibration.scale)
        largest = np.array(top_k(abs(terms), RULE.most_locations))
        for group in clusters(-scipy.spatial.distance.pdist(points[largest]), -RULE.distance):
            contribution = float(terms[largest[group]].sum())
            if abs(contribution) >= RULE.least_contribution:
                point = points[largest[group[0]]]
                names = words_at(point, one + other)
                places.append(Place(tuple(point.tolist()), names, contribution))
    places.sort(key=lambda place: -place.contribution)
    rest = similarity - sum(place.contribution for place in places)
    return PairExplanation(str(first), str(second), similarity, tuple(places), rest)
