import pytest
from playwright.sync_api import expect

from lmtc_assist.documents import Mark
from lmtc_assist.project import Document, Project
from tests.browser.review_page import at_once, listed, on_view, ranked, review

pytestmark = pytest.mark.browser


def code(name, title, *inside):
    return f"<diag><name>{name}</name><desc>{title}</desc>{''.join(inside)}</diag>"


CODES = (
    code("I10", "Hypertension"),
    code("I11", "Hypertensive heart", code("I11.0", "Hypertensive heart with failure")),
    code(
        "I50",
        "Heart failure",
        code("I50.2", "Systolic heart failure"),
        code("I50.9", "Heart failure, unspecified"),
    ),
    code(
        "K80",
        "Gallstones",
        code("K80.00", "Gallstones with acute cholecystitis"),
        code("K80.20", "Gallstones without cholecystitis"),
    ),
    code("K81", "Cholecystitis", code("K81.0", "Acute cholecystitis")),
    code("Z68", "Body mass index", code("Z68.4", "Body mass index of 40 or more")),
)


def test_one_key_mends_each_warning_and_undo_takes_it_back(server, page, tmp_path):
    tabular = tmp_path / "tabular.xml"
    tabular.write_text(
        "<ICD10CM.tabular><chapter><name>1</name><desc>Ills (I10-Z99)</desc>"
        f'<section id="I10-Z99"><desc>Common ills (I10-Z99)</desc>{"".join(CODES)}</section>'
        "</chapter></ICD10CM.tabular>"
    )
    project = Project.create(server.home / tmp_path.name, [tabular])
    given = ("Z68.4", "I10", "I50.9", "I50.2", "K81.0", "K80.20")
    marks = (Mark("I10", ((0, 3),)),)
    note = Document("note", "HTN, HFrEF, biliary colic.", known=given, marks=marks, principal="I10")
    project.add(note, Document("next", "Well."))
    review(page, server, tmp_path.name, "note")

    def mend(remedy, *keys):
        expect(page.locator(".remedy").first).to_contain_text(remedy)
        at_once(page, *keys)
        ranked(page)
        assert listed(page, ".chosen") == list(project.document("note").known)
        return project.document("note")

    page.keyboard.press("w")
    mended = mend("Replace I10 with I11.0", "1", "1")  # The second key finds nothing left to do.
    assert (mended.known, mended.principal) == (("Z68.4", "I11.0", *given[2:]), "I11.0")
    assert [(mark.concept, mark.spans) for mark in mended.marks] == [("I11.0", ((0, 3),))]
    undone = mend("Replace K81.0 and K80.20 with K80.00", "u")
    assert (undone.known, undone.principal, undone.marks) == (given, "I10", marks)

    mend("Replace I10", "1")
    assert mend("Replace K81.0", "1").known[-2:] == ("I50.2", "K80.00")
    assert mend("Remove I50.9, keep I50.2", "u").known[-2:] == ("K80.00", "K80.20")
    mend("Remove K80.20, keep K80.00", "1")
    assert mend("Remove I50.9", "1").known == ("Z68.4", "I11.0", "I50.2", "K80.00")
    expect(page.locator(".checklist")).to_be_hidden()

    page.locator(".chosen[data-id='Z68.4'] .code").click()
    page.keyboard.type("pd")
    assert mend("Make principal: I11.0", "1", "1").principal == "I11.0"
    page.keyboard.press("d")
    on_view(page, "next")
