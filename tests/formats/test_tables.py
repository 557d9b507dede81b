from datetime import datetime

import openpyxl
import pytest

from lmtc_assist.documents import Document, fingerprint
from lmtc_assist.errors import InputError
from lmtc_assist.formats import Columns, Source, previews, read_documents

EXPECTED = [Document("01", "one, two", labels=("A1", "001.0")), Document("02", "three")]


@pytest.mark.parametrize(
    "data",
    [
        'id,text,labels\n01,"one, two",A1; 001.0\n02,three,\n',
        'sep=;\nID;Full Text;Codes\n01;one, two;"A1, 001.0"\n;;\n\n02;three\n',
        "Report\nOn:\ttoday\n\nDoc_ID\tTEXT\tLabels\t\n01\tone, two\tA1|001.0\n02\tthree\t\n",
        "id|text|labels\n01|one, two|A1 001.0\nid|text|labels\n02|three|\n",
        """id, text, labels\n="01", "one, two", "['A1', '001.0']"\n02, three,\n""",
        'id,text,code 1,code 2\n01,"one, two",A1,001.0\n02,three,,\n',
        'id,text,code\n01,"one, two",A1\n01,"one, two",001.0\n02,three,\n',
        'document_id,text,subject_uris\n01,"one, two",<A1> <001.0>\n02,three,\n',
    ],
)
def test_tables_as_people_save_them(documents, data):
    assert documents("a.csv", data) == EXPECTED


def test_commas_stay_inside_names_unless_chosen(documents):
    data = 'text,labels\nx,"Cholera, unspecified; type 2"\n'
    assert documents("a.csv", data)[0].labels == ("Cholera, unspecified", "type 2")
    chosen = Columns(text="text", labels="labels", separator=",")
    assert documents("a.csv", data, chosen)[0].labels == ("Cholera", "unspecified; type 2")


def test_one_column_keeps_its_commas_and_gets_ids(documents):
    found = documents("a.csv", "Notes for May\ntext\none, two\nthree\n")
    assert [(d.id, d.text) for d in found] == [
        (fingerprint(t)[:12], t) for t in ("one, two", "three")
    ]


def test_status(documents):
    data = "id,text,labels,Status\na,x,,Done\nb,x,A1, open.\nc,x,A1,in force\n"
    assert documents("a.csv", data) == [
        Document("a", "x", labels=()),
        Document("b", "x", known=("A1",)),
        Document("c", "x", labels=("A1",), metadata={"Status": "in force"}),
    ]


def test_labels_without_text_attach(documents):
    assert documents("a.csv", "id,labels\na,A1\nb,\n") == [
        Document("a", "", labels=("A1",)),
        Document("b", ""),
    ]


def test_another_scheme_is_not_the_next_code(documents):
    (document,) = documents("a.csv", "id,text,icd10,icd9\na,x,I10,401.9\n")
    assert (document.labels, document.metadata) == (("I10",), {"icd9": "401.9"})


def test_lines_count_those_inside_cells(documents):
    assert [d.line for d in documents("a.csv", 'id,text\na,"x\ny"\n\nb,z\n')] == [2, 5]


def test_unquoted_tsv_keeps_its_quotation_marks(documents):
    assert documents("a.tsv", 'id\ttext\na\t"Fine" he said\n')[0].text == '"Fine" he said'


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("id,text\na,secret\nb,secret,more\n", "line 3: the row has 3 cells"),
        ('id,text\na,"secret\nb,x\n', "line 2: a quotation mark"),
        ("id,text\na,\n", "line 2: .*neither text nor labels"),
        ("text,labels\n,A1\n", "no id"),
        ("a,secret\nb,secret\n", "no column is headed 'text'"),
        ("id,text\n1.23457E+11,secret\n", "as a number"),
        ("id,text\n", "no documents"),
        ("", "empty"),
    ],
)
def test_refusals_name_the_cause_and_quote_no_text(documents, data, message):
    with pytest.raises(InputError, match=message) as caught:
        documents("a.csv", data)
    assert "secret" not in str(caught.value)


def test_excel_reads_every_sheet_of_documents(documents):
    header = ["id", "text", "labels", "seen"]
    sheets = [
        [["Read me"]],
        [["Title"], [], header, [7, "x", 1234.0, datetime(2020, 1, 2)]],
        [header, ["b", "y_x000D_\nz"]],
    ]
    assert documents("a.xlsx", sheets) == [
        Document("7", "x", labels=("1234",), metadata={"seen": "2020-01-02"}),
        Document("b", "y\nz"),
    ]


def test_excel_numbers_are_read_as_shown_or_refused(write):
    path = write("a.xlsx", [[["id", "text", "labels"], [406, "x", 250.1]]])
    with pytest.raises(InputError, match=r"line 2: .*250\.1 in 'labels' as a number"):
        list(read_documents(Source(path, path.name)))
    book = openpyxl.load_workbook(path)
    book.active["A2"].number_format, book.active["C2"].number_format = "0000", "000.00"
    book.save(path)
    assert list(read_documents(Source(path, path.name))) == [
        Document("0406", "x", labels=("250.10",))
    ]


def test_preview_and_mapping_when_nothing_is_guessed(write):
    source = Source(write("a.csv", "Liste\nNr;Befund;Dg\n1;eins;A1\n2;zwei;\n"), "a.csv")
    (shown,) = previews(source, rows=1)
    assert shown.columns == ["Nr", "Befund", "Dg"]
    assert shown.rows == [{"Nr": "1", "Befund": "eins", "Dg": "A1"}]
    assert shown.guess == Columns()
    mapped = read_documents(source, Columns(id="Nr", text="Befund", known="Dg"))
    assert list(mapped) == [Document("1", "eins", known=("A1",)), Document("2", "zwei")]
    with pytest.raises(InputError, match="no column 'Text'"):
        list(read_documents(source, Columns(text="Text")))


def test_preview_of_other_sources(write):
    (shown,) = previews(
        Source(write("a", '{"body": "x"}\n{"body": "y", "tags": [1]}\n'), "a.jsonl")
    )
    assert shown.rows == [{"body": "x", "tags": ""}, {"body": "y", "tags": "[1]"}]
    assert shown.guess == Columns(text="body", labels="tags")
    assert previews(Source(write("b", "text"), "b.txt")) == []
    assert previews(Source(write("c", {"a.csv": "text\nx"}), "c.zip")) == []
