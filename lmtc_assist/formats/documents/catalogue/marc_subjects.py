"""The subject headings of a MARC record, and the fields 883 that say a machine made them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pymarc import Field

from lmtc_assist.documents import Heading
from lmtc_assist.formats.documents.catalogue.records import UNCONTROLLED, tidy

THESAURI = {"0": "lcsh", "1": "lcshac", "2": "mesh", "3": "nal", "5": "cash", "6": "rvm"}
"""Those that the second indicator names."""

_SUBJECT = re.compile(r"6(00|1[01]|30|4[78]|5[015]|89|9\d)")
_NAME_CODES, _SUBDIVISION_CODES = "abcdnpqt", "vxyz"
_LINK = re.compile(r"\s*(\d{1,9})")


def headings(fields: Sequence[Field]) -> Iterator[Heading]:
    made = set().union(*provenance(fields).values())
    for place, field in enumerate(fields):
        if field.tag == "653":
            terms = filter(None, map(tidy, field.get_subfields("a")))
            yield from (Heading(term, UNCONTROLLED) for term in terms)
        elif _SUBJECT.fullmatch(field.tag):
            name = " ".join(field.get_subfields(*_NAME_CODES))
            parts = filter(None, map(tidy, (name, *field.get_subfields(*_SUBDIVISION_CODES))))
            label, ids = "--".join(parts), _identifiers(field)
            if label or ids:
                yield Heading(label, _vocabulary(field), ids, place in made, place)


def provenance(fields: Sequence[Field]) -> dict[int, set[int]]:
    """For each 883 that speaks of a machine, the places of the fields that it is about."""
    notes = {n: f for n, f in enumerate(fields) if f.tag == "883" and f.indicator1 != "2"}
    by_link, by_id, subjects = defaultdict(set), defaultdict(set), set()
    for place, field in enumerate(fields if notes else ()):
        for link in links(field) if field.tag != "883" else ():
            by_link[link].add(place)
        if _SUBJECT.fullmatch(field.tag):
            subjects.add(place)
            for identifier in _identifiers(field):
                by_id[identifier].add(place)

    def about(note: Field) -> set[int]:
        if own := links(note):
            return set().union(*(by_link[link] for link in own))
        if ids := _identifiers(note):
            return set().union(*(by_id[identifier] for identifier in ids))
        return subjects  # It does not say which, so none can be taken for a person's.

    return {place: about(note) for place, note in notes.items()}


def links(field: Field) -> set[int]:
    """The numbers by which its `$8` ties it to other fields."""
    return {link for value in field.get_subfields("8") if (link := link_of(value)) is not None}


def link_of(value: str) -> int | None:
    return int(match[1]) if (match := _LINK.match(value)) else None


def _identifiers(field: Field) -> tuple[str, ...]:
    given = (tidy(value).removeprefix("(uri)").strip() for value in field.get_subfields("0", "1"))
    return tuple(filter(None, given))


def _vocabulary(field: Field) -> str:
    if stated := tidy(field.get("2") or ""):
        return stated
    if field.tag == "689":  # A chain of German headings, whose indicators are its positions.
        return "gnd"
    return THESAURI.get(field.indicator2, "")
