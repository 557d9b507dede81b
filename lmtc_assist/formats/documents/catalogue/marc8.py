"""Text to MARC-8, which pymarc only reads, and the references that stand for what it lacks."""

import re
from unicodedata import normalize

from pymarc.marc8_mapping import CODESETS

ANSEL = CODESETS[0x45]
"""The default set of letters beyond ASCII: for each byte, its code point and if it combines."""

_LETTERS = {chr(point): byte for byte, (point, combines) in ANSEL.items() if not combines}
_ACCENTS = {chr(point): byte for byte, (point, combines) in ANSEL.items() if combines}
_REFERENCE = re.compile(r"&#x(?![Dd][89A-Fa-f][0-9A-Fa-f]{2};)([0-9A-Fa-f]{4,5});")


def to_marc8(text: str) -> bytes:
    return b"".join(map(_encoded, normalize("NFC", text)))


def without_references(text: str) -> str:
    return _REFERENCE.sub(lambda match: chr(int(match[1], 16)), text)


def _encoded(letter: str) -> bytes:
    base, *accents = list(normalize("NFD", letter))
    if not ((base.isascii() or base in _LETTERS) and _ACCENTS.keys() >= set(accents)):
        return f"&#x{ord(letter):04X};".encode()
    # Accents come before their letter.
    return bytes([*map(_ACCENTS.__getitem__, accents), _LETTERS.get(base, ord(base))])
