import pytest
from streamlit.testing.v1 import AppTest

from lmtc_assist.project import Document
from lmtc_assist.resources import BASE
from lmtc_assist.store.review import log
from lmtc_assist.store.review.decisions import Event
from lmtc_assist.ui.auth import page_check
from lmtc_assist.ui.auth.access import Person
from lmtc_assist.ui.documents import exporting, listing
from tests.samples import make_project


@pytest.fixture
def opened(monkeypatch):
    monkeypatch.setattr(page_check, "refusal", lambda: None)
    return AppTest.from_file(BASE / "pages" / "documents.py", default_timeout=120).run


def listed(page, label=None):
    if label:
        next(box for box in page.text_input if box.label == "Label").set_value(label).run()
    assert not page.exception
    return [name for table in page.dataframe for name in table.value["Id"]]


@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_machine_labels_of_a_blind_review_neither_show_nor_match(tmp_path, opened, share):
    notes = [Document(f"n{n}", f"note number {n}") for n in range(20)]
    project = make_project(tmp_path / "p", documents=notes)
    with project.data.store.write() as db:
        for note in notes:
            log.append(db, Event("machine", note.id, "lead", {"concepts": {"pear": 0.9}}))
    project.settings.change(blind_share=share)
    sighted = [note.id for note in notes if not project.review.open(note.id, "ana").blind]

    page = opened()
    rows = page.dataframe[0].value.to_dict("records")
    assert [row["Id"] for row in rows if len(row.get("Machine-assigned", ()))] == sighted
    assert listed(page.segmented_control[0].set_value("Machine-assigned").run()) == sighted
    assert listed(page.segmented_control[0].set_value("All").run(), "fruit") == sighted


def test_a_label_filter_tells_a_curator_nothing_that_the_list_hides(tmp_path, opened, monkeypatch):
    notes = [Document(name, name, known=("pear",)) for name in ("blind", "double", "sighted")]
    project = make_project(tmp_path / "p", documents=notes)
    project.team.mark("double", "lead")
    for name in ("double", "sighted"):
        project.review.decide(name, "accept", "ana", concept="ladder")
    project.settings.change(blind_share=1)
    page = opened()
    assert listed(page, "fruit") == ["blind", "sighted"]
    assert any("1 document whose second review" in note.proto.body for note in page.get("html"))
    project.review.decide("double", "done", "ana")
    monkeypatch.setattr(page_check, "person", lambda: Person("ANA", True))
    assert listed(page.run()) == ["blind", "double", "sighted"]
    monkeypatch.setattr(page_check, "person", lambda: Person("bo", False))
    assert listed(page.run()) == ["sighted"]
    project.settings.change(blind_share=0)
    assert listed(page.run()) == ["blind", "sighted"]


def test_a_list_that_is_cut_short_says_that_an_export_is_not(tmp_path, opened, monkeypatch):
    make_project(tmp_path / "p", documents=[Document(f"n{n}", "A pear") for n in range(3)])
    for module in (listing, exporting):
        monkeypatch.setattr(module, "MOST_LISTED", 2)
    page = opened()
    next(box for box in page.text_input if "Search" in box.label).set_value("pear").run()
    next(button for button in page.button if button.label == "Export").click().run()
    assert listed(page) == ["n0", "n1"]
    notes = " ".join(note.proto.body for note in page.get("html"))
    assert "The first 2 matches; an export holds them all" in notes
    assert "The list shows the first 2. The file holds all 3." in notes


def test_only_a_lead_is_offered_relabelling(tmp_path, opened, monkeypatch):
    make_project(tmp_path / "p", documents=[Document("one", "A pear")])
    page = opened()
    assert "Relabel" in [button.label for button in page.button]
    monkeypatch.setattr(page_check, "person", lambda: Person("bo", False))
    assert "Relabel" not in [button.label for button in page.run().button]
