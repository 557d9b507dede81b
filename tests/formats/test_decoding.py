import gzip
import io
from functools import partial

import pytest

from lmtc_assist.errors import InputError
from lmtc_assist.formats import find_sources, read_documents
from lmtc_assist.formats.io import decoding
from tests.samples import make_project

RUSSIAN = "Бронхиальная астма, обострение"
SPANISH = "Varón de 45 años con cólico nefrítico, según la ecografía. "
PLAIN_ROWS = "".join(f"n{n},The patient came for a routine visit.\n" for n in range(3000))


def texts(path, language):
    return [d.text for source in find_sources(path, language) for d in read_documents(source)]


@pytest.mark.parametrize(
    ("language", "encoding", "text"),
    [
        ("ru", "cp1251", RUSSIAN),
        ("ru", "cp1252", "Le café est fermé à midi"),
        ("el", "cp1253", "Δίκαιο της εργασίας"),
        ("pl-PL", "cp1250", "Zażółć gęślą jaźń"),
        ("tr", "cp1254", "İstanbul'da çalışma hakkı"),
        ("ja", "cp932", "労働の権利について"),
        ("en", "cp1252", "Café"),
        ("en", "utf-16", RUSSIAN),
        ("en", "utf-16", "≥ ½ °C"),
        ("ru", "utf-8", "E11.9 µg ½ № →"),
        ("en", "utf-8", "権" * 50_000),
    ],
    ids=lambda value: value[:8],
)
def test_the_language_tells_the_code_page(write, language, encoding, text):
    assert texts(write("a.zip", {"a.txt": text.encode(encoding)}), language) == [text]


@pytest.mark.parametrize("before", ["", PLAIN_ROWS], ids=["first", "late"])
def test_one_russian_row_is_read_wherever_it_is(write, before):
    table = f'id,text\n{before}x,"{RUSSIAN}"\n{PLAIN_ROWS}'.encode("cp1251")
    assert RUSSIAN in texts(write("a.csv.gz", gzip.compress(table)), "ru")


@pytest.mark.parametrize(
    "data",
    [RUSSIAN.encode("cp1251"), SPANISH.encode() * 3 + b"caf\xe9."],
    ids=["another code page", "a stray byte"],
)
def test_what_fits_no_encoding_is_refused(documents, data):
    with pytest.raises(InputError, match=r"a\.txt: .*Save it as UTF-8"):
        documents("a.txt", data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_the_sample_is_read_whole(encoding):
    for text in (start + RUSSIAN * 150_000 for start in ("", "a")):
        opener = partial(io.BytesIO, text.encode(encoding))
        with decoding.as_text(opener, "a.txt", "en") as stream:
            is_whole = stream.read() == text  # Comparing in the assertion would print megabytes.
        assert is_whole


def test_a_project_reads_every_file_in_its_language(write, tmp_path):
    path = write("a.csv", f'id,text\nx,"{RUSSIAN}"\n'.encode("cp1251"))
    with make_project(tmp_path / "project", language="ru") as project:
        project.add(path)
        assert project.document("x").text == RUSSIAN
        assert project.imports.previews(path)[0].rows[0]["text"] == RUSSIAN
        with write("ids.txt", " Астма\r\n\r\n".encode("cp1251")).open("rb") as stream:
            assert project.imports.lines(stream) == ["Астма"]
