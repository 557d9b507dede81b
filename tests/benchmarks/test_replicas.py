from benchmarks import replicas
from lmtc_assist.documents import fingerprint
from lmtc_assist.project import Filter, upkeep
from tests.samples import ORCHARD, make_project


def test_a_grown_project_is_sound_and_has_the_reviews_asked_for(tmp_path):
    project, size, reviews = make_project(tmp_path / "p"), replicas.LEFT_OPEN + 30, 12
    replicas.write(ORCHARD, size, reviews, tmp_path / "copies.jsonl")
    project.add(tmp_path / "copies.jsonl")
    replicas.review(project, ORCHARD, size, reviews)
    assert len({fingerprint(document.text) for document in project.documents()}) == size
    assert project.count(Filter(done=False)) == replicas.LEFT_OPEN
    assert len(project.insights.latest()) == reviews
    assert upkeep.check(project) == []
