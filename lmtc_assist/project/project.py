"""The project: the entry point that the command line, the pages and users' programs share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, Self

from lmtc_assist import formats
from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError, UserError
from lmtc_assist.project import evaluating
from lmtc_assist.project.creating import create_folder
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.importing import Importer, OnProgress, no_progress
from lmtc_assist.project.labels import resolve_labels
from lmtc_assist.project.report import ImportReport
from lmtc_assist.project.reviewing import Review
from lmtc_assist.project.suggesting import Suggesting
from lmtc_assist.project.training import Training
from lmtc_assist.store import concepts, documents, log
from lmtc_assist.store.documents import Filter, Summary
from lmtc_assist.suggest.engine import COMBINED, Request, Suggestion
from lmtc_assist.taxonomy import Task, Taxonomy

Input = str | Path | Document
"""A file, a folder of files, or one document."""

ALL = Filter()
DONE = Filter(done=True)


class Project:
    """A folder that holds a taxonomy, documents, decisions and models.

    One instance may be shared between threads, and several processes may open the same folder.
    """

    def __init__(self, folder: str | Path) -> None:
        self.data = ProjectData(Path(folder))
        self.imports = Importer(self.data)
        self.review = Review(self.data)
        self.suggesting = Suggesting(self.data)
        self.training = Training(self.data)
        self.imports.recover()
        self.training.collect()

    @classmethod
    def create(
        cls,
        folder: str | Path,
        taxonomy: Sequence[str | Path],
        language: str = "en",
        name: str | None = None,
    ) -> Self:
        """Make a project from one or more taxonomy files."""
        folder = Path(folder)
        create_folder(folder, list(map(Path, taxonomy)), language, name or folder.resolve().name)
        return cls(folder)

    def close(self) -> None:
        self.data.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def folder(self) -> Path:
        return self.data.folder

    @property
    def name(self) -> str:
        return self.data.setting("name")

    @property
    def taxonomy(self) -> Taxonomy:
        return self.data.release.taxonomy

    @property
    def taxonomy_warnings(self) -> list[str]:
        """What had to be mended when the taxonomy was read."""
        return self.data.setting("taxonomy_warnings")

    @property
    def tasks(self) -> list[Task]:
        return self.data.release.tasks(self.data.task_level)

    def resolve(self, name: str) -> str:
        """The id of the concept with this id, URI, notation, label or code."""
        return self.data.release.resolver.resolve(name)

    def count_concepts(self) -> int:
        """Every node but the virtual root, without loading the taxonomy."""
        with self.data.store.read() as db:
            return concepts.count(db)

    def revision(self) -> int:
        """A number that rises with every decision and import."""
        with self.data.store.read() as db:
            return log.latest(db)

    def status(self) -> dict[str, Any]:
        return {
            "concepts": self.count_concepts(),
            "tats": len(self.tasks),
            "documents": self.count(),
            "done": self.count(DONE),
            "model": self.training.versions.active_name(),
        }

    def add(
        self,
        *inputs: Input,
        columns: formats.Columns | None = None,
        partial: bool = False,
        progress: OnProgress = no_progress,
    ) -> list[ImportReport]:
        """Import files, folders or documents. A bad file is reported, and the others go in."""
        reports = []
        for path in (Path(item) for item in inputs if not isinstance(item, Document)):
            try:
                sources = list(formats.find_sources(path))
            except UserError as error:
                sources = []
                reports.append(self.imports.refuse(str(path), error))
            for source in sources:
                records = formats.read_documents(source, columns)
                reports.append(self.imports.add(source.name, records, partial, progress))
        if given := [item for item in inputs if isinstance(item, Document)]:
            name = given[0].id if len(given) == 1 else f"{len(given):,} documents"
            reports.append(self.imports.add(name, given, partial, progress))
        return reports

    def document(self, document_id: str) -> Document | None:
        with self.data.store.read() as db:
            return documents.get(db, document_id)

    def documents(self, which: Filter = ALL) -> Iterator[Document]:
        with self.data.store.read() as db:
            yield from documents.stream(db, which)

    def count(self, which: Filter = ALL) -> int:
        with self.data.store.read() as db:
            return documents.count(db, which)

    def page(self, which: Filter = ALL, limit: int = 50, offset: int = 0) -> list[Summary]:
        """Documents without their texts, in the order added."""
        with self.data.store.read() as db:
            return documents.page(db, which, limit, offset)

    def summaries(self, ids: Iterable[str]) -> dict[str, Summary]:
        with self.data.store.read() as db:
            return {summary.id: summary for summary in documents.summaries(db, list(ids))}

    def search_concepts(self, typed: str, limit: int = 20) -> list[concepts.Hit]:
        """Current concepts by label, synonym, index entry or code, closest first."""
        taxonomy = self.taxonomy
        with self.data.store.read() as db:
            hits = concepts.search(db, typed, self.data.language)
        return [hit for hit in hits if not taxonomy[hit.concept].retired][:limit]

    def suggest(
        self,
        *inputs: Input,
        top: int = 10,
        among: Iterable[str] | None = None,
        ancestors: bool = False,
        engine: str = COMBINED,
        evidence: bool = True,
    ) -> Iterator[tuple[Document, list[Suggestion]]]:
        """Each document with its suggestions, given its `known` labels. Nothing is stored."""
        request = Request(top, self._among(among), ancestors, engine, evidence)
        return self.suggesting.suggest(self._read(inputs, gold=False), request)

    def evaluate(
        self,
        *inputs: Input,
        k: int = 5,
        top: int = 100,
        among: Iterable[str] | None = None,
        ancestors: bool = False,
        engine: str = COMBINED,
        progress: OnProgress = no_progress,
    ) -> dict[str, float]:
        """P, R, RP and nDCG at k, and MAP over the `top` suggestions, as percentages."""
        texts = evaluating.fingerprints(self._read(inputs, gold=True))

        def gold() -> Iterator[Document]:
            for count, document in enumerate(self._read(inputs, gold=True), 1):
                progress("Scoring", count, None)
                yield document

        request = Request(top, self._among(among), ancestors, engine)
        return evaluating.evaluate(self.suggesting, gold(), texts, request, k)

    def export(
        self, stream: BinaryIO, format: str = "jsonl", which: Filter = DONE, text: bool = True
    ) -> int:
        """Write documents with their labels and rejections, and return how many."""
        return formats.write_documents(self.documents(which), stream, format, text=text)

    def _among(self, names: Iterable[str] | None) -> frozenset[str] | None:
        return None if names is None else frozenset(map(self.data.release.resolver.resolve, names))

    def _read(self, inputs: Sequence[Input], gold: bool) -> Iterator[Document]:
        """Documents to score. With `gold`, a label that the taxonomy lacks counts as a miss."""
        resolver = self.data.release.resolver
        for source, record in _records(inputs):
            if not record.text:
                raise InputError(source, "the record has no text", record.line)
            document, unknown = resolve_labels(replace(record, labels=None), resolver, source)
            if unknown:
                cause = f"the taxonomy has no concept {unknown[0]!r}"
                raise InputError(source, cause, record.line)
            if gold:
                labelled, unknown = resolve_labels(record, resolver, source)
                document = replace(document, labels=(*(labelled.labels or ()), *unknown))
            yield document


def _records(inputs: Sequence[Input]) -> Iterator[tuple[str, Document]]:
    for item in inputs:
        if isinstance(item, Document):
            yield item.id, item
        else:
            for source in formats.find_sources(Path(item)):
                yield from ((source.name, record) for record in formats.read_documents(source))
