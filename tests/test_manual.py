import json
import re

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.resources import BASE

PAGES = [BASE / "README.md", *sorted((BASE / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_tutorial_does_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (BASE / "docs" / "tutorial.md").read_text(encoding="utf-8")
    for name, content in re.findall(
        r"Save this as `(.*?)`.*?```csv\n(.*?)```", tutorial, re.DOTALL
    ):
        (tmp_path / name).write_text(content, encoding="utf-8")
    printed = {}
    for line in re.findall(r"^lmtc-assist (.*)", tutorial, re.MULTILINE):
        result = CliRunner().invoke(main, line.split())
        assert result.exit_code == 0, result.output
        printed[line.split()[0]] = result.stdout
    last = json.loads(printed["suggest"].splitlines()[-1])
    assert {suggestion["id"] for suggestion in last["suggestions"]} == {"ports", "water"}
    assert (tmp_path / "labels.xlsx").exists()
