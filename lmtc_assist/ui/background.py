"""Work that outlasts a page view. It belongs to the server, so any tab can watch it."""

import gc
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from weakref import WeakSet

import streamlit as st

from lmtc_assist.project import Home, Project, UserError
from lmtc_assist.project.progress import OnProgress
from lmtc_assist.project.taxonomy.exploring import ROOT
from lmtc_assist.ui.streamlit_internals import ERROR_LOGGER
from lmtc_assist.ui.widgets import note, notice

Task = Callable[[OnProgress], object]

_FIRST_PAGE_SECONDS = 2


@dataclass(frozen=True)
class Outcome:
    """What a task returns to have `watch` say how it ended."""

    text: str
    kind: Literal["success", "info"] = "success"
    details: Sequence[str] = ()
    stays: bool = False
    """In the tab that started it, until that starts more. Else whichever tab is first, once."""

    def show(self) -> None:
        notice(self.kind, self.text, *self.details)


@dataclass(eq=False)
class Work:
    stage: str
    done: int = 0
    total: int | None = None
    finished: bool = False
    error: str | None = None
    outcome: Outcome | None = None

    def report(self, stage: str, done: int, total: int | None) -> None:
        self.stage, self.done, self.total = stage, done, total


_work: defaultdict[str, list[Work]] = defaultdict(list)
_warmed: WeakSet[Project] = WeakSet()


def start(topic: str, stage: str, task: Task) -> None:
    """Run a task on a thread. `watch(topic)` shows its progress and how it ended."""
    work = st.session_state[_started_here(topic)] = Work(stage)

    def run() -> None:
        try:
            if isinstance(result := task(work.report), Outcome):
                work.outcome = result
        except (UserError, OSError) as error:
            work.error = str(error)
        except Exception as error:
            logging.getLogger(ERROR_LOGGER).exception("Background work failed")
            work.error = f"{work.stage} failed with {type(error).__name__}; see the server's log."
        finally:
            work.finished = True

    _work[topic].append(work)
    threading.Thread(target=run, daemon=True).start()


def watch(topic: str) -> bool:
    """Show a topic's work, and draw the page again when some ends. Says whether any is running."""
    for work in [work for work in _work[topic] if work.finished]:
        with suppress(ValueError):  # Another tab may have shown it this instant.
            _work[topic].remove(work)
        if work.error:
            notice("error", work.error)
        elif work.outcome and not work.outcome.stays:
            work.outcome.show()
    if running := list(_work[topic]):
        _progress(running)
    elif (own := st.session_state.get(_started_here(topic))) and own.outcome and own.outcome.stays:
        own.outcome.show()
    return bool(running)


def _started_here(topic: str) -> str:
    return f"latest work on {topic}"


@st.fragment(run_every=0.5)
def _progress(running: list[Work]) -> None:
    if any(work.finished for work in running):
        st.rerun()
    for work in running:
        of = f" of {work.total:,}" if work.total else ""
        note(f"{work.stage}: {work.done:,}{of}" if work.done else f"{work.stage}…")
        st.progress(min(work.done / work.total, 1.0) if work.total else 0.0)


def warm(project: Project) -> None:
    """Build a project's indexes while the curator is still on the way to Review.

    The first page is drawn before that starts, since threads take turns at running Python.
    """
    if project not in _warmed:
        _warmed.add(project)
        timer = threading.Timer(_FIRST_PAGE_SECONDS, _build_indexes, [project])
        timer.daemon = True
        timer.start()


def read_ahead(home: Home) -> None:
    """Read the taxonomy of the project that is shown first, while the browser is starting."""

    def read() -> None:
        with suppress(UserError, OSError):  # Its first page meets the same error, and shows it.
            for name in home.names()[:1]:
                outline = home.open(name).explorer.outline()
                for concept in (ROOT, *outline.children(ROOT)):
                    outline.size(concept)

    threading.Thread(target=read, daemon=True).start()


def _build_indexes(project: Project) -> None:
    with suppress(UserError):  # The page that needs them meets the same error, and shows it.
        project.suggesting.load()
        project.explorer.outline()  # The first map would wait for it.
        project.explorer.tally()
        project.phrases.load()
    # Else every full collection walks the whole taxonomy, in the middle of someone's key press.
    gc.unfreeze()  # What was frozen before may be garbage by now.
    gc.collect()
    gc.freeze()
