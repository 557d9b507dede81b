import sys
from zipfile import ZipFile

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.torch import load_file

from lmtc_assist.cli.team import main
from lmtc_assist.errors import StorageError
from lmtc_assist.models.tamlec.lexicon import BUCKETS
from lmtc_assist.project import Document, Filter, Mark, Project
from lmtc_assist.store import database
from lmtc_assist.store.documents import batches
from lmtc_assist.text.words import stemmer, term_id
from tests.jobs.trained import folder_of
from tests.samples import ORCHARD, legal_project, make_project

MARKER = "zqxjkvw"
SECRET = Document("secret", f"Scrumpy and {MARKER} in oak. " * 400, MARKER, labels=("ladder",))
SLEEPER = """
import pathlib, sys, time
while not pathlib.Path(sys.argv[1], "cancel").exists():
    time.sleep(0.01)
"""


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "p", documents=[*ORCHARD, SECRET])


def marked(project):
    files = (path for path in project.folder.rglob("*") if path.is_file())
    return {path.name for path in files if MARKER.encode() in path.read_bytes()}


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), **options)


def test_no_file_keeps_a_word_of_any_text_that_the_document_has_had(project):
    project.add(*(Document(f"n{n}", f"filler {n} " * 40) for n in range(300)))
    project.add(Document("secret", f"A second {MARKER}b", metadata={"patient": MARKER}))
    project.imports.settle(["secret"], replace_text=True)
    project.add(Document("secret", f"A third {MARKER}c, which waits"))
    (project.data.cache / "vectors").mkdir(parents=True)
    for left in ("project-after-m002_training.db", f"imports/{32 * 'a'}.part"):
        (project.folder / left).write_text(MARKER)
    with Project(project.folder) as server:
        server.review.open("secret", "ana")
        assert len(marked(project)) >= 2
        assert project.team.delete(["secret", "secret", "absent"], "lead") == 1
        assert marked(project) == set()
        assert (server.document("secret"), server.imports.conflicts()) == (None, [])
        assert [server.count(Filter(search=word)) for word in (MARKER, "filler")] == [0, 300]
    assert (project.data.cache / "vectors").exists()


def test_the_log_stays_and_the_same_id_starts_afresh(project):
    project.review.decide("secret", "accept", "ana", concept="pear")
    project.team.delete(["secret"], "lead")
    project.add(again := Document("secret", "Another text", known=("apple",)))
    kinds = [event.kind for event in project.review.history("secret")]
    assert kinds == ["import", "accept", "delete", "import"]
    assert (project.document("secret"), project.review.undoable("secret", "ana")) == (again, [])


def test_a_running_server_stops_using_it_as_a_neighbour(project):
    def neighbours():
        [(_, suggested)] = server.suggest(Document("q", "Scrumpy in oak"))
        return {similar for found in suggested for similar, _ in found.evidence.similar}

    with Project(project.folder) as server:
        assert {"secret", "d3"} <= neighbours()
        project.team.delete(["secret", "d3"], "lead")
        project.add(ORCHARD[2])
        assert neighbours() & {"secret", "d3"} == {"d3"}


def test_a_running_server_forgets_its_phrases_and_a_block_goes_with_its_last_document(project):
    def shown():
        hits = [hit.term for typed in (MARKER, MARKER[:3]) for hit in server.search_concepts(typed)]
        return [phrase.words for phrase in server.phrases.of("ladder")], hits

    project.review.mark_words("secret", "ana", "ladder", MARKER)
    project.add(Document("copy", f"{MARKER.upper()} too."))
    project.phrases.block("pear", MARKER)
    project.phrases.block("pear", "scrumpy")
    with Project(project.folder) as server:
        server.phrases.load()
        assert shown() == ([MARKER], [MARKER, MARKER])
        assert project.deletions.delete(["secret"], "lead").blocks == 0
        assert (shown(), server.phrases.blocked("pear")) == (([], []), ["scrumpy", MARKER])
        assert project.deletions.preview(["copy"]).warnings == [
            "Blocked phrases that no other document has (1) will be forgotten."
        ]
        assert project.deletions.delete(["copy"], "lead").blocks == 1
        assert (server.phrases.blocked("pear"), marked(project)) == (["scrumpy"], set())


def test_training_keeps_not_even_the_hash_of_a_word_that_one_document_has(tmp_path):
    project = legal_project(tmp_path / "p")
    concept = next(c for c in project.taxonomy.offered if len(project.taxonomy.path(c)) > 2)
    secret = Document("s", f"{MARKER} applies to wobblefish.", labels=(concept,))
    project.add(secret, Document("t", "Wobblefish are sold.", labels=(concept,)))
    training = project.training
    job = training.wait(training.start("tiny", "cpu", activate=True).id)
    assert secret.fingerprint in training.versions.trained_on(job.version)
    stored = set()
    for path in (project.folder / "models").rglob("*.*"):
        if read := {".npz": np.load, ".safetensors": load_file}.get(path.suffix):
            arrays = (np.asarray(array) for array in read(path).values())
            stored.update(*(a.ravel().tolist() for a in arrays if a.dtype.kind in "iu"))
    once, twice = (term_id(stemmer("en").stem(word)) for word in (MARKER, "wobblefish"))
    assert {twice, twice % BUCKETS} <= stored
    assert stored.isdisjoint({once, once % BUCKETS})


def test_neither_a_trained_version_nor_its_job_keeps_a_marked_word(tmp_path):
    project = legal_project(tmp_path / "p")
    concept, other = project.taxonomy.offered[:2]
    for n in range(3):
        marks, wrong = ((Mark(c, ((0, len(MARKER)),)),) for c in (concept, other))
        text = f"{MARKER} applies, part {n}."
        project.add(Document(f"s{n}", text, MARKER, (concept,), marks=marks, wrong_marks=wrong))
    project.phrases.block(other, MARKER)
    job = project.training.wait(project.training.start("tiny", "cpu", activate=True).id)
    secrets = [project.document(f"s{n}") for n in range(3)]
    assert project.training.versions.trained_on(job.version) & {d.fingerprint for d in secrets}
    assert [phrase.words for phrase in project.phrases.of(concept)][:1] == [MARKER]
    project.team.delete([document.id for document in secrets], "lead")
    assert marked(project) == set()
    assert project.search_concepts(MARKER) == []
    # NumPy keeps a string in four bytes a letter, and may compress it.
    for path in project.folder.rglob("*.npz"):
        with ZipFile(path) as arrays:
            for content in map(arrays.read, arrays.namelist()):
                assert MARKER.encode() not in content.replace(b"\0", b"")


def test_only_a_job_that_learns_from_it_is_stopped_and_it_resumes_without_it(tmp_path):
    project, launch = legal_project(tmp_path / "p"), [sys.executable, "-c", SLEEPER, "{job}"]
    project.add(Document("secret", MARKER, labels=project.taxonomy.offered[:1]))
    job = project.training.start("tiny", launch=launch)
    try:
        project.training.advance()
        assert "texts.jsonl" in marked(project)
        project.team.delete(project.review.queue(), "lead")
        assert project.training.job(job.id).state == "running"
        project.team.delete(["secret"], "lead")
        assert "was deleted" in project.training.job(job.id).message
        assert not folder_of(project, job).snapshot.exists()
        project.training.resume(job.id, launch=launch)
        project.training.advance()
        assert folder_of(project, job).texts.exists()
        assert marked(project) == set()
    finally:
        project.training.stop_all()


def test_a_deletion_that_a_reader_held_up_is_finished_by_the_next(project, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    export = project.documents()
    next(export)
    with pytest.raises(StorageError, match="still on disk"):
        project.team.delete(["secret"], "lead")
    assert project.team.traces_remain()
    assert marked(project)
    export.close()
    assert run("delete", project.folder, "secret").exit_code == 0
    assert (project.team.traces_remain(), marked(project)) == (False, set())


def test_the_delete_command_asks_first_and_refuses_an_unknown_id(project, tmp_path):
    (listed := tmp_path / "ids.txt").write_text("d1\n\nd2\n")
    assert run("delete", project.folder, "secret", input="n\n").exit_code == 1
    assert "no document 'd9'" in run("delete", project.folder, "d1", "d9", "--yes").stderr
    assert project.count() == 4
    result = run("delete", project.folder, "secret", "--ids", listed, "--curator", "Li", "--yes")
    assert (result.stderr, project.count()) == ("Documents deleted: 3.\n", 1)
    assert project.review.history("d1")[-1].curator == "Li"


def test_only_its_own_entries_leave_import_reports(project, tmp_path):
    rows = [f"secret,{MARKER}", "d1,shared", "secret,shared", *(f"d2,odd{n}" for n in range(5))]
    (table := tmp_path / "t.csv").write_text("\n".join(["id,known", *rows]))
    project.add(table, Document("other", "x", known=("elsewhere",)))
    project.team.delete(["secret"], "lead")
    pasted, listed, *_ = (report.findings for report in project.imports.reports().values())
    assert pasted["unknown"].examples == ["elsewhere"]
    others = ["shared (line 3)", *(f"odd{n} (line {n + 5})" for n in range(4))]
    assert (listed["unknown"].examples, marked(project)) == (others, set())


def test_a_report_of_an_earlier_version_loses_only_its_words(project):
    project.add(Document("secret", "", metadata={"unknown_labels": [MARKER]}))
    findings = {"unknown": {"count": 2, "examples": [MARKER, "quince"]}}
    with project.data.store.write() as db:
        batches.begin(db, "token", {"source": "old.csv", "findings": findings})
    project.team.delete(["secret"], "lead")
    (report,) = project.imports.reports(1).values()
    assert (report.findings["unknown"].examples, marked(project)) == (["quince"], set())


def test_the_command_says_before_and_after_what_else_it_does(tmp_path):
    project, launch = legal_project(tmp_path / "p"), [sys.executable, "-c", SLEEPER, "{job}"]
    project.add(Document("secret", MARKER, labels=(project.taxonomy.offered[0], "odd")))
    (backup := project.folder / "project-after-m002_training.db").write_text(MARKER)
    job = project.training.start("tiny", launch=launch)
    try:
        project.training.advance()
        asked = run("delete", project.folder, "secret", input="n\n").stderr
        assert (project.training.job(job.id).state, backup.exists()) == ("running", True)
        told = run("delete", project.folder, "secret", "--yes").stderr
    finally:
        project.training.stop_all()
    for message, be in ((asked, "will be"), (told, "was")):
        assert f"Training job {job.id}, which learns from deleted text, {be} stopped" in message
        assert f"{backup.name}, a copy from before an upgrade, {be} removed" in message
        assert "Their unresolved labels (1)" in message
