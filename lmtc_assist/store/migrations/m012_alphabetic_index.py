"""The taxonomy's alphabetic index, as a tree, and the search of its terms."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    run(
        db,
        # Keys follow the printed order, so the entries below one run from its key to `last`.
        """CREATE TABLE index_entries (
            key INTEGER PRIMARY KEY, parent INTEGER NOT NULL, last INTEGER NOT NULL,
            record TEXT NOT NULL)""",
        "CREATE INDEX index_entries_by_parent ON index_entries (parent)",
        """CREATE VIRTUAL TABLE index_search USING fts5(
            own, above, content='', detail=column, columnsize=0,
            tokenize='unicode61 remove_diacritics 2')""",
    )
