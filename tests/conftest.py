import gc
import os
from pathlib import Path

import pytest

from lmtc_assist.project.downloads import PUBLISHED
from lmtc_assist.resources import BASE
from lmtc_assist.threads import sleep_when_idle

sleep_when_idle()
gc.set_threshold(50_000)  # Else a fifth of a test with a real taxonomy goes to collecting.
# No test, and no process that one starts, may ask a real publisher. This is no address at all.
os.environ.update({published.variable: "none" for published in PUBLISHED.values()})


@pytest.fixture(scope="session")
def real_data():
    """The folder of public corpora; see docs/figures.md for its layout."""
    folder = Path(os.environ.get("LMTC_DATA", BASE.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public corpora are absent: set LMTC_DATA to their folder")
    return folder


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")
