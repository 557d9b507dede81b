"""What is asked of macOS and Windows. Whether they then comply cannot be tested on Linux."""

import os
import stat
import sys
from types import SimpleNamespace

import pytest

from lmtc_assist import scratch, threads
from lmtc_assist.cli import training
from lmtc_assist.jobs import launching


def pretend(monkeypatch, module, platform):
    monkeypatch.setattr(module, "sys", SimpleNamespace(**vars(sys) | {"platform": platform}))


@pytest.mark.parametrize(
    ("platform", "given", "expected"),
    [("darwin", None, "1"), ("darwin", "4", "4"), ("linux", None, None)],
)
def test_openmp_has_one_thread_on_macos(monkeypatch, platform, given, expected):
    pretend(monkeypatch, threads, platform)
    monkeypatch.setattr(os, "environ", {"OMP_NUM_THREADS": given} if given else {})
    threads.avoid_openmp_clash()
    assert os.environ.get("OMP_NUM_THREADS") == expected
    assert expected != "1" or threads.usable_cores() == 1


@pytest.mark.parametrize(
    ("platform", "options"),
    [("win32", {"creationflags": 0x08000200}), ("darwin", {"process_group": 0})],
)
def test_a_job_is_kept_apart_from_the_console(monkeypatch, platform, options):
    pretend(monkeypatch, launching, platform)
    assert launching.apart() == options


@pytest.mark.parametrize(
    ("platform", "typed", "words"),
    [
        ("win32", r'C:\py.exe "\\box\My Files\" {job}', [r"C:\py.exe", "\\\\box\\My Files\\"]),
        ("linux", r"my\ python 'a b' #1 {job}", ["my python", "a b", "#1"]),
    ],
)
def test_launch_keeps_backslashes_on_windows(monkeypatch, platform, typed, words):
    pretend(monkeypatch, training, platform)
    assert training._split(None, None, typed) == [*words, "{job}"]


@pytest.mark.parametrize("platform", ["win32", "linux"])
def test_a_scratch_folder_is_made_as_any_other_on_windows(monkeypatch, tmp_path, platform):
    pretend(monkeypatch, scratch, platform)
    (plain := tmp_path / "plain").mkdir()
    expected = stat.S_IMODE(plain.stat().st_mode) if platform == "win32" else 0o700
    with scratch.ScratchFolder(tmp_path) as folder:
        assert {stat.S_IMODE(path.stat().st_mode) for path in (folder, folder.parent)} == {expected}
