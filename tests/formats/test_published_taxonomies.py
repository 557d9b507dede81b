"""MeSH's XML, ClaML, OBO, levels and code lists, as their publishers write them."""

import gzip
import json
import tracemalloc
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.errors import InputError
from lmtc_assist.formats import read_taxonomy
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.taxonomies import claml
from lmtc_assist.systems.registry import system_of
from lmtc_assist.taxonomy import Concept
from tests.formats.properties import SEEDED
from tests.formats.test_limits import by_name
from tests.formats.test_saved_forms import chains, packings, saved, savings

PURL = "http://purl.obolibrary.org/obo/"


def descriptor(ui, name, numbers, more=""):
    trees = "".join(f"<TreeNumber>{number}</TreeNumber>" for number in numbers)
    return f"""<DescriptorRecord><DescriptorUI>{ui}</DescriptorUI>
    <DescriptorName><String>{escape(name)}</String></DescriptorName>
    <TreeNumberList>{trees}</TreeNumberList>{more}</DescriptorRecord>\n"""


def mesh(*records):
    return f"""<?xml version="1.0"?>\n<!DOCTYPE DescriptorRecordSet SYSTEM "absent.dtd">
    <DescriptorRecordSet LanguageCode="eng">{"".join(records)}</DescriptorRecordSet>"""


def rubric(text, kind="preferred"):
    return f'<Rubric kind="{kind}"><Label xml:lang="en">{text}</Label></Rubric>'


def claml_class(code, label, more="", kind="category"):
    return f'<Class code="{code}" kind="{kind}">{more}{rubric(label)}</Class>\n'


MESH = mesh(
    descriptor(
        "D3",
        "Sore Limb",
        ["A01.1", "C01.2"],
        """<PharmacologicalActionList><DescriptorUI>D9</DescriptorUI></PharmacologicalActionList>
        <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo><DescriptorUI>D4</DescriptorUI>
        </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList>
        <ConceptList><Concept PreferredConceptYN="Y"><ScopeNote>It aches.
        </ScopeNote><TermList><Term><String>Sore Limb</String></Term>
        <Term IsPermutedTermYN="Y"><String>Limb, Sore</String></Term></TermList></Concept>
        <Concept PreferredConceptYN="N"><TermList><Term><String>Sore Leg</String></Term></TermList>
        </Concept></ConceptList>""",
    ),
    descriptor("D1", "Limb", ["A01"]),
    descriptor("D2", "Sore", ["C01"]),
    descriptor("D4", "Tall", []),
)
CLAML = f"""<ClaML version="2.0.0"><Modifier code="M4"/>
<ModifierClass modifier="M4" code=".0">{rubric("With coma")}</ModifierClass>
<ModifierClass modifier="M4" code=".1">{rubric("Without coma")}</ModifierClass>
<ModifierClass modifier="M5" code="0">{rubric("Stable")}</ModifierClass>
<ModifierClass modifier="M5" code="1">{rubric("Unstable")}
<Meta name="excludeOnPrecedingModifier" value="M4 .1"/></ModifierClass>
{claml_class("E1-E3", "Sugar", '<SubClass code="E10"/><ModifiedBy code="M4"/>', "block")}
<Class code="E10" kind="category"><ModifiedBy code="M5"/><History/>
<Rubric kind="preferred"><Label xml:lang="de">Erste</Label><Label xml:lang="en">First</Label>
</Rubric>{rubric("<Fragment>sugar</Fragment><Fragment>early</Fragment>", "inclusion")}
{rubric('late<Reference class="in brackets">E11</Reference>', "exclusion")}</Class>
<Class code="E11" kind="category" status="retired"><SuperClass code="E1-E3"/>
<ExcludeModifier code="M4"/>{rubric("Second")}</Class>
<Class code="E12" kind="category"><SuperClass code="E1-E3"/>{rubric("Third")}
<ModifiedBy code="M4" all="false"><ValidModifierClass code=".1"/></ModifiedBy></Class></ClaML>"""
OBO = r"""format-version: 1.2
import: other.obo

[Term]
id: F:1
name: Birds ! a comment

[Term]
id: F:2
name: Wren
alt_id: F:9
def: "A \"small\" bird! Yes." [ref:1]
synonym: "Jenny" RELATED []
exact_synonym: "Troglodyte" []
is_a: F:1 {source="x"} ! Birds
relationship: eats F:3

[Term]
id: F:3
name: Wing
relationship: part_of F:1 ! Birds

[Term]
id: F:4
name: Old wren
is_obsolete: true
replaced_by: F:2

[Typedef]
id: eats
name: eats
"""
WREN = {
    "definition": {"val": 'A "small" bird! Yes.'},
    "synonyms": [{"pred": "hasRelatedSynonym", "val": "Jenny"}, {"val": "Troglodyte"}],
    "basicPropertyValues": [{"pred": "urn:x#hasAlternativeId", "val": "F:9"}],
}
OLD = {"deprecated": True, "basicPropertyValues": [{"pred": f"{PURL}IAO_0100001", "val": "F:2"}]}
GRAPH = {
    "nodes": [
        {"id": f"{PURL}F_1", "lbl": "Birds", "type": "CLASS"},
        {"id": f"{PURL}F_2", "lbl": "Wren", "meta": WREN},
        {"id": f"{PURL}F_3", "lbl": "Wing"},
        {"id": f"{PURL}F_4", "lbl": "Old wren", "meta": OLD},
        {"id": f"{PURL}eats", "lbl": "eats", "type": "PROPERTY"},
    ],
    "edges": [
        {"sub": f"{PURL}F_2", "pred": "is_a", "obj": f"{PURL}F_1"},
        {"sub": f"{PURL}F_3", "pred": f"{PURL}BFO_0000050", "obj": f"{PURL}F_1"},
        {"sub": f"{PURL}F_2", "pred": f"{PURL}eats", "obj": f"{PURL}F_3"},
    ],
}


@pytest.mark.parametrize(
    ("name", "data"),
    [("desc.xml", MESH), ("desc2026.gz", gzip.compress(MESH.encode()))],
    ids=by_name,
)
def test_mesh_descriptors(write, name, data):
    found, (warning,) = read_taxonomy([write(name, data)])
    assert found["D3"] == Concept(
        "D3", "Sore Limb", ("D1", "D2"), ("Sore Leg",), "descriptor", True, "A01.1", ("D4",),
        "It aches.", ("Limb, Sore",),
    )  # fmt: skip
    assert (found.children(), found["A"].assignable) == (["A", "C", "D4"], False)
    assert warning.endswith("(1): PharmacologicalActionList.")


def test_mesh_is_never_held_whole(write):
    filler = f"<Annotation>{'x' * 200_000}</Annotation>"
    path = write("d.xml", mesh(*(descriptor(f"D{n}", "A", ["A01"], filler) for n in range(400))))
    tracemalloc.start()
    try:
        assert len(read_taxonomy([path])[0]) == 401
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size * 0.75
    finally:
        tracemalloc.stop()


def test_claml(write):
    found, (warning,) = read_taxonomy([write("a.xml", CLAML)])
    assert found["E10"] == Concept(
        "E10", "First", ("E1-E3",), ("sugar early",), "category", notation="E10",
        notes={"exclusion": ("late (E11)",)}, translations={"de": "Erste"},
    )  # fmt: skip
    assert found.descendants("E10") == {"E10.0", "E10.1", "E10.00", "E10.01", "E10.10"}
    assert found["E10.01"].label == "First: With coma: Unstable"
    assert (found.children("E11"), found.children("E12")) == ([], ["E12.1"])
    assert found["E11"].retired
    assert not found["E1-E3"].assignable
    assert warning.endswith("(1): History.")
    assert type(system_of(found)).__name__ == "Thesaurus"


@pytest.mark.parametrize(
    ("name", "data", "prefix"),
    [("a.obo", OBO, "F:"), ("a.json", json.dumps({"graphs": [GRAPH]}), f"{PURL}F_")],
    ids=by_name,
)
def test_obo(write, name, data, prefix):
    found, warnings = read_taxonomy([write(name, data)])
    birds, wren = f"{prefix}1", f"{prefix}2"
    assert list(found) == [
        Concept(birds, "Birds"),
        Concept(wren, "Wren", (birds,), ("Jenny", "Troglodyte"), scope_note='A "small" bird! Yes.'),
        Concept(f"{prefix}3", "Wing", (birds,)),
        Concept(f"{prefix}4", "Old wren", retired=True, replaced_by=(wren,)),
        Concept(f"{prefix}9", "Wren", retired=True, replaced_by=(wren,)),
    ]
    assert warnings[0].endswith("not read (1): eats.")


@pytest.mark.parametrize(
    "data",
    [
        "level 1,level 2,level 3\nBirds,,\nBirds,Wren,\nBirds,Wren,Other\nFish,Other,\n",
        "Tier 1;Tier 2;Tier 3\nBirds;;\n;Wren;\n;;Other\nFish;;\n;Other;\n",
        "L1,L2,L3\nBirds,Wren,\nBIRDS ,wren,Other\nFish,Other,\n",
        "Category,Subcategory,Sub-subcategory\nBirds,Wren,Other\nFish,Other,\n",
    ],
)
def test_one_column_a_level(taxonomy, data):
    found = taxonomy("a.csv", data)
    assert [c.label for c in found] == ["Birds", "Wren", "Other", "Fish", "Other"]
    assert found.path("Birds > Wren > Other")[:2] == ("Birds", "Birds > Wren")
    assert found["Fish > Other"].parents == ("Fish",)


@pytest.mark.parametrize(
    "data",
    [
        "L1 code,L1 name,L2 code,L2 name,synonyms\n1,Birds,1.1,Wren,Jenny\n",
        "code,level 1,level 2,synonyms\n1.1,Birds,Wren,Jenny\n1,Birds,,\n",
        "code,label,level 1,level 2,synonyms\n1,Birds,,,\n1.1,Wren,Birds,,Jenny\n",
    ],
)
def test_levels_with_codes(taxonomy, data):
    assert {c.id: c for c in taxonomy("a.csv", data)} == {
        "1": Concept("1", "Birds", notation="1"),
        "1.1": Concept("1.1", "Wren", ("1",), ("Jenny",), notation="1.1"),
    }


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", 'K1,"Gout, acute"\nK2,Name\n'),
        ("a.csv", "Gout, acute;K1\nName;K2\n"),
        ("a.tsv", "K1\tGout, acute\nK2\tName\n"),
        ("a.txt", "K1    Gout, acute\nK2 Name\n"),
        ("a.zip", {"codes.txt": "K1    Gout, acute\nK2 Name\n", "readme.txt": "Read this."}),
        ("a.zip", {"a.tsv": "K1\tGout, acute\nK2\tName\n", "readme.txt": "2026 edition"}),
        ("a.xlsx", [[["K1", "Gout, acute"], ["K2", "Name"]]]),
    ],
    ids=by_name,
)
def test_a_code_list_with_no_header(taxonomy, name, data):
    assert [(c.id, c.label) for c in taxonomy(name, data)] == [
        ("K1", "Gout, acute"),
        ("K2", "Name"),
    ]


def test_a_code_list_gives_its_parents_and_names_the_rest(write):
    data = "Nummer,Krankheit\nK1,Gout\nK2,Acute,K1,x\nK3,Chronic,K1\n"
    found, (above, columns) = read_taxonomy([write("a.csv", data)])
    assert found.children("K1") == ["K2", "K3"]
    assert above.endswith(": Nummer Krankheit.")
    assert columns.endswith(": column 4.")


def as_claml(concepts):
    def above(concept):
        return "".join(f'<SuperClass code="{parent}"/>' for parent in concept.parents)

    classes = "".join(claml_class(c.id, escape(c.label), above(c)) for c in concepts)
    return "a.xml", f"<ClaML>\n{classes}</ClaML>"


def as_mesh(concepts):
    records = [descriptor(c.id, c.label, ["A01" + ".1" * n]) for n, c in enumerate(concepts)]
    return "a.xml", mesh(*reversed(records))


def as_obo(concepts):
    terms = (f"[Term]\nid: {c.id}\nname: {c.label}\nis_a: {''.join(c.parents)}\n" for c in concepts)
    return "a.obo", "\n".join(terms)


def as_graph(concepts):
    nodes = [{"id": c.id, "lbl": c.label} for c in concepts]
    edges = [{"sub": c.id, "pred": "is_a", "obj": p} for c in concepts for p in c.parents]
    graphs = {"graphs": [{"nodes": nodes, "edges": edges}]}
    return "a.json", json.dumps(graphs, indent=1, ensure_ascii=False)


def quoted(rows):
    return "".join(",".join('"' + c.replace('"', '""') + '"' for c in row) + "\n" for row in rows)


def as_levels(concepts):
    header = ["id", *(f"level {n + 1}" for n in range(6))]
    rows = ([c.id, *[""] * n, c.label, *[""] * (5 - n)] for n, c in enumerate(concepts))
    return "a.csv", quoted([header, *rows])


def as_code_list(concepts):
    return "a.csv", quoted([c.id, c.label, "".join(c.parents)] for c in concepts)


worded = chains.filter(lambda concepts: any(map(str.isalpha, concepts[0].label)))


@pytest.mark.parametrize("form", [as_claml, as_mesh, as_obo, as_graph, as_levels, as_code_list])
@settings(SEEDED, max_examples=25)
@given(concepts=worded, saving=savings, pack=packings)
def test_every_form_gives_the_same_concepts(taxonomy, form, concepts, saving, pack):
    name, text = form(concepts)
    found = taxonomy(*pack(name, saved(text, saving)))
    assert {
        (c.id, c.label, tuple(p for p in c.parents if p != "A")) for c in found if c.id != "A"
    } == {(c.id, c.label, c.parents) for c in concepts}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.xml", MESH),
        ("a.xml", CLAML),
        ("a.obo", OBO),
        ("a.json", json.dumps({"graphs": [GRAPH]})),
    ],
    ids=by_name,
)
@settings(SEEDED, max_examples=40)
@given(start=st.integers(0, 1500), length=st.integers(1, 40))
def test_a_damaged_file_is_read_or_refused_by_name(write, name, text, start, length):
    try:
        outcome = len(read_taxonomy([write(name, text[:start] + text[start + length :])])[0])
    except InputError as error:
        outcome = name in str(error)
    assert outcome


@pytest.mark.parametrize(
    ("limit", "name", "data", "message"),
    [
        ("TAXONOMY_BYTES", "a.xml", MESH, "once unpacked"),
        ("TAXONOMY_BYTES", "a.xml.gz", gzip.compress(CLAML.encode()), "once unpacked"),
        ("TAXONOMY_BYTES", "a.obo", OBO * 3, "once unpacked"),
        ("TAXONOMY_BYTES", "a.txt", "K1 Gout\n" * 200, "once unpacked"),
        ("LINE_CHARACTERS", "a.obo", "name: " + "x" * 1001, "line is longer"),
        ("JSON_VALUES", "a.json", '{"graphs": [' + "{}," * 600 + "{}]}", "JSON values"),
        ("COLUMNS", "a.csv", "level 1,level 2" + ",x" * 1001, "columns"),
        ("COLUMNS", "a.csv", "K1,Gout\nK2,Mumps\nK3,Croup" + ",x" * 1001, "columns"),
        ("HELD_TAGS", "a.xml", "<ClaML><Class>" + "<a/>" * 1001, "tags"),
        ("NESTING", "a.xml", "<DescriptorRecordSet>" + "<a>" * 1001, "nested more than"),
        ("XML_TEXT", "a.xml", mesh(descriptor("D1", "x" * 1001, [])), "an element holds"),
        ("XML_TEXT", "a.xml", "<ClaML>" + "x" * 200_000, "an element holds"),
    ],
    ids=by_name,
)
def test_limits(taxonomy, monkeypatch, limit, name, data, message):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=message):
        taxonomy(name, data)


def test_modifiers_may_not_multiply_without_end(taxonomy, monkeypatch):
    monkeypatch.setattr(claml, "MOST_MODIFIED", 3)
    with pytest.raises(InputError, match="modifiers make more than 3 codes"):
        taxonomy("a.xml", CLAML)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.xml", "<SupplementalRecordSet/>", "Use its descriptors"),
        ("a.xml", mesh(descriptor("", "A", [])), "number 1 has no DescriptorUI"),
        ("a.xml", MESH[:-30], r"line \d+: this is not valid XML"),
        ("a.xml", '<!DOCTYPE ClaML [<!ENTITY e "x">]><ClaML/>', "entity 'e'"),
        ("a.xml", "<ClaML><Class/></ClaML>", "a Class has no code"),
        ("a.obo", "[Term]\nname: A\n", "line 1: .*one id"),
        ("a.obo", "[Term]\nid: A\nwords\n", "line 3: .*a tag, a colon"),
        ("a.json", '{"graphs": [{"nodes": [{"lbl": "A"}]}]}', "not a valid OBO Graphs"),
        ("a.csv", "level 1,level 2\n,Wren\n", "line 2: .*nothing in 'level 1'"),
        ("a.txt", "K1 Gout\n" * 20 + "The end\n", "line 21: .*a code, a space"),
    ],
    ids=by_name,
)
def test_refusals(taxonomy, name, data, message):
    with pytest.raises(InputError, match=message):
        taxonomy(name, data)
