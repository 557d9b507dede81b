"""After a few more documents, a training keeps the ranker's trees and trains what they read."""

from dataclasses import replace

import pytest

from lmtc_assist.documents import is_held_out
from lmtc_assist.jobs import recipes, snapshot
from lmtc_assist.jobs.worker import updating
from lmtc_assist.project import Document, Filter
from tests.jobs.trained import IDLE, flip_a_byte, folder_of, trained_project

TEXT = "The zeppelin hangar at the aerodrome is to be pulled down"


@pytest.fixture
def project(tmp_path_factory, tmp_path):
    with trained_project(tmp_path_factory, tmp_path / "legal") as opened:
        yield opened


def teach(project, count, language="en"):
    """With a concept that no document had."""
    index = project.suggesting.current().index
    concept = next(c for c in index.ids if not index.seen(c))
    texts = [text for n in range(3 * count) if not is_held_out(text := f"{TEXT}, plan {n}.")]
    taught = Document("", "", labels=(concept,), metadata={"language": language})
    project.add(*(replace(taught, id=f"t{n}", text=text) for n, text in enumerate(texts[:count])))
    return concept


def prepared(project, recipe="tiny", **options):
    job = project.training.start(recipe, launch=IDLE, **options)
    project.training.advance()
    return folder_of(project, job)


def would_update(project, **options):
    folder = prepared(project, **options)
    return updating.is_update(
        folder.order(), snapshot.read(folder), project.folder / "models" / "v1"
    )


def test_an_update_keeps_the_trees_and_learns_the_new_documents(project):
    concept, training = teach(project, 3), project.training
    expected = training.plans.estimate(recipes.load("tiny")).stages["Ranker"]
    assert expected < training.active().manifest["parts"]["ranker"]["seconds"] / 2
    shown = []
    job = training.start("tiny", "cpu", activate=True)
    job = training.wait(job.id, lambda _: shown.append(training.status(job.id).done))
    assert shown == sorted(shown)
    assert (shown[0] < 0.5, training.status(job.id).done) == (True, 1)
    old, new = (project.folder / "models" / name / "ranker" for name in ("v1", "v2"))
    assert (old / "first.txt").read_text().split("\n\n")[1] in (new / "first.txt").read_text()
    assert f'"{concept}"' in (new / "linear" / "concepts.json").read_text()
    assert training.active().manifest["updates"] == training.versions.get("v1").manifest["snapshot"]
    assert training.plans.news().finished == 0
    ((_, found),) = project.suggest(Document("q", f"{TEXT} next year."))
    assert found[0].id == concept


@pytest.mark.parametrize(("count", "trained"), [(1, []), (3, ["meta-lmtc"])])
def test_a_model_with_a_weight_is_trained_again_unless_very_few_documents_changed(
    project, monkeypatch, count, trained
):
    monkeypatch.setattr(updating, "weighed_signals", lambda _: ("names", "meta-lmtc"))
    teach(project, count)
    kept = updating.kept_models(snapshot.read(prepared(project)), project.folder / "models" / "v1")
    assert sorted({"meta-lmtc", "tamlec"} - kept) == trained
    assert ("Meta-LMTC, TAMLEC and the ranker's trees" in updating.note(kept)) == (not trained)


def test_changes_count_from_the_last_full_training(project):
    teach(project, 5)
    assert not would_update(project)


def test_training_again_with_nothing_new_is_a_full_training(project):
    assert not would_update(project)


@pytest.mark.parametrize("options", [{}, {"full": True}, {"seed": 1}, {"recipe": "quick"}])
def test_other_options_ask_for_a_full_training(project, options):
    teach(project, 1)
    assert would_update(project, **options) == (not options)


def test_a_deleted_text_is_kept_in_no_part(project):
    teach(project, 1)
    gone = next(d for d in project.documents(Filter(done=True)) if not is_held_out(d.text))
    project.team.delete([gone.id], "lead")
    assert not would_update(project)


def test_a_new_language_is_learned_in_full(project):
    teach(project, 3, "de")
    assert not would_update(project)


def test_a_damaged_version_is_not_built_on(project):
    teach(project, 1)
    flip_a_byte(project.folder / "models" / "v1" / "tamlec" / "weights.safetensors")
    assert not would_update(project)
