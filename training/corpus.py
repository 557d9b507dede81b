"""A benchmark corpus on disk, and what else the experiments share."""

import argparse
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lmtc_assist.documents import Document, Mark
from lmtc_assist.errors import UserError
from lmtc_assist.formats import Source, read_documents, read_taxonomy
from lmtc_assist.resources import RECIPES
from lmtc_assist.systems import Resolver
from lmtc_assist.taxonomy import Taxonomy

_TAXONOMY_FILES = ("taxonomy.jsonl*", "icd10cm_*.xml*")


@dataclass(frozen=True)
class Corpus:
    """A folder with `taxonomy.jsonl` or the ICD-10-CM XML, and `train`, `dev` and `test.jsonl`.

    Any of the files may be compressed.
    """

    folder: Path
    taxonomy: Taxonomy

    @classmethod
    def at(cls, folder: Path) -> "Corpus":
        return cls(folder, read_taxonomy(taxonomy_files(folder))[0])

    def split(self, name: str) -> list[Document]:
        """The documents of a split, with the concepts of their labels and marks as ids."""
        path, resolver = split_file(self.folder, name), Resolver(self.taxonomy)
        return [resolved(d, resolver) for d in read_documents(Source(path, path.name))]


def taxonomy_files(folder: Path) -> list[Path]:
    for pattern in _TAXONOMY_FILES:
        if paths := sorted(folder.glob(pattern)):
            return _one_release(paths)
    raise UserError(f"{folder} holds no taxonomy: expected {' or '.join(_TAXONOMY_FILES)}.")


def _one_release(paths: list[Path]) -> list[Path]:
    """Of several tabular lists, the year that has the most index files, and then the earliest."""

    def year(path: Path) -> list[str]:
        return re.findall(r"20\d\d", path.name)[:1]

    lists = [path for path in paths if "tabular" in path.name]
    if len(lists) < 2:
        return paths
    return max(([path for path in paths if year(path) == year(one)] for one in lists), key=len)


def split_file(folder: Path, name: str) -> Path:
    if (path := min(folder.glob(f"{name}.jsonl*"), default=None)) is None:
        raise UserError(f"{folder} has no {name}.jsonl.")
    return path


def resolved(document: Document, resolver: Resolver) -> Document:
    """A concept that the taxonomy lacks stays as written, so that it counts as a miss."""

    def find(name: str) -> str:
        return resolver.find(name) or name

    def with_ids(marks: Iterable[Mark]) -> tuple[Mark, ...]:
        return tuple(replace(mark, concept=find(mark.concept)) for mark in marks)

    return replace(
        document,
        labels=tuple(dict.fromkeys(map(find, document.labels or ()))),
        marks=with_ids(document.marks),
        wrong_marks=with_ids(document.wrong_marks),
    )


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser whose `--data DIR` becomes a `Corpus`."""

    def corpus(folder: str) -> Corpus:
        try:
            return Corpus.at(Path(folder))
        except UserError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=corpus, required=True, metavar="DIR", help="the corpus")
    return parser


def read_recipe(model: str, name: str) -> dict[str, Any]:
    """The table of `recipes/MODEL/NAME.toml`."""
    recipes = {path.stem: path for path in sorted((RECIPES / model).glob("*.toml"))}
    if name not in recipes:
        raise UserError(f"Unknown recipe {name!r}. The recipes are: {', '.join(recipes)}.")
    return tomllib.loads(recipes[name].read_text(encoding="utf-8"))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
