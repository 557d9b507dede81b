"""Bytes to text. charset-normalizer chooses the encoding of whatever is not plain UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any, cast

from lmtc_assist.errors import InputError

_WESTERN = "cp1252"
_CODE_PAGES = {
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "cp1250": "bs cs hr hu pl ro sk sl sq",
    "cp1251": "be bg kk ky mk mn ru sr uk",
    "cp1253": "el",
    "cp1254": "az tr",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "gb18030": "zh",
}
_BLOCK = 2**16
_TELLING = re.compile(rb".{0,20}(?:[\x80-\xff].{0,20})+")


@contextmanager
def as_text(stream: IO[bytes], name: str, language: str) -> Iterator[io.TextIOWrapper]:
    """A stream's text, with Unix line ends. `language` is the project's."""
    try:
        yield io.TextIOWrapper(cast(IO[bytes], _Blocks(_in_utf8(stream, language))), "utf-8-sig")
    except UnicodeDecodeError:
        cause = "it holds binary data, or text in a mixed or unknown encoding. Save it as UTF-8."
        raise InputError(name, cause) from None


def read_lines(stream: IO[bytes], name: str, language: str) -> list[str]:
    """The lines of a list that are not blank, without the spaces around them."""
    with as_text(stream, name, language) as text:
        return [line.strip() for line in text if line.strip()]


def _choose_encoding(block: bytes, is_wide: bool, head: bytes, language: str) -> str:
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import any_specified_encoding

    code = re.split("[-_]", language.lower())[0]
    own = next((page for page, codes in _CODE_PAGES.items() if code in codes.split()), _WESTERN)
    declared = any_specified_encoding(head) if head.lstrip().startswith(b"<") else None
    # Windows-1252 is often declared as one of these.
    own = declared if declared and declared not in ("ascii", "latin_1", "utf_8") else own
    if is_wide or block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        sample, allowed = block, ["utf_16", "utf_16_le", "utf_16_be"]
    else:  # The library judges a few excerpts, which in a table might hold only ids and codes.
        sample, allowed = b"\n".join(_TELLING.findall(block)), [own, _WESTERN]
    found = from_bytes(sample, cp_isolation=allowed, preemptive_behaviour=False)
    best = min(found, key=lambda m: (round(m.chaos, 1), m.encoding != own), default=None)
    if best is None:
        raise UnicodeDecodeError(own, b"", 0, 0, "no encoding fits")
    return best.encoding


def _in_utf8(stream: IO[bytes], language: str) -> Iterator[bytes]:
    """The first block that is more than ASCII settles the encoding, however late it comes."""
    head = b""
    while block := stream.read(_BLOCK):
        head = head or block
        is_wide = 0 in block and block.count(0) > 1 + len(block) // 1000  # Not a stray NUL.
        if block.isascii() and not is_wide:
            yield block
            continue
        if not is_wide:
            block += stream.readline(_BLOCK)
        rest = chain([block], iter(lambda: stream.read(_BLOCK), b""))
        if not is_wide and _is_utf8(block):
            yield from rest
        else:
            texts = codecs.iterdecode(rest, _choose_encoding(block, is_wide, head, language))
            yield from map(str.encode, texts)


def _is_utf8(block: bytes) -> bool:
    """Or nearly so: a code page would accept a stray byte, and garble all the other letters."""
    stray = len(block) - len(block.decode(errors="ignore").encode())
    return not stray or 2 * stray < len(block) - len(block.decode("ascii", "ignore"))


class _Blocks(io.BufferedIOBase):
    """What `TextIOWrapper` needs of a stream. It takes blocks of any size."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        return next(self._blocks, b"")

    def read(self, size: Any = -1) -> bytes:
        return b"".join(self._blocks)
