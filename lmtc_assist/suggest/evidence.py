"""Why a concept is suggested: the mentions and the similar documents that produced its score."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from typing import NamedTuple

import numpy as np

from lmtc_assist.documents import Document, Mark
from lmtc_assist.text import AnalyzedText, Span
from lmtc_assist.text.qualifiers import FAMILY, HEDGED, KINDS, NEGATED
from lmtc_assist.text.sides import side_beside

_MOST_PASSAGES = 3
_MOST_SIDED = 50
_ABSENT = frozenset((NEGATED, FAMILY))
ABSENT_BITS = sum(1 << KINDS.index(kind) for kind in _ABSENT)
UNASSERTED_BITS = ABSENT_BITS | 1 << KINDS.index(HEDGED)
_STRONG = 0.5


class Mention(NamedTuple):
    """Words of one sentence that a signal took for a concept."""

    spans: tuple[Span, ...]
    concept: str
    source: str
    """The signal's name."""
    qualifiers: tuple[str, ...]
    """Whether the words are "negated", "hedged", "historical" or about "family"."""
    sentence: Span
    term: str = ""
    """The label, synonym or index entry that they match. For a learned phrase, themselves."""
    whole: bool = True
    """Whether the sentence has every word of that."""
    section: str = ""
    side: str = ""
    """The "left", "right" or "bilateral" beside them."""
    strength: float = _STRONG
    """From 0 to 1, to order the mentions of several signals. One below a half is a last resort."""

    @property
    def absent(self) -> bool:
        """Whether the words are negated or about a relative."""
        return not _ABSENT.isdisjoint(self.qualifiers)

    @property
    def mark(self) -> Mark:
        spans = tuple((span.start, span.end) for span in self.spans)
        return Mark(self.concept, spans, self.sentence.field, suggested=True)


@dataclass(frozen=True, slots=True)
class Evidence:
    mentions: tuple[Mention, ...] = ()
    """The best few."""
    similar: tuple[tuple[str, float], ...] = ()
    """Finished documents with this concept, and their similarity."""
    flags: tuple[str, ...] = ()
    """The qualifiers that hold for every mention, shown or not."""
    absent: bool = False
    """There is a mention, and every one is negated or about a relative."""
    side: str = ""
    """That of the mentions, unless they disagree."""

    @property
    def term(self) -> str:
        """The name that the best mention matches, whole or in part."""
        return self.mentions[0].term if self.mentions else ""

    def quoted(self, document: Document) -> list[str]:
        """The sentence of the best mention, if there is one."""
        return [mention.sentence.of(document) for mention in self.mentions[:1]]


def mention_of(
    text: AnalyzedText,
    tokens: Sequence[int],
    concept: str,
    source: str,
    strength: float,
    brief: bool = False,
) -> Mention:
    """Of some tokens of one sentence, in order. If `brief`, the text's cues are not read."""
    start, end = text.sentences[text.sentence_of.item(tokens[0])]
    words = [(text.tokens.starts.item(token), text.tokens.ends.item(token)) for token in tokens]
    spans, term = tuple(text.span(*word) for word in words), text.normal[words[0][0] : words[-1][1]]
    found = Mention(spans, concept, source, (), text.span(start, end), term, strength=strength)
    if brief:
        return found
    governed, cues = (int(bits) for bits in np.bitwise_or.reduce(text.qualified[:, tokens], axis=1))
    # A phrase that has its own cue, such as "no fixed abode", is not qualified by it.
    kinds = tuple(kind for bit, kind in enumerate(KINDS) if (governed & ~cues) >> bit & 1)
    within = [(first - start, last - start) for first, last in words]
    side = side_beside(text.normal[start:end], within, text.language)
    return found._replace(qualifiers=kinds, section=text.section_at(words[0][0]), side=side)


def is_governed(mark: Mark, text: AnalyzedText, bits: int) -> bool:
    """Whether any of the marked words is under one of some qualifiers."""
    return bool((text.qualified[0, text.tokens_in(mark.field, mark.spans)] & bits).any())


def priority(mention: Mention) -> tuple[bool, bool, float]:
    """Sorts the best first: strong before weak, then affirmed before absent."""
    return mention.strength < _STRONG, mention.absent, -mention.strength


def combine(lists: Iterable[Iterable[Mention]], wrong: Collection[Mark]) -> Iterator[Mention]:
    """Several signals' mentions of a concept, best first, with the same words only once.

    Those that a curator removed are left out, and so are weak ones where there is a better kind.
    """
    taken: set[Span] = set()
    first: Mention | None = None
    for mention in merge(*lists, key=priority):
        if first and mention.strength < min(_STRONG, first.strength):
            return
        if taken.isdisjoint(mention.spans) and not any(own.overlaps(mention.mark) for own in wrong):
            taken.update(mention.spans)
            first = first or mention
            yield mention


def gather(mentions: Iterable[Mention], similar: tuple[tuple[str, float], ...] = ()) -> Evidence:
    """From a concept's mentions, best first. It reads on only while one could change the result."""
    shown: list[Mention] = []
    affirmed: list[Mention] = []
    common = set(KINDS)
    for mention in mentions:
        is_affirmed = not mention.absent
        if len(shown) < _MOST_PASSAGES:
            shown.append(mention)
        elif (is_affirmed and not affirmed) or not common.issubset(mention.qualifiers):
            shown[-1] = mention  # Else three denials would hide why there is no flag.
        common.intersection_update(mention.qualifiers)
        affirmed += [mention] * is_affirmed
        if not common and len(affirmed) >= _MOST_SIDED:
            break
    sides = {mention.side for mention in affirmed} - {""}
    return Evidence(
        tuple(shown),
        similar,
        tuple(kind for kind in KINDS if kind in common) if shown else (),
        bool(shown) and not affirmed,
        sides.pop() if len(sides) == 1 else "",
    )
