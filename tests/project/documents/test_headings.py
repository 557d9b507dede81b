"""Which of a catalogue record's headings become labels."""

import pytest

from tests.catalogue_samples import marc
from tests.samples import FOOD, make_project

STW = "http://zbw.eu/stw/descriptor/"
ECONOMICS = [
    {"id": f"{STW}1-1", "label": "Trade", "translations": {"de": "Handel"}},
    {"id": f"{STW}2-2", "label": "Germany"},
]
EUROVOC = [
    {"id": "100", "label": "Europe", "kind": "microthesaurus", "assignable": False},
    {"id": "2005", "label": "Germany", "parents": ["100"]},
]


@pytest.fixture
def imported(tmp_path):
    def add(*fields, concepts=FOOD, name="a.mrc", data=None, **settings):
        (path := tmp_path / name).write_bytes(data or marc("001 b1", "245 00 $aA book", *fields))
        with make_project(tmp_path / "p", concepts) as project:
            project.settings.change(**settings)
            (report,) = project.add(path)
            return project.document("b1"), report

    return add


@pytest.mark.parametrize(
    ("fields", "labels", "known", "machine"),
    [
        (["650 _7 $aApple.$2fruits", "650 _0 $aPear"], ("apple",), (), ()),
        (["650 _7 $aapple$xDiseases$2fruits", "653 __ $apear"], ("apple",), (), ()),
        (["650 _7 $aBirne$0urn:lmtc:pear$2fast"], ("pear",), (), ()),
        (["650 _0 $aPear"], None, (), ()),
        (["650 _7 $aPear$2fast"], None, (), ()),
        (["650 _4 $aPear$0http://id.loc.gov/authorities/subjects/sh1"], None, (), ()),
        (["650 _7 $apear$2x", "650 _7 $aMud$2x", "650 _7 $aRain$2x"], None, (), ()),
        (["650 _4 $apear", "650 _4 $aMud"], None, ("pear",), ()),
        (["650 _4 $aFood"], None, (), ()),
        (["650 _7 $81\\p$apear$2x", "883 1_ $81\\p"], None, (), ("pear",)),
        (["650 _7 $81\\p$apear$2x", "883 2_ $81\\p"], ("pear",), (), ()),
        (["650 _7 $apear$2x", "883 0_ $aannif"], None, (), ("pear",)),
        (
            ["650 _7 $811\\p$aapple$2x", "650 _7 $81.1\\p$apear$2x", "883 0_ $81\\p"],
            None,
            ("apple",),
            ("pear",),
        ),
    ],
)
def test_marc_headings(imported, fields, labels, known, machine):
    document, _ = imported(*fields)
    assert (document.labels, document.known, document.machine) == (labels, known, machine)


def test_the_other_headings_are_kept_and_reported(imported):
    own = "650 _7 $apear$2fruits", "650 _7 $aquince$2fruits"
    document, report = imported(*own, "651 _0 $aKent", "653 __ $aperry")
    assert document.labels == ("pear",)
    assert document.metadata == {
        "other_subjects": ["Kent (lcsh)"],
        "keywords": ["perry"],
        "unknown_labels": ["quince"],
    }
    examples = {kind: finding.examples for kind, finding in report.findings.items()}
    assert (examples["vocabulary"], examples["other_subjects"]) == (["fruits"], ["lcsh"])
    assert (examples["keywords"], examples["unknown"]) == (["b1"], ["quince"])


def test_the_setting_names_the_vocabulary(imported):
    document, _ = imported("650 _0 $aPear.", "650 _7 $aapple$2fruits", vocabulary_code="LCSH")
    assert document.labels == ("pear",)


@pytest.mark.parametrize(
    ("concepts", "field", "labels"),
    [
        (ECONOMICS, "650 _7 $aHandel$2stw", (f"{STW}1-1",)),
        (ECONOMICS, f"650 _7 $aAltname$0{STW.replace('http', 'https')}2-2", (f"{STW}2-2",)),
        (ECONOMICS, "651 _7 $aGermany$2eurovoc", None),
        (EUROVOC, "651 _7 $aSaksa$0http://eurovoc.europa.eu/2005$2eurovocfi", ("2005",)),
        (EUROVOC, "651 _7 $aGermany$2stw", None),
        (EUROVOC, "650 _7 $aMud$0http://id.worldcat.org/fast/2005$2fast", None),
        (EUROVOC, "650 _7 $aMud$0(DE-101)2005$2eurovoc", None),
        (EUROVOC, "648 _4 $a2005", None),
    ],
)
def test_a_published_vocabulary_is_recognised(imported, concepts, field, labels):
    document, _ = imported(field, concepts=concepts)
    assert (document.labels, document.known) == (labels, ())


def test_many_fitting_headings_tell_even_a_widespread_vocabulary(imported):
    concepts = [{"id": f"c{n}", "label": f"Topic {n}"} for n in range(20)]
    document, _ = imported(*(f"650 _0 $a{c['label']}." for c in concepts), concepts=concepts)
    assert len(document.labels) == 20


@pytest.mark.parametrize(
    ("name", "data", "labels", "keywords"),
    [
        ("a.ris", "TY  - JOUR\nID  - b1\nTI  - A\nKW  - Mud\nER  - ", None, ["Mud"]),
        (
            "a.csv",
            "id,dc.title,dc.subject.fruits,dc.subject\nb1,A,pear,apple",
            ("pear",),
            ["apple"],
        ),
        ("a.csv", "Key,Item Type,Title,Automatic Tags\nb1,book,A,pear", None, ["pear"]),
    ],
)
def test_free_keywords_are_metadata(imported, name, data, labels, keywords):
    document, _ = imported(name=name, data=data.encode())
    assert (document.labels, document.known, document.metadata["keywords"]) == (
        labels,
        (),
        keywords,
    )
