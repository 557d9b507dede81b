"""The stored taxonomy and its search index."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from sqlite_utils import Database

from lmtc_assist.cache import Cache, short_hash
from lmtc_assist.store.database import now, to_json
from lmtc_assist.store.search import match_query, query_words
from lmtc_assist.taxonomy import Concept, Taxonomy

_TERM_BITS = 12
_KEY_BITS = 28
_SEARCH_POOL = 400
_FOREIGN = 1024 << _KEY_BITS << _TERM_BITS
"""The rowids of synonyms in other languages begin here. Being many, they get a pool apart."""


@dataclass(frozen=True, slots=True)
class Hit:
    concept: str
    term: str
    """The label, synonym, index entry, code or learned phrase that matched."""
    learned: bool = False


def release(db: Database) -> int:
    """The number of the current state of the taxonomy. Every change raises it."""
    return db.execute("SELECT coalesce(max(id), 0) FROM releases").fetchone()[0]


def count(db: Database) -> int:
    return db.execute("SELECT coalesce(max(key), 0) FROM concepts").fetchone()[0]


def load_taxonomy(db: Database, cache: Path | None = None) -> Taxonomy:
    """`cache` is the project's folder of that name."""
    rows = db.execute("SELECT record FROM concepts ORDER BY key")
    records = f"[{','.join([record for (record,) in rows])}]"  # One parse takes half the time.
    concepts = map(Concept.from_record, json.loads(records))
    return Taxonomy(concepts, Cache(cache, short_hash(records)))


def save_release(db: Database, changed: Iterable[Concept], source: str) -> int:
    """Add or rewrite concepts as a new release. None is ever removed: decisions name them."""
    stale: list[tuple[int]] = []
    terms: list[tuple[int, str, str]] = []
    cut: list[tuple[str, str]] = []
    edges: list[tuple[str, str]] = []
    for concept in changed:
        record = to_json(concept.to_record())
        old = db.conn.execute("SELECT key, record FROM concepts WHERE id = ?", [concept.id])
        if row := old.fetchone():
            key, before = row[0], Concept.from_record(json.loads(row[1]))
            stale.extend((rowid,) for rowid, _, _ in _search_rows(key, before))
            cut.extend((parent, concept.id) for parent in before.parents)
            db.conn.execute("UPDATE concepts SET record = ? WHERE key = ?", [record, key])
        else:
            insert = "INSERT INTO concepts (id, record) VALUES (?, ?)"
            key = db.conn.execute(insert, [concept.id, record]).lastrowid
        terms.extend(_search_rows(key, concept))
        edges.extend((parent, concept.id) for parent in concept.parents)
    db.conn.executemany("DELETE FROM hierarchy WHERE parent = ? AND child = ?", cut)
    db.conn.executemany("INSERT OR IGNORE INTO hierarchy VALUES (?, ?)", sorted(edges))
    db.conn.executemany("DELETE FROM concept_search WHERE rowid = ?", sorted(stale))
    db.conn.executemany(
        "INSERT INTO concept_search (rowid, term, concept) VALUES (?, ?, ?)", sorted(terms)
    )
    db.execute("INSERT INTO releases (time, source) VALUES (?, ?)", [now(), source])
    return release(db)


def search(db: Database, typed: str, language: str) -> list[Hit]:
    """Concepts with a term or code that begins like every typed word, closest first."""
    code = _code(typed.strip())
    queries = [match_query(typed, language), f'"{code}"*' if code and " " not in typed else None]
    if not any(queries):
        return []
    match = " OR ".join(f"({query})" for query in queries if query)
    rows = [
        row
        for pool in ("rowid < ?", "rowid >= ?")
        for row in db.execute(
            f"SELECT concept, term FROM concept_search WHERE concept_search MATCH ? AND {pool} "
            "ORDER BY rowid LIMIT ?",
            [match, _FOREIGN, _SEARCH_POOL],
        )
    ]
    words = set(query_words(typed))

    def distance(row: tuple[str, str]) -> tuple[bool, int]:
        return row[1] != code, len(words.difference(query_words(row[1])))

    hits: dict[str, Hit] = {}
    for concept, term in sorted(rows, key=distance):
        hits.setdefault(concept, Hit(concept, term))
    return list(hits.values())


def _code(name: str) -> str:
    """An id or notation as one word: E11.9 and e119 are the same, and a URI is its last part."""
    return re.sub(r"[\W_]", "", re.split(r"[/#]", name.rstrip("/"))[-1].lower())


def _search_rows(key: int, concept: Concept) -> Iterator[tuple[int, str, str]]:
    """Rowids rise with a term's length, so the first matches are the closest ones.

    That lets a search stop early, where ranking by BM25 would visit every match of "fr".
    """
    names = [concept.label, _code(concept.id), _code(concept.notation), *concept.alt_labels]
    names += [*concept.translations.values(), *concept.index_terms]
    pools = dict.fromkeys(filter(None, names), 0)
    for synonym in chain.from_iterable(concept.translated_alt_labels.values()):
        pools.setdefault(synonym, _FOREIGN)
    for place, (term, pool) in enumerate(islice(pools.items(), 1 << _TERM_BITS)):
        length = min(len(term), 1000) + (place > 0)
        yield pool | ((length << _KEY_BITS | key) << _TERM_BITS) | place, term, concept.id
