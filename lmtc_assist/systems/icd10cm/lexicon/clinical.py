"""The starter lexicon with a project's edits, for one release of the code list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product

from lmtc_assist.systems.base import CodeSystem
from lmtc_assist.systems.icd10cm.combinations import billed
from lmtc_assist.systems.icd10cm.lexicon import context, matching, readings, starter
from lmtc_assist.systems.icd10cm.lexicon.abbreviations import TOKEN, Abbreviations, key_of
from lmtc_assist.systems.icd10cm.lexicon.coding import Coder
from lmtc_assist.systems.icd10cm.lexicon.context import Context
from lmtc_assist.systems.icd10cm.lexicon.matching import (
    NAME_TIER,
    OWN_TIER,
    Match,
    Wording,
    Wordings,
)
from lmtc_assist.systems.icd10cm.lexicon.measures import Measures
from lmtc_assist.systems.icd10cm.lexicon.searching import search
from lmtc_assist.systems.icd10cm.lexicon.starter import Sense
from lmtc_assist.systems.icd10cm.lexicon.words import Splitter, Word, key
from lmtc_assist.systems.icd10cm.rules import is_code
from lmtc_assist.systems.lexicon import Edit, Fit, Lexicon, Names, Reading
from lmtc_assist.text import AnalyzedText, stemmer
from lmtc_assist.text.abbreviations import is_in_capitals
from lmtc_assist.text.sections import OTHER

_MOST_EXPANSIONS = 4
_KINDS = {"R": starter.SYMPTOM, **dict.fromkeys("VWXYZ", starter.STATUS)}
"""By its first letter, the kind of a code that the lexicon lacks."""


class ClinicalLexicon(Lexicon):
    features = readings.FEATURES

    def __init__(self, system: CodeSystem, edits: Sequence[Edit]) -> None:
        self._system, self._taxonomy = system, system.taxonomy
        self._abbreviations = Abbreviations(_senses(edits))
        self._wordings = Wordings(())
        self._splitter = Splitter(self._abbreviations, self._is_diagnosis)
        self._wordings = Wordings(self._listed([edit for edit in edits if edit.kind == "wording"]))
        self._coder = Coder(self._taxonomy, self._wordings, system.sided)
        self._measures = Measures(self._taxonomy)
        self._named = lru_cache(maxsize=50_000)(self._read_name)

    def read(self, text: AnalyzedText, names: Names) -> dict[str, Reading]:
        note, stem = Context(text), stemmer(text.language).stem
        sentences = list(self._sentences(note))
        stems = [[own for word in words if (own := stem(word.written))] for words in sentences]
        named = defaultdict(list)
        for number, concept, name in names(stems):
            if is_code(self._taxonomy[concept]):
                named[number].append(self._named(concept, name))
        matches: list[Match] = []
        for number, words in enumerate(sentences):
            if words:
                implied = note.implied(words, *text.sentences[number])
                found = self._wordings.find(words, implied, named[number])
                matches += matching.resolve(found, self._coder.is_partner)
        matches += self._measures.find(note, {m.wording.code for m in matches if not m.absent})
        matches = self._coder.code(matches, sentences, note)
        by_code = defaultdict(list)
        for match in matches:
            by_code[match.wording.code].append(match)
        in_note = readings.is_note(text, sentences)
        return {code: readings.reading(own, text, in_note) for code, own in by_code.items()}

    def search(self, typed: str) -> list[tuple[str, str, Fit]]:
        return search(self._wordings, self._splitter, typed, self.expansions(typed))

    def expansions(self, typed: str) -> list[str]:
        tokens, at, choices = list(TOKEN.finditer(typed)), 0, []
        while at < len(tokens):
            count, senses = self._abbreviations.at(typed, tokens, at)
            written = typed[tokens[at].start() : tokens[at + count - 1].end()]
            # Alone, "cap" is typed for CAP. Among other words, "as" is not typed for AS.
            meant = [
                s for s in senses if count == len(tokens) or written.isupper() or not s.is_word
            ]
            meant.sort(key=lambda sense: not self._is_diagnosis(sense.expansion))
            choices.append([sense.expansion for sense in meant] or [written])
            at += count
        found = (" ".join(words) for words in islice(product(*choices), _MOST_EXPANSIONS))
        return [own for own in found if key_of(own) != key_of(typed)]

    def wordings(self, concept: str) -> list[str]:
        return [wording.text for wording in self._wordings.all if wording.code == concept]

    def senses(self, abbreviation: str) -> list[str]:
        return [sense.expansion for sense in self._abbreviations.senses(abbreviation)]

    def same(self, wording: str, other: str) -> bool:
        return self._splitter.keys(wording) == self._splitter.keys(other)

    def _sentences(self, note: Context) -> Iterator[list[Word]]:
        text, capitals = note.text, is_in_capitals(note.text.text)
        headings = {s.heading: s.start for s in text.sections if s.kind != OTHER}
        for start, end in text.sentences:
            begin = headings.get(start, start)
            words = self._splitter.split(text.normal, begin, end, note.lists_diagnoses, capitals)
            # The weeks outweigh a "first trimester ultrasound".
            yield [word for word in words if not (note.weeks and word.key in context.TRIMESTERS)]

    def _listed(self, edits: Sequence[Edit]) -> Iterator[Wording]:
        """A code that this release lacks is passed over, unless it has that code undivided."""
        keys, taxonomy = self._splitter.keys, self._taxonomy
        edited = {(edit.meaning, keys(edit.words)) for edit in edits}
        every = [
            Wording(e.meaning, e.words, keys(e.words), OWN_TIER, _kind(e.meaning))
            for e in edits
            if not e.removed
        ]
        for listed, tier, kind, wordings in starter.entries().values():
            code = billed(taxonomy, listed) or listed
            for wording in wordings:
                if (code, own := keys(wording)) not in edited:
                    every.append(
                        Wording(code, wording.lstrip("+"), own, tier, kind, wording[0] == "+")
                    )
        return (w for w in every if w.code in taxonomy and taxonomy[w.code].offered)

    def _read_name(self, concept: str, name: str) -> Wording:
        code = self._coder.default(concept)
        keys = self._splitter.keys(self._system.essential(self._taxonomy[concept], name))
        return Wording(code, name, keys, NAME_TIER, _kind(code))

    def _is_diagnosis(self, expansion: str) -> bool:
        return frozenset(filter(None, map(key, TOKEN.findall(expansion)))) in self._wordings.by_keys


def _kind(code: str) -> str:
    entry = starter.entries().get(code)
    return entry.kind if entry else _KINDS.get(code[0], starter.ACUTE)


def _senses(edits: Sequence[Edit]) -> list[Sense]:
    """What a project says an abbreviation means is its only sense."""
    own = {key_of(edit.words): edit for edit in edits if edit.kind == "abbreviation"}
    kept = [sense for sense in starter.senses() if key_of(sense.written) not in own]
    words = {key_of(sense.written) for sense in starter.senses() if sense.is_word}
    return kept + [
        Sense(edit.words, edit.meaning, is_word=written in words or not key(edit.words))
        for written, edit in own.items()
        if not edit.removed
    ]
