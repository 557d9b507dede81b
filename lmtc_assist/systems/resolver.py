"""Find the concept that a file means by a name."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from lmtc_assist.errors import AmbiguousConceptError, UnknownConceptError
from lmtc_assist.systems.registry import SYSTEMS
from lmtc_assist.taxonomy import Concept, Taxonomy


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


def _uri(name: str) -> str:
    return _plain(name).removeprefix("<").removesuffix(">")


def _last_segment(name: str) -> str:
    uri = _uri(name)
    is_uri = "://" in uri or uri.startswith("urn:")
    return re.split(r"[/#:]", uri.rstrip("/"))[-1] if is_uri else uri


_Kind = tuple[Callable[[Concept], str], Callable[[str], tuple[str, ...]]]
"""A kind of name: what a concept offers, and the forms in which both sides are compared."""

_KINDS: tuple[_Kind, ...] = (
    (lambda c: c.id, lambda name: (_uri(name),)),
    (lambda c: c.id, lambda name: (_last_segment(name),)),
    (lambda c: c.notation, lambda name: (_plain(name),)),
    (lambda c: c.label, lambda name: (_plain(name),)),
)


class Resolver:
    """Tries id, URI, last URI segment, notation, preferred label, then each system's spellings.

    The first kind that matches wins, in any letter case. Within it a current, assignable concept
    wins, and only a tie that is left is an error.
    """

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._kinds: list[_Kind] = [*_KINDS, *((lambda c: c.id, s.normalize) for s in SYSTEMS)]
        self._indexes: dict[tuple[int, int], dict[str, list[str]]] = {}

    def matches(self, name: str) -> list[str]:
        """The ids of the concepts that a name fits best."""
        if name in self._taxonomy:
            return [name]
        for kind, (_, spell) in enumerate(self._kinds):
            for form, spelling in enumerate(spell(name)):
                if found := self._index(kind, form).get(spelling):
                    best = max(map(self._standing, found))
                    return [concept for concept in found if self._standing(concept) == best]
        return []

    def find(self, name: str) -> str | None:
        """The id of the concept named, or None if there is none."""
        matches = self.matches(name)
        if len(matches) > 1:
            raise AmbiguousConceptError(
                f"{name!r} could mean {self.listed(matches)}. Name the concept by its id."
            )
        return matches[0] if matches else None

    def listed(self, ids: Sequence[str]) -> str:
        """The first few, with their labels, for a message."""
        named = (f"{c} ({self._taxonomy[c].label})" if c in self._taxonomy else c for c in ids[:10])
        return "; ".join(named) + (f" and {len(ids) - 10} more" if len(ids) > 10 else "")

    def resolve(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise UnknownConceptError(f"The taxonomy has no concept {name!r}.")
        return found

    def _standing(self, concept: str) -> tuple[bool, bool]:
        return not self._taxonomy[concept].retired, self._taxonomy[concept].assignable

    def _index(self, kind: int, form: int) -> dict[str, list[str]]:
        if (kind, form) not in self._indexes:
            offer, spell = self._kinds[kind]
            index = defaultdict(list)
            for concept in self._taxonomy:
                forms = spell(offer(concept))
                if form < len(forms) and forms[form]:
                    index[forms[form]].append(concept.id)
            self._indexes[kind, form] = dict(index)
        return self._indexes[kind, form]
