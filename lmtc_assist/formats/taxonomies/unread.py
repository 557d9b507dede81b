"""How a reader says what it left out of a file."""

from collections.abc import Iterable, Iterator

from lmtc_assist.taxonomy import Concept

Reading = Iterator[Concept | str]
"""A file's concepts and, as texts, the warnings about it."""

_MOST_NAMED = 40
_LONGEST_NAME = 80


def report(file_name: str, what: str, names: Iterable[str]) -> Iterator[str]:
    """One warning that lists the names, if there are any."""
    if found := list(dict.fromkeys(names)):
        shown = ", ".join(name[:_LONGEST_NAME] for name in found[:_MOST_NAMED])
        rest = " and others" * (len(found) > _MOST_NAMED)
        yield f"{file_name}: {what} ({len(found):,}): {shown}{rest}."
