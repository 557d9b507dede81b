"""Which encoding a text is in: UTF-8, UTF-16, Windows-1252, or the one that it declares."""

import codecs
import io
import json
import re
from contextlib import suppress
from typing import Any


def find_encoding(head: bytes) -> str | None:
    """The encoding of a text that starts so, or None for binary data."""
    encoding: str = json.detect_encoding(head)
    if encoding.endswith(("-be", "-le")) and head.count(0) < len(head) // 4:
        encoding = "utf-8"  # With no byte-order mark, one NUL does not make it UTF-16.
    sample = head.decode(encoding, "replace")
    if sample.count("\0") > 1 + len(sample) // 1000:
        return None
    invalid = sample[:-1].count("\ufffd")
    beyond_ascii = len(sample) - len(sample.encode("ascii", "ignore"))
    if encoding == "utf-8" and b"\xef\xbf\xbd" not in head and 2 * invalid > beyond_ascii:
        # Outright, since some pairs of Windows-1252 letters are also valid UTF-8.
        return _declared_encoding(head) or "cp1252"
    return encoding


def as_text(stream: io.BufferedReader, encoding: str) -> io.TextIOWrapper:
    """A Windows-1252 file may begin with plain ASCII, and so be taken for UTF-8."""
    errors = "windows-1252" if encoding.startswith("utf-8") else "replace"
    return io.TextIOWrapper(stream, encoding, errors)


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
