"""Why a concept is suggested: the mentions and the similar documents that produced its score."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from lmtc_assist.documents import Document, Mark
from lmtc_assist.text import Span
from lmtc_assist.text.qualifiers import FAMILY, KINDS, NEGATED

_MOST_PASSAGES = 3
_MOST_SIDED = 50
_ABSENT = frozenset((NEGATED, FAMILY))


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
    """The label, synonym or index entry that they match."""
    whole: bool = True
    """Whether the sentence has every word of that."""
    section: str = ""
    side: str = ""
    """The "left", "right" or "bilateral" beside them."""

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


def gather(mentions: Iterable[Mention], similar: tuple[tuple[str, float], ...] = ()) -> Evidence:
    """From a concept's mentions, best first. It reads on only while one could change the result."""
    shown: list[Mention] = []
    affirmed: list[Mention] = []
    common = set(KINDS)
    for mention in mentions:
        is_affirmed = _ABSENT.isdisjoint(mention.qualifiers)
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
