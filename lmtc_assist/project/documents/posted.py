"""Make a document of a text that an Annif client has posted."""

from collections.abc import Iterable, Mapping

from lmtc_assist.documents import Document, fingerprint
from lmtc_assist.formats.io.files import clean
from lmtc_assist.formats.io.uris import from_uri


def posted_document(
    text: str, document_id: str | None, metadata: Mapping[str, str], uris: Iterable[str] | None
) -> Document:
    """Without an id it is named after its words, so that sending it again adds nothing."""
    text = clean(text)
    others = {key: clean(value) for key, value in metadata.items()}
    title = others.pop("title", "")
    mark = fingerprint(f"{title} {text}")
    name = clean(document_id or "").strip() or f"api-{mark[:16]}"
    labels = None if uris is None else tuple(map(from_uri, uris))
    return Document(name, text, title, labels, metadata=others)
