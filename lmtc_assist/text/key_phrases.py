"""The few words and word pairs that say most about a text: its title's, and those it repeats."""

from collections import Counter
from typing import NamedTuple

from lmtc_assist.text.analysis import AnalyzedText

_TOKENS = 400
_OF_THE_TITLE, _OF_THE_TEXT = 14, 6
_SHORTEST, _LONG = 4, 14


class KeyPhrase(NamedTuple):
    words: str
    tokens: range
    """Of its first occurrence."""


def key_phrases(text: AnalyzedText) -> list[KeyPhrase]:
    """A text with no title has its opening words in the place of one."""
    ids, starts, ends = (values[:_TOKENS].tolist() for values in text.tokens[:3])
    first: dict[tuple[int, ...], KeyPhrase] = {}
    counts: Counter[tuple[int, ...]] = Counter()
    for at in range(len(ids)):
        is_joined = at + 1 < len(ids) and text.normal[ends[at] : starts[at + 1]] in (" ", "-")
        for end in (at + 1, at + 2)[: 1 + is_joined]:
            words = text.normal[starts[at] : ends[end - 1]].lower()
            if len(words) >= _SHORTEST and words[0].isalpha():
                first.setdefault(key := tuple(ids[at:end]), KeyPhrase(words, range(at, end)))
                counts[key] += 1
    in_title = [key for key, own in first.items() if starts[own.tokens.start] < text.body]
    leading = (in_title or list(first))[:_OF_THE_TITLE]
    repeated = [key for key, count in counts.items() if count > 1 and key not in leading]
    repeated.sort(key=lambda key: -counts[key] * min(len(first[key].words), _LONG))
    return [first[key] for key in leading + repeated[:_OF_THE_TEXT]]
