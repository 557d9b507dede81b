from itertools import islice

import pytest

from lmtc_assist.demo import icd_tabular_list
from lmtc_assist.formats import Source, read_documents
from lmtc_assist.project import Document, Project

pytestmark = pytest.mark.realdata


def test_a_reviewed_and_trained_project_moves_from_2017_to_2026(real_data, tmp_path):
    icd = real_data / "icd10"
    project = Project.create(tmp_path / "icd", [icd / "icd10cm_tabular_2017.xml.gz"])
    cases = read_documents(Source(icd / "dev.jsonl.gz", "dev.jsonl.gz"))
    project.add(*islice(cases, 40), Document("mine", "Heatstroke, and low back pain."))
    for kind, concept in (("add", "M54.5"), ("add", "T67.0XXA"), ("reject", "E11.9")):
        project.review.decide("mine", kind, "ana", concept=concept)
    project.review.decide("mine", "done", "ana")
    job = project.training.wait(project.training.start("tiny", "cpu", activate=True).id)
    assert job.state == "done", job.message

    old, events = project.taxonomy, list(project.review.events())
    before = {document.id: document for document in project.documents()}
    used = {label for document in before.values() for label in document.accepted}
    editor = project.editor
    preview = editor.preview_release([icd_tabular_list()])
    stable = used - {concept.id for concept in preview.concepts}
    probe = Document("probe", before["mine"].text + " Fever and hypertension.")

    def scores(engine):
        ((_, found),) = project.suggest(probe, among=stable, top=20, engine=engine, evidence=False)
        return {suggestion.id: suggestion.score for suggestion in found}

    ranked = scores("meta-lmtc")
    reopened = editor.apply(preview)
    new = project.taxonomy

    current = [concept for concept in new if not concept.retired]
    assert (len(current), sum(bool(c.billable) for c in current)) == (98_505, 74_719)
    assert all(concept.id in new for concept in old)
    assert list(project.review.events())[: len(events)] == events
    retired = {label for label in used if new[label].retired}
    for document in project.documents():
        was = before[document.id]
        assert (document.accepted, document.rejected) == (was.accepted, was.rejected)
        assert document.done == retired.isdisjoint(was.accepted)
    assert reopened == preview.reopens == len(project.review.queue(1000)) > 0
    listed = {c.concept for c in preview.changes if c.kind == "retired"} & preview.documents.keys()
    assert listed == editor.retired_in_use().keys() == retired
    assert all(new[heir].offered for label in retired for heir in new[label].replaced_by)
    assert new["T67.0XXA"].replaced_by == ("T67.01XA",)
    # Low back pain was split into M54.50, M54.51 and M54.59 in 2021.
    assert ("unbillable", "M54.5") in {(change.kind, change.concept) for change in preview.changes}
    assert "mine" in preview.documents["M54.5"]

    assert scores("meta-lmtc") == pytest.approx(ranked, rel=1e-3)
    assert all(new[concept].offered for concept in scores("tamlec"))
    ((_, found),) = project.suggest(Document("new", "COVID-19"))
    assert "U07.1" in [suggestion.id for suggestion in found]
    assert project.training.active().name == job.version
