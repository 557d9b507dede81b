"""Build a large project from copies of a corpus, and measure it.

    python -m benchmarks.scale FOLDER --taxonomy FILE --train FILE --documents 450000

It prints a line of JSON for each step. The project stays in FOLDER/project for the page
benchmarks, and a later run can take other steps on it.
"""

import argparse
import json
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from benchmarks import replicas
from benchmarks.processes import Cost, run
from lmtc_assist.documents import Document
from lmtc_assist.formats import write_documents
from lmtc_assist.project import Project
from training.samples import corpus_parser, positive, read_labelled, sample, unlabelled

STEPS = ("add", "decide", "train", "suggest", "long")
_SUGGESTED = 300
_LONG = 2_000_000


class Scale:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args, self._folder = args, args.folder
        self._project = args.folder / "project"
        self._reviews = args.decisions // replicas.EVENTS_A_REVIEW
        if not self._project.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            Project.create(self._project, args.taxonomy, args.language).close()
        with Project(self._project) as project:
            self._corpus = read_labelled(args.train, project.taxonomy)

    def add(self) -> Iterator[dict[str, object]]:
        path = self._folder / "documents.jsonl"
        replicas.write(self._corpus, self._args.documents, self._reviews, path)
        yield _figures(self._run("add", path)) | {"file, MB": round(path.stat().st_size / 1e6)}
        path.unlink()

    def decide(self) -> Iterator[dict[str, object]]:
        with Project(self._project) as project:
            before = project.revision()
            replicas.review(project, self._corpus, self._args.documents, self._reviews)
            decisions = project.revision() - before
        size = (self._project / "project.db").stat().st_size
        yield {"decisions": decisions, "database, MB": round(size / 1e6)}

    def train(self) -> Iterator[dict[str, object]]:
        yield _figures(self._run("train", "--recipe", self._args.recipe))

    def suggest(self) -> Iterator[dict[str, object]]:
        some = [unlabelled(d) for d in sample(self._corpus, _SUGGESTED, self._args.seed)]
        yield _figures(self._run("suggest", self._write(some))) | {"documents": len(some)}

    def long(self) -> Iterator[dict[str, object]]:
        """In a loaded suggester, as on the Review page, and with evidence."""
        joined, parts = 0, []
        for document in cycle(self._corpus):
            parts.append(document.text)
            if (joined := joined + len(document.text)) >= _LONG:
                break
        with Project(self._project) as project:
            word = project.taxonomy[self._corpus[0].accepted[0]].label.split()[0]
            list(project.suggest(unlabelled(self._corpus[0])))
            for name, text in {"prose": "\n".join(parts), "one word": f"{word} " * _LONG}.items():
                began = time.perf_counter()
                list(project.suggest(Document(name, text[:_LONG])))
                yield {"text": name, "seconds": round(time.perf_counter() - began, 1)}

    def _write(self, documents: Sequence[Document]) -> Path:
        with (path := self._folder / "asked.jsonl").open("wb") as stream:
            write_documents(documents, stream, "jsonl")
        return path

    def _run(self, verb: str, *words: str | Path) -> Cost:
        command = (sys.executable, "-m", "lmtc_assist", verb, self._project, *words)
        return run({self._folder / f"{verb}.out": command})


def _figures(cost: Cost) -> dict[str, object]:
    return {"seconds": round(cost.seconds), "peak, MB": round(cost.memory / 1e6)}


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=positive, default=450_000)
    parser.add_argument("--decisions", type=positive, default=2_000_000)
    parser.add_argument("--recipe", default="quick")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    args = parser.parse_args()
    if args.decisions // replicas.EVENTS_A_REVIEW + replicas.LEFT_OPEN > args.documents:
        parser.error("there are too few --documents for so many --decisions")
    scale = Scale(args)
    for step in args.steps:
        for figures in getattr(scale, step)():
            print(json.dumps({"step": step, **figures}), flush=True)


if __name__ == "__main__":
    main()
