"""Stored terms follow the analyser, and search finds a word however it was laid out or typed."""

import pytest

from lmtc_assist.project import Document, Filter, Project
from lmtc_assist.store.documents import analyses
from tests.samples import make_project

TEXTS = {
    "broken": "A known pneu-\nmonia, and an anti-\ndumping duty.",
    "soft": "Hyper\xadtension and ﬁbrillation.",
    "decomposed": "Une me\u0301ningite et un œdème.",
    "composed": "Une pêche à İstanbul, in der Straße.",
}
SEARCHES = {
    "broken": ["pneumonia", "anti-dumping", "known pneumonia"],
    "soft": ["hypertension", "fibrillation"],
    "decomposed": ["méningite", "me\u0301ningite", "meningite", "oedème", "œdème"],
    "composed": ["pe\u0302che", "İstanbul", "istanbul", "ISTANBUL", "strasse", "Straße"],
}


@pytest.fixture
def project(tmp_path):
    documents = [Document(name, text, labels=("pear",)) for name, text in TEXTS.items()]
    with make_project(tmp_path / "p", documents=documents) as made:
        yield made


def assert_all_are_found(project):
    for name, searches in SEARCHES.items():
        for typed in searches:
            assert project.ids(Filter(search=typed)) == [name], typed
    ((_, found),) = project.suggest(Document("new", "Hypertension"))
    assert found[0].evidence.similar[0][0] == "soft"


def test_search_and_neighbours_see_through_layout(project):
    assert_all_are_found(project)
    project.team.delete(["soft"], "lead")
    assert project.ids(Filter(search="hypertension")) == []
    assert b"hypertension" not in (project.folder / "project.db").read_bytes()


def test_another_analysers_terms_are_rebuilt_on_opening(project, monkeypatch):
    with project.data.store.write() as db:
        db.execute("UPDATE texts SET terms = x'', respelled = ''")
    with Project(project.folder) as same:
        assert same.ids(Filter(search="pneumonia")) == []
    monkeypatch.setattr(analyses, "ANALYSER_VERSION", analyses.ANALYSER_VERSION + 1)
    with Project(project.folder) as upgraded:
        assert_all_are_found(upgraded)


def test_concept_search_takes_any_spelling(tmp_path):
    names = {"o": "œdème", "i": "İzmir", "m": "méningite"}
    concepts = [{"id": name, "label": label, "parents": []} for name, label in names.items()]
    with make_project(tmp_path / "p", concepts, language="fr") as project:
        typed = ["oedeme", "İzmir", "me\u0301ningite"]
        assert [project.search_concepts(words)[0].concept for words in typed] == list(names)
