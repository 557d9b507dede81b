"""Start a worker, tell whether it lives, and stop it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from lmtc_assist.errors import InputError, UserError
from lmtc_assist.jobs.folder import DISK_FULL, JobFolder, Outcome, read_json, write_json
from lmtc_assist.jobs.recipes import read_toml

LOCAL = ("{python}", "-P", "-m", "lmtc_assist.jobs", "{job}")

_SILENCE_SECONDS = 120
_KILLED = (-9, 137)
_CREATE_NEW_PROCESS_GROUP, _CREATE_NO_WINDOW = 0x200, 0x8000000
_children: dict[Path, subprocess.Popen[bytes]] = {}


def configured_command() -> Sequence[str]:
    """The user's own launch command. It is never in a project, which may come from anyone."""
    named = os.environ.get("LMTC_LAUNCH")
    path = Path(named) if named else Path.home() / ".config" / "lmtc-assist" / "launch.toml"
    if not named and not path.exists():
        return LOCAL
    command = read_toml(path).get("command")
    if not isinstance(command, list) or not all(isinstance(word, str) for word in command):
        raise InputError(str(path), "command must be a list of strings")
    return checked(command)


def checked(command: Sequence[str]) -> Sequence[str]:
    if not any("{job}" in word for word in command):
        raise UserError(
            "A launch command must name the job's folder as {job}, as in: " + " ".join(LOCAL)
        )
    return command


def launch(job: JobFolder, command: Sequence[str]) -> None:
    words = [w.replace("{python}", sys.executable).replace("{job}", str(job.path)) for w in command]
    # Else torchrun opens a TCP store on every interface even when told to meet in a file.
    env = {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1", **os.environ}
    with job.log.open("ab") as log:
        try:
            child = subprocess.Popen(
                words, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **apart()
            )
        except OSError as error:
            raise UserError(f"{words[0]} could not be started: {error.strerror}.") from error
    _children[job.path] = child
    with suppress(OSError):  # On a full disk, the worker will say so itself.
        write_json(job.launched, identity(child.pid))


def apart() -> dict[str, Any]:
    """Options for `Popen` that let a process outlive Ctrl-C in the app's terminal."""
    if sys.platform == "win32":
        # Closing a console ends all its processes, so this one gets a hidden one of its own.
        return {"creationflags": _CREATE_NEW_PROCESS_GROUP | _CREATE_NO_WINDOW}
    # A session would do too, but Linux shares the CPU evenly between those, whatever the priority.
    return {"process_group": 0}


def identity(pid: int) -> dict[str, Any]:
    return {"host": socket.gethostname(), "pid": pid}


def is_alive(job: JobFolder) -> bool:
    """A process on this machine is asked after. One on another must keep up its heartbeat."""
    child = _children.get(job.path)
    if (child and child.poll() is None) or _processes(job):
        return True
    return job.outcome() is None and any(
        (record := read_json(path))
        and record["host"] != socket.gethostname()
        and time.time() - path.stat().st_mtime < _SILENCE_SECONDS
        for path in (job.launched, job.progress)
    )


def kill(job: JobFolder) -> None:
    for process in _processes(job):
        with suppress(psutil.Error):
            for member in (*process.children(recursive=True), process):
                with suppress(psutil.Error):
                    member.kill()


def post_mortem(job: JobFolder) -> Outcome:
    """Why a worker that left no outcome has gone."""
    child = _children.pop(job.path, None)
    if job.no_room.exists():
        return DISK_FULL
    code = child.returncode if child else None
    if code in _KILLED:
        cause = "was killed, perhaps because the machine ran out of memory"
    elif code is None:
        cause = "stopped without a word: it was killed, or its machine went down"
    else:
        cause = f"ended with status {code} before it had finished; see worker.log"
    return Outcome("failed", f"The training process {cause}.")


def _processes(job: JobFolder) -> list[psutil.Process]:
    """The launch command and the first worker, if they run on this machine."""
    found = []
    for record in map(read_json, (job.launched, job.progress)):
        if record.get("host") == socket.gethostname():
            with suppress(psutil.Error):
                process = psutil.Process(record["pid"])
                # Ids are reused, and a copy of a project names the original's worker.
                if any(str(job.path) in word for word in process.cmdline()):
                    found.append(process)
    return found
