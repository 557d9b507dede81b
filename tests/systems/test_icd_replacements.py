import json

import pytest

from lmtc_assist.formats import read_taxonomy
from lmtc_assist.project.demo import icd_tabular_list
from lmtc_assist.project.preindexing.screening import passing
from lmtc_assist.systems import system_of


def replacing(icd, labels):
    return [w for w in icd.warnings(labels.split()) if icd.kind_of(w).remedy == "replace"]


@pytest.mark.parametrize(
    ("labels", "kind", "left"),
    [
        ("I10 I50.23 N18.32", "combination", "I13.0 I50.23 N18.32"),
        ("E11.42 N18.32", "combination", "E11.42 E11.22 N18.32"),
        ("E11.9 E11.22 N18.4", "combination", "E11.22 N18.4"),
        ("K80.20 K81.0", "combination", "K80.00"),
        ("J44.9 J44.1", "unspecified", "J44.1"),
        ("I50.9 I50.23", "unspecified", "I50.23"),
        ("I48.91 I48.0", "unspecified", "I48.0"),
        ("N18.9 N18.6 Z99.2", "unspecified", "N18.6 Z99.2"),
        ("N18.30 N18.32", "two-stages", "N18.32"),
        ("F10.20 F10.239", "unspecified", "F10.239"),
        ("F03.90 F03.911", "unspecified", "F03.911"),
        ("I50.22 I50.23", "unspecified", "I50.23"),
        ("J18.9 J15.0", "unspecified", "J15.0"),
        ("J96.01 J96.21", "unspecified", "J96.21"),
        ("H66.91 H66.41", "unspecified", "H66.41"),
        ("J45.901 J45.40", "unspecified", "J45.41"),
        ("N18.4 N18.31", "two-stages", "N18.4"),
        ("N18.5 N18.6 Z99.2", "two-stages", "N18.6 Z99.2"),
        ("J45.21 J45.40", "two-stages", "J45.41"),
        ("F33.0 F33.1", "two-stages", "F33.1"),
        ("F70 F71", "two-stages", "F71"),
        ("H40.1111 H40.1113", "two-stages", "H40.1113"),
        ("E66.9 Z68.31 Z68.41", "two-stages", "E66.9 Z68.31"),
    ],
)
def test_one_fault_has_one_warning_and_its_first_choice_mends_it(icd, labels, kind, left):
    [warning] = icd.warnings(labels.split())
    assert (warning.kind, icd.kind_of(warning).remedy) == (kind, "replace")
    assert set(labels.split()) - set(warning.replaces) | {warning.choices[0]} == set(left.split())
    assert icd.warnings(left.split()) == []
    assert [w.key for w in replacing(icd, " ".join(labels.split()[::-1]))] == [warning.key]


@pytest.mark.parametrize(
    "labels",
    [
        "H40.1111 H40.1123",  # Two eyes.
        "H40.10X1 H40.10X3",
        "E11.3291 E11.3392",
        "E11.3291 E11.3212",
        "L89.152 L89.613",
        "L89.152 L89.154",  # The stage on admission, and the worst.
        "M25.569 M25.561",
        "L03.90 L03.315",
        "K40.90 K40.30",
        "K41.21 K41.00",
        "M33.93 M33.91",
        "B37.9 B37.49",
        "R40.20 R40.2421",
        "J96.01 J96.12",
        "C34.90 C34.11",
        "I48.91 I48.3",
        "I44.0 I44.1",
        "J44.0 J44.1 J18.9",
        "G43.009 G43.109",
        "K86.9 K86.89",
        "M06.062 M05.711",
        "R40.2412 R40.2433",
        "Z80.9 Z80.1",
    ],
)
def test_other_sites_sides_and_conditions_stand_together(icd, labels):
    assert all(icd.taxonomy[code].billable for code in labels.split())
    assert replacing(icd, labels) == []


def test_a_replacement_keeps_the_key_of_the_excludes1_warning_that_it_stands_for(icd):
    [warning] = replacing(icd, "K81.0 K80.20")
    assert warning.key == "excludes1|K80.20|K81.0"


@pytest.mark.parametrize(
    "code",
    [
        "Z68.41",
        "Z3A.39",
        "Z37.0",
        "R29.705",
        "R40.2412",
        "B96.20",
        "Z16.11",
        "R65.21",
        "Z79.4",
        "T45.515A",
        "T38.3X6A",
    ],
)
def test_a_secondary_code_cannot_lead_and_a_disease_is_offered(icd, code):
    labels = [code, "R05.9", "Z79.82", "J18.9"]
    for principal in (code, None):
        [warning] = [w for w in icd.warnings(labels, principal) if w.kind == "cannot-lead"]
        assert warning.choices == ("J18.9", "R05.9")
    assert "cannot-lead" not in [w.kind for w in icd.warnings(labels, "J18.9")]


@pytest.mark.parametrize("code", ["Z51.11", "Z38.00", "Z23", "Z21", "R07.9", "T45.511A", "R40.20"])
def test_encounters_symptoms_and_poisonings_can_lead(icd, code):
    assert "cannot-lead" not in [w.kind for w in icd.warnings([code, "I10"], code)]


def test_the_partner_that_comes_first_is_offered_first(icd):
    [warning] = icd.warnings(["J18.9", "I50.9", "I11.0"], "I50.9")
    assert warning.choices == ("I11.0", "J18.9")
    assert icd.warnings(["Z79.4", "Z68.41"]) == []  # Neither order is better.


def test_a_status_may_have_a_cause_outside_the_examples(icd):
    assert [w.kind for w in icd.warnings(["Z99.3"])] == ["code-first"]
    assert icd.warnings(["I69.354", "Z99.3"]) == []


@pytest.mark.parametrize(
    ("scores", "passed"),
    [
        ({"J44.1": 0.9, "J44.9": 0.8}, {"J44.1": 0.9}),
        ({"I50.9": 0.9, "I10": 0.8, "I11.0": 0.7}, {"I50.9": 0.9, "I11.0": 0.7}),
        ({"E11.65": 0.9, "N18.4": 0.8}, {"E11.65": 0.9}),
        (
            {"E11.65": 0.9, "N18.4": 0.8, "E11.22": 0.7},
            {"E11.65": 0.9, "N18.4": 0.7, "E11.22": 0.7},
        ),
        ({"Z68.41": 0.9, "E66.9": 0.8, "Z68.42": 0.7}, {"Z68.41": 0.9, "E66.9": 0.8}),
    ],
)
def test_preindexing_takes_the_likelier_and_waits_for_a_missing_combination(icd, scores, passed):
    assert passing(icd, scores, []) == passed


@pytest.mark.realdata
@pytest.mark.parametrize("index", [False, True])
def test_the_dev_notes_raise_no_warning(icd, real_data, index):
    if index:
        files = [f for f in real_data.glob("icd10/*_2017.xml.gz") if "tabular" not in f.name]
        icd = system_of(read_taxonomy([icd_tabular_list(), *files])[0])
    notes = list(map(json.loads, (real_data / "notes/dev.jsonl").read_text("utf-8").splitlines()))
    assert notes
    for note in notes:
        assert all(code in icd.taxonomy for code in note["labels"])
        assert icd.warnings(note["labels"], note.get("principal")) == []
