"""Which column or key holds what, and how a cell lists several concepts."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from lmtc_assist.formats.cells import WholeNumber
from lmtc_assist.formats.json_records import RecordError, as_name, decode
from lmtc_assist.formats.uris import from_uri

DOCUMENT_HEADINGS = {
    "id": "id documentid docid celexid celex noteid recordid pmid identifier",
    "text": "text documenttext fulltext notetext body content abstract document note report",
    "title": "title documenttitle headline",
    "labels": "labels label subjecturis subjects concepts codes code icdcodes icd10codes "
    "icdcode icd10code icd10 descriptors eurovoc eurovocconcepts tags "
    "label1 code1 dx1 subject1 concept1",
    "known": "known knownlabels",
    "rejected": "rejected",
    "principal": "principal",
    "machine": "machineassigned",
}
"""The headings that are understood for each part of a document, our own first."""
OWN_HEADINGS = {role: names.split()[0] for role, names in DOCUMENT_HEADINGS.items()}
LISTS = ("labels", "known", "rejected", "machine", "principal")
"""The parts of a document that name concepts."""
UNMAPPED = ("rejected", "machine", "principal")
"""The parts that `Columns` leaves to their headings."""

_CODE = re.compile(r"(?=.*\d)[\w.:/#-]+|\w+://\S+")
_URIS = re.compile(r"(?:<[^<>\s]+>[\s,;|]*)+")


@dataclass(frozen=True, slots=True)
class Columns:
    """The column or key for each part of a document; None where the file has none."""

    id: str | None = None
    text: str | None = None
    title: str | None = None
    labels: str | None = None
    known: str | None = None
    separator: str | None = None
    """What parts the labels in a cell. None detects it."""


def plain_heading(heading: str) -> str:
    return re.sub(r"[\s_:*\ufeff-]", "", heading.casefold())


def match_headings(headings: Iterable[str], understood: Mapping[str, str]) -> dict[str, str]:
    """The heading that plays each role, whatever its case and spacing."""
    plain: dict[str, str] = {}
    for heading in headings:
        if plain_heading(heading) not in plain or heading in understood:
            plain[plain_heading(heading)] = heading
    found = {}
    for role, names in understood.items():
        if name := next((name for name in names.split() if name in plain), None):
            found[role] = plain.pop(name)
    return found


def split_names(value: Any, key: str, separator: str | None = None) -> tuple[str, ...]:
    """The concepts named by a cell or a JSON value, in order and once each."""
    if isinstance(value, str) and not isinstance(value, WholeNumber):
        value = _split(value.strip(), separator)
    items = value if isinstance(value, list) else [] if value is None else [value]
    return tuple(dict.fromkeys(filter(None, (_name(item, key) for item in items))))


def _name(item: Any, key: str) -> str:
    if isinstance(item, dict):
        return from_uri(as_name(item.get("uri") or item.get("id") or item.get("label"), key))
    return item if isinstance(item, WholeNumber) else as_name(item, key)


def _split(cell: str, separator: str | None) -> list[Any]:
    if cell.startswith("[") and cell.endswith("]") and (listed := _list(cell)) is not None:
        return listed
    if _URIS.fullmatch(cell):
        return [from_uri(uri) for uri in re.findall(r"<([^<>]+)>", cell)]
    if separator:
        return cell.split(separator)
    names: list[str] = []
    for part in re.split(r"[;|\n\t]", cell):
        # Commas and spaces part codes, but belong to names such as "Cholera, unspecified".
        words = part.replace(",", " ").split()
        names += words if all(map(_CODE.fullmatch, words)) else [part]
    return names


def _list(cell: str) -> list[Any] | None:
    """A list as JSON or pandas writes it into a cell."""
    if re.fullmatch(r"\[[\w\s.,-]*\]", cell) and "," in cell:
        return cell[1:-1].split(",")
    try:
        return list(decode(cell))
    except RecordError:
        try:
            # NumPy prints no commas, and Python would join the strings.
            return list(ast.literal_eval(re.sub(r"'\s+'", "', '", cell)))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return None
