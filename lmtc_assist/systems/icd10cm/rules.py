"""The conventions of the ICD-10-CM tabular list, as checks on a document's codes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from lmtc_assist.systems.billing import states_billing
from lmtc_assist.systems.findings import Finding, key
from lmtc_assist.systems.hierarchy import lineage
from lmtc_assist.systems.icd10cm.kinds import (
    EXCLUDES1,
    NOT_BILLABLE,
    SEVENTH_CHARACTER,
)
from lmtc_assist.systems.icd10cm.partners import Instruction, instructions
from lmtc_assist.systems.icd10cm.references import CODE, Reference, references
from lmtc_assist.systems.icd10cm.replacements import Replacements, superseding
from lmtc_assist.systems.icd10cm.sequencing import Lineages, cannot_lead, partners_among
from lmtc_assist.taxonomy import Concept, Taxonomy

_MOST_PARTNERS = 6


def is_code(concept: Concept) -> bool:
    """An id that looks like a code is not enough: MeSH and ICD-9 have such ids too."""
    return states_billing(concept) and CODE.fullmatch(concept.id) is not None


def is_category(concept: Concept) -> bool:
    return len(concept.id) == 3 and is_code(concept)


class Tabular:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy

    @cached_property
    def categories(self) -> list[str]:
        return [c.id for c in self._taxonomy if is_category(c)]

    @cached_property
    def _replacements(self) -> Replacements:
        return Replacements(self._taxonomy)

    def check(self, labels: Sequence[str], principal: str | None) -> Iterator[Finding]:
        codes = {c: lineage(self._taxonomy, c) for c in labels if is_code(self._taxonomy[c])}
        above = {node.id for nodes in codes.values() for node in nodes[1:]}
        for code, (concept, *_) in codes.items():
            # With a code below it already chosen, the way out is to remove it.
            if not concept.billable and code not in above:
                yield self._lead_down(concept)
        billable = [code for code, (concept, *_) in codes.items() if concept.billable]
        noted = [*_conflicts(codes), *self._missing_partners(codes)]
        yield from superseding(self._replacements.check(billable), noted)
        yield from cannot_lead(codes, principal)

    def _children(self, code: str) -> list[Concept]:
        children = (self._taxonomy[child] for child in self._taxonomy.children(code))
        return [child for child in children if child.offered and is_code(child)]

    def _lead_down(self, concept: Concept) -> Finding:
        children = self._children(concept.id)
        captions: tuple[str, ...] = ()
        if children and all(child.kind == "extension" for child in children):
            kind, message = SEVENTH_CHARACTER, f"{concept.id} needs a seventh character."
            meanings = (child.label.removeprefix(f"{concept.label}, ") for child in children)
            captions = tuple(f"{c.id[-1]}: {m}" for c, m in zip(children, meanings, strict=True))
        else:
            kind, message = NOT_BILLABLE, f"{concept.id} is not billable. Choose a code below it."
            # A placeholder, such as T36.0X, is no choice.
            while len(children) == 1 and (below := self._children(children[0].id)):
                children = below
        choices = tuple(child.id for child in children)
        return Finding(key(kind, concept.id), kind, (concept.id,), message, choices, captions)

    def _missing_partners(self, codes: Lineages) -> Iterator[Finding]:
        asking: dict[Instruction, list[str]] = {}
        for code, nodes in codes.items():
            for instruction in (i for node in nodes for i in instructions(node) if i.required):
                asking.setdefault(instruction, []).append(code)
        for instruction, askers in asking.items():
            if not partners_among(instruction, codes, askers):
                kind = instruction.kind
                yield Finding(
                    key(kind, instruction.stated_on, str(instruction.number)),
                    kind,
                    tuple(askers),
                    f"{', '.join(askers)}: {instruction.text}.",
                    self._offer(instruction.partners),
                )

    def _offer(self, partners: Sequence[Reference]) -> tuple[str, ...]:
        offered = dict.fromkeys(code for partner in partners for code in self._topmost(partner))
        # Notes list the obstetric and procedural causes first, though they are the rare ones.
        return tuple(sorted(offered, key=lambda code: code[0] in "OT"))[:_MOST_PARTNERS]

    def _topmost(self, partner: Reference) -> list[str]:
        """The few highest nodes that make up a reference, or none if it takes many."""
        if partner.first == partner.last:
            return [partner.first] if partner.first in self._taxonomy else []
        if (block := f"{partner.first}-{partner.last}") in self._taxonomy:
            return [block]

        def walk(code: str) -> Iterator[str]:
            if code == partner.last or (partner.covers(code) and not partner.last.startswith(code)):
                yield code
            else:
                yield from (found for child in self._children(code) for found in walk(child.id))

        touched = filter(partner.categories().covers, self.categories)
        found = list(islice((code for c in touched for code in walk(c)), _MOST_PARTNERS + 1))
        return found if len(found) <= _MOST_PARTNERS else []


def _conflicts(codes: Lineages) -> Iterator[Finding]:
    """One finding for each pair, whichever of the two states the note."""
    found: dict[str, Finding] = {}
    paths = {code: {node.id for node in nodes} for code, nodes in codes.items()}
    for code, nodes in codes.items():
        for node in nodes:
            # A note parts its node from other codes, even if its range takes in the node itself.
            others = [c for c in codes if node.id not in paths[c] and c not in paths[code]]
            for note in node.notes.get("excludes1", ()):
                excluded = references(note)
                for other in (c for c in others if any(r.covers(c) for r in excluded)):
                    pair = key(EXCLUDES1, *sorted((code, other)))
                    message = (
                        f"{code} and {other} are not reported together, unless the conditions "
                        f"are unrelated. Excludes1 at {node.notation or node.id}: {note}."
                    )
                    found.setdefault(pair, Finding(pair, EXCLUDES1, (code, other), message))
    yield from found.values()
