"""What one curator must not read of another's review while a second review is to come."""

from collections import Counter

from sqlite_utils import Database

from lmtc_assist.store.review import teamwork
from lmtc_assist.store.review.decisions import IMPORTER, OWN_KINDS, person, same_person


def is_anothers(kind: str, author: str, reader: str) -> bool:
    """Whether an event is part of a review by someone else than its reader."""
    if kind == "relabel":  # Whoever made it, it may name a label of the first review.
        return True
    return kind in (*OWN_KINDS, "undo") and person(author) not in (person(reader), IMPORTER)


def concealed(db: Database, reader: str | None) -> Counter[str]:
    """How many events History hides from a reader, by document. None may read everything."""
    if reader is None:
        return Counter()
    rows = teamwork.events_apart(db)
    recused = {d for d, kind, author, _ in rows if kind == "recuse" and same_person(author, reader)}
    found: Counter[str] = Counter()
    for document, kind, author, count in rows:
        if document not in recused and is_anothers(kind, author, reader):
            found[document] += count
    return found
