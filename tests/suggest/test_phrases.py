"""A correction teaches the words of the next document, under default settings."""

from dataclasses import replace

import numpy as np
import pytest

from lmtc_assist.project import Document, Mark, Project
from lmtc_assist.project.preindexing.preindexing import THRESHOLD
from lmtc_assist.suggest.phrases import examples
from lmtc_assist.suggest.ranking import fixed
from lmtc_assist.suggest.ranking.parameters import fitted
from lmtc_assist.suggest.signals.phrases import Phrases
from tests.jobs.trained import released_project
from tests.samples import legal_project, make_project

LABELS = {
    "I10": "Essential hypertension",
    "J45": "Asthma",
    "R05": "Cough",
    "R50": "Fever",
    "R51": "Headache",
    "L30": "Dermatitis",
    "G35": "Multiple sclerosis",
    "K21": "Reflux disease",
    "M25": "Pain in knee",
    "N18.3": "Chronic kidney disease, stage 3 (moderate)",
    "N18.4": "Chronic kidney disease, stage 4 (severe)",
    "R04": "Hemorrhage from throat",
    "N13": "Hydronephrosis",
}
CODES = [{"id": c, "label": label, "parents": [], "billable": True} for c, label in LABELS.items()]
CODES[6]["alt_labels"] = ["MS"]
VISITS = [
    ("Patient seen today. Known {}, on tablets. Asthma is quiet.", "J45"),
    ("Patient seen today for a rash. {} unchanged. Dermatitis of both hands.", "L30"),
    ("Patient seen today. Reflux disease after meals. Also has {}.", "K21"),
    ("Patient seen today, {} well controlled. Pain in the knee since a fall.", "M25"),
    ("Patient seen today about {}. Headache most mornings.", "R51"),
]
NEXT = "Patient seen today. Cough, fever and headache for a week. {} as before."


@pytest.fixture
def clinic(tmp_path):
    return make_project(tmp_path / "clinic", CODES)


def suggest(project, text, id="query"):
    ((_, found),) = project.suggest(Document(id, text), top=20)
    return {suggestion.id: suggestion for suggestion in found}


def score(project, text, concept, id="query"):
    found = suggest(project, text, id).get(concept)
    return found.score if found else 0


def words(suggestion, text):
    return [mention.mark.words(Document("", text)) for mention in suggestion.evidence.mentions]


def mark(project, text, concept, marked, id="marked"):
    project.add(Document(id, text))
    project.review.decide(id, "add", "ana", concept=concept)
    return project.review.mark_words(id, "ana", concept, marked)


def decide_on_evidence(project, id, text, kind, concept):
    """As Review does: the decision keeps the evidence that was shown."""
    project.add(Document(id, text))
    shown = [mention.mark for mention in suggest(project, text, id)[concept].evidence.mentions]
    project.review.decide(id, kind, "ana", concept=concept, marks=shown)


def assert_learned(project, concept, word, sentence):
    found = suggest(project, text := sentence.format(word))
    assert concept in list(found)[:3]
    assert words(found[concept], text) == [word]
    assert found[concept].evidence.mentions[0].source == "phrases"
    assert concept not in list(suggest(project, sentence.format("Sleep")))[:3]


@pytest.mark.parametrize("word", ["ZQX", "zqx"])
def test_one_mark_teaches_the_next_document_until_it_is_undone(clinic, word):
    event = mark(clinic, VISITS[0][0].format(word), "I10", word)
    assert_learned(clinic, "I10", word, NEXT)
    with Project(clinic.folder) as reopened:
        assert_learned(reopened, "I10", word, NEXT)
    clinic.review.decide("marked", "undo", "ana", target=event.id)
    assert score(clinic, NEXT.format(word), "I10") == 0


@pytest.mark.parametrize("word", ["ZQX", "zqx", "Q2OL"])
def test_five_finished_documents_teach_it_with_no_mark(clinic, word):
    for n, (text, other) in enumerate(VISITS):
        clinic.add(Document(f"v{n}", text.format(word), labels=("I10", other)))
    assert_learned(clinic, "I10", word, NEXT)


@pytest.mark.parametrize("trained", [False, True])
@pytest.mark.parametrize("marked", [False, True])
def test_a_thesaurus_learns_too_even_under_a_model_of_an_earlier_release(tmp_path, trained, marked):
    project = released_project(tmp_path / "p") if trained else legal_project(tmp_path / "p")
    finished = [d for d in project.documents() if d.done]
    concept = min(project.taxonomy.offered, key=lambda c: sum(c in d.labels for d in finished))
    if marked:
        mark(project, f"{finished[0].text} The ZQX applies.", concept, "ZQX")
    for n, d in enumerate(() if marked else finished[:25:5]):
        project.add(Document(f"z{n}", f"{d.text} ZQX.", labels=(*d.labels, concept)))
    assert_learned(project, concept, "ZQX", "The member states report each year on {}.")


def test_a_phrase_matches_in_any_order_within_a_sentence(clinic):
    mark(clinic, "Her blood pressure raised concern.", "I10", "blood pressure raised")
    close = score(clinic, "He has raised blood pressure.", "I10")
    apart = score(clinic, "Pressure of the blood was, at two home visits, raised.", "I10")
    assert close > apart > score(clinic, "Blood was taken. He raised it. No pressure.", "I10")


def test_a_mark_inside_a_word_or_across_a_line_end_takes_the_whole_word(clinic):
    text = "Known hypopie-\nsis. Sees a wheezologist."
    marks = Mark("I10", ((6, 18),)), Mark("J45", ((27, 32),))
    clinic.add(Document("d", text, known=("I10", "J45"), marks=marks))
    assert next(iter(suggest(clinic, "Hypopiesis."))) == "I10"
    assert next(iter(suggest(clinic, "Wheezologist."))) == "J45"


@pytest.mark.parametrize(
    ("marked", "same", "other"),
    [
        ("hepatitis A", "Acute hepatitis A.", "A bout of hepatitis C."),
        ("s/p", "He is s/p surgery.", "Take 5 mg p.o."),
        ("AS", "Severe AS on echo.", "As before, as needed."),
        ("THROAT", "THROAT again.", "A sore throat."),
    ],
)
def test_a_letter_or_a_capital_can_be_what_a_phrase_means(clinic, marked, same, other):
    mark(clinic, f"Known {marked} since May.", "I10", marked)
    assert score(clinic, same, "I10") > 0.5 > 10 * score(clinic, other, "I10")


def test_one_mark_is_too_little_for_pre_indexing_and_two_are_enough(clinic):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    assert score(clinic, "On ZQX.", "I10") < THRESHOLD
    mark(clinic, "Stopped ZQX.", "I10", "ZQX", id="second")
    assert score(clinic, "On ZQX.", "I10") > THRESHOLD


def test_a_phrase_does_not_run_on_into_other_documents(clinic):
    mark(clinic, "Her pressure raised concern.", "I10", "pressure raised")
    lines = ["Pressure sore", "Cough", "Raised rash", "Cough"] * 3
    clinic.add(*(Document(f"n{n}", line, labels=("R05",)) for n, line in enumerate(lines)))
    assert [(own.hits, own.tries) for own in clinic.phrases.of("I10")] == [(1, 1)]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("KDZ stage 3 noted.", "N18.3"),
        ("Has KDZ, stage 3.", "N18.3"),
        ("Stage 3 KDZ.", "N18.3"),
        ("KDZ and a stage 3 ulcer.", "N18.4"),
        ("KDZ, stage 3 ulcer.", "N18.4"),
        ("KDZ in a man with stage III cancer.", "N18.4"),
    ],
)
def test_only_a_number_beside_the_words_changes_the_code(clinic, text, first):
    mark(clinic, "Known KDZ.", "N18.4", "KDZ")
    best = next(iter(suggest(clinic, text).values()))
    assert (best.id, words(best, text)[0]) == (first, "KDZ")


def test_an_opposite_is_no_near_spelling(clinic):
    assert suggest(clinic, "Essential hypotension.")["I10"].evidence.mentions[0].source == "names"
    assert "I10" not in suggest(clinic, "Hypotension.")


def test_a_phrase_that_keeps_missing_loses_trust(clinic):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    before = score(clinic, "On ZQX.", "I10")
    clinic.add(*(Document(f"n{n}", f"ZQX, visit {n}. Cough.", labels=("R05",)) for n in range(6)))
    assert score(clinic, "On ZQX.", "I10") < before / 2


def test_a_document_does_not_learn_from_itself(clinic):
    mark(clinic, text := "Takes ZQX daily.", "I10", "ZQX")
    clinic.review.decide("marked", "done", "ana")
    assert score(clinic, text, "I10", id="marked") == 0
    assert score(clinic, text, "I10") > 0.5


def test_evidence_that_was_only_shown_teaches_no_phrase(clinic):
    text = "Takes ZQX daily."
    shown = Mark("I10", ((6, 9),), suggested=True)
    clinic.add(Document("d", text, known=("I10",), marks=(shown,)))
    assert clinic.document("d").marks == (shown,)
    assert score(clinic, "On ZQX.", "I10") == 0


def test_a_rejection_teaches_that_its_words_mean_something_else(clinic):
    short, long = "Valve area is small in MS.", "Multiple sclerosis (MS) relapsed."
    before = score(clinic, short, "G35"), score(clinic, long, "G35")
    decide_on_evidence(clinic, "r", "Echo shows MS, a rheumatic murmur.", "reject", "G35")
    assert score(clinic, short, "G35") < before[0] / 6
    assert score(clinic, long, "G35") > before[1] / 2.5


def test_rejecting_a_denied_finding_does_not_count_against_a_stated_one(tmp_path, clinic):
    plain = make_project(tmp_path / "plain", CODES, [Document("r", "No asthma in childhood.")])
    plain.review.decide("r", "reject", "ana", concept="J45")
    decide_on_evidence(clinic, "r", "No asthma in childhood.", "reject", "J45")
    stated, denied = "Her asthma is worse.", "She has no asthma."
    assert score(clinic, stated, "J45") == pytest.approx(score(plain, stated, "J45"))
    assert score(clinic, denied, "J45") < score(plain, denied, "J45") / 2


def test_a_deleted_document_takes_its_phrases_along(clinic):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    assert score(clinic, "On ZQX.", "I10") > 0.5
    clinic.team.delete(["marked"], "lead")
    assert score(clinic, "On ZQX.", "I10") == 0


def test_a_mark_outlasts_the_latest_documents_and_the_order_of_learning_is_immaterial(
    clinic, monkeypatch
):
    monkeypatch.setattr(examples, "TOKENS", 100)
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    text = NEXT.format("ZQX and WHZ")
    for n in range(12):
        clinic.add(Document(f"n{n}", f"WHZ at night, visit {n}.", labels=("J45",)))
        live = suggest(clinic, text)
    assert {"I10", "J45"} <= set(list(live)[:3])
    with Project(clinic.folder) as reopened:
        again = suggest(reopened, text)
    assert {c: s.score for c, s in again.items()} == pytest.approx(
        {c: s.score for c, s in live.items()}, rel=1e-3
    )


def test_the_previous_patients_codes_are_lowered_and_tagged(clinic):
    note = "Clinic follow-up. Vitals stable, medicines reviewed, return in three months. {}."
    clinic.add(Document("before", note.format("Asthma and reflux disease"), labels=("J45", "K21")))
    found = suggest(clinic, note.format("Asthma and a cough"))
    assert [(c, s.unstated) for c, s in found.items() if s.unstated] == [("K21", True)]
    assert found["K21"].score < min(found["J45"].score, found["R05"].score) / 2
    assert found["K21"].to_record(Document("", ""))["evidence"]["unstated"] is True


def test_a_marked_word_does_not_bring_the_other_codes_of_its_note(clinic):
    text = VISITS[2][0].format("ZQX")
    first = Document("before", text, labels=("I10", "K21"))
    clinic.add(replace(first, marks=Mark.find(first, "I10", "ZQX")))
    found = suggest(clinic, "Patient seen today. Cough. ZQX as before.")
    assert list(found)[:2] == ["I10", "R05"]
    assert found["K21"].unstated


def test_a_thesaurus_is_held_to_its_words_once_its_labels_are_usually_marked(tmp_path):
    project = make_project(tmp_path / "p")
    plain = [Document(f"d{n}", f"Crate {n}, autumn crop.", labels=("pear",)) for n in range(10)]
    project.add(*plain)
    assert not suggest(project, "The autumn was wet.")["pear"].unstated
    project.add(*(replace(d, marks=(Mark("pear", ((0, 5),)),)) for d in plain))
    assert suggest(project, "The autumn was wet.")["pear"].unstated


@pytest.mark.parametrize("stated", ["stage 3", "Stage III", "stage 3b"])
def test_a_stated_stage_beats_a_neighbours(clinic, stated):
    note = "Renal clinic, visit {}. Chronic kidney disease {}, diet advice given."
    clinic.add(*(Document(f"k{n}", note.format(n, "stage 4"), labels=("N18.4",)) for n in range(5)))
    found = suggest(clinic, note.format(9, stated))
    assert next(iter(found)) == "N18.3"
    assert found["N18.4"].score < found["N18.3"].score / 5
    assert next(iter(suggest(clinic, note.format(9, "stage 3, now stage 4")))) == "N18.4"


@pytest.mark.parametrize(
    ("text", "concept", "shown"),
    [
        ("A haemorrhage from the throat.", "R04", "haemorrhage … throat"),
        ("Se aprecia hidronefrosis.", "N13", "hidronefrosis"),
        ("Itchy dermattitis.", "L30", "dermattitis"),
    ],
)
def test_a_name_is_found_in_a_near_spelling(clinic, text, concept, shown):
    found = suggest(clinic, text)
    assert next(iter(found)) == concept
    assert words(found[concept], text) == [shown]
    assert found[concept].evidence.term == LABELS[concept]


def test_the_commands_evidence_has_marks(clinic):
    mark(clinic, "Takes ZQX daily.", "I10", "ZQX")
    document = Document("q", "🙂 Né hier: cough, and ZQX.")
    ((_, found),) = clinic.suggest(document, evidence="brief")
    spans = {s.id: s.to_record(document)["evidence"]["marks"][0]["spans"] for s in found}
    assert spans == {"I10": [[22, 25]], "R05": [[11, 16]]}


def test_guessed_phrases_fade_in_a_large_thesaurus_project_and_abbreviations_do_not():
    def scores(finished):
        none, all_ = np.zeros(3), np.ones(3)
        features = dict.fromkeys(("cover", "marked", "nearest"), none) | {
            "finished": finished,
            "ngram": np.array([0, 0.9, 0.9]),
            "ngram_word": all_,
            "ngram_abbreviation": np.array([0, 0, 1]),
        }
        return fixed.with_words(0.2 * all_, features, fitted().mixing["otherwise"])

    assert scores(100) == pytest.approx([0.15, 0.92, 0.92])
    assert scores(45_000) == pytest.approx([0.2, 0.224, 0.92], abs=0.003)


@pytest.mark.parametrize("later", [(), ("R05",)])
def test_indexes_that_were_built_ahead_serve_only_if_the_labels_stayed(tmp_path, later):
    lists = []
    for is_expected in (False, True):
        project = make_project(tmp_path / str(is_expected), CODES)
        for number, (text, label) in enumerate(VISITS):
            document = Document(f"v{number}", text.format("HTN"), known=("I10", label))
            project.add(document)
            suggester = project.suggesting.current()
            if is_expected:
                suggester.expect(document)
            phrases = suggester.index.signal(Phrases)
            before = phrases.learned(suggester.index.visible()).corpus.indexes
            for concept in later:
                project.review.decide(document.id, "add", "ana", concept=concept)
            project.review.decide(document.id, "done", "ana")
            index = project.suggesting.current().index
            indexes = phrases.learned(index.visible()).corpus.indexes
            assert indexes is not before
            assert ("associations" in vars(indexes)) == (is_expected and not later)
        lists.append({c: own.score for c, own in suggest(project, NEXT.format("HTN")).items()})
    assert lists[0]["I10"] > 0.5
    assert lists[1] == pytest.approx(lists[0])
