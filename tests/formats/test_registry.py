"""A new format is one reader or writer and one line of the registry."""

import pytest

from lmtc_assist.errors import InputError
from lmtc_assist.formats import registry
from lmtc_assist.taxonomy import Concept
from tests.samples import make_project


def read_cards(file):
    for number, line in enumerate(file.lines(), 1):
        name, text, label = line.strip().split("/")
        yield number, {"id": name, "text": text, "labels": [label]}


def read_memo(file):
    title, _, text = file.text(1000).partition("\n")
    return title, text


@pytest.fixture
def added():
    formats = [
        registry.RecordFormat("Cards", (".cards",), read_cards),
        registry.TextFormat("Memo", (".memo",), read_memo),
    ]
    terms = registry.TaxonomyFormat(
        "Terms", (".terms",), lambda file: (Concept(w, w) for w in file.text(1000).split())
    )
    registry.DOCUMENTS.extend(formats)
    registry.TAXONOMIES.append(terms)
    yield
    del registry.DOCUMENTS[-2:], registry.TAXONOMIES[-1]


def test_a_new_document_format_is_imported_previewed_and_named(added, write, tmp_path):
    cards = write("in/a.cards", "c1/A ripe pear./pear\n")
    write("in/b.zip", {"b.memo": "Harvest\nEvery apple is in."})
    with make_project(tmp_path / "project") as project:
        assert [report.added for report in project.add(tmp_path / "in")] == [1, 1]
        assert project.document("c1").labels == ("pear",)
        assert project.document("b").title == "Harvest"
        assert project.imports.previews(cards)[0].columns == ["id", "text", "labels"]
        assert "Cards (.cards)" in project.add(write("c.unknown", "x"))[0].error
    assert "Memo (.memo) files are one document each" in registry.describe_documents()


def test_a_new_taxonomy_format_is_read_and_named(added, taxonomy):
    assert [concept.id for concept in taxonomy("a.zip", {"a.terms": "oak ash"})] == ["oak", "ash"]
    with pytest.raises(InputError, match=r"Terms \(\.terms\)"):
        taxonomy("a.unknown", "oak")
