"""Records of documents from JSON and JSON Lines."""

from collections.abc import Iterator

from lmtc_assist.formats import annif
from lmtc_assist.formats.documents.document_records import from_eurlex
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import Record, RecordError, read_json


def read_json_documents(file: File) -> Iterator[tuple[int, Record]]:
    for line, found in read_json(file):
        # An API wraps its list, as in {"documents": [...]}.
        inner = next(iter(found.values())) if len(found) == 1 else None
        is_wrapped = isinstance(inner, list) and all(isinstance(item, dict) for item in inner)
        for record in inner if inner and is_wrapped else [found]:
            try:
                yield line, from_eurlex(annif.with_title(record), file.path.parent.name)
            except RecordError as error:
                raise file.error(str(error), line) from None
