"""Train the combined engine on a corpus, leave out one signal at a time, and print a table.

    python -m training.combined --data DIR --recipe cpu --without linear semantic tamlec

Each row's ranker is trained afresh, and drops no signal by itself. "Few-shot" is R@5 among the
concepts that 1 to 49 finished documents have, and "Unseen" among those that none has. "Half known"
is RP@3 with every other label given.
"""

import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import nan
from pathlib import Path
from typing import Any

from lmtc_assist.documents import Document, is_held_out
from lmtc_assist.evaluation.calibration import expected_error
from lmtc_assist.evaluation.groups import FREQUENT
from lmtc_assist.evaluation.metrics import mean_scores
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.settings import from_table
from lmtc_assist.suggest.engine import Request, Suggester
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.pipeline import untrained_ranker
from lmtc_assist.suggest.signals import Signal, neural_models
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.suggest.training.trainer import Trainer, reserved
from lmtc_assist.suggest.version import Ranking
from lmtc_assist.text import Indexed, as_example
from training.ablated import WithoutNames, WithoutNeighbours
from training.corpus import argument_parser, markdown_table, read_recipe
from training.samples import sample

SIGNALS = ("names", "neighbours", "linear", "semantic", *neural_models(), "ranker")
HEADER = (
    *("Engine", "RP@5", "nDCG@5", "RP@10", "MAP"),
    *("Few-shot", "Unseen", "Half known", "Calibration error"),
)

_INDEXES = {"names": WithoutNames, "neighbours": WithoutNeighbours}
_LEFT_OUT: dict[str, dict[str, Any]] = {
    "linear": {"linear": False},
    "semantic": {"encoder": "", "multilingual_encoder": ""},
}


def measure(suggester: Suggester, documents: Sequence[Document], top: int) -> list[str]:
    def ranked(asked: Sequence[Document], among: Collection[str] | None = None) -> list[list[str]]:
        found = suggester.suggest(asked, Request(5, among, evidence=False))
        return [[suggestion.id for suggestion in listed] for listed in found]

    def recall(counts: range) -> float:
        group = {c for c in suggester.index.taxonomy.offered if suggester.index.seen(c) in counts}
        some = [d for d in documents if not group.isdisjoint(d.accepted)]
        golds = (group & set(d.accepted) for d in some)
        return mean_scores(ranked(some, group), golds, 5).get("R", nan)

    gold = [set(document.accepted) for document in documents]
    found = suggester.suggest(documents, Request(top, evidence=False))
    five, ten = (mean_scores(([s.id for s in own] for own in found), gold, k) for k in (5, 10))
    scores = [s.score for listed in found for s in listed]
    hits = [s.id in own for listed, own in zip(found, gold, strict=True) for s in listed]

    few, unseen = recall(range(1, FREQUENT)), recall(range(1))
    begun = [replace(d, known=d.accepted[1::2]) for d in documents]
    rest = mean_scores(ranked(begun), (d.accepted[::2] for d in documents), 3)
    figures = (five["RP"], five["nDCG"], ten["RP"], five["MAP"], few, unseen, rest["RP"])
    return [*(f"{100 * x:.1f}" for x in figures), f"{expected_error(scores, hits):.3f}"]


def train_models(data: TrainingSet, recipe: str) -> list[Signal]:
    kept_back = reserved(data.documents)
    data = replace(data, documents=[d for d in data.documents if d.fingerprint not in kept_back])
    models = []
    for name, kind in neural_models().items():
        settings: Any = from_table(kind.settings, read_recipe(name.replace("-", "_"), recipe))
        models.append(kind.fit(replace(data, settings=settings)))
    return [model for model in models if model]


def engines(
    data: TrainingSet, models: Sequence[Signal], finished: Sequence[Indexed], without: Sequence[str]
) -> Iterator[tuple[str, Suggester]]:
    data.index.teach(finished)
    yield "Untrained", Suggester(data.index)
    for signal in ("", *without):
        index = _INDEXES.get(signal, CorpusIndex)(data.index.taxonomy, data.index.language)
        fewer = [model for model in models if model.name != signal]
        ranking = Ranking(untrained_ranker())
        if signal != "ranker":
            settings = replace(data.settings, **_LEFT_OUT.get(signal, {}))
            ranking = Trainer(index, data.documents, settings, data.run, finished).train(fewer)
        index.teach(finished)
        name = f"Without {signal}" if signal else "Combined"
        yield name, Suggester(index, ranking.ranker, [*ranking.signals, *fewer])


def main(words: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--recipe", default="cpu")
    parser.add_argument("--without", nargs="*", choices=SIGNALS, default=[])
    parser.add_argument("--language", default="en")
    parser.add_argument("--train", default="train", help="the split to learn from")
    parser.add_argument("--score", default="dev", help="the split to score")
    parser.add_argument("--finished", type=int, help="learn from a sample of so many")
    parser.add_argument("--scored", type=int, help="score a sample of so many")
    parser.add_argument("--documents", type=int, help="in place of the recipe's, for the ranker")
    parser.add_argument("--top", type=int, default=20, help="how far MAP looks")
    parser.add_argument("--cache", type=Path, help="a folder for the labels' embeddings")
    args = parser.parse_args(words)
    finished = sample(args.data.split(args.train), args.finished, seed=0)
    scored = sample(args.data.split(args.score), args.scored, seed=0)
    indexed = [as_example(document, args.language) for document in finished]
    run = Run(cache=args.cache, note=lambda note: print(note, file=sys.stderr))
    settings = from_table(Settings, read_recipe("ranker", args.recipe) | {"prune": False})
    if args.documents:  # Each is read as far as before.
        characters = settings.text_characters * args.documents // settings.documents
        settings = replace(settings, documents=args.documents, text_characters=characters)
    learned = [d for d in finished if not is_held_out(d.text)]
    data = TrainingSet(CorpusIndex(args.data.taxonomy, args.language), learned, [], settings, run)
    models = [] if args.recipe == "quick" else train_models(data, args.recipe)
    rows = []
    for name, engine in engines(data, models, indexed, args.without):
        rows.append([name, *measure(engine, scored, args.top)])
        print(*rows[-1], file=sys.stderr)
    print(markdown_table(HEADER, rows))


if __name__ == "__main__":
    main()
