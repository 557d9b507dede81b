"""The lexicon's data files, which a model wrote. Each says its format in its first lines."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

KINDS = ACUTE, CHRONIC, SYMPTOM, STATUS, DRUG = ("acute", "chronic", "symptom", "status", "drug")

_FOLDER = Path(__file__).parent
CODE_FILES = sorted((_FOLDER / "codes").glob("*.tsv"))
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


class Entry(NamedTuple):
    code: str
    tier: int
    """From 1 for the commonest codes to 3."""
    kind: str
    """A chronic condition is still current under past history, and an acute one is not."""
    wordings: tuple[str, ...]
    """One that begins with + is for a second code, and leaves its words to the first."""


class Sense(NamedTuple):
    written: str
    expansion: str
    context: frozenset[str] = frozenset()
    """The words that go with this sense, of an abbreviation that has several."""
    is_word: bool = False
    """Whether it is an ordinary word in another letter case, as "ALL" is."""


@cache
def entries() -> dict[str, Entry]:
    rows = (row for file in CODE_FILES for row in _rows(file))
    return {
        code: Entry(code, int(tier), kind, tuple(_spelled_out(wordings)))
        for code, tier, kind, wordings in rows
    }


@cache
def senses() -> list[Sense]:
    """An abbreviation's commonest comes first."""
    return [
        Sense(written.lstrip("!"), expansion, frozenset("".join(rest).split()), written[0] == "!")
        for written, expansion, *rest in _rows(_FOLDER / "abbreviations.tsv")
    ]


@cache
def language() -> dict[str, Any]:
    return tomllib.loads((_FOLDER / "language.toml").read_text(encoding="utf-8"))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(language()[name].split())


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(language()["cues"][name], re.IGNORECASE)


def _rows(file: Path) -> Iterator[list[str]]:
    lines = file.read_text(encoding="utf-8").splitlines()
    return (line.split("\t") for line in lines if line and not line.startswith("#"))


def _spelled_out(wordings: str) -> Iterator[str]:
    for wording in wordings.split(";"):
        choices = (part.split("|") for part in _ALTERNATIVES.split(wording))
        yield from (" ".join("".join(parts).split()) for parts in product(*choices))
