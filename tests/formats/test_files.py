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
    TAXONOMY_SUFFIXES,
    Source,
    find_sources,
    read_documents,
    read_taxonomy,
    registry,
)
from tests.formats.properties import SEEDED

TEXT = "Café „groß“ – 5 €\nnext line"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(documents, encoding, line_end):
    data = TEXT.replace("\n", line_end).encode(encoding)
    assert documents("a.txt", data) == [Document("a", TEXT)]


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


def test_names_in_a_zip_from_macos(documents, write):
    unmarked = write("a.zip", {"Cafe??.txt": "x"}).read_bytes()
    assert documents("a.zip", unmarked.replace(b"Cafe??", "Cafe\u0301".encode()))[0].id == "Café"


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


PIECES = [
    *'{}[]",;\t\n:<>\0é', "id", "text", "labels", "label", "parent", "1.5", "null",
    '"id"', '"text"', '"labels"', '"label"', '{"id": 1, ',
    "id,text,labels\n", "id,label,parent\n", "<a:b>", "PK\3\4",
]  # fmt: skip


@settings(SEEDED, max_examples=400)
@given(
    st.sampled_from(sorted(registry.suffixes(registry.DOCUMENTS).union(TAXONOMY_SUFFIXES))),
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
