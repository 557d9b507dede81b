"""Errors that a user can mend. Each prints as one clear message and never quotes a document."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_ROOM_IN_WORDS = re.compile(
    r"\d+ requested and \d+ written|Not enough free space.*|IO_E(NOSPC|DQUOT|FBIG)"
)
"""NumPy, and lxml under an Excel export, write through C and give no error number."""


class UserError(Exception):
    """A mistake in what the user asked for. Fronts show the message without a traceback."""


class InputError(UserError):
    """A file that cannot be read, with the place in it and the cause."""

    def __init__(self, source: str, cause: str, line: int | None = None) -> None:
        super().__init__(f"{source}, line {line}: {cause}" if line else f"{source}: {cause}")
        self.source = source
        self.cause = cause
        self.line = line


class UnknownConceptError(UserError):
    """A name that matches no concept of the taxonomy."""


class AmbiguousConceptError(UserError):
    """A name that matches several concepts equally well."""


class UnavailableError(UserError):
    """A package or a pretrained model that is not on this machine and cannot be downloaded."""


class StorageError(UserError):
    """A read or a write that the disk refused. It may succeed when tried again."""


def is_disk_full(error: BaseException) -> bool:
    number = error.errno if isinstance(error, OSError) else None
    return number in _NO_ROOM or bool(_NO_ROOM_IN_WORDS.fullmatch(str(error)))


@contextmanager
def needing_room(what: str | Path, advice: str = "Free some space.") -> Iterator[None]:
    """Name what a full disk kept from being written. The system's own error does not."""
    try:
        yield
    except Exception as error:
        if not is_disk_full(error):
            raise
        raise StorageError(f"{what} could not be written: the disk is full. {advice}") from error
