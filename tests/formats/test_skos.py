import json

import pytest
import rdflib

from lmtc_assist.errors import InputError
from lmtc_assist.formats import read_taxonomy
from lmtc_assist.formats.taxonomies.skos import SKOS
from lmtc_assist.taxonomy import Concept

PREFIXES = """@prefix : <urn:t:> . @prefix s: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix dc: <http://purl.org/dc/terms/> .
@prefix eu: <http://publications.europa.eu/ontology/euvoc#> .
"""
THESAURUS = f"""{PREFIXES}
:c10 a s:Concept ; s:prefLabel "Colour"@en-GB, "Couleur"@fr ; s:narrower :c9 ; s:notation "01" ;
  s:altLabel "Hue", "Teinte"@fr ; s:scopeNote "Of light"@en ; s:hiddenLabel "Colr"@en .
:c9 xl:prefLabel [ xl:literalForm "Red"@en ] ; xl:altLabel [ xl:literalForm "Rouge"@en ] .
:old a s:Concept ; s:prefLabel "Tint" ; owl:deprecated true ; dc:isReplacedBy :c10 ; s:related :c9 .
"""
RDF = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="&s;">{}</r:RDF>'
CHAIN = {f"t{n}": f"t{n + 1}:x" for n in range(70)}
MIXED = "\n<s:Concept>\n<s:prefLabel>A<s:b/></s:prefLabel>\n</s:Concept>\n"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("suffix", "syntax"),
    [("ttl", "turtle"), ("nt", "nt"), ("rdf", "xml"), ("xml", "xml"), ("json", "json-ld")],
)
def test_every_syntax(taxonomy, suffix, syntax):
    data = rdflib.Graph().parse(data=THESAURUS).serialize(format=syntax)
    assert list(taxonomy(f"a.{suffix}", data)) == [
        Concept("urn:t:c9", "Red", ("urn:t:c10",), ("Rouge",), related=("urn:t:old",)),
        Concept(
            "urn:t:c10",
            "Colour",
            alt_labels=("Hue",),
            notation="01",
            scope_note="Of light",
            index_terms=("Colr",),
            translations={"fr": "Couleur"},
            translated_alt_labels={"fr": ("Teinte",)},
        ),
        Concept(
            "urn:t:old", "Tint", related=("urn:t:c9",), retired=True, replaced_by=("urn:t:c10",)
        ),
    ]


def test_no_concept_vanishes_for_want_of_a_language(write):
    french, warnings = read_taxonomy([write("a.ttl", THESAURUS)], "fr")
    assert [concept.label for concept in french] == ["Red", "Couleur", "Tint"]
    assert "(1): urn:t:c9" in warnings[0]


def test_cycle_across_two_files(write):
    one = write("a.ttl", f'{PREFIXES} :a s:prefLabel "A" ; s:broader :b .')
    two = write("b.ttl", f'{PREFIXES} :b s:prefLabel "B" ; s:broader :a .')
    found, warnings = read_taxonomy([one, two])
    assert found.path("urn:t:b") == ("urn:t:a", "urn:t:b")
    assert "cycle" in warnings[0]


@pytest.mark.parametrize(
    "groups",
    [
        """:d a s:Concept ; s:notation "77" ; s:inScheme <http://eurovoc.europa.eu/domains> .
        :m s:notation "7701" . :c s:topConceptOf :m, :all .""",
        ":d a eu:Domain . :m eu:domain :d ; s:hasTopConcept :c .",
    ],
)
def test_eurovoc_groups(taxonomy, groups):
    data = f"""{PREFIXES} {groups} :d s:prefLabel "77 GAMES"@en . :all a s:ConceptScheme .
    :m a s:ConceptScheme ; s:prefLabel "7701 cards"@en . :c a s:Concept ; s:prefLabel "snap"@en ."""
    found = taxonomy("a.ttl", data)
    assert len(found) == 3
    assert [
        (c.label, c.kind, c.assignable) for c in map(found.__getitem__, found.path("urn:t:c"))
    ] == [
        ("GAMES", "domain", False),
        ("cards", "microthesaurus", False),
        ("snap", "concept", True),
    ]


def test_typed_literals_are_kept_as_written(taxonomy):
    xsd = "http://www.w3.org/2001/XMLSchema#"
    data = f"""{PREFIXES} :a a s:Concept ; s:prefLabel "A" ; s:notation "0406"^^<{xsd}int> ;
    dc:created "last May"^^<{xsd}date> ."""
    assert taxonomy("a.ttl", data)["urn:t:a"].notation == "0406"


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_brackets_in_strings_uris_and_comments_are_no_nesting(taxonomy, quote):
    many = "([" * 70
    data = f"""{PREFIXES} # it's {many}
    <urn:{"(" * 70}> a s:Concept ; s:prefLabel {quote}#\\{quote[0]}{many}{quote} ."""
    assert [concept.label for concept in taxonomy("a.ttl", data)] == [f"#{quote[0]}{many}"]


def test_blank_nodes_of_two_files_stay_apart(write):
    text = PREFIXES + ':{0} a s:Concept ; xl:prefLabel _:l . _:l xl:literalForm "{0}" .'
    found, _ = read_taxonomy([write(f"{name}.ttl", text.format(name)) for name in "ab"])
    assert list(found) == [Concept("urn:t:a", "a"), Concept("urn:t:b", "b")]


def test_an_entity_is_what_its_first_declaration_says(taxonomy):
    declared = f"<!DOCTYPE r [<!ENTITY s '{SKOS}'><!ENTITY a 'é'><!ENTITY a \"&a;&a;\">]>"
    concept = '<s:Concept r:about="a b"><s:prefLabel xml:lang="en_GB">&a;&lt;</s:prefLabel>'
    found = taxonomy("a.rdf", declared + RDF.format(f"{concept}</s:Concept>"))
    assert list(found) == [Concept("a b", "é<")]


def test_a_very_long_line_of_n_triples(taxonomy):
    data = f'<urn:a> <{SKOS}prefLabel> "{"x" * 200_000}" .\n<urn:a> <{SKOS}inScheme> <urn:s> .\n'
    assert len(taxonomy("a.nt", data)["urn:a"].label) == 200_000


def test_a_text_too_long_for_the_parser(taxonomy):
    with pytest.raises(InputError, match="longer than 16 MB"):
        taxonomy("a.ttl", f'<a> <b> "{"x" * 17_000_000}" .')


def test_json_ld_with_a_context_of_its_own(taxonomy):
    context = {"s": SKOS, "uri": "@id", "name": {"@id": "s:prefLabel", "@container": "@language"}}
    concept = {"uri": "a", "@type": "s:Concept", "name": {"en": "A", "de": "Ä"}}
    found = taxonomy("a.jsonld", json.dumps({"@context": context, "@graph": [concept]}))
    assert list(found) == [Concept("a", "A", translations={"de": "Ä"})]


def test_an_external_dtd_is_not_read(taxonomy, write):
    dtd = write("other.dtd", '<!ENTITY word "fetched">')
    start = f'<!DOCTYPE r SYSTEM "{dtd.as_uri()}" [<!ENTITY s "{SKOS}">]>'
    concept = '<s:Concept r:about="a"><s:prefLabel>A &word;</s:prefLabel></s:Concept>'
    with pytest.raises(InputError, match="entity 'word' is declared in another file"):
        taxonomy("a.rdf", start + RDF.format(concept))


def test_entities_may_abbreviate(taxonomy):
    entity = '<!DOCTYPE r [<!ENTITY s "http://www.w3.org/2004/02/skos/core#">]>'
    concept = '<s:Concept r:about="a"><s:prefLabel>A</s:prefLabel></s:Concept>'
    assert list(taxonomy("a.rdf", entity + RDF.format(concept))) == [Concept("a", "A")]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonld", '{"@context": "OTHER"}', "never fetched"),
        ("a.jsonld", '{"@context": [{"k": {"@context": {"@import": "OTHER"}}}]}', "never fetched"),
        ("a.rdf", '<!DOCTYPE r [<!ENTITY s SYSTEM "OTHER">]>' + RDF, "entity 's' is external"),
        ("a.rdf", '<!DOCTYPE r [<!ENTITY a "x"><!ENTITY s "&a;&a;">]>' + RDF, "entity 's'"),
        ("a.rdf", '<?xml version="1.0"?>' + "<a>" * 99, "nested more than"),
        ("a.ttl", PREFIXES + ":a :b " + "[ :c " * 2000, "line 5: it is nested more than"),
        ("a.ttl", PREFIXES + ":a :b " + "<<( :c :d " * 2000, "line 5: it is nested more than"),
        ("a.rdf", RDF.replace("&s;", SKOS).format(MIXED), "line 3: this is not valid RDF"),
        ("a.rdf", f'<!DOCTYPE r [\n<!ENTITY s "s:">\n]>\n{RDF.format(MIXED)}', "line 6: this is"),
        ("a.jsonld", json.dumps({"@context": CHAIN}), "through more than 64 others"),
        ("a.jsonld", '{"@id": 1}', r"a.jsonld: this is not valid RDF \(JSON-LD\)"),
        ("a.ttl", PREFIXES + ":a no:b :c .", "line 5: this is not valid RDF"),
        ("a.ttl", PREFIXES + ":a :b :c .", "no SKOS concepts"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(taxonomy, write, name, data, message):
    other = write("other.json", '{"@context": {}}')
    with pytest.raises(InputError, match=message):
        taxonomy(name, data.replace("OTHER", other.as_uri()))
