"""A stage, type or side that the text states beats the one that other documents had."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice

from lmtc_assist.cache import Tables
from lmtc_assist.documents import Document
from lmtc_assist.suggest.evidence import Mention, gather
from lmtc_assist.systems import CodeSystem
from lmtc_assist.text.sides import LEFT, RIGHT

_NUMBERED = re.compile(r"\b([^\W\d]{4,})[\s:-]+(\d|(?-i:I{1,3}|I?V|VI))([a-c]?)\b(?![.,/]\d)", re.I)
"""Such as "stage 3b" and "type II"."""
_BETWEEN = re.compile(r"[\s(:,-]*")
_ENDS = re.compile(r"\s*(?:[^\w\s]|$)")
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4", "V": "5", "VI": "6"}
_CONTRADICTED = 0.1
"""What is left of the score."""
_READ = 20

Value = tuple[str, str]
"""A word and its number."""


class StatedValues:
    def __init__(self, system: CodeSystem) -> None:
        self._system, self._taxonomy = system, system.taxonomy

    def prefer(
        self,
        document: Document,
        scores: dict[str, float],
        best: Iterable[str],
        mentions: Callable[[str], Iterable[Mention]],
    ) -> dict[str, str]:
        """Hand the score of each of the `best` that the text contradicts to the stated concept.

        Returns, for each concept that gained by it, the one whose score it has.
        """
        origins = {}
        for concept in best:
            other = self._numbered(document, concept, mentions) or self._sided(concept, mentions)
            if other:
                if scores[concept] > scores.get(other, 0):
                    scores[other], origins[other] = scores[concept], concept
                scores[concept] *= _CONTRADICTED
        return origins

    def _numbered(
        self, document: Document, concept: str, mentions: Callable[[str], Iterable[Mention]]
    ) -> str | None:
        for family, (word, number) in self._families(concept):
            anywhere = {n for w, n in _values(f"{document.title}\n{document.text}") if w == word}
            if not anywhere or any(
                n[0] == number[0] and n[1:] in ("", number[1:]) for n in anywhere
            ):
                continue
            for mention in islice(mentions(concept), _READ):
                for stated in (n for w, n in _beside(document, mention) if w == word):
                    members = self._members.get(family, {})
                    other = members.get(stated) or members.get(stated[0])
                    if other and number not in (stated, stated[0]):
                        return other
        return None

    def _sided(self, concept: str, mentions: Callable[[str], Iterable[Mention]]) -> str | None:
        for own, side in ((LEFT, RIGHT), (RIGHT, LEFT)):
            other = self._system.sided(concept, side)
            if other and self._system.sided(other, own) == concept:
                return other if gather(mentions(concept)).side == side else None
        return None

    def _families(self, concept: str) -> Iterator[tuple[str, Value]]:
        """Its label with each number left out in turn, and that number."""
        own = self._taxonomy[concept]
        if _NUMBERED.search(own.label):
            label = self._system.essential(own, own.label)
            for found in _NUMBERED.finditer(label):
                rest = f"{label[: found.end(1)]} {label[found.end() :]}"
                yield " ".join(re.findall(r"\w+", rest.lower())), _value(found)

    @cached_property
    def _members(self) -> dict[str, dict[str, str]]:
        """By family and number. Of a category and its code that read the same, the code."""
        return self._taxonomy.cache.tables("numbered", self._find_members)["members"]

    def _find_members(self) -> Tables:
        members: dict[str, dict[str, str]] = {}
        for concept in self._taxonomy.offered:
            for family, (_, number) in self._families(concept):
                own = members.setdefault(family, {})
                if number not in own or self._system.is_incomplete(self._taxonomy[own[number]]):
                    own[number] = concept
        return {"members": members}


def _beside(document: Document, mention: Mention) -> Iterator[Value]:
    """The numbers next to a mention's other words. One further off may be another condition's."""
    text, sentence = getattr(document, mention.sentence.field), mention.sentence
    for found in () if mention.absent else _NUMBERED.finditer(text, sentence.start, sentence.end):
        for word in mention.spans:
            before = word.end <= found.start() and _BETWEEN.fullmatch(text, word.end, found.start())
            # In "CKD, stage 2 ulcer" the comma parts them, but not in "CKD, stage 2."
            ends = before and ("," not in before[0] or _ENDS.match(text, found.end(), sentence.end))
            if ends or (word.start > found.end() and text[found.end() : word.start].isspace()):
                yield _value(found)


def _values(text: str) -> Iterator[Value]:
    return map(_value, _NUMBERED.finditer(text))


def _value(found: re.Match[str]) -> Value:
    return found[1].lower(), _ROMAN.get(found[2], found[2]) + found[3].lower()
