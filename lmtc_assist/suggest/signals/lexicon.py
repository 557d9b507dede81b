"""What the code system's lexicon finds in a text, corrected by the project's own decisions."""

import threading
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from lmtc_assist.documents import Document, Mark
from lmtc_assist.suggest.arrays import Features, Rows, best
from lmtc_assist.suggest.document_cache import DocumentCache
from lmtc_assist.suggest.evidence import Mention
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.matching.matched import Matched
from lmtc_assist.suggest.matching.matcher import whole_names
from lmtc_assist.suggest.query import Query, Shortlist
from lmtc_assist.suggest.signals.base import Candidates, Signal
from lmtc_assist.systems.lexicon import Lexicon, Reading, Statement
from lmtc_assist.text import AnalyzedText, Indexed, analyze
from lmtc_assist.text.qualifiers import FAMILY, HEDGED, NEGATED
from lmtc_assist.text.sides import side_beside

_TERMS = 40_000
"""How many distinct words of the latest decided documents are read, which bounds the time to
start. That is about 300 notes."""
_FEWEST_TERMS = 50
_REMEMBERED = 8
_IMAGINED = 0.5
"""How many documents the lexicon's own score is worth, against those that had the same wording."""
_REFUSAL = 2
"""How many times a rejection counts, where a finished document that lacks a concept counts once."""

Key = tuple[str, str, bool]
"""A concept, one of its wordings, and whether that is hedged: a clinic rejects "possible GERD"."""


@dataclass(frozen=True)
class State:
    text: AnalyzedText
    lexicon: Lexicon | None
    readings: Mapping[str, Reading]
    found: Matched


class Outcome(NamedTuple):
    """What curators made of one concept that the lexicon found in one document."""

    document: Indexed
    values: Mapping[str, float]
    right: bool
    weight: int

    def counts(self, weights: Mapping[str, float]) -> list[float]:
        """Its hits, those that the lexicon expected, its misses, and those that it expected."""
        odds = weights["bias"] + sum(weights[name] * value for name, value in self.values.items())
        expected = 1 / (1 + exp(-odds))
        return [self.weight * x for x in (self.right, expected, 1 - self.right, 1 - expected)]


class Wordings(Signal[State]):
    name = "lexicon"
    title = "The lexicon"
    blended = True
    reads_names = True
    overrules = ("names",)
    rising = ("lexicon", "lexicon_starter", "lexicon_diagnoses")

    def __init__(self, index: CorpusIndex) -> None:
        super().__init__(index)
        self._decided: dict[str, Indexed] = {}
        self._outcomes: dict[Key, list[Outcome]] | None = None
        self._changed: set[str] = set()
        """The documents that were decided on since the outcomes were gathered."""
        self._judged: tuple[Lexicon, DocumentCache] | None = None
        self._read: deque[State] = deque(maxlen=_REMEMBERED)
        """A document that was just suggested for is soon judged, and need not be read again."""
        self._lock = threading.Lock()

    def update(self, examples: Sequence[Indexed]) -> None:
        with self._lock:
            for example in examples:
                self._decided.pop(example.id, None)
                if example.done or example.accepted or example.rejected:
                    self._decided[example.id] = example
            if self._judged:
                self._judged[1].forget(examples)
                self._changed.update(example.id for example in examples)

    def forget(self) -> None:
        self._read.clear()

    def encode(self, texts: Sequence[AnalyzedText]) -> list[State]:
        return [self._encode(text, self.index.lexicon(text.language)) for text in texts]

    def is_stale(self, state: State) -> bool:
        return state.lexicon is not self.index.lexicon(state.text.language)

    def condition(self, states: Sequence[State], queries: Sequence[Query]) -> list[State]:
        return [self._weighed(*pair) for pair in zip(states, queries, strict=True)]

    def candidates(self, state: State, query: Query) -> Candidates:
        return Candidates(best(state.found.rows, state.found.scores, query.depth))

    def features(self, state: State, query: Query, rows: Rows) -> Features:
        return state.found.features(rows) if state.lexicon else {}

    def tree_features(
        self, state: State, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        if not state.lexicon:
            return {}
        return state.found.features(
            found.rows, "starter", "tries", "absent", *state.lexicon.features
        )

    def mentions(self, state: State, concept: str, brief: bool = False) -> Iterable[Mention]:
        if (reading := state.readings.get(concept)) is None:
            return ()
        strength = 0.55 if reading.values.get("beaten") else 0.7
        return (
            _mention(state.text, concept, own, self.name, strength) for own in reading.statements
        )

    def absent(self, state: State) -> Iterable[str]:
        standing = ((c, own) for c, own in state.readings.items() if not own.values.get("beaten"))
        return (concept for concept, own in standing if _is_absent(own.statements[0]))

    def _encode(self, text: AnalyzedText, lexicon: Lexicon | None) -> State:
        if lexicon is None:
            return State(text, None, {}, Matched(self.name))
        asked = lexicon, text.language, text.title, text.text
        for own in self._read.copy():
            if (own.lexicon, own.text.language, own.text.title, own.text.text) == asked:
                return own
        self._read.append(state := self._state(text, lexicon))
        return state

    def _state(self, text: AnalyzedText, lexicon: Lexicon) -> State:
        row, terms = self.index.row, self.index.terms_in(text.language)
        readings = lexicon.read(text, lambda sentences: whole_names(terms, sentences))
        concepts = sorted(readings, key=row.__getitem__)
        table = [[readings[c].values.get(name, 0) for c in concepts] for name in lexicon.features]
        values = dict(zip(lexicon.features, np.array(table, np.float32), strict=True))
        absent = np.array([_is_absent(readings[c].statements[0]) for c in concepts], np.float32)
        rows = np.array([row[concept] for concept in concepts], np.intp)
        return State(
            text, lexicon, readings, Matched(self.name, rows, values | {"absent": absent}, values)
        )

    def _weighed(self, state: State, query: Query) -> State:
        """The odds move by how often the same wording was right, against how often it should be."""
        found, wording = state.found, query.parameters.wording
        if not state.lexicon or len(found.scores) == len(found.rows):
            return state
        outcomes = self._latest(state.lexicon, query.document.id)
        concepts = (self.index.ids[row] for row in found.rows)
        counts = np.zeros((len(found.rows), 4))
        for line, concept in zip(counts, concepts, strict=True):
            for own in outcomes.get(_key(concept, state.readings[concept]), ()):
                if own.document.id != query.document.id and query.visible.counts_in(own.document):
                    line += own.counts(wording[self.name])
        hits, expected_hits, misses, expected_misses = np.log(counts.T + _IMAGINED)
        starter = found.weighed(wording).scores
        scores = expit(logit(starter) + hits - expected_hits - misses + expected_misses)
        values = {**found.values, "starter": starter, "tries": counts[:, 0] + counts[:, 2]}
        return replace(state, found=replace(found, values=values, scores=scores))

    def _latest(self, lexicon: Lexicon, asked: str) -> dict[Key, list[Outcome]]:
        """Those of the document that is `asked` about may be out of date, as they never count."""
        with self._lock:
            if not self._judged or self._judged[0] is not lexicon:
                index = self.index
                cache = DocumentCache(
                    index.taxonomy.cache, self.name, (index.language, index.edits)
                )
                self._judged, self._outcomes = (lexicon, cache), None
            if self._outcomes is None or not self._changed <= {asked}:
                judged = self._judged[1].results(
                    list(self._within_limit()), lambda e, d: list(self._judge(e, d, lexicon))
                )
                self._outcomes, self._changed = defaultdict(list), set()
                for example, found in judged:
                    for key, *outcome in found:
                        self._outcomes[tuple(key)].append(Outcome(example, *outcome))
            return self._outcomes

    def _within_limit(self) -> Iterator[Indexed]:
        room = _TERMS
        for example in sorted(self._decided.values(), key=lambda d: -d.revision):
            if room <= 0:
                return
            room -= max(len(example.terms), _FEWEST_TERMS)
            yield example

    def _judge(
        self, example: Indexed, document: Document, lexicon: Lexicon
    ) -> Iterator[tuple[Key, dict[str, float], bool, int]]:
        """An open document counts only against what was rejected, or marked as something else."""
        text = analyze(document, self.index.language)
        state = self._encode(text, lexicon if self.index.lexicon(text.language) else None)
        marked = {_extent(mark) for mark in document.marks if not mark.suggested}
        for concept, reading in state.readings.items():
            if _is_absent(first := reading.statements[0]):
                continue
            words = _mention(state.text, concept, first, self.name, 0).mark
            right = concept in example.accepted
            refused = concept in example.rejected or _extent(words) in marked
            if right or refused or example.done:
                weight = _REFUSAL if refused and not right else 1
                values = {name: float(value) for name, value in reading.values.items()}
                yield _key(concept, reading), values, right, weight


def _key(concept: str, reading: Reading) -> Key:
    first = reading.statements[0]
    return concept, first.wording, HEDGED in first.qualifiers


def _extent(mark: Mark) -> tuple[str, int, int]:
    return mark.field, min(mark.spans)[0], max(mark.spans)[1]


def _is_absent(statement: Statement) -> bool:
    return NEGATED in statement.qualifiers or FAMILY in statement.qualifiers


def _mention(
    text: AnalyzedText, concept: str, statement: Statement, source: str, strength: float
) -> Mention:
    places, first = statement.places, statement.places[0][0]
    start, end = text.sentences[text.sentence_at(first)]
    within = [(a - start, b - start) for a, b in places]
    return Mention(
        tuple(text.span(*place) for place in places),
        concept,
        source,
        statement.qualifiers,
        text.span(start, end),
        statement.wording,
        section=text.section_at(first),
        side=side_beside(text.normal[start:end], within, text.language),
        strength=strength,
    )
