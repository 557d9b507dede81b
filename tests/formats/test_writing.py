import csv
import io
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.formats import EXPORT_FORMATS, write_documents
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import clean
from tests.formats.properties import SEEDED

AWKWARD = [*"=+-@'\",;|\t\n []<>\x0b\x1f\x85é😀\uffff1", "_x000D_", "_x005F_", "A1", "1.0", "#N/A"]
OURS = ["principal", "machine_assigned", "status", "hold_comment"]
KEYS = [
    *OURS,
    "id",
    "Text",
    "labels 2",
    "labels (names)",
    "metadata",
    "abstract",
    "codes",
    "headline",
    "a (JSON)",
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=3), max_size=6).map("".join).map(clean)
names = texts.map(str.strip).filter(bool)
name_lists = st.lists(names, max_size=3, unique=True).map(tuple)
values = texts | st.integers() | st.none() | st.lists(texts, max_size=2) | st.just({"k": 1.5})
any_document = st.builds(
    Document,
    id=names,
    text=texts.filter(str.strip),
    title=texts,
    labels=st.none() | name_lists,
    known=name_lists,
    rejected=name_lists,
    principal=st.none() | names,
    machine=name_lists,
    hold=st.none() | names,
    metadata=st.dictionaries(st.sampled_from(KEYS) | texts, values, max_size=3),
)


def exported(documents, form, **options):
    stream = io.BytesIO()
    assert write_documents(iter(documents), stream, form, **options) == len(documents)
    return stream.getvalue()


@settings(SEEDED, max_examples=50)
@given(st.lists(any_document, min_size=1, max_size=4, unique_by=lambda d: d.id), st.booleans())
def test_export_then_import_is_lossless(documents, originals, text):
    expected = originals if text else [replace(d, text="") for d in originals]
    for form in EXPORT_FORMATS:
        assert documents(f"a.{form}", exported(originals, form, text=text)) == expected, form


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@A1", "'=1"])
def test_formulas_stay_text(documents, cell):
    originals = [Document(cell, cell, cell, (cell,), metadata={"note 1": cell})]
    as_csv, as_excel = exported(originals, "csv"), exported(originals, "xlsx")
    _, row = csv.reader(io.StringIO(as_csv.decode("utf-8-sig")))
    assert row.count(f"'{cell}") == 5
    cells = openpyxl.load_workbook(io.BytesIO(as_excel)).active[2]
    assert [c.data_type for c in cells if c.value == cell] == ["s"] * 5
    assert documents("a.csv", as_csv) == documents("a.xlsx", as_excel) == originals


def test_long_text_continues_in_further_excel_cells(documents):
    originals = [Document("a", "😀\x01 x" * 20_000 + " " * 70_000 + "end"), Document("b", "short")]
    data = exported(originals, "xlsx")
    header, row, _ = openpyxl.load_workbook(io.BytesIO(data)).active.values
    assert header[2:4] == ("text", "text (continued)")
    assert max(len(cell.encode("utf-16-le")) for cell in row if cell) <= 2 * 32_767
    assert documents("a.xlsx", data) == originals


def test_metadata_become_columns():
    originals = [
        Document("a", "x", labels=("B", "A")),
        Document("b", "y", metadata={"ward": "3", "n": 1}),
    ]
    assert list(csv.reader(io.StringIO(exported(originals, "csv").decode("utf-8-sig")))) == [
        ["id", "title", "text", "labels", "known", "rejected", *OURS, "ward", "n (JSON)"],
        ["a", "", "x", "B; A", "", "", "", "", "done", "", "", ""],
        ["b", "", "y", "", "", "", "", "", "open", "", "3", "1"],
    ]


def test_refusals(monkeypatch):
    monkeypatch.setattr(limits, "COLUMNS", 11)
    with pytest.raises(UserError, match="11 columns"):
        exported([Document("a", "x" * 70_000)], "xlsx")
    with pytest.raises(UserError, match="jsonl, csv, xlsx"):
        exported([], "pdf")
    monkeypatch.setattr(limits, "EXCEL_ROWS", 2)
    with pytest.raises(UserError, match="Export CSV"):
        exported([Document("a", "x"), Document("b", "y")], "xlsx")
