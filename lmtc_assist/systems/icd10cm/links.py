"""The presumed links between conditions, as `combinations.toml` states them."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

Prefixes = tuple[str, ...]
"""Codes, each of which stands for all that begin with it."""


class Case(NamedTuple):
    code: str
    needs: tuple[Prefixes, ...]
    """A code of each must be there."""


@dataclass(frozen=True, slots=True, eq=False)
class Link:
    """A condition with its combination codes. The data file explains each field."""

    condition: Prefixes
    cases: tuple[Case, ...]
    replaces: Prefixes
    enough: Prefixes = ()
    unless: Prefixes = ()


@cache
def stated_links() -> tuple[Link, ...]:
    data = tomllib.loads(Path(__file__).with_name("combinations.toml").read_text("utf-8"))
    return tuple(link for entry in data["link"] for link in _links(entry, data["sets"]))


def _links(entry: Mapping[str, Any], sets: Mapping[str, str]) -> Iterator[Link]:
    def codes(stated: str, item: str = "") -> Prefixes:
        words = stated.format(*item.split(":")).split()
        return tuple(code for word in words for code in sets.get(word, word).split())

    for item in codes(entry.get("each", "")) or ("",):
        cases = tuple(
            Case(codes(code, item)[0], tuple(codes(need, item) for need in needs.split("+")))
            for code, needs in entry["cases"].items()
        )
        yield Link(
            codes(entry["condition"], item),
            cases,
            *(codes(entry.get(name, ""), item) for name in ("replaces", "enough", "unless")),
        )
