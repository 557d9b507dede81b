"""The list of suggestions as a curator met it, and the model version that made it.

Each decision re-ranks the list, and a version may be activated during a review. So neither the
last scores nor the version named by `done` can tell; the decisions do.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from lmtc_assist.project.suggestions import engines
from lmtc_assist.store.review.decisions import ABOUT_A_CONCEPT, Event, same_person
from lmtc_assist.suggest.engine import COMBINED

NO_MODEL = "No model"
THEN = " then "


@dataclass(frozen=True, slots=True)
class Shown:
    model: str | None
    """Such as "v1 then v2" if the curator decided on the lists of both."""
    engine: str
    scores: dict[str, float]
    """First suggestion first."""


def shown(finish: Event, events: Sequence[Event], apart: bool) -> Shown:
    """From a document's standing events. With `apart`, others' decisions were on their own list."""
    before = takewhile(lambda event: event is not finish, events)
    own = (e for e in before if not apart or same_person(e.curator, finish.curator))
    # A blind review is judged against the one list that `done` records.
    blind = finish.payload.get("blind") is True
    decisions = [] if blind else [e.payload for e in own if e.kind in ABOUT_A_CONCEPT]
    stamped = [decision for decision in decisions if "model" in decision]
    model = _in_turn(p.get("model") or NO_MODEL for p in stamped or [finish.payload])
    engine = _in_turn(p.get("engine") or COMBINED for p in (*stamped, finish.payload))
    listed = finish.payload.get("shown")
    scores = _as_met(_scores(listed), decisions) if isinstance(listed, list) else {}
    return Shown(None if model == NO_MODEL else model, engine, scores)


def _in_turn(names: Iterable[Any]) -> str:
    return THEN.join(dict.fromkeys(map(str, names)))


def _as_met(last: dict[str, float], decisions: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """A decision's `rank` counts the suggestions still undecided, so it takes that free place."""
    scores = dict(last)
    places: dict[str, int] = {}

    def place(concept: str, rank: int) -> None:
        position = rank
        for taken in sorted(places.values()):
            position += taken <= position
        places.setdefault(concept, position)

    for decision in decisions:
        concept, rank, score = (decision.get(key) for key in ("concept", "rank", "score"))
        if isinstance(rank, int) and rank > 0 and _is_score(score) and concept not in places:
            scores[decision["concept"]] = float(decision["score"])
            place(decision["concept"], rank)
        # A suggestion that another concept replaces leaves the list too, with no rank recorded.
        undecided = [c for c in last if c not in places]
        if (replaced := decision.get("instead_of")) in undecided:
            place(decision["instead_of"], undecided.index(replaced) + 1)
    ordered = [concept for concept in last if concept not in places]
    for concept in sorted(places, key=places.__getitem__):
        ordered.insert(min(places[concept] - 1, len(ordered)), concept)
    return {concept: scores[concept] for concept in ordered}


def _scores(listed: list[Any]) -> dict[str, float]:
    """Best first. The log takes any payload, and one bad entry must not break the page for good."""
    entries = (e for e in listed if isinstance(e, dict) and isinstance(e.get("id"), str))
    scores = {e["id"]: float(e["score"]) for e in entries if _is_score(e.get("score"))}
    return dict(sorted(scores.items(), key=lambda entry: -entry[1]))


def _is_score(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


def version_name(model: str | None, engine: str) -> str:
    """What a reader calls the source of a list."""
    name = model or NO_MODEL
    if THEN in engine:
        return f"{name}, {THEN.join(map(engines.title, engine.split(THEN)))}"
    return name if engine == COMBINED else f"{name}, {engines.title(engine)} alone"
