"""Train the ranker out of sample, and keep it only if it beats the fixed weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.documents import FOLDS, HELD_OUT_FOLD, Document, fingerprint, fold
from lmtc_assist.errors import ModelUnavailableError
from lmtc_assist.models.base import Model, Progress
from lmtc_assist.models.settings import require_range
from lmtc_assist.suggest import boosting, opinions
from lmtc_assist.suggest.boosting import Examples, Trees
from lmtc_assist.suggest.candidates import Case
from lmtc_assist.suggest.examples import Collector, moments
from lmtc_assist.suggest.knowledge import Knowledge
from lmtc_assist.suggest.linear import LinearTree
from lmtc_assist.suggest.ranker import Ranker, log_odds, second_features
from lmtc_assist.suggest.semantic import Semantic
from lmtc_assist.suggest.signals import Signals
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Indexed
from lmtc_assist.threads import usable_cores

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

READING, LINEAR = "Reading documents for the ranker", "Training the linear model"
SCORING, BOOSTING = "Scoring documents out of sample", "Training the ranker"
FEWEST_DOCUMENTS = 15

_FOLDS = [number for number in range(FOLDS) if number != HELD_OUT_FOLD]
_SMALLEST_SLICE, _LARGEST_SLICE = 30, 1_200
_BATCH = 32
_LACKING_EVERY = 32
_LONGEST_READ = 4_000
_CANDIDATES_IN_ALL = 250_000
_RISING = {
    *("lexical", "linear", "ridge", "vote", "vote_broad", "vote_agreeing", "cover", "own"),
    *("semantic", "semantic_whole", "semantic_opening", "text_precision", "title_precision"),
    *("follows_known", "follows_known_most", "needs_known", "follows_all", "branch_share"),
}
"""More of these never lowers a score, which keeps a small project from learning noise."""


@dataclass(frozen=True)
class Settings:
    """Everything that a ranker's recipe can set."""

    linear: bool = True
    encoder: str = ""
    """The hub name or folder of a sentence encoder for English. Empty for no semantic signal."""
    multilingual_encoder: str = ""
    """The same for every other language."""
    name_characters: int = 600_000
    """How much of the labels to embed in all, broadest concepts first."""
    text_characters: int = 1_200_000
    """How much of the ranker's documents to embed in all. It sets how far each is read."""
    documents: int = 4_000
    """Whole folds are scored until the ranker has this many documents."""
    candidates: int = 18
    """How many concepts to weigh for each label that a document has on average."""
    trees: int = 300
    leaves: int = 31
    rate: float = 0.07

    def __post_init__(self) -> None:
        require_range(self, "name_characters text_characters documents candidates trees", 1)
        require_range(self, "leaves", 2, 1_024)
        require_range(self, "rate", 1e-3, 1)


def reserved(documents: Sequence[Document]) -> set[str]:
    """The fingerprints of the texts that neural models must not learn, so as to be judged."""
    marks = {fingerprint(document.text) for document in documents if document.done}
    first = sorted(mark for mark in marks if fold(mark) == _FOLDS[0])
    return set(first[:_LARGEST_SLICE]) if len(first) >= _SMALLEST_SLICE else set()


def train(
    taxonomy: Taxonomy,
    documents: Sequence[Document],
    language: str,
    settings: Settings,
    run: "Run",
    models: Mapping[str, Model] | None = None,
    counted: Sequence[Indexed] = (),
) -> Ranker | None:
    """None, with a note, where the fixed weights should stay. The held-out fold is not read.

    `models` must not have learned the texts that `reserved` names for these documents.
    `counted` spares counting the terms of those documents again.
    """
    texts = {fingerprint(document.text): document for document in documents if document.done}
    marks = sorted((m for m in texts if fold(m) != HELD_OUT_FOLD), key=lambda m: (fold(m), m))
    if len(marks) < FEWEST_DOCUMENTS or not taxonomy.offered:
        run.note("There are too few finished documents for a ranker, so fixed weights are used.")
        return None
    finished, indexed = [texts[mark] for mark in marks], []
    ready = {document.id: document for document in counted}
    for number, document in enumerate(finished):
        if number % 500 == 0:
            run.report(Progress(READING, number, len(finished)))
        indexed.append(ready.get(document.id) or Indexed.of(document, language))
    last = fold(marks[min(settings.documents, len(marks)) - 1])
    scored = finished[: sum(fold(mark) <= last for mark in marks)]
    if settings.linear and not LinearTree.can_train():
        run.note("The package omikuji is not installed, so the linear signal is left out.")
        settings = replace(settings, linear=False)
    semantic = _semantic(taxonomy, language, len(scored), settings, run)
    judged = len(reserved(finished)) if models else 0
    models = models if models and judged else {}
    depth = int(settings.candidates * np.clip(fmean(len(d.accepted) for d in indexed), 4, 14))

    knowledge = Knowledge(taxonomy, language)
    knowledge.learn(indexed)
    knowledge.learn_boilerplate([d.terms for d in indexed[:2_000]])
    # A small project can afford to learn how to order the far end of a long list too.
    deep = int(np.clip(_CANDIDATES_IN_ALL // len(scored), depth, 1_000))
    collector = Collector(deep, run.random(SCORING))
    for number in sorted({fold(mark) for mark in marks[: len(scored)]}):
        run.report(Progress(SCORING, collector.documents, len(scored)))
        linear = _linear([d for d in indexed if fold(d.fingerprint) != number], settings)
        own = [d for d, mark in zip(scored, marks, strict=False) if fold(mark) == number]
        signals = Signals(taxonomy, linear, semantic)
        _score(knowledge, own, signals, models, judged, collector, len(scored), run)
    del knowledge, linear, signals

    stages = _boost(collector, list(models), judged, settings, run)
    if stages is None:
        run.note("A ranker did no better in cross-validation, so fixed weights are used.")
        return None
    run.report(Progress(LINEAR, 0, 1))
    signals = Signals(taxonomy, _linear(indexed, settings), semantic)
    return Ranker(signals, depth, *stages, tuple(models))


def _linear(documents: Sequence[Indexed], settings: Settings) -> LinearTree | None:
    if not settings.linear:
        return None
    return LinearTree.train(documents, usable_cores())


def _semantic(
    taxonomy: Taxonomy, language: str, documents: int, settings: Settings, run: "Run"
) -> Semantic | None:
    english = language.lower().replace("_", "-").split("-")[0] in ("en", "english")
    if not (encoder := settings.encoder if english else settings.multilingual_encoder):
        return None
    characters = min(settings.text_characters // documents, _LONGEST_READ)
    try:
        return Semantic.build(taxonomy, encoder, settings.name_characters, characters, run)
    except ModelUnavailableError as error:
        run.note(f"{error} The other signals carry on without it.")
        return None


def _score(
    knowledge: Knowledge,
    documents: Sequence[Document],
    signals: Signals,
    models: Mapping[str, Model],
    judged: int,
    collector: Collector,
    total: int,
    run: "Run",
) -> None:
    """Collect one fold. The models are asked about the first `judged` documents of all.

    The counts hide the whole fold: leaving out one document would lower them by exactly its own
    labels, and trees learn to read that.
    """
    taxonomy, number = knowledge.taxonomy, fold(fingerprint(documents[0].text))
    visible = knowledge.precedents.visible(lambda d: fold(d.fingerprint) == number)
    # A few documents do without the trained signals, as on a machine that lacks their packages.
    lacking = {0: Signals(taxonomy, signals.linear, None), 1: Signals(taxonomy, None, None)}
    for start in range(0, len(documents), _BATCH):
        run.report(Progress(SCORING, collector.documents, total))
        batch, random = documents[start : start + _BATCH], run.random(SCORING, collector.documents)
        readings = [knowledge.read(document) for document in batch]
        terms = [reading.terms for reading in readings]
        clues = signals.read(batch, terms)
        for place, ordinal in enumerate(
            range(collector.documents, collector.documents + len(batch))
        ):
            if ordinal >= judged and (fewer := lacking.get(ordinal % _LACKING_EVERY)):
                (clues[place],) = fewer.read([batch[place]], [terms[place]])
        states = [moments(document, taxonomy, random) for document in batch]
        asked = max(0, judged - collector.documents)
        heard = iter(_ask(models, batch[:asked], states[:asked]))
        for document, reading, clue, own in zip(batch, readings, clues, states, strict=True):
            neighbours = knowledge.nearest(document, reading)
            case = Case(knowledge, document, reading, clue, neighbours, visible)
            collector.add(case, own, [next(heard, {}) for _ in own])


def _ask(
    models: Mapping[str, Model], documents: Sequence[Document], states: Sequence[list[Document]]
) -> list[opinions.Opinions]:
    first = opinions.consult(models, documents) if documents else []
    repeated = [said for said, own in zip(first, states, strict=True) for _ in own]
    return opinions.reconsider(models, [state for own in states for state in own], repeated)


def _boost(
    collector: Collector, models: list[str], judged: int, settings: Settings, run: "Run"
) -> tuple[Trees, Trees | None] | None:
    if (collected := collector.finish()) is None:
        return None
    examples, scores = collected
    parts = _parts(examples)
    if parts[0].all():  # Only the first few documents had any candidate.
        return None
    first, odds = _fit(examples, parts, settings, run)
    if not examples.improved(log_odds(scores["untrained"]), odds):
        return None
    if not models:
        return first, None

    rows = examples.document < judged
    column = {
        name: examples.table[rows, examples.names.index(name)] for name in ("frequency", "known")
    }
    heard = {name: scores.get(name, np.empty(0)) for name in models}
    features = second_features(odds[rows], column["frequency"], column["known"], heard)
    table = boosting.stack(features, list(features), rows.sum())
    same = (examples.document[rows], examples.list_number[rows])
    sliced = Examples(
        list(features), table, examples.hit[rows], examples.weight[rows], odds[rows], *same
    )
    parts = [sliced.document % 4 == part for part in np.unique(sliced.document % 4)]
    if len(parts) > 1 and sliced.hit.any():
        second, better = _fit(sliced, parts, replace(settings, leaves=6), run)
        if sliced.improved(sliced.odds, better):
            return first, second
    run.note("The neural models added nothing to the ranker here, so it gives them no weight.")
    return first, None


def _parts(examples: Examples) -> list[NDArray[np.bool_]]:
    """The rows to leave out in turn. A large project needs one part, with the reserved texts."""
    documents = examples.document[-1] + 1
    if documents >= 3 * _LARGEST_SLICE:
        return [examples.document < _LARGEST_SLICE]
    part = examples.document * 3 // documents
    return [part == number for number in np.unique(part)]


def _fit(
    examples: Examples, parts: list[NDArray[np.bool_]], settings: Settings, run: "Run"
) -> tuple[Trees, NDArray[np.float64]]:
    hits = int(examples.hit.sum())
    options: dict[str, Any] = {
        "num_leaves": int(np.clip(hits // 250, min(4, settings.leaves), settings.leaves)),
        "learning_rate": settings.rate,
        "min_data_in_leaf": int(np.clip(hits // 20, 10, 100)),
        "lambda_l2": 20,
        "max_delta_step": 2,
        "feature_fraction": 0.3 if len(examples.names) > 20 else 1,
        "max_bin": 63,
        "monotone_constraints": [int(name in _RISING) for name in examples.names],
        "num_threads": usable_cores(),
        "seed": run.seed % 2**31,
    }

    def report(tree: int) -> None:
        run.report(Progress(BOOSTING, tree + 1, settings.trees))

    return boosting.fit(examples, parts, options, settings.trees, report)
