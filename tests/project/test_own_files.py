import shutil

import pytest

from lmtc_assist.project import Document, Home, Project, UserError, demo
from tests.jobs.trained import IDLE
from tests.samples import FOOD, ORCHARD, legal_project, make_project, write_jsonl

USERS = [
    "imports/download.part",
    "imports/letters.ready",
    "cache/notes.txt",
    "cache/photos/a.jpg",
    "jobs/advert/snapshot/a.png",
    "jobs/7/snapshot/a.png",
    "jobs/1/model/plan.txt",
    "project-after-lunch.db",
]


def plant(folder):
    for name in USERS:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"The user's {name}")


def test_init_takes_only_a_new_or_empty_folder(tmp_path):
    taxonomy = write_jsonl(tmp_path / "taxonomy.jsonl", FOOD)
    plant(work := tmp_path / "work")
    before = sorted(work.rglob("*"))
    with pytest.raises(UserError, match="is not empty: it holds cache"):
        Project.create(work, [taxonomy])
    assert sorted(work.rglob("*")) == before
    (tmp_path / "empty" / "lost+found").mkdir(parents=True)
    assert Project.create(tmp_path / "empty", [taxonomy]).count_concepts() == len(FOOD)


def test_a_project_among_a_users_files_deletes_none_of_them(tmp_path):
    legal_project(folder := tmp_path / "work").close()
    plant(folder)
    with Project(folder) as project:
        assert project.add(Document("new", "A new act."))[0].added == 1
        assert project.deletions.delete(["new"], "ana").documents == 1
        project.training.start("tiny", launch=IDLE)
        project.training.advance()
        assert (folder / "jobs" / "1" / "snapshot" / "texts.jsonl").exists()
        project.training.stop_all()
    held = {path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert [name for name in USERS if f"The user's {name}".encode() not in held] == []


def test_resetting_the_demo_spares_what_a_user_put_there(tmp_path):
    with make_project(tmp_path / demo.LEGAL, documents=ORCHARD) as project:
        project.data.set_setting("demo", True)
    mine = shutil.copy(__file__, project.folder / "mine.txt")
    with pytest.raises(UserError, match=r"mine\.txt is not part of the demo"):
        demo.build_demo(Home(tmp_path), True, print)
    assert mine.exists()
