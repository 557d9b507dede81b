"""Share work between forked processes, which inherit the indexes instead of copying them."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from lmtc_assist.errors import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")

_inherited: Callable[[Any], Any]


def forked_map(
    work: Callable[[Item], Result], items: Iterable[Item], processes: int
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in order. With no `processes`, or off Linux, none is forked.

    Forking is safe only in a program whose other threads take none of the locks that `work`
    takes: never in the server.
    """
    items, forking = iter(items), processes > 0 and sys.platform == "linux"
    # The first item also loads what is loaded on demand, once for all the processes.
    for item in islice(items, 1 if forking else None):
        yield item, work(item)
    if forking:
        try:
            yield from _forked(work, items, processes)
        except BrokenProcessPool:
            ended = "A process was ended, perhaps for memory. OMP_NUM_THREADS=1 keeps to one."
            raise UserError(ended) from None


def _forked(
    work: Callable[[Item], Result], items: Iterator[Item], processes: int
) -> Iterator[tuple[Item, Result]]:
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _begin, (work,))
    begun: deque[tuple[Item, Future]] = deque()
    try:
        refused = None
        try:
            for item in items:
                begun.append((item, pool.submit(_work, item)))
                if len(begun) == 2 * processes:
                    yield _ended(*begun.popleft())
        except UserError as error:  # What came before a bad item is still answered.
            refused = error
        while begun:
            yield _ended(*begun.popleft())
        if refused:
            raise refused
    finally:
        pool.shutdown(cancel_futures=True)


def _ended(item: Item, result: Future) -> tuple[Item, Any]:
    return item, result.result()


def _begin(work: Callable[[Any], Any]) -> None:
    global _inherited
    _inherited = work
    gc.freeze()  # A collection would touch, and so copy, every page of the shared indexes.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # OpenMP's threads are not forked, and a second one would be waited for for ever.
    threadpool_limits(1)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    os.environ["OMP_NUM_THREADS"] = "1"  # For a torch that only this process comes to need.
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(item: Any) -> Any:
    return _inherited(item)
