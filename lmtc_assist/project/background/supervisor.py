"""The app's thread that starts queued jobs, publishes finished ones and keeps the schedule."""

import logging
import threading
from datetime import datetime

from lmtc_assist.errors import UserError
from lmtc_assist.project.home import Home
from lmtc_assist.project.project import Project

_POLL_SECONDS = 0.5


class Supervisor(threading.Thread):
    """Stopping it leaves the workers running."""

    def __init__(self, home: Home) -> None:
        super().__init__(name="supervisor", daemon=True)
        self._home = home
        self._stopped = threading.Event()
        self._errors: dict[str, str] = {}

    def run(self) -> None:
        while not self._stopped.wait(_POLL_SECONDS):
            self._home.close_idle()
            for name in self._home.with_work():
                try:
                    advance_jobs(self._home.peek(name), datetime.now().astimezone())
                    self._errors.pop(name, None)
                except Exception as error:  # One project's error must not stop the others.
                    plain = isinstance(error, UserError | OSError)
                    self._log_once(name, str(error) if plain else type(error).__name__)

    def stop(self) -> None:
        self._stopped.set()

    def _log_once(self, name: str, error: str) -> None:
        if self._errors.get(name) != error:
            logging.getLogger(__name__).warning("The jobs of %s are held up: %s", name, error)
        self._errors[name] = error


def advance_jobs(project: Project, local_time: datetime) -> None:
    """Queue a scheduled training, move the queue along, and load a newly active model."""
    plans = project.training.plans
    if plans.is_due(local_time):
        project.training.start(plans.schedule().recipe, plans.device())
    project.training.advance()
    project.suggesting.preload()
