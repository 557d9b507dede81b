"""Each limit is lowered, so that a small file meets it. benchmarks/refusals.py uses real sizes."""

import bz2
import gzip
import lzma
import random
import tarfile
import zipfile

import pytest

from benchmarks import refusals
from lmtc_assist.errors import InputError
from lmtc_assist.formats import Source, read_documents, read_taxonomy
from lmtc_assist.formats.io import limits
from tests.formats.test_reading import pdf

ROWS = b'{"text": "x"}\n' * 10**5


def by_name(value):
    return value[:20] if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("limit", "name", "data", "message"),
    [
        ("FILE_BYTES", "a.txt", "x" * 3000, "once unpacked"),
        ("FILE_BYTES", "a.txt.gz", gzip.compress(b"x" * 3000), "once unpacked"),
        ("FILE_BYTES", "a.zip", {"a.txt": "x" * 600, "b.txt": "x" * 600}, "once unpacked"),
        ("WHOLE_FILE_BYTES", "a.pdf", "x" * 3000, "once unpacked"),
        ("TEXT_CHARACTERS", "a.txt", "x" * 1001, "text is longer"),
        ("TEXT_CHARACTERS", "a.csv", "text\n" + "x" * 1001, "text is longer"),
        ("LINE_CHARACTERS", "a.jsonl", "x" * 1001, "line is longer"),
        ("BLANK_LINES", "a.csv", "\n" * 1001, "are blank"),
        ("BLANK_LINES", "a.csv", "id,text\n" + ",\n" * 1001, "are blank"),
        ("BLANK_LINES", "a.xlsx", [[["text"], *[[]] * 1001, ["x"]]], "are blank"),
        ("BLANK_CELLS", "a.csv", "id,text\n" + ('"",' * 200 + "\n") * 2, "line 3: .*are blank"),
        ("BLANK_CELLS", "a.xlsx", [[["text"], *[{600: " "}] * 2]], "are blank"),
        ("MARKUP_BYTES", "a.html", "x" * 1001, "once unpacked"),
        ("MARKUP_BYTES", "a.docx", {"word/document.xml": "x" * 1001}, "once unpacked"),
        ("SHARED_STRINGS_BYTES", "a.xlsx", {"xl/sharedStrings.xml": "x" * 1001}, "once unpacked"),
        ("HTML_NESTING", "a.html", "<div>" * 1001, "nested more than"),
        ("HTML_TAGS", "a.html", "<div>" * 1001, "tags"),
        ("TEXT_CHARACTERS", "a.html", "x" * 1001, "text is longer"),
        ("TEXT_CHARACTERS", "a.pdf", pdf("x" * 1001), "text is longer"),
        ("PDF_PAGE_BYTES", "a.pdf", pdf("x" * 1001), "to draw"),
        ("LINE_CHARACTERS", "a.csv", "text\n" + '"x\n",' * 300, "line 2: the row is longer"),
        ("JSON_VALUES", "a.jsonl", '{"k": [' + "[]," * 600 + "1]}", "JSON values"),
        (
            "FILE_BYTES",
            "a.zip",
            {f"{n}.txt.gz": gzip.compress(b"x" * 600) for n in "ab"},
            "unpacked",
        ),
        ("HELD_TAGS", "a.docx", {"word/document.xml": "<p/>" * 1001}, "tags"),
        ("ROW_LINES", "a.csv", 'text\n"' + "x\n" * 1002, "line 2: .*not closed within"),
        ("COLUMNS", "a.csv", "text" + ",x" * 1001, "columns"),
    ],
    ids=by_name,
)
def test_limits(documents, monkeypatch, limit, name, data, message):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=message):
        documents(name, data)


def test_a_json_list_on_one_line_may_pass_the_limit_on_lines(documents, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 100)
    assert len(documents("a.json", "[" + ",".join(['{"text": "x"}'] * 20) + "]")) == 20


def test_a_compressed_file_is_measured_before_its_first_record(write, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10**6)
    path = write("a.jsonl.gz", gzip.compress(ROWS))
    with pytest.raises(InputError, match="once unpacked"):
        next(read_documents(Source(path, path.name)))


@pytest.mark.parametrize(
    ("name", "form"), [("a.txt", "%s"), ("a.csv", "text\n%s"), ("a.jsonl", '{"text": "%s"}')]
)
def test_two_megabytes_pass(documents, name, form):
    text = "word " * 420_000 + "end"
    assert documents(name, form % text)[0].text == text


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl.gz", gzip.compress(ROWS)),
        ("a.jsonl.xz", lzma.compress(ROWS, preset=1)),
        ("a.jsonl.bz2", bz2.compress(b"") + bz2.compress(b"x" * 2_000_000)),
        ("a.zip", {"a.jsonl": ROWS}),
        ("a.zip", {"a.jsonl.gz": gzip.compress(ROWS)}),
        ("a.zip", {f"{n}.zip": {"a.jsonl": ROWS[:490_000]} for n in range(3)}),
        ("a.xlsx", {"xl/worksheets/s.xml": ROWS}),
        ("a.docx", {"word/document.xml": ROWS}),
        ("a.pdf", refusals.pdf(1, pages=2)),
    ],
    ids=by_name,
)
def test_expansion(documents, monkeypatch, name, data):
    monkeypatch.setattr(limits, "SAMPLE_BYTES", 500_000)
    with pytest.raises(InputError, match="more than 200 times its size"):
        documents(name, data)


def test_a_compressed_file_is_judged_by_its_start_only_when_clearly_too_large(write, monkeypatch):
    row = b'{"text": "%s"}\n' % random.Random(0).randbytes(50_000).hex().encode()
    source = Source(write("a.jsonl.gz", gzip.compress(row) * 20), "a.jsonl.gz")
    monkeypatch.setattr(limits, "SAMPLE_BYTES", len(row))
    monkeypatch.setattr(limits, "FILE_BYTES", 20 * len(row))
    assert len(list(read_documents(source))) == 20
    monkeypatch.setattr(limits, "FILE_BYTES", 15 * len(row))
    with pytest.raises(InputError, match="would unpack to about 1 MB"):
        next(read_documents(source))


def test_files_are_counted_before_they_are_listed(documents, write, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 3)
    inner = {"a.txt": "x", "b.txt": "y"}
    with pytest.raises(InputError, match=r"a\.zip: it holds more than 3 files"):
        documents("a.zip", {"b.zip": inner, "c.zip": inner})
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)  # As a zip of very many is written.
    many = write("b.zip", {f"{n}.txt": "x" for n in range(4)}).read_bytes()
    headers = tarfile.TarInfo("a.txt").tobuf() * 4
    # Neither can be listed, so only the early count gives this message.
    for name, data in ("b.zip", many.replace(b"PK\1\2", b"lost")), ("b.tar", b"?" + headers):
        with pytest.raises(InputError, match="more than 3 files"):
            documents(name, data)


def test_a_form_counts_towards_its_pdf_page(documents, monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGE_BYTES", 1000)
    with pytest.raises(InputError, match="to draw"):
        documents("a.pdf", refusals.pdf(1, in_form=True))


def test_unclosed_html(documents):
    assert documents("a.html", "<p>one <b>two</b> <i")[0].text.startswith("one two")
    assert documents("a.html", "<p>one" + "</font>" * 200)[0].text == "one"
    with pytest.raises(InputError, match=r"line 2: .*never closed"):
        documents("a.html", "<p>one\n" + "<a " * 200)


@pytest.mark.parametrize(
    ("limit", "name", "data", "message"),
    [
        ("TAXONOMY_BYTES", "a.csv", "x" * 1001, "once unpacked"),
        ("TAXONOMY_BYTES", "a.zip", {"a.csv": "x" * 1001}, "once unpacked"),
        ("HELD_TAGS", "a.xml", "<ICD10CM.tabular>" + "<a/>" * 1001, "tags"),
        ("XML_TEXT", "a.rdf", refusals.entities(b"", b"x\n" * 501), "an element holds"),
        ("NESTING", "a.jsonld", '{"@graph": [' * 2000, "nested more than"),
        (
            "MB",
            "a.rdf",
            refusals.entities(b'<!ENTITY e "%s">' % (b"x" * 200), b"&e;" * 200),
            "entities make it",
        ),
    ],
    ids=by_name,
)
def test_limits_on_taxonomies(write, monkeypatch, limit, name, data, message):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=message):
        read_taxonomy([write(name, data)])
