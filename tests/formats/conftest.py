import io
import zipfile

import openpyxl
import pytest

from lmtc_assist.formats import find_sources, read_documents, read_taxonomy


@pytest.fixture
def write(tmp_path):
    """Write text, bytes, a zip (a dict of members) or a workbook (a list of sheets)."""

    def content(data):
        stream = io.BytesIO()
        if isinstance(data, dict):
            with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, member in data.items():
                    archive.writestr(name, content(member))
        elif isinstance(data, list):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for rows in data:
                sheet = book.create_sheet()
                for row in rows:
                    sheet.append(row)
            book.save(stream)
        else:
            stream.write(data.encode() if isinstance(data, str) else data)
        return stream.getvalue()

    def write(name, data):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content(data))
        return path

    return write


@pytest.fixture
def documents(write):
    def read(name, data, columns=None):
        (source,) = find_sources(write(name, data))
        return list(read_documents(source, columns))

    return read


@pytest.fixture
def noted(write):
    """The documents of a file, and the findings for the import's report."""

    def read(name, data):
        (source,), notes = find_sources(write(name, data)), []
        return list(read_documents(source, note=lambda *note: notes.append(note))), notes

    return read


@pytest.fixture
def taxonomy(write):
    def read(name, data, language="en"):
        return read_taxonomy([write(name, data)], language)[0]

    return read
