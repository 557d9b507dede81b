"""Readers and writers of documents and taxonomies. docs/formats.md is their reference."""

from lmtc_assist.formats.columns import Chosen, Columns
from lmtc_assist.formats.previews import Preview, previews
from lmtc_assist.formats.reading import read_documents
from lmtc_assist.formats.sources import DOCUMENT_SUFFIXES, Source, find_sources, with_subjects
from lmtc_assist.formats.taxonomies import TAXONOMY_SUFFIXES, read_taxonomy
from lmtc_assist.formats.writing import EXPORT_FORMATS, write_documents

__all__ = [
    "DOCUMENT_SUFFIXES",
    "EXPORT_FORMATS",
    "TAXONOMY_SUFFIXES",
    "Chosen",
    "Columns",
    "Preview",
    "Source",
    "find_sources",
    "previews",
    "read_documents",
    "read_taxonomy",
    "with_subjects",
    "write_documents",
]
