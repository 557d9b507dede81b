"""Make documents of JSON objects and table rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from lmtc_assist.documents import Document, Origin, fingerprint
from lmtc_assist.formats.documents.columns import (
    LISTS,
    OWN_HEADINGS,
    PROSE,
    Roles,
    plain_heading,
    split_names,
)
from lmtc_assist.formats.documents.marks import Note, are_marks, mark_list, placed, with_marks
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.json_records import Record, RecordError, Shortened, as_name

METADATA = "metadata"
"""The key of an object whose members are metadata: Annif's form, and ours for awkward names."""
MACHINE = "machine_assigned"

_ACT_KEYS = {"celex_id", "header", "recitals", "main_body"}
_CONCEPT_KEYS = {"uri", "id", "label"}


def made_id(title: str, text: str) -> str:
    """The id of a record that has none. Many may share a text such as "No abstract available"."""
    return fingerprint(f"{title} {text}")[:12]


def from_eurlex(record: Record, folder: str) -> Record:
    """An act of EURLEX57K in our own form. Any other record is returned as it is."""
    if not record.keys() >= _ACT_KEYS:
        return record
    body = record["main_body"] if isinstance(record["main_body"], list) else [record["main_body"]]
    parts = [record["header"], record["recitals"], *body, record.get("attachments")]
    header, recitals, *rest = (_prose(part, "main_body") for part in parts)
    return {
        "id": record["celex_id"],
        "title": _prose(record.get("title"), "title").strip(),
        "text": "\n".join(filter(None, (header + recitals, *rest))).strip(),
        "labels": record.get("concepts"),
        **{key: record[key] for key in ("type", "uri") if key in record},
        **({"split": folder} if folder in ("train", "dev", "test") else {}),
    }


def to_document(
    record: Record,
    roles: Roles,
    separator: str | None,
    line: int,
    origin: Origin,
    note: Note,
    default_id: str = "",
) -> Document:
    roles = {
        role: keys
        for role, keys in roles.items()
        if all(_can_be(role, key, record.get(key)) for key in keys)
    }
    key = {role: keys[0] for role, keys in roles.items()}
    value = {role: record.get(name) for role, name in key.items()}
    text, title, hold = (_prose(value.get(role), key.get(role, "")) for role in PROSE)
    if len(text) > limits.TEXT_CHARACTERS:
        raise RecordError(limits.TOO_LONG)
    document_id = "" if value.get("id") is None else as_name(value["id"], key["id"])

    def names(role: str) -> tuple[str, ...]:
        if role == "principal" and isinstance(value.get(role), str):
            return split_names([value[role]], key[role])
        lists = (split_names(record.get(name), name, separator) for name in roles.get(role, ()))
        return tuple(dict.fromkeys(name for listed in lists for name in listed))

    labels, known, rejected, machine, principal = map(names, LISTS)
    if len(principal) > 1:
        raise RecordError(f"{key['principal']!r} must name one concept.")
    done = bool(labels) or isinstance(value.get("labels"), list)
    used = {name for keys in roles.values() for name in keys}
    named = {part: name for name in record if name not in used and (part := mark_list(name))}
    marks = {part: record[name] for part, name in named.items() if are_marks(record[name])}
    if not text.strip() and not title.strip():
        listed = done or named or isinstance(value.get("known"), list)
        if not (listed or known or rejected or machine or principal):
            raise RecordError("the record has neither text nor labels.")
        if not document_id:
            raise RecordError("the record has labels, but no text and no id to attach them to.")

    used.update(named[part] for part in marks)
    metadata = {name: item for name, item in record.items() if name not in used}
    if isinstance(metadata.get(METADATA), dict):
        metadata |= metadata.pop(METADATA)
    document = Document(
        document_id or default_id or made_id(title, text),
        text if text.strip() else "",
        title,
        labels if done else None,
        known,
        rejected,
        metadata,
        line,
        principal[0] if principal else None,
        machine,
        hold if hold.strip() else None,
        replace(origin, path="") if document_id and origin.path else origin,
    )
    for part in named.keys() - marks.keys():
        note("mark_key", f"{document.id} (line {line}, {part})")
    if not marks:
        return document
    as_filed = {
        role: given.original
        for role in ("text", "title")
        if isinstance(given := value.get(role), Shortened) and given.strip()
    }
    filed = replace(
        document, text=as_filed.get("text", document.text), title=as_filed.get("title", title)
    )
    moved = placed(with_marks(filed, marks, note), document, note, final=False)
    return replace(document, marks=moved.marks, wrong_marks=moved.wrong_marks)


def from_own_keys(record: Record, line: int, origin: Origin, note: Note) -> Document:
    """For a record that a reader has put into our own form."""
    roles: Roles = {role: (role,) for role in ("id", *PROSE, *LISTS) if role in record}
    if MACHINE in record:
        roles["machine"] = (MACHINE,)
    return to_document(record, roles, None, line, origin, note)


def united(first: Document, second: Document) -> Document:
    """One document of two records with its id: the first, with what the second adds.

    The marks of both must count in the title and the text that it keeps.
    """

    def both(part: str) -> tuple[Any, ...]:
        return tuple(dict.fromkeys((getattr(first, part) or ()) + (getattr(second, part) or ())))

    return replace(
        first,
        text=first.text or second.text,
        title=first.title or second.title,
        labels=both("labels") if first.done or second.done else None,
        known=both("known"),
        rejected=both("rejected"),
        principal=first.principal or second.principal,
        machine=both("machine"),
        marks=both("marks"),
        wrong_marks=both("wrong_marks"),
        marc=first.marc or second.marc,
        hold="\n".join(dict.fromkeys(filter(None, (first.hold, second.hold)))) or None,
    )


def extended(metadata: Mapping[str, Any], key: str, values: Iterable[Any]) -> dict[str, Any]:
    """The metadata, with more values in one of its lists."""
    if not (values := list(values)):
        return dict(metadata)
    before = metadata.get(key, [])
    listed = list(before) if isinstance(before, list) else [before]
    for value in values:
        if value not in listed:
            listed.append(value)
    return {**metadata, key: listed}


def _can_be(role: str, key: str, value: Any) -> bool:
    """False for a JSON key that only shares a name with a part, such as a loan's principal."""
    if role == "principal":
        return isinstance(value, str | list | None)
    if role not in ("labels", "title") or plain_heading(key) == OWN_HEADINGS[role]:
        return True
    items = value if isinstance(value, list) and role == "labels" else [value]
    return not any(
        isinstance(item, bool | list)
        or (isinstance(item, dict) and (role == "title" or not item.keys() & _CONCEPT_KEYS))
        for item in items
    )


def _prose(value: object, key: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        raise RecordError(f"{key!r} must hold text.")
    return str(value)
