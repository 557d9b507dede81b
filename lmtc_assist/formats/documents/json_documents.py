"""Records of documents from JSON and JSON Lines."""

from collections.abc import Iterator

from lmtc_assist.formats import annif
from lmtc_assist.formats.documents import label_studio
from lmtc_assist.formats.documents.doccano import from_doccano
from lmtc_assist.formats.documents.document_records import from_eurlex
from lmtc_assist.formats.documents.marks import no_note
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import Record, RecordError, read_json


def read_json_documents(file: File) -> Iterator[tuple[int, Record]]:
    note = file.report or no_note
    for line, record in label_studio.from_tasks(_objects(file), note):
        try:
            record = from_doccano(annif.with_title(record), note)
            yield line, from_eurlex(record, file.path.parent.name)
        except RecordError as error:
            raise file.error(str(error), line) from None


def _objects(file: File) -> Iterator[tuple[int, Record]]:
    for line, found in read_json(file):
        # An API wraps its list, as in {"documents": [...]}.
        inner = next(iter(found.values())) if len(found) == 1 else None
        is_wrapped = isinstance(inner, list) and all(isinstance(item, dict) for item in inner)
        for record in inner if inner and is_wrapped else [found]:
            yield line, record
