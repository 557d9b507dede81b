"""MARC 21 records in their binary form."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from pymarc import Field, RawField, Record, Subfield
from pymarc.exceptions import BadSubfieldCodeWarning, PymarcException

from lmtc_assist.formats.documents.catalogue.marc8 import ANSEL, to_marc8, without_references
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import RecordError
from lmtc_assist.formats.io.signatures import misnamed

LONGEST_FIELD, LONGEST_RECORD = 9_999, 99_999

_END_OF_FIELD, _END_OF_RECORD = b"\x1e", b"\x1d"
_BETWEEN_RECORDS = b"\xef\xbb\xbf \t\r\n\0\x1a"
_LEADER, _ENTRY = 24, 12
_UNKNOWN_BYTES = frozenset(range(0xA0, 0x100)) - ANSEL.keys()

# Both quote the field that pymarc has had to mend.
logging.getLogger("pymarc").addHandler(logging.NullHandler())
logging.getLogger("pymarc").propagate = False
warnings.filterwarnings("ignore", category=BadSubfieldCodeWarning)


def split_records(file: File) -> Iterator[bytes]:
    """Line breaks and padding between them are passed over."""
    head = file.head().lstrip(_BETWEEN_RECORDS)
    if head and not head[:5].isdigit():
        raise file.error(misnamed(head, "MARC") or _not_binary(head))
    rest = b""
    with file.open() as stream:
        for chunk in iter(partial(stream.read, LONGEST_RECORD), b""):
            *whole, rest = (rest + chunk).split(_END_OF_RECORD)
            yield from (record.lstrip(_BETWEEN_RECORDS) + _END_OF_RECORD for record in whole)
            if len(rest := rest.lstrip(_BETWEEN_RECORDS)) > LONGEST_RECORD:
                raise file.error(
                    f"a record does not end within MARC's limit of {LONGEST_RECORD:,} bytes. "
                    "Export it as MARCXML."
                )
    if rest:
        raise file.error("its last record is cut short.")


def raw_fields(data: bytes) -> list[bytes]:
    """Each field as it is, less its end mark. pymarc neither checks nor keeps that."""
    if not data[:5].isdigit() or int(data[:5]) != len(data):
        raise RecordError(
            "its length is not the one in its leader. It is damaged, or was saved as text."
        )
    base = int(data[12:17]) if data[12:17].isdigit() else 0
    damaged = RecordError("its directory does not fit its fields, so it is damaged.")
    if data[base - 1 : base] != _END_OF_FIELD or (base - 1 - _LEADER) % _ENTRY:
        raise damaged
    fields = []
    for start in range(_LEADER, base - 1, _ENTRY):
        entry = data[start : start + _ENTRY]
        if not (entry[:3].isalnum() and entry[3:].isdigit()):
            raise damaged
        field = data[(offset := base + int(entry[7:])) : offset + int(entry[3:7])]
        if data[offset - 1 : offset] != _END_OF_FIELD or not field.endswith(_END_OF_FIELD):
            raise damaged
        fields.append(field[:-1])
    return fields


def is_unicode(data: bytes) -> bool:
    """Many systems write UTF-8 and leave the leader blank. MARC-8's accents are never valid so."""
    with suppress(UnicodeDecodeError):
        return data[9:10] == b"a" or not data.decode().isascii()
    return False


def decode(data: bytes) -> Record:
    raw_fields(data)
    in_unicode = is_unicode(data)
    try:
        if not in_unicode and b"\x1b" not in data and not _UNKNOWN_BYTES.isdisjoint(data):
            raise UnicodeError
        record = Record(data, force_utf8=in_unicode, hide_utf8_warnings=True)
    except UnicodeError:
        stated = "UTF-8" if in_unicode else "MARC-8"
        raise RecordError(f"it is not the {stated} that its leader says it is.") from None
    except (PymarcException, ValueError, IndexError):
        raise RecordError("it has no fields, or damaged ones.") from None
    for field in () if in_unicode else record.fields:
        field.subfields = [Subfield(s.code, without_references(s.value)) for s in field.subfields]
    return record


def encode_field(field: Field, in_unicode: bool) -> bytes:
    codes = [field.indicator1, field.indicator2] * (not field.control_field)
    if not all(len(c) == 1 and c.isascii() for c in (*codes, *(s.code for s in field.subfields))):
        raise RecordError(f"an indicator or a subfield code of its field {field.tag} is invalid")
    text = field.as_marc("utf-8")[:-1]
    return text if in_unicode else to_marc8(text.decode())


def encode(leader: str, fields: Iterable[tuple[str, bytes]]) -> bytes:
    record = Record(to_unicode=False)
    record.leader = leader  # type: ignore[assignment]  # Given to `Record`, it would be altered.
    for tag, data in fields:
        if len(data) >= LONGEST_FIELD:
            raise RecordError(f"its field {tag} would be over {LONGEST_FIELD:,} bytes")
        field = RawField(tag)
        field.control_field, field.data = True, data  # type: ignore[assignment]  # Written as is.
        record.add_field(field)
    if len(data := record.as_marc()) > LONGEST_RECORD:
        raise RecordError(f"it would be over {LONGEST_RECORD:,} bytes")
    return data


def _not_binary(head: bytes) -> str:
    if head.startswith(b"<"):
        return "it is XML, not binary MARC. End its name with .xml."
    if head.startswith(b"=LDR"):
        return "it is MARC in mnemonic text. Compile it to .mrc, or export MARCXML."
    return "it does not begin like a MARC record, with five digits for its length."
