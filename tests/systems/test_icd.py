import pytest

from lmtc_assist.documents import Document
from lmtc_assist.resources import BASE
from lmtc_assist.suggest.engine import Request, Suggester
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.systems.icd10cm.references import references


def found(icd, kind, *labels, principal=None):
    return [warning for warning in icd.warnings(labels, principal) if warning.kind == kind]


def kinds(icd, *labels, principal=None):
    return [warning.kind for warning in icd.warnings(labels, principal)]


def test_two_types_of_diabetes_conflict_once_under_one_key(icd):
    [warning] = icd.warnings(["E10.9", "E11.9"])
    assert (warning.kind, warning.concepts) == ("excludes1", ("E10.9", "E11.9"))
    assert "Excludes1 at E10: type 2 diabetes mellitus" in warning.message
    assert [w.key for w in icd.warnings(["E11.9", "I10", "E10.9"])] == [warning.key]


@pytest.mark.parametrize(
    ("one", "other", "conflict"),
    [
        ("E03.9", "P70.2", True),  # Stated on the chapter, as a range, and on one side only.
        ("G63", "E11.42", True),  # E08-E13 with .42
        ("G63", "E11.9", False),
        ("I73.89", "E10.52", True),  # E08-E13 with .51-.52
        ("I73.89", "E10.59", False),
        ("R47.01", "I69.320", True),  # I69. with final characters -20
        ("R47.01", "I69.351", False),
        ("S01.01XA", "S02.0XXB", True),  # S02.- with 7th character B
        ("S01.01XA", "S02.0XXA", False),
        ("R29.891", "M43.6", True),  # Named in prose, with no brackets.
    ],
)
def test_excludes1_follows_inheritance_ranges_and_patterns(icd, one, other, conflict):
    for labels in ((one, other), (other, one)):
        assert len(found(icd, "excludes1", *labels)) == conflict


def test_an_excludes2_pair_does_not_warn(icd):
    notes = [note.text for note in icd.notes("J01.90") if note.kind == "excludes2"]
    assert any(r.covers("J32.0") for note in notes for r in references(note))
    assert icd.warnings(["J01.90", "J32.0"]) == []


def test_a_note_never_parts_two_codes_of_the_node_that_states_it(icd):
    assert any("D72.824" in note for note in icd.taxonomy["D72"].notes["excludes1"])
    assert icd.warnings(["D72.810", "D72.824"]) == []


def test_a_fracture_asks_for_its_seventh_character(icd):
    [warning] = icd.warnings(["S72.001"])
    assert warning.kind == "seventh-character"
    assert warning.choices[0] == "S72.001A"
    assert warning.captions[0] == "A: initial encounter for closed fracture"
    assert len(warning.choices) == len(warning.captions) == 16
    assert icd.warnings(["S72.001A"]) == []


def test_seventh_characters_are_padded_and_respect_the_prose(icd):
    assert found(icd, "seventh-character", "W19")[0].choices == ("W19.XXXA", "W19.XXXD", "W19.XXXS")
    assert found(icd, "seventh-character", "S06.1X7")[0].choices == ("S06.1X7A",)


@pytest.mark.parametrize("code", ["S72", "E11", "T36.0", "I50"])
def test_the_choices_lead_down_to_a_billable_code(icd, code):
    while not icd.taxonomy[code].billable:
        step = icd.warnings([code])[0]
        assert step.kind in ("not-billable", "seventh-character")
        assert len(step.choices) > 1
        assert all(code in icd.taxonomy.ancestors(choice) for choice in step.choices)
        code = step.choices[-1]


def test_a_category_beside_its_own_code_is_only_redundant(icd):
    assert kinds(icd, "E11", "E11.9") == ["ancestor"]


def test_use_additional_code_clears_with_a_partner(icd):
    [prompt] = icd.warnings(["E11.22"])
    assert prompt.kind == "use-additional"
    assert "stage of chronic kidney disease" in prompt.message
    assert prompt.choices == ("N18.1", "N18.2", "N18.3", "N18.4", "N18.5", "N18.6")
    assert kinds(icd, "E11.22", "I10") == ["use-additional"]
    assert kinds(icd, "E11.22", "N18.31") == []


def test_code_first_clears_with_a_partner(icd):
    [prompt] = icd.warnings(["I10", "F02.80"])
    assert (prompt.kind, prompt.concepts) == ("code-first", ("F02.80",))
    assert "G30" in prompt.choices
    assert kinds(icd, "G30.9", "F02.80") == []
    assert "A41.9" in found(icd, "code-first", "R65.20")[0].choices
    assert found(icd, "code-first", "A41.51", "R65.20") == []  # The note's example is A41.9.


def test_a_note_that_names_no_code_is_met_by_any_disease(icd):
    assert kinds(icd, "G94") == ["code-first"]
    assert found(icd, "code-first", "G94", "G26") != []
    assert kinds(icd, "I10", "G94") == []


@pytest.mark.parametrize("code", ["I10", "E11.9", "I50.9", "J18.9", "N18.9", "A41.9", "N39.0"])
def test_instructions_that_depend_on_the_case_are_notes_and_no_warnings(icd, code):
    assert {note.kind for note in icd.notes(code)} & {"code_first", "use_additional_code"}
    assert icd.warnings([code]) == []


def test_a_manifestation_or_an_external_cause_cannot_lead(icd):
    assert kinds(icd, "F02.80", "G30.9") == ["cannot-lead"]
    assert kinds(icd, "F02.80", "G30.9", principal="G30.9") == []
    assert kinds(icd, "G30.9", "F02.80", principal="F02.80") == ["cannot-lead"]
    assert kinds(icd, "W19.XXXA", "S72.001A") == ["cannot-lead"]


def test_the_principal_diagnosis_gives_way_to_its_code_first_partner(icd):
    assert kinds(icd, "I50.9", "I11.0") == []
    [warning] = icd.warnings(["I50.9", "I11.0"], "I50.9")
    assert "I11.0" in warning.message


def test_notes_are_inherited_nearest_first(icd):
    stated_on = list(dict.fromkeys(note.stated_on for note in icd.notes("E11.22")))
    assert stated_on == ["E11.22", "E11", "chapter-4"]


@pytest.mark.parametrize(
    ("code", "side", "expected"),
    [
        ("M25.569", "left", "M25.562"),
        ("M25.561", "left", "M25.562"),
        ("M25.56", "right", "M25.561"),
        ("S72.009D", "right", "S72.001D"),
        ("H25.10", "bilateral", "H25.13"),
        ("C50.919", "left", "C50.912"),
        ("M25.562", "left", None),
        ("M25.569", "bilateral", None),
        ("I50.1", "right", None),
        ("I10", "left", None),
    ],
)
def test_the_code_for_the_stated_side(icd, code, side, expected):
    assert icd.sided(code, side) == expected


def test_the_manual_counts_the_excludes1_notes_with_no_code(icd):
    notes = [note for concept in icd.taxonomy for note in concept.notes.get("excludes1", ())]
    unparsed = sum(not references(note) for note in notes)
    assert f"{unparsed} of the {len(notes):,}" in (BASE / "docs" / "figures.md").read_text("utf-8")


def test_a_denial_and_a_relatives_illness_are_flagged_on_the_real_codes(icd):
    note = Document("n", "There is no evidence of pneumonia. Her mother had breast cancer.")
    suggester = Suggester(CorpusIndex(icd.taxonomy, "en"))
    [found] = suggester.suggest([note], Request(among=["J18.9", "C50.919"]))
    assert {s.id: s.evidence.flags for s in found} == {
        "J18.9": ("negated",),
        "C50.919": ("family",),
    }
