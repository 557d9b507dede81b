"""Sort a catalogue record's headings into labels of this taxonomy, and metadata.

"Germany" is a heading of most vocabularies, so a name alone does not make a label: the heading
must identify a concept, be of the project's vocabulary, or be of no stated one.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from unicodedata import normalize

from lmtc_assist.documents import Document, Heading
from lmtc_assist.formats.documents.catalogue.records import UNCONTROLLED, described
from lmtc_assist.formats.documents.document_records import extended
from lmtc_assist.formats.documents.marks import Note, no_note
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.uris import from_uri
from lmtc_assist.project import settings
from lmtc_assist.project.data import ProjectData, Release
from lmtc_assist.project.documents.vocabularies import WIDESPREAD, code_of, code_of_id, plain_code
from lmtc_assist.taxonomy import Taxonomy

OTHER_SUBJECTS, KEYWORDS = "other_subjects", "keywords"
"""The keys of the metadata for headings that are no labels."""

_SAMPLE_RECORDS = 200
_SURE_HEADINGS, _SURE_SHARE = 20, 0.9
_ID_PREFIX = re.compile(r"^\([^)]*\)\s*|^https?://.*/")


def with_labels(
    records: Iterable[Document], data: ProjectData, note: Note = no_note
) -> Iterator[Document]:
    """The records of one source, with labels and metadata in place of their headings."""
    records = iter(records)
    for first in records:
        if not (first.headings or first.marc):
            yield first
            continue
        with data.store.read() as db:
            stated = plain_code(settings.read(db).vocabulary_code)
        release, sample = data.release, _sample(chain([first], records))
        known = stated or code_of(release.taxonomy)
        sorter = _Sorter(release, known or _likely_code(sample, release), not known, note)
        yield from map(sorter.sort, chain(sample, records))


class _Sorter:
    def __init__(self, release: Release, code: str, is_guess: bool, note: Note) -> None:
        self._release, self._code, self._is_guess, self._note = release, code, is_guess, note

    def sort(self, record: Document) -> Document:
        if not record.headings:
            return record
        own: dict[Heading, str] = {}
        for heading in record.headings:
            if concept := _identified(heading, self._release):
                own[heading] = concept
            elif self._code and _code(heading) == self._code:
                own[heading] = _named(heading, self._release, self._code)
                if self._is_guess and len(own) == 1:
                    self._note("vocabulary", self._code)
        # Beside controlled headings, a keyword is only that. MARC has a field for those.
        is_indexed = any(not heading.machine for heading in own)
        unstated = [h for h in record.headings if not (h in own or _code(h))]
        unstated = [h for h in unstated if h.field is not None or not is_indexed]
        for heading in unstated:
            name = _named(heading, self._release)
            if name in self._release.taxonomy and self._is_label(name, heading):
                own[heading] = name

        pairs = [(heading, own[heading]) for heading in record.headings if heading in own]
        labels = tuple(dict.fromkeys(name for heading, name in pairs if not heading.machine))
        machine = tuple(dict.fromkeys(name for _, name in pairs if name not in labels))
        is_partial = not is_indexed and any(not (h in own or h.machine) for h in unstated)
        if labels and (machine or is_partial):
            self._note("machine_headings" if machine else "keyworded", record.id)
        done = bool(labels) and not machine and not is_partial
        record = replace(
            record, labels=labels if done else None, known=() if done else labels, machine=machine
        )
        return self._with_rest(record, own)

    def _is_label(self, concept: str, heading: Heading) -> bool:
        """A keyword such as 2005 is a year, and not the concept with that id."""
        return self._release.taxonomy[concept].assignable and not _is_number(heading.label)

    def _with_rest(self, record: Document, own: dict[Heading, str]) -> Document:
        rest: dict[str, list[str]] = defaultdict(list)
        for heading in (heading for heading in record.headings if heading not in own):
            is_keyword = (code := _code(heading)) in ("", UNCONTROLLED)
            key = KEYWORDS if is_keyword else OTHER_SUBJECTS
            rest[key].append(described(heading))
            self._note(key, record.id if is_keyword else code)
        metadata = record.metadata
        for key, values in rest.items():
            metadata = extended(metadata, key, values)
        if marc := record.marc:
            # An export may remove these, so one that is left unresolved is not among them.
            taxonomy = self._release.taxonomy
            taken = {h: c for h, c in own.items() if c in taxonomy and taxonomy[c].offered}
            places = {h.field: concept for h, concept in taken.items() if h.field is not None}
            codes = (h.vocabulary for h in taken if _code(h) not in ("", UNCONTROLLED))
            usable = (c for c in codes if c == self._code or c not in WIDESPREAD)
            marc = replace(marc, concepts=places, vocabulary=next(usable, ""))
        return replace(record, metadata=metadata, headings=(), marc=marc)


def _sample(records: Iterator[Document]) -> list[Document]:
    sample, size = [], 0
    for record in records:
        sample.append(record)
        size += len(record.text) + len(record.marc.data if record.marc else b"")
        if len(sample) == _SAMPLE_RECORDS or size > limits.LINE_CHARACTERS:
            break
    return sample


def _likely_code(sample: list[Document], release: Release) -> str:
    """The vocabulary whose headings fit the taxonomy best, if they fit it well enough."""
    seen, identified, named = Counter[str](), Counter[str](), Counter[str]()
    for heading in {replace(h, field=None) for record in sample for h in record.headings}:
        seen[code := _code(heading)] += 1
        identified[code] += (is_sure := bool(_identified(heading, release)))
        is_named = not _is_number(heading.label) and _named(heading, release) in release.taxonomy
        named[code] += is_sure or is_named

    def fits(code: str) -> bool:
        if code in WIDESPREAD and identified[code] < seen[code] / 2:
            return named[code] >= max(_SURE_HEADINGS, _SURE_SHARE * seen[code])
        return code not in ("", UNCONTROLLED) and named[code] >= seen[code] / 2

    return max(filter(fits, sorted(seen)), key=lambda c: (identified[c], named[c]), default="")


def _code(heading: Heading) -> str:
    uris = (uri for uri in heading.identifiers if "://" in uri)
    return plain_code(heading.vocabulary) or next(filter(None, map(code_of_id, uris)), "")


def _identified(heading: Heading, release: Release) -> str:
    """The concept whose URI it has, or whose id and label. Bare ids recur among vocabularies."""
    taxonomy = release.taxonomy
    for given in heading.identifiers:
        other = (
            given.replace("https:", "http:", 1)
            if given.startswith("https:")
            else given.replace("http:", "https:", 1)
        )
        for uri in (from_uri(given), other):
            if uri in taxonomy and given.startswith(("http:", "https:", "urn:")):
                return uri
        for concept in release.resolver.matches(_ID_PREFIX.sub("", given)):
            if _code(heading) not in WIDESPREAD and concept in _by_name(heading, release):
                return concept
    return ""


def _named(heading: Heading, release: Release, code: str = "") -> str:
    """Its concept's id, or else its name, for the report. `code` says that its ids are ours."""
    for given in heading.identifiers if code else ():
        # A national library adds numbers of its own, so only the vocabulary's are trusted.
        local = _ID_PREFIX.sub("", given)
        is_ours = code in (code_of_id(given), code_of_id(local)) or not heading.label
        if (is_ours or given == local) and len(found := release.resolver.matches(local)) == 1:
            return found[0]
    found = _by_name(heading, release)
    return found[0] if len(found) == 1 else heading.label or heading.identifiers[0]


def _by_name(heading: Heading, release: Release) -> list[str]:
    """The whole heading comes before the part that is subdivided, and either may end a sentence."""
    whole, main = heading.label, heading.label.partition("--")[0].strip()
    names = [name for one in (whole, main) for name in (one, one.rstrip(".,;: ")) if name]
    for name in dict.fromkeys(names):
        found = release.resolver.matches(name) or _translated(release.taxonomy).get(_folded(name))
        if found:
            return found
    return []


@lru_cache(maxsize=1)
def _translated(taxonomy: Taxonomy) -> dict[str, list[str]]:
    """A catalogue has its headings in its own language."""
    found: dict[str, list[str]] = {}
    for concept in map(taxonomy.__getitem__, taxonomy.offered):
        for name in set(map(_folded, (concept.label, *concept.translations.values()))):
            found.setdefault(name, []).append(concept.id)
    return found


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()


def _is_number(name: str) -> bool:
    return not any(map(str.isalpha, name))
