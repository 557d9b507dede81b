"""Whether a project labels what its texts only deny, or say of a relative, as some corpora do."""

import threading
from collections.abc import Iterator, Sequence
from heapq import nlargest

from lmtc_assist.documents import Document
from lmtc_assist.suggest.candidates import mention_lists
from lmtc_assist.suggest.evidence import combine, is_absent_mark
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.pipeline import encode
from lmtc_assist.suggest.signals import SIGNALS, Signal
from lmtc_assist.text import Indexed, analyze

_LATEST = 60
_FEWEST_DOCUMENTS = 3
_LEAST_SHARE = 0.03
"""A misread cue makes a label look absent now and then. In CodiEsp, 6 to 10% are."""


class AbsentLabels:
    """Safe to share between threads."""

    def __init__(self, index: CorpusIndex) -> None:
        self._index = index
        self._signals: list[Signal] = [index.signal(s) for s in SIGNALS if s.reads_names]
        self._finished: dict[str, Indexed] = {}
        self._read: dict[str, list[bool]] = {}
        self._usual: bool | None = None
        self._lock = threading.Lock()

    def update(self, examples: Sequence[Indexed]) -> None:
        with self._lock:
            for example in examples:
                self._read.pop(example.id, None)
                if self._finished.pop(example.id, None) or example.done:
                    self._usual = None
                if example.done:
                    self._finished[example.id] = example

    def are_usual(self) -> bool:
        """By the labels of the latest finished documents that have words behind them."""
        with self._lock:
            if self._usual is None:
                self._usual = self._judge()
            return self._usual

    def _judge(self) -> bool:
        read = {}
        for example in nlargest(_LATEST, self._finished.values(), key=lambda d: d.revision):
            if example.id in self._read:
                read[example.id] = self._read[example.id]
            elif document := example.read(example.id):
                read[example.id] = list(self._absent(document))
        self._read = read
        labels = [absent for own in read.values() for absent in own]
        documents = sum(map(any, read.values()))
        return documents >= _FEWEST_DOCUMENTS and sum(labels) >= _LEAST_SHARE * len(labels)

    def _absent(self, document: Document) -> Iterator[bool]:
        """For each label with a mark or a whole name in the text. Nothing learned is asked."""
        text = analyze(document, self._index.language)
        (states,) = encode(self._signals, [text])
        for label in document.accepted:
            said = [own.absent for own in combine(mention_lists(states, label), ()) if own.whole]
            said += [is_absent_mark(mark, text) for mark in document.marks if mark.concept == label]
            if said:
                yield all(said)
