"""Readers and writers of documents and taxonomies. docs/formats.md is their reference."""

from lmtc_assist.formats.document_reading import read_documents
from lmtc_assist.formats.documents.columns import Chosen, Columns
from lmtc_assist.formats.documents.writing import EXPORT_FORMATS, write_documents
from lmtc_assist.formats.io.decoding import read_lines
from lmtc_assist.formats.previews import Preview, previews
from lmtc_assist.formats.registry import index_advice
from lmtc_assist.formats.sources import Source, find_sources, with_subjects
from lmtc_assist.formats.taxonomy_reading import TAXONOMY_SUFFIXES, read_release, read_taxonomy

__all__ = [
    "EXPORT_FORMATS",
    "TAXONOMY_SUFFIXES",
    "Chosen",
    "Columns",
    "Preview",
    "Source",
    "find_sources",
    "index_advice",
    "previews",
    "read_documents",
    "read_lines",
    "read_release",
    "read_taxonomy",
    "with_subjects",
    "write_documents",
]
