import pytest

from lmtc_assist.documents import Mark
from lmtc_assist.project import Document
from tests.clinic import clinic_project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return clinic_project(tmp_path_factory.mktemp("principal") / "clinic")


def proposed(project, text, labels, marks=()):
    name = f"note-{project.count()}"
    project.add(Document(name, text, known=tuple(labels), marks=marks))
    return project.review_page.view("ana", name)["proposedPrincipal"]


@pytest.mark.parametrize(
    ("text", "expected", "other"),
    [
        ("HPI: UTI for two days.\nAssessment:\n1. HTN\n2. UTI", "I10", "N39.0"),
        ("Problem list:\nHTN\n\nFinal diagnosis: UTI", "N39.0", "I10"),
        ("Final diagnoses: UTI, HTN\nPrincipal diagnosis: HTN", "I10", "N39.0"),
        ("Secondary diagnoses: UTI\nImpression: HTN", "I10", "N39.0"),
        ("HPI: A woman with hypothyroidism comes in with a UTI.", "N39.0", "E03.9"),
        ("PMH: UTI\nHospital course: Her HTN was hard to control.", "I10", "N39.0"),
        ("She has a UTI.\n# Hypothyroidism: raise the dose\n# UTI: treated", "E03.9", "N39.0"),
        ("She looks dehydrated. My impression is a UTI.", "N39.0", "E86.0"),
        ("Impression: No UTI today. Dehydration. UTI is treated.", "E86.0", "N39.0"),
        ("Impression: Former smoker. HTN.", "I10", "Z87.891"),
        ("Impression: Heart failure. HTN.", "I11.0", "I50.9"),
        ("Impression: Severe sepsis. UTI.", "N39.0", "R65.20"),
        ("Impression: Pneumonia. COPD.", "J18.9", "J44.0"),
        ("Impression: Dementia. Alzheimer's disease.", "G30.9", "F02.80"),
        ("Impression: Fall. Right knee contusion.", "S80.01XA", "W19.XXXA"),
        ("Impression: HTN.", "Z00.00", "I10"),
        ("Nothing is named here.", "N39.0", "I10"),
    ],
)
def test_the_proposal_does_not_depend_on_the_order_of_the_labels(project, text, expected, other):
    assert proposed(project, text, [expected, other]) == expected
    assert proposed(project, text, [other, expected]) == expected


def test_a_curators_mark_says_where_a_label_is_named(project):
    text = "Impression: Waterworks trouble. HTN."
    assert proposed(project, text, ["N39.0", "I10"]) == "I10"
    assert proposed(project, text, ["N39.0", "I10"], (Mark("N39.0", ((12, 30),)),)) == "N39.0"


def test_nothing_is_proposed_where_no_label_may_lead(project):
    assert proposed(project, "Impression: Fall.", ["W19.XXXA"]) is None
