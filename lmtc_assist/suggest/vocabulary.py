"""The phrases that a project has learned, for people to read and to search."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from lmtc_assist.documents import Document
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.phrases.matching import Learned
from lmtc_assist.suggest.phrases.occurrences import Phrase, stems_of
from lmtc_assist.suggest.query import Query
from lmtc_assist.suggest.ranking.parameters import fitted
from lmtc_assist.suggest.signals.phrases import SHOWN_NGRAM, Found, Phrases
from lmtc_assist.text import analyze

_READ = 25
"""How many of a concept's latest documents are read for the phrases that were guessed."""


class LearnedPhrase(NamedTuple):
    concept: str
    words: str
    """As documents most often have them."""
    marks: int
    """In how many documents a curator marked it. With none, it was guessed from their labels."""
    hits: int
    """How many of the documents that have it have the concept."""
    tries: int
    rejections: int


def phrase_of(words: str, language: str) -> Phrase:
    return Phrase(stems_of(words, language))


def phrases_of(index: CorpusIndex, concept: str) -> list[LearnedPhrase]:
    """The most useful first. Blocked ones are left out."""
    learned = index.signal(Phrases).learned(index.visible())
    spellings: dict[Phrase, Counter[str]] = {}
    marks = (m for own in learned.right.marks.values() for m in own if m.concept == concept)
    for phrase, words in (*((m.phrase, m.words) for m in marks), *_guessed(learned, concept)):
        if phrase not in learned.blocked.get(concept, ()):
            spellings.setdefault(phrase, Counter())[" ".join(words.split())] += 1
    found = (
        _counted(learned, concept, phrase, max(sorted(own), key=own.__getitem__))
        for phrase, own in spellings.items()
    )
    return sorted(found, key=lambda own: (-own.marks, -own.hits, own.words))


def meanings_of(index: CorpusIndex, words: str) -> list[LearnedPhrase]:
    """The concepts for which just these words were learned, the likeliest first."""
    found, phrase = _read(index, Document("", words)), phrase_of(words, index.language)
    scores = {
        concept: 1 + match.values["merit"]
        for concept, matches in found.matcher.matches.items()
        for match in matches
        if match.phrase == phrase
    }
    for row in found.ngram.rows[found.ngram.scores >= SHOWN_NGRAM].tolist():
        if (own := found.ngram.of(row)) and own["length"] == len(phrase):
            scores.setdefault(index.ids[row], own["score"])
    best = sorted(scores, key=scores.__getitem__, reverse=True)
    return [_counted(found.learned, concept, phrase, words) for concept in best]


def _guessed(learned: Learned, concept: str) -> Iterator[tuple[Phrase, str]]:
    index = learned.index
    having = (d for d, _ in learned.corpus.documents if concept in d.accepted)
    for example in islice(having, _READ):
        if document := example.read(example.id):
            found = _read(index, replace(document, marks=()))
            if concept not in found.matcher.matches:
                for mention in islice(index.signal(Phrases).mentions(found, concept, True), 1):
                    if mention.whole:
                        yield phrase_of(mention.term, index.language), mention.term


def _read(index: CorpusIndex, document: Document) -> Found:
    signal, query = index.signal(Phrases), Query.about(document, index, index.visible(), fitted())
    return signal.condition(signal.encode([analyze(document, index.language)]), [query])[0]


def _counted(learned: Learned, concept: str, phrase: Phrase, words: str) -> LearnedPhrase:
    marked, wrong = (table.documents(phrase, concept) for table in (learned.right, learned.wrong))
    tries = learned.corpus.with_phrase(phrase) | marked
    hits = tries & learned.corpus.with_concept(concept) | marked
    return LearnedPhrase(concept, words, len(marked), len(hits), len(tries), len(wrong))
