"""The language in which Review reads a document, and a curator's correction of it."""

from dataclasses import replace
from functools import cache

from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.project.review.cards import Card
from lmtc_assist.project.suggestions.encoder import OFFER, Encoder
from lmtc_assist.store.documents import documents
from lmtc_assist.store.documents.analyses import Analysis
from lmtc_assist.store.review.decisions import Event
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.text.languages import COMMON_LANGUAGES, language_code, language_of, stated_language


def correct(db: Database, event: Event, document: Document, default: str) -> Event:
    """Store the language that an event names, and return the event as it is logged."""
    given = event.payload.get("language")
    if not isinstance(given, str) or not (code := language_code(given)):
        raise UserError(f"{given!r} is not a language code such as en or de.")
    corrected = replace(document, metadata={**document.metadata, "language": code})
    documents.replace_text(db, corrected, Analysis.of(corrected, default))
    return replace(event, payload={**event.payload, "language": code})


def language_card(index: CorpusIndex, encoder: Encoder, document: Document, blind: bool) -> Card:
    language = language_of(document, index.language)
    code, lack = language_code(language), None if blind else encoder.lack(index, language)
    return {
        "code": code,
        "stated": bool(stated_language(document)),
        "choices": _choices(index.taxonomy.languages, code),
        "lack": lack and lack._asdict() | {"question": OFFER},
    }


@cache
def _choices(translations: frozenset[str], own: str) -> list[str]:
    return sorted({*COMMON_LANGUAGES, *map(language_code, translations), own} - {""})
