"""Search also finds the words that layout or typography changed. Opening a project fills them."""

from sqlite_utils import Database

from lmtc_assist.store.migrations import run

_ADD = """INSERT INTO text_search (rowid, title, text, respelled)
    VALUES (new.key, new.title, new.text, new.respelled);"""
_REMOVE = """INSERT INTO text_search (text_search, rowid, title, text, respelled)
    VALUES ('delete', old.key, old.title, old.text, old.respelled);"""


def migrate(db: Database) -> None:
    run(
        db,
        "ALTER TABLE texts ADD COLUMN respelled TEXT NOT NULL DEFAULT ''",
        "DROP TRIGGER texts_insert",
        "DROP TRIGGER texts_delete",
        "DROP TABLE text_search",
        """CREATE VIRTUAL TABLE text_search USING fts5(
            title, text, respelled, content='texts', content_rowid='key', detail=column,
            columnsize=0, tokenize='unicode61 remove_diacritics 2')""",
        "INSERT INTO text_search (text_search) VALUES ('rebuild')",
        f"CREATE TRIGGER texts_insert AFTER INSERT ON texts BEGIN {_ADD} END",
        f"CREATE TRIGGER texts_delete AFTER DELETE ON texts BEGIN {_REMOVE} END",
        f"""CREATE TRIGGER texts_respell AFTER UPDATE OF respelled ON texts
        WHEN old.respelled != new.respelled BEGIN {_REMOVE} {_ADD} END""",
    )
