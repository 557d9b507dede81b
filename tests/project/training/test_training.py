from datetime import datetime, timedelta

import pytest

from lmtc_assist.jobs import recipes
from lmtc_assist.jobs.comparison import Comparison
from lmtc_assist.project import Filter, Project, UserError
from lmtc_assist.project.background.supervisor import advance_jobs
from lmtc_assist.project.training import activation, plans
from tests.jobs.trained import IDLE, add_copy, flip_a_byte, folder_of, hand_in_copy, trained_project
from tests.samples import ORCHARD, make_project

BETTER = {"documents": 20, "before": 0.5, "after": 0.6}


@pytest.fixture
def project(tmp_path_factory, tmp_path):
    with trained_project(tmp_path_factory, tmp_path / "legal") as opened:
        yield opened


def finish(project, count):
    for document in project.review.queue(count):
        project.review.decide(document, "done", "ana")


@pytest.mark.parametrize(
    ("gate", "active", "words"),
    [
        (BETTER, "v2", "was activated"),
        (BETTER | {"after": 0.5}, "v2", "was activated"),
        (BETTER | {"after": 0.49}, "v1", "did worse, by -1.0 points of nDCG@5 on 20 held-out"),
    ],
)
def test_the_gate(project, gate, active, words):
    job = add_copy(project, gate)
    assert (job.version, project.status()["model"]) == ("v2", active)
    assert words in job.message


@pytest.mark.parametrize(
    ("after", "cross_validated", "words"),
    [
        (0.49, 20, None),
        (0.1, 20, "it did clearly worse"),
        (0.9, 19, "takes 20 held-out documents to judge it, and it had 19"),
    ],
)
def test_a_small_project_is_judged_by_cross_validation(after, cross_validated, words):
    comparison = Comparison(19, 0.5, after, -1, 1)
    objection = activation.objection(None, comparison, False, False, cross_validated)
    assert words in objection if words else objection is None


def test_the_gate_holds_if_the_starting_version_is_no_longer_active(project):
    add_copy(project, activate=False)
    job = hand_in_copy(project, BETTER)
    project.training.versions.activate("v2")
    assert "the active version changed" in project.training.wait(job.id).message
    assert project.status()["model"] == "v2"


def test_rolling_back_retraces_activations_and_pauses_the_gate(project):
    versions = project.training.versions
    add_copy(project, BETTER)
    assert versions.roll_back() == "v1"
    assert "paused" in add_copy(project, BETTER).message
    versions.pause(False)
    assert add_copy(project, BETTER).version == versions.active_name() == "v4"
    versions.activate("v2")
    assert versions.paused
    assert [versions.roll_back(), versions.roll_back()] == ["v1", None]
    with pytest.raises(UserError, match="nothing to roll back"):
        versions.roll_back()


def test_a_crash_between_the_rename_and_the_transaction_loses_nothing(project):
    job = hand_in_copy(project, activate=True)
    folder_of(project, job).model.rename(project.folder / "models" / "v2")
    assert project.training.wait(job.id).version == project.status()["model"] == "v2"


def test_a_folder_that_the_database_does_not_list_is_set_aside(project):
    (project.folder / "models" / "v2" / "tamlec").mkdir(parents=True)
    assert add_copy(project).version == "v2"
    assert len(list(project.folder.glob("models/v2-unlisted-*/tamlec"))) == 1


def test_a_deleted_versions_name_is_not_given_again(project):
    add_copy(project, activate=False)
    with pytest.raises(UserError, match="v1 is active"):
        project.training.versions.delete("v1")
    project.training.versions.delete("v2")
    assert not (project.folder / "models" / "v2").exists()
    assert add_copy(project).version == "v3"


def test_suggestions_follow_an_activation_made_elsewhere(project):
    suggesting = project.suggesting
    first = suggesting.current()
    assert (suggesting.version, first.engines) == ("v1", ["combined", "meta-lmtc", "tamlec"])
    with Project(project.folder) as other:
        other.training.versions.roll_back()
    assert not suggesting.ready
    assert suggesting.current(wait=False) is first
    assert (suggesting.current().engines, suggesting.version) == (["combined"], None)


def test_a_model_that_was_damaged_on_its_way_in_is_not_published(project):
    job = hand_in_copy(project, activate=True)
    flip_a_byte(folder_of(project, job).model / "tamlec" / "weights.safetensors")
    assert project.training.wait(job.id).message == "The job's model is missing or damaged."
    assert [path.name for path in (project.folder / "models").iterdir()] == ["v1"]


def test_too_few_documents_are_counted(tmp_path):
    with make_project(tmp_path / "few", documents=ORCHARD[:1]) as few:
        with pytest.raises(UserError, match=r"needs 3 finished documents.*has 1. Finish 2 more"):
            few.training.start()
        assert few.training.jobs() == []


def test_asking_writes_no_snapshot(project):
    job = project.training.start("tiny")
    assert project.training.jobs()[0].state == "queued"
    assert not folder_of(project, job).path.exists()


def test_only_the_asker_starts_a_job_with_its_own_launch_command(project):
    job = project.training.start("tiny", launch=IDLE)
    with Project(project.folder) as other:
        other.training.advance()
    assert project.training.job(job.id).state == "queued"


def test_after_a_change_of_task_level_adapting_trains_first(project):
    assert project.training.cannot_adapt(project.tasks[0].root) is None
    project.data.set_setting("task_level", 2)
    assert project.training.plans.news().level_changed
    assert project.training.adapting_trains_first()


def test_news_and_the_estimate_start_from_the_last_training(project):
    assert project.training.plans.news() == plans.News(0, 0, 0, False, False)
    took = project.training.active().manifest["seconds"]
    assert project.training.plans.estimate(recipes.load("tiny")) == plans.Estimate(took, "v1")
    assert project.training.plans.estimate(recipes.load("gpu")) is None
    (document,), (yes, no) = project.review.queue(), project.taxonomy.offered[:2]
    project.review.decide(document, "accept", "ana", concept=yes)
    project.review.decide(document, "reject", "ana", concept=no)
    finish(project, 2)
    assert project.training.plans.news() == plans.News(2, 1, 1, False, False)


def test_meta_training_changes_the_suggestions_and_leaves_the_rest_due(project):
    def scores():
        ((_, found),) = project.suggest(project.document(project.ids(Filter(done=True))[0]))
        return [suggestion.score for suggestion in found]

    training, made = project.training, project.training.active().manifest
    others = made["parts"]["tamlec"]["seconds"] + made["parts"]["ranker"]["seconds"]
    assert training.meta_training_estimate("tiny").seconds == pytest.approx(
        made["seconds"] - others
    )
    assert training.meta_training_estimate("cpu") is None
    document = project.review.queue()[0]
    project.review.decide(document, "accept", "ana", concept=project.taxonomy.offered[0])
    project.review.decide(document, "done", "ana")
    before = scores()
    version = training.versions.get(training.wait(training.meta_train("tiny", "cpu").id).version)
    training.versions.activate(version.name)
    assert [name for name, part in version.manifest["parts"].items() if not part["kept"]] == [
        "meta-lmtc"
    ]
    assert scores() != before
    assert version.metrics["before"]["nDCG"] == pytest.approx(version.metrics["gate"]["before"])
    assert training.plans.news().finished == 1
    training.plans.set_schedule(plans.Schedule(every=1, recipe="tiny"))
    assert training.plans.is_due(datetime.now().astimezone())


def test_meta_training_that_could_change_nothing_is_refused(project, tmp_path):
    training = project.training
    with pytest.raises(UserError, match="The quick recipe has no Meta-LMTC"):
        training.meta_train("quick")
    with pytest.raises(UserError, match="The quick recipe has no TAMLEC"):
        training.start("quick", only="tamlec")
    assert training.cannot_meta_train("tiny") is None
    flip_a_byte(training.versions.folder / "v1" / "tamlec" / "weights.safetensors")
    assert "weights.safetensors has changed" in training.cannot_meta_train("tiny")
    recipe = tmp_path / "pruned.toml"
    recipe.write_text('extends = "tiny"\n[ranker]\nprune = true\n')
    training.wait(training.start(recipe, "cpu", activate=True).id)
    with pytest.raises(UserError, match="v2 gives Meta-LMTC's network no weight"):
        training.meta_train("tiny")
    assert training.unfinished() == []


def test_what_was_undone_is_no_news_and_starts_no_training(project):
    project.training.plans.set_schedule(plans.Schedule(every=1, recipe="tiny"))
    decide, (document,), (one, other) = (
        project.review.decide,
        project.review.queue(),
        project.taxonomy.offered[:2],
    )
    finished = project.ids(Filter(done=True))[0]
    for name, kind, about in [
        (document, "accept", {"concept": one}),
        (document, "reject", {"concept": other}),
        (finished, "reopen", {}),
    ]:
        decide(name, "undo", "ana", target=decide(name, kind, "ana", **about).id)
    assert project.training.plans.news() == plans.News(0, 0, 0, False, False)
    assert not project.training.plans.is_due(datetime.now().astimezone())
    decide(document, "accept", "ana", concept=one)
    decide(document, "add", "ana", concept=other, instead_of=one)
    assert project.training.plans.news() == plans.News(0, 1, 1, False, False)
    project.team.delete([document], "lead")
    assert project.training.plans.news() == plans.News(0, 0, 0, False, False)


def test_a_schedule_by_count_does_not_retry_a_stopped_job(project):
    now = datetime.now().astimezone()
    project.training.plans.set_schedule(plans.Schedule(every=2, recipe="tiny"))
    finish(project, 1)
    assert not project.training.plans.is_due(now)
    finish(project, 1)
    assert project.training.plans.is_due(now)
    project.training.cancel(project.training.start("tiny").id)
    assert not project.training.plans.is_due(now)


def test_the_schedule_uses_the_chosen_device(project, monkeypatch):
    monkeypatch.setattr(project.training, "advance", lambda: None)
    monkeypatch.setattr(project.suggesting, "preload", lambda: None)
    with pytest.raises(UserError, match="Unknown device 'tpu'"):
        project.training.plans.set_device("tpu")
    project.training.plans.set_device("cpu")
    project.training.plans.set_schedule(plans.Schedule(every=1, recipe="tiny"))
    finish(project, 1)
    advance_jobs(project, datetime.now().astimezone())
    assert [job.request["order"]["device"] for job in project.training.unfinished()] == ["cpu"]


def test_a_nightly_schedule_runs_once_a_night_if_there_is_news(project):
    night = datetime.now().astimezone().replace(hour=3) + timedelta(days=2)
    project.training.plans.set_schedule(plans.Schedule(nightly=True))
    assert not project.training.plans.is_due(night)
    finish(project, 1)
    assert project.training.plans.is_due(night)
    assert not project.training.plans.is_due(night.replace(hour=14))
    assert not project.training.plans.is_due(night - timedelta(days=4))  # Trained since that night.
