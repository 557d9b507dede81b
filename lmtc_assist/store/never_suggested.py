"""The concepts and branches that are marked "never suggest"."""

from collections.abc import Mapping

from sqlite_utils import Database

from lmtc_assist.store.database import get_setting, set_setting

_KEY = "never_suggested"
COVERED = f"""WITH RECURSIVE covered (concept, branch) AS (
        SELECT mark.key, mark.value FROM settings, json_each(settings.value) AS mark
        WHERE settings.key = '{_KEY}'
        UNION SELECT child, 1 FROM covered JOIN hierarchy ON parent = concept WHERE branch)
    SELECT concept FROM covered"""
"""A query for the marked concepts, and for all that are below a marked branch."""


def marked(db: Database) -> dict[str, bool]:
    """For each marked concept, whether its whole branch is marked. The latest comes last."""
    return get_setting(db, _KEY, {})


def save(db: Database, marks: Mapping[str, bool]) -> None:
    set_setting(db, _KEY, marks)


def covered(db: Database) -> frozenset[str]:
    return frozenset(concept for (concept,) in db.conn.execute(COVERED))
