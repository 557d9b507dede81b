import psutil
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.documents import is_held_out
from lmtc_assist.jobs import snapshot
from lmtc_assist.project import Filter, Home, Project, demo
from tests.jobs.trained import folder_of, trained_project, worker_pid
from tests.samples import FOOD, write_jsonl


def test_the_demo_trains_without_the_branch_and_a_reset_stops_its_job(tmp_path, monkeypatch):
    small = write_jsonl(tmp_path / "small.jsonl", [*FOOD, {"id": "I10", "label": "hypertension"}])
    monkeypatch.setattr(demo, "icd_tabular_list", lambda: small)
    demo.build_demo(Home(tmp_path / "home"), False, print)
    with Project(tmp_path / "home" / demo.MEDICAL) as medical:
        assert [job.state for job in medical.training.jobs()] == ["queued"]
    with Project(tmp_path / "home" / demo.LEGAL) as legal:
        folder = folder_of(legal, legal.training.jobs()[0])
        assert demo.BRANCH in legal.taxonomy
        assert demo.BRANCH not in snapshot.read(folder).taxonomy
        assert all(c.translations["de"] and c.translated_alt_labels["de"] for c in legal.taxonomy)
        assert legal.search_concepts("Weltraumschrott", 1)[0].concept == "space-debris"
        german = [legal.document(f"recht-00{n}") for n in range(1, 9)]
        assert [len(d.labels or ()) for d in german] == [0, 0, 0, 0, 3, 4, 2, 2]
    worker = psutil.Process(worker_pid(folder))
    demo.build_demo(home := Home(tmp_path / "home"), True, print)
    assert not worker.is_running()
    training = home.open(demo.LEGAL).training
    assert [job.state for job in training.jobs()] == ["running"]
    training.stop_all()


def test_adapting_helps_the_demos_branch_and_keeps_the_other_tasks(tmp_path_factory, tmp_path):
    with trained_project(tmp_path_factory, tmp_path / "legal") as project:
        forgotten = next(d for d in project.documents(Filter(done=True)) if not is_held_out(d.text))
        project.team.delete([forgotten.id], "lead")
        demo.add_branch(project)
        before = project.training.active()
        assert demo.BRANCH not in before.tasks
        result = CliRunner().invoke(main, ["adapt", str(project.folder), "--tat", demo.BRANCH])
        assert "tamlec on the task's 6 held-out documents" in result.stdout, result.output
        after = project.training.active()
        project.training.versions.delete(before.name)
        finished = list(project.documents(Filter(done=True)))
        figures = project.evaluate(forgotten, *finished, warn=print)
        assert figures["documents"] == sum(is_held_out(d.text) for d in finished)
        assert figures["trained_on"] == len(finished) + 1 - figures["documents"]
        assert after.manifest["files"].keys() == after.checksums.keys() - {"manifest.json"}
    assert after.tasks == before.tasks | {demo.BRANCH: {"state": "adapted", "documents": 10}}
    old, new = (after.metrics["adaptation"][when]["tamlec"] for when in ("before", "after"))
    assert new["recall"] > old["recall"]
    assert new == after.task_metrics(demo.BRANCH, "tamlec")
