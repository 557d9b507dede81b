import gzip
from itertools import islice
from xml.etree import ElementTree

import pytest

from lmtc_assist.formats import Source, read_documents
from lmtc_assist.project import Document, Project
from lmtc_assist.project.demo import icd_tabular_list

pytestmark = pytest.mark.realdata

MINE = Document("mine", "Heatstroke, and low back pain.")
SOME_BLOCKS = ("E", "I", "J", "N", "R", "U", "M50", "T66")


@pytest.fixture
def list_of_2017(real_data):
    return real_data / "icd10" / "icd10cm_tabular_2017.xml.gz"


def reviewed(folder, tabular, real_data):
    project = Project.create(folder, [tabular])
    cases = read_documents(Source(real_data / "icd10" / "dev.jsonl.gz", "dev.jsonl.gz"))
    project.add(*islice(cases, 40), MINE)
    for kind, concept in (("add", "M54.5"), ("add", "T67.0XXA"), ("reject", "E11.9")):
        project.review.decide("mine", kind, "ana", concept=concept)
    project.review.decide("mine", "done", "ana")
    return project


def abridged(xml, path):
    """A few chapters of a tabular list. The demo's test trains on a whole one."""
    root = ElementTree.fromstring(xml)
    for chapter in root.findall("chapter"):
        for block in chapter.findall("section"):
            if not block.get("id").startswith(SOME_BLOCKS):
                chapter.remove(block)
    path.write_bytes(ElementTree.tostring(root))
    return path


def used_by(project):
    return {label for document in project.documents() for label in document.accepted}


def test_a_reviewed_project_moves_from_2017_to_2026(list_of_2017, real_data, tmp_path):
    project = reviewed(tmp_path / "icd", list_of_2017, real_data)
    old, events, used = project.taxonomy, list(project.review.events()), used_by(project)
    before = {document.id: document for document in project.documents()}
    editor = project.editor
    preview = editor.preview_release([icd_tabular_list()])
    reopened = editor.apply(preview).reopened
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


def test_a_model_of_2017_ranks_as_before_and_finds_new_codes(list_of_2017, real_data, tmp_path):
    old = abridged(gzip.decompress(list_of_2017.read_bytes()), tmp_path / "2017.xml")
    new = abridged(icd_tabular_list().read_bytes(), tmp_path / "2026.xml")
    project = reviewed(tmp_path / "icd", old, real_data)
    job = project.training.wait(project.training.start("tiny", "cpu", activate=True).id)
    assert job.state == "done", job.message
    preview = project.editor.preview_release([new])
    assert {"added", "retired"} <= preview.counts.keys()
    stable = used_by(project) - {concept.id for concept in preview.concepts}
    probe = Document("probe", MINE.text + " Fever and hypertension.")

    def scores(engine):
        ((_, found),) = project.suggest(probe, among=stable, top=20, engine=engine, evidence=False)
        return {suggestion.id: suggestion.score for suggestion in found}

    ranked = scores("meta-lmtc")
    assert len(ranked) == 20
    project.editor.apply(preview)
    assert scores("meta-lmtc") == pytest.approx(ranked, rel=1e-3)
    assert all(project.taxonomy[concept].offered for concept in scores("tamlec"))
    ((_, found),) = project.suggest(Document("new", "COVID-19"))
    assert "U07.1" in [suggestion.id for suggestion in found]
    assert project.training.active().name == job.version
