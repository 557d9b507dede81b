"""Find the concept that a file means by a name."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from lmtc_assist.errors import AmbiguousConceptError, UnknownConceptError
from lmtc_assist.taxonomy.concept import Concept
from lmtc_assist.taxonomy.graph import Taxonomy

_ICD_CODE = re.compile(r"[a-z][0-9a-z]{2}\.?[0-9a-z]{0,4}|\d{3}\.?\d{0,2}")


def _plain(name: str) -> str:
    return " ".join(name.casefold().split())


def _uri(name: str) -> str:
    return _plain(name).removeprefix("<").removesuffix(">")


def _last_segment(name: str) -> str:
    uri = _uri(name)
    is_uri = "://" in uri or uri.startswith("urn:")
    return re.split(r"[/#:]", uri.rstrip("/"))[-1] if is_uri else uri


def _undotted(name: str) -> str:
    code = _plain(name)
    return code.replace(".", "") if _ICD_CODE.fullmatch(code) else ""


def _unpadded(name: str) -> str:
    """A code without the X that pads it, at its end or before a seventh character."""
    code = _undotted(name)
    return code[:3] + re.sub(r"x+(?=[^x]?$)", "", code[3:])


# Each kind of name, in the order tried: what a concept offers, and how both sides are spelled.
_KINDS: tuple[tuple[Callable[[Concept], str], Callable[[str], str]], ...] = (
    (lambda c: c.id, _uri),
    (lambda c: c.id, _last_segment),
    (lambda c: c.notation, _plain),
    (lambda c: c.label, _plain),
    (lambda c: c.id, _undotted),
    (lambda c: c.id, _unpadded),
)


class Resolver:
    """Tries id, URI, last URI segment, notation, preferred label, then ICD spellings.

    The first kind that matches wins, in any letter case. Within it a current, assignable concept
    wins, and only a tie that is left is an error.
    """

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._indexes: dict[int, dict[str, list[str]]] = {}

    def matches(self, name: str) -> list[str]:
        """The ids of the concepts that a name fits best."""
        if name in self._taxonomy:
            return [name]
        for kind, (_, spell) in enumerate(_KINDS):
            if found := self._index(kind).get(spell(name)):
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

    def _index(self, kind: int) -> dict[str, list[str]]:
        if kind not in self._indexes:
            offer, spell = _KINDS[kind]
            index = defaultdict(list)
            for concept in self._taxonomy:
                if key := spell(offer(concept)):
                    index[key].append(concept.id)
            self._indexes[kind] = dict(index)
        return self._indexes[kind]
