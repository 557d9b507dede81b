"""What the readers of catalogue records share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize
from xml.etree.ElementTree import Element

from lmtc_assist.documents import Document, Heading, Origin
from lmtc_assist.errors import InputError
from lmtc_assist.formats.documents.document_records import made_id
from lmtc_assist.formats.documents.marks import Note
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import clean

UNCONTROLLED = "uncontrolled"
"""The vocabulary of keywords that a record says are of none."""

_WHY_EMPTY = {
    "no_records": "it holds no records.",
    "untitled": "none of its records has a title or an abstract.",
    "withdrawn": "its records are marked as deleted.",
    "not_bibliographic": "its records are not bibliographic ones, but authority or holdings data.",
}


class NoDocumentsError(InputError):
    """Every record of a file was passed over. That is no fault in one of an archive's files."""


def tidy(text: str) -> str:
    """On one line. Catalogues often store accents apart from their letters."""
    return " ".join(normalize("NFC", clean(text)).split())


def described(heading: Heading) -> str:
    name = heading.label or heading.identifiers[0]
    return name if heading.vocabulary in ("", UNCONTROLLED) else f"{name} ({heading.vocabulary})"


def keywords(values: Iterable[str], vocabulary: str = "") -> Iterator[Heading]:
    """Programs differ on whether each has a field to itself."""
    for name in filter(None, (tidy(part) for value in values for part in value.split(";"))):
        is_uri = name.startswith(("http://", "https://", "urn:"))
        yield Heading("", vocabulary, (name,)) if is_uri else Heading(name, vocabulary)


def catalogued(
    identifier: str,
    title: str,
    abstracts: Iterable[str],
    headings: Iterable[Heading],
    others: Mapping[str, Sequence[str]],
    line: int | None = None,
) -> Document:
    """`others` become the metadata. Of several languages, `language` gets the first."""
    title = tidy(title)
    parts = (normalize("NFC", clean(abstract)).strip() for abstract in abstracts)
    text = "\n\n".join(dict.fromkeys(filter(None, parts)))
    lists = {key: [*dict.fromkeys(filter(None, map(tidy, own)))] for key, own in others.items()}
    if languages := lists.get("language"):
        lists |= {"language": languages[:1], "other_languages": languages[1:]}
    metadata = {key: own[0] if len(own) == 1 else own for key, own in lists.items() if own}
    return Document(
        clean(identifier).strip() or made_id(title, text),
        text,
        title,
        metadata=metadata,
        line=line,
        headings=tuple(dict.fromkeys(headings)),
    )


def usable(records: Iterable[Document | str], name: str, note: Note) -> Iterator[Document]:
    """A file's documents. For a record that is none, a reader gives the kind of finding."""
    skipped, is_empty = "no_records", True
    for number, record in enumerate(records, 1):
        if isinstance(record, str) or not (record.title or record.text):
            skipped = record if isinstance(record, str) else "untitled"
            note(skipped, f"{name} (record {number})")
        elif len(record.text) > limits.TEXT_CHARACTERS:
            raise InputError(name, f"record {number}: {limits.TOO_LONG}", record.line)
        elif len(record.headings) > limits.RECORD_FIELDS:
            raise InputError(name, f"record {number}: {limits.MANY_FIELDS}", record.line)
        else:
            is_empty = False
            yield replace(record, origin=Origin(name))
    if is_empty:
        if skipped == "no_records":
            note(skipped, name)
        raise NoDocumentsError(name, _WHY_EMPTY[skipped])


def is_withdrawn(record: Element) -> bool:
    """As OAI-PMH says it."""
    return record.find("header[@status='deleted']") is not None


def refuse_packed(record: Element, name: str) -> None:
    if (record.findtext("recordData") or "").lstrip().startswith("<"):
        cause = "its records are packed as strings. Fetch them again with recordPacking=xml."
        raise InputError(name, cause)
