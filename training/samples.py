"""Read a benchmark's files, and draw its samples."""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.formats import Source, read_documents
from lmtc_assist.systems import Resolver
from lmtc_assist.taxonomy import Taxonomy
from training.corpus import resolved


def existing(typed: str) -> Path:
    if not (path := Path(typed)).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {typed}")
    return path.resolve()


def positive(typed: str) -> int:
    if (number := int(typed)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def corpus_parser(description: str | None, required: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--taxonomy", type=existing, nargs="+", required=required, metavar="FILE")
    parser.add_argument("--train", type=existing, required=required, metavar="FILE")
    parser.add_argument("--language", default="en")
    parser.add_argument("--k", type=positive, default=5, help="the cut-off for RP and nDCG")
    parser.add_argument("--seed", type=int, default=0, help="of the samples")
    return parser


def read_labelled(path: Path, taxonomy: Taxonomy, marks: bool = False) -> list[Document]:
    """The documents that have labels, as ids. One that the taxonomy lacks will count as a miss."""
    resolver = Resolver(taxonomy)
    documents = [
        resolved(
            replace(
                Document(d.id, d.text, d.title, d.labels, metadata=d.metadata),
                marks=d.marks if marks else (),
            ),
            resolver,
        )
        for d in read_documents(Source(path, path.name))
        if d.labels
    ]
    if not documents:
        raise UserError(f"No document in {path.name} has `labels`.")
    if len({document.id for document in documents}) < len(documents):
        raise UserError(f"Two documents in {path.name} have the same id.")
    return documents


def sample(documents: Sequence[Document], size: int | None, seed: int) -> list[Document]:
    """With one seed, each sample begins with the smaller ones. None takes every document."""
    shuffled = list(documents)
    random.Random(seed).shuffle(shuffled)
    return shuffled[:size]


def unlabelled(document: Document) -> Document:
    return replace(document, labels=None, marks=(), wrong_marks=())
