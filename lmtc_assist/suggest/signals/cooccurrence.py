"""How often a concept went with the words that name it here, and with the other candidates."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.arrays import Features
from lmtc_assist.suggest.bitsets import Bits, Bitsets
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import Query, Shortlist
from lmtc_assist.suggest.signals.base import Signal
from lmtc_assist.suggest.signals.relatives import rivalry
from lmtc_assist.text import AnalyzedText, Indexed, Terms
from lmtc_assist.text.features import joined
from lmtc_assist.text.lookup import Lookup
from lmtc_assist.text.words import TITLE_BIT

_ANCHORS = 5
_MOST_KNOWN = 12


class Cooccurrence(Signal[AnalyzedText]):
    name = "cooccurrence"
    title = "Co-occurrence"
    rising = (
        *("text_precision", "title_precision"),
        *("follows_known", "follows_known_most", "needs_known", "follows_all"),
    )

    def __init__(self, index: CorpusIndex) -> None:
        super().__init__(index)
        index.signal(_counts_in(index.language))

    def encode(self, texts: Sequence[AnalyzedText]) -> list[AnalyzedText]:
        return list(texts)

    def tree_features(
        self, state: AnalyzedText, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        return self.index.signal(_counts_in(state.language)).features(state.terms, query, found)


@cache
def _counts_in(language: str) -> Callable[[CorpusIndex], "_Counts"]:
    return partial(_Counts, language=language)


class _Counts:
    """A key is a stem of the names in one language, the same stem in a title, or a concept."""

    def __init__(self, index: CorpusIndex, language: str) -> None:
        self._index = index
        self._terms = terms = index.terms_in(language)
        self._first_title_key, self._first_concept_key = len(terms.stems), 2 * len(terms.stems)
        self._lookup = Lookup(np.concatenate([terms.stem_ids, terms.stem_ids + TITLE_BIT]))
        self._sets = Bitsets(self._first_concept_key + len(index.ids), self._keys_of)

    def update(self, examples: Sequence[Indexed]) -> None:
        self._sets.update(examples)

    def features(self, text: Terms, query: Query, found: Shortlist) -> Features:
        others = self._sets.others(query.document.id, query.visible)
        return self._with_words(text, found, others) | self._with_concepts(found, others)

    def _keys_of(self, documents: Sequence[Indexed]) -> tuple[NDArray, NDArray]:
        words = self._lookup.find(joined([d.terms for d in documents])["id"])
        row = self._index.row
        labels = [[row[c] for c in d.accepted if c in row] for d in documents]
        rows = np.fromiter(chain.from_iterable(labels), np.int32)
        keys = np.concatenate([words, self._first_concept_key + rows])
        lengths = [*(len(d.terms) for d in documents), *map(len, labels)]
        owners = np.tile(np.arange(len(documents), dtype=np.int32), 2).repeat(lengths)
        return keys.take(found := np.flatnonzero(keys >= 0)), owners.take(found)

    def _with_words(self, text: Terms, found: Shortlist, others: Bits) -> Features:
        """How often the rarest words of a concept's best name were right before."""
        counts, own = np.zeros(self._first_concept_key, np.uint8), self._lookup.find(text["id"])
        counts[own[own >= 0]] = text["count"][own >= 0]
        terms, size = found["_term"], len(found.rows)
        concepts, stems = self._first_concept_key + found.rows, self._terms.key_stems[terms]
        features: Features = {}
        for name, keys in (("title", stems + self._first_title_key), ("text", stems)):
            present = (counts[keys] > 0) & (terms >= 0)[:, None]
            some = np.flatnonzero(present.any(axis=1))
            rarest = keys[some, present[some].argmax(axis=1)]
            asked = np.where(present[some], keys[some], rarest[:, None])
            tries, hits = np.full((2, size), np.nan, np.float32)
            tries[some] = self._sets.count(asked, others)
            hits[some] = self._sets.count(np.column_stack([concepts[some], asked]), others)
            features[f"{name}_tries"] = tries
            features[f"{name}_precision"] = (hits + 0.1) / (tries + 1)
            features[f"{name}_recall"] = (hits + 0.5) / (found["frequency"] + 1)
        # Concepts whose rarest matched word is the same explain the same mention.
        mention, repeats = -1 - np.arange(size), np.zeros(size)
        mention[some], repeats[some] = rarest, counts[asked].min(axis=1)
        return features | {"mentions": repeats} | rivalry("mention", mention, found)

    def _with_concepts(self, found: Shortlist, others: Bits) -> Features:
        """How often a candidate goes with the likeliest concepts, and with the known ones."""
        sets, keys, frequency = self._sets, self._first_concept_key + found.rows, found["frequency"]
        likely = np.argsort(-found.belief, kind="stable")[:_ANCHORS]
        known = np.flatnonzero(found.known & (frequency > 0))
        known = known[np.argsort(frequency[known], kind="stable")[:_MOST_KNOWN]]
        anchors = np.concatenate([likely, known])
        having = (sets.having(keys[[anchor]], others) for anchor in anchors)
        both = np.array([sets.count(keys[:, None], documents) for documents in having])
        both[np.arange(len(anchors)), anchors] = 0
        follows, needs = both / (frequency[anchors, None] + 1), both / (frequency + 1)
        weights = found.belief[likely, None]
        features: Features = {
            "follows_likely": (weights * follows[: len(likely)]).sum(axis=0),
            "needs_likely": (weights * needs[: len(likely)]).max(axis=0),
        }
        names = ("follows_known", "follows_known_most", "needs_known", "follows_all", "all_known")
        if not len(known):
            return features | dict.fromkeys(names, np.nan)
        follows, needs = follows[len(likely) :], needs[len(likely) :]
        with_all = sets.having(keys[known], others)
        cases = int(np.bitwise_count(with_all).sum())
        exact = sets.count(keys[:, None], with_all) / (cases + 1)
        values = (follows.mean(axis=0), follows.max(axis=0), needs.max(axis=0), exact, cases)
        return features | dict(zip(names, values, strict=True))
