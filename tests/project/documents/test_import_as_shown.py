"""Files as they come, from the import to the suggestions."""

from unicodedata import normalize

import pytest

from lmtc_assist.project import Document, Filter
from lmtc_assist.project.documents.reading import records
from tests.formats.test_pdf import PICTURE, at, pdf
from tests.samples import make_project

CONCEPTS = [
    {"id": "M10", "label": "Gout"},
    {"id": "L30", "label": "Dermatitis"},
    {"id": "N17", "label": "Kidney failure"},
    {"id": "cs", "label": "C#9"},
    {"id": "http://x.test/terms#rash", "label": "Rash"},
    {"id": "old", "label": "Podagra", "retired": True, "replaced_by": ["M10"]},
]


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", CONCEPTS, []) as made:
        yield made


@pytest.fixture
def write(tmp_path):
    def write(name, data):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / name

    return write


def test_what_is_left_out_is_named_by_an_import_and_before_scoring(project, write):
    path, warnings = write("a.pdf", pdf(at(50, 700, "Gout"), PICTURE)), []
    (report,) = project.add(path)
    list(records([path], "en", warnings.append))
    for (warning,) in report.warnings, warnings:
        assert warning.startswith("Pages that may be scans")
        assert warning.endswith("a.pdf (page 2)")


def test_wrapping_and_hyphenation_change_no_score(project, write):
    start = "The man who came to the clinic this morning has"
    layouts = {
        "whole": [f"{start} kidney failure and dermatitis."],
        "wrapped": [f"{start} kidney", "failure and dermatitis."],
        "broken": [f"{start} kidney failure and der-", "matitis."],
    }
    paths = [
        write(f"{name}.pdf", pdf("".join(at(50, 700 - 12 * n, s) for n, s in enumerate(lines))))
        for name, lines in layouts.items()
    ]
    whole, *others = ({s.id: s.score for s in found} for _, found in project.suggest(*paths))
    assert whole.keys() >= {"N17", "L30"}
    assert others == [pytest.approx(whole)] * 2


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        ("Gout#Kidney failure", ("M10", "N17")),
        ("M10#L30", ("M10", "L30")),
        ("Gout#Nonesuch", ("M10",)),
        ("C#9", ("cs",)),
        ("http://x.test/terms#rash", ("http://x.test/terms#rash",)),
        ("http://y.test/terms#Gout", None),
        ("Nonesuch#Other", None),
        ('{"choices": ["Gout", "Dermatitis"]}', ("M10", "L30")),
        ("{'choices': ['Gout']}", ("M10",)),
        ('[{"taxonomy": [["Joints", "Gout"], ["Dermatitis"]]}]', ("M10", "L30")),
        ('[{"start": 0, "end": 1, "labels": ["Gout"]}]', ("M10",)),
        ('{"rating": 3}', None),
    ],
)
def test_label_cells_of_other_tools(project, write, cell, labels):
    project.add(write("a.tsv", f"id\ttext\tlabel\na\tx\t{cell}\n"))
    assert project.document("a").labels == labels


def test_a_retired_label_is_named_and_finishes_nothing(project, write):
    (report,) = project.add(write("a.csv", "id,text,labels\na,x,Podagra\n"))
    assert report.findings["retired"].examples == ["Podagra (line 2)"]
    assert not project.document("a").done


def test_decomposed_accents_are_read_as_composed_ones(tmp_path):
    text, forms = "Antécédent de fièvre. Sa mère a un eczéma.", ("NFC", "NFD")
    concepts = [{"id": "R50", "label": "fièvre"}, {"id": "L30", "label": "eczéma"}]
    notes = [Document(form, normalize(form, text)) for form in forms]
    with make_project(tmp_path / "p", concepts, notes, language="fr") as project:
        for document, found in project.suggest(*notes):
            flags = {s.id: s.to_record(document)["evidence"]["flags"] for s in found}
            assert {key: list(one) for key, one in flags.items()} == {
                "R50": ["historical"],
                "L30": ["family"],
            }
        for form in forms:
            assert project.count(Filter(search=normalize(form, "fièvre"))) == 2
