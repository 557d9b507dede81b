"""The stored alphabetic index. It is read an entry or a level at a time."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlite_utils import Database

from lmtc_assist.store.database import get_setting, set_setting, to_json
from lmtc_assist.store.search import match_query
from lmtc_assist.taxonomy.alphabetic_index import CrossReference, IndexCode, IndexEntry

TOP = 0
"""The parent of the index's parts."""
FIRST_PART = 1
"""The index proper, which comes before its tables and supplements."""

_DIGEST = "alphabetic_index_digest"
_KEY_BITS = 32
_LENGTH_BITS = 8
_KEY = f"(rowid & {(1 << _KEY_BITS) - 1})"
_ENTRIES = "SELECT key, parent, last, record FROM index_entries"


@dataclass(frozen=True, slots=True)
class Entry:
    """An `IndexEntry`, which names other entries by their keys."""

    key: int
    parent: int
    last: int
    """The last key below it, or its own."""
    title: tuple[str, ...]
    names: tuple[str, ...]
    codes: list[IndexCode]
    references: list[CrossReference[int]]

    @property
    def name(self) -> str:
        """Its title without the non-essential modifiers."""
        return " ".join(filter(None, self.title[::2])).replace(" ,", ",")


class Rows(NamedTuple):
    """An index, ready to be compared with the stored one and to replace it."""

    entries: list[tuple[int, int, int, str]]
    search: list[tuple[int, str, str]]
    parts: list[str]
    digest: str


def rows(parts: Sequence[IndexEntry]) -> Rows:
    printed = (entry for part in parts for entry in part.walk())
    keys = {entry: key for key, entry in enumerate(printed, FIRST_PART)}
    entries: list[tuple[int, int, int, str]] = []
    search: list[tuple[int, str, str]] = []

    def add(entry: IndexEntry, parent: int, depth: int, above: str) -> int:
        key = last = keys[entry]
        own = " ".join(entry.title) if depth else ""
        for child in entry.children:
            last = add(child, key, depth + 1, f"{above} {own}")
        references = [
            (r.text, r.also, r.target and keys[r.target], r.rest) for r in entry.references
        ]
        record = to_json([entry.title, entry.names, entry.codes, references])
        entries.append((key, parent, last, record))
        if depth:
            # Rowids rise with depth and length, so a search can stop at its closest matches.
            length = min((1 << _LENGTH_BITS) - 1, *map(len, entry.names or [own]))
            columns = " ".join(code.column for code in entry.codes)
            rowid = (depth << _LENGTH_BITS | length) << _KEY_BITS | key
            search.append((rowid, own, f"{above} {columns}"))
        return last

    for part in parts:
        add(part, TOP, 0, "")
    entries.sort()
    digest = hashlib.sha256(to_json(entries).encode()).hexdigest()
    return Rows(entries, sorted(search), [part.title[0] for part in parts], digest)


def is_stored(db: Database, index: Rows) -> bool:
    return get_setting(db, _DIGEST) == index.digest


def replace(db: Database, index: Rows) -> None:
    db.execute("DELETE FROM index_entries")
    db.execute("INSERT INTO index_search (index_search) VALUES ('delete-all')")
    db.conn.executemany("INSERT INTO index_entries VALUES (?, ?, ?, ?)", index.entries)
    db.conn.executemany(
        "INSERT INTO index_search (rowid, own, above) VALUES (?, ?, ?)", index.search
    )
    set_setting(db, _DIGEST, index.digest)


def get(db: Database, key: int) -> Entry | None:
    return next(iter(_entries(db.execute(f"{_ENTRIES} WHERE key = ?", [key]))), None)


def children(db: Database, parent: int, limit: int = -1, skipped: int = 0) -> list[Entry]:
    query = f"{_ENTRIES} WHERE parent = ? ORDER BY key LIMIT ? OFFSET ?"
    return _entries(db.execute(query, [parent, limit, skipped]))


def count_children(db: Database, parent: int, before: int = 1 << _KEY_BITS) -> int:
    query = "SELECT count(*) FROM index_entries WHERE parent = ? AND key < ?"
    return db.execute(query, [parent, before]).fetchone()[0]


def search(
    db: Database, words: Sequence[str], language: str, below: Entry | None, limit: int
) -> list[int]:
    """The keys of entries that have one of the words, and the rest in their trail or columns.

    The shallowest and shortest come first.
    """
    if not (every := match_query(" ".join(words), language)):
        return []
    some = " OR ".join(filter(None, (match_query(word, language) for word in words)))
    first, last = (below.key + 1, below.last) if below else (TOP, 1 << _KEY_BITS)
    found = db.execute(
        f"SELECT {_KEY} FROM index_search WHERE index_search MATCH ? AND {_KEY} BETWEEN ? AND ? "
        "ORDER BY rowid LIMIT ?",
        [f"({every}) AND own : ({some})", first, last, limit],
    )
    return [key for (key,) in found]


def _entries(found: Iterable[tuple[int, int, int, str]]) -> list[Entry]:
    entries = []
    for key, parent, last, record in found:
        title, names, codes, references = json.loads(record)
        codes = [IndexCode(*code) for code in codes]
        references = [CrossReference(*reference) for reference in references]
        entries.append(Entry(key, parent, last, tuple(title), tuple(names), codes, references))
    return entries
