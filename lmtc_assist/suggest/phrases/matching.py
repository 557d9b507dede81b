"""Match one text with what has been learned: marked phrases, parts of them, and n-grams."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.arrays import Rows, best_of_each
from lmtc_assist.suggest.evidence import ABSENT_BITS, UNASSERTED_BITS
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.matching.matched import Matched
from lmtc_assist.suggest.phrases import ngrams
from lmtc_assist.suggest.phrases.corpus import Corpus, Frequencies
from lmtc_assist.suggest.phrases.examples import Marked
from lmtc_assist.suggest.phrases.marks import MarkTable
from lmtc_assist.suggest.phrases.occurrences import Occurrence, Phrase, Tokens
from lmtc_assist.text import AnalyzedText, Indexed
from lmtc_assist.text.abbreviations import LONGEST

_COMPARED = 5
"""How many occurrences of a phrase are checked for a longer phrase around them."""
_ONE_DOCUMENT = 0.8
"""The most that a phrase scores on the word of one document: too little for pre-indexing."""
_STEADY = 0.9
_ABBREVIATION = 1.1
"""Among n-grams that go with a concept about as well, one with an abbreviation is preferred."""


@dataclass(frozen=True)
class Learned:
    """All that one answer may draw on."""

    index: CorpusIndex
    corpus: Corpus
    right: MarkTable
    wrong: MarkTable
    frequencies: Frequencies
    blocked: Mapping[str, Collection[Phrase]]
    documents: Mapping[str, Indexed]
    hidden: frozenset[str]
    """The documents whose marks count for nothing. The corpus lacks them already."""


class Match(NamedTuple):
    """One marked phrase in a text, for one concept."""

    phrase: Phrase
    occurrences: list[Occurrence]
    values: dict[str, float]


class Matcher:
    def __init__(self, learned: Learned, text: AnalyzedText, own: str, revision: int) -> None:
        """The document `own` is left out. What was decided after `revision` is fresh."""
        self._learned, self._own, self._revision = learned, own, revision
        self._given = text

    @cached_property
    def text(self) -> AnalyzedText:
        return self._given.with_letters

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens.of(self.text)

    @cached_property
    def _hidden(self) -> frozenset[str]:
        return self._learned.hidden | {self._own}

    @cached_property
    def _others(self) -> Corpus:
        return self._learned.corpus.without(self._own)

    @cached_property
    def matches(self) -> dict[str, list[Match]]:
        """By concept, the best first."""
        table, found = self._learned.right, []
        for number, occurrences in self._occurrences(table).items():
            phrase, meanings = table.phrases[number], table.meanings[number].items()
            marks = {concept: own.keys() - self._hidden for concept, own in meanings}
            marks = {c: own for c, own in marks.items() if own and not self._is_blocked(c, phrase)}
            if self._needs_capitals(phrase, table.meanings[number]):
                occurrences = [own for own in occurrences if self._has_capitals(own.first)]
            found += [(phrase, occurrences, marks)] if marks and occurrences else []
        around = defaultdict(list)
        for phrase, occurrences, marks in found:
            for occurrence in occurrences[: 10 * _COMPARED]:
                for token in self.tokens.within(occurrence, phrase):
                    around[token].append((phrase, occurrence.gap, marks))
        matches = defaultdict(list)
        for phrase, occurrences, marks in found:
            longer = [
                [(gap, others) for other, gap, others in around[own.first] if phrase < other]
                for own in occurrences[:_COMPARED]
            ]
            for concept in marks:
                covered = min(
                    max((2 / (2 + gap) for gap, others in own if concept not in others), default=0)
                    for own in longer
                )
                values = self._describe(phrase, concept, marks, occurrences, covered)
                matches[concept].append(Match(phrase, occurrences, values))
        return {c: sorted(own, key=lambda m: -m.values["merit"]) for c, own in matches.items()}

    def marked(self) -> Matched:
        """Each concept's best phrase."""
        row = self._learned.index.row
        concepts = sorted(self.matches, key=row.__getitem__)
        if not concepts:
            return Matched("marked")
        lists = [self.matches[concept] for concept in concepts]
        values = {n: np.array([own[0].values[n] for own in lists]) for n in lists[0][0].values}
        merit, (first, last, _) = values["merit"], np.array([m[0].occurrences[0] for m in lists]).T
        apart = (first[:, None] > last) | (last[:, None] < first) | np.eye(len(lists), dtype=bool)
        values |= {
            "any": np.array([1 - np.prod([1 - m.values["merit"] for m in own]) for own in lists]),
            "rival": (merit * ~apart).max(axis=1),
        }
        terms = {name: values[name] for name in ("precision", "use", "share", "covered", "any")}
        terms |= {name: np.log1p(values[name]) for name in ("gap", "marks", "length")}
        terms["rival"] = (values["rival"] - merit).clip(min=0)
        ceiling = np.where(values["hits"] > 1, 1, _ONE_DOCUMENT)
        return Matched(
            "marked", np.array([row[c] for c in concepts], np.intp), values, terms, ceiling
        )

    def overlap(self) -> Matched:
        """The most of any of a concept's phrases that one sentence holds."""
        table, ids = self._learned.right, self._learned.index.ids
        if not table.phrases:
            return Matched("overlap")
        phrases, rows = table.entries(self._hidden)
        if not len(rows):
            return Matched("overlap")
        found, masses = table.overlap(self.text, self._learned.frequencies)
        covers, tokens, gaps = np.zeros((3, len(table.phrases)), np.float32)
        covers[found.terms], tokens[found.terms], gaps[found.terms] = found[1:]
        cover, every = covers[phrases], np.bincount(rows)
        for entry in np.flatnonzero(np.isin(rows, self._learned.index.rows(self._learned.blocked))):
            if cover[entry]:  # A longer phrase must not count by a part of it that is blocked.
                number, concept = phrases[entry], ids[rows[entry]]
                part = self.tokens.ids[table.overlapping(self.text, number, int(tokens[number]))]
                both = table.phrases[number], Phrase(part.tolist())
                cover[entry] *= not any(self._is_blocked(concept, own) for own in both)
        phrases, rows, cover = phrases[cover > 0], rows[cover > 0], cover[cover > 0]
        mass = cover**2 * masses[phrases]
        at = best_of_each(rows, cover + mass / 1e3 - gaps[phrases] / 100)
        values = {
            "phrase": phrases[at],
            "token": tokens[phrases[at]],
            "cover": cover[at],
            "gap": gaps[phrases[at]],
            "mass": mass[best_of_each(rows, mass)],
            "mean": np.bincount(rows, cover)[rows[at]] / every[rows[at]],
            "marks": every[rows[at]],
        }
        terms = {"cover": values["cover"] ** 3, "mean": values["mean"]}
        terms |= {"mass": np.log1p(values["mass"]), "marks": np.log(values["marks"])}
        return Matched("overlap", rows[at], values, terms)

    def ngram(self) -> Matched:
        """Each concept's best n-gram."""
        return self._best_ngrams(np.ones(len(self.tokens.ids), bool))

    def new_abbreviations(self) -> Matched:
        """The same among the abbreviations of the documents that were finished since `revision`."""
        if not len(stems := self._learned.corpus.stems_since(self._revision)):
            return Matched("ngram")
        return self._best_ngrams(self.text.abbreviations & np.isin(self.tokens.ids, stems))

    def _best_ngrams(self, usable: NDArray[np.bool_]) -> Matched:
        learned, corpus = self._learned, self._others
        if not corpus.documents or not usable.any():
            return Matched("ngram")
        rows, values = self._associated(usable)
        for concept, phrases in learned.blocked.items():
            stems = [stem for own in phrases if own <= self._stems for stem in own]
            if stems and (row := learned.index.row.get(concept, -1)) in rows:
                others = usable & ~np.isin(self.tokens.ids, stems)
                rows, values = _patched(rows, values, row, *self._associated(others))
        # Where nearly every finished document has a concept, all their common words go with it.
        # So documents that lack the word are imagined: the unlabelled ones that do, and more for
        # an abbreviation, which is seldom a part of every text.
        lacking = len(learned.frequencies.sample) - values["documents"]
        others = 0.5 + lacking.clip(max=10) + 8 * values["abbreviation"]
        base = values["frequency"] / (len(corpus.documents) + others)
        precision = values["hits"] / (values["tries"] + 1)
        values["gain"] = ((precision - base) / (1 - base)).clip(min=0)
        values["recall"] = values["hits"] / (values["frequency"] + 0.5)
        terms = {name: values[name] for name in ("strength", "own", "share")}
        terms |= {"lead": values["lead"] ** 2, "rival": values["rival"] ** 2}
        # One word that has brought just this concept, nearly every time and several times over.
        steady = (values["length"] == 1) & (values["hits"] >= _STEADY * values["tries"])
        terms["word"] = values["word"] = steady * ((values["rule"] - 0.5) / 0.15).clip(0, 1)
        terms["single"] = 1 / values["hits"]
        return Matched("ngram", rows, values, terms, (1.2 * values["gain"] / precision).clip(max=1))

    def wrong(self) -> dict[int, float]:
        """By row, from 0 to 1: how surely the words that suggest a concept here do not mean it."""
        learned, table = self._learned, self._learned.wrong
        doubts: dict[str, list[tuple[Phrase, float]]] = defaultdict(list)
        for number, occurrences in self._occurrences(table).items():
            phrase = table.phrases[number]
            # "No pneumonia" was rejected for its "no", which says nothing against "pneumonia".
            affirmed = any(not self.is_absent(own, phrase, UNASSERTED_BITS) for own in occurrences)
            for concept, marks in table.meanings[number].items():
                counted = (d for d, mark in marks.items() if not (affirmed and mark.unasserted))
                if against := set(counted) - self._hidden:
                    hits, _ = self._counts(phrase, concept, marked=set())
                    hits -= against
                    doubts[concept].append((phrase, len(against) / (len(against) + len(hits) + 1)))
        return {
            learned.index.row[concept]: max(doubt for _, doubt in own)
            for concept, own in doubts.items()
            if not self._has_other_words(concept, [phrase for phrase, _ in own])
        }

    def _describe(
        self,
        phrase: Phrase,
        concept: str,
        marks: Mapping[str, set[str]],
        occurrences: list[Occurrence],
        covered: float,
    ) -> dict[str, float]:
        learned, own, best = self._learned, marks[concept], occurrences[0]
        hits, tries = map(len, self._counts(phrase, concept, own))
        precision, share = hits / (tries + 1), len(own) / sum(map(len, marks.values()))
        fresh = sum(learned.documents[document].revision > self._revision for document in own)
        return {
            "merit": precision * share**0.3 / (1 + 0.1 * best.gap) * (1 - 0.3 * covered),
            "precision": precision,
            "hits": hits,
            "tries": tries,
            "marks": len(own),
            "use": len(own) / (tries + 1),
            "share": share,
            "recall": len(own) / len(learned.right.documents_of[concept] - self._hidden),
            "length": len(phrase),
            "gap": best.gap,
            "covered": covered,
            "repeats": len(occurrences),
            "place": best.first / len(self.tokens.ids),
            "denied": all(self.is_absent(occurrence, phrase) for occurrence in occurrences),
            "fresh": fresh / len(own),
        }

    def _counts(self, phrase: Phrase, concept: str, marked: set[str]) -> tuple[set[str], set[str]]:
        """The documents in which a phrase came with a concept, and all that have the phrase."""
        corpus = self._learned.corpus
        tries = set(corpus.with_phrase(phrase)) - {self._own}
        return tries & corpus.with_concept(concept) | marked, tries | marked

    def _associated(self, usable: NDArray[np.bool_]) -> tuple[Rows, dict[str, NDArray]]:
        corpus, (keys, first, length) = self._others, ngrams.keys(self.tokens)
        keys, at = np.unique(keys, return_index=True)
        first, length = first[at], length[at]
        words = np.minimum(
            first[:, None] + np.arange(ngrams.LONGEST), (first + length - 1)[:, None]
        )
        if not usable.all():
            kept = usable[words].all(axis=1)
            keys, first, length, words = keys[kept], first[kept], length[kept], words[kept]
        abbreviation = self.text.abbreviations[words].any(axis=1)
        documents = self._learned.frequencies.of(self.tokens.ids)[words].min(axis=1)
        # Of equals, the shortest and then the rarest is the best.
        preference = np.where(abbreviation, _ABBREVIATION, 1) - 1e-3 * length - 1e-7 * documents
        fresh = corpus.newer_than(self._revision)
        rows, values = corpus.indexes.associations.find(keys, preference.astype(np.float32), fresh)
        best = values.pop("best").astype(np.intp)
        return rows, values | {
            "first": first[best],
            "length": length[best],
            "abbreviation": abbreviation[best],
            "documents": documents[best],
        }

    def _occurrences(self, table: MarkTable) -> dict[int, list[Occurrence]]:
        return self.tokens.occurrences(table.packed) if table.phrases else {}

    def is_absent(self, occurrence: Occurrence, phrase: Phrase, bits: int = ABSENT_BITS) -> bool:
        governed = self.text.qualified[0]
        return any(governed.item(t) & bits for t in self.tokens.within(occurrence, phrase))

    def _needs_capitals(self, phrase: Phrase, meanings: Mapping[str, Mapping[str, Marked]]) -> bool:
        """Whether it is an abbreviation that is also a word of the taxonomy, such as "ALL"."""
        words = (mark.words for marks in meanings.values() for mark in marks.values())
        if len(phrase) > 1 or not all(own.isupper() and len(own) <= LONGEST for own in words):
            return False
        terms = self._learned.index.terms_in(self.text.language)
        return bool(terms.lookup.find(np.array([*phrase]))[0] >= 0)

    def _has_capitals(self, token: int) -> bool:
        _, starts, ends, _ = self.text.tokens
        return self.text.normal[starts[token] : ends[token]].removesuffix("s").isupper()

    def _is_blocked(self, concept: str, phrase: Phrase) -> bool:
        return phrase in self._learned.blocked.get(concept, ())

    def _has_other_words(self, concept: str, wrong: list[Phrase]) -> bool:
        """Whether the text has a name or a marked phrase of a concept, besides the wrong ones."""
        others = (*(match.phrase for match in self.matches.get(concept, ())), *self._names(concept))
        return any(own <= self._stems and not any(own <= w for w in wrong) for own in others)

    def _names(self, concept: str) -> Iterator[Phrase]:
        terms = self._learned.index.terms_in(self.text.language)
        first = terms.first_term[row := terms.row[concept]]
        for term in range(first, first + terms.term_counts[row]):
            yield Phrase(terms.stem_ids[terms.columns(term)].tolist())

    @cached_property
    def _stems(self) -> Phrase:
        return Phrase(self.tokens.ids.tolist())


def _patched(
    rows: Rows, values: dict[str, NDArray], row: int, other_rows: Rows, other: dict[str, NDArray]
) -> tuple[Rows, dict[str, NDArray]]:
    """With one concept's values taken from another table, or without it if that has none."""
    old, new = rows != row, other_rows == row
    order = np.argsort(every := np.append(rows[old], other_rows[new]))
    return every[order], {n: np.append(v[old], other[n][new])[order] for n, v in values.items()}
