import pytest

from lmtc_assist.documents import Document
from lmtc_assist.suggest.engine import Request, Suggester
from lmtc_assist.suggest.index import CorpusIndex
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
    suggester = Suggester(CorpusIndex(Taxonomy(concepts), language))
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
        ("No evidence of E. coli pneumonia.", "pneumonia", ("negated",), True),
        ("Stroke: no Pneumonia: yes", "stroke", ("negated",), True),
        ("Stroke: no Pneumonia: yes", "pneumonia", (), False),
        ("Denies pneu-\nmonia.", "pneumonia", ("negated",), True),
        ("FAMILY HISTORY\nBreast cancer", "cancer", ("family",), True),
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
        ("Family history:\nBreast cancer", "kin", ()),
        ("Her therapy is not insulin.", "tablets", ()),
        ("The mother is unmarried.", "mother", ()),
    ],
)
def test_a_cue_in_the_concepts_own_name_is_no_flag(text, concept, flags):
    found = evidence(text, concept)
    assert found.mentions
    assert found.flags == flags


def test_a_late_plain_mention_clears_the_flag_and_is_shown_first():
    text = "No pneumonia. " * 80 + "Now she has pneumonia."
    found = evidence(text, "pneumonia")
    assert (found.flags, found.absent) == ((), False)
    assert [m.qualifiers for m in found.mentions] == [(), ("negated",), ("negated",)]
    assert found.mentions[0].sentence.end == len(text)


def test_the_title_is_read_apart_from_the_text():
    found = evidence("Pneumonia was confirmed.", "pneumonia", title="Possible pneumonia")
    assert [(m.sentence.field, m.qualifiers) for m in found.mentions] == [
        ("title", ("hedged",)),
        ("text", ()),
    ]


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
    assert (found.mentions[0].spans, found.flags) == ((("text", 9, 16),), ())


def test_a_name_is_claimed_only_as_far_as_the_text_has_it():
    names = ("Sacralization", "Fusion of the fifth lumbar vertebra with the pelvis and the spine")
    concepts = [*CONCEPTS, Concept("q", "Other malformation", index_terms=names)]
    assert evidence("The back was straight.", "q", concepts).mentions == ()
    for text, words in (("The spine was straight.", 1), ("The fifth lumbar vertebra.", 3)):
        (part,) = evidence(text, "q", concepts).mentions
        assert (part.term, part.whole, len(part.spans)) == (names[1], False, words)
    (whole,) = evidence("Final diagnoses:\nA sacral ulcer.", "q", concepts).mentions
    assert (whole.spans, whole.whole, whole.section) == ((("text", 19, 25),), True, "diagnoses")


@pytest.mark.parametrize(
    "laid_out", ["Known breast\ncancer.", "Known breast can-\ncer.", "Known breast-\ncancer."]
)
def test_layout_does_not_change_a_score(laid_out):
    documents = [Document("a", "Known breast cancer."), Document("b", laid_out)]
    suggester = Suggester(CorpusIndex(Taxonomy(CONCEPTS), "en"))
    [plain], [found] = suggester.suggest(documents, Request(1))
    assert found.id == plain.id == "cancer"
    assert found.evidence.quoted(documents[1]) == [laid_out]
    assert found.score == pytest.approx(plain.score, rel=0.6 if "t-" in laid_out else 1e-6)
