"""Read what the title of a code says: its condition, complications and stage."""

import re
from dataclasses import dataclass
from functools import lru_cache

Words = frozenset[str]

_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|,? not elsewhere classified")
_CLAUSE = re.compile(r"\b(with|without)\b")
_VAGUE = re.compile(
    r"(?:unspecified|not specified as|unspecified as to) (?:acute or chronic|whether .*)"
    r"|(?:of )?unspecified (?:severity|organism|type|stage|degree|etiology|cause)"
    r"|\b(?:(?:type|stage|grade|organism) )?unspecified\b"
)
# "Chronic or unspecified" is the default for both, and no vaguer than the rest.
_EITHER = re.compile(r"\b(?:or|and) unspecified\b")
# The title of a hernia gives this last, though it belongs to the condition.
_RECURRENT = re.compile(r"(?<=, )recurrent$")
_UNCOMPLICATED = re.compile(r"\buncomplicated\b|\bwithout complications?\b")
_STAGE = re.compile(
    r"\b(?:stage|grade|class|level) (?P<number>\d|i{1,3}|iv)(?P<letter>[abc])?\b"
    r"|\b(?P<degree>first|second|third|fourth)[ -]degree\b"
    r"|\b(?P<word>mild intermittent|mild to moderate"
    r"|(?:mild|moderate|severe)(?: persistent| stage)?"
    r"|extreme|profound|(?:early|intermediate) dry stage)\b"
)
# Each scale in rising order. Only stages of one scale are ever compared.
_ORDER = (
    *("0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "i", "ii", "iii", "iv"),
    *("first", "second", "third", "fourth"),
    *("mild intermittent", "mild", "mild to moderate", "moderate", "severe", "extreme", "profound"),
    *("early dry", "intermediate dry"),
)
_REWORDED = {"end stage renal disease": "chronic kidney disease, stage 6"}
_EMPTY = frozenset({"a", "an", "the", "of", "and", "or", "to", "due", "in", "mention", "s"})


@dataclass(frozen=True, slots=True)
class Title:
    condition: Words
    """The words before any "with" or "without", less the stage and "unspecified"."""
    located: Words
    """Those of them that follow "of"."""
    present: Words
    """The words after "with"."""
    absent: Words
    """The words after "without"."""
    stage: tuple[int, str] | None
    """It compares as greater the worse the disease is."""
    unspecified: bool
    uncomplicated: bool


@lru_cache(maxsize=20_000)
def read_title(label: str) -> Title:
    text = _ASIDE.sub(" ", _REWORDED.get(label.lower(), label.lower()))
    stages = [_stage(match) for match in _STAGE.finditer(text)]
    text, uncomplicated = _UNCOMPLICATED.subn(" ", _STAGE.sub(" ", text))
    text, vague = _VAGUE.subn(" ", _EITHER.sub(" ", text))
    condition, *rest = _CLAUSE.split(text.replace(" not ", " not_"))
    clauses = {"with": "", "without": ""}
    for word, clause in zip(rest[::2], rest[1::2], strict=True):
        clauses[word] += clause
    return Title(
        words(condition) | words(" ".join(_RECURRENT.findall(text))),
        words(" ".join(re.findall(r" of ([^,]*)", condition))),
        words(clauses["with"]),
        words(clauses["without"]),
        max(stages, default=None),
        bool(vague),
        bool(uncomplicated),
    )


def words(text: str) -> Words:
    """In the singular, near enough."""
    return frozenset(w.removesuffix("s") for w in re.findall(r"\w+", text) if w not in _EMPTY)


def _stage(match: re.Match[str]) -> tuple[int, str]:
    name = match["number"] or match["degree"] or match["word"]
    return _ORDER.index(re.sub(" (?:persistent|stage)", "", name)), match["letter"] or ""
