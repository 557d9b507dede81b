"""A cache saves time at the next start, and changes no answer."""

import shutil

import numpy as np
import pytest
from scipy import sparse

from lmtc_assist.cache import INDEXES, Cache
from lmtc_assist.project import Document, Project
from lmtc_assist.suggest.document_cache import READINGS
from tests.clinic import clinic_project
from tests.samples import FOOD, make_project, write_jsonl

NOTE = "Assessment: HTN, stable. UTI. No pneumonia."


def tables():
    return {"numbers": np.arange(500), "none": np.empty((0, 4)), "names": ["ä", "b"]} | {
        "matrix": sparse.csr_array(np.eye(3, dtype=np.float32))
    }


def assert_whole(found):
    assert found["numbers"].tolist() == list(range(500))
    assert (found["none"].shape, found["names"]) == ((0, 4), ["ä", "b"])
    assert found["matrix"].toarray().tolist() == np.eye(3).tolist()


def scores(folder, text=NOTE):
    with Project(folder) as project:
        ((_, found),) = project.suggest(Document("query", text), top=20)
    return {suggestion.id: suggestion.score for suggestion in found}


def test_tables_are_built_once_and_then_mapped(tmp_path):
    assert_whole(Cache(tmp_path, "a").tables("t", tables))
    found = Cache(tmp_path, "a").tables("t", pytest.fail)
    assert_whole(found)
    assert not found["numbers"].flags.owndata


@pytest.mark.parametrize("name", ["contents.json", "numbers.npy", "matrix.indices.npy"])
@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:-2] + b"77", lambda _: b""])
def test_a_damaged_file_is_built_again(tmp_path, name, damage):
    cache = Cache(tmp_path, "a")
    cache.tables("t", tables)
    (file,) = tmp_path.rglob(name)
    file.write_bytes(damage(file.read_bytes()))
    assert_whole(cache.tables("t", tables))
    assert_whole(cache.tables("t", pytest.fail))


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert_whole(Cache(tmp_path / "file", "a").tables("t", tables))
    assert_whole(Cache(tmp_path / "removed" / "cache", "a").tables("t", tables))
    assert not (tmp_path / "removed").exists()


def test_old_releases_are_cleared_away(tmp_path):
    for digest in "abcd":
        Cache(tmp_path, digest).tables("t", tables)
    assert len(list((tmp_path / INDEXES).iterdir())) == 2


def test_another_projects_cache_is_not_taken_for_its_own(tmp_path):
    renamed = [c | {"label": "quince"} if c["id"] == "pear" else c for c in FOOD]
    make_project(tmp_path / "a").close()
    Project.create(tmp_path / "b", [write_jsonl(tmp_path / "b.jsonl", renamed)]).close()
    assert "pear" in scores(tmp_path / "a", "A pear")
    shutil.copytree(tmp_path / "a" / "cache", tmp_path / "b" / "cache", dirs_exist_ok=True)
    assert list(scores(tmp_path / "b", "A quince")) == ["pear"]


@pytest.fixture
def clinic(tmp_path):
    notes = (Document(f"n{n}", f"Visit {n}. HTN. UTI.", labels=("I10",)) for n in range(25))
    clinic_project(tmp_path / "clinic", *notes).close()
    return tmp_path / "clinic"


def test_a_warm_start_ranks_as_a_cold_one_also_after_corrections(clinic):
    cold = scores(clinic)
    assert list((clinic / "cache" / READINGS).iterdir())
    assert scores(clinic) == cold
    with Project(clinic) as project:
        for document in ("n1", "n2", "n3"):
            project.review.decide(document, "reopen", "ana")
            project.review.decide(document, "add", "ana", concept="N39.0")
            project.review.decide(document, "done", "ana")
    warm = scores(clinic)
    shutil.rmtree(clinic / "cache")
    assert warm == scores(clinic)
    assert warm["N39.0"] > cold["N39.0"]


def test_deleting_a_document_removes_what_was_kept_of_the_texts(clinic):
    scores(clinic)
    with Project(clinic) as project:
        project.team.delete(["n1"], "lead")
    assert not list((clinic / "cache" / READINGS).iterdir())
