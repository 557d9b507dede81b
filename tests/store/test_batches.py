from lmtc_assist.project.report import ImportReport
from lmtc_assist.store import batches, documents
from tests.samples import ORCHARD, make_project


def test_deleting_clears_examples_of_unknown_labels_and_keeps_their_count(tmp_path):
    project, report = make_project(tmp_path / "p", documents=ORCHARD), ImportReport("notes.csv")
    report.note("unknown", "free text")
    store = project.review._data.store
    with store.write() as db:
        batches.begin(db, "token", report.to_record())
    project.team.delete([ORCHARD[0].id], "ana")
    with store.read() as db:
        (warning,) = ImportReport.from_record(batches.recent(db, 1)[0].report).warnings
    assert warning.endswith("(1)")


def test_new_metadata_counts_as_a_change(tmp_path):
    project = make_project(tmp_path / "p", documents=ORCHARD)
    with project.review._data.store.write() as db:
        db.execute("UPDATE documents SET changed = '2000'")
        documents.set_metadata(db, ORCHARD[0].id, {"ward": "east"})
        changed = db.execute("SELECT id FROM documents WHERE changed > '2000'").fetchall()
    assert changed == [(ORCHARD[0].id,)]
