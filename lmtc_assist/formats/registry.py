"""Every format that is read or written. A new one is a module and one line here.

The accepted suffixes, the upload dialogs, the choices of `export` and the messages follow.
Of the formats that fit a file, the first is taken.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import BinaryIO, TypeVar

from lmtc_assist.documents import Document
from lmtc_assist.formats import annif
from lmtc_assist.formats.documents.annif_writing import (
    write_csv_corpus,
    write_folder_corpus,
    write_jsonl_corpus,
    write_tsv_corpus,
)
from lmtc_assist.formats.documents.catalogue.dublin_core import is_dublin_core, read_dublin_core
from lmtc_assist.formats.documents.catalogue.marc_reading import is_marcxml, read_marc, read_marcxml
from lmtc_assist.formats.documents.catalogue.marc_writing import write_marc, write_marcxml
from lmtc_assist.formats.documents.catalogue.rdf_writing import write_rdf_xml, write_turtle
from lmtc_assist.formats.documents.catalogue.ris import is_ris, read_ris
from lmtc_assist.formats.documents.json_documents import read_json_documents
from lmtc_assist.formats.documents.pdf import read_pdf
from lmtc_assist.formats.documents.prose import read_plain
from lmtc_assist.formats.documents.web_pages import read_html
from lmtc_assist.formats.documents.word import read_word
from lmtc_assist.formats.documents.writing import write_documents
from lmtc_assist.formats.io.excel import EXCEL_SUFFIXES
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import JSON_SUFFIXES, Record
from lmtc_assist.formats.io.tables import DELIMITED_SUFFIXES, TABLE_SUFFIXES
from lmtc_assist.formats.taxonomies.claml import is_claml, read_claml
from lmtc_assist.formats.taxonomies.code_lists import is_spaced_list, read_spaced_list
from lmtc_assist.formats.taxonomies.concept_records import read_concept_records
from lmtc_assist.formats.taxonomies.concept_tables import read_concept_table
from lmtc_assist.formats.taxonomies.icd_index import is_index
from lmtc_assist.formats.taxonomies.icd_index_tree import HOW_TO_ADD, is_indexed, read_index
from lmtc_assist.formats.taxonomies.icd_order import is_order_file, read_order_file
from lmtc_assist.formats.taxonomies.icd_tabular import is_tabular, read_tabular
from lmtc_assist.formats.taxonomies.mesh import is_mesh_xml, read_mesh_descriptors, read_mesh_trees
from lmtc_assist.formats.taxonomies.obo import is_obo, is_obo_graph, read_obo, read_obo_graph
from lmtc_assist.formats.taxonomies.rdf import RDF_SUFFIXES, is_rdf
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.taxonomy.alphabetic_index import AlphabeticIndex


@dataclass(frozen=True)
class Format:
    name: str
    """As users know it."""
    suffixes: tuple[str, ...]
    """In lower case."""
    fits: Callable[[File], bool] = field(default=lambda _: True, kw_only=True)
    """Tells its files by their content, where formats share a suffix."""


@dataclass(frozen=True)
class TextFormat(Format):
    """A file is one document, whose id is its path."""

    read: Callable[[File], tuple[str, str]]
    """The title, which may be empty, and the text."""


@dataclass(frozen=True)
class RecordFormat(Format):
    """A file holds many documents, with the keys of docs/formats.md."""

    read: Callable[[File], Iterator[tuple[int, Record]]]
    """Each record with its line."""


@dataclass(frozen=True)
class CatalogueFormat(Format):
    """A file holds records whose fields have fixed meanings, so that nothing is mapped."""

    read: Callable[[File], Iterator[Document]]
    """Their subjects are `headings`, of which the import picks those of the project's taxonomy."""


@dataclass(frozen=True)
class TableFormat(Format):
    """A document is a row, under a header that `io/tables.py` finds."""


@dataclass(frozen=True)
class TaxonomyFormat(Format):
    read: Callable[[File], Iterable[Concept | str]] | None
    """It gives concepts and, as texts, warnings.

    None for those whose files only make sense together: see `taxonomy_reading.py`.
    """


@dataclass(frozen=True)
class IndexFormat(TaxonomyFormat):
    """An alphabetic index, whose terms lead to the concepts of other files."""

    read_index: Callable[[Sequence[File]], AlphabeticIndex]
    indexes: Callable[[Taxonomy], bool]
    """Whether a taxonomy is one that it is published for."""
    advice: str
    """Where its files come from, for a project that lacks them."""


@dataclass(frozen=True)
class ExportFormat:
    name: str
    suffixes: tuple[str, ...]
    write: Callable[[Iterable[Document], BinaryIO, Taxonomy, bool], int]
    """Given whether to include the text, it returns the count and leaves the stream open."""
    for_annif: bool = False
    """It is given only the finished documents that have a label, and needs their text."""
    is_compressed: bool = False
    for_catalogues: bool = False
    """It has a place for subjects, and none for their ancestors."""
    needs_originals: bool = False
    """Each document is given with its `marc`."""


def _own(
    format: str, documents: Iterable[Document], stream: BinaryIO, taxonomy: Taxonomy, text: bool
) -> int:
    return write_documents(documents, stream, format, text=text, taxonomy=taxonomy)


DOCUMENTS: list[Format] = [
    CatalogueFormat("RIS", (".ris", ".txt"), read_ris, fits=is_ris),
    TextFormat("Text", (".txt", ".text", ".md", ".markdown"), read_plain),
    TextFormat("PDF", (".pdf",), lambda file: ("", read_pdf(file))),
    TextFormat("Word", (".docx",), lambda file: ("", read_word(file))),
    TextFormat("HTML", (".html", ".htm", ".xhtml"), read_html),
    RecordFormat("Annif's corpus", (".tsv",), annif.read_corpus, fits=annif.is_corpus),
    TableFormat("CSV", DELIMITED_SUFFIXES),
    TableFormat("Excel", EXCEL_SUFFIXES),
    RecordFormat("JSON Lines", JSON_SUFFIXES, read_json_documents),
    CatalogueFormat("MARC 21", (".mrc", ".marc"), read_marc),
    CatalogueFormat("MARCXML", (".xml", ".marcxml"), read_marcxml, fits=is_marcxml),
    CatalogueFormat("Dublin Core", (".xml", ".rdf"), read_dublin_core, fits=is_dublin_core),
]

SKOS = TaxonomyFormat("SKOS", (*RDF_SUFFIXES, ".xml", ".json"), None, fits=is_rdf)
ICD_TABULAR = TaxonomyFormat("ICD-10-CM's tabular list", (".xml",), read_tabular, fits=is_tabular)
ICD_INDEX = IndexFormat(
    "ICD-10-CM's index", (".xml",), None, read_index, is_indexed, HOW_TO_ADD, fits=is_index
)
ICD_ORDER = TaxonomyFormat("ICD-10-CM's order file", (".txt",), read_order_file, fits=is_order_file)
MESH = TaxonomyFormat("MeSH descriptors", (".xml",), read_mesh_descriptors, fits=is_mesh_xml)
TAXONOMIES: list[TaxonomyFormat] = [
    ICD_TABULAR,
    ICD_INDEX,
    ICD_ORDER,
    MESH,
    TaxonomyFormat("ClaML", (".xml", ".claml"), read_claml, fits=is_claml),
    TaxonomyFormat("OBO", (".obo", ".txt"), read_obo, fits=is_obo),
    TaxonomyFormat("OBO Graphs", (".json",), read_obo_graph, fits=is_obo_graph),
    SKOS,
    TaxonomyFormat(
        "Annif's TSV", (".tsv", ".txt"), annif.read_vocabulary, fits=annif.is_vocabulary
    ),
    TaxonomyFormat("a list of codes", (".txt",), read_spaced_list, fits=is_spaced_list),
    TaxonomyFormat(
        "a table of id, label and parent", (*TABLE_SUFFIXES, ".txt"), read_concept_table
    ),
    TaxonomyFormat("JSON Lines", JSON_SUFFIXES, read_concept_records),
    TaxonomyFormat("MeSH trees", (".bin",), read_mesh_trees),
]

EXPORTS: dict[str, ExportFormat] = {
    "jsonl": ExportFormat("JSON Lines", JSON_SUFFIXES, partial(_own, "jsonl")),
    "csv": ExportFormat("CSV", (".csv",), partial(_own, "csv")),
    "xlsx": ExportFormat("Excel", (".xlsx",), partial(_own, "xlsx"), is_compressed=True),
    "marc": ExportFormat(
        "MARC 21", (".mrc", ".marc"), write_marc, for_catalogues=True, needs_originals=True
    ),
    "marcxml": ExportFormat(
        "MARCXML", (".xml", ".marcxml"), write_marcxml, for_catalogues=True, needs_originals=True
    ),
    "rdf": ExportFormat("RDF/XML", (".rdf",), write_rdf_xml, for_catalogues=True),
    "turtle": ExportFormat("Turtle", (".ttl",), write_turtle, for_catalogues=True),
    "annif-jsonl": ExportFormat("JSON Lines", JSON_SUFFIXES, write_jsonl_corpus, for_annif=True),
    "annif-csv": ExportFormat("CSV", (".csv",), write_csv_corpus, for_annif=True),
    "annif-tsv": ExportFormat("TSV", (".tsv",), write_tsv_corpus, for_annif=True),
    "annif-folder": ExportFormat(
        "Folder (zip)", (".zip",), write_folder_corpus, for_annif=True, is_compressed=True
    ),
}
"""By the name that `--format` takes."""

F = TypeVar("F", bound=Format)


def format_of(file: File, formats: Sequence[F]) -> F | None:
    return next((f for f in formats if file.suffix in f.suffixes and f.fits(file)), None)


def index_advice(taxonomy: Taxonomy) -> str | None:
    """Where to get this taxonomy's alphabetic index, if one is published."""
    formats = (f for f in TAXONOMIES if isinstance(f, IndexFormat))
    return next((f.advice for f in formats if f.indexes(taxonomy)), None)


def suffixes(formats: Iterable[Format], kind: type[Format] = Format) -> set[str]:
    return {suffix for f in formats if isinstance(f, kind) for suffix in f.suffixes}


def listed(formats: Iterable[Format], last: str = "or") -> str:
    """Their names in a sentence, each with its suffixes."""
    *names, final = (f"{f.name} ({', '.join(f.suffixes)})" for f in formats)
    return f"{', '.join(names)} {last} {final}" if names else final


def describe_documents() -> str:
    texts = [f for f in DOCUMENTS if isinstance(f, TextFormat)]
    records = [f for f in DOCUMENTS if isinstance(f, CatalogueFormat)]
    others = [f for f in DOCUMENTS if f not in (*texts, *records)]
    return (
        f"{listed(texts, 'and')} files are one document each. "
        f"{listed(others, 'and')} hold one a row, and archives hold many. "
        f"{listed(records, 'and')} need no mapping, nor do the exports of DSpace, Zotero, "
        "Label Studio and doccano."
    )
