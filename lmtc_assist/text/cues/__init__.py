"""The phrases that tell how a text speaks of something: one TOML file a language.

`abbreviations` end no sentence, even before a capital, and a word of `empty` is all that its
section holds. The other lists hold lower-case regular
expressions, in which `<name>` stands for an entry of `[names]`. Where several match at one place,
a pseudo-cue wins, and then the one with the most words. The roles under `[cues]`:

- `pseudo` looks like a cue and is none.
- `negated`, `hedged`, `historical` and `family` govern what follows them; with `<` in front, what
  precedes them; and with `<>`, both.
- `negated list` also governs a list that follows, however its items are joined, and
  `negated series` one of short items that only commas part.
- `historical item` governs no more than the next item: "former smoker with pneumonia".
- `answer no` and `answer yes` are the whole value of a form's field, as in "Asthma: no".
- `end` closes every scope, `clause` all but a relative's, and `with` one that looks back and a
  plain denial.
- `predicate` says something of its own item, which ends a denied list before that.
- `and` and `or` join the items of a list. A plain denial goes on through `or` only.

Under `[sides]`, `no side` holds the other senses of those words. `[sections]` has the headings of
each kind of section. One that ends in a colon is a heading only with it.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from lmtc_assist.text.words import base_language

Roles = Mapping[str, Sequence[str]]

_PUNCTUATION = r"[,:](?!\d)|[()]"
_PUNCTUATION_ROLES = {",": "comma", ":": "colon", "(": "open", ")": "close"}
# A value ends with its sentence, cell or item, or where the next field's name begins.
_ANSWER = r"(?:[:=?\t]|(?<= )[-–—])[^\S\n]*(?:{})(?= *(?:[.,;)(\t\n]|$|[^\W\d][\w/-]*[:?])|{})"
_LOOKAHEAD = re.compile(r"\(\?=.*\)$")
"""A phrase may end with one, which the words that it matched do not show."""
_LONG_NAME = r" +(?:[\w/-]+ ){1,3}[\w/-]+: *(?:%s)\b"


class Mark(NamedTuple):
    role: str
    start: int
    end: int


class Phrases:
    """Finds the phrases of some roles in one pass over a text."""

    def __init__(self, roles: Roles, punctuation: bool = False) -> None:
        answers = {role: "|".join(own) for role, own in roles.items() if role.startswith("answer")}
        listed = [(p, role) for role, own in roles.items() for p in own if role not in answers]
        listed.sort(key=lambda pair: (pair[1] not in ("pseudo", "no side"), -pair[0].count(" ")))
        self._roles = [(re.compile(_LOOKAHEAD.sub("", p)), role) for p, role in listed]
        self._roles += [(re.compile(rf"\W+(?:{own})"), role) for role, own in answers.items()]
        # With no groups and no case folding, most phrases are passed over by their first letter.
        words = "|".join(phrase for phrase, _ in listed) or "(?!)"
        patterns = [rf"(?:(?<![\w-])(?=\w)|(?=[,(\[☐☒-]))(?:{words})(?!\w)"]
        if values := "|".join(answers.values()):
            patterns.append(_ANSWER.format(values, _LONG_NAME % values))
        self._pattern = re.compile("|".join(patterns + [_PUNCTUATION] * punctuation))
        self.role = lru_cache(maxsize=4096)(self._role)

    def _role(self, phrase: str) -> str:
        """Of a whole phrase in lower case, or ""."""
        roles = (role for pattern, role in self._roles if pattern.fullmatch(phrase))
        return next(roles, _PUNCTUATION_ROLES.get(phrase, ""))

    def marks(self, text: str) -> Iterator[Mark]:
        # The lower case of this one letter is two code points, which would shift every offset.
        for match in self._pattern.finditer(text.replace("İ", "i").lower()):
            yield Mark(self.role(match[0]), *match.span())


@dataclass(frozen=True)
class Cues:
    abbreviations: frozenset[str]
    empty: frozenset[str]
    context: Phrases
    sides: Phrases
    sections: Phrases


@cache
def cues(language: str) -> Cues:
    """A language with no file has none."""
    file = Path(__file__).with_name(f"{base_language(language)}.toml")
    found = tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}

    def roles(table: str) -> Roles:
        return {
            role: [re.sub(r"<(\w+)>", lambda name: found["names"][name[1]], p) for p in phrases]
            for role, phrases in found.get(table, {}).items()
        }

    return Cues(
        frozenset(word.lower() for word in found.get("abbreviations", ())),
        frozenset(found.get("empty", ())),
        Phrases(roles("cues"), punctuation=bool(found)),
        Phrases(roles("sides")),
        Phrases(roles("sections")),
    )
