"""What every signal and model version of a project shares: its concepts and its examples."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.arrays import Features, Rows
from lmtc_assist.suggest.embeddings import Embeddings
from lmtc_assist.suggest.hierarchy import Hierarchy
from lmtc_assist.suggest.matching.terms import TermIndex
from lmtc_assist.systems import CodeSystem, system_of
from lmtc_assist.systems.lexicon import Edit, Lexicon
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Indexed, Terms
from lmtc_assist.text.languages import language_code

SAMPLE = 2_000
"""How many of the latest documents show which words a project's texts have in common."""
_USUAL_LANGUAGE, _FEWEST_IN_A_LANGUAGE = 0.05, 3

Hidden = Callable[[Indexed], bool]
"""Says whether a document must count for nothing."""


class _Learner(Protocol):
    def update(self, examples: Sequence[Indexed]) -> None: ...


Learner = TypeVar("Learner", bound=_Learner)
Part = TypeVar("Part")


@dataclass(frozen=True, eq=False)
class Visible:
    """The examples that may count in an answer. A document's own never does."""

    hidden: Hidden | None
    """Which are no neighbours."""
    uncounted: frozenset[str]
    """The ids of the finished ones that no count includes."""
    counts: NDArray[np.float32]
    """(2, concepts): how many of the others have each concept, and rejected it."""
    finished: int

    def counts_in(self, example: Indexed) -> bool:
        return example.id not in self.uncounted and not (self.hidden and self.hidden(example))


class CorpusIndex:
    """Safe to share between threads."""

    def __init__(self, taxonomy: Taxonomy, language: str, edits: tuple[Edit, ...] = ()) -> None:
        self.taxonomy = taxonomy
        self.language = language
        """The project's: that of the concepts' own labels."""
        self.languages: Counter[str] = Counter()
        """Of the finished documents. It is replaced, and never changed in place."""
        self.embeddings: Embeddings | None = None
        """From the multilingual encoder, if the project may use one."""
        self.edits = edits
        """The project's changes to its code system's lexicon."""
        self.ids = taxonomy.offered
        self.row = taxonomy.rows
        self.sample: Sequence[Terms] = ()
        """The latest documents, labelled or not. Replace it, and never change it in place."""
        self.blocked: Mapping[str, Collection[frozenset[int]]] = {}
        """By concept, the phrases that must not be learned for it. Replace it in the same way."""
        self.never_suggest(frozenset())
        self._finished: dict[str, Indexed] = {}
        self._begun: dict[str, Indexed] = {}
        self._counts = np.zeros((2, len(self.ids)), np.float32)
        self._signals: dict[object, Any] = {}
        self._parts: dict[tuple[object, str], Any] = {}
        self._lock = threading.RLock()

    @cached_property
    def system(self) -> CodeSystem:
        return system_of(self.taxonomy)

    def lexicon(self, language: str) -> Lexicon | None:
        return self.system.lexicon(language, self.edits)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.taxonomy)

    @cached_property
    def terms(self) -> TermIndex:
        return TermIndex(self.taxonomy, self.language)

    def terms_in(self, language: str) -> TermIndex:
        """A concept with no name in a language has its own, as loanwords and proper names match."""
        return self.terms if language == self.language else self.in_language(_translated, language)

    def has_names(self, language: str) -> bool:
        """Whether most concepts have a label in a language."""
        return language == self.language or bool(_tag(self.taxonomy.usual_languages, language))

    def other_languages(self, language: str) -> list[str]:
        """Those of more than a few stray finished documents, apart from one."""
        counts = self.languages
        least = max(
            _USUAL_LANGUAGE * counts.total(), min(_FEWEST_IN_A_LANGUAGE, counts.total() / 4)
        )
        return sorted(own for own, count in counts.items() if count >= least and own != language)

    def in_language(self, kind: Callable[["CorpusIndex", str], Part], language: str) -> Part:
        """The one instance of something that depends on a language, made when first asked for."""
        if (kind, language) not in self._parts:
            with self._lock:
                if (kind, language) not in self._parts:
                    self._parts[kind, language] = kind(self, language)
        return self._parts[kind, language]

    def rows(self, concepts: Iterable[str]) -> Rows:
        """Of those that are offered, each once."""
        return np.array([self.row[c] for c in dict.fromkeys(concepts) if c in self.row], np.intp)

    def never_suggest(self, concepts: frozenset[str]) -> None:
        self.never_rows, self.never = self.rows(concepts), concepts

    def signal(self, kind: Callable[["CorpusIndex"], Learner]) -> Learner:
        """The one instance of a signal that needs no training. It is made when first asked for."""
        with self._lock:
            if kind not in self._signals:
                made = kind(self)
                made.update([*self._finished.values(), *self._begun.values()])
                self._signals[kind] = made
            return self._signals[kind]

    def learn(self, changed: Iterable[Indexed]) -> None:
        """Take in documents that were decided on, finished, corrected or reopened."""
        latest = list({document.id: document for document in changed}.values())
        with self._lock:
            old = [self._finished.pop(d.id) for d in latest if d.id in self._finished]
            for document in latest:
                self._begun.pop(document.id, None)
                if document.done:
                    self._finished[document.id] = document
                elif document.accepted or document.rejected or document.has_marks:
                    self._begun[document.id] = document
            if (new := [document for document in latest if document.done]) or old:
                self._counts = self._counts + self._count(new) - self._count(old)
                gained, lost = (Counter(map(self._language_of, own)) for own in (new, old))
                self.languages = self.languages + gained - lost
            for signal in self._signals.values():
                signal.update(latest)

    def teach(self, documents: Sequence[Indexed]) -> None:
        """Learn a whole corpus, and take the sample from the last of it."""
        self.learn(documents)
        self.sample = [document.terms for document in documents[-SAMPLE:]]

    def finished(self) -> list[Indexed]:
        with self._lock:
            return list(self._finished.values())

    def count(self) -> int:
        """How many finished documents it has learned."""
        return len(self._finished)

    def seen(self, concept: str) -> int:
        """How many of them have a concept."""
        return int(self._counts[0, self.row[concept]]) if concept in self.row else 0

    def visible(self, hidden: Hidden | None = None) -> Visible:
        with self._lock:
            less = list(filter(hidden, self._finished.values())) if hidden else []
            counts = self._counts - self._count(less) if less else self._counts
            return Visible(hidden, frozenset(d.id for d in less), counts, self.count() - len(less))

    def usage(self, rows: Rows, document_id: str, visible: Visible) -> Features:
        """How many other finished documents have each concept, rejected it, and there are."""
        counts, finished = visible.counts[:, rows], visible.finished
        if (itself := self._finished.get(document_id)) and document_id not in visible.uncounted:
            counts, finished = (counts - self._count([itself])[:, rows]).clip(min=0), finished - 1
        return {"frequency": counts[0], "rejections": counts[1], "finished": max(finished, 0)}

    def _language_of(self, document: Indexed) -> str:
        """A read-only project of an earlier release has none stored."""
        return document.language or self.language

    def _count(self, documents: Sequence[Indexed]) -> NDArray[np.float32]:
        counts = np.zeros_like(self._counts)
        decided = ([d.accepted for d in documents], [d.rejected for d in documents])
        for line, lists in zip(counts, decided, strict=True):
            np.add.at(line, [self.row[c] for own in lists for c in own if c in self.row], 1)
        return counts


def _translated(index: CorpusIndex, language: str) -> TermIndex:
    return TermIndex(index.taxonomy, language, _tag(index.taxonomy.languages, language))


def _tag(tags: Collection[str], language: str) -> str:
    """A taxonomy's own for a language, such as `nb` for `no`, or empty if it has none."""
    return min((tag for tag in tags if language_code(tag) == language), default="")
