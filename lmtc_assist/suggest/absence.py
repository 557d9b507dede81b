"""Whether a project labels what its texts only deny, or say of a relative, as some corpora do."""

import threading
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from lmtc_assist.documents import Document
from lmtc_assist.suggest.candidates import mention_lists
from lmtc_assist.suggest.document_cache import DocumentCache
from lmtc_assist.suggest.evidence import ABSENT_BITS, combine, is_governed
from lmtc_assist.suggest.index import CorpusIndex, Hidden
from lmtc_assist.suggest.pipeline import encode
from lmtc_assist.suggest.signals import SIGNALS, Signal
from lmtc_assist.text import AnalyzedText, Indexed, analyze
from lmtc_assist.text.qualifiers import FAMILY, NEGATED

_LATEST = 60
_FEWEST_DOCUMENTS = 3
_LEAST_SHARE = 0.03
"""A misread cue makes a label look absent now and then. In CodiEsp, 6 to 10% are."""
_LEAST_OF_DENIALS = 0.08
"""Absent labels for each denial in the texts. Notes with many denials have more misread cues."""


class _Counts(NamedTuple):
    labels: int
    worded: int
    """Of the labels, those with a mark or a whole name in the text."""
    absent: int
    denials: int


class AbsentLabels:
    """Safe to share between threads."""

    def __init__(self, index: CorpusIndex) -> None:
        self._index = index
        self._signals: list[Signal] = [index.signal(s) for s in SIGNALS if s.reads_names]
        self._finished: dict[str, Indexed] = {}
        self._read: list[tuple[Indexed, Sequence[int]]] = []
        self._cache: DocumentCache | None = None
        self._edits = index.edits
        self._is_stale = False
        self._lock = threading.Lock()

    def update(self, examples: Sequence[Indexed]) -> None:
        with self._lock:
            for example in examples:
                if self._finished.pop(example.id, None) or example.done:
                    self._is_stale = True
                if example.done:
                    self._finished[example.id] = example
            if self._cache:
                self._cache.forget(examples)

    def are_usual(self, hidden: Hidden | None = None) -> bool:
        """By the labels of the latest finished documents that have words behind them."""
        with self._lock:
            if self._cache is None or self._edits != self._index.edits:
                index, self._edits, self._is_stale = self._index, self._index.edits, True
                about = index.language, index.edits
                self._cache = DocumentCache(index.taxonomy.cache, "absent", about)
            if self._is_stale:
                latest = nlargest(_LATEST, self._finished.values(), key=lambda d: d.revision)
                self._read, self._is_stale = self._cache.results(latest, self._count), False
            read = [_Counts(*own) for d, own in self._read if not (hidden and hidden(d))]
        if sum(counts.absent > 0 for counts in read) < _FEWEST_DOCUMENTS:
            return False
        labels, worded, absent, denials = map(sum, zip(*read, strict=True))
        share = absent / worded
        return share >= _LEAST_SHARE and share * labels >= _LEAST_OF_DENIALS * denials

    def _count(self, _example: Indexed, document: Document) -> _Counts:
        text = analyze(document, self._index.language)
        found = list(self._absent(document, text))
        denials = sum(scope.kind in (NEGATED, FAMILY) for scope in text.scopes)
        return _Counts(len(document.accepted), len(found), sum(found), denials)

    def _absent(self, document: Document, text: AnalyzedText) -> Iterator[bool]:
        """For each label with a mark or a whole name in the text. Nothing learned is asked."""
        (states,) = encode(self._signals, [text])
        for label in document.accepted:
            said = [own.absent for own in combine(mention_lists(states, label), ()) if own.whole]
            said += [
                is_governed(m, text, ABSENT_BITS) for m in document.marks if m.concept == label
            ]
            if said:
                yield all(said)
