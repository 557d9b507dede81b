"""A hierarchy, synonym or retirement is read in any of its forms, and the rest is reported."""

import json

import pytest

from lmtc_assist.errors import InputError
from lmtc_assist.formats import read_taxonomy
from lmtc_assist.project import Project
from lmtc_assist.project.creating import FLAT, ONE_LEVEL
from lmtc_assist.taxonomy import Concept
from tests.formats.test_skos import PREFIXES

RDF = f"""{PREFIXES} @prefix iso: <http://purl.org/iso25964/skos-thes#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix x: <urn:x#> .
"""
BIRDS = f"""{RDF} :a a s:Concept ; s:prefLabel "Animals" . :b a s:Concept ; s:prefLabel "Birds" .
:c a s:Concept ; s:prefLabel "Crow" .
"""


@pytest.mark.parametrize(
    "data",
    [
        "id,label,broader term,use for,retired\nb,Birds,,,\nw,Wren,b,Jenny,\no,Old,b,,true",
        "id,label,BT,UF,status\nb,Birds,,,active\nw,Wren,birds,Jenny,\no,Old,Birds,,Deprecated",
        "id,label,narrower,altLabel@en,active\nb,Birds,w|Old,,1\nw,Wren,,Jenny,1\no,Old,,,0",
        "id,label,is_a,synonym 1,obsolete\nb,Birds,,,no\nw,Wren,b,Jenny,\no,Old,b,,2020-01-31",
    ],
)
def test_columns_by_other_names(write, data):
    found, warnings = read_taxonomy([write("a.csv", data)])
    assert list(found) == [
        Concept("b", "Birds"),
        Concept("w", "Wren", ("b",), ("Jenny",)),
        Concept("o", "Old", ("b",), retired=True),
    ]
    assert warnings == []


@pytest.mark.parametrize("headings", ["parent 1,parent 2", "parent,parent", "broader,part of"])
def test_parents_in_several_columns(taxonomy, headings):
    found = taxonomy("a.csv", f"id,label,{headings}\nb,Birds,,\np,Pets,,\nc,Canary,b,p")
    assert found["c"].parents == ("b", "p")


def test_a_thesaurus_of_labels_alone(taxonomy):
    found = taxonomy("a.csv", "Term,Broader term,Replaced by\nBirds,,\nWren,Birds,\nJenny,,Wren")
    assert found.path("Wren") == ("Birds", "Wren")
    assert found["Jenny"] == Concept("Jenny", "Jenny", retired=True, replaced_by=("Wren",))


def test_what_a_table_leaves_out_is_named(write):
    rows = [
        ["id", "label", "Oberbegriff", "blank", "status", "NT"],
        ["b", "B", "x", "", "odd", "z"],
    ]
    _, warnings = read_taxonomy([write("a.xlsx", [rows, [["Read me"]]])])
    assert [warning.rpartition(": ")[2] for warning in warnings] == [
        "z.",
        "Oberbegriff.",
        "odd.",
        "it has no columns of a taxonomy.",
    ]


def test_a_parent_named_by_a_shared_label_is_not_guessed(write):
    found, (warning,) = read_taxonomy([write("a.csv", "id,label,BT\n1,Bat,\n2,Bat,\n3,Wing,Bat")])
    assert (found["3"].parents, warning.endswith(": Bat.")) == ((), True)


def test_a_retirement_that_is_not_understood_is_refused(taxonomy):
    with pytest.raises(InputError, match="line 2: 'retired' must be true or false, not 'soon'"):
        taxonomy("a.csv", "id,label,retired\na,A,soon")


def test_json_keys_by_other_names_and_nested_children(write):
    wren = {"id": "w", "name": "Wren", "synonyms": ["Jenny"], "colour": "brown"}
    records = [
        {"id": "b", "name": "Birds", "children": [wren]},
        {"id": "o", "label": "Old", "broader": "b", "deprecated": True, "nt": [], "uf": [{"a": 1}]},
    ]
    found, (warning,) = read_taxonomy([write("a.json", json.dumps(records))])
    assert found["w"] == Concept("w", "Wren", ("b",), ("Jenny",))
    assert found["o"] == Concept("o", "Old", ("b",), retired=True)
    assert warning == "a.json: keys that were not read (2): colour, uf."


@pytest.mark.parametrize(
    "links",
    [
        ":b iso:broaderGeneric :a . :c iso:broaderPartitive :b .",
        ":a iso:narrowerGeneric :b . :b iso:narrowerInstantial :c .",
        ":b s:broaderTransitive :a . :c s:broaderTransitive :a, :b, :c .",
        ":a s:narrowerTransitive :b, :c . :c s:broader :b .",
        ":b rdfs:subClassOf :a . :c dc:isPartOf :b .",
        "x:under rdfs:subPropertyOf iso:broaderGeneric . :b x:under :a . :c x:under :b .",
    ],
)
def test_rdf_hierarchies(write, links):
    found, warnings = read_taxonomy([write("a.ttl", BIRDS + links)])
    assert ([c.parents for c in found], warnings) == ([(), ("urn:t:a",), ("urn:t:b",)], [])


@pytest.mark.parametrize(
    "stated",
    [":c a owl:DeprecatedClass", ':c x:status "obsolete"', ":b dc:replaces :c"],
)
def test_rdf_retirements(taxonomy, stated):
    assert [c.retired for c in taxonomy("a.ttl", f"{BIRDS} {stated} .")] == [False, False, True]


def test_owl_classes(taxonomy):
    data = f"""{RDF} :a a owl:Class ; rdfs:label "Birds" ; rdfs:subClassOf owl:Thing .
    :b a owl:Class ; rdfs:label "Wing" ; x:hasExactSynonym "Pinion" ;
    rdfs:subClassOf [ owl:onProperty x:part_of ; owl:someValuesFrom :a ] ."""
    assert list(taxonomy("a.owl", data)) == [
        Concept("urn:t:a", "Birds"),
        Concept("urn:t:b", "Wing", ("urn:t:a",), ("Pinion",)),
    ]


def test_what_rdf_leaves_out_is_named(write):
    data = f"""{BIRDS} :c x:kindOf :b ; s:altLabel "Krähe"@de ; dc:isPartOf :gone .
    :group a s:Collection ; s:member :c ."""
    assert [w.removeprefix("a.ttl: ") for w in read_taxonomy([write("a.ttl", data)])[1]] == [
        "properties that were not read (1): kindOf.",
        "collections were not read as parents (1).",
        "links to what is no concept were ignored (1): urn:t:gone.",
    ]


@pytest.mark.parametrize(
    ("fish", "wren", "expected"), [("", "", [FLAT]), ("b", "b", [ONE_LEVEL]), ("", "b", [])]
)
def test_a_new_project_says_that_it_is_flat(write, tmp_path, fish, wren, expected):
    path = write("a.csv", f"id,label,parent\nb,Birds,\nf,Fish,{fish}\nw,Wren,{wren}")
    with Project.create(tmp_path / "project", [path]) as project:
        assert project.taxonomy_warnings == expected
