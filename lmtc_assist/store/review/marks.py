"""What a document's events amount to for its marks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from lmtc_assist.documents import Mark


@dataclass(slots=True)
class MarkTally:
    """The latest decision on the same words and concept stands, but a person's outranks a
    suggestion's."""

    marks: dict[Mark, tuple[Mark, bool]] = field(default_factory=dict)
    """By each mark as a curator's own: the mark, and whether it is right."""

    def add(self, marks: Iterable[Mark], right: bool) -> None:
        for mark in marks:
            earlier, _ = self.marks.get(key := replace(mark, suggested=False), (None, None))
            if earlier is None or earlier.suggested or not mark.suggested:
                self.marks[key] = mark, right

    def move(self, old: str, new: str) -> None:
        """A concept that takes another's place takes its words too."""
        moved = [key for key, (_, right) in self.marks.items() if right and key.concept == old]
        self.add([replace(self.marks.pop(key)[0], concept=new) for key in moved], right=True)

    def drop(self, *fields: str) -> None:
        self.marks = {key: own for key, own in self.marks.items() if key.field not in fields}

    def supporting(self, verdicts: Mapping[str, bool]) -> tuple[Mark, ...]:
        return tuple(m for m, right in self.marks.values() if right and verdicts.get(m.concept))

    def wrong(self, verdicts: Mapping[str, bool]) -> tuple[Mark, ...]:
        """The evidence of a rejected suggestion is wrong only while the rejection stands."""
        wrong = (mark for mark, right in self.marks.values() if not right)
        return tuple(m for m in wrong if not m.suggested or verdicts.get(m.concept) is False)
