"""How many keys it takes in Review to select words and to choose a concept.

docs/benchmarks.md states the rule. A key that is pressed with Shift counts once.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from unicodedata import normalize

from lmtc_assist.documents import Document, Mark

ROWS_READ = 10
"""How far down a list the curator looks before typing more."""
WORDS_A_LINE = 12

_WORD = re.compile(r"(?:[^\W_][\u0300-\u036f]*|(?<=\d)[.,](?=\d))+")

Search = Callable[[str], Sequence[str]]
"""The concepts that the picker lists for what is typed."""


def as_selected(mark: Mark, document: Document) -> Mark:
    """In whole words and in order, with pieces that touch joined. It has no spans if no words."""
    text, spans = getattr(document, mark.field), list[tuple[int, int]]()
    words = [word.span() for word in _WORD.finditer(text)]
    for start, end in sorted(mark.spans):
        if not (inside := [word for word in words if word[0] < end and start < word[1]]):
            continue
        if spans and not text[spans[-1][1] : inside[0][0]].strip():
            spans[-1] = spans[-1][0], max(spans[-1][1], inside[-1][1])
        else:
            spans.append((inside[0][0], inside[-1][1]))
    return replace(mark, spans=tuple(spans))


def to_select(mark: Mark, document: Document, for_focused: bool = False) -> int:
    """Until the list for the words is open or, `for_focused`, until Y would give them to that."""
    text = _folded(f"{document.title}\n{document.text}")
    shift = 0 if mark.field == "title" else len(document.title) + 1
    (start, end), *others = [(first + shift, last + shift) for first, last in mark.spans]
    ends = [word.end() for word in _WORD.finditer(text, start, end)]
    # F, some of the words, Tab, and Shift → for each of the rest.
    keys = 2 + min(_to_find(text, start, at) + len(ends) - n for n, at in enumerate(ends, 1))
    for first, last in others:
        lines, words = divmod(len(_WORD.findall(text, end, first)), WORDS_A_LINE)
        # Space, the arrows to the piece, and Shift → for each word after its first.
        keys, end = keys + lines + words + len(_WORD.findall(text, first, last)), last
    # Tab opens the list and Space closes it. Enter opens it again; Esc and E avoid it.
    return keys + (bool(others) != for_focused)


def _to_find(text: str, start: int, end: int) -> int:
    """The letters, and the steps from the first whole-word hit to this one."""
    typed = text[start:end].split()
    pattern = re.compile(r"\s+".join(map(re.escape, typed)))
    hits = sorted({hit.span() for hit in pattern.finditer(text)} | {(start, end)})
    whole = (
        n
        for n, (first, last) in enumerate(hits)
        if not (text[first - 1 : first].isalnum() or text[last : last + 1].isalnum())
    )
    steps = abs(hits.index((start, end)) - next(whole, 0))
    return len(" ".join(typed)) + min(steps, len(hits) - steps)


def _folded(text: str) -> str:
    """Without case or accents, and with every offset unchanged."""
    return text.translate({ord(c): normalize("NFD", c.lower())[0] for c in set(text)})


def to_pick(concept: str, rows: Sequence[str]) -> int | None:
    """The arrows and Enter, or None if the concept is not among the rows that are read."""
    return rows.index(concept) + 1 if concept in rows[:ROWS_READ] else None


def to_search_by_code(concept: str, code: str, search: Search) -> int:
    """In an open picker, with the code typed whole and without its punctuation."""
    typed = re.sub(r"[\W_]", "", re.split(r"[/#]", code.rstrip("/"))[-1])
    return len(typed) + (to_pick(concept, search(typed)) or ROWS_READ)


def to_search_by_name(concept: str, name: str, code: str, search: Search) -> int:
    """A word at a time, until the concept shows. If it never does, the code is typed over it."""
    words = _WORD.findall(name)
    for count in range(1, len(words) + 1):
        if picking := to_pick(concept, search(typed := " ".join(words[:count]))):
            return len(typed) + picking
    return len(" ".join(words)) + 1 + to_search_by_code(concept, code, search)
