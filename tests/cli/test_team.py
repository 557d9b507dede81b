import json

import pytest
from click.testing import CliRunner

from lmtc_assist.cli.common import login_name
from lmtc_assist.cli.team import main
from lmtc_assist.errors import UserError
from tests.samples import make_project


@pytest.fixture
def settings(tmp_path):
    folder = str(make_project(tmp_path / "p").folder)
    return lambda *changes: CliRunner().invoke(main, ["settings", folder, *changes])


def test_settings_are_changed_and_shown(settings):
    settings("double_share=0.1", "demote-absent=true", "queue_order=informative")
    changed = {"double_share": 0.1, "demote_absent": True, "queue_order": "informative"}
    assert json.loads(settings().stdout).items() >= changed.items()


def test_demoting_is_automatic_until_it_is_chosen(settings):
    assert json.loads(settings().stdout)["demote_absent"] == "auto"
    assert json.loads(settings("demote_absent=false").stdout)["demote_absent"] is False
    assert json.loads(settings("demote_absent=auto").stdout)["demote_absent"] == "auto"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("blind_share=10", "from 0 to 1"),
        ("blind_share=true", "from 0 to 1"),
        ("blind_share", "NAME=VALUE"),
        ("demote_absent=sometimes", "auto"),
        ("demote_absent=1", "auto"),
        ("colour=red", "The settings are"),
    ],
)
def test_a_bad_setting_changes_none(settings, change, cause):
    before = settings().stdout
    assert cause in settings("cut_off=0.5", change).stderr
    assert settings().stdout == before


def test_a_missing_login_name_asks_for_a_curator(monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: {}["uid"])
    with pytest.raises(UserError, match="--curator"):
        login_name()
