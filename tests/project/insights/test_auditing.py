"""The audit, with a real ranker trained after some labels were removed."""

import json
import random
import shutil

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import auditing
from lmtc_assist.project import Document, Project, UserError
from lmtc_assist.project.background import queue_order
from tests.samples import ORCHARD, make_project, write_jsonl
from training.missing_labels import remove_labels

TOPICS = [f"t{n}" for n in range(12)]
CONCEPTS = [{"id": topic, "label": f"heading{topic}", "parents": []} for topic in TOPICS]


def notes(count):
    """No text names its concepts, so they can be learned only from other documents."""
    chance = random.Random(0)
    for number in range(count):
        own = chance.sample(TOPICS, chance.choice([2, 3]))
        words = [f"cue{topic}x{n}" for topic in own for n in chance.sample(range(4), 3)]
        yield Document(f"d{number}", f"{' '.join(words)} note{number}", labels=tuple(own))


DAMAGED, REMOVED = remove_labels(list(notes(400)), 0.15, seed=0)


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    with make_project(tmp_path_factory.mktemp("audit") / "p", CONCEPTS, DAMAGED) as project:
        job = project.training.wait(project.training.start("quick", "cpu", activate=True).id)
        assert job.state == "done", job.message
        assert project.suggesting.current().calibrated
        project.audit.run()
    return project.folder


@pytest.fixture
def project(audited, tmp_path):
    with Project(shutil.copytree(audited, tmp_path / "p")) as copy:
        yield copy


@pytest.fixture
def orchard(tmp_path):
    waiting = [Document("dull", "Nothing to see."), Document("rich", "A fruit, pear or pippin?")]
    with make_project(tmp_path / "o", documents=[*ORCHARD, *waiting]) as made:
        yield made


def test_it_finds_the_labels_that_were_removed_before_training(project):
    found = project.audit.likeliest()
    right = REMOVED & {(f.document, f.concept) for f in found}
    assert len(right) >= 0.9 * max(len(REMOVED), len(found)) > 10
    assert project.audit.queue(3) == list(dict.fromkeys(f.document for f in found))[:3]
    assert project.audit.count() == len({f.document for f in found})
    assert (project.audit.latest().documents, project.audit.latest().model) == (400, "v1")


@pytest.mark.parametrize("kind", ["accept", "reject"])
def test_a_decision_takes_a_finding_away_and_undoing_it_brings_it_back(project, kind):
    (document,) = project.audit.queue()
    before = project.audit.missing(document)
    event = project.review.decide(document, kind, "ana", concept=before[0][0])
    assert project.audit.missing(document) == before[1:]
    project.review.decide(document, "undo", "ana", target=event.id)
    assert project.audit.missing(document) == before


def test_reopened_and_deleted_documents_leave_the_queue(project):
    count, (first, second, third) = project.audit.count(), project.audit.queue(3)
    project.review.decide(first, "reopen", "ana")
    project.team.delete([second], "lead")
    assert (project.audit.count(), project.audit.queue()) == (count - 2, [third])


def test_a_retired_concept_is_not_missing(project, tmp_path):
    concept = project.audit.likeliest()[0].concept
    release = write_jsonl(tmp_path / "new.jsonl", [c for c in CONCEPTS if c["id"] != concept])
    project.editor.apply(project.editor.preview_release([release]))
    assert concept not in {f.concept for f in project.audit.likeliest()}


def test_an_audit_cut_short_goes_on_from_its_fold_and_skips_rejections(project):
    best, reported = project.audit.likeliest()[0], []
    rejection = project.review.decide(best.document, "reject", "ana", concept=best.concept)

    def interrupt(_stage, done, _total):
        with pytest.raises(UserError, match="already running"):
            project.audit.run()
        if done > 100:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.audit.run(progress=interrupt)
    stopped = project.audit.latest()
    assert (stopped.ended, 0 < stopped.documents <= 100) == (None, True)
    run = project.audit.run(progress=lambda _, done, total: total and reported.append(done))
    assert (reported[0], reported[-1], run.documents) == (stopped.documents, 400, 400)
    project.review.decide(best.document, "undo", "ana", target=rejection.id)
    assert best.concept not in dict(project.audit.missing(best.document))


def test_the_command_prints_the_findings(project):
    result = CliRunner().invoke(auditing.audit, [str(project.folder), "--list"])
    printed = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(r["document"], r["concept"], r["label"]) for r in printed] == [
        (f.document, f.concept, f"heading{f.concept}") for f in project.audit.likeliest()
    ]
    assert printed


def test_an_audit_needs_finished_documents_but_no_model(tmp_path, orchard):
    result = CliRunner().invoke(auditing.audit, [str(orchard.folder)])
    assert "Audited 3 documents with no trained model." in result.stderr
    with make_project(tmp_path / "empty") as empty, pytest.raises(UserError, match="No document"):
        empty.audit.run()
    with pytest.raises(UserError, match="above 0"):
        orchard.audit.run(least=0)


def test_the_informative_order_puts_the_doubtful_document_first(orchard):
    result = CliRunner().invoke(auditing.prioritise, [str(orchard.folder)])
    assert "Scored 2 open documents." in result.stderr
    assert orchard.review.upcoming("ana", 2) == ["dull", "rich"]
    orchard.settings.change(queue_order="informative")
    assert orchard.review.upcoming("ana", 2) == ["rich", "dull"]


def test_priorities_go_stale_with_new_documents_and_when_used_up(orchard):
    audit = orchard.audit
    assert (audit.priorities_stale(), audit.prioritise(), audit.priorities_stale()) == (1, 2, 0)
    orchard.add(Document("new", "An orchard ladder."))
    assert (audit.priorities_stale(), audit.prioritise(1), audit.priorities_stale()) == (1, 1, 0)
    orchard.settings.change(queue_order="informative")
    orchard.review.decide(orchard.review.next("ana"), "done", "ana")
    assert audit.priorities_stale()


def test_priorities_go_stale_with_another_model(project):
    project.add(Document("open", "cuet1x0 cuet2x1"))
    project.audit.prioritise()
    assert not project.audit.priorities_stale()
    project.training.versions.roll_back()
    assert project.audit.priorities_stale()


def test_the_server_orders_the_queue_only_when_asked_and_once(orchard):
    assert queue_order.refresh(orchard) is None
    orchard.settings.change(queue_order="informative")
    thread = queue_order.refresh(orchard)
    assert queue_order.refresh(orchard) is None
    thread.join()
    assert orchard.review.upcoming("ana", 1) == ["rich"]
