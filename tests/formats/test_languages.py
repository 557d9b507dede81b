"""A concept's labels and synonyms in other languages, from each format that has them."""

import json

import pytest

from lmtc_assist.formats import read_taxonomy
from lmtc_assist.taxonomy import Concept
from tests.formats.test_skos import PREFIXES

CAR = {"id": "a", "label": "car", "alt_labels": ["motorcar"]}
FILES = {
    "plain.ttl": f"""{PREFIXES} <a> a s:Concept ; s:prefLabel "car"@en, "Auto"@de-DE ;
        s:altLabel "motorcar"@en, "Pkw"@DE, "Auto"@de, "bagnole"@fr ; s:hiddenLabel "Wagen"@de .""",
    "xl.ttl": f"""{PREFIXES} <a> a s:Concept ; s:prefLabel "car"@en, "Auto"@de ;
        s:altLabel "motorcar" ; xl:hiddenLabel [ xl:literalForm "Wagen"@de-AT ] ;
        xl:altLabel [ xl:literalForm "Pkw"@de ], [ xl:literalForm "bagnole"@fr ] .""",
    "a.csv": "id,label_en,label_DE,synonyms_en,synonyms_de,Alt label (fr)\n"
    "a,car,Auto,motorcar,Pkw; Wagen,bagnole\n",
    "numbered.csv": "id,label,label_ger,UF,synonym de-DE 1,hiddenLabel@de_AT,skos:altLabel@fr\n"
    "a,car,Auto,motorcar,Pkw,Wagen,bagnole\n",
    "repeated.csv": "id,label,label_de,synonyms_en,synonyms_de,synonyms_fr\n"
    "a,car,Auto,motorcar,Pkw,\na,car,Wagen,,Pkw,bagnole\n",
    "ours.jsonl": json.dumps(
        CAR
        | {
            "translations": {"DE-de": "Auto"},
            "translated_alt_labels": {"de": ["Pkw"], "de-AT": ["Wagen"], "FR": "bagnole"},
        }
    ),
    "keys.jsonl": '{"id": "a", "label_en": "car", "label_de": "Auto", "synonyms": ["motorcar"], '
    '"synonyms_de": ["Pkw", "Wagen"], "alt_labels_fr": "bagnole"}',
    "map.jsonl": '{"id": "a", "label": "car", "translations": {"de": "Auto"}, '
    '"altLabel": {"en": ["motorcar"], "de": ["Pkw", "Wagen"], "fr": ["bagnole"]}}',
    "a.xml": """<ClaML><Class code="a">
        <Rubric kind="preferred"><Label xml:lang="de-DE">Auto</Label></Rubric>
        <Rubric kind="preferred"><Label xml:lang="en">car</Label></Rubric>
        <Rubric kind="inclusion"><Label xml:lang="en">motorcar</Label>
          <Label xml:lang="de">Pkw</Label><Label xml:lang="fr">bagnole</Label></Rubric>
        <Rubric kind="inclusion"><Label xml:lang="de">Wagen</Label></Rubric></Class></ClaML>""",
}


@pytest.mark.parametrize("name", FILES)
def test_synonyms_in_other_languages(write, name):
    (car,), warnings = read_taxonomy([write(name, FILES[name])])
    assert (car.label, car.alt_labels, car.translations) == ("car", ("motorcar",), {"de": "Auto"})
    assert car.translated_alt_labels == {"de": ("Pkw", "Wagen"), "fr": ("bagnole",)}
    assert warnings == []
    assert list(read_taxonomy([write("again.jsonl", json.dumps(car.to_record()))])[0]) == [car]
    assert Concept.from_record(json.loads(json.dumps(car.to_record()))) == car


@pytest.mark.parametrize("name", ["plain.ttl", "a.csv", "a.xml"])
def test_the_projects_language_decides_which_are_the_others(taxonomy, name):
    (car,) = taxonomy(name, FILES[name], "de")
    assert (car.label, car.alt_labels[0], car.translations) == ("Auto", "Pkw", {"en": "car"})
    assert car.translated_alt_labels == {"en": ("motorcar",), "fr": ("bagnole",)}


def test_a_region_keeps_its_code_only_where_its_label_differs(taxonomy):
    labels = '"bus"@en, "ônibus"@pt-BR, "autocarro"@pt-PT, "Bus"@de-AT, "Bus"@de-CH, "car"@fr'
    (bus,) = taxonomy("a.ttl", f'{PREFIXES} :a a s:Concept ; s:prefLabel {labels}, "autobus"@fr .')
    assert bus.translations == {"pt": "autocarro", "pt-br": "ônibus", "de": "Bus", "fr": "autobus"}
    assert bus.translated_alt_labels == {"fr": ("car",)}


def test_a_regional_form_of_the_projects_language_does_not_displace_the_label(taxonomy):
    (colour,) = taxonomy("a.csv", "id,label_en,label_en-US\na,colour,color\n")
    assert (colour.label, colour.translations) == ("colour", {"en-us": "color"})


def test_an_ending_that_is_no_language_is_reported(write):
    data = "id,label,label_gsw,synonyms_gsw,synonyms_old,parent_de\na,car,Auto,Charre,cart,x\n"
    (car,), warnings = read_taxonomy([write("a.csv", data)])
    assert car.translated_alt_labels == {"gsw": ("Charre",)}
    assert warnings == ["a.csv: columns that were not read (2): synonyms_old, parent_de."]
