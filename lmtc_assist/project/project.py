"""The project: the entry point that the command line, the pages and users' programs share."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from lmtc_assist import formats
from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.project.creating import create_folder
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents import reading
from lmtc_assist.project.documents.deleting import Deleter
from lmtc_assist.project.documents.export_targets import Target
from lmtc_assist.project.documents.exporting import DONE, Exporter
from lmtc_assist.project.documents.importing import Importer
from lmtc_assist.project.documents.reading import Input, Warn
from lmtc_assist.project.documents.report import ImportReport
from lmtc_assist.project.downloads import Published
from lmtc_assist.project.insights.auditing import Audit
from lmtc_assist.project.insights.insights import Insights
from lmtc_assist.project.preindexing.preindexing import Preindexing
from lmtc_assist.project.progress import OnProgress, counting, no_progress
from lmtc_assist.project.relabelling.relabelling import Relabelling
from lmtc_assist.project.review.checking import Checks
from lmtc_assist.project.review.page import ReviewPage
from lmtc_assist.project.review.reviewing import Review
from lmtc_assist.project.review.team import Team
from lmtc_assist.project.settings import Settings
from lmtc_assist.project.suggestions import evaluating
from lmtc_assist.project.suggestions.phrases import LearnedPhrases
from lmtc_assist.project.suggestions.suggesting import Suggesting
from lmtc_assist.project.taxonomy.editing import Editor
from lmtc_assist.project.taxonomy.exploring import Explorer
from lmtc_assist.project.taxonomy.lexicon import ProjectLexicon
from lmtc_assist.project.taxonomy.never_suggested import NeverSuggested
from lmtc_assist.project.taxonomy.searching import search_concepts
from lmtc_assist.project.training.training import Training
from lmtc_assist.store import concepts
from lmtc_assist.store.documents import documents
from lmtc_assist.store.documents.documents import Filter, Summary
from lmtc_assist.store.review import log
from lmtc_assist.suggest.engine import COMBINED, Request, Suggestion
from lmtc_assist.systems import CodeSystem
from lmtc_assist.taxonomy import Task, Taxonomy
from lmtc_assist.text.languages import language_code, language_of

ALL = Filter()


class Project:
    """A folder that holds a taxonomy, documents, decisions and models.

    One instance may be shared between threads, and several processes may open the same folder.
    """

    def __init__(self, folder: str | Path) -> None:
        self.data = ProjectData(Path(folder))
        self.imports = Importer(self.data)
        self.deletions = Deleter(self.data)
        self.exports = Exporter(self.data)
        self.review = Review(self.data)
        self.suggesting = Suggesting(self.data)
        self.encoder = self.suggesting.encoder
        self.training = Training(self.data)
        self.editor = Editor(self.data)
        self.phrases = LearnedPhrases(
            self.data, self.suggesting, self.editor, self.review.blind_sample
        )
        self.lexicon = ProjectLexicon(self.data)
        self.never_suggested = NeverSuggested(self.data)
        self.explorer = Explorer(self.data)
        self.settings = Settings(self.data)
        self.team = Team(self.data)
        self.checks = Checks(self.data)
        self.insights = Insights(self.data)
        self.audit = Audit(self.data, self.suggesting)
        self.review_page = ReviewPage(
            self.data, self.review, self.suggesting, self.audit, self.phrases
        )
        self.preindexing = Preindexing(self.data, self.suggesting)
        self.relabelling = Relabelling(self.data)
        self.imports.recover()
        self.training.collect()

    @classmethod
    def create(
        cls,
        folder: str | Path,
        taxonomy: Sequence[str | Path | Published],
        language: str = "en",
        name: str | None = None,
        progress: OnProgress = no_progress,
    ) -> Self:
        """Make a project from taxonomy files, or from one of `PUBLISHED`, which is downloaded."""
        folder = Path(folder)
        name = name or folder.resolve().name
        sources = [s if isinstance(s, Published) else Path(s) for s in taxonomy]
        create_folder(folder, sources, language, name, progress)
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
    def language(self) -> str:
        return self.data.language

    @property
    def taxonomy(self) -> Taxonomy:
        return self.data.release.taxonomy

    @property
    def system(self) -> CodeSystem:
        """The conventions of the current taxonomy."""
        return self.data.release.system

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
        model = self.training.versions.active_name()
        fault = self.training.versions.fault(model)
        return {
            "concepts": self.count_concepts(),
            "tats": len(self.tasks),
            "documents": self.count(),
            "done": self.count(DONE),
            "model": None if fault else model,
            **({"fault": fault} if fault else {}),
        }

    def add(
        self,
        *inputs: Input,
        columns: formats.Columns | Mapping[str, str] | None = None,
        columns_by_file: Mapping[Path, formats.Chosen] | None = None,
        partial: bool = False,
        progress: OnProgress = no_progress,
    ) -> list[ImportReport]:
        """Import files, folders or documents. A bad file is reported, and the others go in.

        `columns` maps a table in full, or as a dictionary corrects some of the guessed columns.
        `columns_by_file` takes its place for the files that it names.
        """
        reports = []
        sources: list[formats.Source] = []
        for path in (Path(item) for item in inputs if not isinstance(item, Document)):
            try:
                sources += formats.find_sources(path, self.data.language)
            except UserError as error:
                reports.append(self.imports.refuse(str(path), error))
        for source, chosen in reading.import_plan(sources, columns, columns_by_file or {}):
            reports.append(self.imports.add_file(source, chosen, partial, progress))
        if given := [item for item in inputs if isinstance(item, Document)]:
            name = given[0].id if len(given) == 1 else f"{len(given):,} documents"
            reports.append(self.imports.add(name, given, partial, progress))
        return reports

    def document(self, document_id: str) -> Document | None:
        with self.data.store.read() as db:
            return documents.get(db, document_id)

    def language_of(self, document: Document) -> str:
        """The code of the language in which it is read: the one it states, or else as detected."""
        return language_code(language_of(document, self.language))

    def documents(self, which: Filter = ALL) -> Iterator[Document]:
        with self.data.store.read() as db:
            yield from documents.stream(db, which)

    def count(self, which: Filter = ALL) -> int:
        with self.data.store.read() as db:
            return documents.count(db, which)

    def page(self, which: Filter = ALL, limit: int = 50, offset: int = 0) -> list[Summary]:
        """Documents without their texts, in the filter's order."""
        with self.data.store.read() as db:
            return documents.page(db, which, limit, offset)

    def ids(self, which: Filter = ALL, limit: int = 50) -> list[str]:
        """The first that match, in the filter's order."""
        with self.data.store.read() as db:
            return documents.first_ids(db, which, limit)

    def summaries(self, ids: Iterable[str]) -> dict[str, Summary]:
        with self.data.store.read() as db:
            return {summary.id: summary for summary in documents.summaries(db, list(ids))}

    def search_concepts(self, typed: str, limit: int = 20) -> list[concepts.Hit]:
        """Current concepts by label, synonym, index entry or code, closest first.

        Once the indexes are built, as by `phrases.load`, learned phrases count too.
        """
        return search_concepts(self.data, typed, limit, self.phrases.search(typed))

    def suggest(
        self,
        *inputs: Input,
        top: int = 10,
        among: Iterable[str] | None = None,
        ancestors: bool = False,
        engine: str = COMBINED,
        evidence: bool | Literal["brief"] = True,
        warn: Warn = warnings.warn,
    ) -> Iterator[tuple[Document, list[Suggestion]]]:
        """Each document with its suggestions, given its `known` labels. Nothing is stored."""
        request = Request(top, self._among(among), ancestors, engine, evidence)
        records = reading.to_score(inputs, self.data, warn)
        return self.suggesting.suggest(records, request, warn=warn)

    def evaluate(
        self,
        *inputs: Input,
        k: int = 5,
        top: int = 100,
        among: Iterable[str] | None = None,
        ancestors: bool = False,
        engine: str = COMBINED,
        progress: OnProgress = no_progress,
        warn: Warn = warnings.warn,
        include_trained: bool = False,
    ) -> dict[str, float]:
        """P, R, RP and nDCG at k, and MAP over the `top` suggestions, as percentages."""
        texts = {record.fingerprint for _, record in reading.records(inputs, self.data.language)}
        scored = reading.to_score(inputs, self.data, warn, gold=True)
        gold = counting(scored, "Scoring", None, progress)
        request = Request(top, self._among(among), ancestors, engine)
        return evaluating.evaluate(self.suggesting, gold, texts, request, k, include_trained, warn)

    def export(
        self,
        stream: Target,
        format: str | None = None,
        which: Filter = DONE,
        text: bool = True,
        ancestors: bool = False,
        progress: OnProgress = no_progress,
        warn: Warn = warnings.warn,
        overwrite: bool = False,
    ) -> int:
        """Write documents to a stream or a path, and return how many. If none, warn of why."""
        count = self.exports.documents(stream, format, which, text, ancestors, progress, overwrite)
        if not count and (reason := self.exports.why_empty(which, format)):
            warn(f"The export is empty. {reason}")
        return count

    def _among(self, names: Iterable[str] | None) -> frozenset[str] | None:
        return None if names is None else frozenset(map(self.data.release.resolver.resolve, names))
