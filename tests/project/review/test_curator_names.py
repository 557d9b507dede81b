import sqlite3
from contextlib import closing

import pytest

from lmtc_assist.project import Document, Event, Project, UserError, upkeep
from lmtc_assist.store.review import log
from tests.project.review.test_team import finish
from tests.samples import make_project

SPELLINGS = ["Zoë Li", "zoë li", " ZOE\u0308\u00a0 LI", "\uff3aoë Li"]


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "p", documents=[Document(n, n * 9) for n in "abc"])


def test_spellings_of_a_name_share_claims_undo_and_insights(project):
    review = project.review
    assert [review.next(name) for name in SPELLINGS] == ["a"] * 4
    assert review.open("a", SPELLINGS[0]).taken_by is None
    made = review.decide("a", "accept", SPELLINGS[1], concept="pear")
    assert [event.id for event in review.undoable("a", SPELLINGS[2])] == [made.id]
    review.decide("a", "undo", SPELLINGS[3], target=made.id)
    review.decide("b", "accept", SPELLINGS[0], concept="pear")
    finish(review, "a", SPELLINGS[0])
    finish(review, "b", SPELLINGS[1])
    assert project.insights.latest().pace().curators == 1
    project.team.mark("b", "lead")
    assert project.team.resolution("b").seen_by(SPELLINGS[2]).accepted == ("pear",)


def test_one_person_cannot_give_both_reviews_and_has_one_row_of_agreement(project):
    review = project.review
    project.settings.change(double_share=1)
    review.decide("a", "accept", "Ana", concept="pear")
    finish(review, "a", "ana", "apple")
    assert review.next("ANA") == "b"
    finish(review, "a", "ANA")
    assert project.team.resolution("a").stage == "apart"
    finish(review, "a", "Bo", "pear", "apple")
    finish(review, "b", "ana", "pear")
    finish(review, "b", "bo", "pear")
    (pair,) = project.team.agreement()
    assert (pair.curators, pair.documents, pair.identical) == (("Ana", "Bo"), 2, 2)


def test_spellings_in_an_older_project_are_one_person_and_lose_no_labels(project):
    with project.data.store.write() as db:
        for document, names in {"a": ["Ana", "ana"], "b": ["Ana"]}.items():
            log.append(db, Event("double", document, "lead"))
            for name in names:
                accept = Event("accept", document, name, {"concept": "pear"})
                log.append(db, accept, Event("done", document, name))
    project.close()
    with closing(sqlite3.connect(project.folder / "project.db")) as conn:
        conn.executescript(
            """DELETE FROM _sqlite_migrations WHERE name = 'm007_curators';
            ALTER TABLE documents DROP COLUMN excluded;
            DROP TABLE claims;
            CREATE TABLE claims (document, curator, until, seen);
            INSERT INTO claims VALUES (3, 'Ana', 0, 0), (3, 'ana', 9e9, 0);"""
        )
    with Project(project.folder) as upgraded:
        assert upkeep.check(upgraded) == []
        assert upgraded.review.upcoming("ANA", 9) == ["c"]
        assert upgraded.review.upcoming("Bo", 9) == ["b"]
        assert upgraded.team.agreement() == []
        upgraded.review.decide("a", "add", "ANA", concept="cider")
        assert upgraded.document("a").labels == ("pear", "cider")


def test_a_decision_needs_a_name(project):
    with pytest.raises(UserError, match="needs the curator's name"):
        project.review.decide("a", "done", " ")
