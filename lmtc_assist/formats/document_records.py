"""Make documents of JSON objects and table rows."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import lru_cache

from lmtc_assist.documents import Document, fingerprint
from lmtc_assist.formats import limits
from lmtc_assist.formats.cells import HOLD
from lmtc_assist.formats.columns import (
    DOCUMENT_HEADINGS,
    LISTS,
    OWN_HEADINGS,
    UNMAPPED,
    Columns,
    match_headings,
    split_names,
)
from lmtc_assist.formats.json_records import Record, RecordError, as_name

METADATA = "metadata"
"""The key of an object whose members are metadata: Annif's form, and ours for awkward names."""

_ACT_KEYS = {"celex_id", "header", "recitals", "main_body"}


def chosen_roles(columns: Columns, headings: Iterable[str]) -> dict[str, str]:
    """The column for each part of a document, as the user chose them."""
    roles = {role: name for role, name in asdict(columns).items() if name and role != "separator"}
    rest = (heading for heading in headings if heading not in roles.values())
    return match_headings(rest, {role: OWN_HEADINGS[role] for role in UNMAPPED}) | roles


@lru_cache(maxsize=64)
def key_roles(keys: tuple[str, ...]) -> dict[str, str]:
    """The key for each part of a document. In our own format, every other key is metadata."""
    own, guessed = match_headings(keys, OWN_HEADINGS), match_headings(keys, DOCUMENT_HEADINGS)
    only_labels = "text" not in guessed and not own.keys().isdisjoint({"labels", "known"})
    return own if "id" in own and ("text" in own or only_labels) else guessed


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
    record: Record, roles: dict[str, str], separator: str | None, line: int, default_id: str = ""
) -> Document:
    if not isinstance(record.get(roles.get("principal", "")), str | list | None):
        roles = {role: key for role, key in roles.items() if role != "principal"}  # Such as a sum.
    value = {role: record.get(key) for role, key in roles.items()}
    if isinstance(value.get("principal"), str):
        value["principal"] = [value["principal"]]
    text = _prose(value.get("text"), roles.get("text", ""))
    if len(text) > limits.TEXT_CHARACTERS:
        raise RecordError(limits.TOO_LONG)
    document_id = "" if value.get("id") is None else as_name(value["id"], roles["id"])
    labels, known, rejected, machine, principal = (
        split_names(value[role], roles[role], separator) if role in value else () for role in LISTS
    )
    if len(principal) > 1:
        raise RecordError(f"{roles['principal']!r} must name one concept.")
    done = bool(labels) or isinstance(value.get("labels"), list)
    if not text or text.isspace():
        text = ""
        if not (
            done
            or known
            or rejected
            or machine
            or principal
            or isinstance(value.get("known"), list)
        ):
            raise RecordError("the record has neither text nor labels.")
        if not document_id:
            raise RecordError("the record has labels, but no text and no id to attach them to.")

    metadata = {key: item for key, item in record.items() if key not in roles.values()}
    hold = _prose(metadata.pop(HOLD, None), HOLD)
    if isinstance(metadata.get(METADATA), dict):
        metadata |= metadata.pop(METADATA)
    return Document(
        document_id or default_id or fingerprint(text)[:12],
        text,
        _prose(value.get("title"), roles.get("title", "")),
        labels if done else None,
        known,
        rejected,
        metadata,
        line,
        principal[0] if principal else None,
        machine,
        hold=hold if hold.strip() else None,
    )


def united(first: Document, second: Document) -> Document:
    """One document of two records with its id: the first, with the second's concepts too."""
    accepted = tuple(dict.fromkeys(first.accepted + second.accepted))
    done = first.done or second.done
    return replace(
        first,
        labels=accepted if done else None,
        known=() if done else accepted,
        rejected=tuple(dict.fromkeys(first.rejected + second.rejected)),
        principal=first.principal or second.principal,
        machine=tuple(dict.fromkeys(first.machine + second.machine)),
    )


def _prose(value: object, key: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        raise RecordError(f"{key!r} must hold text.")
    return str(value)
