import gzip

import pytest

from lmtc_assist.errors import InputError
from lmtc_assist.formats import find_sources, read_documents
from tests.samples import make_project

RUSSIAN = "Бронхиальная астма, обострение"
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
        ("en", "utf-8", "権" * 50_000),
    ],
    ids=lambda value: value[:8],
)
def test_the_language_tells_the_code_page(write, language, encoding, text):
    assert texts(write("a.zip", {"a.txt": text.encode(encoding)}), language) == [text]


@pytest.mark.parametrize("before", ["", PLAIN_ROWS], ids=["first", "late"])
def test_one_russian_row_is_read_or_refused_wherever_it_is(write, before):
    table = f'id,text\n{before}x,"{RUSSIAN}"\n{PLAIN_ROWS}'.encode("cp1251")
    path = write("a.csv.gz", gzip.compress(table))
    assert RUSSIAN in texts(path, "ru")
    with pytest.raises(InputError, match=r"a\.csv\.gz: .*Save it as UTF-8"):
        texts(path, "en")


@pytest.mark.parametrize("between", ["", PLAIN_ROWS], ids=["near", "far"])
@pytest.mark.parametrize(
    "start", ["The patient’s visit was long.", "\ufeffA note.", "Un café noir."]
)
def test_utf8_with_a_stray_byte_is_refused(documents, start, between):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        documents("a.txt", f"{start}\n{between}".encode() + b"Seen at the caf\xe9 today.")


def test_a_project_reads_every_file_in_its_language(write, tmp_path):
    path = write("a.csv", f'id,text\nx,"{RUSSIAN}"\n'.encode("cp1251"))
    with make_project(tmp_path / "project", language="ru") as project:
        project.add(path)
        assert project.document("x").text == RUSSIAN
        assert project.imports.previews(path)[0].rows[0]["text"] == RUSSIAN
        with write("ids.txt", " Астма\r\n\r\n".encode("cp1251")).open("rb") as stream:
            assert project.imports.lines(stream) == ["Астма"]
