import pytest
from streamlit.testing.v1 import AppTest

from lmtc_assist.project import Document, Home
from lmtc_assist.resources import BASE
from lmtc_assist.store import log
from lmtc_assist.store.decisions import Event
from lmtc_assist.ui import background, door, session
from tests.samples import make_project


@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_machine_labels_of_a_blind_review_neither_show_nor_match(tmp_path, monkeypatch, share):
    notes = [Document(f"n{n}", f"note number {n}") for n in range(20)]
    project = make_project(tmp_path / "p", documents=notes)
    with project.data.store.write() as db:
        for note in notes:
            log.append(db, Event("machine", note.id, "lead", {"concepts": {"pear": 0.9}}))
    project.settings.change(blind_share=share)
    sighted = [note.id for note in notes if not project.review.open(note.id, "ana").blind]
    monkeypatch.setattr(session, "_home", Home(tmp_path))
    monkeypatch.setattr(background, "warm", lambda _: None)
    monkeypatch.setattr(door, "refusal", lambda: None)

    page = AppTest.from_file(BASE / "pages" / "documents.py", default_timeout=120).run()
    rows = page.dataframe[0].value.to_dict("records")
    assert [row["Id"] for row in rows if len(row.get("Machine-assigned", ()))] == sighted
    page.segmented_control[0].set_value("Machine-assigned").run()
    assert not page.exception
    assert [name for table in page.dataframe for name in table.value["Id"]] == sighted
