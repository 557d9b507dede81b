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

_READ = 600
"""How many characters of the title and the text are enough to tell."""
_LEAST_CONFIDENCE = 0.5
_LEAST_ODDS = 30
"""Against the project's language. A few foreign words in a short text are no other language."""
_NEVER_DETECTED = ("la", "zxx")
"""Names of species and diseases pass for Latin, and shorthand for no language."""
_NO_LANGUAGE = ("", "und", "mul", "mis", "zxx")
_WRITTEN_STANDARDS = {"nb": "no", "nn": "no"}


def language_of(document: Document, default: str) -> str:
    """`default` is the project's. It is kept as it is spelled, and for a text that is in doubt."""
    found = stated_language(document) or _detect(document, default)
    return default if found in ("", language_code(default)) else found


def with_language(document: Document, default: str) -> Document:
    """The same, stating its language, so that it is detected only once."""
    if stated_language(document):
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


def _detect(document: Document, default: str) -> str:
    ranked = _identifier().rank(f"{document.title}\n{document.text[:_READ]}"[:_READ])
    found, confidence = ranked[0]
    least = max(_LEAST_CONFIDENCE, _LEAST_ODDS * dict(ranked).get(language_code(default), 0))
    return language_code(found) if confidence >= least and found not in _NEVER_DETECTED else ""


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
