"""The tables of other programs, which their headings give away and which need no mapping."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from lmtc_assist.documents import Document
from lmtc_assist.formats.documents import doccano, label_studio
from lmtc_assist.formats.documents.catalogue import tables
from lmtc_assist.formats.documents.marks import Note
from lmtc_assist.formats.io.tables import Table


@dataclass(frozen=True)
class Dialect:
    name: str
    fits: Callable[[Sequence[str]], bool]
    read: Callable[[Table, Note], Iterator[Document]]


DIALECTS = [
    Dialect("an export of DSpace", tables.is_dspace, tables.read_dspace),
    Dialect("an export of Zotero", tables.is_zotero, tables.read_zotero),
    Dialect("an export of Label Studio", label_studio.is_table, label_studio.read_table),
    Dialect("an export of doccano", doccano.is_table, doccano.read_table),
]


def dialect_of(headings: Sequence[str]) -> Dialect | None:
    return next((dialect for dialect in DIALECTS if dialect.fits(headings)), None)
