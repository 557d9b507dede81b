"""Find wordings in a sentence. Of those that want the same words, the longest takes them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lmtc_assist.systems.icd10cm.lexicon import context
from lmtc_assist.systems.icd10cm.lexicon.abbreviations import TOKEN
from lmtc_assist.systems.icd10cm.lexicon.starter import CHRONIC, STATUS, listed
from lmtc_assist.systems.icd10cm.lexicon.words import Word, key
from lmtc_assist.text.qualifiers import FAMILY, HEDGED, HISTORICAL, KINDS, NEGATED
from lmtc_assist.text.sides import SIDES

OWN_TIER, NAME_TIER = 0, 4
"""Of a project's own wordings, and of the taxonomy's names."""

_MOST_ANCHORS = 8
_GAP_COST, _CLAUSE_COST = 0.45, 0.5


class Wording(NamedTuple):
    code: str
    text: str
    keys: frozenset[str]
    tier: int
    kind: str
    added: bool = False
    """Whether it is for a second code, and so neither takes words nor loses them."""

    @property
    def stated(self) -> frozenset[str]:
        """The words that a note must write out."""
        return self.keys - context.IMPLIED or self.keys


@dataclass(eq=False)
class Match:
    wording: Wording
    words: tuple[Word, ...]
    gap: int
    """How many other words stand among its own."""
    crossed: int
    """How many commas, colons or brackets it reaches across."""
    qualifiers: tuple[str, ...]
    implied: frozenset[str]
    """The context of its words."""
    beaten_by: "Match | None" = None

    @property
    def merit(self) -> float:
        return len(self.wording.keys) - _GAP_COST * self.gap - _CLAUSE_COST * self.crossed

    @property
    def absent(self) -> bool:
        return NEGATED in self.qualifiers or FAMILY in self.qualifiers


class Wordings:
    """Each is filed under its rarest word."""

    def __init__(self, wordings: Iterable[Wording]) -> None:
        self.all = [wording for wording in wordings if wording.keys]
        self.by_keys: dict[frozenset[str], list[Wording]] = defaultdict(list)
        self._having: dict[str, list[Wording]] = defaultdict(list)
        for wording in self.all:
            for word in wording.keys:
                self._having[word].append(wording)
        self._by_word: dict[str, list[tuple[frozenset[str], Wording]]] = defaultdict(list)
        for wording in self.all:
            self.by_keys[wording.keys].append(wording)
            self._by_word[self._rarest(wording.stated)].append((wording.stated, wording))

    def find(
        self, words: Sequence[Word], implied: Sequence[frozenset[str]], names: Iterable[Wording]
    ) -> list[Match]:
        places: dict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(words):
            places[word.key].append(at)
        filed = [pair for word in places for pair in self._by_word.get(word, ())]
        filed += [(name.stated, name) for name in names if name.keys]
        return [
            match
            for stated, wording in filed
            if stated <= places.keys()
            for anchor in places[self._rarest(stated)][:_MOST_ANCHORS]
            if (match := _match(wording, anchor, words, implied, places))
        ]

    def with_any(self, keys: Iterable[str]) -> set[Wording]:
        return {wording for word in keys for wording in self._having.get(word, ())}

    def words_beginning(self, letters: str) -> set[str]:
        """The keys of the words that begin with some letters."""
        return {key(word) for word in self._written if word.startswith(letters)}

    @cached_property
    def _written(self) -> set[str]:
        return {word for wording in self.all for word in TOKEN.findall(wording.text.lower())}

    def _rarest(self, keys: frozenset[str]) -> str:
        return min(keys, key=lambda word: (len(self._having.get(word, ())), word))


def _match(
    wording: Wording,
    anchor: int,
    words: Sequence[Word],
    implied: Sequence[frozenset[str]],
    places: Mapping[str, list[int]],
) -> Match | None:
    """Each of its other words is the one nearest to the anchor."""

    def distance(at: int) -> tuple[int, int]:
        word, fixed = words[at], words[anchor]
        return abs(word.position - fixed.position) + 2 * (word.clause != fixed.clause), at

    written = wording.stated | (wording.keys - implied[anchor])
    if wording.kind != STATUS:  # "Hives" under the allergies are no allergic urticaria.
        written |= wording.keys & {context.ALLERGY}
    is_personal = context.HISTORY in wording.keys and context.RELATIVE not in wording.keys
    if not written <= places.keys() or (is_personal and FAMILY in implied[anchor]):
        return None
    chosen = sorted(min(places[word], key=distance) for word in written)
    own = tuple(words[at] for at in chosen)
    positions = {word.position for word in own}
    gap = max(positions) - min(positions) + 1 - len(positions)
    crossed = own[-1].clause - own[0].clause
    room = 2 + (len(positions) > 2) + any(word.key in SIDES for word in (own[0], own[-1]))
    if gap + crossed > room or any(_is_stray(word, own, wording) for word in own):
        return None
    if crossed and _numbers_the_next(own, words[chosen[-1] + 1 :][:1]):
        return None
    contexts = [implied[at] for at in chosen]
    qualifiers = _qualifiers(wording, implied[anchor], contexts)
    return Match(wording, own, gap, crossed, qualifiers, frozenset[str]().union(*contexts))


def _qualifiers(
    wording: Wording, of_anchor: frozenset[str], contexts: Sequence[frozenset[str]]
) -> tuple[str, ...]:
    """One denied word denies a wording, unless that has its own denial: "without aura"."""
    some = frozenset[str]().union(*contexts)
    found = {HEDGED, HISTORICAL} & of_anchor | {NEGATED, FAMILY} & some
    denials = wording.keys.intersection(map(key, listed("denials")))
    if key("negative") in denials or (denials and not all(NEGATED in own for own in contexts)):
        found.discard(NEGATED)
    if context.HISTORY in wording.keys:
        found.discard(HISTORICAL)
    if {context.HISTORY, context.RELATIVE} <= wording.keys & some:
        found.discard(FAMILY)
    return tuple(kind for kind in KINDS if kind in found)


def _is_stray(word: Word, own: Sequence[Word], wording: Wording) -> bool:
    """Whether it is a number that belongs to other words, as in "T2DM with CKD"."""
    if not word.key[0].isdigit():
        return False
    others = [other for other in own if other is not word]
    if word.before in listed("numbering"):
        is_other_kind = (word.before == "type") != ("type" in wording.text.lower())
        return is_other_kind or all(abs(w.position - word.position) > 1 for w in others)
    return bool(others) and all(max(w.start - word.end, word.start - w.end) > 1 for w in others)


def _numbers_the_next(own: Sequence[Word], following: Sequence[Word]) -> bool:
    """As in "CKD, stage 3 ulcer"."""
    *_, before, last = own
    is_apart = last.key[0].isdigit() and last.clause != before.clause
    return is_apart and any(word.start == last.end + 1 for word in following)


def resolve(matches: list[Match], is_partner: Callable[[str, str], bool]) -> list[Match]:
    """Less the names and the matches across a comma that cut a wording. The others learn what
    beat them.

    `is_partner` says whether one code asks for another beside it.
    """
    plain = [set(m.words) for m in matches if not m.crossed and m.wording.tier < NAME_TIER]
    doubtful = (m for m in matches if m.crossed or m.wording.tier == NAME_TIER)
    cut = {match for match in doubtful if _cuts(set(match.words), plain)}
    cut.update(_misusing_a_name(matches))
    kept = [match for match in matches if match not in cut]
    current = {
        m.words for m in kept if m.wording.kind == CHRONIC and context.ENDED not in m.implied
    }

    def order(match: Match) -> tuple[bool, bool, float, int]:
        # A chronic condition under past history is still current.
        premature = context.HISTORY in match.wording.keys and match.words in current
        return match.absent, premature, -match.merit, match.wording.tier

    # A relative's disease keeps its own code, for the list of what is not suggested.
    of_patient: dict[Word, Match] = {}
    of_relative: dict[Word, Match] = {}
    for match in sorted(kept, key=order):
        wording = match.wording
        if wording.added:
            continue
        taken = of_relative if context.RELATIVE in wording.keys else of_patient
        takers = [taken.get(word) for word in match.words]
        rivals = [m for m in takers if m and not is_partner(m.wording.code, wording.code)]
        if len(rivals) == len(takers):
            match.beaten_by = rivals[0]
        else:
            taken |= {w: match for w in match.words if w not in taken or taken[w] not in rivals}
    return kept


def _misusing_a_name(matches: Sequence[Match]) -> Iterator[Match]:
    """ "Pulmonary hypertension and CKD" is no hypertensive kidney disease."""
    for plain in (m for m in matches if len(m.words) == 1 and m.wording.kind == CHRONIC):
        having = [m for m in matches if plain.words[0] in m.words and m.wording.tier < NAME_TIER]
        others = [
            set(m.words)
            for m in having
            if m.words[-1] == plain.words[0] and not (m.gap or m.crossed) and len(m.words) == 2
            if m.wording.code[:3] != plain.wording.code[:3]
            and m.words[0].end + 1 == m.words[1].start
        ]
        yield from (m for m in having if len(m.words) > 2 and _cuts(set(m.words), others))


def _cuts(own: set[Word], others: Iterable[set[Word]]) -> bool:
    """As "pulmonary hypertension" would in "hypertension, pulmonary embolism"."""
    return any(own & other and not other <= own for other in others)
