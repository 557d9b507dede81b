"""Find the concept that a file means by a name."""

import re
from collections import defaultdict
from collections.abc import Callable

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

    The first kind that matches wins, in any letter case. Only a tie within it is an error.
    """

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._indexes: dict[int, dict[str, list[str]]] = {}

    def find(self, name: str) -> str | None:
        """The id of the concept named, or None if there is none."""
        if name in self._taxonomy:
            return name
        for kind, (_, spell) in enumerate(_KINDS):
            matches = self._index(kind).get(spell(name), [])
            if len(matches) == 1:
                return matches[0]
            if matches:
                listed = "; ".join(f"{m} ({self._taxonomy[m].label})" for m in matches[:10])
                more = f" and {len(matches) - 10} more" if len(matches) > 10 else ""
                raise AmbiguousConceptError(
                    f"{name!r} could mean {listed}{more}. Name the concept by its id."
                )
        return None

    def resolve(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise UnknownConceptError(f"The taxonomy has no concept {name!r}.")
        return found

    def _index(self, kind: int) -> dict[str, list[str]]:
        if kind not in self._indexes:
            offer, spell = _KINDS[kind]
            index = defaultdict(list)
            for concept in self._taxonomy:
                if key := spell(offer(concept)):
                    index[key].append(concept.id)
            self._indexes[kind] = dict(index)
        return self._indexes[kind]
