from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from lmtc_assist.project import Document, Project
from lmtc_assist.suggest.engine import Request
from lmtc_assist.suggest.ranking import fixed
from tests.samples import ORCHARD, make_project


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "p")


def suggest(project, text, known=(), rejected=(), id="query", **options):
    ((_, found),) = project.suggest(Document(id, text, known=known, rejected=rejected), **options)
    return found


def ids(found):
    return [suggestion.id for suggestion in found]


def test_a_synonym_is_found_with_its_path_and_passage(project):
    text = "🍏 It rained. We stored the pippins."
    (found,) = suggest(project, text)
    assert (found.id, found.path) == ("apple", ("food", "fruit", "apple"))
    (mention,) = found.evidence.mentions
    assert mention.sentence.of(Document("", text)) == "We stored the pippins."
    assert (found.evidence.term, mention.spans[0].of(Document("", text))) == ("pippin", "pippins")


def test_the_end_of_a_long_text_counts(project):
    assert ids(suggest(project, "Nothing happened today. " * 5_000 + "A pear fell.")) == ["pear"]


def test_words_side_by_side_beat_the_same_words_apart(project):
    (together,) = suggest(project, "We mended the cider press.")
    (apart,) = suggest(project, "We drank the cider. The press came.")
    assert together.score > apart.score


def test_a_finished_document_teaches_at_once_even_from_another_process(project):
    project.add(replace(ORCHARD[2], labels=None))
    text = "Scrumpy ferments in oak barrels."
    assert suggest(project, text) == []
    other = Project(project.folder)
    other.review.decide("d3", "add", "ana", concept="cider")
    assert suggest(project, text) == []
    other.review.decide("d3", "done", "ana")
    (found,) = suggest(project, text)
    assert (found.id, found.evidence.similar[0][0]) == ("cider", "d3")
    assert found.score > 0.3
    other.review.decide("d3", "reopen", "ana")
    assert suggest(project, text) == []


def test_a_document_never_predicts_itself(project):
    project.add(*ORCHARD)
    assert "cider" not in ids(suggest(project, ORCHARD[2].text, id="d3"))
    assert project.evaluate(replace(ORCHARD[2], id="renamed"))["RP"] == 0


def test_a_rejection_lowers_a_concept_on_similar_documents(project):
    project.add(Document("old", "The apple of my eye, my dear child."))
    project.review.decide("old", "done", "ana")
    (before,) = suggest(project, "The apple of my eye.")
    project.review.decide("old", "reject", "ana", concept="apple")
    (after,) = suggest(project, "The apple of my eye.")
    assert after.score < before.score / 2


def test_decided_and_grouping_concepts_are_never_offered(project):
    text = "Food and tools: an apple, a pear, a cider press."
    assert ids(suggest(project, text, known=("apple",), rejected=("pear",))) == ["cider"]


def test_a_known_branch_favours_its_concepts_and_their_paths(project):
    found = suggest(project, "An apple and a cider press.", known=("tools",))
    assert found[0].path == ("tools", "cider")


def test_among_scores_every_listed_concept_and_no_other(project):
    assert ids(suggest(project, "An apple, a pear.", among=["T1.5", "pear"])) == ["pear", "ladder"]


def test_with_ancestors_a_parent_outranks_its_children(project):
    assert ids(suggest(project, "An apple, a pear.", ancestors=True))[0] == "fruit"


def test_a_rejection_on_an_open_document_counts_at_once_and_after_a_restart(project):
    text = "Apple shares rose on the stock market, and so did the pear."

    def apple(opened):
        return {s.id: s.score for s in suggest(opened, text)}["apple"]

    project.add(Document("news", text))
    before = apple(project)
    event = project.review.decide("news", "reject", "ana", concept="apple")
    assert apple(project) < before / 5
    with Project(project.folder) as again:
        assert apple(again) < before / 5
    project.review.decide("news", "undo", "ana", target=event.id)
    assert apple(project) == pytest.approx(before, rel=0.2)


def test_a_concept_that_is_always_rejected_is_doubted_on_unlike_documents():
    features = {"vote": np.array([0, 0, 1]), "frequency": np.array([0, 9, 0]), "rejections": 9}
    lowered = expit(-fixed.doubt(features))
    assert lowered[0] < 0.1 < lowered[1] < lowered[2] == 0.5


def test_hidden_documents_count_for_nothing(project, tmp_path):
    query, request = Document("q", "An apple."), Request(evidence=False)
    (alone,) = project.suggesting.current().suggest([query], request)
    project.add(*(Document(f"h{n}", f"Secret {n}.", labels=("apple",)) for n in range(9)))
    (found,) = project.suggesting.current().suggest([query], request, lambda d: d.id[0] == "h")
    assert found[0].id == alone[0].id == "apple"
    assert found[0].score == pytest.approx(alone[0].score, rel=0.05)


def test_demotion_lowers_what_is_only_denied(project):
    def scores():
        return {s.id: s.score for s in suggest(project, "No apple was found. A pear was.")}

    before = scores()
    project.settings.change(demote_absent=True)
    assert scores()["apple"] < before["apple"] / 10
    assert scores()["pear"] == before["pear"]
