"""Turn what a user typed into FTS5 queries in which nothing is syntax."""

import re
from os.path import commonprefix

from sqlite_utils import Database

from lmtc_assist.store.database import get_setting
from lmtc_assist.text import stemmer
from lmtc_assist.text.words import spellings, tidy

_WORD = re.compile(r"[^\W_]+")
_TRIGRAM = 3
_IN_TEXT = "SELECT rowid FROM text_search WHERE text_search MATCH ?"
_IN_ID = "SELECT rowid FROM id_search WHERE id_search MATCH ?"
_SHORT_IN_ID = "SELECT doc FROM id_trigrams WHERE term >= ? AND term < ?"


def query_words(typed: str) -> list[str]:
    return _WORD.findall(tidy(typed).replace("İ", "i").lower())


def match_query(typed: str, language: str, stop_words: bool = False) -> str | None:
    """Every word as a prefix, cut back to its stem so that "fractures" finds "fracture".

    Beside other words, a stop word is left out or, with `stop_words`, must be there as typed.
    """
    stems = {word: stemmer(language).stem(word) for word in query_words(typed)}
    terms = []
    for word, stem in stems.items():
        if stem or not any(stems.values()):
            prefixes = (f'"{_prefix(spelled, stem)}"*' for spelled in spellings(word))
            terms.append(f"({' OR '.join(prefixes)})")
        elif stop_words:
            terms.append(f'"{word}"')
    return " AND ".join(terms) or None


def _prefix(word: str, stem: str) -> str:
    shared = commonprefix([word, stem])  # noqa: RUF071 (words, not paths)
    return shared if len(shared) >= max(4, len(stem) - 1) else word


def documents(db: Database, typed: str, union: str = "UNION") -> tuple[str, list[str]]:
    """A compound query, with its values, for the keys of the documents that a search finds.

    Either the id holds all that was typed, or each word is in the title, the text or the id.
    """
    typed, language = typed.replace("\0", " ").strip(), get_setting(db, "language")

    def in_text(words: str) -> str:
        return match_query(words, language, stop_words=True) or '""'

    def in_some_id(word: str) -> bool:
        # Too many ids have the 2 of "type 2", and a search for one word is covered as a whole.
        if len(word) < _TRIGRAM or word == typed:
            return False
        return db.execute(_IN_ID, [_quoted(word)]).fetchone() is not None

    words = list(dict.fromkeys(typed.split()))
    either = list(filter(in_some_id, words))
    queries = [f"SELECT * FROM ({_IN_TEXT} UNION {_IN_ID})"] * len(either)
    values = [value for word in either for value in (in_text(word), _quoted(word))]
    if query_words(rest := " ".join(word for word in words if word not in either)) or not either:
        queries.append(_IN_TEXT)
        values.append(in_text(rest))
    each_word = " INTERSECT ".join(queries)
    if len(typed) >= _TRIGRAM:
        return f"{each_word} {union} {_IN_ID}", [*values, _quoted(typed)]
    part = typed.lower()
    return f"{each_word} {union} {_SHORT_IN_ID}", [*values, part, part + "\U0010ffff"]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
