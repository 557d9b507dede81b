"""Run an audit in a process of its own, which ends with the one that started it.

Training a tree silences the whole process and holds its processor, which a server cannot afford.
The audit tells its progress as lines of JSON on standard output.
"""

import json
import os
import subprocess
import sys
import threading
import traceback
from contextlib import suppress

from lmtc_assist.errors import UserError
from lmtc_assist.project.insights.auditing import AuditRun
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.project.project import Project

_POLL_SECONDS = 0.2
_NICENESS = 10


def audit_in_subprocess(
    project: Project, progress: OnProgress, stop: threading.Event
) -> AuditRun | None:
    """As `project.audit.run`. Returns None if `stop` was set before it ended."""
    project.data.store.check_writable()
    command = [sys.executable, "-P", "-m", __name__, str(project.folder)]
    pipe, failure = subprocess.PIPE, None
    # In a group of its own, Ctrl-C in the server's terminal gives no second traceback.
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, process_group=0) as child:
        threading.Thread(target=_kill_when, args=[stop, child], daemon=True).start()
        for line in child.stdout or ():
            with suppress(ValueError):  # A library's own output.
                match json.loads(line):
                    case ["progress", stage, done, total]:
                        progress(stage, done, total)
                    case ["failed", message]:
                        failure = message
        child.wait()
    if failure:
        raise UserError(failure)
    if child.returncode == 0:
        return project.audit.latest()
    if stop.is_set():
        return None
    raise UserError(
        "The audit's process was ended, perhaps because the machine ran out of memory. "
        "What it had found is kept, and it can be resumed."
    )


def _kill_when(stop: threading.Event, child: subprocess.Popen[str]) -> None:
    while child.poll() is None:
        if stop.wait(_POLL_SECONDS):
            child.kill()
            return


def _tell(*message: object) -> None:
    print(f"\n{json.dumps(message)}", flush=True)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # Returns once the parent's end of the pipe is closed.
    os._exit(1)


def _main(folder: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if os.name == "posix":
        os.nice(_NICENESS)
    try:
        with Project(folder) as project:
            project.audit.run(progress=lambda *report: _tell("progress", *report))
    except (UserError, OSError) as error:
        _tell("failed", str(error))
    except Exception as error:  # Its message might quote a document.
        traceback.print_tb(error.__traceback__)
        _tell("failed", f"The audit failed with {type(error).__name__}; see the server's log.")


if __name__ == "__main__":
    _main(sys.argv[1])
