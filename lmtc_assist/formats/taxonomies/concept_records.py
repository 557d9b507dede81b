"""Concepts from JSON: one an object, nested or not, or EURLEX57K's map of ids to labels."""

from collections.abc import Callable
from typing import Any

from lmtc_assist.formats.documents.columns import match_headings
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import Record, RecordError, as_name, read_json
from lmtc_assist.formats.taxonomies.headings import (
    HEADINGS,
    NAME_LISTS,
    as_flag,
    is_known_status,
    is_retired,
    label_languages,
    list_role,
    synonym_languages,
)
from lmtc_assist.formats.taxonomies.languages import (
    Text,
    base_language,
    is_common_language,
    translated,
)
from lmtc_assist.formats.taxonomies.links import with_children
from lmtc_assist.formats.taxonomies.unread import Reading, report
from lmtc_assist.taxonomy import Concept


def read_concept_records(file: File) -> Reading:
    reader = _Reader(file.language)
    for line, found in read_json(file):
        try:
            for record in _records(found):
                reader.add(record)
        except RecordError as error:
            raise file.error(str(error), line) from None
    yield from with_children(file.name, reader.concepts, reader.children)
    yield from report(file.name, "keys that were not read", reader.unread)
    unknown = sorted(status for status in reader.statuses if not is_known_status(status))
    yield from report(file.name, "statuses that are not understood, and retire nothing", unknown)


def _records(found: Record) -> list[Record]:
    if "id" in found or "label" in found or "id" in match_headings(found, HEADINGS):
        return [found]
    if all(isinstance(value, dict) for value in found.values()):
        return [{**value, "id": key} for key, value in found.items()]
    if all(isinstance(value, str) for value in found.values()) and any(
        character.isdigit() for key in found for character in key
    ):
        return [{"id": key, "label": value} for key, value in found.items()]
    return [found]


class _Reader:
    """Our own keys are read strictly. Others are understood as a table's headings are."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._roles: dict[tuple[str, ...], dict[str, str | None]] = {}
        self._tags: dict[str, str] = {}
        """The language of each key such as `label_de`."""
        self.concepts: list[Concept] = []
        self.children: list[tuple[str, str]] = []
        self.unread: dict[str, None] = {}
        self.statuses: set[str] = set()

    def add(self, record: Record) -> str:
        """Returns the concept's id."""
        values: dict[str, Any] = {}
        states = dict.fromkeys(("retired", "active", "status"), "")
        below: list[Any] = []
        foreign: dict[str, list[Text]] = {"translations": [], "translated_alt_labels": []}
        for key, role in self._roles_of(tuple(record)).items():
            if (value := record[key]) is None:
                continue
            if role in foreign and (key == role or _is_text(value)):
                foreign[role] += _tagged(value if key == role else {self._tags[key]: value}, key)
            elif role in NAME_LISTS and isinstance(value, dict) and _is_by_language(value):
                ours = base_language(self._language)
                for tag, name in _tagged(value, key):
                    if base_language(tag) == ours:
                        values[role] = (*values.get(role, ()), name)
                    else:
                        foreign["translated_alt_labels"].append((tag, name))
            elif key == role and key in _FIELDS and key not in values:
                values[key] = _FIELDS[key](value, key)
            elif role == "children":
                below += value if isinstance(value, list) else [value]
            elif role in states and not isinstance(value, list | dict):
                states[role] = str(value).strip()
            elif role == "assignable":
                values[role] = as_flag(str(value), key, blank=True)
            elif role and _FIELDS.get(role) is _names and (key == role or _is_text(value)):
                values[role] = tuple(dict.fromkeys(values.get(role, ()) + _names(value, key)))
            elif role and _FIELDS.get(role) is as_name and not isinstance(value, list | dict):
                values[role] = as_name(value, key)
            elif value not in ("", [], {}) and str(value) != values.get("id", record.get("id")):
                self.unread[key] = None
        for key in ("id", "label"):
            if not values.get(key):
                raise RecordError(f"the concept has no {key!r}.")
        if any(states.values()):
            self.statuses.add(states["status"])
            values["retired"] = values.get("retired") or is_retired(**states)
        if values.get("replaced_by") and "replaced_by" not in record:  # Ours has "retired" too.
            values.setdefault("retired", True)
        if any(foreign.values()):
            values["translations"], values["translated_alt_labels"] = translated(
                foreign["translations"], foreign["translated_alt_labels"], self._language
            )
        self.concepts.append(concept := Concept(**values))
        for child in below:
            name = self.add(child) if isinstance(child, dict) else as_name(child, "children")
            self.children.append((concept.id, name))
        return concept.id

    def _roles_of(self, keys: tuple[str, ...]) -> dict[str, str | None]:
        if keys not in self._roles:
            others = [key for key in keys if key not in _FIELDS]
            free = {role: names for role, names in HEADINGS.items() if role not in keys}
            single = {key: role for role, key in match_headings(others, free).items()}
            labels, synonyms = label_languages(others), synonym_languages(others, self._language)
            self._tags |= labels | synonyms
            single |= dict.fromkeys(synonyms, "translated_alt_labels")
            single |= dict.fromkeys(labels, "translations")
            own = (k for k in labels if base_language(labels[k]) == base_language(self._language))
            if "label" not in (*keys, *single.values()) and (key := next(own, None)):
                single[key] = "label"
            self._roles[keys] = {
                key: key if key in _FIELDS else single.get(key) or list_role(key, self._language)
                for key in keys
            }
        return self._roles[keys]


def _is_text(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, bool | dict | list) for item in items)


def _names(value: Any, key: str) -> tuple[str, ...]:
    names = (as_name(item, key) for item in (value if isinstance(value, list) else [value]))
    return tuple(filter(None, names))


def _is_by_language(value: Record) -> bool:
    return all(is_common_language(tag) and _is_text(names) for tag, names in value.items())


def _tagged(value: Any, key: str) -> list[Text]:
    by_language = _object_of(_names)(value, key)
    return [(tag, name) for tag, names in by_language.items() for name in names]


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
    **dict.fromkeys(("translations", "translated_alt_labels"), _tagged),
}
