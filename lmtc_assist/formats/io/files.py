"""The one way in for bytes: a file, decompressed and decoded within the limits."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from lmtc_assist.errors import InputError
from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.decoding import as_text
from lmtc_assist.formats.io.signatures import misnamed

COMPRESSED = (".gz", ".xz", ".bz2")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ": lzma.open,
    rb"BZh\d(1AY&SY|\x17rE8P\x90)": bz2.open,
}
_DAMAGE = (EOFError, OSError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
_HEAD_BYTES = 2**16
_EMPTY_CELLS = ',;\t|" \n'
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean(text: str) -> str:
    """A text with Unix line ends, and without the characters that SQLite cannot hold."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


@contextmanager
def within_memory(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        cause = "it needs more memory than is free. Split it into smaller files."
        raise InputError(name, cause) from None


def plain_path(name: str) -> PurePosixPath:
    """A file's name as it would be once decompressed."""
    path = PurePosixPath(clean(name))
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


@dataclass(frozen=True, slots=True)
class File:
    """A file on disk or in an archive, which can be opened any number of times."""

    name: str
    """For messages. A member's name includes its archive's."""
    path: PurePosixPath
    size: int
    opener: Callable[[], IO[bytes]]
    language: str = "en"
    """The project's, which tells the Windows code page that its text may be in."""
    report: Callable[[str, str], None] | None = field(default=None, compare=False)
    """Takes a kind of finding and its place, for what a reader leaves out."""
    as_shown: bool = False
    """Whether to leave out what a workbook hides or strikes out. A taxonomy is read whole."""

    @classmethod
    def at(cls, path: Path, name: str, language: str) -> "File":
        if not path.is_file():
            cause = "it is a folder, not a file" if path.is_dir() else "there is no such file"
            raise InputError(name, f"{cause}.")
        size = path.stat().st_size
        return cls(clean(name), plain_path(name), size, lambda: path.open("rb"), language)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(self.name, cause, line)

    def note(self, kind: str, place: str = "") -> None:
        if self.report:
            self.report(kind, f"{self.name} ({place})" if place else self.name)

    def check_size(self, size: int, limit: int) -> None:
        if size > limit:
            raise self.error(
                f"it holds more than {limit // limits.MB:,} MB once unpacked, "
                "which is the limit for this kind of file. Split it into smaller files."
            )

    def check_expansion(self, unpacked: int, packed: int) -> None:
        if unpacked > max(limits.SAMPLE_BYTES, limits.EXPANSION * packed):
            raise self.error(
                f"it unpacks to more than {limits.EXPANSION} times its size, which is the limit. "
                "Split it into smaller files."
            )

    @contextmanager
    def open(self, limit: int | None = None) -> Iterator[io.BufferedReader]:
        """The bytes, decompressed by what they are and not by what the file is called."""
        limit = limit or limits.FILE_BYTES
        self.check_size(self.size, limit)
        try:
            with ExitStack() as stack:
                stream = packed = stack.enter_context(self.opener())
                magic = stream.read(10)
                stream.seek(0)
                for pattern, decompress in _DECOMPRESSORS.items():
                    if re.match(pattern, magic):
                        stream = stack.enter_context(decompress(stream))
                yield io.BufferedReader(_Metered(stream, packed, self, limit), _HEAD_BYTES)
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or "it is damaged or incomplete"
            raise self.error(f"it cannot be read: {cause}.") from error

    def measure(self, limit: int | None = None) -> int:
        """The unpacked size. Unpacking alone refuses in seconds what parsing would in hours."""
        with self.open(limit) as stream:
            if not cast(_Metered, stream.raw).is_compressed:
                return self.size
            return sum(map(len, iter(partial(stream.read, limits.MB), b"")))

    @contextmanager
    def parsing(self, kind: str) -> Iterator[None]:
        """Parsers raise errors of every type on a damaged file, and may quote its text."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception:
            cause = misnamed(self.head(), kind)
            raise self.error(cause or f"it is not a valid {kind} file, or it is damaged.") from None

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(512)

    def read(self, limit: int) -> bytes:
        with self.open(limit) as stream:
            return stream.read()

    @contextmanager
    def open_text(self, limit: int | None = None) -> Iterator[io.TextIOWrapper]:
        """The text, with Unix line ends."""
        with as_text(partial(self.open, limit), self.name, self.language) as text:
            yield text

    def start(self) -> str:
        """Enough of the text to tell its format by."""
        with self.open_text() as stream:
            return stream.read(_HEAD_BYTES)

    def text(self, limit: int) -> str:
        with self.open_text(limit) as stream:
            return stream.read()

    def lines(self) -> Iterator[str]:
        with self.open_text() as stream:
            blank = cells = 0
            read_line = partial(stream.readline, limits.LINE_CHARACTERS + 1)
            for number, line in enumerate(iter(read_line, ""), 1):
                if len(line) > limits.LINE_CHARACTERS:
                    cause = f"the line is longer than {limits.LINE_CHARACTERS:,} characters."
                    raise self.error(cause, number)
                is_blank = not line.lstrip(_EMPTY_CELLS) or line.isspace()
                blank, cells = (blank + 1, cells + len(line)) if is_blank else (0, 0)
                if blank > limits.BLANK_LINES or cells > limits.BLANK_CELLS:
                    raise self.error(limits.TOO_BLANK, number)
                yield line


class _Metered(io.RawIOBase):
    """Counts bytes as they come, since a compressed file does not declare its size."""

    def __init__(self, stream: IO[bytes], packed: IO[bytes], file: File, limit: int) -> None:
        self._stream, self._packed, self._file, self._limit = stream, packed, file, limit
        self.is_compressed = stream is not packed
        self._count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._count += len(data)
        self._file.check_size(self._count, self._limit)
        if self.is_compressed and self._count > limits.SAMPLE_BYTES:
            self._judge_by_start()
        buffer[: len(data)] = data
        return len(data)

    def _judge_by_start(self) -> None:
        """Unpacking all that the limit allows takes minutes in xz or bzip2."""
        consumed = self._packed.tell()
        self._file.check_expansion(self._count, consumed)
        expected = self._count * self._file.size // consumed
        # The rest may pack less well. That doubt shrinks as more is seen.
        if expected > self._limit * (1 + limits.SAMPLE_BYTES / self._count):
            raise self._file.error(
                f"it would unpack to about {expected // limits.MB:,} MB, and the limit for this "
                f"kind of file is {self._limit // limits.MB:,} MB. Split it into smaller files."
            )
