"""Read the documents of a source, whatever its format."""

from collections.abc import Iterator

from lmtc_assist.documents import Document
from lmtc_assist.formats.columns import Columns
from lmtc_assist.formats.document_records import key_roles, to_document
from lmtc_assist.formats.files import File
from lmtc_assist.formats.json_records import RecordError, read_json
from lmtc_assist.formats.sources import Source


def read_documents(source: Source, columns: Columns | None = None) -> Iterator[Document]:
    file = File.at(source.path, source.name)
    for line, record in read_json(file):
        try:
            yield to_document(record, key_roles(tuple(record)), None, line)
        except RecordError as error:
            raise file.error(str(error), line) from None
