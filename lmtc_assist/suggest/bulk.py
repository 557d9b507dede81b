"""Rank a stream of documents on several cores."""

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

from threadpoolctl import threadpool_limits

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.suggest.engine import Suggestion

Rank = Callable[[list[Document]], list[list[Suggestion]]]
Ranked = Iterator[tuple[Document, list[Suggestion]]]

_BATCH = 64
_rank: Rank


def rank_all(rank: Rank, documents: Iterable[Document], processes: int = 1) -> Ranked:
    """Each document with its suggestions, in order.

    Further processes are forked, so that they share the indexes. That is safe only on Linux, and
    only in a program whose other threads take none of the engine's locks: never in the server.
    """
    batches = _batches(documents)
    forking = processes > 1 and sys.platform == "linux"
    # The first batch also loads what is loaded on demand, once for all the processes.
    for batch in islice(batches, 1 if forking else None):
        yield from zip(batch, rank(batch), strict=True)
    if forking:
        try:
            yield from _forked(rank, batches, processes)
        except BrokenProcessPool:
            raise UserError("A process was ended, perhaps for memory. Try fewer.") from None


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """The first is one document. Those before a bad record are not lost."""
    batch: list[Document] = []
    try:
        for number, document in enumerate(documents):
            batch.append(document)
            if number % _BATCH == 0:
                yield batch
                batch = []
    except UserError:
        yield batch
        raise
    if batch:
        yield batch


def _forked(rank: Rank, batches: Iterator[list[Document]], processes: int) -> Ranked:
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _begin, (rank,))
    begun: deque[tuple[list[Document], Future]] = deque()
    try:
        refused = None
        try:
            for batch in batches:
                begun.append((batch, pool.submit(_work, batch)))
                if len(begun) == 2 * processes:
                    yield from _ranked(*begun.popleft())
        except UserError as error:  # What came before a bad record is still answered.
            refused = error
        while begun:
            yield from _ranked(*begun.popleft())
        if refused:
            raise refused
    finally:
        pool.shutdown(cancel_futures=True)


def _ranked(batch: list[Document], result: Future) -> Ranked:
    return zip(batch, result.result(), strict=True)


def _begin(rank: Rank) -> None:
    global _rank
    _rank = rank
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


def _work(batch: list[Document]) -> list[list[Suggestion]]:
    return _rank(batch)
