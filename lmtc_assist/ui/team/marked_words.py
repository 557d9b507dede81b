"""The words that each curator of a double review marked: quoted, and highlighted in the text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from html import escape
from itertools import pairwise

import streamlit as st

from lmtc_assist.project import Document, State
from lmtc_assist.project.review.history import quoted_words

_Marking = tuple[str, str]
"""A curator and a concept."""


def by_label(document: Document, reviews: Mapping[str, State]) -> dict[_Marking, str]:
    return {
        (curator, concept): words
        for curator, review in reviews.items()
        for concept, words in quoted_words(review.marks, document).items()
    }


def text(
    document: Document, reviews: Mapping[str, State], name: Callable[[str], str], longest: int
) -> None:
    """The title and the first `longest` characters of the text, below a legend."""
    styles = {curator: f"lm-by-{number}" for number, curator in enumerate(reviews)}
    if any(review.marks for review in reviews.values()):
        keys = [f'<mark class="{style}">{escape(who)}</mark>' for who, style in styles.items()]
        keys += ["<mark>both</mark>"] * (len(reviews) > 1)
        st.html(f'<div class="lm-legend">Marked by {" ".join(keys)}</div>')

    def highlighted(field: str) -> Iterator[str]:
        for words, markings in _pieces(getattr(document, field)[:longest], field, reviews):
            if not markings:
                yield escape(words)
                continue
            curators = {curator for curator, _ in markings}
            style = styles[curators.pop()] if len(curators) == 1 else ""
            hint = "\n".join(f"{curator}: {name(concept)}" for curator, concept in markings)
            yield f'<mark class="{style}" title="{escape(hint)}">{escape(words)}</mark>'

    title = f"<b>{''.join(highlighted('title'))}</b>\n" if document.title else ""
    st.html(f'<div class="lm-text">{title}{"".join(highlighted("text"))}</div>')


def _pieces(
    text: str, field: str, reviews: Mapping[str, State]
) -> Iterator[tuple[str, list[_Marking]]]:
    """The text, cut wherever a mark begins or ends, with the marks over each piece."""
    changes: defaultdict[int, Counter[_Marking]] = defaultdict(Counter)
    for curator, review in reviews.items():
        for mark in (mark for mark in review.marks if mark.field == field):
            for start, end in mark.spans:
                changes[min(start, len(text))][curator, mark.concept] += 1
                changes[min(end, len(text))][curator, mark.concept] -= 1
    over: Counter[_Marking] = Counter()
    for start, end in pairwise(sorted({0, len(text), *changes})):
        over += changes[start]
        yield text[start:end], sorted(over)
