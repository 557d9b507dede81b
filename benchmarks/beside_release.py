"""Time a small project in this checkout and in another, one after the other.

    python -m benchmarks.beside_release OTHER --taxonomy FILE --train FILE --test FILE

OTHER is the folder of another version's source, as `git worktree add` makes one. Both run in this
environment, with the default recipe. docs/benchmarks.md says what each row counts.
"""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.served import LAPTOP, Server, chromium
from lmtc_assist.documents import Document
from lmtc_assist.formats import read_taxonomy, write_documents
from lmtc_assist.resources import BASE
from training.corpus import markdown_table
from training.samples import corpus_parser, existing, positive, read_labelled, sample, unlabelled

_MORE = 20
_STARTS = 3


class Side:
    """One version's command line, on a project of its own."""

    def __init__(self, source: Path, folder: Path) -> None:
        self._source, self._folder = source, folder
        self._env = {"PYTHONPATH": str(source)}  # Else a worker would run the installed version.
        self.project = folder / "home" / "project"
        self.project.parent.mkdir(parents=True)

    def run(self, *words: str | Path) -> tuple[float, float]:
        """The wall time, and the CPU time of all its processes."""
        command = [sys.executable, "-m", "lmtc_assist", *map(str, words)]
        before, began = _cpu_seconds(), time.perf_counter()
        env = os.environ | self._env
        subprocess.run(command, cwd=self._source, env=env, stdout=sys.stderr, check=True)
        return time.perf_counter() - began, _cpu_seconds() - before

    def file(self, documents: Sequence[Document]) -> Path:
        with (path := self._folder / "documents.jsonl").open("wb") as stream:
            write_documents(documents, stream, "jsonl")
        return path

    def first_map(self) -> float:
        """From asking a newly started server for the Taxonomy page, until its map is drawn."""
        server = Server(self.project.parent, env=self._env, source=self._source)
        with server, chromium() as browser:
            page, began = browser.new_page(viewport=LAPTOP), time.perf_counter()
            page.goto(server.url("taxonomy"))
            page.locator(".links a").first.wait_for(timeout=300_000)
            return time.perf_counter() - began


def _cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(
    side: Side, init: Sequence[str], train: Sequence[Document], test: Sequence[Document]
) -> dict[str, float]:
    project = side.project
    side.run("init", project, *init)
    side.run("add", project, side.file(train))
    figures = {"Training, CPU s": side.run("train", project, "--activate")[1]}
    side.run("add", project, side.file(test[:_MORE]))
    figures[f"Retraining after {_MORE} more, CPU s"] = side.run("train", project, "--activate")[1]
    one = side.file([unlabelled(test[_MORE])])
    side.run("suggest", project, one)  # It fills the caches.
    figures["First suggestion, s"] = min(
        side.run("suggest", project, one)[0] for _ in range(_STARTS)
    )
    figures["First map, s"] = min(side.first_map() for _ in range(_STARTS))
    return figures


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("other", type=Path, metavar="OTHER")
    parser.add_argument("--test", type=existing, required=True, metavar="FILE")
    parser.add_argument("--train-size", type=positive, metavar="N", help="train on a sample")
    options = parser.parse_args()
    taxonomy = read_taxonomy(options.taxonomy, options.language)[0]
    train = sample(read_labelled(options.train, taxonomy), options.train_size, options.seed)
    test = sample(read_labelled(options.test, taxonomy), _MORE + 1, options.seed)
    init = [f"--taxonomy={path.resolve()}" for path in options.taxonomy]
    init.append(f"--language={options.language}")
    with TemporaryDirectory() as work:
        sides = Side(options.other.resolve(), Path(work, "other")), Side(BASE, Path(work, "this"))
        other, this = (measure(side, init, train, test) for side in sides)
    rows = ([n, f"{other[n]:.1f}", f"{this[n]:.1f}", f"{this[n] / other[n]:.2f}"] for n in this)
    print(markdown_table(["", options.other.name, "This version", "Ratio"], rows))


if __name__ == "__main__":
    main()
