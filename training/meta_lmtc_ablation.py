"""What the meta phase adds: each way of sampling episodes against none, at equal steps.

    python -m training.meta_lmtc_ablation --data DIR --recipe paper-zagru --set "max_tokens = 64"

Half of the dev sample chooses each variant's rates, with the first seed. The other half is scored.
"""

import math
import sys
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from statistics import fmean, harmonic_mean, stdev
from typing import Any, NamedTuple

import numpy as np
import torch

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.evaluation.groups import FREQUENT
from lmtc_assist.evaluation.metrics import mean_scores
from lmtc_assist.models.base import Model
from lmtc_assist.models.meta_lmtc.gradients import accumulate
from lmtc_assist.models.meta_lmtc.model import MetaLmtc
from lmtc_assist.models.meta_lmtc.sampling import Batch
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.meta_lmtc.train import train
from lmtc_assist.models.runtime import Run, pick_device
from lmtc_assist.models.settings import from_table
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import analyze
from training.corpus import argument_parser, markdown_table, read_recipe
from training.samples import positive, sample

VARIANTS: dict[str, dict[str, Any]] = {
    "no meta phase": {"meta": "none"},
    "SIMPLE-EXT": {"meta": "simple-ext"},
    "mixed": {"meta": "meta-lmtc"},
    "p = 0": {"meta": "meta-lmtc", "instance_share": 0.0},
    "p = 1": {"meta": "meta-lmtc", "instance_share": 1.0},
}
HEADER = (
    *("Episodes", "Rate", "RP@5", "Frequent", "Few-shot", "Zero-shot", "Harmonic"),
    *("Correction rate", "Before corrections", "Gain"),
)
K = 5

_CORRECTED_CONCEPTS, _CORRECTION_STEPS = 32, 3
_RARE = 2
_CORRECTION_RATES = (0.1, 0.3, 1, 3, 10)
"""Multiples of the recipe's inner rate."""


class Corrections(NamedTuple):
    support: list[Document]
    """One finished document for each of some rare concepts."""
    query: list[Document]
    """The other documents that have any of those concepts."""


def at_equal_steps(settings: Settings, variant: str, documents: int) -> Settings:
    """Without a meta phase, fine-tuning takes that phase's steps too."""
    steps = max(settings.epochs * math.ceil(documents / settings.batch_size), settings.min_steps)
    settings = replace(settings, **VARIANTS[variant])
    return replace(settings, min_steps=steps + settings.meta_steps * (settings.meta == "none"))


def label_groups(training: Sequence[Document], dev: Sequence[Document]) -> list[set[str]]:
    """The paper's frequent, few-shot and zero-shot groups, by the documents really trained on."""
    counts = Counter(label for document in training for label in document.accepted)
    return [
        {label for label, count in counts.items() if count >= FREQUENT},
        {label for label, count in counts.items() if count < FREQUENT},
        {label for document in dev for label in document.accepted if label not in counts},
    ]


def measure(model: Model, dev: Sequence[Document], among: Collection[str] | None = None) -> float:
    """RP overall. For a group, R with only its labels ranked, over the documents that have one."""
    golds = [{x for x in d.accepted if among is None or x in among} for d in dev]
    rankings = model.rank([d for d, gold in zip(dev, golds, strict=True) if gold], K, among)
    scores = mean_scores(([s.id for s in r] for r in rankings), filter(None, golds), K)
    return 100 * scores.get("RP" if among is None else "R", math.nan)


def corrections(training: Sequence[Document], dev: Sequence[Document]) -> Corrections:
    """For the concepts that dev has most often, of those that training hardly has."""
    trained = Counter(label for document in training for label in document.accepted)
    rare = Counter(label for d in dev for label in d.accepted if trained[label] <= _RARE)
    concepts = {label for label, _ in rare.most_common(_CORRECTED_CONCEPTS)}
    firsts = {next(n for n, d in enumerate(dev) if label in d.accepted) for label in concepts}
    query = [d for n, d in enumerate(dev) if n not in firsts and concepts.intersection(d.accepted)]
    return Corrections([dev[n] for n in sorted(firsts)], query)


def corrected(model: MetaLmtc, documents: Sequence[Document], rate: float, run: Run) -> MetaLmtc:
    """A copy of the model, after a few steps of Equation 1 on finished documents."""
    if not documents:
        return model
    space = model.space
    network = deepcopy(model.network, {id(space): space})
    terms = [analyze(document, space.language).terms for document in documents]
    labels = space.matrix([document.accepted for document in documents])
    concepts = np.union1d(space.find(model.statistics["seen"]), labels.indices)
    targets = labels[:, concepts].toarray()
    weights = np.full_like(targets, 1 / len(documents))
    offsets = model.offsets(terms)[:, concepts].astype(np.float32)
    batch = Batch(network.read(documents, terms), concepts, targets, weights, offsets, 0)
    optimizer = torch.optim.SGD(network.parameters(), rate)
    with torch.backends.cudnn.flags(enabled=False):  # Its GRU has no gradient in eval mode.
        for _ in range(_CORRECTION_STEPS):
            accumulate(network, batch.by_documents(model.settings.documents_at_once), run)
            optimizer.step()
            optimizer.zero_grad()
    return MetaLmtc(network, model.statistics, model.semantic)


def figures(
    model: MetaLmtc, training: Sequence[Document], dev: Sequence[Document], rate: float, run: Run
) -> list[float]:
    """Overall, for each group, their harmonic mean, and before and from corrections at a rate."""
    groups = [measure(model, dev, group) for group in label_groups(training, dev)]
    harmonic = harmonic_mean([group for group in groups if not math.isnan(group)])
    support, query = corrections(training, dev)
    before, after = (measure(m, query) for m in (model, corrected(model, support, rate, run)))
    return [measure(model, dev), *groups, harmonic, before, after - before]


def tuned(
    taxonomy: Taxonomy,
    training: Sequence[Document],
    dev: Sequence[Document],
    language: str,
    candidates: Sequence[Settings],
    run: Run,
) -> tuple[MetaLmtc, float]:
    """The candidate with the best RP, and the rate at which it gains most from corrections."""
    models = (train(taxonomy, training, language, settings, run) for settings in candidates)
    model = max(models, key=lambda model: measure(model, dev))
    support, query = corrections(training, dev)
    rates = [model.settings.inner_rate * multiple for multiple in _CORRECTION_RATES]
    return model, max(rates, key=lambda r: measure(corrected(model, support, r, run), query))


def cells(runs: Sequence[Sequence[float]]) -> Iterator[str]:
    """Each figure's mean over the seeds, with its standard deviation."""
    for column in zip(*runs, strict=True):
        mean = fmean(column)
        spread = f" ± {stdev(column):.1f}" if len(column) > 1 and not math.isnan(mean) else ""
        yield f"{mean:.1f}{spread}"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--recipe", default="cpu")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="as in TOML")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS)[:3])
    parser.add_argument("--rates", nargs="+", type=float, help="by default, around the recipe's")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--language", default="en")
    parser.add_argument("--documents", type=positive, default=2_000, help="of train")
    parser.add_argument("--scored", type=positive, default=1_000, help="in each half of dev")
    parser.add_argument("--seeds", type=positive, default=3)
    options = parser.parse_args(arguments)
    try:
        table = read_recipe("meta_lmtc", options.recipe) | tomllib.loads("\n".join(options.set))
        recipe, device = from_table(Settings, table), pick_device(options.device)
    except (UserError, tomllib.TOMLDecodeError) as error:
        parser.error(str(error))
    rates = options.rates or [recipe.rate / 3, recipe.rate, recipe.rate * 3]
    taxonomy, everything = options.data.taxonomy, options.data.split("train")
    dev = sample(options.data.split("dev"), 2 * options.scored, seed=0)
    # A seed picks the documents too, and the same ones for every variant.
    subsets = [sample(everything, options.documents, seed) for seed in range(options.seeds)]
    rows = []
    for variant in options.variants:
        settings = at_equal_steps(recipe, variant, len(subsets[0]))
        candidates = [replace(settings, rate=rate) for rate in rates]
        given = taxonomy, subsets[0], dev[::2], options.language
        model, step = tuned(*given, candidates, Run(device))
        runs = []
        for seed, training in enumerate(subsets):
            run = Run(device, seed)
            if seed:
                model = train(taxonomy, training, options.language, model.settings, run)
            runs.append(figures(model, training, dev[1::2], step, run))
            print(f"{variant}, seed {seed}:", *cells(runs[-1:]), file=sys.stderr)
        *accuracy, before, gain = cells(runs)
        rows.append([variant, f"{model.settings.rate:.2g}", *accuracy, f"{step:.2g}", before, gain])
    print(markdown_table(HEADER, rows))


if __name__ == "__main__":
    main()
