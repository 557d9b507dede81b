"""A simulated curator, who knows a document's gold labels and marks, and counts their keys."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lmtc_assist.documents import Document, Mark
from lmtc_assist.evaluation.metrics import score_ranking
from lmtc_assist.project import Project
from lmtc_assist.project.review.cards import Cards
from lmtc_assist.project.review.suggestion_list import SUGGESTIONS
from lmtc_assist.suggest.engine import Suggestion
from training import keystrokes
from training.review_screen import Screen, as_mark, kept

CURATOR = "simulated"
_MENTIONS_READ = 3
_KEYS_BESIDES_CHOOSING = ("deciding", "correcting", "selecting")
_COUNTS = ("accepted", "wrong", "searched", "listed", "choosing", *_KEYS_BESIDES_CHOOSING)


@dataclass
class Curator:
    project: Project
    k: int
    patience: int
    rejects: bool = True
    """Whether wrong suggestions are rejected, or passed over so that the engine never hears."""
    marks: bool = False
    """Whether each label gets a mark of the curator's own, on words that the gold marks have."""

    def review(self, gold: Document) -> dict[str, float]:
        """Finish a stored document. Returns its first list's accuracy, and the effort."""
        work, right = _Work(self, gold), set(gold.accepted)
        first = work.screen.suggestions(self.k, evidence=False)
        work.go_down_the_list()
        work.add_missing()
        work.finish(first)
        counts = work.counts
        keys = sum(counts[part] for part in _KEYS_BESIDES_CHOOSING)
        return {
            **score_ranking([s.id for s in first], right, self.k),
            **{name: counts[name] for name in _COUNTS},
            "found": (counts["accepted"] + counts["listed"]) / len(right),
            "keys": keys + counts["choosing"],
            "keys_by_code": keys + counts["choosing_by_code"],
        }


class _Work:
    """On one document. The project hears of the gold only through decisions."""

    def __init__(self, curator: Curator, gold: Document) -> None:
        self.curator, self.project, self.gold = curator, curator.project, gold
        self.screen = Screen(self.project, gold.id, CURATOR)
        self.counts: Counter[str] = Counter()
        selected = [keystrokes.as_selected(m, gold) for m in gold.marks if curator.marks]
        self.gold_marks = sorted(
            (mark.own for mark in selected if mark.spans),
            key=lambda mark: (mark.field != "title", mark.spans),
        )

    def go_down_the_list(self) -> None:
        passed: set[str] = set()
        misses = 0
        while misses < self.curator.patience:
            listed = self.screen.suggestions(len(passed) + 1)
            if (best := next((s for s in listed if s.id not in passed), None)) is None:
                return
            right = best.id in self.gold.accepted
            misses = 0 if right else misses + 1
            self.counts.update(["deciding", "accepted" if right else "wrong"])
            if right:
                self._decide("accept", concept=best.id, score=best.score, marks=self._support(best))
            elif self.curator.rejects:
                shown = kept(best.id, self.screen.passages(best))
                self._decide("reject", concept=best.id, score=best.score, marks=shown)
            else:
                passed.add(best.id)

    def add_missing(self) -> None:
        taxonomy, accepted = self.project.taxonomy, self.screen.stored.accepted
        offered = [c for c in self.gold.accepted if c in taxonomy and taxonomy[c].offered]
        missing = {c: self._gold_marks(c)[:1] for c in offered if c not in accepted}
        suggestions = self.screen.suggestions(SUGGESTIONS) if any(missing.values()) else []
        for concept, marks in missing.items():
            picking = None
            if marks:
                self.counts["selecting"] += keystrokes.to_select(marks[0], self.gold)
                picking = keystrokes.to_pick(concept, self.screen.rows_for(marks[0], suggestions))
            self.counts["listed" if picking else "searched"] += 1
            by_name, by_code = (picking, picking) if picking else self._keys_to_search(concept)
            # Without words, / opens the picker. Shift Enter keeps a code that leads further down.
            around = (not marks) + self._leads_down(concept)
            self.counts.update(choosing=around + by_name, choosing_by_code=around + by_code)
            self._decide("add", concept=concept, marks=marks)

    def finish(self, first: Sequence[Suggestion]) -> None:
        """D, and Shift D if that lists warnings."""
        warnings = self.project.system.warnings(self.screen.stored.accepted, None)
        self.counts["deciding"] += 1 + bool(warnings)
        shown = [{"id": s.id, "score": s.score} for s in first]
        self._decide("done", shown=shown, model=self.project.suggesting.version)

    def _support(self, suggestion: Suggestion) -> list[Mark]:
        """The marks of an accepted suggestion: those that A keeps, or the one that Y makes."""
        concept, passages = suggestion.id, self.screen.passages(suggestion)
        if not (gold := self._gold_marks(concept)):
            return kept(concept, passages)
        self.counts["deciding"] += self._leads_down(concept)  # Y has no form with Shift.
        for steps, passage in enumerate(passages[:_MENTIONS_READ]):
            if any(map((mention := as_mark(concept, passage)).overlaps, gold)):
                self.counts["correcting"] += steps
                return [mention.own]
        self.counts["correcting"] += keystrokes.to_select(gold[0], self.gold, for_focused=True)
        return gold[:1]

    def _keys_to_search(self, concept: str) -> tuple[int, int]:
        """By name, and by code."""
        found, search = self.project.taxonomy[concept], self.screen.search
        code = found.notation or concept
        return (
            keystrokes.to_search_by_name(concept, found.label, code, search),
            keystrokes.to_search_by_code(concept, code, search),
        )

    def _leads_down(self, concept: str) -> bool:
        card = Cards(self.project.data).brief(concept)
        return card["incomplete"] and card["narrower"]

    def _gold_marks(self, concept: str) -> list[Mark]:
        return [mark for mark in self.gold_marks if mark.concept == concept]

    def _decide(self, kind: str, **payload: object) -> None:
        self.project.review.decide(self.gold.id, kind, CURATOR, **payload)
