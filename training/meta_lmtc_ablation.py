"""What the meta phase adds: each way of sampling episodes, against none, scored on dev."""

import sys
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import fmean, harmonic_mean, stdev
from typing import Any

from lmtc_assist.documents import Document
from lmtc_assist.evaluation.groups import FREQUENT
from lmtc_assist.evaluation.metrics import mean_scores
from lmtc_assist.models.base import Model
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.meta_lmtc.train import train
from lmtc_assist.models.runtime import Run, pick_device
from lmtc_assist.models.settings import from_table
from training.corpus import argument_parser, markdown_table, read_recipe

VARIANTS: dict[str, dict[str, Any]] = {
    "no meta phase": {"meta": "none"},
    "SIMPLE-EXT": {"meta": "simple-ext"},
    "p = 0": {"meta": "meta-lmtc", "instance_share": 0.0},
    "p = 1": {"meta": "meta-lmtc", "instance_share": 1.0},
    "mixed": {"meta": "meta-lmtc"},
}
AT_FULL_SIZE = ("no meta phase", "mixed")
K = 5


def label_groups(training: Sequence[Document], dev: Sequence[Document]) -> list[set[str]]:
    """The paper's frequent, few-shot and zero-shot groups, by the documents really trained on."""
    counts = Counter(label for document in training for label in document.accepted)
    return [
        {label for label, count in counts.items() if count >= FREQUENT},
        {label for label, count in counts.items() if count < FREQUENT},
        {label for document in dev for label in document.accepted if label not in counts},
    ]


def measure(
    model: Model, dev: Sequence[Document], among: Collection[str] | None
) -> dict[str, float]:
    """Rank only the group's labels, over the documents that have one."""
    golds = [{x for x in d.accepted if among is None or x in among} for d in dev]
    rankings = model.rank([d for d, gold in zip(dev, golds, strict=True) if gold], K, among)
    return mean_scores(([s.id for s in r] for r in rankings), filter(None, golds), K)


def figures(model: Model, training: Sequence[Document], dev: Sequence[Document]) -> list[float]:
    """Overall RP and nDCG, then R and nDCG for each group and for their harmonic mean."""
    overall = measure(model, dev, None)
    groups = [measure(model, dev, group) for group in label_groups(training, dev)]
    pairs = [[group.get(name, float("nan")) for name in ("R", "nDCG")] for group in groups]
    pairs.append([harmonic_mean([g[name] for g in groups if name in g]) for name in ("R", "nDCG")])
    return [100 * x for x in (overall["RP"], overall["nDCG"], *(x for p in pairs for x in p))]


def cells(runs: Sequence[Sequence[float]]) -> list[str]:
    """The means over seeds, in pairs. The last pair has its standard deviations too."""
    columns = list(zip(*runs, strict=True))
    means = [f"{fmean(column):.1f}" for column in columns]
    if len(runs) > 1:
        means[-2:] = [f"{fmean(column):.1f} ± {stdev(column):.1f}" for column in columns[-2:]]
    return [" / ".join(means[i : i + 2]) for i in range(0, len(means), 2)]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--recipe", default="cpu")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--documents", type=int, default=2_000, help="the size of the small runs")
    parser.add_argument("--seeds", type=int, default=3, help="of the small runs")
    options = parser.parse_args(arguments)
    if min(options.documents, options.seeds) < 1:
        parser.error("--documents and --seeds must be at least 1")
    settings = from_table(Settings, read_recipe("meta_lmtc", options.recipe))
    everything, dev = options.data.split("train"), options.data.split("dev")
    plan = [(min(options.documents, len(everything)), name, options.seeds) for name in VARIANTS]
    plan += [(len(everything), name, 1) for name in AT_FULL_SIZE]
    rows = []
    for size, name, seeds in plan:
        runs = []
        for seed in range(seeds):
            # A seed picks the documents too, and the same ones for every variant.
            run = Run(pick_device(options.device), seed)
            training = [
                everything[i] for i in run.random("subset").permutation(len(everything))[:size]
            ]
            model = train(
                options.data.taxonomy, training, "en", replace(settings, **VARIANTS[name]), run
            )
            runs.append(figures(model, training, dev))
            print(
                f"{size} documents, {name}, seed {seed}:",
                *cells(runs[-1:]),
                sep="  ",
                file=sys.stderr,
            )
        rows.append([f"{size:,}", name, *cells(runs)])
    header = ["Documents", "Episodes", "RP@5 / nDCG@5", "frequent", "few", "zero", "harmonic"]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
