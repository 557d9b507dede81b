"""Train the combined engine on a corpus, leave out one signal at a time, and print a table.

    python -m training.combined --data DIR --recipe cpu --without linear semantic tamlec

Each row's ranker is trained afresh, and drops no signal by itself. "Unseen" is R@5 among the
concepts that no finished document has, and "Half known" is RP@3 with every other label given.
"""

import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import nan
from pathlib import Path

from benchmarks.corpora import sample
from lmtc_assist.documents import Document, is_held_out
from lmtc_assist.evaluation.calibration import expected_error
from lmtc_assist.evaluation.metrics import mean_scores
from lmtc_assist.models.base import Model
from lmtc_assist.models.meta_lmtc import settings as meta_settings
from lmtc_assist.models.meta_lmtc import train as meta_lmtc
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.settings import from_table
from lmtc_assist.models.tamlec import settings as tamlec_settings
from lmtc_assist.models.tamlec import train as tamlec
from lmtc_assist.suggest import training
from lmtc_assist.suggest.engine import Request, Suggester
from lmtc_assist.suggest.knowledge import Knowledge
from lmtc_assist.suggest.opinions import META_LMTC, TAMLEC
from lmtc_assist.suggest.settings import Settings
from lmtc_assist.suggest.signals import Signals
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Indexed
from training.ablated import Friendless, Nameless, remember
from training.corpus import argument_parser, markdown_table, read_recipe

SIGNALS = ("names", "neighbours", "linear", "semantic", META_LMTC, TAMLEC, "ranker")
HEADER = ("Engine", "RP@5", "nDCG@5", "RP@10", "MAP", "Unseen", "Half known", "Calibration error")


class Ablation(training.Trainer):
    """Trains again and again, with the same linear trees and embeddings."""

    without: str | None = None

    def knowledge(self, documents: Sequence[Indexed] = ()) -> Knowledge:
        kind = {"names": Nameless, "neighbours": Friendless}.get(self.without or "", Knowledge)
        knowledge = kind(self.taxonomy, self.language)
        knowledge.teach(documents or self.indexed)
        return knowledge

    def signals(self, without_fold: int | None) -> Signals:
        if without_fold not in self._trained:
            self._trained[without_fold] = super().signals(without_fold)
        linear = None if self.without == "linear" else self._trained[without_fold].linear
        return Signals(self.taxonomy, linear, None if self.without == "semantic" else self.semantic)

    @cached_property
    def _trained(self) -> dict[int | None, Signals]:
        return {}


def measure(suggester: Suggester, documents: Sequence[Document], top: int) -> list[str]:
    def ranked(asked: Sequence[Document], among: Collection[str] | None = None) -> list[list[str]]:
        found = suggester.suggest(asked, Request(5, among, evidence=False))
        return [[suggestion.id for suggestion in listed] for listed in found]

    gold = [set(document.accepted) for document in documents]
    found = suggester.suggest(documents, Request(top, evidence=False))
    five, ten = (mean_scores(([s.id for s in own] for own in found), gold, k) for k in (5, 10))
    scores = [s.score for listed in found for s in listed]
    hits = [s.id in own for listed, own in zip(found, gold, strict=True) for s in listed]

    unseen = {c for c in suggester.knowledge.taxonomy.offered if not suggester.knowledge.seen(c)}
    some = [d for d in documents if not unseen.isdisjoint(d.accepted)]
    new = mean_scores(ranked(some, unseen), (unseen & set(d.accepted) for d in some), 5)
    begun = [replace(d, known=d.accepted[1::2]) for d in documents]
    rest = mean_scores(ranked(begun), (d.accepted[::2] for d in documents), 3)
    figures = (five["RP"], five["nDCG"], ten["RP"], five["MAP"], new.get("R", nan), rest["RP"])
    return [*(f"{100 * x:.1f}" for x in figures), f"{expected_error(scores, hits):.3f}"]


def train_models(
    taxonomy: Taxonomy, documents: Sequence[Document], language: str, recipe: str, run: Run
) -> dict[str, Model]:
    kept_back = training.reserved(documents)
    data = taxonomy, [d for d in documents if d.fingerprint not in kept_back], language
    first = from_table(meta_settings.Settings, read_recipe("meta_lmtc", recipe))
    second = from_table(tamlec_settings.Settings, read_recipe("tamlec", recipe))
    return {META_LMTC: meta_lmtc.train(*data, first, run), TAMLEC: tamlec.train(*data, second, run)}


def engines(
    trainer: Ablation, models: dict[str, Model], finished: Sequence[Indexed], without: Sequence[str]
) -> Iterator[tuple[str, Suggester]]:
    yield "Untrained", Suggester(trainer.knowledge(finished))
    for signal in (None, *without):
        trainer.without = signal
        fewer = {name: model for name, model in models.items() if name != signal}
        ranker = None if signal == "ranker" else trainer.train(fewer)
        name = f"Without {signal}" if signal else "Combined"
        yield name, Suggester(trainer.knowledge(finished), fewer, ranker)


def main() -> None:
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
    args = parser.parse_args()
    finished = sample(args.data.split(args.train), args.finished, seed=0)
    scored = sample(args.data.split(args.score), args.scored, seed=0)
    indexed = [Indexed.of(document, args.language) for document in finished]
    run = Run(cache=args.cache, note=lambda note: print(note, file=sys.stderr))
    settings = from_table(Settings, read_recipe("ranker", args.recipe) | {"prune": False})
    if args.documents:  # Each is read as far as before.
        characters = settings.text_characters * args.documents // settings.documents
        settings = replace(settings, documents=args.documents, text_characters=characters)
    data = args.data.taxonomy, [d for d in finished if not is_held_out(d.text)], args.language
    models = {} if args.recipe == "quick" else train_models(*data, args.recipe, run)
    trainer = Ablation(*data, settings, run, indexed)
    remember(trainer.semantic, models.values())
    rows = []
    for name, engine in engines(trainer, models, indexed, args.without):
        rows.append([name, *measure(engine, scored, args.top)])
        print(*rows[-1], file=sys.stderr)
    print(markdown_table(HEADER, rows))


if __name__ == "__main__":
    main()
