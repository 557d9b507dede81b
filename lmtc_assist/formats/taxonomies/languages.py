"""A concept's names in other languages, under the codes by which they are looked up."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import langcodes

Text = tuple[str, str]
"""A language tag, empty if there is none, and a text."""


class Translated(NamedTuple):
    labels: dict[str, str]
    synonyms: dict[str, tuple[str, ...]]


@lru_cache(maxsize=4096)
def standard_tag(tag: str) -> str:
    """`de-at` for `DE_AT` or `ger-AT`."""
    language, dash, rest = tag.strip().lower().replace("_", "-").partition("-")
    if len(language) == 3 and langcodes.tag_is_valid(language):
        language = langcodes.standardize_tag(language).lower()
    return language + dash + rest


@lru_cache(maxsize=4096)
def base_language(tag: str) -> str:
    return standard_tag(tag).partition("-")[0]


def is_common_language(tag: str) -> bool:
    """One with a code of two letters. Most words of three, such as `old`, are codes too."""
    return len(code := base_language(tag)) == 2 and langcodes.tag_is_valid(code)


def translated(labels: Iterable[Text], synonyms: Iterable[Text], language: str) -> Translated:
    """By base language. A region keeps its own code only for a label that differs.

    A regional form of the project's `language` keeps its code too, so as not to displace the label.
    """
    preferred: dict[str, str] = {}
    others: list[Text] = []
    for tag, text in sorted(((standard_tag(tag), text) for tag, text in labels if text), key=_rank):
        code = base_language(tag)
        if code == base_language(language) or preferred.get(code, text) != text:
            code = tag
        preferred.setdefault(code, text)
        others.append((tag, text))  # A second label under one tag is a synonym.
    taken = {(base_language(code), text) for code, text in preferred.items()}
    found: dict[str, dict[str, None]] = {}
    for tag, text in (*others, *synonyms):
        if text and (code := base_language(tag), text) not in taken:
            found.setdefault(code, {})[text] = None
    return Translated(preferred, {code: tuple(texts) for code, texts in found.items()})


def _rank(label: Text) -> tuple[bool, bool]:
    """`pt` comes first, then `pt-pt`, then `pt-br`."""
    language, _, region = label[0].partition("-")
    return bool(region), region != language
