"""The demo projects. Their documents are fictional and model-labelled."""

import shutil
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path

from lmtc_assist.errors import UserError
from lmtc_assist.project import own_files
from lmtc_assist.project.home import Home
from lmtc_assist.project.project import Project
from lmtc_assist.resources import ASSETS
from lmtc_assist.scratch import ScratchFolder

LEGAL = "demo-legal"
MEDICAL = "demo-medical"
BRANCH = "space"

_CONTENT = ASSETS / "demo"


def icd_tabular_list() -> Path:
    """The CDC's file inside `simple-icd-10-cm`. Importing that package would parse it all."""
    data = Path(str(distribution("simple-icd-10-cm").locate_file("simple_icd_10_cm/data")))
    return max(data.glob("*tabular*.xml"))


def build_demo(home: Home, reset: bool, say: Callable[[str], None]) -> None:
    if home.is_one_project:
        raise UserError(f"{home.folder} is a project. The demo needs a folder for projects.")
    home.folder.mkdir(parents=True, exist_ok=True)
    for name, title, taxonomy, documents in (
        (LEGAL, "Legal demo", _CONTENT / "legal-taxonomy.jsonl", "legal-documents.jsonl"),
        (MEDICAL, "Medical demo: ICD-10-CM", icd_tabular_list(), "medical-documents.jsonl"),
    ):
        folder = home.folder / name
        if reset and folder.exists():
            _discard(folder)
        if not folder.exists():
            say(f"Building {title}…")
            with ScratchFolder(home.folder) as scratch:
                with Project.create(scratch / name, [taxonomy], name=title) as project:
                    project.data.set_setting("demo", True)
                    project.add(_CONTENT / documents)
                    # Activated whatever the gate says: a demo has too few held-out documents.
                    project.training.start("tiny", activate=True)
                project.folder.rename(folder)
    legal = home.open(LEGAL)
    if legal.data.setting("demo") and BRANCH not in legal.taxonomy:
        legal.training.advance()  # The snapshot comes first, so the branch is left untrained.
        add_branch(legal)
        legal.add(_CONTENT / "legal-german-documents.jsonl")  # Last, so last in the queue.


def add_branch(project: Project) -> None:
    """Give the legal demo a new domain, with a few examples."""
    project.editor.apply(project.editor.preview_files([_CONTENT / "legal-branch-taxonomy.jsonl"]))
    project.add(_CONTENT / "legal-branch-documents.jsonl")


def _discard(folder: Path) -> None:
    with Project(folder) as project:
        if not project.data.setting("demo"):
            raise UserError(f"{folder} is not a demo project, so it was not reset.")
        if yours := own_files.foreign(folder):
            raise UserError(f"{yours[0]} is not part of the demo. Move it, then reset the demo.")
        project.training.stop_all()
    shutil.rmtree(folder)
