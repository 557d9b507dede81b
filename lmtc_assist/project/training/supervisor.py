"""The app's thread that starts queued jobs, publishes finished ones and keeps the schedule."""

import logging
import threading
from datetime import datetime

from lmtc_assist.errors import UserError
from lmtc_assist.project.home import Home
from lmtc_assist.project.project import Project
from lmtc_assist.project.training import plans as plans

_LOOK_SECONDS = 0.5


class Supervisor(threading.Thread):
    """Stopping it leaves the workers running."""

    def __init__(self, home: Home) -> None:
        super().__init__(name="supervisor", daemon=True)
        self._home = home
        self._stopped = threading.Event()
        self._troubles: dict[str, str] = {}

    def run(self) -> None:
        while not self._stopped.wait(_LOOK_SECONDS):
            self._home.close_idle()
            for name in self._home.with_work():
                try:
                    tend(self._home.peek(name), datetime.now().astimezone())
                    self._troubles.pop(name, None)
                except Exception as error:  # One project's trouble must not stop the others.
                    plain = isinstance(error, UserError | OSError)
                    self._complain(name, str(error) if plain else type(error).__name__)

    def stop(self) -> None:
        self._stopped.set()

    def _complain(self, name: str, trouble: str) -> None:
        if self._troubles.get(name) != trouble:
            logging.getLogger(__name__).warning("The jobs of %s are held up: %s", name, trouble)
        self._troubles[name] = trouble


def tend(project: Project, local_time: datetime) -> None:
    if plans.is_due(project.data, local_time):
        project.training.start(plans.schedule(project.data).recipe)
    project.training.advance()
    project.suggesting.preload()
