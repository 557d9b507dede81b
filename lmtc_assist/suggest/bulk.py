"""Rank a stream of documents on several cores."""

from collections.abc import Callable, Iterable, Iterator

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.forking import forked_map
from lmtc_assist.suggest.engine import Suggestion

Rank = Callable[[list[Document]], list[list[Suggestion]]]
Ranked = Iterator[tuple[Document, list[Suggestion]]]

_BATCH = 64


def rank_all(rank: Rank, documents: Iterable[Document], processes: int = 1) -> Ranked:
    """Each document with its suggestions, in order. See `forked_map` before giving `processes`."""
    for batch, found in forked_map(rank, _batches(documents), processes * (processes > 1)):
        yield from zip(batch, found, strict=True)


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
