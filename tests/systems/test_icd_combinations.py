import random

import pytest

from lmtc_assist.formats import read_taxonomy
from lmtc_assist.systems.icd10cm.combinations import Combination, Combinations
from lmtc_assist.systems.icd10cm.links import stated_links


@pytest.fixture(scope="module")
def combinations(icd):
    return Combinations(icd.taxonomy)


def combined(combinations, codes):
    found = combinations.among(codes)
    return {*codes, *(c.code for c in found)}.difference(*(c.replaces for c in found))


def test_a_combination_names_its_parts_and_those_that_go(combinations):
    assert combinations.among(["I10", "Z79.4", "I50.23", "N18.32", "gone"]) == [
        Combination("I13.0", ("I10", "I50.23", "N18.32"), ("I10",))
    ]
    assert combinations.among(["E11.42", "N18.32"]) == [
        Combination("E11.22", ("E11.42", "N18.32"), ())
    ]
    assert combinations.among(["I13.0", "I10"]) == [Combination("I13.0", ("I10",), ("I10",))]
    assert len(combinations.among(["E11.9", "E11.22", "E11.42", "E11.65"])) == 1


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("I10 I50.23 N18.6", "I13.2 I50.23 N18.6"),
        ("I12.9 I50.9", "I13.0 I50.9"),
        ("I11.9 I12.0", "I13.11"),
        ("I10 I51.7", "I11.9"),
        ("E10.9 G62.9 K31.84", "E10.42 E10.43 K31.84"),
        ("E13.9 L97.512 M86.171", "E13.621 E13.69 L97.512 M86.171"),
        ("E09.51 I96", "E09.52 I96"),
        ("E11.40 G62.9", "E11.40"),
        ("E11.9 E11.10", "E11.10"),
        ("E11.9 I10 N18.4 D64.9", "E11.22 I12.9 N18.4 D63.1"),
        ("I25.10 I25.810 I20.0", "I25.110 I25.810"),
        ("J44.1 J10.1 J13", "J44.0 J44.1 J10.08 J13"),
        ("K80.20 K80.51 K81.0", "K80.63"),
        ("K80.00 K81.1", "K80.12"),
        ("K21.9 K20.90", "K21.00"),
        ("N20.1 N13.30", "N13.2"),
        ("N20.1 N13.30 N39.0", "N20.1 N13.6"),
        ("G30.9 F03.B11", "G30.9 F02.B11"),
        ("M51.26 M54.16", "M51.16"),
        # These follow from the list's notes and titles.
        ("N30.90 R31.0", "N30.91"),
        ("K70.30 R18.8", "K70.31"),
        ("K57.30 K92.2", "K57.31"),
        ("K57.30 K29.01 K92.2", "K57.30 K29.01"),
    ],
)
def test_the_final_codes_come_in_one_step(combinations, given, expected):
    assert combined(combinations, given.split()) == set(expected.split())


@pytest.mark.parametrize(
    "given",
    [
        "I13.0 I50.23 N18.32 E11.22",
        "I10 N17.9 I25.10",
        "I15.0 N18.4",
        "I10 I09.81 I50.9",
        "E11.9 G62.1",
        "E11.9 L89.613",
        "E11.9 L97.411 I83.014",
        "J44.9 J69.0",
        "D64.9 D50.0 N18.4",
        "K70.30 R18.0",
        "K40.90 I96",
        "M51.26 M54.12",
    ],
)
def test_no_link_is_presumed_that_the_guidelines_do_not(combinations, given):
    assert combinations.among(given.split()) == []


def test_every_stated_code_is_in_the_list(icd):
    known = {concept.id[:end] for concept in icd.taxonomy for end in range(2, 9)}
    known.add("E10.0")  # Of the five types, type 1 alone has no code for hyperosmolarity.
    for link in stated_links():
        assert all(icd.taxonomy[case.code].billable for case in link.cases)
        needed = (code for case in link.cases for need in case.needs for code in need)
        assert {*link.condition, *link.replaces, *link.enough, *link.unless, *needed} <= known


def test_combining_again_soon_changes_nothing(icd, combinations):
    billable = [concept.id for concept in icd.taxonomy if concept.billable and concept.id < "S"]
    choose = random.Random(0).choice
    for link in stated_links():
        groups = [link.condition, *(need for case in link.cases[:3] for need in case.needs)]
        pools = [[code for code in billable if code.startswith(group)] for group in groups]
        for _ in range(5):
            codes = combined(combinations, combined(combinations, list(map(choose, pools))))
            assert combinations.among(codes) == []


@pytest.mark.realdata
def test_an_older_release_gets_its_own_codes(real_data):
    older = Combinations(read_taxonomy([real_data / "icd10/icd10cm_tabular_2017.xml.gz"])[0])
    assert combined(older, ["K21.9", "K20.9"]) == {"K21.0"}
    assert combined(older, ["I10", "I50.23", "N18.3"]) == {"I13.0", "I50.23", "N18.3"}
    assert older.among(["I10", "N18.32"]) == []
