import io
import json

import docx
import pypdf
import pytest
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError
from lmtc_assist.project.documents.reading import records

RECORDS = [
    {"id": 1, "text": "x", "title": "T", "labels": [], "rejected": [2], "codes": ["kept"]},
    {"id": "b", "text": "y", "known": ["A", "A"], "labels": None},
    {"id": "c", "labels": ["B"]},
]


@pytest.mark.parametrize(
    "data",
    [
        "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS, indent=2),
        json.dumps({"documents": RECORDS}),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_json_layouts(documents, data):
    assert documents("a.json", data) == [
        Document("1", "x", "T", (), rejected=("2",), metadata={"codes": ["kept"]}),
        Document("b", "y", known=("A",)),
        Document("c", "", labels=("B",)),
    ]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{"id": "b"}', "neither text nor labels"),
        ('{"text": "x", "labels": [250.10]}', "Put codes in quotes"),
        ('{"text": ["x"]}', "'text' must hold text"),
        ('{"text": "x"', "not valid JSON"),
        ("3", "must be a JSON object"),
    ],
)
def test_bad_json_record(documents, record, message):
    with pytest.raises(InputError, match=f"a.jsonl, line 3: .*{message}"):
        documents("a.jsonl", f'{{"text": "x"}}\n\n{record}\n')


def test_annif_jsonl(documents):
    subjects = [{"uri": "http://x.test/1", "label": "one"}, {"label": "two"}]
    record = {"document_id": "a", "text": "x", "metadata": {"year": "1"}, "subjects": subjects}
    assert documents("a.jsonl", json.dumps(record)) == [
        Document("a", "x", labels=("http://x.test/1", "two"), metadata={"year": "1"})
    ]


def test_annif_tsv(documents):
    found = documents("a.tsv", '"Open quote\t<u:1> <u:2>\n"say ""two"""\t"<u:2>"\nthree\t\n')
    assert [(d.text, d.labels) for d in found] == [
        ('"Open quote', ("u:1", "u:2")),
        ('say "two"', ("u:2",)),
        ("three", None),
    ]
    for title in ("A title", "A title\t"):
        with pytest.raises(InputError, match=r"line 1: .*If this one is a title"):
            documents("a.tsv", f"{title}\none\t<u:1>\n")
    with pytest.raises(InputError, match="line 2: a line must hold a text, a tab"):
        documents("a.tsv", "one\t<u:1>\ntwo\n")


def test_annif_tsv_from_a_spreadsheet(documents):
    found = documents("a.tsv", "A title\t\t\n\t\t\none\t<u:1>\t\ntwo\t<u:2>\t\n")
    assert [(d.text, d.labels) for d in found] == [("one", ("u:1",)), ("two", ("u:2",))]


def test_texts_to_score_find_subject_files_that_are_given_beside_them(write):
    files = [write("a.tsv", "<u:1>\tone\n"), write("a.txt", "words")]
    given = Document("b", "more")
    assert [record for _, record in records([*files, given], "en")] == [
        Document("a", "words", labels=("u:1",)),
        given,
    ]


def test_eurlex_archive(documents):
    act = {
        "celex_id": "3X",
        "concepts": ["1"],
        "title": "T\n",
        "header": "Head",
        "recitals": ", as",
    }
    act |= {"main_body": ["One.", "Two."], "attachments": ""}
    members = {"set/dev/3X.json": json.dumps(act), "set/eurovoc_en.json": "{}"}
    assert documents("a.zip", members) == [
        Document("3X", "Head, as\nOne.\nTwo.", "T", ("1",), metadata={"split": "dev"})
    ]


def test_html(documents):
    page = """<head><title>A &amp; B</title><style>p {}</style></head><script>no()</script>
    <p>Ch<b>est</b>
    pain<br>now</p><table><tr><td>a</td><td>b</td></tr></table><pre>c\nd</pre>"""
    assert documents("a.html", page) == [Document("a", "Chest pain\nnow\n\na b\nc\nd", "A & B")]
    assert documents("a.html", "<div>" * 5000 + "deep")[0].text == "deep"


def test_html_keeps_headings_and_items_apart_and_leaves_out_what_is_hidden(documents):
    page = """<h2>Diagnoses</h2><ul><li>asthma<ul><li>acute</ul><li hidden>gout<li>eczema</ul>
    <ol><li>Rest</ol><dl><dt>Plan<dd>inhaler</dl><p style="margin-left: 9000em">Wh<span>ee</span>ze
    <span style="DISPLAY: none">no</span><svg><title>icon</title></svg><o:p></o:p>
    <table><tr><td>left<br>lung<td>right<br>arm</table></body></html><p>Signed"""
    lines = ["Diagnoses", "", "• asthma", "• acute", "• eczema", "1. Rest", "Plan", "inhaler", ""]
    lines += ["Wheeze", "", "left", "lung right", "arm", "", "Signed"]
    assert documents("a.html", page) == [Document("a", "\n".join(lines))]


def test_word_keeps_tables_in_place(documents):
    word, stream = docx.Document(), io.BytesIO()
    word.add_paragraph("Before\tthis")
    left, right = word.add_table(1, 2).rows[0].cells
    left.text, right.text = "Diagnosis", "Asthma"
    word.add_paragraph("After")
    word.save(stream)
    assert (
        documents("a.docx", stream.getvalue())[0].text == "Before\tthis\nDiagnosis\tAsthma\nAfter"
    )


def pdf(text, password=None):
    def names(**pairs):
        return DictionaryObject(
            {
                NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v
                for k, v in pairs.items()
            }
        )

    writer, stream, content = pypdf.PdfWriter(), io.BytesIO(), DecodedStreamObject()
    content.set_data(f"BT /F 12 Tf 10 10 Td ({text}) Tj ET".encode())
    page = writer.add_blank_page(200, 200)
    font = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    page[NameObject("/Resources")] = names(Font=names(F=font))
    page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(stream)
    return stream.getvalue()


@pytest.mark.parametrize("password", [None, ""])
def test_pdf(documents, password):
    assert documents("a.pdf", pdf("Chest pain", password)) == [Document("a", "Chest pain")]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.pdf", pdf(""), "may be a scan"),
        ("a.pdf", pdf("x", "word"), "encrypted"),
        ("a.pdf", pdf("x")[:99], "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "password"),
        ("a.docx", {"other.xml": "<a/>"}, "not a valid Word"),
        ("a.xlsx", "id,text", "not a valid Excel"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_say_what_they_are(documents, name, data, message):
    with pytest.raises(InputError, match=message):
        documents(name, data)
