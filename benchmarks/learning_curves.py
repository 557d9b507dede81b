"""Score Annif and the product on growing samples of finished documents, and print a table.

    python -m benchmarks.learning_curves --taxonomy FILE --train FILE --test FILE --work DIR

Each sample holds the smaller ones. Results accumulate in the work folder, so systems and sizes
can be run apart. With no documents, Annif has only YAKE, and the product its untrained engine.
"""

import argparse
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from benchmarks.comparison.annif_side import BACKENDS, TRAINED, YAKE
from benchmarks.comparison.product_side import Product, name_of
from benchmarks.comparison.trials import Trials, trial_parser
from lmtc_assist.errors import UserError
from training.corpus import markdown_table
from training.samples import sample


def table(rows: Iterable[Mapping[str, Any]], k: int) -> str:
    curves: dict[str, dict[int, str]] = {}
    for row in rows:
        cell = "failed" if "error" in row else f"{row['RP']:.1f} / {row['nDCG']:.1f}"
        if row.get("documents", row["size"]) < row["size"]:
            cell += f" (on {row['documents']:,})"
        curves.setdefault(row["system"], {})[row["size"]] = cell
    sizes = sorted(set().union(*curves.values()))
    return markdown_table(
        [f"RP@{k} / nDCG@{k}", *(f"{size:,}" for size in sizes)],
        ([name, *(curve.get(size, "") for size in sizes)] for name, curve in curves.items()),
    )


def trace(options: argparse.Namespace) -> Trials:
    trials = Trials(options)
    if not all(0 <= size <= len(trials.train) for size in options.sizes):
        raise UserError(f"--sizes must lie between 0 and the {len(trials.train):,} documents.")
    for size in options.sizes:
        documents = sample(trials.train, size, options.seed)
        product = Product(trials.folder / f"product-{size}", trials.setting, documents)
        if annif := trials.annif:
            annif.teach(documents)
        for system in options.systems:
            if (system in TRAINED and not size) or (system == YAKE and size):
                continue
            side, name = annif if annif and system in BACKENDS else product, name_of(system)
            trials.run(side, system, f"{name}-{size}", system=name, size=size)
    return trials


def main(arguments: Sequence[str] | None = None) -> int:
    parser = trial_parser(__doc__, [YAKE, *TRAINED, "quick"])
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[0, 100, 300, 1_000, 3_000], metavar="N"
    )
    parser.set_defaults(test_size=500)
    options = parser.parse_args(arguments)
    try:
        trials = trace(options)
    except UserError as error:
        parser.error(str(error))
    print(table(trials.rows.values(), options.k))
    return int(trials.failed)


if __name__ == "__main__":
    sys.exit(main())
