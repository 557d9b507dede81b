import pytest

from lmtc_assist.documents import Document
from lmtc_assist.suggest.engine import Request, Suggester
from lmtc_assist.suggest.knowledge import Knowledge
from lmtc_assist.taxonomy import Concept, Taxonomy

CONCEPTS = [
    Concept("pneumonia", "Pneumonia", alt_labels=("lung fever",)),
    Concept("cancer", "Breast cancer"),
    Concept("kin", "Family history of breast cancer"),
    Concept("past", "Personal history of stroke", index_terms=("History, stroke",)),
    Concept("stroke", "Stroke"),
    Concept("plain", "Diabetes without complications"),
    Concept("tablets", "Non-insulin therapy"),
    Concept("knee", "Pain in right knee"),
    Concept("mother", "Unmarried mother"),
]


def evidence(text, concept, concepts=CONCEPTS, language="en", title=""):
    suggester = Suggester(Knowledge(Taxonomy(concepts), language))
    [[found]] = suggester.suggest([Document("d", text, title)], Request(among=[concept]))
    return found.evidence


@pytest.mark.parametrize(
    ("text", "concept", "flags", "absent"),
    [
        ("There is no evidence of pneumonia.", "pneumonia", ("negated",), True),
        ("Her mother had breast cancer.", "cancer", ("family",), True),
        ("Pneumonia cannot be ruled out.", "pneumonia", ("hedged",), False),
        ("She has a history of stroke.", "stroke", ("historical",), False),
        ("No stroke, but pneumonia.", "pneumonia", (), False),
        ("No pneumonia at first, but pneumonia later.", "pneumonia", (), False),
        ("No breast cancer. Her mother had breast cancer.", "cancer", (), True),
        ("No pneumonia on Monday. Lung fever on Friday.", "pneumonia", (), False),
        ("There is no sign of\npneumonia.", "pneumonia", ("negated",), True),
        ("No B12 pneumonia.", "pneumonia", ("negated",), True),
        ("Nothing to the point.", "pneumonia", (), False),
    ],
)
def test_flags_hold_for_every_mention(text, concept, flags, absent):
    found = evidence(text, concept)
    assert (found.flags, found.absent) == (flags, absent)


@pytest.mark.parametrize(
    ("text", "concept", "flags"),
    [
        ("Diabetes without complications.", "plain", ()),
        ("Diabetes with no complications.", "plain", ()),
        ("She does not have diabetes.", "plain", ("negated",)),
        ("Her mother had breast cancer.", "kin", ()),
        ("No family history of breast cancer.", "kin", ("negated",)),
        ("A history of stroke.", "past", ()),
        ("Her therapy is not insulin.", "tablets", ()),
        ("The mother is unmarried.", "mother", ()),
    ],
)
def test_a_cue_in_the_concepts_own_name_is_no_flag(text, concept, flags):
    found = evidence(text, concept)
    assert found.passages
    assert found.flags == flags


def test_a_late_plain_mention_clears_the_flag_and_is_shown():
    text = "No pneumonia. " * 80 + "Now she has pneumonia."
    found = evidence(text, "pneumonia")
    assert (found.flags, found.absent) == ((), False)
    assert [passage.flags for passage in found.passages] == [("negated",), ("negated",), ()]
    assert found.passages[-1].end == len(text)


def test_the_title_is_read_apart_from_the_text():
    found = evidence("Pneumonia was confirmed.", "pneumonia", title="Possible pneumonia")
    assert [(p.in_title, p.flags) for p in found.passages] == [(True, ("hedged",)), (False, ())]


def test_cues_follow_the_projects_language():
    concepts = [Concept("n", "Neumonía"), Concept("t", "Tos")]
    assert evidence("Tos, sin signos de neumonía.", "n", concepts, "es").absent
    assert not evidence("Tos, sin signos de neumonía.", "t", concepts, "es").absent


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("Pain in the left knee.", "left"),
        ("The right hand is fine, with pain in the left knee.", "left"),
        ("Pain in the left and right knee.", "bilateral"),
        ("Right knee pain, while the left knee is normal.", ""),
        ("Knee pain on the left, right side well.", "left"),
        ("No pain in the left knee. Knee pain on the other side.", ""),
        ("Knee pain, left hand swollen.", ""),
        ("Left knee pain. Bilateral knee pain.", ""),
    ],
)
def test_the_side_beside_the_mention(text, side):
    assert evidence(text, "knee").side == side


def test_a_language_with_no_cues_still_shows_the_matching_words():
    found = evidence("Ingen av bilarna.", "b", [Concept("b", "bilar")], "sv")
    assert (found.passages[0].words, found.flags) == (((9, 16),), ())
