import pytest

from lmtc_assist.project import Home
from lmtc_assist.ui import background, session
from lmtc_assist.ui.auth import access
from lmtc_assist.ui.auth.policy import Policy


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Pages find their projects in the test's own folder, and ask nobody to sign in."""
    monkeypatch.setattr(background, "warm", lambda _: None)  # It freezes the collector.
    session.use_home(home := Home(tmp_path))
    yield home
    access.use_policy(Policy())
