"""A benchmark corpus on disk, and what else the experiments share."""

import argparse
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lmtc_assist.documents import Document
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
        for pattern in _TAXONOMY_FILES:
            if paths := sorted(folder.glob(pattern)):
                return cls(folder, read_taxonomy(paths)[0])
        raise UserError(f"{folder} holds no taxonomy: expected {' or '.join(_TAXONOMY_FILES)}.")

    def split(self, name: str) -> list[Document]:
        """The documents of a split, with their labels as ids.

        A label that the taxonomy lacks stays as written, so that it counts as a miss.
        """
        path = min(self.folder.glob(f"{name}.jsonl*"), default=None)
        if path is None:
            raise UserError(f"{self.folder} has no {name}.jsonl.")
        find = Resolver(self.taxonomy).find
        return [
            replace(d, labels=tuple(dict.fromkeys(find(x) or x for x in d.labels or ())))
            for d in read_documents(Source(path, path.name))
        ]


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
