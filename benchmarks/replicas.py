"""Grow a corpus to any size, and have invented curators work through part of it."""

import json
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from lmtc_assist.documents import Document
from lmtc_assist.project import Event, Project
from lmtc_assist.store.review import log

EVENTS_A_REVIEW = 10
LEFT_OPEN = 200
_REVIEWS_A_TRANSACTION = 2_000
_CURATORS = 8


def write(corpus: Sequence[Document], size: int, reviews: int, path: Path) -> None:
    """The last documents have no labels: `reviews` of them, and some to be left open."""
    with path.open("w", encoding="utf-8") as file:
        for number in range(size):
            source = corpus[number % len(corpus)]
            # Without the number, copies would share a fingerprint and train as one.
            record: dict[str, object] = {"id": str(number), "title": source.title}
            record["text"] = f"{source.text}\nCopy {number // len(corpus)}."
            if number < size - reviews - LEFT_OPEN:
                record["labels"] = source.labels
            print(json.dumps(record, ensure_ascii=False), file=file)


def review(project: Project, corpus: Sequence[Document], size: int, reviews: int) -> None:
    """Log ten decisions on each unlabelled document, as Review would but many to a transaction."""
    chance = random.Random(0)
    numbers = iter(range(size - reviews - LEFT_OPEN, size - LEFT_OPEN))
    while some := list(islice(numbers, _REVIEWS_A_TRANSACTION)):
        with project.data.store.write(durable=False) as db:
            for number in some:
                ago = timedelta(minutes=size - number)
                log.append(db, *_events(number, corpus, datetime.now(UTC) - ago, chance))


def _events(
    number: int, corpus: Sequence[Document], when: datetime, chance: random.Random
) -> Iterator[Event]:
    right = corpus[number % len(corpus)].accepted
    verdicts = dict.fromkeys(right[: EVENTS_A_REVIEW - 1], "accept")
    for _ in range(10 * EVENTS_A_REVIEW):
        wrong = chance.choice(chance.choice(corpus).accepted)
        if len(verdicts) < EVENTS_A_REVIEW - 1 and wrong not in right:
            verdicts[wrong] = "reject"
    scores = {concept: round(chance.random(), 4) for concept in verdicts}
    decided: list[tuple[str, dict[str, object]]] = [
        (verdicts[concept], {"concept": concept, "score": score})
        for concept, score in scores.items()
    ]
    decided.append(("done", {"shown": [{"id": c, "score": s} for c, s in scores.items()]}))
    curator, time = f"curator {number % _CURATORS}", when.isoformat(timespec="milliseconds")
    for kind, payload in decided:
        yield Event(kind, str(number), curator, {**payload, "model": None, "release": 1}, time=time)
