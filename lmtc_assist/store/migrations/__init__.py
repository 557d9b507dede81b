"""One module a migration, each with a `migrate` function. They run in the order of their names.

A released one is never edited: add another. It calls no code outside this package, since a change
to that code would change what an upgrade does.
"""

from sqlite_utils import Database


def run(db: Database, *statements: str) -> None:
    # Not executescript, which would commit in the middle of the step.
    for statement in statements:
        db.execute(statement)
