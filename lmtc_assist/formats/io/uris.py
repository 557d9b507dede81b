"""Annif names every concept by a URI. An id that is none travels as `urn:lmtc:` and itself."""

import re
from urllib.parse import quote, unquote

_PREFIX = "urn:lmtc:"
_URI = re.compile(r'(?:[A-Za-z][A-Za-z0-9+.-]*://|urn:)[^\x00-\x20\s<>"{}|\\^`]+')


def to_uri(concept_id: str) -> str:
    if _URI.fullmatch(concept_id) and not concept_id.startswith(_PREFIX):
        return concept_id
    return _PREFIX + quote(concept_id, safe="")


def from_uri(name: str) -> str:
    """The inverse of `to_uri`. Any other name is returned as it is."""
    if not name.startswith(_PREFIX):
        return name
    concept_id = unquote(name.removeprefix(_PREFIX))
    return concept_id if concept_id.strip() and "\0" not in concept_id else name
