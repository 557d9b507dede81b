"""The words that have meant a concept in this project. Each decision counts at once."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import merge

import numpy as np

from lmtc_assist.documents import Document
from lmtc_assist.suggest.arrays import Features, Rows, best
from lmtc_assist.suggest.evidence import Mention, mention_of, priority
from lmtc_assist.suggest.index import CorpusIndex, Visible
from lmtc_assist.suggest.matching.matched import Matched
from lmtc_assist.suggest.phrases.corpus import Corpus, Frequencies, Indexes
from lmtc_assist.suggest.phrases.examples import Examples, Marked, whole_words
from lmtc_assist.suggest.phrases.marks import MarkTable
from lmtc_assist.suggest.phrases.matching import Learned, Matcher
from lmtc_assist.suggest.phrases.occurrences import Occurrence, Packed, Phrase, stems_of
from lmtc_assist.suggest.query import Query, Shortlist
from lmtc_assist.suggest.ranking.fixed import LEAST_TAUGHT
from lmtc_assist.suggest.ranking.parameters import Parameters
from lmtc_assist.suggest.signals.base import Candidates, Signal
from lmtc_assist.text import AnalyzedText, Indexed, as_example

SHOWN_NGRAM = 0.3
"""The least score at which a guessed phrase is shown as evidence."""
_SHOWN_COVER = 0.6
_MARKED = (
    *("merit", "precision", "tries", "marks", "use", "share", "recall", "length", "gap"),
    *("covered", "repeats", "place", "denied", "any", "rival"),
)
_OVERLAP = ("cover", "gap", "mass", "mean", "marks")
_NGRAM = (
    *("strength", "hits", "tries", "rival", "sum", "precision", "own", "lead", "share", "gain"),
    *("recall", "length", "rule"),
)


@dataclass(frozen=True)
class Found:
    document: Document
    parameters: Parameters
    learned: Learned
    matcher: Matcher
    marked: Matched
    overlap: Matched
    wrong: Mapping[int, float]

    @property
    def text(self) -> AnalyzedText:
        return self.matcher.text

    @cached_property
    def guessed(self) -> Matched:
        return self.matcher.ngram().weighed(self.parameters.wording)

    @cached_property
    def ngram(self) -> Matched:
        """Those guesses that count. Without details, that is only what `fixed.taught` reads."""
        if self.parameters.detailed or self.learned.corpus.usually_stated:
            return self.guessed
        return self.matcher.new_abbreviations().weighed(self.parameters.wording)


@dataclass
class Unread:
    text: AnalyzedText
    latest: tuple[object, Found] | None = None
    """The last answer with what it depended on, since Review asks again for each label."""


class Phrases(Signal):
    name = "phrases"
    title = "Learned phrases"
    blended = True
    rising = (
        *("marked", "marked_merit", "marked_precision", "marked_use", "marked_any"),
        *("overlap", "overlap_cover", "overlap_mass", "ngram", "ngram_own", "ngram_strength"),
    )

    def __init__(self, index: CorpusIndex) -> None:
        super().__init__(index)
        self._examples = Examples(index.language)
        self._finished: list[Indexed] = []
        self._right = self._wrong = MarkTable({}, index.row)
        self._frequencies = Frequencies(index.sample)
        self._corpora: dict[frozenset[str], Corpus] = {}
        self._learned: Learned | None = None
        self._expected: Indexes | None = None
        self._lock = threading.Lock()

    def update(self, examples: Sequence[Indexed]) -> None:
        with self._lock:
            own = self._examples
            own.update(examples)
            finished = [own.documents[d] for d in own.recent if own.documents[d].done]
            if list(map(id, finished)) != list(map(id, self._finished)):
                self._finished, self._corpora = finished, {}
            wrong = {document: recent.wrong for document, recent in own.recent.items()}
            self._right = self._table(self._right, own.marked)
            self._wrong = self._table(self._wrong, wrong)
            self._learned = None

    def expect(self, document: Document) -> None:
        """Build the indexes that will be needed if an open document is finished as it stands."""
        finished = replace(document, labels=document.accepted, wrong_marks=())
        example = as_example(finished, self.index.language)
        with self._lock:
            documents = self._examples.once_finished(example, finished)
            if self._expected and self._expected.are_of(documents):
                return
            expected = self._expected = Indexes(documents, self.index.row)
        expected.build()

    def forget(self) -> None:
        self._expected = None

    def learned(self, visible: Visible) -> Learned:
        index, documents = self.index, self._examples.documents
        with self._lock:
            hidden = visible.uncounted
            if is_hidden := visible.hidden:
                marked = (documents[d] for d in (*self._right.marks, *self._wrong.marks))
                hidden |= {d.id for d in marked if not d.done and is_hidden(d)}
            if self._frequencies.sample is not index.sample:
                self._frequencies, self._learned = Frequencies(index.sample), None
            last = self._learned
            if not last or last.hidden != hidden or last.blocked is not index.blocked:
                tables = self._right, self._wrong, self._frequencies, index.blocked
                marked_in = {document: documents[document] for document in self._right.marks}
                corpus = self._corpus(visible.uncounted)
                last = self._learned = Learned(index, corpus, *tables, marked_in, hidden)
            return last

    def usually_stated(self, visible: Visible) -> bool:
        return self.index.system.labels_stated or self.learned(visible).corpus.usually_stated

    def encode(self, texts: Sequence[AnalyzedText]) -> list[Unread]:
        return list(map(Unread, texts))

    def condition(self, states: Sequence[Unread | Found], queries: Sequence[Query]) -> list[Found]:
        learned = {visible: self.learned(visible) for visible in {q.visible for q in queries}}
        return [
            state if isinstance(state, Found) else self._read(state, query, learned[query.visible])
            for state, query in zip(states, queries, strict=True)
        ]

    def candidates(self, state: Found, query: Query) -> Candidates:
        taught = [
            own.rows[own.scores * own.values["fresh"] ** 2 > LEAST_TAUGHT]
            for own in (state.marked, state.ngram)
            if len(own.rows)
        ]
        every = (state.marked, state.overlap, state.ngram) if query.parameters.mixing else ()
        pooled = [best(own.rows, own.scores, query.depth) for own in every]
        none = state.marked.rows[:0]
        return Candidates(np.concatenate([none, *taught]), np.concatenate([none, *pooled]))

    def features(self, state: Found, query: Query, rows: Rows) -> Features:
        stated = self.index.system.labels_stated or state.learned.corpus.usually_stated
        wrong = np.array([state.wrong.get(row, 0) for row in rows.tolist()]) if state.wrong else 0
        return {
            **state.marked.features(rows, "fresh"),
            **state.overlap.features(rows),
            **state.ngram.features(rows, "fresh", "word", "abbreviation"),
            "wrong": wrong,
            "stated": stated,
        }

    def tree_features(
        self, state: Found, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        return {
            **state.marked.features(found.rows, *_MARKED),
            **state.overlap.features(found.rows, *_OVERLAP),
            **(state.ngram.features(found.rows, *_NGRAM) if state.parameters.detailed else {}),
        }

    def mentions(self, state: Found, concept: str, brief: bool = False) -> Iterable[Mention]:
        phrases = self._phrases(state, concept, brief)
        lists = [self._mentions(state, concept, *own, brief) for own in phrases]
        own = None if lists else state.overlap.of(self.index.row.get(concept))
        if own and own["cover"] >= _SHOWN_COVER:
            table, text = state.learned.right, state.text
            tokens = table.overlapping(text, int(own["phrase"]), int(own["token"]))
            part = mention_of(text, tokens, concept, self.name, 0.55 * own["cover"] ** 2, brief)
            return [part._replace(whole=False)]
        return merge(*lists, key=priority)

    def _phrases(
        self, state: Found, concept: str, brief: bool
    ) -> Iterator[tuple[Phrase, list[Occurrence], float]]:
        """Those that a text has for a concept, with their strength as evidence."""
        matcher, document = state.matcher, state.document
        others = [
            (Phrase(stems_of(whole_words(mark, document), state.text.language)), 1.0)
            for mark in document.marks
            if mark.concept == concept and not mark.suggested and concept in document.accepted
        ]
        for match in (matches := state.matcher.matches.get(concept, [])):
            if match.values["merit"] >= matches[0].values["merit"] / 2:
                yield match.phrase, match.occurrences, 0.5 + match.values["merit"] / 2
        guesses = None if matches else state.ngram if brief else state.guessed
        own = guesses and guesses.of(self.index.row.get(concept))
        if own and own["score"] >= SHOWN_NGRAM:
            first, last = int(own["first"]), int(own["first"] + own["length"]) - 1
            guess = Phrase(matcher.tokens.ids[first : last + 1].tolist()), 0.3 + 0.35 * own["score"]
            if brief:
                yield guess[0], [Occurrence(first, last, 0)], guess[1]
            else:
                others.append(guess)
        for phrase, strength in dict.fromkeys(others):
            if phrase and (found := matcher.tokens.occurrences(Packed.of([phrase]))):
                yield phrase, found[0], strength

    def _mentions(
        self,
        state: Found,
        concept: str,
        phrase: Phrase,
        occurrences: list[Occurrence],
        strength: float,
        brief: bool,
    ) -> Iterator[Mention]:
        for own in occurrences if brief else _affirmed_first(state.matcher, phrase, occurrences):
            tokens = state.matcher.tokens.within(own, phrase)
            yield mention_of(state.text, tokens, concept, self.name, strength - own.gap / 50, brief)

    def _read(self, state: Unread, query: Query, learned: Learned) -> Found:
        document, given = query.document, query.parameters
        asked = id(learned), document.id, document.marks, document.accepted, given
        if (latest := state.latest) is None or latest[0] != asked:
            matcher = Matcher(learned, state.text, document.id, given.revision)
            scored = (own.weighed(given.wording) for own in (matcher.marked(), matcher.overlap()))
            marked, overlap = scored
            found = Found(document, given, learned, matcher, marked, overlap, matcher.wrong())
            latest = state.latest = asked, found
        return latest[1]

    def _corpus(self, hidden: frozenset[str]) -> Corpus:
        """The whole one is kept, and the latest with a part hidden."""
        if hidden not in self._corpora:
            recent = self._examples.recent
            shown = [(d, recent[d.id]) for d in self._finished if d.id not in hidden]
            self._corpora = {key: own for key, own in self._corpora.items() if not key}
            self._corpora[hidden] = Corpus(shown, self.index.row, self._expected)
        return self._corpora[hidden]

    def _table(self, old: MarkTable, marks: Mapping[str, Sequence[Marked]]) -> MarkTable:
        marks = {document: own for document, own in marks.items() if own}
        return old if marks == old.marks else MarkTable(marks, self.index.row)


def _affirmed_first(
    matcher: Matcher, phrase: Phrase, occurrences: Iterable[Occurrence]
) -> Iterator[Occurrence]:
    absent = []
    for occurrence in occurrences:
        if matcher.is_absent(occurrence, phrase):
            absent.append(occurrence)
        else:
            yield occurrence
    yield from absent
