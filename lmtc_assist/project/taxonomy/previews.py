"""What a change to the taxonomy would do, and what it did."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import groupby

from lmtc_assist.store import alphabetic_index
from lmtc_assist.taxonomy import Concept
from lmtc_assist.taxonomy.changes import KINDS, Change, Local
from lmtc_assist.wording import counted


@dataclass(frozen=True)
class Preview:
    """What a change would do. Nothing is stored until `Editor.apply` is given it."""

    source: str
    release: int
    """The release that it was worked out from."""
    concepts: list[Concept]
    changes: list[Change]
    """The gravest kind first and, within a kind, the most used concept first."""
    documents: dict[str, list[str]]
    """The documents that have each changed concept."""
    reopens: int
    warnings: list[str]
    local: Local
    restores: int
    """How many documents that a retirement reopened would be finished again."""
    index: alphabetic_index.Rows | None = field(default=None, repr=False)
    """The alphabetic index that would replace the project's, if the files have another."""

    @property
    def is_empty(self) -> bool:
        return not (self.changes or self.restores or self.index)

    @property
    def question(self) -> str | None:
        """What a person must agree to first, if it retires anything."""
        if not (retires := self.counts.get("retired")):
            return None
        question = f"Retire {counted(retires, 'concept')}"
        if self.reopens:
            question += f" and return {counted(self.reopens, 'finished document')} to the queue"
        return f"{question}?"

    @property
    def by_kind(self) -> dict[str, list[Change]]:
        """The changes under the words for their kind, such as "no longer assignable"."""
        grouped = groupby(self.changes, lambda change: KINDS[change.kind])
        return {words: list(found) for words, found in grouped}

    @property
    def counts(self) -> dict[str, int]:
        return {words: len(found) for words, found in self.by_kind.items()}

    @property
    def touches(self) -> int:
        return len(set().union(*self.documents.values()))

    def rows(self) -> Iterator[dict[str, object]]:
        for change in self.changes:
            yield {**asdict(change), "documents": self.documents.get(change.concept, [])}


@dataclass(frozen=True)
class Applied:
    """What a change did to documents. It is counted afresh: curators may have worked on."""

    reopened: int = 0
    restored: int = 0
    worked_on: int = 0
    """Those that stay open though their concept returned, since they have changed meanwhile."""

    @property
    def summary(self) -> str:
        told = {
            "returned to the queue": self.reopened,
            "finished again": self.restored,
            "left open, because of work done since the retirement": self.worked_on,
        }
        sentences = [f"{counted(n, 'document')} {what}." for what, n in told.items() if n]
        return " ".join(sentences) or "No document changed its status."
