"""Score a new version, and the one that it started from, on the held-out documents."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from statistics import fmean
from typing import Any

from lmtc_assist.documents import Document, fingerprint
from lmtc_assist.errors import UserError
from lmtc_assist.evaluation.groups import GROUPS, use_of
from lmtc_assist.evaluation.metrics import mean_scores, score_ranking
from lmtc_assist.jobs import checksums
from lmtc_assist.jobs.comparison import compare
from lmtc_assist.jobs.folder import read_json
from lmtc_assist.jobs.snapshot import Snapshot
from lmtc_assist.jobs.worker.inputs import Inputs
from lmtc_assist.models.base import Model, Progress
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest.bulk import rank_all
from lmtc_assist.suggest.engine import COMBINED, Request, Suggester, engine_titles
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.version import MANIFEST, SCORES, load_version
from lmtc_assist.taxonomy import find_tasks

Rankings = dict[str, list[str]]
"""Concept ids, best first, by the fingerprint of a held-out document."""
Gold = Mapping[str, Collection[str]]

_MOST = 1_000
_MOST_FOR_ONE_MODEL = 250
"""Its figures are for information. Only the combined engine's decide an activation."""
_MOST_FOR_AN_ADAPTATION = 100
"""Scoring takes most of its time, and it leaves the scores outside its task as they were."""
_LISTED, _LISTED_BY_ONE_MODEL = 50, 20
_K = 5
_GROUP_K = 10
_SHOWN = 3


def score(inputs: Inputs, run: Run) -> tuple[dict[str, Any], dict[str, dict[str, float]]]:
    """The version's metrics, and by engine each document's nDCG@5, for later comparisons."""
    data, adapted = inputs.snapshot, inputs.order.task
    offered = set(data.taxonomy.offered)
    tasks = {t.root: t.concepts for t in find_tasks(data.taxonomy, data.origin.task_level)}
    # In the order of their fingerprints, so that successive versions take much the same sample.
    gold = {key: offered.intersection(d.accepted) for key, d in sorted(data.held_out.items())}
    gold = {key: labels for key, labels in gold.items() if labels}
    most = _MOST if adapted is None else _MOST_FOR_AN_ADAPTATION
    sample = list(gold)[:most]
    own = [] if adapted is None else [key for key in gold if gold[key] & tasks[adapted]][:most]
    documents = {key: data.held_out[key] for key in sample + own}

    index = _index(data)
    new = load_version(inputs.version, index, str(run.device), ready=inputs.loaded)
    few = documents if adapted else {key: documents[key] for key in sample[:_MOST_FOR_ONE_MODEL]}
    kept = inputs.kept.intersection(new.engines)  # The starting version has their figures.
    after = {
        e: _rank(new, e, documents if e == COMBINED else few, "the new version", run)
        for e in new.engines
        if e not in kept
    }
    if adapted is None and (only := inputs.order.only) and only not in new.ranker.signals:
        run.note(
            f"The ranker gives {engine_titles()[only]}'s network no weight, so the combined engine "
            "is much as before. A full training judges it again."
        )
    cross_validated = new.ranker.first is not None and inputs.order.only is None
    shared = {name: new.model(name) for name in kept.intersection(new.ranker.signals)}
    del new
    inputs.loaded.clear()
    old, against = _starting(inputs, index, run, shared)
    compared = [e for e in old.engines if e == COMBINED or (own and e == inputs.order.only)]
    asked = {e: documents if e == COMBINED else {k: documents[k] for k in own} for e in compared}
    before = {e: _rank(old, e, asked[e], "the starting version", run) for e in compared}

    seen = Counter(concept for document in data.training for concept in document.accepted)
    sampled = {key: gold[key] for key in sample}
    scores = {engine: _by_document(rankings, sampled) for engine, rankings in after.items()}
    gate = compare(_by_document(before[COMBINED], sampled), scores[COMBINED])
    metrics: dict[str, Any] = {
        "documents": len(sample),
        "engines": {
            engine: _metrics(rankings, {k: sampled[k] for k in sample if k in rankings}, seen)
            | {"tasks": {root: _in_task(rankings, gold, tasks[root]) for root in tasks}}
            for engine, rankings in after.items()
        },
        "before": mean_scores((before[COMBINED][key] for key in sample), sampled.values(), _K),
        "gate": gate and asdict(gate),
        "against": against,
        "cross_validated": sum(d.done for d in data.training) if cross_validated else 0,
    }
    for engine in sorted(kept):
        metrics["engines"][engine] = _earlier(inputs, MANIFEST)["metrics"]["engines"][engine]
        scores[engine] = _earlier(inputs, SCORES)[engine]
    if adapted is not None:
        metrics["adaptation"] = {
            when: {e: _in_task(by_engine[e], gold, tasks[adapted]) for e in compared}
            for when, by_engine in (("before", before), ("after", after))
        }
        metrics["adaptation"]["lists"] = [
            {
                "text": documents[key].fingerprint,
                "labels": sorted(gold[key]),
                "before": before[COMBINED][key][:_GROUP_K],
                "after": after[COMBINED][key][:_GROUP_K],
            }
            for key in own[:_SHOWN]
        ]
    return metrics, scores


def _metrics(rankings: Rankings, gold: Gold, seen: Counter[str]) -> dict[str, Any]:
    return {
        "documents": len(gold),
        "overall": mean_scores((rankings[key] for key in gold), gold.values(), _K),
        "groups": _by_group(rankings, gold, seen),
    }


def _earlier(inputs: Inputs, file: str) -> dict[str, Any]:
    return read_json(inputs.base / file) if inputs.base else {}


def _index(data: Snapshot) -> CorpusIndex:
    """Without the held-out fold, so that it is hidden from neighbours and frequencies alike."""
    index = data.empty_index()
    index.teach(data.indexed)
    return index


def _starting(
    inputs: Inputs, index: CorpusIndex, run: Run, ready: Mapping[str, Model]
) -> tuple[Suggester, str | None]:
    try:
        if inputs.base:
            checksums.verify(inputs.base)
            return load_version(inputs.base, index, str(run.device), ready=ready), inputs.base.name
    except UserError as error:  # Training again is how a damaged version is replaced.
        run.note(f"{error} The new version was compared with having no model.")
    return load_version(None, index), None


def _rank(
    suggester: Suggester, engine: str, documents: Mapping[str, Document], whose: str, run: Run
) -> Rankings:
    blank = [replace(d, labels=None, known=(), rejected=()) for d in documents.values()]
    request = Request(
        _LISTED if engine == COMBINED else _LISTED_BY_ONE_MODEL, engine=engine, evidence=False
    )
    lists: list[list[str]] = []
    rank = partial(suggester.suggest, request=request)
    for _, found in rank_all(rank, blank, run.helpers(len(blank))):
        lists.append([suggestion.id for suggestion in found])
        run.report(Progress(f"Scoring {whose} ({engine})", len(lists), len(blank)))
    return dict(zip(documents, lists, strict=True))


def _by_document(rankings: Rankings, gold: Gold) -> dict[str, float]:
    """A document whose labels were corrected since counts as another."""
    return {
        fingerprint(f"{key} {sorted(labels)}"): score_ranking(rankings[key], labels, _K)["nDCG"]
        for key, labels in gold.items()
        if key in rankings
    }


def _by_group(rankings: Rankings, gold: Gold, seen: Counter[str]) -> dict[str, Any]:
    """The share of each group's labels among the first ten suggestions of any group."""
    found: dict[str, list[bool]] = {group: [] for group in GROUPS}
    for key, labels in gold.items():
        for label in labels:
            found[use_of(seen[label])].append(label in rankings[key][:_GROUP_K])
    return {group: {"labels": len(hits), "recall": _mean(hits)} for group, hits in found.items()}


def _in_task(rankings: Rankings, gold: Gold, members: frozenset[str]) -> dict[str, Any]:
    """Over the documents with a label in a task.

    `accuracy` is how often the first suggestion within the task is right; `recall` is the share
    of their labels in the task that are among the first five suggestions of any task.
    """
    right: list[bool] = []
    found: list[bool] = []
    for key, ranked in rankings.items():
        if labels := members.intersection(gold[key]):
            right.append(next((c for c in ranked if c in members), None) in labels)
            found.extend(label in ranked[:_K] for label in labels)
    return {"documents": len(right), "accuracy": _mean(right), "recall": _mean(found)}


def _mean(hits: Sequence[bool]) -> float | None:
    return fmean(hits) if hits else None
