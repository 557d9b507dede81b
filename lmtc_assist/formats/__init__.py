"""Readers and writers of documents and taxonomies."""

from lmtc_assist.formats.columns import Columns
from lmtc_assist.formats.reading import read_documents
from lmtc_assist.formats.sources import Source, find_sources
from lmtc_assist.formats.taxonomies import read_taxonomy

__all__ = ["Columns", "Source", "find_sources", "read_documents", "read_taxonomy"]
