"""Export documents, the decision log and the vocabulary."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from sqlite_utils import Database

from lmtc_assist.documents import Document, MarcRecord
from lmtc_assist.errors import UserError
from lmtc_assist.formats import EXPORT_FORMATS
from lmtc_assist.formats.documents.annif_writing import write_vocabulary
from lmtc_assist.formats.documents.writing import write_log
from lmtc_assist.formats.io.json_records import Record
from lmtc_assist.formats.io.sheets import check_excel_rows
from lmtc_assist.formats.io.uris import to_uri
from lmtc_assist.formats.registry import EXPORTS
from lmtc_assist.project import settings
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents.export_targets import Target, format_of, opened
from lmtc_assist.project.documents.vocabularies import code_of
from lmtc_assist.project.progress import OnProgress, counting, no_progress
from lmtc_assist.store.documents import documents, marc_records
from lmtc_assist.store.documents.documents import Filter
from lmtc_assist.store.review import log
from lmtc_assist.store.review.concealing import concealed, is_anothers
from lmtc_assist.store.review.decisions import resolve
from lmtc_assist.taxonomy import Taxonomy

DOCUMENT_FORMATS = tuple(EXPORTS)
LOG_FORMATS = EXPORT_FORMATS
DONE = Filter(done=True)
EMPTY_LOG = "The log is empty: nothing has been imported or decided yet."


class Exporter:
    """Each export streams from one consistent view, and returns how many records it wrote.

    An export for a `reader` leaves out the reviews that a double review still keeps from them.
    """

    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def concealed_from(self, reader: str) -> Counter[str]:
        """The documents with such a review, each with the number of events that the log omits."""
        with self._data.store.read() as db:
            return concealed(db, reader)

    def documents(
        self,
        target: Target,
        format: str | None = None,
        which: Filter = DONE,
        text: bool = True,
        ancestors: bool = False,
        progress: OnProgress = no_progress,
        overwrite: bool = False,
        reader: str | None = None,
    ) -> int:
        """Documents with what was decided about them. A path's name may tell the format."""
        format = format_of(target, format, DOCUMENT_FORMATS)
        if EXPORTS[format].for_annif and not text:
            raise UserError("Annif's corpora need the text. Include it, or choose another format.")
        if EXPORTS[format].for_catalogues and ancestors:
            raise UserError(
                "A catalogue would take ancestors for subjects. Leave them out, or choose another "
                "format."
            )
        with self._data.store.read() as db:
            total = documents.count(db, which)
            taxonomy = self._data.release.taxonomy  # After the view, so that it has every label.
            if format == "xlsx":
                check_excel_rows(total)
            found = counting(documents.stream(db, which), "Exporting", total, progress)
            if not which.done and (hidden := concealed(db, reader)):
                found = (_unreviewed(db, d) if d.id in hidden else d for d in found)
            with opened(target, format, self._data, "documents", overwrite) as stream:
                if EXPORTS[format].for_annif:
                    found = _corpus(found, taxonomy, ancestors)
                elif EXPORTS[format].needs_originals:
                    found = _with_originals(db, found, taxonomy)
                elif ancestors:
                    found = _with_ancestors(found, taxonomy)
                return EXPORTS[format].write(found, stream, taxonomy, text)

    def why_empty(self, which: Filter = DONE, format: str | None = None) -> str | None:
        """Why `documents` would write no record; None if it would write some."""
        status = "finished" if which.done else "open"
        narrowing = [
            (Filter(), "The project has no documents."),
            (Filter(batch=which.batch), f"Batch {which.batch} holds no documents."),
            (
                Filter(batch=which.batch, since=which.since),
                f"None of the documents has changed since {which.since}.",
            ),
            (replace(which, done=None), "No document matches the filters."),
            (which, f"None of the documents is {status}. Export all of them instead."),
        ]
        with self._data.store.read() as db:
            if not documents.count(db, which):
                return next(why for wider, why in narrowing if not documents.count(db, wider))
            for_annif = format in EXPORTS and EXPORTS[format].for_annif
            if for_annif and not any(d.labels for d in documents.stream(db, which)):
                return "Annif's corpora hold finished documents with a label, and there are none."
        return None

    def log(
        self,
        target: Target,
        format: str | None = None,
        progress: OnProgress = no_progress,
        overwrite: bool = False,
        reader: str | None = None,
    ) -> int:
        """Every event of the decision log, oldest first, undone ones too."""
        format = format_of(target, format, LOG_FORMATS)
        with self._data.store.read() as db:
            total, hidden = log.latest(db), concealed(db, reader)
            if format == "xlsx":
                check_excel_rows(total)

            def events() -> Iterator[Record]:
                for event in counting(log.all_events(db), "Exporting", total, progress):
                    if event.document in hidden and is_anothers(
                        event.kind, event.curator, reader or ""
                    ):
                        continue
                    yield {
                        "event": event.id,
                        "time": event.time,
                        "document_id": event.document,
                        "curator": event.curator,
                        "kind": event.kind,
                        "payload": event.payload,
                    }

            with opened(target, format, self._data, "log", overwrite) as stream:
                return write_log(events, stream, format, self._data.release.taxonomy)

    def vocabulary(self, target: Target, overwrite: bool = False) -> int:
        """The concepts that can be assigned, as Annif's CSV vocabulary."""
        format = format_of(target, None, ["csv"])
        with opened(target, format, self._data, "vocabulary", overwrite) as stream:
            return write_vocabulary(self._data.release.taxonomy, self._data.language, stream)

    @staticmethod
    def uri(concept_id: str) -> str:
        """A concept's name in that vocabulary, and in Annif's corpora and replies."""
        return to_uri(concept_id)


def _unreviewed(db: Database, document: Document) -> Document:
    """An imported label that is missing would tell that the first curator rejected it."""
    state = resolve(log.history(db, document.id)).unreviewed
    return replace(
        document,
        known=state.accepted,
        rejected=state.rejected,
        principal=state.principal,
        machine=state.machine,
        marks=state.marks,
        wrong_marks=state.wrong_marks,
    )


def _with_originals(
    db: Database, found: Iterator[Document], taxonomy: Taxonomy
) -> Iterator[Document]:
    """New headings get the source code that the record uses already, unless one is set."""
    stated = settings.read(db).vocabulary_code.strip()
    usual = code_of(taxonomy) or marc_records.usual_vocabulary(db) or "local"
    for document in found:
        marc = marc_records.get(db, document.id) or MarcRecord(b"")
        yield replace(document, marc=replace(marc, vocabulary=stated or marc.vocabulary or usual))


def _above(document: Document, taxonomy: Taxonomy) -> list[str]:
    return sorted(set().union(*map(taxonomy.ancestors, document.accepted)) - set(document.accepted))


def _with_ancestors(found: Iterator[Document], taxonomy: Taxonomy) -> Iterator[Document]:
    """They go under a key of their own, so that an import never takes them for labels."""
    return (replace(d, metadata={**d.metadata, "ancestors": _above(d, taxonomy)}) for d in found)


def _corpus(found: Iterator[Document], taxonomy: Taxonomy, ancestors: bool) -> Iterator[Document]:
    """Annif takes every list of subjects as complete, and has no other place for ancestors."""
    for document in found:
        if document.labels:
            above = (
                [c for c in _above(document, taxonomy) if taxonomy[c].offered] if ancestors else []
            )
            yield replace(document, labels=(*document.labels, *above))
