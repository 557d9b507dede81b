"""Turn what a user typed into an FTS5 query in which nothing is syntax."""

import re
from os.path import commonprefix

from lmtc_assist.text import analyzer

_MOST_WORDS = 12


def query_words(typed: str) -> list[str]:
    return re.findall(r"[^\W_]+", typed.lower())[:_MOST_WORDS]


def match_query(typed: str, language: str) -> str | None:
    """Every word as a prefix, cut back to its stem so that "fractures" finds "fracture"."""
    words = query_words(typed)
    stems = [analyzer(language).stem(word) for word in words]
    prefixes = []
    for word, stem in zip(words, stems, strict=True):
        if stem or not any(stems):
            shared = commonprefix([word, stem])  # noqa: RUF071 (words, not paths)
            prefixes.append(shared if len(shared) >= max(4, len(stem) - 1) else word)
    return " ".join(f'"{prefix}"*' for prefix in prefixes) or None
