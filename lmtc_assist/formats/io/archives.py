"""The files of a folder, a zip or a tar."""

import io
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import COMPRESSED, File, clean, plain_path
from lmtc_assist.formats.io.signatures import misnamed

ARCHIVES = (".zip", ".tar", ".tgz")

_Entry = tuple[str, int, Callable[[], Any]]

_OFFICE = (".docx", ".xlsx", ".xlsm", ".odt", ".ods", ".doc", ".xls")
_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini"}
_TAR_FILE_HEADER = b"0" + bytes(100) + b"ustar"
_ZIP64_END = b"PK\6\6"
_ZIP_TAIL_BYTES = 2**17
_NAMED_IN_UTF8 = 0x800


def files_below(folder: Path, language: str) -> dict[File, Path]:
    """A folder's visible files under their relative names, sorted."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    visible = sorted(name for name in names if not _is_hidden(PurePosixPath(name)))
    return {File.at(folder / name, name, language): folder / name for name in visible}


def is_archive(file: File) -> bool:
    if file.suffix in _OFFICE:
        return False
    head = file.head()
    return file.suffix in ARCHIVES or head[:4] == b"PK\3\4" or head[257:263] == b"ustar\0"


def unpack(file: File, stack: ExitStack) -> list[File]:
    """The visible files of an archive, sorted. They can be read until `stack` closes."""
    count = unpacked = 0

    def grow(files: int, size: int) -> None:
        """The limits hold for the whole, or many small archives in one would pass them."""
        nonlocal count, unpacked
        count, unpacked = count + files, unpacked + size
        _check_count(file, count)
        file.check_size(unpacked, limits.FILE_BYTES)
        file.check_expansion(unpacked, file.size)

    def members(archive: File, depth: int) -> Iterator[File]:
        if depth > limits.ARCHIVE_DEPTH:
            cause = f"archives are nested more than {limits.ARCHIVE_DEPTH} deep. Unpack it."
            raise archive.error(cause)
        entries = _entries(archive, stack)
        if any(name == "[Content_Types].xml" for name, _, _ in entries):
            cause = "it is an Office file. Of those, only .docx and .xlsx are read, by those names."
            raise archive.error(cause)
        grow(len(entries), sum(size for _, size, _ in entries))
        for name, size, opener in entries:
            shown = f"{archive.name}: {clean(name)}"
            member = File(shown, plain_path(name), size, opener, file.language)
            if _is_hidden(member.path):
                continue
            if member.suffix in ARCHIVES:
                grow(-1, -size)  # Its own members take its place.
                yield from members(member, depth + 1)
                continue
            if name.lower().endswith(COMPRESSED):
                grow(0, member.measure() - size)
            yield member

    return list(members(file, 1))


def open_zip(file: File, stream: IO[bytes]) -> zipfile.ZipFile:
    """A zip, once its count of files is known to fit: listing millions takes gigabytes."""
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - _ZIP_TAIL_BYTES))
    _, found, end = stream.read().rpartition(_ZIP64_END)
    if found and int.from_bytes(end[:8], "little") == 44:  # Its own length: no chance match.
        _check_count(file, int.from_bytes(end[28:36], "little"))
    try:
        return zipfile.ZipFile(stream)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile from error


def _entries(file: File, stack: ExitStack) -> list[_Entry]:
    with file.open() as stream:
        # Members are read out of order, which a compressed stream would make quadratic.
        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        is_zip, headers = stream.peek().startswith(b"PK"), 0
        while chunk := stream.read(limits.MB):
            copy.write(chunk)
            if not is_zip:  # A tar has no index, and parsing a million headers takes a minute.
                _check_count(file, headers := headers + chunk.count(_TAR_FILE_HEADER))
        copy.seek(0)
        if not is_zip and not _begins_tar(copy.read(tarfile.BLOCKSIZE)):
            _refuse_misnamed(file)
        copy.seek(0)
        entries = _zip_entries(file, copy) if is_zip else _tar_entries(copy)
        return sorted(entries, key=lambda entry: entry[0])


def _begins_tar(block: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(block, "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def _refuse_misnamed(file: File) -> None:
    with file.opener() as stream:
        if cause := misnamed(stream.read(512), "zip" if file.suffix == ".zip" else "tar"):
            raise file.error(cause)


def _zip_entries(file: File, stream: IO[bytes]) -> Iterator[_Entry]:
    def open_member(info: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(info)
        except RuntimeError as error:
            cause = "it is encrypted, or packed by an unusual method. Unpack it first."
            raise file.error(cause) from error

    archive = open_zip(file, stream)
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        if not info.flag_bits & _NAMED_IN_UTF8:
            with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so.
                name = name.encode("cp437").decode()
        if not name.endswith("/"):
            yield name, info.file_size, partial(open_member, info)


def _tar_entries(stream: IO[bytes]) -> Iterator[_Entry]:
    archive = tarfile.TarFile(fileobj=stream)
    for info in archive:
        if info.isfile():
            yield info.name, info.size, partial(archive.extractfile, info)


def _check_count(file: File, count: int) -> None:
    if count > limits.ARCHIVE_MEMBERS:
        raise file.error(f"it holds more than {limits.ARCHIVE_MEMBERS:,} files. Split it.")


def _is_hidden(path: PurePosixPath) -> bool:
    """Whether a relative path is one that an operating system or Office left behind."""
    return any(
        (part.startswith((".", "~$")) and part != "..") or part.lower() in _SYSTEM_NAMES
        for part in path.parts
    )
