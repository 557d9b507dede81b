"""One file's checked records, in a database of their own until all of them are read."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from lmtc_assist.documents import Document, MarcRecord, Mark, Origin, marks_of
from lmtc_assist.store.database import to_json
from lmtc_assist.store.documents.unresolved import Unresolved

_APART = ("origin", "marks", "wrong_marks", "headings", "marc")
_PLAIN = [f.name for f in fields(Document) if f.name not in _APART]


class Staging:
    def __init__(self, path: Path) -> None:
        self._conn = sqlite3.connect(path)
        self._conn.execute("PRAGMA journal_mode = OFF")  # An unfinished file is thrown away.
        self._conn.execute("CREATE TABLE IF NOT EXISTS report (json)")
        self._conn.execute("CREATE TABLE IF NOT EXISTS records (id TEXT, record TEXT)")
        self._conn.execute("CREATE INDEX IF NOT EXISTS records_id ON records (id)")
        self._conn.execute("CREATE TABLE IF NOT EXISTS unresolved (json)")

    def get(self, document_id: str) -> Document | None:
        query = "SELECT record FROM records WHERE id = ?"
        row = self._conn.execute(query, [document_id]).fetchone()
        return decode(row[0]) if row else None

    def put(self, document: Document) -> None:
        """Stage a record, in the place of any that has its id."""
        values, run = [encode(document), document.id], self._conn.execute
        if not run("UPDATE records SET record = ? WHERE id = ?", values).rowcount:
            run("INSERT INTO records (record, id) VALUES (?, ?)", values)

    def put_unresolved(self, labels: Iterable[Unresolved]) -> None:
        rows = ([to_json(label)] for label in labels)
        self._conn.executemany("INSERT INTO unresolved VALUES (?)", rows)

    def seal(self, report: dict[str, Any]) -> None:
        self._conn.execute("INSERT INTO report VALUES (?)", [to_json(report)])
        self._conn.commit()

    def report(self) -> dict[str, Any]:
        return json.loads(self._conn.execute("SELECT json FROM report").fetchone()[0])

    def __len__(self) -> int:
        return self._conn.execute("SELECT coalesce(max(rowid), 0) FROM records").fetchone()[0]

    def records(self, after: int, limit: int) -> list[Document]:
        rows = self._conn.execute(
            "SELECT record FROM records WHERE rowid > ? ORDER BY rowid LIMIT ?",
            [after, limit],
        )
        return [decode(record) for (record,) in rows]

    def unresolved(self, at_once: int) -> Iterator[dict[int, Unresolved]]:
        """The labels that named no one concept, by their number in the file."""
        cursor = self._conn.execute("SELECT rowid, json FROM unresolved ORDER BY rowid")
        while rows := cursor.fetchmany(at_once):
            yield {number: Unresolved(*json.loads(label)) for number, label in rows}

    def close(self) -> None:
        self._conn.close()


def encode(document: Document) -> str:
    """New values go last, since an earlier version's records may still wait."""
    marks = (
        [mark.to_record() | {"words": mark.quoted} for mark in own]
        for own in (document.marks, document.wrong_marks)
    )
    values = [*(getattr(document, name) for name in _PLAIN), document.origin.path, *marks]
    if marc := document.marc:
        values.append([marc.data.decode("latin-1"), list(marc.concepts.items()), marc.vocabulary])
    return to_json(values)


def decode(record: str) -> Document:
    values: list[Any] = [tuple(v) if isinstance(v, list) else v for v in json.loads(record)]
    given = dict(zip([*_PLAIN, "path", "marks", "wrong_marks", "marc"], values, strict=False))
    given |= {part: _marks(given.get(part, ())) for part in ("marks", "wrong_marks")}
    if "marc" in given:
        data, concepts, vocabulary = given["marc"]
        given["marc"] = MarcRecord(data.encode("latin-1"), dict(concepts), vocabulary)
    origin = Origin("", given.pop("path", ""))
    return Document(**given, origin=origin)


def _marks(records: Sequence[dict[str, Any]]) -> tuple[Mark, ...]:
    marks = zip(marks_of(records), records, strict=True)
    return tuple(
        replace(m, quoted=record["words"]) if record["words"] else m for m, record in marks
    )
