"""Who can read what the product writes, what a kill leaves, and projects that are read-only."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from lmtc_assist import scratch
from lmtc_assist.project import Document, Project, upkeep
from lmtc_assist.resources import BASE
from tests.jobs.trained import until
from tests.samples import ORCHARD, make_project

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's modes and files")

RELEASED = Path(__file__).parents[1] / "released"
SECRET = "Zygomatic"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", documents=ORCHARD) as made:
        yield made


def test_projects_exports_and_backups_are_their_owners_alone(project, tmp_path):
    assert (mode(project.folder), mode(project.folder / "project.db")) == (0o700, 0o600)
    project.export(tmp_path / "a.xlsx")
    project.export(tmp_path / "corpus", "annif-folder")
    project.exports.log(tmp_path / "log.jsonl.gz")
    upkeep.backup(project, tmp_path / "b.zip")
    upkeep.restore(tmp_path / "b.zip", tmp_path / "restored").close()
    names = ("a.xlsx", "log.jsonl.gz", "b.zip", "corpus", "restored")
    assert [mode(tmp_path / name) for name in names] == [0o600, 0o600, 0o600, 0o700, 0o700]

    (tmp_path / "a.xlsx").chmod(0o640)
    project.export(tmp_path / "a.xlsx")
    assert mode(tmp_path / "a.xlsx") == 0o640
    older = shutil.copyfile(tmp_path / "a.xlsx", tmp_path / "older.xlsx")
    project.export(older)
    assert mode(older) == 0o600


@pytest.mark.parametrize("given", [0o700, 0o2770])
def test_a_restore_never_widens_a_folder(project, tmp_path, given):
    upkeep.backup(project, tmp_path / "b.zip")
    (folder := tmp_path / "restored").mkdir()
    folder.chmod(given)
    upkeep.restore(tmp_path / "b.zip", folder).close()
    assert mode(folder) == given


def test_an_older_project_becomes_private_but_for_a_group_that_was_chosen(project, tmp_path):
    def opened(name, given, *users):
        folder = shutil.copytree(project.folder, tmp_path / name, copy_function=shutil.copyfile)
        for file in users:
            (folder / file).touch()
        folder.chmod(given)
        Project(folder).close()
        return mode(folder), mode(folder / "project.db"), mode(folder / "imports")

    project.close()
    assert opened("usual", 0o755) == (0o700, 0o600, 0o700)
    assert opened("team", 0o2775) == (0o2770, 0o640, 0o750)
    assert opened("adopted", 0o755, "index.html") == (0o755, 0o600, 0o700)
    assert mode(tmp_path / "adopted" / "index.html") == 0o644
    assert mode(tmp_path / "adopted" / "jobs") == 0o700
    (home := tmp_path / "shared").mkdir()
    home.chmod(0o2775)
    assert mode(make_project(home / "new").folder) == 0o2750


# Each task stops in the middle, on a thread of its own, and waits to be killed.
STALLING = """
import io, sys, threading
from lmtc_assist.project import Project, upkeep
from lmtc_assist.ui.uploads import save_uploads

project, stalled, never = Project("p"), threading.Semaphore(0), threading.Event()

def stall():
    stalled.release()
    never.wait()

def at(stage, count=0, passing=1):
    met = []
    def progress(now, done, total):
        if now == stage and done == count:
            met.append(now)
            if len(met) == passing:
                stall()
    return progress

def upload():
    file = io.BytesIO(b"Zygomatic arch")
    file.name = "note.txt"
    kept = save_uploads([file])
    stall()

tasks = [
    lambda: project.export("out/a.jsonl", progress=at("Exporting", 800)),
    lambda: project.export("out/a.csv", progress=at("Exporting", 800)),
    lambda: project.exports.log("out/a.xlsx", progress=at("Exporting", 800, passing=2)),
    lambda: upkeep.backup(project, "out/b.zip", at("Packing", 1)),
    lambda: upkeep.restore("b.zip", "out/restored", at("Unpacking", 2)),
    upload,
]
for task in tasks:
    threading.Thread(target=task, daemon=True).start()
assert all(stalled.acquire(timeout=120) for _ in tasks)
print("stalled", flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize("everything", [False, True], ids=["the process", "the machine"])
def test_a_kill_leaves_no_text_behind(tmp_path, everything):
    def holding():
        files = [path for folder in (out, temporary) for path in folder.rglob("*")]
        return [p.name for p in files if p.is_file() and SECRET.encode() in p.read_bytes()]

    with upkeep.restore(RELEASED / "0.2.0" / "trained.zip", tmp_path / "p") as project:
        notes = (Document(f"{SECRET}{n}", f"{SECRET} arch. " * 9, labels=()) for n in range(300))
        project.add(*notes)
        upkeep.backup(project, tmp_path / "b.zip")
    (out := tmp_path / "out").mkdir()
    (temporary := tmp_path / "temporary").mkdir()
    env = {**os.environ, "TMPDIR": str(temporary), "PYTHONPATH": str(BASE)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(
        [sys.executable, "-c", STALLING], cwd=tmp_path, env=env, **pipes
    ) as child:
        assert child.stdout.readline() == b"stalled\n"
        # Exports and backups have no name at all. These two need one.
        assert sorted(holding()) == ["note.txt", "project.db"]
        assert {mode(path) for path in (*out.iterdir(), *temporary.iterdir())} == {0o700}
        if everything:
            for helper in psutil.Process(child.pid).children():
                helper.kill()
        os.killpg(child.pid, signal.SIGKILL)
    if everything:
        scratch.sweep(temporary)
        with Project(tmp_path / "p") as project:
            project.exports.vocabulary(out / "next.csv")
        (out / "next.csv").unlink()
    until(lambda: not [*out.iterdir(), *temporary.iterdir()])


READING = """
import json, sys
from click.testing import CliRunner
from lmtc_assist.cli import main

def run(*words):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    return result.exit_code, result.output

print(json.dumps({
    name: [
        run("check", name),
        run("export", name, f"out/{name}.jsonl", "--status", "all"),
        run("backup", name, f"out/{name}.zip"),
        run("add", name, "out/current.jsonl"),
    ]
    for name in sys.argv[1:]
}))
"""


def test_a_read_only_project_is_checked_exported_and_backed_up(project, tmp_path):
    names = ["current", "crashed", "unindexed", "0.1.0", "0.2.0"]
    project.close()
    shutil.copytree(project.folder, tmp_path / "current")
    project.add(Document("late", "Only in the journal."))
    shutil.copytree(project.folder, tmp_path / "crashed")
    shutil.copytree(project.folder, tmp_path / "unindexed", ignore=shutil.ignore_patterns("*-shm"))
    for release in names[3:]:
        shutil.unpack_archive(RELEASED / release / "project.zip", tmp_path / release)
    paths = [p for name in names for p in (tmp_path / name, *(tmp_path / name).rglob("*"))]
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444)
    before = [(path.stat().st_mtime_ns, mode(path)) for path in paths]
    (tmp_path / "out").mkdir()
    (temporary := tmp_path / "temporary").mkdir()

    # Root may write anywhere, until it gives that up.
    unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)
    env = {**os.environ, "TMPDIR": str(temporary), "PYTHONPATH": str(BASE)}
    command = [*unprivileged, sys.executable, "-c", READING, *names]
    results = json.loads(subprocess.check_output(command, cwd=tmp_path, env=env))

    assert [(path.stat().st_mtime_ns, mode(path)) for path in paths] == before
    assert not any(temporary.iterdir())
    counts = {}
    for name, (check, export, backup, add) in results.items():
        assert check == [0, "No fault was found.\n"]
        assert (export[0], backup[0], add[0]) == (0, 0, 1), (export, backup)
        assert "is read-only, so nothing can be saved" in add[1]
        with upkeep.restore(tmp_path / "out" / f"{name}.zip", tmp_path / f"{name}-back") as back:
            counts[name] = back.count()
        assert (tmp_path / "out" / f"{name}.jsonl").read_bytes().count(b"\n") == counts[name] > 0
    assert [counts[name] for name in names[:3]] == [3, 4, 4]
