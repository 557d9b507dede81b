import re
import subprocess
import sys
from operator import attrgetter

import lmtc_assist.project
from lmtc_assist.resources import BASE
from tests.samples import make_project

MANUAL = (BASE / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_example_prints_what_the_manual_says(tmp_path):
    example, output = re.findall(r"```(?:python|text)\n(.*?)```", MANUAL, re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert printed == output


def test_the_manual_names_every_public_type_and_only_calls_that_exist(tmp_path):
    project = make_project(tmp_path / "p")
    assert [name for name in lmtc_assist.project.__all__ if f"`{name}" not in MANUAL] == []
    for call in re.findall(r"`project\.([\w.]+)", MANUAL):
        assert attrgetter(call)(project) is not None
