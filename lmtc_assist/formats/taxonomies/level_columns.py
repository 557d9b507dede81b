"""Tables that have one column for each level of the hierarchy."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lmtc_assist.formats.documents.columns import plain_heading
from lmtc_assist.formats.io.json_records import RecordError
from lmtc_assist.formats.io.tables import check_code
from lmtc_assist.formats.taxonomies.links import folded
from lmtc_assist.taxonomy import Concept

_PART = "(id|code|label|name|title|term|description)?"
_WORD = "level|lvl|l|tier|category|cat|ebene|niveau|nivel|livello"
_NUMBERED = re.compile(rf"{_PART}(?:category)?(?:{_WORD})(\d\d?){_PART}")
_NESTED = re.compile(rf"(?:main|top)?((?:sub)*)(?:category|topic|group|class|heading){_PART}")


class Level(NamedTuple):
    """The headings of a level's columns. Its code may have none."""

    label: str
    code: str


class Step(NamedTuple):
    label: str
    code: str


Path = tuple[Step, ...]


def find_levels(headings: Sequence[str]) -> list[Level]:
    """Top first. One column alone is no hierarchy."""
    for is_numbered in (True, False):
        found: dict[int, dict[bool, str]] = defaultdict(dict)
        for heading in headings:
            if match := (_NUMBERED if is_numbered else _NESTED).fullmatch(plain_heading(heading)):
                depth = int(match[2]) if is_numbered else len(match[1])
                found[depth].setdefault(bool({"id", "code"} & {*match.groups()}), heading)
        if len(found) > 1:
            parts = (found[depth] for depth in sorted(found))
            return [Level(part.get(False) or part[True], part.get(True, "")) for part in parts]
    return []


class Outline:
    """Gathers the rows. Blank cells before a row's first are those of the row above."""

    def __init__(self, levels: Sequence[Level]) -> None:
        self._levels = levels
        self._last: list[Step] = []
        self._first: dict[tuple[Path, str], Step] = {}
        self._rows: list[tuple[Path, Concept]] = []

    def add(self, row: dict[str, str], concept: Concept) -> None:
        """`concept` is what the other columns say. Its id and its label may be blank."""
        steps = [
            Step(row[label].strip(), check_code(row[code], code).strip() if code else "")
            for label, code in self._levels
        ]
        filled = [number for number, step in enumerate(steps) if any(step)]
        if not filled and not concept.label:
            raise RecordError("the row names no concept in any level.")
        if filled:
            if filled[0] and not self._last:
                raise RecordError(f"the first row has nothing in {self._levels[0].label!r}.")
            above = [*self._last, *[Step("", "")] * len(steps)][: filled[0]]
            self._last = above + steps[filled[0] : filled[-1] + 1]
        path: Path = ()
        for step in filter(any, self._last if filled else ()):
            # A repeated name may be typed in another case, or without its code.
            first = self._first.setdefault((path, folded(step.label)), step)
            path = (*path, first if step.code in ("", first.code) else step)
        if concept.label and (not path or folded(path[-1].label) != folded(concept.label)):
            path = (*path, Step(concept.label, ""))
        self._rows.append((path, concept))

    def concepts(self) -> Iterator[tuple[Concept, bool]]:
        """Each with whether a row is its own. Failing a code, its id is its path of labels."""
        stated = {path: concept.id for path, concept in self._rows if concept.id}

        def at(path: Path, concept: Concept) -> Concept:
            label, code = path[-1]
            return replace(
                concept,
                id=concept.id or id_of(path),
                label=label or code,
                parents=(id_of(path[:-1]),) if len(path) > 1 else (),
                notation=concept.notation or code,
            )

        def id_of(path: Path) -> str:
            return stated.get(path) or path[-1].code or " > ".join(s.label or s.code for s in path)

        seen = {path for path, _ in self._rows}
        for path, concept in self._rows:
            for above in (path[:depth] for depth in range(1, len(path))):
                if above not in seen:
                    seen.add(above)
                    yield at(above, Concept("", "")), False
            yield at(path, concept), True
