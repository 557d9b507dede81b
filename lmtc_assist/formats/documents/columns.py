"""Which column or key holds what, and how a cell lists several concepts."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from lmtc_assist.formats.io.cells import WholeNumber
from lmtc_assist.formats.io.json_records import RecordError, as_name, decode
from lmtc_assist.formats.io.uris import from_uri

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
    "hold": "holdcomment",
}
"""The headings that are understood for each part of a document, our own first."""
OWN_HEADINGS = {role: names.split()[0] for role, names in DOCUMENT_HEADINGS.items()}
LISTS = ("labels", "known", "rejected", "machine", "principal")
"""The parts of a document that name concepts."""
PROSE = ("text", "title", "hold")
"""Those that are read as they are."""
STATUS = "status"
"""The heading of a table's column that says `done` or `open`."""

Roles = dict[str, tuple[str, ...]]
"""The columns for each part of a document. Only a list of concepts has more than one."""

_GUESSED_IF_NONE = ("rejected", "machine", "principal", STATUS, "hold")
_RESULT_KEYS = ("choices", "taxonomy", "labels")
_NUMBERED = re.compile(r"(\D+|icd10)\d{0,2}")
_CODE = re.compile(r"(?=.*\d)[\w.:/#-]+|\w+://\S+")
_URIS = re.compile(r"(?:<[^<>\s]+>[\s,;|]*)+")


@dataclass(frozen=True, slots=True)
class Columns:
    """The column or key for each part of a document; None or "" where the file has none.

    For a list of concepts, a name brings the columns numbered after it, and a tuple no others.
    """

    id: str | None = None
    text: str | None = None
    title: str | None = None
    labels: str | tuple[str, ...] | None = None
    known: str | tuple[str, ...] | None = None
    separator: str | None = None
    """What parts the labels in a cell. None detects it."""
    rejected: str | tuple[str, ...] | None = None
    """For this and the next four, None takes the column with the usual heading."""
    machine: str | tuple[str, ...] | None = None
    principal: str | None = None
    status: str | None = None
    hold: str | None = None
    header: bool | None = None
    """Whether a table has a row of headings. None detects it. Without one: column 1, column 2."""
    sheet: str | None = None
    """The sheet of a workbook that this is for. None is every sheet."""

    @classmethod
    def of(cls, roles: Roles) -> "Columns":
        named: dict[str, Any] = {
            role: names[0] if len(names) == 1 else names for role, names in roles.items()
        }
        return cls(**named)


Chosen = Columns | Mapping[str, Any] | Sequence[Columns] | None
"""Columns in full, some of their fields to correct the guess, or `Columns` for some sheets."""


def choices(chosen: Chosen, sheet: str = "") -> dict[str, Any]:
    """The fields of `Columns` that the user has settled. The others are guessed."""
    if isinstance(chosen, Mapping):
        Columns(**chosen)  # It refuses a misspelt field.
        return {k: v for k, v in chosen.items() if v is not None or k not in _GUESSED_IF_NONE}
    for columns in [chosen] if isinstance(chosen, Columns) else chosen or ():
        if columns.sheet in (None, sheet):
            return choices(asdict(columns))
    return {}


def named_columns(choice: Mapping[str, Any]) -> Roles:
    given = {role: choice.get(role) for role in (*DOCUMENT_HEADINGS, STATUS)}
    return {
        r: (name,) if isinstance(name, str) else tuple(name) for r, name in given.items() if name
    }


def find_roles(headings: Sequence[str], choice: Mapping[str, Any], is_table: bool) -> Roles:
    """The columns that the user chose, and for the other parts those with a known heading."""
    roles = named_columns(choice)
    understood = DOCUMENT_HEADINGS | ({STATUS: STATUS} if is_table else {})

    def unused() -> list[str]:
        used = {name for names in roles.values() for name in names}
        return [heading for heading in headings if heading not in used]

    guessed = match_headings(unused(), {r: n for r, n in understood.items() if r not in choice})
    roles |= {role: (heading,) for role, heading in guessed.items()}
    for role in LISTS:
        if role in roles and isinstance(choice.get(role, ""), str):
            (first,) = roles[role]
            # Beside our own JSON key, which holds a list, "labels 2" is metadata.
            if is_table or plain_heading(first) != OWN_HEADINGS[role]:
                roles[role] += _numbered_after(first, unused())
    return roles


def _numbered_after(heading: str, others: list[str]) -> tuple[str, ...]:
    """Code 2 and code 3, for code 1."""

    def stem(name: str) -> str:
        return match[1] if (match := _NUMBERED.fullmatch(plain_heading(name))) else name

    numbered = tuple(name for name in others if stem(name) == stem(heading) != plain_heading(name))
    # "icd9" beside "icd10" is another scheme, not the next code.
    numbers = {plain_heading(name).removeprefix(stem(name)) for name in numbered}
    return numbered if numbers & {"2", "02"} else ()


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
    names = (_name(one, key) for item in items for one in _chosen(item))
    return tuple(dict.fromkeys(filter(None, names)))


def _chosen(item: Any) -> list[Any]:
    """The labels of one of Label Studio's results, or else the item itself."""
    if isinstance(item, dict):
        for kind in _RESULT_KEYS:
            if isinstance(chosen := item.get(kind), list):
                # Its taxonomies give the path to each choice.
                return [one[-1] if isinstance(one, list) and one else one for one in chosen]
    return [item]


def _name(item: Any, key: str) -> str:
    if isinstance(item, dict):
        return from_uri(as_name(item.get("uri") or item.get("id") or item.get("label"), key))
    return item if isinstance(item, WholeNumber) else as_name(item, key)


def _split(cell: str, separator: str | None) -> list[Any]:
    if cell.startswith("[") and cell.endswith("]") and (listed := _list(cell)) is not None:
        return listed
    if cell.startswith("{") and cell.endswith("}"):
        result = _list(f"[{cell}]")
        if result and _chosen(result[0]) != result[:1]:
            return result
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
