"""Filter the concepts around one by what is typed. Enter takes the first, so the order matters."""

import re
from collections.abc import Sequence

from lmtc_assist.project.review.cards import Cards


def matching(cards: Cards, ids: Sequence[str], origin: str, words: Sequence[str]) -> list[str]:
    """Those that have every word, the closest first."""
    stem = _code(cards.taxonomy[origin].notation)
    codes = {c: _code(cards.taxonomy[c].notation) for c in ids}
    labels = {c: cards.label(c).casefold() for c in ids}
    terms = {c: set(re.findall(r"\w+", label)) for c, label in labels.items()}
    shared = set.intersection(*terms.values()) if ids else set()
    extensions = {c: last for c in ids if (last := cards.system.extension(cards.taxonomy[c]))}
    # Among the variants of one code a letter is an extension, never a part of a word.
    one_code = len(extensions) == len(ids) and len({code[:-1] for code in codes.values()}) == 1

    def distance(concept: str, word: str) -> int | None:
        code, typed, own = codes[concept], _code(word), terms[concept] - shared
        rest = code.removeprefix(stem)
        if one_code and len(word) == 1:
            return 0 if word == extensions[concept] else None
        closest_first = (
            typed and typed in (code, rest, rest.lstrip("x")),
            typed and (code.startswith(typed) or rest.startswith(typed)) and not typed.isalpha(),
            word == extensions.get(concept),
            word in own,
            any(term.startswith(word) for term in own),
            any(term.startswith(word) for term in shared),
            word in labels[concept] or (typed and typed in code),
        )
        return next((place for place, found in enumerate(closest_first) if found), None)

    ranks = {}
    for concept in ids:
        distances = [found for word in words if (found := distance(concept, word)) is not None]
        if len(distances) == len(words):
            ranks[concept] = labels[concept].split() != list(words), sum(distances)
    return sorted(ranks, key=ranks.__getitem__)


def _code(text: str) -> str:
    return text.replace(".", "").casefold()
