"""The product through its command line. A system is a recipe, or the untrained engine."""

import shutil
import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from benchmarks.comparison.systems import Setting, Training
from benchmarks.processes import Cost, run
from lmtc_assist.documents import Document
from lmtc_assist.formats import write_documents
from training.samples import unlabelled

UNTRAINED = "untrained"


def name_of(system: str) -> str:
    """A recipe may be given as a TOML file."""
    return Path(system).stem


class Product:
    """Each recipe trains on its own copy of one project, so none finds another's caches."""

    def __init__(self, folder: Path, setting: Setting, documents: Sequence[Document]) -> None:
        self._folder, self._setting, self._documents = folder, setting, documents
        self._original = folder / "as.added"

    def train(self, system: str) -> Training:
        taxonomy, add = self._added
        project, train = self._project(system), Cost()
        shutil.rmtree(project, ignore_errors=True)
        shutil.copytree(self._original, project)
        if self._documents and system != UNTRAINED:
            train = self._run(f"{project.name}-train", "train", project, "--recipe", system)
        return Training(len(self._documents), taxonomy, add, train)

    def suggest(self, system: str, output: Path) -> Cost:
        setting, project = self._setting, self._project(system)
        test = self._write("test.jsonl", list(map(unlabelled, setting.test)))
        options = "--top", setting.top, "--processes", setting.cores, "--no-evidence"
        cost = self._run(f"{project.name}-suggest", "suggest", project, test, *options)
        (self._folder / f"{project.name}-suggest.out").replace(output)
        return cost

    @cached_property
    def _added(self) -> tuple[Cost, Cost]:
        setting, project = self._setting, self._original
        self._folder.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(project, ignore_errors=True)
        files = (f"--taxonomy={path}" for path in setting.taxonomy_files)
        init = self._run("init", "init", project, *files, "--language", setting.language)
        if not self._documents:
            return init, Cost()
        corpus = self._write("train.jsonl", self._documents)
        return init, self._run("add", "add", project, corpus)

    def _project(self, system: str) -> Path:
        return self._folder / name_of(system)

    def _write(self, name: str, documents: Sequence[Document]) -> Path:
        with (path := self._folder / name).open("wb") as stream:
            write_documents(documents, stream, "jsonl")
        return path

    def _run(self, name: str, *words: str | Path | int) -> Cost:
        command = (sys.executable, "-m", "lmtc_assist", *words)
        cores = {"OMP_NUM_THREADS": str(self._setting.cores)}
        return run({self._folder / f"{name}.out": command}, cores)
