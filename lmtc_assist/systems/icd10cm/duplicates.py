"""Find two codes for one condition at one site: one is less specific, or the stages differ."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

from lmtc_assist.systems.findings import Finding, key
from lmtc_assist.systems.icd10cm.kinds import TWO_STAGES, UNSPECIFIED
from lmtc_assist.systems.icd10cm.references import references
from lmtc_assist.systems.icd10cm.sites import Sites
from lmtc_assist.systems.icd10cm.titles import Title, read_title
from lmtc_assist.taxonomy import Concept, Taxonomy

# A record has one code of each of these, and the titles do not rank them.
_ONE_VALUE = references("T31, T32, Z37, Z3A, Z67, Z68")
# The guidelines code both stages of a pressure ulcer that worsens, and each stage of a glaucoma
# whose code has no side. Two heart blocks may alternate, and D81's classes are no stages. The rest
# are graded by the tooth, the pile, the patch of skin or the side.
_SEVERAL_STAGES = references("L89, H40.10, H40.20, I44, D81, K05-K08, M26, K64, L55, P52")
# Neoplasms, rashes, injuries and histories come several to a patient. In pregnancy, what is
# unspecified is the trimester or the fetus. A coma stands beside its score.
_SEVERAL_CONDITIONS = references("C00-C80, D00-D49, L20-L30, O00-O9A, R40, S00-Z99")
# A patient may have migraines with it and without.
_BY_EPISODE = {"aura"}
_ACUTE_ON_CHRONIC = {"acute", "chronic"}
# Unspecified codes whose specific ones lie in another category, or are worded otherwise.
_STANDS_FOR = {
    "A41.9": references("A40-A41"),
    "D64.9": references("D50-D53, D55-D59, D61-D63"),
    "E46": references("E40-E44"),
    "E78.5": references("E78.0-E78.4"),
    "F01.50": references("F01"),
    "F02.80": references("F02"),
    "F03.90": references("F03"),
    "F32.A": references("F32.0-F32.5, F32.9, F33"),
    "I21.9": references("I21.0-I21.4"),
    "I50.9": references("I50"),
    "I63.9": references("I63"),
    "J18.9": references("J12-J16"),
}
# "Disease of pancreas, unspecified" and "Other specified diseases of pancreas" each gather several
# conditions, and need not mean the same one.
_UMBRELLA = re.compile(
    r"\b(?:disorder|disease|condition|lesion)s? of\b|infectious disease", re.IGNORECASE
)
_REMAINDER = re.compile(
    r"\bother\b.*\b(?:disease|disorder|condition|infection|malformation|disturbance|finding|symptom"
    r"|neoplasm|syndrome|complication|abnormalitie|deformitie|element|substance)s\b|\babnormal\b",
    re.IGNORECASE,
)


class Duplicates:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy

    @cached_property
    def _sites(self) -> Sites:
        return Sites(self._taxonomy)

    def check(self, codes: Sequence[str]) -> Iterator[Finding]:
        """On billable codes. One that has several betters is reported with one of them."""
        concepts = [self._taxonomy[code] for code in codes]
        values = [code for code in codes if any(r.covers(code) for r in _ONE_VALUE)]
        for pair in combinations(values, 2):
            if pair[0][:3] == pair[1][:3]:
                yield _two_stages(pair, "give two values of one measure. Keep one", pair)
        for concept in concepts:
            others = [c for c in concepts if c.id[0] == concept.id[0] and c is not concept]
            if worse := [other for other in others if self._is_milder(concept, other)]:
                worst = max(worse, key=lambda other: (_title(other).stage, other.id))
                choices = self._merged(concept, worst), concept.id
                fault = "are two stages of one disease. Keep the worse, unless it is a mistake"
                yield _two_stages((concept.id, worst.id), fault, choices)
            elif specific := [other for other in others if self._is_vaguer(concept, other)]:
                yield self._unspecified(concept, max(specific, key=_detail))

    def _is_milder(self, one: Concept, other: Concept) -> bool:
        ours, theirs = _title(one), _title(other)
        return (
            ours.stage is not None
            and theirs.stage is not None
            and ours.stage < theirs.stage
            and ours.condition == theirs.condition
            and not any(r.covers(one.id) for r in _SEVERAL_STAGES)
            and self._sites.are_one(one, other)
        )

    def _is_vaguer(self, one: Concept, other: Concept) -> bool:
        if any(r.covers(other.id) for r in _STANDS_FOR.get(one.id, ())):
            return True
        ours, theirs = _title(one), _title(other)
        if one.id[:3] != other.id[:3] or any(r.covers(one.id) for r in _SEVERAL_CONDITIONS):
            return False
        if (ours.condition, ours.stage) == (theirs.condition, theirs.stage):
            added = theirs.present - ours.present
            denied = ours.absent & added
            is_vague = ours.unspecified or ours.uncomplicated
            vaguer = (
                ours.present < theirs.present
                and (bool(denied) or (is_vague and ours.absent <= theirs.absent))
                and denied.isdisjoint(_BY_EPISODE)
            )
        else:
            acuity = ours.condition & _ACUTE_ON_CHRONIC
            both = acuity and theirs.condition - {"on"} == ours.condition | _ACUTE_ON_CHRONIC
            vaguer = (
                (ours.unspecified or bool(both))
                and ours.condition <= theirs.condition
                and ours.stage in (None, theirs.stage)
                and (ours.present <= theirs.present or self._merged(one, other) != other.id)
                and (not ours.absent or bool(theirs.absent or theirs.present))
                and not (_UMBRELLA.search(one.label) or _REMAINDER.search(other.label))
            )
        return vaguer and self._sites.are_one(one, other)

    def _unspecified(self, vague: Concept, specific: Concept) -> Finding:
        pair, code = (vague.id, specific.id), self._merged(vague, specific)
        message = f"{specific.id} says more than {vague.id} about the same condition."
        if code != specific.id:
            message += f" {code} says both."
        replaces = tuple(other for other in pair if other != code)
        return Finding(
            key(UNSPECIFIED, vague.id), UNSPECIFIED, pair, message, (code,), replaces=replaces
        )

    def _merged(self, dropped: Concept, kept: Concept) -> str:
        """The kept code or, if only the dropped one has a complication, its form with that."""
        ours, theirs = _title(dropped), _title(kept)
        if ours.present and not theirs.present and kept.id[:3] in self._taxonomy:
            wanted = theirs.condition, theirs.stage, ours.present
            for code in sorted(self._taxonomy.descendants(kept.id[:3])):
                title = _title(concept := self._taxonomy[code])
                if concept.billable and (title.condition, title.stage, title.present) == wanted:
                    return code
        return kept.id


def _two_stages(pair: tuple[str, str], fault: str, choices: tuple[str, ...]) -> Finding:
    message = f"{pair[0]} and {pair[1]} {fault}."
    return Finding(
        key(TWO_STAGES, *sorted(pair)), TWO_STAGES, pair, message, choices, replaces=pair
    )


def _title(concept: Concept) -> Title:
    return read_title(concept.label)


def _detail(concept: Concept) -> tuple[bool, tuple[int, str], int, str]:
    """Greatest for the code that the others will give way to in their turn."""
    title = _title(concept)
    return not title.unspecified, title.stage or (-1, ""), len(title.present), concept.id
