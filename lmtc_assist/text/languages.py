"""The language of a document: the one that its record states, or else the one that is detected."""

from dataclasses import replace
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from lmtc_assist.documents import Document
from lmtc_assist.text.words import base_language

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_COMMON = (
    "ar bg ca cs da de el en es et eu fi fr ga he hi hr hu id is it ja ko lt lv mt nl no pl pt ro "
    "ru sk sl sr sv tr uk zh"
)
COMMON_LANGUAGES = tuple(_COMMON.split())
"""Those that a menu offers. A document may state any other."""

_PIECES, _PIECE, _SHORTEST_PIECE = 4, 150, 40
"""So much is read, from places spread over the title and the text."""
_LEAST_CONFIDENCE, _SURE = 0.5, 0.9
_LEAST_ODDS = 30
"""Against the project's language. A few foreign words in a short text are no other language."""
_OWN_WORDS = {
    "en": "the of and with which that this from were shall have been had are its their",
    "de": "und die das für mit von zur zum auf eine einer ist wird werden nicht bei sich auch",
    "es": "y los las con una fue sus muy pero hasta sin tras según también cuando",
    "fr": "le et du une dans pour sur est sont aux au avec cette être ont été",
}
"""Common in that language, and seldom found together in another."""
_FEWEST_OWN_WORDS, _FEWEST_DIFFERENT = 7, 3
_NEVER_DETECTED = ("la", "zxx")
"""Names of species and diseases pass for Latin, and shorthand for no language."""
_NO_LANGUAGE = ("", "und", "mul", "mis", "zxx", "na", "nan", "all", "non", "nil", "xx", "unk")
_WRITTEN_STANDARDS = {"nb": "no", "nn": "no"}


def language_of(document: Document, default: str) -> str:
    """`default` is the project's. It is kept as it is spelled, and for a text that is in doubt."""
    own, found = language_code(default), stated_language(document)
    if not found:
        found = _detect(document, own)
    elif found != own and not _states_a_code(document):
        # In a hospital's table, "Language: Spanish" is the patient's, and the note is in English.
        is_own = load_identifier().classify(" ".join(_pieces(document)))
        found = own if is_own[0] == own and is_own[1] >= _LEAST_CONFIDENCE else found
    return default if found in ("", own) else found


def with_language(document: Document, default: str) -> Document:
    """The same, stating its language, so that it is detected only once."""
    if _states_a_code(document):
        return document
    stated = {"language": language_code(language_of(document, default))}
    return replace(document, metadata={**document.metadata, **stated})


def stated_language(document: Document) -> str:
    """Empty if its `language` is missing, or is no single language."""
    given = {str(key).lower(): value for key, value in document.metadata.items()}
    stated = document.metadata.get("language") or given.get("language") or given.get("lang")
    if isinstance(stated, list) and len(stated) == 1:
        stated = stated[0]
    return language_code(stated) if isinstance(stated, str) else ""


@lru_cache(1_000)
def language_code(name: str) -> str:
    """`de` for `de-AT`, `ger`, `deu` or `German`. Empty for anything that names no language."""
    code = base_language(name.strip())
    if len(code) != 2 or not code.isalpha():
        import langcodes

        if langcodes.tag_is_valid(code):
            code = langcodes.Language.get(code).language or ""
        else:
            code = _codes_by_name().get(name.strip().casefold(), "")
    return "" if code in _NO_LANGUAGE else _WRITTEN_STANDARDS.get(code, code)


def language_name(code: str) -> str:
    """In English, or the code if it is unknown."""
    from babel import Locale

    return Locale("en").languages.get(base_language(code), code)


@cache
def _codes_by_name() -> dict[str, str]:
    from babel import Locale

    names = (pair for own in ("de", "es", "fr", "en") for pair in Locale(own).languages.items())
    return {name.casefold(): base_language(code) for code, name in names}


def _states_a_code(document: Document) -> bool:
    stated = document.metadata.get("language")
    return (
        isinstance(stated, str) and len(base_language(stated)) <= 3 and bool(language_code(stated))
    )


def _detect(document: Document, own: str) -> str:
    """Empty unless it is clearly another than the project's `own`, for most of the text."""
    if _has_words_of(own, pieces := _pieces(document)):
        return ""
    identifier = load_identifier()
    ranked = identifier.rank(" ".join(pieces))
    found, confidence = ranked[0]
    least = _LEAST_CONFIDENCE if language_code(found) in COMMON_LANGUAGES else _SURE
    if found in _NEVER_DETECTED or confidence < max(least, _LEAST_ODDS * dict(ranked).get(own, 0)):
        return ""
    votes = [identifier.classify(piece)[0] for piece in pieces]
    # An annex in many languages leaves little to the project's own, but makes the text no other's.
    is_mixed = own in votes and 2 * votes.count(found) <= len(votes)
    return "" if is_mixed or 2 * votes.count(own) >= len(votes) else language_code(found)


def _has_words_of(language: str, pieces: list[str]) -> bool:
    """Whether most pieces plainly are in it. Nearly all of a project's texts pass this test, which
    takes a twentieth of the identifier's time."""
    words = set(_OWN_WORDS.get(language, "").split())
    found = [[word for word in piece.lower().split() if word in words] for piece in pieces]
    every = [word for own in found for word in own]
    spread = 2 * sum(map(bool, found)) > len(pieces)
    return spread and len(every) >= _FEWEST_OWN_WORDS and len(set(every)) >= _FEWEST_DIFFERENT


def _pieces(document: Document) -> list[str]:
    text = f"{document.title}\n{document.text}"
    step = len(text) // min(_PIECES, max(1, len(text) // _SHORTEST_PIECE))
    return [text[at : at + min(step, _PIECE)] for at in range(0, len(text) - step + 1, step)]


@cache
def load_identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
