"""From the wordings that a note has to its codes: the most specific, combined, and complete."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from lmtc_assist.systems.hierarchy import lineage
from lmtc_assist.systems.icd10cm.combinations import Combinations
from lmtc_assist.systems.icd10cm.duplicates import Duplicates
from lmtc_assist.systems.icd10cm.kinds import TWO_STAGES
from lmtc_assist.systems.icd10cm.lexicon import context
from lmtc_assist.systems.icd10cm.lexicon.context import Context
from lmtc_assist.systems.icd10cm.lexicon.matching import NAME_TIER, Match, Wording, Wordings
from lmtc_assist.systems.icd10cm.lexicon.starter import ACUTE, CHRONIC, cue, language, listed
from lmtc_assist.systems.icd10cm.lexicon.words import Word, key
from lmtc_assist.systems.icd10cm.partners import instructions
from lmtc_assist.systems.icd10cm.references import Reference
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text.qualifiers import HISTORICAL
from lmtc_assist.text.sides import BILATERAL, SIDES

_VAGUE = re.compile(r"unspecified|without|uncomplicated", re.IGNORECASE)
_PAST = {HISTORICAL, context.HISTORY}
_WITH_SECOND_CODE = ("O98", "O99")
"""Their notes ask for the condition's own code too, but name none."""


class Coder:
    def __init__(
        self, taxonomy: Taxonomy, wordings: Wordings, sided: Callable[[str, str], str | None]
    ) -> None:
        self._taxonomy, self._wordings, self._sided = taxonomy, wordings, sided
        self._combinations = Combinations(taxonomy)
        self._duplicates = Duplicates(taxonomy)
        self._partners = lru_cache(maxsize=10_000)(self._read_partners)

    def default(self, code: str) -> str:
        """The billable code that a category stands for when nothing more is stated, if any."""
        concept = self._taxonomy[code]
        while not concept.billable:
            children = self._children(concept.id)
            least = _vagueness(concept)
            vague = [c for c in children if _vagueness(c) > least - (least > 0 and c.id[-1] == "9")]
            plain = [c for c in children if c.id[-1] in "A0" and c.kind == "extension"]
            if not (below := plain or vague[-1:] or (children if len(children) == 1 else [])):
                return code
            concept = below[0]
        return concept.id

    def code(
        self, matches: list[Match], sentences: Sequence[Sequence[Word]], note: Context
    ) -> list[Match]:
        sides = _sides_of(sentences)
        matches = matches + list(self._united(matches))
        matches += [m for match in matches for m in self._with_side(match, sides)]
        _keep_treated_cancers(matches, note)
        self._prefer_specific(matches)
        self._prefer_worse(matches)
        matches += self._combined(matches)
        return [self._with_seventh(match, note) for match in matches]

    def is_partner(self, code: str, other: str) -> bool:
        """Whether a code's notes ask for another beside it."""
        if code.startswith(_WITH_SECOND_CODE):
            return other[0] != "O"
        return code[:3] != other[:3] and any(own.covers(other) for own in self._partners(code))

    def _read_partners(self, code: str) -> set[Reference]:
        asked = (own for node in lineage(self._taxonomy, code) for own in instructions(node))
        return {partner.categories() for own in asked for partner in own.partners}

    def _children(self, code: str) -> list[Concept]:
        children = map(self._taxonomy.__getitem__, self._taxonomy.children(code))
        return [child for child in children if child.offered]

    def _united(self, matches: Sequence[Match]) -> Iterator[Match]:
        """ "DKA" in one place and "T1DM" in another are type 1 diabetes with ketoacidosis."""
        standing = {m.wording.keys: m.wording for m in matches if _stands(m)}
        types = {w.code[:3] for w in standing.values()}
        for match in [m for m in matches if _stands(m)]:
            own = match.wording
            unions = (own.keys | keys for keys in standing if own.keys & keys and keys - own.keys)
            wordings = (w for keys in unions if keys not in standing for w in self._having(keys))
            code = next((w.code for w in wordings if w.kind == own.kind), None)
            if (presumed := language()["presumed"].get(own.code[:3])) and not code:
                stated = (kind + own.code[3:] for kind in presumed["unless"] if kind in types)
                code = None if presumed["word"] in own.keys else next(stated, None)
            if code and code != own.code and code in self._taxonomy:
                yield _recoded(match, code)

    def _having(self, keys: frozenset[str]) -> list[Wording]:
        return [wording for wording in self._wordings.by_keys.get(keys, ()) if not wording.added]

    def _with_side(self, match: Match, sides: dict[str, set[str]]) -> Iterator[Match]:
        """An assessment often leaves out the side that the history gave for the same part."""
        wording = match.wording
        if match.beaten_by or match.absent or not wording.keys.isdisjoint(SIDES):
            return
        stated = set[str]().union(*(sides.get(word, ()) for word in wording.keys))
        for side in [BILATERAL] if BILATERAL in stated else stated if len(stated) == 1 else ():
            keys = wording.keys.union(SIDES if side == BILATERAL else [side])
            codes = (own.code for own in self._having(keys))
            if code := next(codes, None) or self._sided(wording.code, side):
                yield _recoded(match, code)

    def _prefer_specific(self, matches: Sequence[Match]) -> None:
        """ "Heart failure" in the history means the "systolic heart failure" of the assessment."""
        standing = {m.wording: m for m in matches if _stands(m)}
        closer: dict[Wording, Match | None] = {}
        for match in (m for m in matches if not m.beaten_by and not m.absent):
            if (own := match.wording) not in closer:
                rivals = (m for m in standing.values() if self._is_closer(m.wording, own))
                closer[own] = next((m for m in rivals if not m.beaten_by), None)
            match.beaten_by = closer[own]

    def _prefer_worse(self, matches: Sequence[Match]) -> None:
        """Of two stages of one disease."""
        standing = {m.wording.code: m for m in matches if _stands(m)}
        categories = Counter(code[:3] for code in standing)
        shared = [c for c in standing if categories[c[:3]] > 1 and self._taxonomy[c].billable]
        found = (own.concepts for own in self._duplicates.check(shared) if own.kind == TWO_STAGES)
        worse = {milder: standing[other] for milder, other in found}
        for match in filter(_stands, matches):
            match.beaten_by = worse.get(match.wording.code)

    def _is_closer(self, ours: Wording, theirs: Wording) -> bool:
        if ours.code == theirs.code or ours.tier == NAME_TIER > theirs.tier:
            return False
        if ours.code.startswith(_giving_way_to(theirs.code)):
            return True
        has_more, is_near = theirs.keys < ours.keys, ours.code[:3] == theirs.code[:3]
        if not (has_more or is_near) or ours.added > theirs.added:
            return False
        vague = self._taxonomy[theirs.code]
        if is_near:
            says_more = _vagueness(vague) > _vagueness(self._taxonomy[ours.code])
            return has_more or (says_more and ours.code.startswith(vague.parents))
        same_kind = ours.kind in (ACUTE, CHRONIC) or ours.kind == theirs.kind
        return _vagueness(vague) > 0 and same_kind and not self.is_partner(ours.code, theirs.code)

    def _combined(self, matches: Sequence[Match]) -> Iterator[Match]:
        standing = defaultdict(list)
        for match in matches:
            if _stands(match) and match.wording.tier < NAME_TIER and not match.wording.added:
                standing[match.wording.code].append(match)
        for combination in self._combinations.among(standing):
            made = [
                replace(m, wording=m.wording._replace(code=combination.code), beaten_by=None)
                for part in combination.parts
                if part != combination.code
                for m in standing[part]
            ]
            for match in (m for part in combination.replaces for m in standing[part]):
                match.beaten_by = made[0]
            yield from made

    def _with_seventh(self, match: Match, note: Context) -> Match:
        concept = self._taxonomy[match.wording.code]
        if concept.kind != "extension" or concept.id[-1] != "A" or not concept.parents:
            return match
        siblings, text = self._children(concept.parents[0]), note.text
        at = text.sentence_at(match.words[0].start)
        sentence = text.normal[slice(*text.sentences[at])].lower()
        wanted = [
            title
            for said, title in language()["sevenths"].items()
            for found in re.finditer(said, sentence)
            if not note.qualifiers_at(text.sentences[at][0] + found.start()) - _PAST
        ]
        encounter = "subsequent encounter" if note.is_later_encounter else "initial encounter"

        def fit(sibling: Concept) -> tuple[int, bool]:
            return sum(title in sibling.label for title in wanted), encounter in sibling.label

        # The injury of a follow-up visit is always in the past.
        over = [HISTORICAL] * note.is_later_encounter
        qualifiers = tuple(kind for kind in match.qualifiers if kind not in over)
        wording = match.wording._replace(code=max(siblings, key=fit).id)
        return replace(match, wording=wording, qualifiers=qualifiers)


def _keep_treated_cancers(matches: Sequence[Match], note: Context) -> None:
    """A cancer is not history while it is being treated, or is named as current elsewhere."""
    cancers = [match for match in matches if match.wording.code[0] == "C" and not match.absent]
    current = {match.wording.code[:3]: match for match in cancers if _stands(match)}
    for match in cancers:
        if (past := match.beaten_by) and context.HISTORY in past.wording.keys:
            if cue("treated").match(note.text.normal, match.words[-1].end):
                match.beaten_by, match.qualifiers, past.beaten_by = None, (), match
            past.beaten_by = past.beaten_by or current.get(match.wording.code[:3])


def _recoded(match: Match, code: str) -> Match:
    """The same words for a closer code, which beats the first."""
    match.beaten_by = replace(match, wording=match.wording._replace(code=code))
    return match.beaten_by


@lru_cache(maxsize=10_000)
def _giving_way_to(code: str) -> tuple[str, ...]:
    table = language()["gives_way"].items()
    return tuple(other for own, others in table if code.startswith(own) for other in others.split())


def _stands(match: Match) -> bool:
    """Whether the patient has it now, as far as these words go."""
    is_over = context.ENDED in match.implied or (
        HISTORICAL in match.qualifiers and match.wording.kind != CHRONIC
    )
    return not (match.beaten_by or match.absent or is_over)


def _vagueness(concept: Concept) -> int:
    return len(_VAGUE.findall(concept.label))


def _sides_of(sentences: Sequence[Sequence[Word]]) -> dict[str, set[str]]:
    """For each word, the sides that stand just before it."""
    found: dict[str, set[str]] = defaultdict(set)
    for words in sentences:
        for at, side in enumerate(words):
            for word in words[at + 1 : at + 4] if side.key in SIDES else ():
                if word.clause == side.clause and word.position - side.position in (0, 1):
                    found[word.key].add(side.key)
    everywhere = set(map(key, listed("of_any_part")))
    return {word: own for word, own in found.items() if word not in everywhere}
