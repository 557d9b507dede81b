"""Events of the decision log, and the state that derives from them."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from time import time_ns
from typing import Any
from unicodedata import normalize

from lmtc_assist.documents import Mark, marks_of
from lmtc_assist.store.database import now
from lmtc_assist.store.review.marks import MarkTally, rewritten_fields

IMPORTER = ""
"""The curator of events that come from a file or the program. No person has an empty name."""

ABOUT_A_CONCEPT = ("accept", "add", "reject")
ABOUT_WORDS = ("mark", "unmark")
OWN_KINDS = (*ABOUT_A_CONCEPT, *ABOUT_WORDS, "order", "principal", "override", "done", "reopen")
"""What makes up one curator's review, which a double review keeps apart."""

APART, DISPUTED, AGREED, SETTLED = "apart", "disputed", "agreed", "settled"
"""The stages of a double review. After the last two the document is an ordinary one again."""
UNRESOLVED = (APART, DISPUTED)


def person(name: str) -> str:
    """The same for spellings of a name that differ only in case, spacing or Unicode form."""
    return " ".join(normalize("NFKC", normalize("NFKC", name).casefold()).split())


def same_person(name: str, other: str) -> bool:
    return name == other or person(name) == person(other)


def _new_id() -> str:
    """Ids that rise keep the end of their index, and not all of it, in use during an import."""
    return f"{time_ns():016x}{secrets.token_hex(8)}"


@dataclass(frozen=True, slots=True)
class Event:
    """One entry of the log. Kinds are open-ended; those unknown here leave the state alone."""

    kind: str
    document: str
    curator: str
    payload: Mapping[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=_new_id)
    time: str = field(default_factory=now)


@dataclass(frozen=True, slots=True)
class State:
    done: bool = False
    accepted: tuple[str, ...] = ()
    """In the coder's order."""
    rejected: tuple[str, ...] = ()
    principal: str | None = None
    overrides: Mapping[str, str] = field(default_factory=dict)
    """The reason given for each warning that was overridden, by the warning's key."""
    hold: str | None = None
    """The comment with which the document was put on hold."""
    machine: tuple[str, ...] = ()
    """Concepts assigned by pre-indexing that nobody has reviewed."""
    marks: tuple[Mark, ...] = ()
    wrong_marks: tuple[Mark, ...] = ()


@dataclass(frozen=True, slots=True)
class Resolution:
    """All that a document's log amounts to."""

    state: State
    """The one set that is exported and trained on."""
    stage: str = ""
    """Of its double review. Empty if it has had none."""
    reviews: Mapping[str, State] = field(default_factory=dict)
    """Each curator's part in the double review, as it stood when that ended."""
    unreviewed: State = State()
    """What a curator who joins the double review starts from."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """For each `person`, the name under which `reviews` has their part."""
    recused: frozenset[str] = frozenset()
    """Each `person` who gave up the second review in order to read the first."""

    @property
    def finished(self) -> dict[str, State]:
        return {curator: review for curator, review in self.reviews.items() if review.done}

    @property
    def in_progress(self) -> dict[str, State]:
        """The reviews that have decisions, and are not finished."""
        parts = {name: self.reviews[name] for name in self.spellings.values()}
        return {name: own for name, own in parts.items() if not own.done and own != self.unreviewed}

    @property
    def excluded(self) -> frozenset[str]:
        """Each `person` who cannot give the second review."""
        return self.recused.union(map(person, self.finished))

    def hides_from(self, curator: str) -> bool:
        """Whether a review is still to come, and this curator could be the one to give it."""
        return self.stage == APART and person(curator) not in self.excluded

    def spelling(self, curator: str) -> str:
        return self.spellings.get(person(curator), curator)

    def seen_by(self, curator: str) -> State:
        if self.stage not in UNRESOLVED:
            return self.state
        own = self.reviews.get(self.spelling(curator), self.unreviewed)
        return replace(own, hold=self.state.hold)


def standing(events: Sequence[Event]) -> list[Event]:
    """The events that still count, oldest first: no undo, nothing undone, nothing deleted."""
    undone: set[str] = set()
    deleted: set[str] = set()
    kept = []
    for event in reversed(events):
        if event.kind == "delete":
            deleted.add(event.document)
        if event.id in undone or event.document in deleted:
            continue
        if event.kind == "undo":
            undone.add(event.payload["target"])
        else:
            kept.append(event)
    return kept[::-1]


def reviewers(events: Iterable[Event]) -> list[str]:
    """The people who made any of these decisions, in the order of their first."""
    names = dict.fromkeys(e.curator for e in events if _is_own(e))
    return list({person(name): name for name in names}.values())


def derive(events: Sequence[Event], curator: str | None = None) -> State:
    """A document's state as one curator left it or, by default, resolved over all of them."""
    return resolve(events).state if curator is None else _replay(standing(events), curator).state()


def resolve(events: Sequence[Event]) -> Resolution:
    """Replay a document's log. From a `double` event on, each curator has a tally of their own.

    Tallies go by the exact name, since an older log may have ended a double review between two
    spellings of one. So a new event must be logged under its curator's `Resolution.spelling`.
    """
    events = standing(events)
    shared, stage = _Tally(), ""
    own: dict[str, _Tally] = {}
    spellings: dict[str, str] = {}
    for place, event in enumerate(events):
        if event.kind == "double" and not stage:
            before = events[:place]
            own = {curator: _replay(before, curator) for curator in reviewers(before)}
            spellings = {person(curator): curator for curator in own}
            shared = replace(_replay(before, IMPORTER), done=False, curated=True, hold=shared.hold)
            stage = APART
        elif stage != APART:
            shared.apply(event)
        elif event.kind == "settle":
            shared.apply(event)
            for tally in (tally for tally in own.values() if tally.done):
                shared.marks.join(tally.marks, tally.verdicts, shared.verdicts)
            stage = SETTLED
        elif not _is_own(event):
            for tally in (shared, *own.values()):
                tally.apply(event)
        else:
            if event.curator not in own:
                own[event.curator] = deepcopy(shared)
            own[event.curator].apply(event)
            if not own[spellings.get(who := person(event.curator), event.curator)].done:
                spellings[who] = event.curator
            spellings.setdefault(who, event.curator)
            if event.kind == "done":
                shared.hold = None
            if agreed := _agreement([tally for tally in own.values() if tally.done]):
                shared, stage = agreed, AGREED
    state = shared.state()
    if not stage:
        return Resolution(state)
    reviews = {curator: tally.state() for curator, tally in own.items()}
    if stage != APART:
        return Resolution(state, stage, reviews, spellings=spellings)
    if len(counted := [review for review in reviews.values() if review.done]) > 1:
        stage = DISPUTED
    else:  # Nothing that one curator alone decided may show: the other could see it.
        counted = [state, *reviews.values()]
    recused = frozenset(person(event.curator) for event in events if event.kind == "recuse")
    return Resolution(_undisputed(counted, state.hold), stage, reviews, state, spellings, recused)


@dataclass(slots=True)
class _Tally:
    """Decisions added up in order. The latest on a concept stands."""

    verdicts: dict[str, bool] = field(default_factory=dict)
    decided: set[str] = field(default_factory=set)
    """The concepts whose verdict is a person's."""
    done: bool = False
    curated: bool = False
    order: list[str] = field(default_factory=list)
    principal: str | None = None
    principal_decided: bool = False
    overrides: dict[str, str] = field(default_factory=dict)
    hold: str | None = None
    machine: list[str] = field(default_factory=list)
    marks: MarkTally = field(default_factory=MarkTally)

    def apply(self, event: Event) -> None:
        payload = event.payload
        match event.kind:
            case "import":
                self._import(payload)
            case "accept" | "add" | "reject":
                self._decide(payload["concept"], event.kind != "reject", payload.get("instead_of"))
                self.marks.add(marks_of(payload.get("marks", ())), event.kind != "reject")
            case "mark" | "unmark":
                self.marks.add(marks_of(payload["marks"]), event.kind == "mark")
            case "relabel":
                self._relabel(payload["add"], payload["remove"])
            case "order":
                self.order = list(payload["concepts"])
            case "principal":
                self.principal, self.principal_decided = payload.get("concept"), True
            case "override":
                self.overrides[payload["warning"]] = payload["reason"]
            case "done" | "reopen":
                self.done = event.kind == "done"
            case "replace" | "amend":
                self.done &= event.kind == "amend"
                self.marks.drop(*rewritten_fields(event))
            case "hold" | "resume":
                self.hold = payload.get("comment", "") if event.kind == "hold" else None
            case "machine":
                self.machine += payload["concepts"]
            case "settle":
                self.verdicts = dict.fromkeys(payload["accepted"], True)
                self.verdicts |= dict.fromkeys(payload["rejected"], False)
                self.decided, self.order, self.done = set(self.verdicts), [], True
                self.principal, self.principal_decided = payload["principal"], True
                self.overrides |= payload["overrides"]
        self.curated |= event.kind in (*OWN_KINDS, "settle", "relabel")
        self.curated |= event.kind == "hold" and event.curator != IMPORTER
        if self.done:
            self.hold, self.machine = None, []

    def state(self) -> State:
        accepted = [concept for concept, verdict in self.verdicts.items() if verdict]
        ordered = [concept for concept in self.order if self.verdicts.get(concept)]
        return State(
            self.done,
            tuple(dict.fromkeys(ordered + accepted)),
            tuple(concept for concept, verdict in self.verdicts.items() if not verdict),
            self.principal if self.principal in accepted else None,
            dict(self.overrides),
            self.hold,
            tuple(c for c in dict.fromkeys(self.machine) if c not in self.verdicts),
            self.marks.supporting(self.verdicts),
            self.marks.wrong(self.verdicts),
        )

    def _import(self, payload: Mapping[str, Any]) -> None:
        """An import never overrides a curator.

        Once one has worked on the document it only adds undecided labels, and once one has
        finished it, no label at all. Marks come in either way.
        """
        self.marks.add(marks_of(payload.get("marks", ())), right=True, imported=True)
        self.marks.add(marks_of(payload.get("wrong_marks", ())), right=False, imported=True)
        if self.curated and self.done:
            return
        if (payload["done"] or payload.get("complete")) and not self.curated:
            self.verdicts = {}
            self.done |= payload["done"]
        self.verdicts.update({c: False for c in payload["rejected"] if c not in self.decided})
        self.verdicts.update({c: True for c in payload["accepted"] if c not in self.decided})
        if not self.principal_decided:
            self.principal = payload.get("principal") or self.principal
        self.machine += payload.get("machine") or ()

    def _relabel(self, add: str | None, remove: str | None) -> None:
        """A tally that lacks the old label is left alone.

        Else a later double review would show its second curator what the first one chose.
        """
        if add and (not remove or self.verdicts.get(remove)):
            self._decide(add, True, remove)
        elif remove and not add and self.verdicts.get(remove, remove in self.machine):
            self._decide(remove, False, None)

    def _decide(self, concept: str, verdict: bool, replaced: str | None) -> None:
        if verdict and (replaced or concept in self.verdicts):
            # A code made more specific keeps its place, and one that is taken back goes last.
            self.order = [
                *(concept if c == replaced else c for c in self.state().accepted),
                concept,
            ]
        if replaced:
            self.verdicts[replaced] = False
            self.decided.add(replaced)
            self.marks.move(replaced, concept)
            if self.principal == replaced:
                self.principal = concept
        self.verdicts[concept] = verdict
        self.decided.add(concept)
        if not verdict and self.principal == concept:
            self.principal = None


def _is_own(event: Event) -> bool:
    return event.kind in OWN_KINDS and event.curator != IMPORTER


def _replay(events: Iterable[Event], curator: str) -> _Tally:
    tally = _Tally()
    for event in events:
        if same_person(event.curator, curator) or not (_is_own(event) or event.kind == "settle"):
            tally.apply(event)
    return tally


def _agreement(finished: list[_Tally]) -> _Tally | None:
    """The joint tally of reviews with the same labels and no two different principal ones."""
    if len(finished) < 2:
        return None
    states = [tally.state() for tally in finished]
    principals = {state.principal for state in states} - {None}
    if len({frozenset(state.accepted) for state in states}) > 1 or len(principals) > 1:
        return None
    joint = deepcopy(finished[0])
    for other in finished[1:]:
        joint.verdicts |= other.verdicts
        joint.decided |= other.decided
        joint.overrides = other.overrides | joint.overrides
        joint.marks.join(other.marks, other.verdicts, joint.verdicts)
    joint.principal = next(iter(principals), None)
    return joint


def _undisputed(states: list[State], hold: str | None) -> State:
    first = states[0]
    marks = set(first.marks).intersection(*(state.marks for state in states))
    wrong = set(first.wrong_marks).intersection(*(state.wrong_marks for state in states))
    return State(
        accepted=tuple(c for c in first.accepted if all(c in s.accepted for s in states)),
        rejected=tuple(c for c in first.rejected if all(c in s.rejected for s in states)),
        principal=first.principal if all(s.principal == first.principal for s in states) else None,
        hold=hold,
        machine=tuple(c for c in first.machine if all(c in s.machine for s in states)),
        marks=tuple(mark for mark in first.marks if mark in marks),
        wrong_marks=tuple(mark for mark in first.wrong_marks if mark in wrong),
    )
