"""Run Annif and the product on the same files, one system after another, and print a table.

    python -m benchmarks.beside_annif --taxonomy FILE --train FILE --test FILE --work DIR

Times are wall times of whole commands. The product counts words in `add` and Annif in `train`,
so the column to compare is "Add + train". docs/benchmarks.md says what else is counted.
"""

import argparse
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.comparison.annif_side import BACKENDS, TRAINED
from benchmarks.comparison.product_side import Product, name_of
from benchmarks.comparison.trials import Trials, trial_parser
from lmtc_assist.errors import UserError
from training.corpus import markdown_table
from training.samples import positive, sample


def table(rows: Mapping[str, Mapping[str, Any]], k: int, top: int) -> str:
    columns = {
        "documents": ("Trained on", ",.0f", 1),
        "RP": (f"RP@{k}", ".1f", 1),
        "nDCG": (f"nDCG@{k}", ".1f", 1),
        "MAP": (f"MAP@{top}", ".1f", 1),
        "taxonomy_seconds": ("Taxonomy, s", ".0f", 1),
        "train_seconds": ("Train, s", ".0f", 1),
        "add_and_train_seconds": ("Add + train, s", ".0f", 1),
        "train_memory": ("Training, GB", ".2f", 1e9),
        "documents_per_second": ("Documents a second", ".1f", 1),
        "suggest_memory": ("Suggesting, GB", ".2f", 1e9),
    }

    def cells(row: Mapping[str, Any]) -> list[str]:
        return [
            format(row[key] / unit, style) if key in row else "failed"
            for key, (_, style, unit) in columns.items()
        ]

    header = ["System", *(title for title, _, _ in columns.values())]
    return markdown_table(header, ([name, *cells(row)] for name, row in rows.items()))


def compare(options: argparse.Namespace) -> Trials:
    trials = Trials(options, ["train_size", "cores", "mllm_documents"])
    documents = trials.train
    if options.train_size:
        documents = sample(documents, options.train_size, options.seed)
    product = Product(trials.folder / "product", trials.setting, documents)
    if annif := trials.annif:
        annif.teach(documents)
    for system in options.systems:
        trials.run(annif if annif and system in BACKENDS else product, system, name_of(system))
    return trials


def main(arguments: Sequence[str] | None = None) -> int:
    parser = trial_parser(__doc__, [*TRAINED, "quick", "cpu"])
    parser.add_argument("--train-size", type=positive, metavar="N", help="train on a sample")
    options = parser.parse_args(arguments)
    try:
        trials = compare(options)
    except UserError as error:
        parser.error(str(error))
    print(table(trials.rows, options.k, trials.setting.top))
    return int(trials.failed)


if __name__ == "__main__":
    sys.exit(main())
