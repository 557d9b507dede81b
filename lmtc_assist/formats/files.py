"""The one way in for bytes: compression, archives, encodings and their limits."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from lmtc_assist.errors import InputError
from lmtc_assist.formats import limits

COMPRESSED = (".gz", ".xz", ".bz2")
ARCHIVES = (".zip", ".tar", ".tgz")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ": lzma.open,
    rb"BZh\d1AY&SY": bz2.open,
}
_DAMAGE = (EOFError, OSError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini"}
_HEAD_BYTES = 2**16
_SURROGATE = re.compile("[\ud800-\udfff]")


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def _declared_encoding(head: bytes) -> str | None:
    """The encoding that an XML or HTML file names, unless it is one that is often misnamed."""
    found = re.search(rb"<(?:\?xml|meta)[^<>]*(?:encoding|charset)=[\"']?([\w-]+)", head[:1024])
    with suppress(LookupError, UnicodeError):
        if found and b"<a".decode(name := codecs.lookup(found[1].decode()).name) == "<a":
            return None if name in ("ascii", "iso8859-1", "utf-8", "idna") else name
    return None


def clean(text: str) -> str:
    """A text with Unix line ends, and without the characters that SQLite cannot hold."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def is_hidden(path: PurePosixPath) -> bool:
    """Whether a relative path is one that an operating system or Office left behind."""
    return any(
        (part.startswith((".", "~$")) and part != "..") or part.lower() in _SYSTEM_NAMES
        for part in path.parts
    )


@contextmanager
def within_memory(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        cause = "it needs more memory than is free. Split it into smaller files."
        raise InputError(name, cause) from None


def files_below(folder: Path) -> list[str]:
    """The relative names of a folder's visible files, sorted."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if not is_hidden(PurePosixPath(name)))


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

    @classmethod
    def at(cls, path: Path, name: str) -> "File":
        if not path.is_file():
            cause = "it is a folder, not a file" if path.is_dir() else "there is no such file"
            raise InputError(name, f"{cause}.")
        return cls(clean(name), plain_path(name), path.stat().st_size, lambda: path.open("rb"))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(self.name, cause, line)

    def check_size(self, size: int, limit: int) -> None:
        if size > limit:
            raise self.error(
                f"it holds more than {limit // limits.MB:,} MB once unpacked, "
                "which is the limit for this kind of file. Split it into smaller files."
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
                yield io.BufferedReader(
                    _Metered(stream, self, limit, stream is not packed), _HEAD_BYTES
                )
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
            raise self.error(f"it is not a valid {kind} file, or it is damaged.") from None

    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(512)

    def read(self, limit: int) -> bytes:
        with self.open(limit) as stream:
            return stream.read()

    @contextmanager
    def open_text(self, limit: int | None = None) -> Iterator[io.TextIOWrapper]:
        """UTF-8, UTF-16 or Windows-1252 text, with Unix line ends."""
        with self.open(limit) as stream:
            head = stream.peek()
            encoding: str = json.detect_encoding(head)
            if encoding.endswith(("-be", "-le")) and head.count(0) < len(head) // 4:
                encoding = "utf-8"  # With no byte-order mark, one NUL does not make it UTF-16.
            sample = head.decode(encoding, "replace")
            if sample.count("\0") > 1 + len(sample) // 1000:
                raise self.error("it holds binary data, not text.")
            invalid = sample[:-1].count("\ufffd")
            beyond_ascii = len(sample) - len(sample.encode("ascii", "ignore"))
            if encoding == "utf-8" and b"\xef\xbf\xbd" not in head and 2 * invalid > beyond_ascii:
                # Outright, since some pairs of Windows-1252 letters are also valid UTF-8.
                encoding = _declared_encoding(head) or "cp1252"
            errors = "windows-1252" if encoding.startswith("utf-8") else "replace"
            yield io.TextIOWrapper(stream, encoding, errors)

    def text(self, limit: int) -> str:
        with self.open_text(limit) as stream:
            return stream.read()

    def lines(self) -> Iterator[str]:
        with self.open_text() as stream:
            blank = 0
            read_line = partial(stream.readline, limits.LINE_CHARACTERS + 1)
            for number, line in enumerate(iter(read_line, ""), 1):
                if len(line) > limits.LINE_CHARACTERS:
                    cause = f"the line is longer than {limits.LINE_CHARACTERS:,} characters."
                    raise self.error(cause, number)
                blank = blank + 1 if line.isspace() else 0
                if blank > limits.BLANK_LINES:
                    raise self.error(f"more than {limits.BLANK_LINES:,} lines are blank.", number)
                yield line

    def is_archive(self) -> bool:
        if self.suffix in (".docx", ".xlsx", ".xlsm", ".odt", ".ods", ".doc", ".xls"):
            return False
        head = self.head()
        return self.suffix in ARCHIVES or head[:4] == b"PK\3\4" or head[257:263] == b"ustar\0"


class _Metered(io.RawIOBase):
    """Counts bytes as they come, since a compressed file does not declare its size."""

    def __init__(self, stream: IO[bytes], file: File, limit: int, is_compressed: bool) -> None:
        self._stream, self._file, self._limit = stream, file, limit
        self.is_compressed = is_compressed
        self._count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._count += len(data)
        self._file.check_size(self._count, self._limit)
        buffer[: len(data)] = data
        return len(data)


def unpack(file: File, stack: ExitStack, depth: int = 1) -> list[File]:
    """The visible files of an archive, sorted. They can be read until `stack` closes."""
    if depth > limits.ARCHIVE_DEPTH:
        raise file.error(f"archives are nested more than {limits.ARCHIVE_DEPTH} deep. Unpack it.")
    file.measure()
    # Members are read out of order, which a compressed stream would make quadratic.
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with file.open() as stream:
        is_zip = stream.peek().startswith(b"PK")
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        entries = list(
            islice(
                _zip_entries(file, copy) if is_zip else _tar_entries(copy),
                limits.ARCHIVE_MEMBERS + 1,
            )
        )
    if len(entries) > limits.ARCHIVE_MEMBERS:
        raise file.error(f"it holds more than {limits.ARCHIVE_MEMBERS:,} files. Split it.")
    file.check_size(sum(size for _, size, _ in entries), limits.FILE_BYTES)
    members, unpacked = [], 0
    for name, size, opener in sorted(entries, key=lambda entry: entry[0]):
        member = File(f"{file.name}: {clean(name)}", plain_path(name), size, opener)
        if is_hidden(member.path):
            continue
        inner = unpack(member, stack, depth + 1) if member.suffix in ARCHIVES else [member]
        unpacked += sum(
            m.measure() if m.name.lower().endswith(COMPRESSED) else m.size for m in inner
        )
        file.check_size(unpacked, limits.FILE_BYTES)
        members += inner
    return members


_Entry = tuple[str, int, Callable[[], Any]]


def _zip_entries(file: File, stream: IO[bytes]) -> Iterator[_Entry]:
    def open_member(info: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(info)
        except RuntimeError as error:
            cause = "it is encrypted, or packed by an unusual method. Unpack it first."
            raise file.error(cause) from error

    try:
        archive = zipfile.ZipFile(stream)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile from error
    for info in archive.infolist():
        if not info.filename.endswith(("/", "\\")):
            yield info.filename.replace("\\", "/"), info.file_size, partial(open_member, info)


def _tar_entries(stream: IO[bytes]) -> Iterator[_Entry]:
    archive = tarfile.TarFile(fileobj=stream)
    for info in archive:
        if info.isfile():
            yield info.name, info.size, partial(archive.extractfile, info)
