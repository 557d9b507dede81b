"""A block quotes documents, so it lasts only while one of them has its phrase."""

from collections.abc import Iterable, Sequence

from sqlite_utils import Database

from lmtc_assist.documents import Document
from lmtc_assist.store import blocked_phrases
from lmtc_assist.store.blocked_phrases import Block
from lmtc_assist.store.documents import documents
from lmtc_assist.suggest.phrases.occurrences import Phrase
from lmtc_assist.suggest.vocabulary import occurs_in, phrase_of
from lmtc_assist.text.languages import COMMON_LANGUAGES, language_of

_MOST_READ = 500


def by_concept(blocks: Iterable[Block], language: str) -> dict[str, set[Phrase]]:
    """As the index wants them. The words may be from a document in any language."""
    found: dict[str, set[Phrase]] = {}
    languages = {language, *COMMON_LANGUAGES}
    for concept, words in blocks:
        found.setdefault(concept, set()).update(phrase_of(words, own) for own in languages)
    return found


def has_source(db: Database, block: Block, language: str, without: Sequence[str] = ()) -> bool:
    """Whether a document has its phrase, apart from some."""
    return any(_sources(db, block, language, without))


def languages_with(db: Database, block: Block, language: str) -> set[str]:
    """Those of the documents that have its phrase."""
    return {language_of(document, language) for document in _sources(db, block, language, ())}


def _sources(
    db: Database, block: Block, language: str, without: Sequence[str]
) -> Iterable[Document]:
    if not phrase_of(block.words, language):
        return ()
    ids = blocked_phrases.likely_sources(db, block, language, list(without), _MOST_READ)
    likely = filter(None, (documents.get(db, document) for document in ids))
    return (document for document in likely if occurs_in(document, block.words, language))


def lost_with(db: Database, deleted: Sequence[str], language: str) -> list[Block]:
    """The blocks whose phrase no document has once these are gone."""
    blocks = blocked_phrases.every(db) if deleted else []
    return [block for block in blocks if not has_source(db, block, language, deleted)]
