from lmtc_assist.project import Document
from tests.clinic import clinic_project

NOTE = "HTN. No pneumonia, no fever. CXR without pneumonia. Her husband has multiple sclerosis."


def rows(project, **request):
    view = project.review_page.view("ana", "note", request)
    return ({row["id"] for row in view[part]} for part in ("suggestions", "absent"))


def test_each_finding_has_one_code_which_a_decision_does_not_replace(tmp_path):
    project = clinic_project(tmp_path / "p", Document("note", NOTE))
    suggested, absent = rows(project)
    assert absent == {"J18.9", "R50.9", "G35.D"}
    assert "I10" in suggested
    assert suggested.isdisjoint({*absent, "J18", "R50", "G35"})
    marks = [{"concept": "R50.9", "spans": [[22, 27]], "suggested": True}]
    fingerprint = project.document("note").fingerprint
    project.review.decide(
        "note", "reject", "ana", concept="R50.9", marks=marks, fingerprint=fingerprint
    )
    assert list(rows(project))[1] == {"J18.9", "G35.D"}


def test_there_is_no_group_where_denied_findings_are_suggested(tmp_path):
    project = clinic_project(tmp_path / "p", Document("note", NOTE))
    project.settings.change(demote_absent=False)
    suggested, absent = rows(project)
    assert suggested >= {"J18.9", "R50.9"}
    assert not absent
