"""The phrases that a project has learned, for people to read and to search."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple
from unicodedata import combining
from unicodedata import normalize as unicode_form
from weakref import WeakKeyDictionary

from lmtc_assist.documents import Document
from lmtc_assist.suggest.index import CorpusIndex, Hidden
from lmtc_assist.suggest.matching.matched import Matched
from lmtc_assist.suggest.phrases.examples import Marked
from lmtc_assist.suggest.phrases.marks import MarkTable
from lmtc_assist.suggest.phrases.matching import Learned, Matcher
from lmtc_assist.suggest.phrases.occurrences import Packed, Phrase, Tokens, stems_of
from lmtc_assist.suggest.ranking.parameters import fitted
from lmtc_assist.suggest.signals.phrases import SHOWN_NGRAM, Phrases
from lmtc_assist.text import AnalyzedText, analyze
from lmtc_assist.text.normalization import normalize
from lmtc_assist.text.words import respell, words_of

_READ = 25
"""How many of a concept's latest documents are read for the phrases that were guessed."""
_CHARACTERS = 20_000
"""How much of each."""
_LONGEST_ABBREVIATION = 4
_SHORTEST_BEGINNING = 2
_MOST_BEGUN = 500
_MOST_FOLDED = 100_000

_spellings: WeakKeyDictionary[MarkTable, list[tuple[str, int]]] = WeakKeyDictionary()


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


class Meaning(NamedTuple):
    concept: str
    words: str
    marks: int


def phrase_of(words: str, language: str) -> Phrase:
    return Phrase(stems_of(words, language))


def occurs_in(document: Document, words: str, language: str) -> bool:
    text = analyze(document, language)
    phrase = phrase_of(words, text.language)
    return bool(phrase) and bool(len(Tokens.of(text).find(Packed.of([phrase]))))


def phrases_of(
    index: CorpusIndex, concept: str, hidden: Hidden | None = None
) -> list[LearnedPhrase]:
    """The most useful first. Blocked ones are left out, and so are `hidden` documents' marks."""
    learned = _learned(index)
    marks = _marks_for(learned, concept, hidden)
    found = []
    for phrase, words in (_guessed(learned, concept) | _worded(learned, marks)).items():
        marked = set(marks.get(phrase, ()))
        tries = learned.corpus.with_phrase(phrase) | marked
        hits = tries & learned.corpus.with_concept(concept) | marked
        wrong = learned.wrong.documents(phrase, concept) & learned.corpus.folds.keys()
        found.append(LearnedPhrase(concept, words, *map(len, (marked, hits, tries, wrong))))
    return sorted(found, key=lambda own: (-own.marks, -own.hits, own.words))


def marked_for(index: CorpusIndex, concept: str, hidden: Hidden | None = None) -> list[Meaning]:
    """Only the marked ones of `phrases_of`, for which no document has to be read."""
    learned = _learned(index)
    marks = _marks_for(learned, concept, hidden)
    worded = _worded(learned, marks).items()
    return _commonest(Meaning(concept, words, len(marks[phrase])) for phrase, words in worded)


def meanings_of(index: CorpusIndex, words: str, hidden: Hidden | None = None) -> list[Meaning]:
    """The concepts for which just these words were learned, the likeliest first."""
    learned, found = _learned(index), dict[str, Meaning]()
    marked_in = sorted({document.language for document in learned.documents.values()} - {""})
    for language in dict.fromkeys((index.language, *index.other_languages(""), *marked_in)):
        for meaning in _meanings_in(language, learned, words, hidden):
            found.setdefault(meaning.concept, meaning)
    return sorted(found.values(), key=lambda meaning: not meaning.marks)


def _meanings_in(
    language: str, learned: Learned, words: str, hidden: Hidden | None
) -> list[Meaning]:
    index, phrase = learned.index, phrase_of(words, language)
    if not phrase:
        return []
    marked = _commonest(_marked_as(learned, phrase, hidden))
    found = _ngrams(learned, AnalyzedText("", _as_written(words), language), "")
    guessed = [
        (-own["score"], index.ids[row])
        for row in found.rows[found.scores >= SHOWN_NGRAM].tolist()
        if (own := found.of(row)) and own["length"] == len(phrase)
    ]
    taken = {meaning.concept for meaning in marked}
    return marked + [Meaning(c, words, 0) for _, c in sorted(guessed) if c not in taken]


def completions_of(index: CorpusIndex, typed: str, hidden: Hidden | None = None) -> list[Meaning]:
    """The marked phrases that begin as typed, the most often marked first."""
    learned, start = _learned(index), _folded(typed)
    if len(start) < _SHORTEST_BEGINNING:
        return []
    spellings = _sorted_spellings(learned.right, index.language)
    first = bisect_left(spellings, (start, 0))
    after = spellings[first : first + _MOST_BEGUN]
    begun = {number for _, number in takewhile(lambda own: own[0].startswith(start), after)}
    phrases = (learned.right.phrases[number] for number in begun)
    return _commonest(own for phrase in phrases for own in _marked_as(learned, phrase, hidden))


def _learned(index: CorpusIndex) -> Learned:
    return index.signal(Phrases).learned(index.visible())


def _as_written(typed: str) -> str:
    """An abbreviation is guessed more readily. It needs capitals, in a text that has few."""
    words = typed.upper() if len(typed) <= _LONGEST_ABBREVIATION else typed
    return words + "." * 2 * len(words)


def _commonest(meanings: Iterable[Meaning]) -> list[Meaning]:
    return sorted(meanings, key=lambda own: (-own.marks, own.words, own.concept))


def _shown(
    learned: Learned, phrase: Phrase, concept: str, hidden: Hidden | None
) -> dict[str, Marked]:
    """By document, the marks of a phrase that count for a concept."""
    if phrase in learned.blocked.get(concept, ()):
        return {}
    marks = learned.right.meanings_of(phrase).get(concept, {}).items()
    return {d: mark for d, mark in marks if not (hidden and hidden(learned.documents[d]))}


def _marks_for(
    learned: Learned, concept: str, hidden: Hidden | None
) -> dict[Phrase, dict[str, Marked]]:
    table = learned.right
    every = (mark for d in table.documents_of.get(concept, ()) for mark in table.marks[d])
    phrases = {mark.phrase for mark in every if mark.concept == concept}
    return {p: marks for p in phrases if (marks := _shown(learned, p, concept, hidden))}


def _marked_as(learned: Learned, phrase: Phrase, hidden: Hidden | None) -> Iterator[Meaning]:
    for concept in learned.right.meanings_of(phrase):
        if marks := _shown(learned, phrase, concept, hidden):
            yield Meaning(concept, _worded(learned, {phrase: marks})[phrase], len(marks))


def _worded(learned: Learned, marks: dict[Phrase, dict[str, Marked]]) -> dict[Phrase, str]:
    return {
        phrase: _on_one_line(_usual(mark.words for mark in own.values()), learned.index.language)
        for phrase, own in marks.items()
    }


def _usual(spellings: Iterable[str]) -> str:
    counts = Counter(spellings)
    return max(sorted(counts), key=counts.__getitem__)


def _on_one_line(words: str, language: str) -> str:
    """With the same stems: a word that a line's end broke is joined, as `stems_of` joins it."""
    broken = "\n" in words or "\r" in words
    return " ".join((normalize(words, language).text if broken else words).split())


def _guessed(learned: Learned, concept: str) -> dict[Phrase, str]:
    """What the signal would show in the concept's latest documents that lack a marked phrase."""
    index = learned.index
    marks = _marks_for(learned, concept, lambda document: not document.done)
    marked = Packed.of(list(marks))
    having = (pair for pair in learned.corpus.documents if concept in pair[0].accepted)
    spellings: dict[Phrase, list[str]] = {}
    for example, recent in islice(having, _READ):
        if len(recent.tokens.find(marked)) or not (document := example.read(example.id)):
            continue
        text = analyze(replace(document, text=document.text[:_CHARACTERS]), index.language)
        text = text.with_letters
        own = _ngrams(learned, text, example.id).of(index.row.get(concept))
        if own and own["score"] >= SHOWN_NGRAM:
            first, last = int(own["first"]), int(own["first"] + own["length"]) - 1
            words = " ".join(
                text.normal[text.tokens.starts[first] : text.tokens.ends[last]].split()
            )
            spellings.setdefault(phrase_of(words, text.language), []).append(words)
    return {phrase: _usual(own) for phrase, own in spellings.items()}


def _ngrams(learned: Learned, text: AnalyzedText, own: str) -> Matched:
    return Matcher(learned, text, own, 0).ngram().weighed(fitted().wording)


def _sorted_spellings(table: MarkTable, language: str) -> list[tuple[str, int]]:
    """Each with its phrase's number. A table never changes, so they are kept while it lives."""
    if (found := _spellings.get(table)) is None:
        every = {
            (mark.words, number)
            for number, meanings in enumerate(table.meanings)
            for marks in meanings.values()
            for mark in marks.values()
        }
        found = sorted((_folded(_on_one_line(words, language)), n) for words, n in every)
        _spellings[table] = found
    return found


@lru_cache(_MOST_FOLDED)
def _folded(words: str) -> str:
    """Without case, accents or punctuation."""
    plain = " ".join(words_of(words))
    if plain.isascii():
        return plain.lower()
    return "".join(c for c in unicode_form("NFD", respell(plain)) if not combining(c))
