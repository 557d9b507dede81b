"""The document, as every layer sees it."""

import dataclasses
import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from unicodedata import normalize

FOLDS = 10
HELD_OUT_FOLD = 0


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a record was read."""

    file: str = ""
    """For messages: with its archive and its sheet."""
    path: str = ""
    """The relative path of a file that is one document, and that gave it its id."""
    lines: Mapping[str, int | None] = field(default_factory=dict)
    """The line of each label that a later row added."""


@dataclass(frozen=True, slots=True)
class Heading:
    """A subject of a catalogue record, which may be of any vocabulary."""

    label: str
    """With `--` before each subdivision."""
    vocabulary: str = ""
    """Its MARC source code, such as `lcsh`. Empty if the record does not say."""
    identifiers: tuple[str, ...] = ()
    machine: bool = False
    field: int | None = None
    """Its place among the fields of a MARC record."""


@dataclass(frozen=True, slots=True)
class MarcRecord:
    """The record that a document came as, into which an export writes its subjects."""

    data: bytes = field(repr=False)
    """ISO 2709, or a MARCXML element with no namespace. Empty if there is no original."""
    concepts: Mapping[int, str] = field(default_factory=dict)
    """For each heading that an import took for a label, by its place among the fields."""
    vocabulary: str = ""
    """The source code for new headings."""


@dataclass(frozen=True, slots=True)
class Mark:
    """One mention of a concept. It has several spans if its words are apart."""

    concept: str
    spans: tuple[tuple[int, int], ...]
    """In code points of the field, the end excluded."""
    field: Literal["title", "text"] = "text"
    suggested: bool = False
    """Whether it is only the evidence that was shown when a curator decided on the concept."""
    quoted: str = dataclasses.field(default="", compare=False, repr=False)
    """The words that a file gave for it, until an import has compared them with the text."""

    @classmethod
    def find(cls, document: "Document", concept: str, words: str) -> list["Mark"]:
        """One for each place that has these whole words, in any letter case, the title first."""
        if not (words := words.strip()):
            return []
        forms = (map(re.escape, normalize(form, words).split()) for form in ("NFC", "NFD"))
        either = "|".join(r"\s+".join(form) for form in forms)
        before = r"(?<![\w\u0300-\u036f])" * _needs_boundary(words[0])
        after = r"(?![\w\u0300-\u036f])" * _needs_boundary(normalize("NFC", words)[-1])
        pattern = re.compile(f"{before}(?:{either}){after}", re.IGNORECASE)
        return [
            *(cls(concept, (found.span(),), "title") for found in pattern.finditer(document.title)),
            *(cls(concept, (found.span(),)) for found in pattern.finditer(document.text)),
        ]

    @property
    def own(self) -> "Mark":
        """The same words and concept, as a person's mark."""
        return Mark(self.concept, self.spans, self.field) if self.suggested else self

    def words(self, document: "Document") -> str:
        return " … ".join(getattr(document, self.field)[start:end] for start, end in self.spans)

    def overlaps(self, other: "Mark") -> bool:
        """Whether they are of one concept, and share a character."""
        pairs = (a < d and c < b for a, b in self.spans for c, d in other.spans)
        return (self.concept, self.field) == (other.concept, other.field) and any(pairs)

    def to_record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"concept": self.concept, "spans": list(map(list, self.spans))}
        if self.field != "text":
            record["field"] = self.field
        if self.suggested:
            record["suggested"] = True
        return record


def _needs_boundary(letter: str) -> bool:
    """Scripts with no capitals, such as Chinese, often have no spaces between their words."""
    return letter.isdigit() or letter.lower() != letter.upper()


def marks_of(records: Iterable[Mapping[str, Any]]) -> tuple[Mark, ...]:
    """From records that have been checked."""
    return tuple(
        Mark(
            record["concept"],
            tuple((start, end) for start, end in record["spans"]),
            record.get("field", "text"),
            record.get("suggested", False),
        )
        for record in records
    )


@dataclass(frozen=True, slots=True)
class Document:
    """A text and what has been decided about it.

    `labels` is the complete set of a finished document, possibly empty, and None for an open
    one. `known` holds the labels of an open one. Unreviewed concepts are in neither, and are not
    `rejected`. A record with neither text nor title only carries labels for a stored document.
    """

    id: str
    text: str
    title: str = ""
    labels: tuple[str, ...] | None = None
    known: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    line: int | None = field(default=None, compare=False)
    """Where the record began in its file, for messages."""
    principal: str | None = None
    """The label that the coder marked as the principal diagnosis."""
    machine: tuple[str, ...] = ()
    """Concepts assigned by pre-indexing and not yet reviewed. They never train or evaluate."""
    hold: str | None = None
    """The comment with which an open document was put on hold."""
    origin: Origin = field(default=Origin(), compare=False, repr=False)
    marks: tuple[Mark, ...] = ()
    """The words that support its labels."""
    wrong_marks: tuple[Mark, ...] = ()
    """Words that do not mean their concept here."""
    headings: tuple[Heading, ...] = field(default=(), repr=False)
    """A catalogue record's subjects, until an import has sorted them into labels and metadata."""
    marc: MarcRecord | None = field(default=None, repr=False)
    """Only on its way in from MARC, or out to it."""

    @property
    def done(self) -> bool:
        return self.labels is not None

    @property
    def fingerprint(self) -> str:
        """Of its text, or of its title where it has no text. It decides the fold."""
        return fingerprint(self.text or self.title)

    @property
    def accepted(self) -> tuple[str, ...]:
        """The concepts known to apply, whether or not the document is finished."""
        return self.known if self.labels is None else self.labels


def quotes(marks: Iterable[Mark], document: Document) -> dict[str, str]:
    """Each concept's different words in quotation marks, on one line and in reading order."""
    found: dict[str, dict[str, None]] = {}
    for mark in sorted(marks, key=lambda mark: (mark.field != "title", mark.spans)):
        found.setdefault(mark.concept, {})[f"“{' '.join(mark.words(document).split())}”"] = None
    return {concept: ", ".join(words) for concept, words in found.items()}


def fingerprint(text: str) -> str:
    """A stable hash of a text, blind to how its white space was saved."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:32]


def fold(text_fingerprint: str) -> int:
    """The permanent fold of a text: copies of it fall together, in every project."""
    return int(text_fingerprint[:8], 16) % FOLDS


def is_held_out(text: str) -> bool:
    return fold(fingerprint(text)) == HELD_OUT_FOLD
