"""What a document's events amount to for its marks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

from lmtc_assist.documents import Mark, marks_of

MARKED_KINDS = ("accept", "add", "reject", "mark", "unmark")
"""The decisions that may have marks."""


class Logged(Protocol):
    """An `Event`."""

    @property
    def kind(self) -> str: ...

    @property
    def payload(self) -> Mapping[str, Any]: ...


def logged_marks(event: Logged) -> tuple[Mark, ...]:
    """All that an event has, right or wrong."""
    if event.kind not in (*MARKED_KINDS, "import"):
        return ()
    payload = event.payload
    wrong = payload.get("wrong_marks", ()) if event.kind == "import" else ()
    return marks_of((*payload.get("marks", ()), *wrong))


def rewritten_fields(event: Logged) -> tuple[str, ...]:
    """The fields whose earlier marks an event drops."""
    if event.kind == "replace":
        return "title", "text"
    return ("title",) if event.kind == "amend" and not event.payload.get("same_title") else ()


def same_since(history: Sequence[Logged], field: str, deletions: bool = True) -> int:
    """The place in a document's log from which on marks count in the field as it is now."""
    for place in range(len(history), 0, -1):
        if history[place - 1].kind == "delete":
            return place if deletions else 0
        if field in rewritten_fields(history[place - 1]):
            return place
    return 0


class _Verdict(NamedTuple):
    mark: Mark
    right: bool
    imported: bool

    @property
    def standing(self) -> tuple[bool, bool]:
        return not self.mark.suggested, not self.imported


@dataclass(slots=True)
class MarkTally:
    """The latest decision on the same words and concept stands, but a person's outranks a
    suggestion's, and an import never reverses a curator's."""

    marks: dict[Mark, _Verdict] = field(default_factory=dict)
    """By each mark's `own` form."""

    def add(self, marks: Iterable[Mark], right: bool, imported: bool = False) -> None:
        for mark in marks:
            earlier = self.marks.get(key := mark.own)
            if earlier and mark.suggested and not earlier.mark.suggested:
                continue
            decided = earlier is not None and not earlier.imported
            if not (imported and earlier and decided and earlier.right != right):
                self.marks[key] = _Verdict(mark, right, imported and not decided)

    def move(self, old: str, new: str) -> None:
        """A concept that takes another's place takes its words too."""
        moved = [key for key, own in self.marks.items() if own.right and key.concept == old]
        self.add([replace(self.marks.pop(key).mark, concept=new) for key in moved], right=True)

    def drop(self, *fields: str) -> None:
        self.marks = {key: own for key, own in self.marks.items() if key.field not in fields}

    def join(
        self, other: "MarkTally", theirs: Mapping[str, bool], final: Mapping[str, bool]
    ) -> None:
        """Take in the marks that count in another review, given `theirs`, its verdicts.

        Where two curators differ on the same words, the one who has the `final` verdict is right.
        """

        def weight(own: _Verdict) -> tuple[bool, ...]:
            return *own.standing, own.right == final.get(own.mark.concept)

        for mark in (*other.supporting(theirs), *other.wrong(theirs)):
            new = other.marks[mark.own]
            self.marks[mark.own] = max(self.marks.get(mark.own, new), new, key=weight)

    def supporting(self, verdicts: Mapping[str, bool]) -> tuple[Mark, ...]:
        """Evidence that was only shown gives way to a curator's own mark on any of its words."""
        marks = [m for m, right, _ in self.marks.values() if right and verdicts.get(m.concept)]
        own = [mark for mark in marks if not mark.suggested]
        return tuple(m for m in marks if not (m.suggested and any(map(m.overlaps, own))))

    def wrong(self, verdicts: Mapping[str, bool]) -> tuple[Mark, ...]:
        """The evidence of a rejected suggestion is wrong only while the rejection stands.

        Nor are words wrong that a curator has marked as right within other bounds.
        """
        own = [m for m in self.supporting(verdicts) if not m.suggested]
        every = (mark for mark, right, _ in self.marks.values() if not right)
        wrong = (mark for mark in every if not any(map(mark.overlaps, own)))
        return tuple(m for m in wrong if not m.suggested or verdicts.get(m.concept) is False)
