"""Merged, hidden and struck cells, stray quotation marks, and files with the wrong name."""

import csv
import gzip
import io
import lzma

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError
from tests.formats.properties import SEEDED

HEADER = ["id", "text", "labels"]


def sheet_of(rows, *merged):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    return sheet


def saved(sheet):
    sheet.parent.save(stream := io.BytesIO())
    return stream.getvalue()


@settings(SEEDED, max_examples=20)
@given(st.lists(st.tuples(st.integers(1, 3), st.booleans()), min_size=1, max_size=4))
def test_a_merged_cell_holds_for_each_of_its_rows(documents, groups):
    rows, merged, expected = [["Visits"], HEADER], ["A1:C1"], []
    for group, (size, shares_label) in enumerate(groups):
        top, names = len(rows) + 1, tuple(f"A{group}{n}" for n in range(size))
        merged += [f"{c}{top}:{c}{top + size - 1}" for c in ("C" if shares_label else "AB")]
        if shares_label:
            rows += [[name, name, "B1"] for name in names]
            expected += [Document(name, name, labels=("B1",)) for name in names]
        else:
            rows += [[group, "x", name] for name in names]
            expected.append(Document(str(group), "x", labels=names))
    assert documents("a.xlsx", saved(sheet_of(rows, *merged))) == expected


@pytest.mark.parametrize(
    ("header", "merged"),
    [
        ([HEADER], ["C1:D1"]),
        ([HEADER, [None, None, "main", "other"]], ["A1:A2", "B1:B2", "C1:D1"]),
        ([["id", "text", "Coding"], [None, None, "code 1", "code 2"]], ["A1:A2", "B1:B2", "C1:D1"]),
    ],
)
def test_merged_headings(documents, header, merged):
    sheet = sheet_of([*header, ["a", "x", "A1", "B1"]], *merged)
    assert documents("a.xlsx", saved(sheet)) == [Document("a", "x", labels=("A1", "B1"))]


def test_a_merged_cell_makes_no_rows_of_its_own(documents):
    sheet = sheet_of([HEADER, ["a", "x", "A1"], [" "], ["b", "y"]], "C2:C9")
    assert [(d.id, d.labels) for d in documents("a.xlsx", saved(sheet))] == [
        ("a", ("A1",)),
        ("b", ("A1",)),
    ]


def test_what_a_sheet_hides_or_strikes_out_is_reported_and_not_read(noted):
    parts = CellRichText("Has ", TextBlock(InlineFont(strike=True), "gout "), "eczema")
    rows = [[*HEADER, "old", "sum"], ["a", parts, "A1", "z", "=1+1"], ["b", "y", "B1"], ["c", "w"]]
    sheet = sheet_of(rows)
    sheet["C3"].font, sheet["A2"].comment = Font(strike=True), Comment("Check", "")
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["D"].hidden = True
    sheet.parent.create_sheet("Lists").sheet_state = "hidden"
    found, notes = noted("a.xlsx", saved(sheet))
    assert found == [Document("a", "Has eczema", labels=("A1",)), Document("b", "y")]
    assert sorted(notes) == [
        ("comments", "a.xlsx"),
        ("formula", "a.xlsx (Sheet!E2)"),
        ("hidden", "a.xlsx (Sheet, column D)"),
        ("hidden", "a.xlsx (Sheet, row 4)"),
        ("hidden", "a.xlsx (sheet Lists)"),
        ("struck", "a.xlsx (Sheet!B2)"),
        ("struck", "a.xlsx (Sheet!C3)"),
    ]


def test_a_taxonomy_keeps_its_folded_rows(taxonomy):
    sheet = sheet_of([["id", "label", "parent"], ["t", "tree"], ["o", "oak", "t"]])
    sheet.row_dimensions[3].hidden = True
    assert taxonomy("a.xlsx", saved(sheet))["o"].parents == ("t",)


@settings(SEEDED, max_examples=60)
@given(st.lists(st.sampled_from(['"Ouch, he said', 'Cut of 3"', "Well", '"So" tired']), min_size=1))
def test_no_quotation_mark_swallows_a_row_of_tsv(documents, texts):
    data = "id\ttext\tlabels\n" + "".join(f"v{n}\t{text}\tA{n}\n" for n, text in enumerate(texts))
    assert documents("a.tsv", data) == [
        Document(f"v{n}", text, labels=(f"A{n}",)) for n, text in enumerate(texts)
    ]


@settings(SEEDED, max_examples=40)
@given(st.lists(st.sampled_from(["a, b", '"c"', "d\te", "f"]), min_size=2), st.sampled_from(",\t"))
def test_a_quoted_cell_keeps_its_lines(noted, lines, delimiter):
    text, stream = "\n".join(["First", *lines]), io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([HEADER, ["v1", text, "A1"]])
    assert noted("a.csv", stream.getvalue()) == ([Document("v1", text, labels=("A1",))], [])


def test_quoted_cells_beside_a_stray_mark_lose_their_quotes(documents):
    found = documents("a.tsv", 'id\ttext\n"v1"\t"Ouch\n"v2"\tCut of 3"\n')
    assert found == [Document("v1", '"Ouch'), Document("v2", 'Cut of 3"')]


def test_stray_quotation_marks_are_reported_or_refused(noted):
    data = 'id,text,labels\nv1,"Ouch,A1\nv2,Well,A2\nv3,Cut of 3",A3\n'
    assert noted("a.tsv", data.replace(",", "\t"))[1] == [("quote", "a.tsv (line 2)")]
    with pytest.raises(
        InputError, match="line 2: a quotation mark takes in the rows down to line 4"
    ):
        noted("a.csv", data)
    for doubtful in data.replace(",A2", ""), 'text,labels\n"Ouch,A1\nWell,A2\nCut of 3",A3\n':
        assert noted("a.csv", doubtful)[1] == [("quoted_rows", "a.csv (lines 2 to 4)")]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.zip", gzip.compress(b"id,text\n"), r"it is gzip, not zip.*\.gz"),
        ("a.tgz", lzma.compress(b"id,text\n"), "it is xz, not tar"),
        ("a.zip", b"Rar!\x1a\x07\0", "it is RAR, not zip"),
        ("a.pdf", "\n<!DOCTYPE html><p>Log in", "it is HTML, not PDF"),
        ("a.docx", r"{\rtf1 x}", "it is RTF, not Word"),
        ("a.xlsx", "%PDF-1.4", "it is PDF, not Excel"),
        ("a.pdf", {"[Content_Types].xml": "<a/>"}, "it is an Office file"),
        ("a.xlsx", {"_rels/.rels": "<a b='http://purl.oclc.org/ooxml/'/>"}, "Strict Open XML"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_told_by_its_content(documents, name, data, message):
    with pytest.raises(InputError, match=message):
        documents(name, data)
