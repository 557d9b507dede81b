"""Bytes to text. charset-normalizer chooses the encoding."""

import io
import math
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO

from charset_normalizer import CharsetMatch, from_bytes
from charset_normalizer.utils import any_specified_encoding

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
_SAMPLE_BYTES = 2**23
_MOST_CHAOS = 0.2
_UNREADABLE = "it holds binary data, or text in a mixed or unknown encoding. Save it as UTF-8."


@contextmanager
def as_text(
    opener: Callable[[], AbstractContextManager[IO[bytes]]], name: str, language: str
) -> Iterator[io.TextIOWrapper]:
    """A file's text, with Unix line ends. `language` is the project's."""
    with opener() as stream:
        sample = bytearray(stream.read(_SAMPLE_BYTES))
        while sample[-1:] >= b"\x80" and (pair := stream.read(2)):  # Cut no character in two.
            sample += pair
    code = re.split("[-_]", language.lower())[0]
    own = next((page for page, codes in _CODE_PAGES.items() if code in codes.split()), _WESTERN)
    # Windows-1252 is often declared as one of these.
    if (declared := any_specified_encoding(sample)) not in (None, "ascii", "latin_1", "utf_8"):
        own = declared
    allowed = ["utf_8", "utf_16", own, _WESTERN] + ["utf_16_le", "utf_16_be"] * (0 in sample)
    found = from_bytes(sample, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    best = min(found, key=lambda m: (round(_chaos(m), 1), allowed.index(m.encoding)), default=None)
    if best is None or _chaos(best) >= _MOST_CHAOS:
        raise InputError(name, _UNREADABLE)
    try:
        with opener() as stream:
            yield io.TextIOWrapper(stream, best.encoding.replace("utf_8", "utf_8_sig"))
    except UnicodeDecodeError:
        raise InputError(name, _UNREADABLE) from None


def read_lines(stream: IO[bytes], name: str, language: str) -> list[str]:
    """The lines of a list that are not blank, without the spaces around them."""
    data = stream.read()
    with as_text(lambda: io.BytesIO(data), name, language) as text:
        return [line.strip() for line in text if line.strip()]


def _chaos(match: CharsetMatch) -> float:
    """The library finds text with many symbols chaotic, even where its encoding is certain."""
    return -1 if match.bom or (match.encoding == "utf_8" and 0 not in match.raw) else match.chaos
