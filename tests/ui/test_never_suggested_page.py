import streamlit as st

from lmtc_assist.ui import session
from lmtc_assist.ui.auth import page_check
from lmtc_assist.ui.auth.access import Person
from lmtc_assist.ui.taxonomy import never_suggested
from lmtc_assist.ui.taxonomy.context import PageContext
from tests.samples import make_project


def test_a_curator_reads_the_marks_and_cannot_change_them(tmp_path, monkeypatch):
    project = make_project(tmp_path / "p")
    project.never_suggested.mark("pear")
    monkeypatch.setattr(st, "session_state", {"project": "p"})
    monkeypatch.setattr(page_check, "person", lambda: Person("bo", False))
    context = PageContext(project, {"project": "p"})

    (row,) = never_suggested.listing(context)["rows"]
    assert (row["label"], row["button"]) == ("pear", None)
    (tag,), section = never_suggested.on_card(context, "pear")
    assert (tag["text"], section["buttons"]) == ("Never suggested", [])
    never_suggested.act({"action": "lift", "concept": "pear"})
    assert never_suggested.refusals() == [session.LEADS_ONLY]
    assert project.never_suggested.concepts() == {"pear"}
