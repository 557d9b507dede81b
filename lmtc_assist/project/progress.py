"""How a long call tells how far it has come."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

OnProgress = Callable[[str, int, int | None], None]
"""Takes what is being done, how many items are done, and of how many if that is known."""

_Item = TypeVar("_Item")


def no_progress(_stage: str, _done: int, _total: int | None) -> None:
    pass


def counting(
    items: Iterable[_Item], stage: str, total: int | None, progress: OnProgress
) -> Iterator[_Item]:
    for count, item in enumerate(items, 1):
        progress(stage, count, total)
        yield item
