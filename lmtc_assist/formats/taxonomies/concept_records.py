"""Concepts from our JSON Lines, and from EURLEX57K's map of ids to labels."""

from collections.abc import Callable, Iterator
from typing import Any

from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import Record, RecordError, as_name, read_json
from lmtc_assist.taxonomy import Concept


def read_concept_records(file: File) -> Iterator[Concept]:
    for line, found in read_json(file):
        try:
            yield from map(_concept, _records(found))
        except RecordError as error:
            raise file.error(str(error), line) from None


def _records(found: Record) -> list[Record]:
    if "id" in found or "label" in found:
        return [found]
    if all(isinstance(value, dict) for value in found.values()):
        return [{**value, "id": key} for key, value in found.items()]
    if all(isinstance(value, str) for value in found.values()) and any(
        character.isdigit() for key in found for character in key
    ):
        return [{"id": key, "label": value} for key, value in found.items()]
    return [found]


def _concept(record: Record) -> Concept:
    values = {
        key: read(record[key], key) for key, read in _FIELDS.items() if record.get(key) is not None
    }
    for key in ("id", "label"):
        if not values.get(key):
            raise RecordError(f"the concept has no {key!r}.")
    if "parent" in record and "parents" not in record:
        values["parents"] = _names(record["parent"] or [], "parent")
    return Concept(**values)


def _names(value: Any, key: str) -> tuple[str, ...]:
    names = (as_name(item, key) for item in (value if isinstance(value, list) else [value]))
    return tuple(filter(None, names))


def _flag(value: Any, key: str) -> bool:
    if not isinstance(value, bool):
        raise RecordError(f"{key!r} must be true or false.")
    return value


def _object_of(read: Callable[[Any, str], Any]) -> Callable[[Any, str], Record]:
    def read_object(value: Any, key: str) -> Record:
        if not isinstance(value, dict):
            raise RecordError(f"{key!r} must be a JSON object.")
        return {name: read(item, key) for name, item in value.items()}

    return read_object


_FIELDS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(("id", "label", "kind", "notation", "scope_note"), as_name),
    **dict.fromkeys(("parents", "alt_labels", "related", "index_terms", "replaced_by"), _names),
    **dict.fromkeys(("assignable", "billable", "retired"), _flag),
    "notes": _object_of(_names),
    "translations": _object_of(as_name),
}
