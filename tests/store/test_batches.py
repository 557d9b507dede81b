from lmtc_assist.store.documents import documents
from tests.samples import ORCHARD, make_project


def test_new_metadata_counts_as_a_change(tmp_path):
    project = make_project(tmp_path / "p", documents=ORCHARD)
    with project.review._data.store.write() as db:
        db.execute("UPDATE documents SET changed = '2000'")
        documents.set_metadata(db, ORCHARD[0].id, {"ward": "east"})
        changed = db.execute("SELECT id FROM documents WHERE changed > '2000'").fetchall()
    assert changed == [(ORCHARD[0].id,)]
