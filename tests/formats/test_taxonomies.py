import json

import pytest

from lmtc_assist.errors import InputError
from lmtc_assist.formats import read_taxonomy
from lmtc_assist.taxonomy import Concept, find_tasks


def test_jsonl_holds_every_field(taxonomy):
    full = Concept(
        "2", "Two", ("1",), ("b",), "kind", False, "02", ("1",), "note", ("term",),
        {"excludes1": ("x",)}, {"fr": "Deux"}, False, True, ("1",),
    )  # fmt: skip
    data = '{"id": 1, "label": "One", "extra": 0}\n' + json.dumps(full.to_record())
    assert list(taxonomy("a.jsonl", data)) == [Concept("1", "One"), full]


def test_files_merge_in_any_order(write):
    one = write("a.jsonl", '{"id": "b", "label": "B", "parents": ["a", "gone"]}')
    two = write("b.csv", "id,label,synonyms\na,A,\nb,B,bee|be\n")
    merged, warnings = read_taxonomy([one, two])
    assert merged["b"] == Concept("b", "B", ("a",), ("bee", "be"))
    assert list(merged) == list(read_taxonomy([two, one])[0])
    assert "gone" in warnings[0]


ROWS = [["Code", "Parent", "Name"], ["001", "", "A"], ["02", "", "B"]]
ROWS += [["001.0", "001", "C"], ["001.0", "02", ""]]


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.xlsx", [ROWS]), ("a.csv", "My codes\n" + "\n".join(map(";".join, ROWS)))],
    ids=["excel", "csv"],
)
def test_repeated_rows_give_several_parents(taxonomy, name, data):
    assert taxonomy(name, data)["001.0"] == Concept("001.0", "C", ("001", "02"), notation="001.0")


def test_annif_vocabularies(taxonomy):
    assert list(taxonomy("a.tsv", "A title\t\t\n\n<u:1>\tOne\t01\n<u:2>\tTwo\n")) == [
        Concept("u:1", "One", notation="01"),
        Concept("u:2", "Two"),
    ]
    data = "uri,notation,label_en,label_fi\nu:1,01,One,Yksi\n"
    assert list(taxonomy("a.csv", data, "fi")) == [
        Concept("u:1", "Yksi", notation="01", translations={"en": "One"})
    ]
    with pytest.raises(InputError, match="labels in en, fi, but not in de"):
        taxonomy("a.csv", data, "de")


def test_eurlex_labels_alone_or_in_their_archive(taxonomy):
    data = json.dumps({"7": {"concept_id": "7", "label": "seven", "alt_labels": ["vii"]}})
    expected = [Concept("7", "seven", alt_labels=("vii",))]
    assert list(taxonomy("eurovoc_en.json", data)) == expected
    assert list(taxonomy("a.zip", {"eurovoc_en.json": data, "dev/a.json": "{}"})) == expected


def test_mesh_trees(taxonomy):
    mesh = taxonomy("mtrees.bin", "Limb;A01\nSore;C01\nSore Limb;A01.1\nSore Limb;C01.2\n")
    assert mesh["Sore Limb"].parents == ("Limb", "Sore")
    assert [task.root for task in find_tasks(mesh)] == ["A", "C"]
    assert not mesh["A"].assignable


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonl", '{"id": "a"}', "line 1: the concept has no 'label'"),
        ("a.jsonl", '{"id": 1.10, "label": "x"}', "Put codes in quotes"),
        ("a.jsonl", '{"id": 1, "label": "x", "assignable": "no"}', "true or false"),
        ("a.jsonl", '{"id": 1, "label": "x", "notes": []}', "'notes' must be a JSON object"),
        ("a.jsonl", "", "no concepts"),
        ("a.csv", "id,label\na,One\na,Two\n", "'a' has two labels"),
        ("a.csv", "id,label\na,\n", "'a' has no label"),
        ("a.csv", "id,label\n,One\n", "line 2: the concept has no id"),
        ("a.csv", "x,y\na,b\n", "headed 'id' and 'label'"),
        ("a.xlsx", [[["id", "label"], [1.1, "x"]]], "as a number"),
        ("a.bin", "Limb;A01\nwords\n", "line 2: .*tree number"),
        ("a.xml", "<other/>", "not a taxonomy format"),
    ],
)
def test_refusals(taxonomy, name, data, message):
    with pytest.raises(InputError, match=message):
        taxonomy(name, data)
