import pytest

from tests.jobs.trained import trained_project


@pytest.fixture
def project(tmp_path_factory, tmp_path):
    with trained_project(tmp_path_factory, tmp_path / "legal") as opened:
        yield opened
