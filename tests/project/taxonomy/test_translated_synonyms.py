import json

import pytest

from lmtc_assist.project import Project

CAR = {"id": "car", "label": "car", "translated_alt_labels": {"de": ["Kraftwagen"]}}


@pytest.fixture
def write(tmp_path):
    def write(*concepts):
        path = tmp_path / "concepts.jsonl"
        path.write_text("\n".join(map(json.dumps, concepts)))
        return [path]

    return write


def found(project, typed):
    return [(hit.concept, hit.term) for hit in project.search_concepts(typed, 5)]


def test_search_follows_a_release(tmp_path, write):
    with Project.create(tmp_path / "p", write(CAR)) as project:
        assert found(project, "kraftw") == [("car", "Kraftwagen")]
        preview = project.editor.preview_release(
            write(CAR | {"translated_alt_labels": {"de": ["Pkw"]}})
        )
        assert [change.detail for change in preview.changes] == [
            "New synonyms: Pkw (de). Synonyms removed: Kraftwagen (de)"
        ]
        project.editor.apply(preview)
        assert (found(project, "kraftw"), found(project, "pkw")) == ([], [("car", "Pkw")])


def test_names_added_here_outlast_a_release(tmp_path, write):
    ours = {"translations": {"fr": "voiture"}, "translated_alt_labels": {"de": ["Karre"]}}
    with Project.create(tmp_path / "p", write(CAR)) as project:
        editor = project.editor
        editor.apply(editor.preview_files(write(CAR | ours)))
        assert project.taxonomy["car"].translated_alt_labels == {"de": ("Kraftwagen", "Karre")}
        editor.apply(editor.preview_release(write(CAR | {"translated_alt_labels": {"de": "Pkw"}})))
        assert project.taxonomy["car"].translated_alt_labels == {"de": ("Pkw", "Karre")}
        assert project.taxonomy["car"].translations == {"fr": "voiture"}


def test_many_foreign_synonyms_and_many_labels_do_not_hide_each_other(tmp_path, write):
    many = [
        {"id": f"c{n}", "label": f"station {n}", "translated_alt_labels": {"fi": [f"tra{n}"]}}
        for n in range(500)
    ]
    state = {"id": "x", "label": "transport", "translated_alt_labels": {"da": ["stat"]}}
    with Project.create(tmp_path / "p", write(*many, state)) as project:
        assert found(project, "tra")[0] == ("x", "transport")
        assert found(project, "stat")[0] == ("x", "stat")
