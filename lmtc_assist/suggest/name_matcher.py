"""Match texts of one language with the concepts' names in that language."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.matching.features import Matches, match
from lmtc_assist.suggest.matching.mentions import MentionFinder
from lmtc_assist.suggest.matching.name_cues import NameCues
from lmtc_assist.suggest.matching.terms import Boilerplate, TermIndex
from lmtc_assist.text import AnalyzedText, Terms
from lmtc_assist.text.compounds import Splitter

_STAGED = 16
"""How many texts take each step in turn. Its code then stays in the processor's caches."""


@dataclass(frozen=True)
class NameMatches:
    """Of one text."""

    matches: Matches
    terms: TermIndex
    sample: Sequence[Terms]
    """The documents by whose common words the matches were weighed."""
    finder: MentionFinder


class NameMatcher:
    """Safe to share between threads."""

    def __init__(self, index: CorpusIndex, language: str) -> None:
        self._index, self._terms = index, index.terms_in(language)
        self._name_cues = NameCues(self._terms, language)
        self._sampled = index.sample, self._terms.boilerplate(index.sample)

    def match(self, texts: Sequence[AnalyzedText], split: bool = False) -> list[NameMatches]:
        """With `split`, the parts of compounds count as words."""
        (sample, boilerplate), terms = self._boilerplate(), self._terms
        batches = (texts[n : n + _STAGED] for n in range(0, len(texts), _STAGED))
        splitter = self._splitter if split else None
        found = [own for some in batches for own in match(terms, some, boilerplate, splitter)]
        return [
            NameMatches(own, terms, sample, MentionFinder(terms, self._name_cues, text, own))
            for text, own in zip(texts, found, strict=True)
        ]

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(self._terms.vocabulary, self._terms.language)

    def _boilerplate(self) -> tuple[Sequence[Terms], Boilerplate]:
        if self._sampled[0] is not (latest := self._index.sample):
            self._sampled = latest, self._terms.boilerplate(latest)
        return self._sampled


def match_names(
    index: CorpusIndex, texts: Sequence[AnalyzedText], split: bool = False
) -> list[NameMatches]:
    """Each text in its own language."""
    found = {
        language: iter(
            index.in_language(NameMatcher, language).match(
                [text for text in texts if text.language == language], split
            )
        )
        for language in {text.language for text in texts}
    }
    return [next(found[text.language]) for text in texts]
