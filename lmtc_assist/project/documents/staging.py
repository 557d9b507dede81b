"""Check a file's records before any goes in: one to an id, with concept ids for labels."""

import re
from collections import defaultdict
from dataclasses import replace

from lmtc_assist.documents import Document, fingerprint
from lmtc_assist.errors import InputError
from lmtc_assist.formats.documents.document_records import extended, united
from lmtc_assist.formats.documents.marks import MARK_LISTS, placed, with_marks
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.documents.metadata import UNKNOWN_LABELS, gathered
from lmtc_assist.project.documents.report import ImportReport
from lmtc_assist.project.documents.resolving import resolve_labels, resolve_marks
from lmtc_assist.store.documents import batches, documents
from lmtc_assist.store.documents.staging import Staging

_OTHER_TITLES = "other_titles"
_MADE_ID = re.compile(r"(.*-)?([0-9a-f]{12,32})")


class Stager:
    """It reads the project to give ids, so no other import or deletion may run meanwhile."""

    def __init__(
        self, data: ProjectData, staging: Staging, report: ImportReport, partial: bool
    ) -> None:
        self._data, self._staging, self._report, self._partial = data, staging, report, partial
        self._release = data.release
        self._files: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def put(self, record: Document) -> None:
        text, title = (part if part.strip() else "" for part in (record.text, record.title))
        record = replace(record, id=self._id(record), text=text, title=title)
        document = self._labelled(self._marked(record))
        if first := self._staging.get(document.id):
            document = self._merged(first, document)
        self._staging.put(document)

    def _id(self, record: Document) -> str:
        if record.origin.path:
            return self._file_id(record.id, record.origin.path)
        made = _MADE_ID.fullmatch(record.id) if record.title and record.text else None
        if made and fingerprint(f"{record.title} {record.text}").startswith(made[2]):
            # The project may have it already, under an id that was made from the text alone.
            with self._data.store.read() as db:
                stored = documents.get(db, (made[1] or "") + record.fingerprint[: len(made[2])])
            if stored and stored.title.split() == record.title.split():
                return stored.id
        return record.id

    def _file_id(self, given: str, path: str) -> str:
        """A file keeps the id that it had. A new one never takes that of another format's."""
        stem = path.rpartition(".")[0]
        with self._data.store.read() as db:
            named = batches.files_named(db, stem) | self._files[stem]
        chosen = self._files[stem][path] = named.get(path, path if named else given)
        if chosen == path and path not in named:
            self._report.note("extension", path)
        return chosen

    def _marked(self, record: Document) -> Document:
        """A program's documents have been through no reader, so their marks are checked here."""
        if not (record.marks or record.wrong_marks):
            return replace(record, marks=(), wrong_marks=())
        note = self._report.note
        record = with_marks(record, {part: getattr(record, part) for part in MARK_LISTS}, note)
        return resolve_marks(placed(record, record, note, final=False), self._release, note)

    def _labelled(self, record: Document) -> Document:
        assigning = record.done and not self._partial
        document, unresolved = resolve_labels(record, self._release, self._report.note, assigning)
        unresolved = [u._replace(file=u.file or self._report.source) for u in unresolved]
        self._staging.put_unresolved(unresolved)
        for found in unresolved:
            self._report.note_unresolved(found)
        metadata = extended(document.metadata, UNKNOWN_LABELS, (u.label for u in unresolved))
        if record.principal and not document.principal:
            metadata.setdefault("principal", record.principal)
        # An empty list finishes a document, but one that lost all its names does not.
        named = record.labels or record.known or record.principal
        left = document.labels or document.principal or (document.known and not record.labels)
        done = record.done and bool(left or not named)
        if record.done and not done:
            self._report.note("unlabelled", document.id)
        return _one_list(replace(document, metadata=metadata), done and not self._partial)

    def _merged(self, first: Document, second: Document) -> Document:
        are_alike = bool(first.text) == bool(second.text)
        same_title = batches.titles_agree(first.title, second.title)
        if are_alike and (
            first.fingerprint != second.fingerprint if first.text else not same_title
        ):
            other = "text" if first.text else "title"
            cause = f"the id {second.id!r} was used before, for another {other}"
            raise InputError(second.origin.file or self._report.source, cause, second.line)
        if are_alike:
            self._report.note("repeated", second.id)
        metadata = gathered(first.metadata, second.metadata)
        if not same_title:
            self._report.note("retitled", second.id)
            metadata = extended(metadata, _OTHER_TITLES, [second.title])
        origin = first.origin if first.text else second.origin
        second = placed(second, united(first, second), self._report.note, final=False)
        merged = replace(united(first, second), metadata=metadata, origin=origin)
        return _one_list(merged, merged.done)


def _one_list(document: Document, done: bool) -> Document:
    """All that applies, as `labels` or as `known`."""
    accepted = tuple(dict.fromkeys((document.labels or ()) + document.known))
    # Hospitals' tables list the principal diagnosis apart from the other codes.
    if document.principal and document.principal not in accepted:
        accepted = (document.principal, *accepted)
    return replace(document, labels=accepted if done else None, known=() if done else accepted)
