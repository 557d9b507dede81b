"""The fields of a MARC record, with its subjects as the project has them."""

from collections.abc import Iterator, Sequence
from itertools import count

from pymarc import Field, Indicators, Subfield

from lmtc_assist.documents import Document, MarcRecord
from lmtc_assist.formats.documents.catalogue.marc_subjects import (
    THESAURI,
    link_of,
    links,
    provenance,
)
from lmtc_assist.formats.documents.catalogue.records import tidy
from lmtc_assist.formats.io.uris import to_uri
from lmtc_assist.taxonomy import Concept, Taxonomy

Entry = int | Field
"""The place of a field of the original that stays untouched, or a new field."""

_PROCESS = "lmtc-assist"
_INDICATORS = {code: indicator for indicator, code in THESAURI.items()}


def with_subjects(
    fields: Sequence[Field], document: Document, marc: MarcRecord, taxonomy: Taxonomy
) -> list[Entry]:
    wanted = dict.fromkeys((*document.accepted, *document.machine))
    notes = provenance(fields)
    made = set().union(*notes.values())
    gone = {place for place, concept in marc.concepts.items() if concept not in wanted}
    # A machine's heading that a curator accepted is a person's from then on.
    by_people = {concept for place, concept in marc.concepts.items() if place not in made}
    accepted = set(document.accepted) - by_people
    confirmed = {place for place, concept in marc.concepts.items() if concept in accepted}
    gone |= _in_other_scripts(fields, gone)
    gone |= {place for place, about in notes.items() if about and about <= gone | confirmed}

    machine_links = set().union(*(links(fields[place]) for place in notes))
    entries: list[Entry] = [
        _unlinked(field, machine_links) if place in confirmed else place
        for place, field in enumerate(fields)
        if place not in gone
    ]
    used = set().union(*map(links, fields))
    free = (link for link in count(1) if link not in used)
    present = set(marc.concepts.values())
    for concept in (taxonomy[c] for c in wanted if c not in present and taxonomy[c].assignable):
        link = None if concept.id in document.accepted else next(free)
        for field in _new_fields(concept, marc.vocabulary, link):
            tags = [(fields[e] if isinstance(e, int) else e).tag for e in entries]
            before = [n for n, tag in enumerate(tags) if tag <= field.tag]
            entries.insert(before[-1] + 1 if before else 0, field)
    return entries


def _new_fields(concept: Concept, vocabulary: str, link: int | None) -> Iterator[Field]:
    linking = [] if link is None else [Subfield("8", f"{link}\\p")]
    named = [Subfield("a", tidy(concept.label)), Subfield("0", to_uri(concept.id))]
    source = [] if vocabulary in _INDICATORS else [Subfield("2", vocabulary)]
    yield Field("650", Indicators(" ", _INDICATORS.get(vocabulary, "7")), linking + named + source)
    if linking:
        yield Field("883", Indicators("0", " "), [*linking, Subfield("a", _PROCESS)])


def _unlinked(field: Field, numbers: set[int]) -> Field:
    kept = [s for s in field.subfields if s.code != "8" or link_of(s.value) not in numbers]
    return Field(field.tag, field.indicators, kept)


def _in_other_scripts(fields: Sequence[Field], places: set[int]) -> set[int]:
    """The fields 880 that repeat these. A 650 with `$6 880-02` has one with `$6 650-02`."""
    own = {fields[place].tag + (fields[place].get("6") or "")[3:6] for place in places}
    return {n for n, f in enumerate(fields) if f.tag == "880" and (f.get("6") or "")[:6] in own}
