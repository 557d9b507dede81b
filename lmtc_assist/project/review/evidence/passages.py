"""A concept's mentions in a document, as the JSON that the Review page draws."""

import re
from collections.abc import Iterable

from lmtc_assist.documents import Document
from lmtc_assist.project.review.cards import Card, Cards
from lmtc_assist.suggest.evidence import Evidence, Mention
from lmtc_assist.text.qualifiers import FAMILY, NEGATED

_LEARNED, _LEXICON = "phrases", "lexicon"
_MOST_STRAY_WORDS = 2
_SURELY_ALL = 2
"""Evidence has only the best few mentions, so with more than this many there may be others."""
_WITHIN_A_PHRASE = re.compile(r"[\s\-\u2010\u2011]*")


def evidence_card(cards: Cards, document: Document, concept: str, found: Evidence) -> Card:
    card = {
        "passages": passages(cards, document, found.mentions),
        "morePassages": len(found.mentions) > _SURELY_ALL,
        "flags": found.flags,
    }
    if found.side and (sided := cards.system.sided(concept, found.side)):
        card |= {"side": found.side, "sided": cards.brief(sided)}
    return card


def passages(cards: Cards, document: Document, mentions: Iterable[Mention]) -> list[Card]:
    """Best first, with stray words and denials last. Words that two signals found come once."""
    found = [_passage(cards, document, mention) for mention in mentions if mention.spans]
    found.sort(key=lambda passage: (passage["stray"], passage["absent"]))
    taken: set[tuple[str, int]] = set()
    distinct = []
    for passage in found:
        own = {(passage["field"], at) for span in passage["words"] for at in range(*span)}
        if taken.isdisjoint(own):
            taken |= own
            distinct.append(passage)
    return distinct


def is_learned(mention: Mention) -> bool:
    """Whether earlier documents gave the words this meaning, and not a name of the concept."""
    return mention.source == _LEARNED


def _passage(cards: Cards, document: Document, mention: Mention) -> Card:
    concept, sentence = cards.taxonomy[mention.concept], mention.sentence
    words = {span.of(document).casefold() for span in mention.spans}
    synonym = mention.term != concept.label and mention.term in concept.alt_labels
    return {
        "field": sentence.field,
        "start": sentence.start,
        "end": sentence.end,
        "words": _joined(getattr(document, sentence.field), mention.mark.spans),
        "flags": mention.qualifiers,
        "term": mention.term,
        "learned": is_learned(mention),
        "lexicon": mention.source == _LEXICON,
        "nonPreferred": synonym and not is_learned(mention),
        "partial": not mention.whole,
        "stray": not mention.whole and len(words) <= _MOST_STRAY_WORDS,
        "absent": NEGATED in mention.qualifiers or FAMILY in mention.qualifiers,
    }


def _joined(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Words that follow one another become one span, as a person would mark them.

    A word that only repeats one of a longer span, elsewhere in the sentence, is left out.
    """
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and _WITHIN_A_PHRASE.fullmatch(text[joined[-1][1] : start]):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    words = {span: set(re.findall(r"\w+", text[slice(*span)].casefold())) for span in joined}
    return [span for span in joined if not any(words[span] < other for other in words.values())]
