"""Indexes with one of the signals that need no training taken out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.matching.terms import TermIndex
from lmtc_assist.suggest.signals.neighbours import Neighbours
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Indexed


class WithoutNames(CorpusIndex):
    @cached_property
    def terms(self) -> TermIndex:
        renamed = (replace(c, label="zzzzzz", alt_labels=(), index_terms=()) for c in self.taxonomy)
        return TermIndex(Taxonomy(renamed), self.language)


class _NoNeighbours(Neighbours):
    def update(self, examples: Sequence[Indexed]) -> None:
        pass


class WithoutNeighbours(CorpusIndex):
    def signal(self, kind: Callable[[CorpusIndex], Any]) -> Any:
        return super().signal(_NoNeighbours if kind is Neighbours else kind)
