"""Merge a publisher's release or local additions into a taxonomy, and say what differs."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from lmtc_assist.taxonomy.concept import Concept
from lmtc_assist.taxonomy.graph import Taxonomy

KINDS = {
    "retired": "retired",
    "unbillable": "no longer billable",
    "unassignable": "no longer assignable",
    "added": "added",
    "renamed": "renamed",
    "moved": "moved",
    "edited": "edited",
}
"""Each kind of change in plain words, the gravest first."""

_MOST_SUCCESSORS = 3
_MOST_COMPARED = 500
_ALIKE = 0.6


@dataclass(frozen=True, slots=True)
class Local:
    """What a project added by itself, which no publisher's release mentions."""

    concepts: Collection[str] = ()
    synonyms: Mapping[str, Collection[str]] = field(default_factory=dict)
    parents: Mapping[str, Collection[str]] = field(default_factory=dict)
    """Where concepts were put, for their way back when a retired parent returns."""
    translations: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    translated_synonyms: Mapping[str, Mapping[str, Collection[str]]] = field(default_factory=dict)

    def with_translated_from(self, old: Taxonomy, new: Taxonomy) -> "Local":
        """With the names in other languages that current concepts have gained in `new`."""
        labels, synonyms = dict(self.translations), dict(self.translated_synonyms)
        for after in (c for c in differing(old, new) if c.id in old and not old[c.id].retired):
            before = old[after.id]
            if gained := dict(sorted(after.translations.items() - before.translations.items())):
                labels[after.id] = {**labels.get(after.id, {}), **gained}
            for code, names in after.translated_alt_labels.items():
                had, own = before.translated_alt_labels.get(code, ()), synonyms.get(after.id, {})
                if added := [name for name in names if name not in had]:
                    synonyms[after.id] = {**own, code: _united(own.get(code, ()), added)}
        return replace(self, translations=labels, translated_synonyms=synonyms)


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    concept: str
    label: str
    detail: str
    """The old label, the new place or the successors, in words."""


def merge_release(old: Taxonomy, release: Taxonomy, local: Local) -> Taxonomy:
    """The release, with the local additions, and with what it dropped kept as retired."""
    merged = {concept.id: concept for concept in release}
    has_index = any(concept.index_terms for concept in release)
    own = set(local.concepts)
    for before in old:
        concept = merged.get(before.id)
        if concept is None:
            concept = before if before.id in own else replace(before, retired=True)
        elif before.index_terms and not has_index:
            concept = replace(concept, index_terms=before.index_terms)
        if synonyms := local.synonyms.get(concept.id):
            concept = replace(concept, alt_labels=_united(concept.alt_labels, synonyms))
        merged[concept.id] = with_translated(
            concept,
            local.translations.get(concept.id, {}),
            local.translated_synonyms.get(concept.id, {}),
        )

    for back in (c for c in old if c.retired and not merged[c.id].retired and not has_index):
        for heir in (merged[c] for c in back.replaced_by[:1] if c in merged):
            terms = tuple(term for term in heir.index_terms if term not in back.index_terms)
            merged[heir.id] = replace(heir, index_terms=terms)

    successors = _Successors(old, Taxonomy(merged.values()))
    for concept in [c for c in merged.values() if c.retired and c.id in old]:
        heirs = successors.of(concept)
        merged[concept.id] = replace(concept, replaced_by=heirs)
        if heirs and not has_index and not old[concept.id].retired:
            heir = merged[heirs[0]]
            terms = _united(heir.index_terms, concept.index_terms)
            merged[heir.id] = replace(heir, index_terms=terms)
    for concept in (merged[c] for c in own if c not in release and not merged[c].retired):
        homes = map(successors.surviving, local.parents.get(concept.id, concept.parents))
        merged[concept.id] = replace(concept, parents=_united(*homes))
    return Taxonomy(merged.values())


def merge_additions(old: Taxonomy, additions: Iterable[Concept]) -> Taxonomy:
    """A current concept only gains names. A retired one returns, as it is now described."""
    merged = {concept.id: concept for concept in old}
    returned = False
    for concept in additions:
        known = merged.setdefault(concept.id, concept)
        if known.retired and not concept.retired:
            merged[concept.id], returned = concept, True
        elif known is not concept:
            if concept.alt_labels or concept.index_terms:
                known = replace(
                    known,
                    alt_labels=_united(known.alt_labels, concept.alt_labels),
                    index_terms=_united(known.index_terms, concept.index_terms),
                )
            merged[concept.id] = with_translated(
                known, concept.translations, concept.translated_alt_labels
            )
    # One may have returned below what was its own child.
    return Taxonomy.build(merged.values())[0] if returned else Taxonomy(merged.values())


def with_translated(
    concept: Concept, labels: Mapping[str, str], synonyms: Mapping[str, Collection[str]]
) -> Concept:
    """With more names in other languages. A second label in one language is a synonym."""
    if not labels and not synonyms:
        return concept
    translations, found = {**labels, **concept.translations}, dict(concept.translated_alt_labels)
    for code, names in (*((code, [label]) for code, label in labels.items()), *synonyms.items()):
        if added := [name for name in names if name != translations.get(code)]:
            base = code.partition("-")[0]
            found[base] = _united(found.get(base, ()), added)
    return replace(concept, translations=translations, translated_alt_labels=found)


def retire_branch(old: Taxonomy, top: str, local: Local) -> Taxonomy:
    """Retire a local concept, and the local ones below it that have no other parent."""
    merged = {concept.id: concept for concept in old}
    below = old.descendants(top).intersection(local.concepts)
    gone = {top}
    for concept in (old[c] for c in old.top_down() if c in below and not old[c].retired):
        if parents := tuple(parent for parent in concept.parents if parent not in gone):
            merged[concept.id] = replace(concept, parents=parents)
        else:
            gone.add(concept.id)
    merged |= {c: replace(old[c], retired=True) for c in gone}
    successors = _Successors(old, Taxonomy(merged.values()))
    merged |= {c: replace(merged[c], replaced_by=successors.of(merged[c])) for c in gone}
    return Taxonomy(merged.values())


def differing(old: Taxonomy, new: Taxonomy) -> list[Concept]:
    return [c for c in new if c.id not in old or (old[c.id] is not c and old[c.id] != c)]


def describe(old: Taxonomy, new: Taxonomy, concept: Concept) -> Iterator[Change]:
    """Every way in which a concept of `new` differs from what it was."""
    is_new = concept.id not in old
    before = None if is_new else old[concept.id]

    def names(ids: Iterable[str]) -> str:
        return "; ".join(f"{new[c].notation} {new[c].label}".strip() for c in ids if c in new)

    place = names(concept.parents) or "the top"
    found = {}
    if concept.retired and before and not before.retired:
        heirs = names(concept.replaced_by)
        found["retired"] = f"Use instead: {heirs}" if heirs else "No successor was found"
    elif before is None or (before.retired and not concept.retired):
        state = "Already retired, under" if concept.retired else "Restored under"
        found["added"] = f"{state if before or concept.retired else 'Under'} {place}"
    else:
        if before.billable and concept.billable is False:
            found["unbillable"] = "It now needs a narrower code"
        if before.assignable and not concept.assignable:
            found["unassignable"] = "It now only groups other concepts"
        if before.label != concept.label:
            found["renamed"] = f"Was: {before.label}"
        if set(before.parents) != set(concept.parents):
            found["moved"] = f"From {names(before.parents) or 'the top'} to {place}"
        if not found:
            found["edited"] = _synonyms_changed(before, concept) or "Notes or terms"
    return (Change(kind, concept.id, concept.label, detail) for kind, detail in found.items())


def _synonyms_changed(before: Concept, after: Concept) -> str:
    old, new = _synonyms(before), _synonyms(after)
    gained = [name for name in new if name not in old]
    lost = [name for name in old if name not in new]
    told = (("New synonyms", gained), ("Synonyms removed", lost))
    return ". ".join(f"{words}: {'; '.join(names)}" for words, names in told if names)


def _synonyms(concept: Concept) -> dict[str, None]:
    by_language = concept.translated_alt_labels.items()
    foreign = (f"{name} ({code})" for code, names in by_language for name in names)
    return dict.fromkeys((*concept.alt_labels, *foreign))


class _Successors:
    """Proposes what to assign in place of a retired concept."""

    def __init__(self, old: Taxonomy, new: Taxonomy) -> None:
        self._old, self._new = old, new

    def of(self, concept: Concept) -> tuple[str, ...]:
        """The publisher's choice, a namesake, or the nearest ancestor after any close newcomers."""
        if stated := self._stated(concept):
            return stated
        above = self.surviving(concept.id)
        if namesakes := self._by_name.get(concept.label.casefold(), []):
            near = [c for c in namesakes if not self._new.ancestors(c).isdisjoint(above)]
            # A label such as "Other" recurs all over a taxonomy, and says nothing.
            if near or len(namesakes) == 1:
                return tuple(near or namesakes)[:_MOST_SUCCESSORS]
        offered = [c for c in above if self._new[c].offered]
        return _united(self._alike(concept, above), offered)

    def surviving(self, concept_id: str) -> tuple[str, ...]:
        """The concept if it is current, or else its nearest current ancestors."""
        level: tuple[str, ...] = (concept_id,)
        while level and all(self._new[c].retired for c in level):
            # A publisher often cuts a deprecated concept loose from its parents.
            known = (self._old[c] if c in self._old else self._new[c] for c in level)
            level = _united(*(c.parents for c in known))
        return tuple(c for c in level if not self._new[c].retired)

    def _stated(self, concept: Concept) -> tuple[str, ...]:
        """Successors may have been retired in their turn, even in a circle."""
        seen = list(concept.replaced_by)
        for heir in seen:
            if heir in self._new and self._new[heir].retired:
                seen.extend(c for c in self._new[heir].replaced_by if c not in seen)
        return tuple(c for c in seen if c in self._new and self._new[c].offered)

    def _alike(self, concept: Concept, above: Iterable[str]) -> list[str]:
        words = _words(concept.label)
        likeness = {}
        for parent in above:
            for other in self._newcomers.get(parent, [])[:_MOST_COMPARED]:
                if other.billable == concept.billable:
                    theirs = _words(other.label)
                    likeness[other.id] = len(words & theirs) / (len(words | theirs) or 1)
        close = [c for c, share in likeness.items() if share >= _ALIKE]
        return sorted(close, key=lambda c: -likeness[c])[:_MOST_SUCCESSORS]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """A merged concept's label usually lives on as a synonym."""
        labels: dict[str, list[str]] = {}
        synonyms: dict[str, list[str]] = {}
        for concept in (c for c in self._new if c.offered):
            labels.setdefault(concept.label.casefold(), []).append(concept.id)
            for name in concept.alt_labels:
                synonyms.setdefault(name.casefold(), []).append(concept.id)
        return synonyms | labels

    @cached_property
    def _newcomers(self) -> dict[str, list[Concept]]:
        """The added concepts below each concept."""
        below: dict[str, list[Concept]] = {}
        for concept in (c for c in self._new if c.offered and c.id not in self._old):
            for ancestor in self._new.ancestors(concept.id):
                below.setdefault(ancestor, []).append(concept)
        return below


def _words(label: str) -> set[str]:
    return set(re.findall(r"\w+", label.casefold()))


def _united(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
