"""A project's changes to its code system's lexicon, oldest first."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlite_utils import Database

from lmtc_assist.store.database import get_setting, set_setting

_KEY = "lexicon_edits"


def every(db: Database) -> list[list[Any]]:
    return get_setting(db, _KEY, [])


def save(db: Database, edits: Iterable[Sequence[object]]) -> None:
    set_setting(db, _KEY, list(map(list, edits)))
