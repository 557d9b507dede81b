"""MARC, Dublin Core, RIS and the tables of DSpace and Zotero, as files are read."""

import csv
import io
import json
from dataclasses import replace
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.documents import Heading
from lmtc_assist.errors import InputError
from lmtc_assist.formats.documents.catalogue.marc_writing import write_marc, write_marcxml
from lmtc_assist.formats.io import limits
from lmtc_assist.taxonomy import Concept, Taxonomy
from tests.catalogue_samples import DC, SLIM, marc, marc_element, marcxml, oai, sru
from tests.formats.properties import SEEDED
from tests.formats.test_saved_forms import packings, saved, savings, texts

pytestmark = pytest.mark.filterwarnings("ignore::pymarc.exceptions.BadSubfieldCodeWarning")

BOOK = (
    "001 b1",
    "008 260101s2026    gw            000 0 ger d",
    "100 1_ $aRoth, Anna,$eauthor",
    "245 10 $a\x98Die\x9c A\u0308pfel :$balte Sorten /$cAnna Roth.",
    "520 __ $aEin Buch.",
    "650 _0 $aApples$zGermany.",
    "650 _7 $81\\p$aapple$0(X)12$2fruits",
    "653 __ $aObst",
    "883 0_ $81\\p$aannif",
)
PREFIXED = marc_element(*BOOK, prefix="m:").replace("<m:record", f'<m:record xmlns:m="{SLIM}"', 1)


def table(*rows):
    csv.writer(stream := io.StringIO(), lineterminator="\n").writerows(rows)
    return stream.getvalue()


def simple_dc(title, text, subject):
    title, text, subject = map(escape, (title, text, subject))
    return (
        f"<dc {DC}><dc:identifier>r1</dc:identifier><dc:title>{title}</dc:title>"
        f"<dc:description>{text}</dc:description><dc:subject>{subject}</dc:subject></dc>"
    )


def marc_fields(title, text, subject):
    return "001 r1", f"245 00 $a{title}", f"520 __ $a{text}", f"650 _4 $a{subject}"


WRITERS = {
    "marcxml.xml": lambda *parts: marcxml(*marc_fields(*parts)).decode(),
    "dc.xml": simple_dc,
    "a.ris": "TY  - BOOK\nID  - r1\nTI  - {}\nAB  - {}\nKW  - {}\nER  - \n".format,
    "dspace.csv": lambda *parts: table(
        ["id", "dc.title[en]", "dc.description.abstract", "dc.subject[]"], ["r1", *parts]
    ),
    "zotero.csv": lambda *parts: table(
        ["Key", "Item Type", "Title", "Abstract Note", "Manual Tags"], ["r1", "book", *parts]
    ),
}
SAMPLES = {name: write("Pears", "On pears.", "pear").encode() for name, write in WRITERS.items()}
SAMPLES |= {
    "a.mrc": marc(*BOOK) * 2,
    "marc8.mrc": marc(
        "001 1", "245 00 $a\xe8Apfel \x1b(NAB\x1b(B", encoding="latin-1", leader="nam  "
    ),
    "oai.xml": oai(PREFIXED, None).encode(),
    "tasks.json": json.dumps(
        [
            {
                "id": 1,
                "data": {"text": "A"},
                "annotations": [{"result": [{"value": {"labels": ["a"]}}]}],
            }
        ]
    ).encode(),
    "tasks.csv": b'annotation_id,annotator,id,label,text\n1,1,1,"{""choices"": [""a""]}",A pear\n',
    "doccano.jsonl": b'{"id": 1, "text": "A pear", "label": [[2, 6, "pear"]], "Comments": []}\n',
}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.mrc", marc(*BOOK)),
        ("unmarked-utf8.marc", marc(*BOOK, leader="nam  ") + b"\r\n"),
        ("a.xml", marcxml(*BOOK)),
        ("bare.xml", marc_element(*BOOK)),
        ("oai.xml", oai(PREFIXED)),
        ("sru.xml", sru(PREFIXED)),
        ("a.zip", {"in/a.mrc": marc(*BOOK), "manifest.xml": "<files/>", "gone.xml": oai(None)}),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_marc_record_in_any_wrapping(documents, name, data):
    (book,) = documents(name, data)
    assert (book.id, book.title, book.text) == ("b1", "Die Äpfel : alte Sorten", "Ein Buch.")
    assert book.metadata == {"language": "ger", "creator": "Roth, Anna"}
    assert book.headings == (
        Heading("Apples--Germany.", "lcsh", field=5),
        Heading("apple", "fruits", ("(X)12",), machine=True, field=6),
        Heading("Obst", "uncontrolled"),
    )


def test_marc_8_with_accents_cyrillic_and_references(documents):
    title = "245 00 $a\xe8Apfel, \xb2l, \x1b(NDA\x1b(B &#x20AC;"
    (book,) = documents("a.mrc", marc("041 0_ $adanger", title, encoding="latin-1", leader="nam  "))
    assert book.title == "Äpfel, øl, да €"
    assert book.metadata == {"language": "dan", "other_languages": "ger"}


def test_editions_with_no_control_number_stay_apart(documents):
    first, second = (("245 00 $aPears", f"250 __ $a{n}. ed.") for n in (1, 2))
    data = marc(*first) + marc(*second) + marc(*first, "650 _4 $apear")
    one, other, indexed = (book.id for book in documents("a.mrc", data))
    assert one == indexed != other


def test_records_that_are_no_documents_are_reported(noted):
    others = marc("001 2"), marc(*BOOK, leader="dam a"), marc("150 __ $aPears", leader="nz  a")
    found, notes = noted("a.mrc", b"".join([marc(*BOOK), *others]))
    assert [book.id for book in found] == ["b1"]
    assert notes == [
        ("untitled", "a.mrc (record 2)"),
        ("withdrawn", "a.mrc (record 3)"),
        ("not_bibliographic", "a.mrc (record 4)"),
    ]


def test_harvested_dublin_core(noted):
    payloads = simple_dc("Pears", "On pears.", "pear; apple"), None, simple_dc("Plums", "", "")
    (pears, plums), notes = noted("a.xml", oai(*payloads))
    assert (pears.id, pears.text, pears.metadata) == (
        "oai:repo:1",
        "On pears.",
        {"identifier": "r1"},
    )
    assert pears.headings == (Heading("pear"), Heading("apple"))
    assert (plums.title, plums.text, plums.headings) == ("Plums", "", ())
    assert notes == [("withdrawn", "a.xml (record 2)")]


@pytest.mark.parametrize("wrap", [sru, lambda *items: f"<list>{''.join(items)}</list>"])
def test_qualified_dublin_core(documents, wrap):
    item = (
        f'<item {DC} xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">'
        "<dc:identifier>1234-5678</dc:identifier><dc:identifier>https://x.org/{0}</dc:identifier>"
        "<dc:title>Pears {0}</dc:title><dct:abstract>Ripe.</dct:abstract><dc:language>de"
        '</dc:language><dc:description>2 vols</dc:description><dc:subject xsi:type="dct:LCSH">Pears'
        "</dc:subject></item>"
    )
    first, second = documents("a.xml", wrap(item.format(1), item.format(2)))
    assert (first.id, second.id, first.text) == ("https://x.org/1", "https://x.org/2", "Ripe.")
    assert first.metadata == {"identifier": "1234-5678", "language": "de", "description": "2 vols"}
    assert first.headings == (Heading("Pears", "lcsh"),)


@pytest.mark.parametrize(
    "inner",
    [
        "<book><dc:title>A</dc:title></book><count/><map><dc:title>B</dc:title></map>",
        "<dc:title>All</dc:title><dc><dc:title>A</dc:title></dc><dc><dc:title>B</dc:title></dc>",
    ],
)
def test_no_record_of_a_home_made_list_is_missed(documents, inner):
    assert [d.title for d in documents("a.xml", f"<list {DC}>{inner}</list>")] == ["A", "B"]


def test_the_simple_archive_of_dspace(noted):
    values = [
        ("title", "alternative", "Birnen"),
        ("title", "none", "Pears"),
        ("description", "provenance", "Submitted."),
        ("description", "abstract", "Ripe."),
        ("identifier", "uri", "http://hdl.handle.net/1/2"),
        ("language", "iso", "en_US"),
        ("subject", "ddc", "630"),
    ]
    item = "".join('<dcvalue element="{}" qualifier="{}">{}</dcvalue>'.format(*v) for v in values)
    files = {
        "item_1/dublin_core.xml": f"<dublin_core>{item}</dublin_core>",
        "item_1/metadata_local.xml": '<dublin_core schema="local"></dublin_core>',
    }
    (pears,), notes = noted("a.zip", files)
    assert (pears.id, pears.title, pears.text) == ("http://hdl.handle.net/1/2", "Pears", "Ripe.")
    assert (pears.metadata["language"], pears.metadata["title.alternative"]) == ("en_US", "Birnen")
    assert pears.headings == (Heading("630", "ddc"),)
    assert notes == [("format", "a.zip: item_1/metadata_local.xml")]


@pytest.mark.parametrize("name", ["a.ris", "savedrecs.txt"])
def test_ris_with_continued_and_repeated_lines(documents, name):
    first, second = documents(
        name,
        "TY  - JOUR\nT1  - Pears\nN2  - They grow in the\nUK - and\nAB  -\nN2  - elsewhere.\n"
        "KW  - pear\napple\nLA  - ger\nAU  - Roth, A.\nAU  - Li, B.\nZZ  - x\nER  -\n\n2.\n"
        "TY - BOOK\nTI - Plums\nER -",
    )
    assert (first.title, first.text) == ("Pears", "They grow in the UK - and elsewhere.")
    assert first.headings == (Heading("pear"), Heading("apple"))
    assert first.metadata["authors"] == ["Roth, A.", "Li, B."]
    assert (first.metadata["language"], first.metadata["ZZ"]) == ("ger", "x")
    assert (second.title, second.line) == ("Plums", 16)


def test_the_table_of_dspace_as_csv_and_in_excel(documents):
    rows = [
        ["id", "dc.title[en]", "dc.title[de]", "dc.subject.stw[en]", "dc.language.iso", "local.x"],
        ["u1", "Pears", "Birnen", "pear::p1::600||apple", "en_US", "a||b"],
        ["+", "", "Pflaumen", "", "", ""],
    ]
    pears, plums = documents("a.csv", table(*rows))
    assert documents("a.xlsx", [[["Export"], *rows]]) == [pears, plums]
    assert pears.headings == (Heading("pear", "stw", ("p1",)), Heading("apple", "stw"))
    assert pears.metadata == {"language": "en_US", "local.x": ["a", "b"], "other_titles": "Birnen"}
    assert (plums.title, len(plums.id)) == ("Pflaumen", 12)
    mapped = documents("a.csv", table(*rows), {"title": "dc.title[de]"})
    assert [document.title for document in mapped] == ["Birnen", "Pflaumen"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.mrc", marc(*BOOK)[:-9], "last record is cut short"),
        ("a.mrc", marc(*BOOK) + marc(*BOOK).replace(b"Buch", b"Bu"), "record 2: its length"),
        ("a.mrc", marc(*BOOK).replace(b"0010003", b"0010002"), "directory does not fit"),
        ("a.mrc", marc("245 00 $aCafé", encoding="latin-1"), "not the UTF-8"),
        ("a.mrc", marc("245 00 $aFür", encoding="latin-1", leader="nam  "), "not the MARC-8"),
        ("a.mrc", marc("200 1_ $aUNIMARC"), "none of its records has a title"),
        ("a.mrc", marcxml(*BOOK), "it is XML"),
        ("a.mrc", "=LDR  00000nam", "mnemonic"),
        ("a.mrc", b"99999" + b"x" * 200_000, "99,999 bytes"),
        ("a.xml", marcxml(*BOOK)[:-30], "not valid XML"),
        ("a.xml", marcxml(*BOOK).replace(b'tag="520"', b""), "record 1: .* no tag"),
        ("a.xml", sru(escape(marc_element(*BOOK))), "recordPacking=xml"),
        ("a.xml", "<other/>", "no records of MARCXML or Dublin Core"),
        ("a.ris", "TY  - JOUR\nTI  - A\n", "line 1: .* cut short"),
        ("a.ris", "TY  - JOUR\nTI  - A\nTY  - JOUR\nER  - \n", "line 1: .* no line 'ER"),
        ("a.ris", "TI  - A\nER  - \n", "does not begin"),
        ("a.ris", "TY  - JOUR\nTitle\nER  - ", "line 2: .* with a tag"),
        ("a.ris", "@book{a}", "no reference"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_damage_is_named(documents, name, data, cause):
    with pytest.raises(InputError, match=cause):
        documents(name, data)


@pytest.mark.parametrize("name", ["marcxml.xml", "dc.xml"])
@pytest.mark.parametrize("value", ['"&b;&b;&b;"', 'SYSTEM "other.txt"'])
def test_entities_are_refused(documents, name, value):
    prolog = f'<!DOCTYPE x [<!ENTITY a {value}><!ENTITY b "x">]>'.encode()
    with pytest.raises(InputError, match="declares the XML entity 'a'"):
        documents(name, prolog + SAMPLES[name].replace(b"Pears", b"&a;"))


@pytest.mark.parametrize(
    ("limit", "names", "cause"),
    [
        ("FILE_BYTES", [*WRITERS, "a.mrc"], "once unpacked"),
        ("TEXT_CHARACTERS", [*WRITERS, "a.mrc"], "text is longer"),
        ("LINE_CHARACTERS", WRITERS, "(record|line) is longer"),
        ("XML_TEXT", ["marcxml.xml", "dc.xml"], "an element holds"),
    ],
)
def test_the_limits_hold(documents, monkeypatch, limit, names, cause):
    monkeypatch.setattr(limits, limit, 1000)
    writers = WRITERS | {"a.mrc": lambda *parts: marc(*marc_fields(*parts))}
    for name in names:
        with pytest.raises(InputError, match=cause):
            documents(name, writers[name]("Pears", "long " * 1900, "pear"))


@pytest.mark.parametrize("name", WRITERS)
def test_a_record_with_too_many_fields_is_refused(documents, monkeypatch, name):
    monkeypatch.setattr(limits, "RECORD_FIELDS", 2)
    with pytest.raises(InputError, match=r"record 1: .* fields or subjects"):
        documents(name, WRITERS[name]("Pears", "Ripe.", "a; b; c"))


@pytest.mark.parametrize("name", ["marcxml.xml", "dc.xml"])
def test_deep_nesting_is_refused(documents, name):
    with pytest.raises(InputError, match="nested more than"):
        documents(name, SAMPLES[name].replace(b"Pears", b"<i>" * 99 + b"</i>" * 99))


@pytest.mark.parametrize("name", WRITERS)
@settings(SEEDED, max_examples=25)
@given(title=texts, text=texts, saving=savings, packing=packings)
def test_a_record_is_read_however_it_was_saved(documents, name, title, text, saving, packing):
    (found,) = documents(*packing(name, saved(WRITERS[name](title, text, "größer"), saving)))
    assert (found.id, found.title, found.text) == ("r1", title, text)
    assert [heading.label for heading in found.headings] == ["größer"]


edits = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 3),
        st.sampled_from([b"", b"0", b"9", b'"', b"<", b"\n", b"\x1b", b"\x1d", b"\x1e", b"\x1f"])
        | st.binary(min_size=1, max_size=3),
        st.booleans(),
    ),
    min_size=1,
    max_size=3,
)


def damaged(data, edits):
    for share, cut, new, same_length in edits:
        at = int(share * len(data))
        data = data[:at] + new + data[at + (len(new) if same_length else cut) :]
    return data


@settings(SEEDED, max_examples=300)
@given(edits=edits, name=st.sampled_from(["a.mrc", "marc8.mrc"]))
def test_a_damaged_record_that_is_read_can_be_written(documents, name, edits):
    try:
        book = documents(name, damaged(SAMPLES[name], [(*edit[:3], True) for edit in edits]))[0]
    except InputError:
        return
    book = replace(book, labels=("pear",), marc=replace(book.marc, vocabulary="fruits"))
    for suffix, write in (("mrc", write_marc), ("xml", write_marcxml)):
        write([book], stream := io.BytesIO(), Taxonomy([Concept("pear", "pear")]), True)
        (again,) = documents(f"again.{suffix}", stream.getvalue())
        assert ("urn:lmtc:pear",) in [heading.identifiers for heading in again.headings]


@pytest.mark.parametrize("name", SAMPLES)
@settings(SEEDED, max_examples=120)
@given(edits=edits)
def test_a_damaged_file_gives_documents_or_a_message(documents, name, edits):
    data = damaged(SAMPLES[name], edits)
    try:
        ids, message = [document.id for document in documents(name, data)], ""
    except InputError as error:
        ids, message = [], str(error)
    assert (ids and all(ids)) or message.startswith(name)
    assert "On pears" not in message
