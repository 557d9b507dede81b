"""TAMLEC's Table 2: complete each document's labels from their most general ancestors."""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lmtc_assist.documents import Document
from lmtc_assist.evaluation.metrics import mean_scores
from lmtc_assist.models.base import Model
from lmtc_assist.models.runtime import Run, pick_device
from lmtc_assist.models.settings import from_table
from lmtc_assist.models.tamlec.settings import Settings
from lmtc_assist.models.tamlec.train import train
from lmtc_assist.taxonomy import Taxonomy
from training.corpus import argument_parser, markdown_table, read_recipe

ABLATIONS: dict[str, dict[str, Any]] = {
    "No adaptive loss": {"smoothing": 0.0},
    "No per-task blocks": {"task_blocks": False},
    "Neither": {"smoothing": 0.0, "task_blocks": False},
}


def parser_for(description: str | None) -> ArgumentParser:
    parser = argument_parser(description)
    parser.add_argument("--split", default="test")
    parser.add_argument("--recipe", default="cpu")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--documents", type=int, help="train on a random subset of this size")
    return parser


def shuffled(documents: Sequence[Document]) -> list[Document]:
    return [documents[number] for number in Run().random("subset").permutation(len(documents))]


def rank_ids(model: Model, documents: Sequence[Document], **options: Any) -> list[list[str]]:
    return [[scored.id for scored in ranked] for ranked in model.rank(documents, **options)]


def figure(
    name: str, k: int, ranked: Sequence[Sequence[str]], tested: Sequence[Document], least: int = 1
) -> float:
    """A metric in percent, over the documents with at least `least` labels."""
    return 100 * mean_scores(ranked, [d.accepted for d in tested], k, least).get(name, 0)


def to_complete(document: Document, taxonomy: Taxonomy, kind: str) -> Document:
    """Ancestors of that kind become known, and the other assignable ones become gold."""
    above = {
        a for label in document.accepted if label in taxonomy for a in taxonomy.ancestors(label)
    }
    known = {a for a in above if taxonomy[a].kind == kind}
    gold = {a for a in above if taxonomy[a].assignable}.union(document.accepted) - known
    return replace(document, labels=tuple(sorted(gold)), known=tuple(sorted(known)))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--known", required=True, metavar="KIND", help="such as microthesaurus")
    parser.add_argument("--sample", type=int, help="test on a random subset of this size")
    parser.add_argument("--ablate", action="store_true", help="also train without each part")
    parser.add_argument("--task-level", type=int, default=1, help="the depth of the tasks' roots")
    args = parser.parse_args()
    taxonomy, run = args.data.taxonomy, Run(pick_device(args.device))
    if all(concept.kind != args.known for concept in taxonomy):
        parser.error(f"the taxonomy has no node of kind {args.known!r}")
    settings = from_table(Settings, read_recipe("tamlec", args.recipe))
    documents = shuffled(args.data.split("train"))[: args.documents]
    tested = shuffled(args.data.split(args.split))[: args.sample]
    partial = [to_complete(document, taxonomy, args.known) for document in tested]

    rows = []
    for name in ("TAMLEC", *(ABLATIONS if args.ablate else ())):
        chosen = replace(settings, **ABLATIONS.get(name, {}))
        model = train(taxonomy, documents, "en", chosen, run, task_level=args.task_level)
        completed = rank_ids(model, partial, top=4, ancestors=True)
        figures = [
            *(figure("P", k, completed, partial, least=k) for k in (1, 2, 3)),
            figure("nDCG", 4, completed, partial, least=4),
            figure("RP", 5, rank_ids(model, tested, top=5), tested),
        ]
        rows.append([name, *(f"{value:.1f}" for value in figures)])
    print(f"Trained on {len(documents):,} documents, tested on {len(tested):,} of {args.split}.\n")
    print(markdown_table(["Model", "P@1", "P@2", "P@3", "nDCG@4", "RP@5, nothing known"], rows))


if __name__ == "__main__":
    main()
