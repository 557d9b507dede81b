"""Find the combination codes that a set of codes calls for."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from lmtc_assist.systems.icd10cm.links import Link, Prefixes, stated_links
from lmtc_assist.systems.icd10cm.noted_links import noted_links
from lmtc_assist.taxonomy import Taxonomy

_CATEGORY = 3


class Combination(NamedTuple):
    code: str
    """Billable. It may be among the given codes already, and then `replaces` is not empty."""
    parts: tuple[str, ...]
    """The given codes that call for it, in their order, without itself."""
    replaces: tuple[str, ...]
    """Those of the parts that must go."""


class Combinations:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._noted = cache(partial(noted_links, taxonomy))
        self._stated: dict[str, list[Link]] = {}
        for link in stated_links():
            cases = tuple(
                case._replace(code=code)
                for case in link.cases
                if (code := billed(taxonomy, case.code))
            )
            link = replace(link, cases=cases)
            for category in dict.fromkeys(code[:_CATEGORY] for code in link.condition):
                self._stated.setdefault(category, []).append(link)

    def among(self, codes: Collection[str]) -> list[Combination]:
        """Each combination once, in its final form. Two new ones may replace the same code."""
        given = _Given([code for code in dict.fromkeys(codes) if code in self._taxonomy])
        found: dict[str, Combination] = {}
        for link in dict.fromkeys(link for code in given.codes for link in self._links(code)):
            if combination := _combine(link, given):
                found.setdefault(combination.code, combination)
        present = [c for c in found.values() if c.code in given.codes]
        # Bleeding that a bleeding ulcer includes does not make the diverticula bleed too.
        included = {p for c in present for p in c.replaces if p[:_CATEGORY] != c.code[:_CATEGORY]}
        kept = [c for c in found.values() if c not in present and included.isdisjoint(c.replaces)]
        # E11.9 is redundant beside every complication, and is reported with one of them.
        for combination in present:
            if set(combination.replaces).difference(*(c.replaces for c in kept)):
                kept.append(combination)
        return kept

    def _links(self, code: str) -> list[Link]:
        return [*self._stated.get(code[:_CATEGORY], ()), *self._noted(code)]


def billed(taxonomy: Taxonomy, code: str) -> str | None:
    """The code, or the one that an older release has in its place: K21.0 for K21.00."""
    while code not in taxonomy and len(code) > _CATEGORY:
        code = code[:-1].rstrip(".")
    return code if code in taxonomy and taxonomy[code].billable and taxonomy[code].offered else None


class _Given:
    def __init__(self, codes: Sequence[str]) -> None:
        self.codes = codes
        self._prefixes = {code[:end] for code in codes for end in range(2, len(code) + 1)}

    def has(self, prefixes: Prefixes) -> bool:
        return not self._prefixes.isdisjoint(prefixes)

    def matching(self, prefixes: Prefixes) -> list[str]:
        return [c for c in self.codes if c.startswith(prefixes)] if self.has(prefixes) else []


def _combine(link: Link, given: _Given) -> Combination | None:
    if not given.has(link.condition) or given.has(link.unless):
        return None
    for case in link.cases:
        if case.code in given.codes or all(map(given.has, case.needs)):
            break
    else:
        return None
    code = case.code
    if code not in given.codes:
        code = next(iter(given.matching(link.enough)), code)
    replaces = tuple(other for other in given.matching(link.replaces) if other != code)
    if code in given.codes:
        return Combination(code, replaces, replaces) if replaces else None
    conditions = given.matching(link.condition)
    calling = {*replaces, *(other for need in case.needs for other in given.matching(need))}
    if calling.isdisjoint(conditions):
        calling.update(conditions)
    return Combination(code, tuple(other for other in given.codes if other in calling), replaces)
