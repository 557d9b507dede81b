"""Train the combined engine on a corpus, leave out one signal at a time, and print a table.

    python -m training.combined --data DIR --recipe cpu --without linear semantic tamlec

The first row is the untrained engine. Names and neighbours cannot be left out: they make the
score that the ranker corrects. Calibration error is over suggestions scored 0.1 or more.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lmtc_assist.documents import Document, fingerprint, is_held_out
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
from lmtc_assist.text import Indexed
from training.corpus import argument_parser, markdown_table, read_recipe

SIGNALS = ("ranker", "linear", "semantic", META_LMTC, TAMLEC)
HEADER = ("Engine", "RP@5", "nDCG@5", "RP@10", "MAP", "Calibration error")
_BOILERPLATE_SAMPLE = 2_000


def calibration_error(scores: np.ndarray, hits: np.ndarray) -> float:
    """Expected calibration error, in bins a tenth wide."""
    shown = scores >= 0.1
    bins = np.minimum((10 * scores[shown]).astype(int), 9)
    return np.abs(np.bincount(bins, (scores - hits)[shown])).sum() / max(shown.sum(), 1)


def measure(suggester: Suggester, documents: Sequence[Document], top: int) -> list[str]:
    found = suggester.suggest(documents, Request(top, evidence=False))
    rankings = [[suggestion.id for suggestion in listed] for listed in found]
    gold = [set(document.accepted) for document in documents]
    five, ten = (mean_scores(rankings, gold, k) for k in (5, 10))
    pairs = [
        (s.score, s.id in own) for listed, own in zip(found, gold, strict=True) for s in listed
    ]
    figures = (five["RP"], five["nDCG"], ten["RP"], five["MAP"])
    return [*(f"{100 * x:.1f}" for x in figures), f"{calibration_error(*np.array(pairs).T):.3f}"]


def train_models(
    knowledge: Knowledge, documents: Sequence[Document], recipe: str, run: Run
) -> dict[str, Model]:
    kept_back = training.reserved(documents)
    learned = [d for d in documents if fingerprint(d.text) not in kept_back]
    data = knowledge.taxonomy, learned, knowledge.language
    first = from_table(meta_settings.Settings, read_recipe("meta_lmtc", recipe))
    second = from_table(tamlec_settings.Settings, read_recipe("tamlec", recipe))
    return {META_LMTC: meta_lmtc.train(*data, first, run), TAMLEC: tamlec.train(*data, second, run)}


def engines(
    knowledge: Knowledge,
    documents: Sequence[Document],
    recipe: str,
    without: Sequence[str],
    run: Run,
) -> Iterator[tuple[str, Suggester]]:
    yield "Untrained", Suggester(knowledge)
    settings = from_table(training.Settings, read_recipe("ranker", recipe))
    models = {} if recipe == "quick" else train_models(knowledge, documents, recipe, run)
    for signal in (None, *without):
        fewer = {name: model for name, model in models.items() if name != signal}
        chosen = replace(settings, linear=False) if signal == "linear" else settings
        if signal == "semantic":
            chosen = replace(settings, encoder="", multilingual_encoder="")
        data = knowledge.taxonomy, documents, knowledge.language
        ranker = None if signal == "ranker" else training.train(*data, chosen, run, fewer)
        yield f"Without {signal}" if signal else "Combined", Suggester(knowledge, fewer, ranker)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--recipe", default="cpu")
    parser.add_argument("--without", nargs="*", choices=SIGNALS, default=[])
    parser.add_argument("--language", default="en")
    parser.add_argument("--train", default="train", help="the split to learn from")
    parser.add_argument("--score", default="dev", help="the split to score")
    parser.add_argument("--finished", type=int, help="learn from only the first so many")
    parser.add_argument("--scored", type=int, help="score only the first so many")
    parser.add_argument("--top", type=int, default=100, help="how far MAP looks")
    parser.add_argument("--cache", type=Path, help="a folder for the labels' embeddings")
    args = parser.parse_args()
    finished = args.data.split(args.train)[: args.finished]
    scored = args.data.split(args.score)[: args.scored]
    knowledge = Knowledge(args.data.taxonomy, args.language)
    indexed = [Indexed.of(document, args.language) for document in finished]
    knowledge.learn(indexed)
    knowledge.learn_boilerplate([d.terms for d in indexed[-_BOILERPLATE_SAMPLE:]])
    run = Run(cache=args.cache, note=lambda note: print(note, file=sys.stderr))
    learned = [document for document in finished if not is_held_out(document.text)]
    tried = engines(knowledge, learned, args.recipe, args.without, run)
    print(markdown_table(HEADER, ([name, *measure(e, scored, args.top)] for name, e in tried)))


if __name__ == "__main__":
    main()
