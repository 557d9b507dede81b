import json
from io import BytesIO

import pytest

from lmtc_assist.project import Document, Filter
from tests.project.review.test_team import finish
from tests.samples import make_project


@pytest.fixture
def project(tmp_path):
    """Ana's first review of "a" adds a label, and rejects the imported one."""
    notes = [Document("a", "Pears", known=("apple",)), Document("b", "A ladder")]
    project = make_project(tmp_path / "p", documents=notes)
    project.team.mark("a", "Li")
    project.review.decide("a", "reject", "Ana", concept="apple")
    finish(project.review, "a", "Ana", "pear")
    finish(project.review, "b", "Ana", "ladder")
    return project


def exported(export, **options):
    export(stream := BytesIO(), "jsonl", **options)
    return [json.loads(line) for line in stream.getvalue().splitlines()]


@pytest.mark.parametrize(("reader", "hidden"), [("Bo", 3), ("", 3), ("ANA", 0), ("li", 0)])
def test_the_log_holds_what_history_shows_its_reader(project, reader, hidden):
    project.team.recuse("a", "Li")
    shown = {e.id for d in "ab" for e in project.review.visible_history(d, reader)[0]}
    assert {row["event"] for row in exported(project.exports.log, reader=reader)} == shown
    assert project.exports.concealed_from(reader).total() == hidden
    assert len(exported(project.exports.log)) == len(shown) + hidden


def test_a_document_is_exported_as_it_was_before_its_first_review(project):
    def known(**options):
        return exported(project.exports.documents, which=Filter(), **options)[0].get("known", [])

    assert (known(reader="Bo"), known(reader="Ana"), known()) == (["apple"], [], [])
    finish(project.review, "a", "Bo", "cider")
    assert not project.exports.concealed_from("Bo")


def test_a_document_awaits_whoever_has_neither_reviewed_nor_read_it(project):
    project.team.recuse("a", "Li")
    assert [project.team.awaiting(name) for name in ("Bo", "ANA", "li")] == [1, 0, 0]
