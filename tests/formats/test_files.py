import bz2
import gzip
import io
import lzma
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError, UserError
from lmtc_assist.formats import (
    DOCUMENT_SUFFIXES,
    TAXONOMY_SUFFIXES,
    Source,
    find_sources,
    limits,
    read_documents,
    read_taxonomy,
)
from tests.formats.properties import SEEDED

TEXT = "Café „groß“ – 5 €\nnext line"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(documents, encoding, line_end):
    data = TEXT.replace("\n", line_end).encode(encoding)
    assert documents("a.txt", data) == [Document("a", TEXT)]


def test_one_invalid_byte_spoils_nothing_else(documents):
    assert documents("a.txt", TEXT.encode() + b" \xe9")[0].text == TEXT + " é"


def test_declared_encoding(documents):
    page = '<meta charset="windows-1251"><p>Право</p>'.encode("cp1251")
    assert documents("a.html", page)[0].text == "Право"


@pytest.mark.parametrize(
    ("suffix", "module"), [(".gz", gzip), (".xz", lzma), (".bz2", bz2), ("", gzip)]
)
def test_compression(documents, suffix, module):
    assert documents(f"a.txt{suffix}", module.compress(b"words")) == [Document("a", "words")]


def test_nuls_and_lone_surrogates_are_removed(documents):
    (document,) = documents(
        "a.jsonl", r'{"id": "a\u0000", "text": "b\ud800", "k\udc00": ["\u0000"]}'
    )
    assert document == Document("a", "b\ufffd", metadata={"k\ufffd": [""]})


def test_folder_gives_sorted_sources_and_pairs_subject_files(write, tmp_path):
    for name in ("b.txt", "sub/a.md", "c.txt", "t.txt", ".git/x.txt", "~$b.docx", "photo.png"):
        write(name, "words")
    write("b.tsv", "<http://x.test/1>\tone\n")
    write("c.key", "one\ntwo\n")
    write("t.tsv", "id\ttext\nrow\tmore\n")
    sources = list(find_sources(tmp_path))
    assert [s.name for s in sources] == ["b.txt", "c.txt", "sub/a.md", "t.tsv", "t.txt"]
    assert {d.id: d.labels for s in sources for d in read_documents(s)} == {
        "b": ("http://x.test/1",),
        "c": ("one", "two"),
        "sub/a": None,
        "row": None,
        "t": None,
    }


def test_empty_folder_and_missing_file(tmp_path):
    with pytest.raises(InputError, match="holds no documents"):
        list(find_sources(tmp_path))
    with pytest.raises(InputError, match="no such file"):
        list(read_documents(Source(tmp_path / "a.txt", "a.txt")))


def test_upload_is_known_by_its_name_not_its_path(write):
    assert next(read_documents(Source(write("tmp1", "words"), "Visit 1.TXT"))).id == "Visit 1"


@pytest.mark.parametrize("name", ["a.zip", "misnamed.csv"])
def test_zip(documents, name):
    members = {
        "d/b.txt": "two",
        "d/b.key": "k",
        "__MACOSX/d/._b.txt": b"\0\5",
        "a.zip": {"a.md": "one"},
    }
    assert documents(name, members) == [Document("a", "one"), Document("d/b", "two", labels=("k",))]


def test_tar_leaves_links_out(documents):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        member, link = tarfile.TarInfo("./a.txt"), tarfile.TarInfo("b.txt")
        member.size, link.type, link.linkname = 3, tarfile.SYMTYPE, "a.txt"
        archive.addfile(member, io.BytesIO(b"one"))
        archive.addfile(link)
    assert documents("a.tar.gz", stream.getvalue()) == [Document("a", "one")]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.zip", {"d/b.jsonl": '{"text": "x"}\n{'}, "a.zip: d/b.jsonl, line 2: .*not valid JSON"),
        ("a.zip", {"b.zip": {"c.zip": {"d.txt": "x"}}}, "nested more than 2 deep"),
        ("a.zip", {"photo.png": "x"}, "holds no documents"),
        ("a.zip", b"PK\3\4cut short", "damaged"),
        ("a.txt.gz", gzip.compress(b"words" * 99, mtime=0)[:-9], "damaged"),
        ("a.txt", bytes(range(16)) * 99, "binary"),
        ("a.txt", " \n", "no text"),
        ("a.doc", "x", r"save it as \.docx"),
        ("a.xls", "x", r"save it as \.xlsx"),
        ("a.png", "x", "format that is read"),
        ("a.jsonl", '{"text": "x", "k": ' + "[" * 99 + "]" * 99 + "}", "nested more than"),
        ("a.xlsx", {"xl/worksheets/s.xml": "<a>" * 20_000}, "nested more than"),
        ("a.json", "[" * 100_000, "nested more than"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals(documents, name, data, message):
    with pytest.raises(InputError, match=message):
        documents(name, data)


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
        ("BLANK_LINES", "a.csv", "\n" * 1001, "lines are blank"),
        ("BLANK_LINES", "a.csv", "id,text\n" + ",\n" * 1001, "rows are blank"),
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
        ("ARCHIVE_MEMBERS", "a.zip", {f"{n}.txt": "x" for n in range(1001)}, "files"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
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
    path = write("a.jsonl.gz", gzip.compress(b'{"text": "x"}\n' * 10**5))
    with pytest.raises(InputError, match="once unpacked"):
        next(read_documents(Source(path, path.name)))


@pytest.mark.parametrize(
    ("name", "form"), [("a.txt", "%s"), ("a.csv", "text\n%s"), ("a.jsonl", '{"text": "%s"}')]
)
def test_two_megabytes_pass(documents, name, form):
    text = "word " * 420_000 + "end"
    assert documents(name, form % text)[0].text == text


PIECES = [
    *'{}[]",;\t\n:<>\0é', "id", "text", "labels", "label", "parent", "1.5", "null",
    '"id"', '"text"', '"labels"', '"label"', '{"id": 1, ',
    "id,text,labels\n", "id,label,parent\n", "<a:b>", "PK\3\4",
]  # fmt: skip


@settings(SEEDED, max_examples=400)
@given(
    st.sampled_from(DOCUMENT_SUFFIXES + TAXONOMY_SUFFIXES),
    st.one_of(st.binary(max_size=40), st.lists(st.sampled_from(PIECES), max_size=25).map("".join)),
)
def test_any_bytes_are_read_or_refused_clearly(write, suffix, data):
    path = write(f"a{suffix}", data)
    for read in (lambda: read_documents(Source(path, path.name)), lambda: read_taxonomy([path])[0]):
        try:
            ids = [item.id for item in read()]
        except UserError:
            continue
        assert ids
        assert all(name and "\0" not in name for name in ids)
