import ast
import subprocess
import sys

from lmtc_assist.resources import BASE

SCRIPTS = [BASE / "app.py", *BASE.glob("pages/*.py")]
FRONTS = [
    path for front in ("api", "cli", "ui") for path in BASE.glob(f"lmtc_assist/{front}/**/*.py")
]
LOAD_THE_APP = """
import importlib, pkgutil, sys
for name in ("api", "cli", "jobs", "project", "ui"):
    package = importlib.import_module(f"lmtc_assist.{name}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not module.name.startswith(("lmtc_assist.jobs.worker", "lmtc_assist.jobs.__main__")):
            importlib.import_module(module.name)
print(sorted({"lmtc_assist.ui.server", "torch", "transformers"} & set(sys.modules)))
"""


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imported(path):
    for node in nodes(path):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (package + alias.name for alias in node.names)


def test_the_fronts_and_the_apps_side_of_jobs_load_no_torch():
    printed = subprocess.check_output([sys.executable, "-c", LOAD_THE_APP], text=True)
    assert printed.strip() == "['lmtc_assist.ui.server']"


def test_the_pages_import_only_project_and_ui():
    ours = {name for path in SCRIPTS for name in imported(path) if name.startswith("lmtc_assist.")}
    assert {name.split(".")[1] for name in ours} == {"project", "ui"}


def test_no_front_reaches_the_database_or_the_engine_through_a_project():
    inner = ("project.data", "suggesting.current", "suggesting.intact", "versions.load")
    reached = [
        f"{path.relative_to(BASE)}:{node.lineno}"
        for path in SCRIPTS + FRONTS
        for node in nodes(path)
        if isinstance(node, ast.Attribute) and ast.unparse(node).endswith(inner)
    ]
    assert reached == []
