"""Remove labels from a corpus, train on what is left, and see which ones the audit finds.

    python -m training.missing_labels --data DIR --finished 1000 --recipe quick

A finding counts as right only if it is a removed label, so precision is a lower bound: the
corpus lacks labels of its own.
"""

import json
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lmtc_assist.project import Document, Project
from lmtc_assist.project.insights.auditing import Missing
from training.corpus import argument_parser, markdown_table

HEADER = ("Findings", "Count", "Removed labels", "Precision", "Recall")
_THRESHOLDS = (0.9, 0.7, 0.5, 0.3)
_FIRST = 50

Removed = set[tuple[str, str]]


def remove_labels(
    documents: Sequence[Document], share: float, seed: int
) -> tuple[list[Document], Removed]:
    """Take one label from a share of the documents that have several."""
    chance, damaged, removed = random.Random(seed), [], set()
    for document in documents:
        labels = list(document.accepted)
        if len(labels) > 1 and chance.random() < share:
            removed.add((document.id, labels.pop(chance.randrange(len(labels)))))
        damaged.append(replace(document, labels=tuple(labels)))
    return damaged, removed


def row(name: str, found: Sequence[Missing], removed: Removed) -> list[object]:
    right = sum((f.document, f.concept) in removed for f in found)
    shares = (f"{100 * right / n:.1f}" if n else "–" for n in (len(found), len(removed)))
    return [name, len(found), right, *shares]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--recipe", default="quick")
    parser.add_argument("--language", default="en")
    parser.add_argument("--train", default="train", help="the split to damage and audit")
    parser.add_argument("--finished", type=int, help="use only the first so many")
    parser.add_argument("--share", type=float, default=0.3, help="of documents that lose a label")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    whole = args.data.split(args.train)[: args.finished]
    documents, removed = remove_labels(whole, args.share, args.seed)
    with TemporaryDirectory() as scratch:
        taxonomy = Path(scratch) / "taxonomy.jsonl"
        records = (json.dumps(concept.to_record()) for concept in args.data.taxonomy)
        taxonomy.write_text("\n".join(records), encoding="utf-8")
        with Project.create(Path(scratch) / "project", [taxonomy], args.language) as project:
            project.add(*documents)
            training = project.training
            job = training.wait(training.start(args.recipe, seed=args.seed, activate=True).id)
            if job.state != "done":
                raise SystemExit(job.message)
            project.audit.run(min(_THRESHOLDS))
            found = project.audit.likeliest()
    rows = [row(f"The first {_FIRST}", found[:_FIRST], removed)]
    for least in _THRESHOLDS:
        rows.append(row(f"Scored {least} or more", [f for f in found if f.score >= least], removed))
    print(f"{len(removed):,} labels removed from {len(documents):,} documents.\n")
    print(markdown_table(HEADER, rows))


if __name__ == "__main__":
    main()
