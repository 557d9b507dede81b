"""The phrases that curators have marked, as right or as wrong, ready to be looked for."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lmtc_assist.suggest.matching.overlap import Overlaps, Readings, overlaps
from lmtc_assist.suggest.phrases.corpus import Frequencies
from lmtc_assist.suggest.phrases.examples import Marked
from lmtc_assist.suggest.phrases.occurrences import Packed, Phrase
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.spelling import skeletons

_PREFIX = 5
_LEAST_COVER = 0.25


class MarkTable:
    def __init__(self, marks: Mapping[str, Sequence[Marked]], row: Mapping[str, int]) -> None:
        """From each document's marks."""
        self.marks = marks
        by_phrase: dict[Phrase, dict[str, dict[str, Marked]]] = {}
        self._stems: dict[int, str] = {}
        self.documents_of: dict[str, set[str]] = {}
        """By concept, the documents that have a mark for it."""
        for document in sorted(marks):
            for mark in marks[document]:
                if mark.concept in row:
                    concepts = by_phrase.setdefault(mark.phrase, {})
                    concepts.setdefault(mark.concept, {}).setdefault(document, mark)
                    self.documents_of.setdefault(mark.concept, set()).add(document)
                    self._stems |= mark.stems
        self.phrases = list(by_phrase)
        self.meanings = list(by_phrase.values())
        """For each phrase: by concept, and then by document, its marks."""
        self._by_phrase = by_phrase
        self.packed = Packed.of(self.phrases)
        self._slot = {document: slot for slot, document in enumerate(marks)}
        cells = [
            (number, row[concept], self._slot[document])
            for number, meanings in enumerate(self.meanings)
            for concept, documents in meanings.items()
            for document in documents
        ]
        self._cells = np.array(cells, np.intp).reshape(-1, 3)
        self._weighed: tuple[Frequencies, sparse.csr_array, sparse.csr_array, NDArray] | None = None

    def documents(self, phrase: Phrase, concept: str) -> set[str]:
        return set(self.meanings_of(phrase).get(concept, ()))

    def meanings_of(self, phrase: Phrase) -> dict[str, dict[str, Marked]]:
        return self._by_phrase.get(phrase, {})

    def entries(self, hidden: Set[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The phrase and the concept's row of each mark in the other documents."""
        shown = np.ones(len(self._slot), bool)
        shown[[self._slot[document] for document in self._slot.keys() & hidden]] = False
        phrases, rows, _ = self._cells[shown[self._cells[:, 2]]].T
        return phrases, rows

    def overlap(self, text: AnalyzedText, frequencies: Frequencies) -> tuple[Overlaps, NDArray]:
        """The phrases that a sentence holds a part of, and the summed IDF of every phrase.

        Words that begin alike count as the same here, which joins "nephritis" and "nephritic".
        """
        if (weighed := self._weighed) is None or weighed[0] is not frequencies:
            weighed = self._weighed = frequencies, *self._weigh(frequencies)
        _, shares, by_prefix, mass = weighed
        columns = self._columns(text)[:, None]
        readings = Readings(columns, (columns >= 0).astype(np.float32), columns[:, 0] >= 0)
        return overlaps(shares, by_prefix, readings, text.sentence_starts, _LEAST_COVER), mass

    def overlapping(self, text: AnalyzedText, phrase: int, token: int) -> list[int]:
        """The tokens of one's sentence that are part of a phrase."""
        sentence, (columns, of_stem) = text.sentence_of[token], self._prefixes
        tokens = range(*text.sentence_starts[sentence : sentence + 2])
        own = {of_stem[stem] for stem in self.phrases[phrase]}
        prefixes = zip(tokens, _prefixes(text.stems(tokens)), strict=True)
        return [token for token, prefix in prefixes if columns.get(prefix) in own]

    @cached_property
    def _prefixes(self) -> tuple[dict[str, int], dict[int, int]]:
        """The column of each prefix, and of each stem."""
        columns: dict[str, int] = {}
        pairs = zip(self._stems, _prefixes(list(self._stems.values())), strict=True)
        return columns, {stem: columns.setdefault(prefix, len(columns)) for stem, prefix in pairs}

    def _columns(self, text: AnalyzedText) -> NDArray[np.int32]:
        _, first, inverse = np.unique(text.tokens.ids, return_index=True, return_inverse=True)
        columns = self._prefixes[0]
        found = [columns.get(prefix, -1) for prefix in _prefixes(text.stems(first.tolist()))]
        return np.array(found, np.int32)[inverse]

    def _weigh(
        self, frequencies: Frequencies
    ) -> tuple[sparse.csr_array, sparse.csr_array, NDArray]:
        (stems, ends), (columns, of_stem) = self.packed, self._prefixes
        idf = frequencies.idf(stems)
        mass = np.add.reduceat(idf, ends[:-1])
        cells = np.array([of_stem[stem] for stem in stems.tolist()], np.int32)
        weights = idf / mass.repeat(np.diff(ends))
        shape = len(self.phrases), len(columns)
        shares = sparse.csr_array((weights, cells, ends.astype(np.int32)), shape)
        shares.sum_duplicates()
        return shares, shares.T.tocsr(), mass


def _prefixes(stems: Sequence[str]) -> list[str]:
    return [skeleton[:_PREFIX] for skeleton in skeletons(stems)]
