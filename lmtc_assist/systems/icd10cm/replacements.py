"""The warnings that name the right code: combinations, unspecified codes and second stages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lmtc_assist.systems.findings import Finding, key
from lmtc_assist.systems.icd10cm.combinations import Combination, Combinations
from lmtc_assist.systems.icd10cm.duplicates import Duplicates
from lmtc_assist.systems.icd10cm.kinds import COMBINATION, EXCLUDES1
from lmtc_assist.taxonomy import Taxonomy


class Replacements:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._combinations = Combinations(taxonomy)
        self._duplicates = Duplicates(taxonomy)

    def check(self, codes: Sequence[str]) -> Iterator[Finding]:
        """On billable codes. A code that a combination replaces gets no second warning."""
        combinations = self._combinations.among(codes)
        yield from (_finding(found, found.code in codes) for found in combinations)
        replaced = {code for found in combinations for code in found.replaces}
        yield from self._duplicates.check([code for code in codes if code not in replaced])


def superseding(replacements: Iterable[Finding], noted: Sequence[Finding]) -> Iterator[Finding]:
    """Both lists, less the notes' warnings that a replacement answers.

    One that stands for an Excludes1 warning takes its key, so that a stored override still holds.
    """
    left = list(noted)
    for finding in replacements:
        answered = [other for other in left if _answers(finding, other)]
        left = [other for other in left if other not in answered]
        keys = (other.key for other in answered if other.kind == EXCLUDES1)
        yield replace(finding, key=min(keys, default=finding.key))
    yield from left


def _answers(finding: Finding, other: Finding) -> bool:
    if not set(other.concepts) <= set(finding.concepts):
        return False
    if other.kind == EXCLUDES1:
        return any(code in finding.replaces for code in other.concepts)
    return finding.choices[0].startswith(other.choices)


def _finding(combination: Combination, present: bool) -> Finding:
    code, parts, replaces = combination
    if present:
        message = f"{code} takes the place of {_listed(replaces)}."
    else:
        instead = f" in the place of {_listed(replaces)}" if replaces else " as well"
        if replaces == parts:
            instead = " in their place"
        message = (
            f"{_listed(parts)} call for {code}{instead}, "
            "unless the note says that they are unrelated."
        )
    concepts = (*replaces, *(part for part in parts if part not in replaces), *[code] * present)
    return Finding(
        key(COMBINATION, code), COMBINATION, concepts, message, (code,), replaces=replaces
    )


def _listed(codes: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(codes[:-1]), codes[-1])))
