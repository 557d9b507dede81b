"""Offer a parent where the suggestions agree on it, but not on which of its children applies."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import prod

from lmtc_assist.taxonomy import Taxonomy

LIKELY = 0.5
CONTENDER = 0.1


@dataclass(frozen=True, slots=True)
class Broader:
    concept: str
    chance: float
    """That this concept or one of `narrower` applies, were they independent.

    It is not the chance that a curator assigns this very concept, and it is not calibrated:
    it is too low for children that exclude each other, and too high for those that go together.
    """
    narrower: tuple[str, ...]
    """The children in doubt, best first."""


def broader_offers(
    taxonomy: Taxonomy, scores: Mapping[str, float], decided: Collection[str] = ()
) -> list[Broader]:
    """Assignable parents that are likely although no member of their family is, likeliest first.

    `scores` are probabilities of undecided concepts. A parent in `decided` is not offered.
    """
    families: dict[str, list[str]] = defaultdict(list)
    for concept in sorted(scores, key=lambda c: (-scores[c], c)):
        if scores[concept] >= CONTENDER:
            for parent in taxonomy[concept].parents:
                families[parent].append(concept)
    offers = []
    for parent, children in families.items():
        if len(children) < 2 or parent in decided or not taxonomy[parent].offered:
            continue
        family = [scores.get(member, 0.0) for member in (parent, *children)]
        chance = 1 - prod(1 - score for score in family)
        if max(family) < LIKELY <= chance:
            offers.append(Broader(parent, chance, tuple(children)))
    return sorted(offers, key=lambda offer: (-offer.chance, offer.concept))
