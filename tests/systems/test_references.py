import pytest

from lmtc_assist.systems.icd10cm.references import references


@pytest.mark.parametrize(
    ("note", "inside", "outside"),
    [
        ("thrombosis (I82.4Z-)", "I82.4Z I82.4Z1", "I82.4 I82.4Y1 I82.5Z1"),
        ("a range (I70.2--I70.7-)", "I70.2 I70.511 I70.799", "I70.1 I70.8"),
        ("a range (P28.3- - P28.4-)", "P28.30 P28.49", "P28.5"),
        ("a list (I25.70-I25.73-, I25.79-)", "I25.711 I25.790", "I25.750"),
        ("words (A00-R94 and T80-T88.6, T88.8)", "J18.9 T88.6XXA T88.8", "S72 T88.7"),
        ("decimals (E08-E13 with .2)", "E08.21 E13.29", "E11.9 E11.32 E15"),
        ("a drug (T36-T50 with fifth or sixth character 5)", "T36.0X5A T36.95XA", "T36.5X1A"),
        ("a poison (T36-T65 with fifth or sixth character 1-4 or 6)", "T40.2X6A", "T40.2X5A"),
        ("aspirin (T39.0-, with sixth character 1-4)", "T39.011A", "T39.015A"),
        ("open (S52.- with open fracture 7th character)", "S52.001B S52.001E", "S52.001A"),
        ("uncertain behaviour (D37-D48)", "D37.01 D48.9", "D3A.00"),
        ("secondary (C76-C80)", "C79.51", "C7A.00"),
        ("reproduction (Z30-Z39)", "Z3A.20", "Z40"),
        ("vitamin B12 deficiency (E53.8)", "E53.8", "B12"),
        ("tuberculosis, any type in A15 (J65)", "J65", "A15.0"),
        ("classified in S06.1- to S06.6-", "S06.300A", "S06.0X0A"),
    ],
)
def test_the_codes_that_a_note_refers_to(note, inside, outside):
    codes = f"{inside} {outside}".split()
    covered = [code for code in codes if any(r.covers(code) for r in references(note))]
    assert covered == inside.split()


@pytest.mark.parametrize(
    "note",
    [
        "enzyme (G6PD) deficiency",
        "lack of vitamin B12",
        "meningitis (in):",
        "see categories E08-E10, E13 with ketoacidosis",
    ],
)
def test_a_note_with_no_code_or_an_unreadable_condition_refers_to_none(note):
    assert references(note) == ()
