"""Write Annif's corpus forms and its vocabulary."""

import zipfile
from collections.abc import Iterable
from typing import BinaryIO

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.formats.annif import file_stem, tsv_cell
from lmtc_assist.formats.io.json_records import Record, encode, write_lines
from lmtc_assist.formats.io.sheets import write_csv
from lmtc_assist.formats.io.uris import to_uri
from lmtc_assist.taxonomy import Taxonomy

_LONGEST_STEM = 250


def write_vocabulary(taxonomy: Taxonomy, language: str, stream: BinaryIO) -> int:
    """The concepts that can be assigned, as CSV. Annif would suggest grouping nodes too."""
    concepts = [taxonomy[concept] for concept in taxonomy.offered]
    others = sorted({code for concept in concepts for code in concept.translations} - {language})
    header = ["uri", "notation", *(f"label_{code}" for code in (language, *others))]
    rows = (
        [to_uri(c.id), c.notation, c.label, *(c.translations.get(code, "") for code in others)]
        for c in concepts
    )
    return write_csv(header, rows, stream)


def write_tsv_corpus(
    documents: Iterable[Document], stream: BinaryIO, _taxonomy: Taxonomy, _text: bool
) -> int:
    count = 0
    for document in documents:
        stream.write(f"{tsv_cell(_titled(document))}\t{_uris(document)}\n".encode())
        count += 1
    return count


def write_csv_corpus(
    documents: Iterable[Document], stream: BinaryIO, _taxonomy: Taxonomy, _text: bool
) -> int:
    rows = ([d.id, d.title, d.text, _uris(d)] for d in documents)
    return write_csv(["document_id", "title", "text", "subject_uris"], rows, stream)


def write_jsonl_corpus(
    documents: Iterable[Document], stream: BinaryIO, taxonomy: Taxonomy, _text: bool
) -> int:
    def record(d: Document) -> Record:
        # Annif skips a record with any other key, or with metadata that is not text.
        metadata = {k: v if isinstance(v, str) else encode(v) for k, v in d.metadata.items()}
        return {
            "document_id": d.id,
            "text": d.text,
            "metadata": metadata | ({"title": d.title} if d.title else {}),
            "subjects": [{"uri": to_uri(c), "label": taxonomy[c].label} for c in d.accepted],
        }

    return write_lines(map(record, documents), stream)


def write_folder_corpus(
    documents: Iterable[Document], stream: BinaryIO, taxonomy: Taxonomy, _text: bool
) -> int:
    """The folder, as a zip."""
    taken: set[str] = set()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for document in documents:
            stem = file_stem(document.id)
            # On Windows and macOS, one file would overwrite the other.
            if stem.casefold() in taken or len(stem.encode()) > _LONGEST_STEM:
                raise UserError(
                    f"The id {document.id!r} cannot name a file: it is too long, or differs from "
                    "another only in its capitals. Export annif-jsonl."
                )
            taken.add(stem.casefold())
            subjects = (
                f"<{to_uri(c)}>\t{tsv_cell(taxonomy[c].label)}\n" for c in document.accepted
            )
            archive.writestr(f"{stem}.txt", _titled(document))
            archive.writestr(f"{stem}.tsv", "".join(subjects))
    return len(taken)


def _titled(document: Document) -> str:
    return f"{document.title}\n\n{document.text}" if document.title else document.text


def _uris(document: Document) -> str:
    return " ".join(f"<{to_uri(concept)}>" for concept in document.accepted)
