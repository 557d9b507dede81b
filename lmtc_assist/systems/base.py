"""What a code system provides. The defaults are those of a plain hierarchy."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import ClassVar, Literal, NamedTuple

from lmtc_assist.systems import hierarchy
from lmtc_assist.systems.findings import ANCESTOR, Finding, FindingKind, Note, NoteKind
from lmtc_assist.systems.lexicon import Edit, Lexicon
from lmtc_assist.taxonomy import Concept, Taxonomy

LABEL, SYNONYM, INDEX_ENTRY = range(3)

Action = Literal["principal", "side", "complete", "extension"]
"""What Review can do besides accepting, rejecting and ordering.

- `principal` marks one label as the main one.
- `side` takes the concept that `sided` gives for the side that the text states.
- `complete` leads down from a concept that `is_incomplete` to one that `completes` it.
- `extension` takes another variant in the place of a concept that has an `extension`.
"""


class Term(NamedTuple):
    """One name of a concept."""

    name: str
    kind: int
    """LABEL, SYNONYM or INDEX_ENTRY."""
    essential: str
    """The part of the name that a text must contain."""


class Priority(IntEnum):
    """How likely a kind of label is to be the principal one, the likeliest first."""

    ALWAYS_FIRST = 0
    ACUTE = 1
    CHRONIC = 2
    SYMPTOM = 3
    STATUS = 4


class Precedence(NamedTuple):
    """How a label stands among a document's others, whatever the text says."""

    priority: Priority = Priority.ACUTE
    led_by: frozenset[str] = frozenset()
    """The other labels that come before it."""
    is_combination: bool = False
    """Whether it stands for other labels together, and so has their words as evidence too."""


class CodeSystem(ABC):
    """The conventions of one taxonomy.

    A project may add local concepts or a second taxonomy, so a subclass leaves the concepts that
    are not its own to these defaults.
    """

    actions: ClassVar[Mapping[Action, str]] = {}
    """Those that Review offers, each with the word that the page uses for its subject."""
    finding_kinds: ClassVar[Mapping[str, FindingKind]] = {}
    """The kinds of warning that `check` gives."""
    note_kinds: ClassVar[Mapping[str, NoteKind]] = {}
    """The kinds of note that Review shows, in order. They hold in any taxonomy that has them."""
    shows_context: ClassVar[bool] = False
    """Whether Review's list flags a suggestion as negated, uncertain, past or about a relative.

    An act that forbids something is still about it, so for an indexer the flag says nothing.
    """
    labels_stated: ClassVar[bool] = False
    """Whether a label needs words in the text, so that similar documents alone are weak support."""
    long_labels: ClassVar[bool] = False
    """Whether Review shortens labels and paths to make them fit."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy

    @staticmethod
    @abstractmethod
    def recognises(taxonomy: Taxonomy) -> bool:
        """Whether the taxonomy has concepts of this system. A worker has nothing else to go by."""

    @staticmethod
    def normalize(code: str) -> tuple[str, ...]:
        """The forms in which two spellings of a code are equal, the strictest first.

        It is asked in any taxonomy, since a bare list of codes has nothing to be recognised by.
        """
        return ()

    def terms(self, concept: Concept) -> Iterator[Term]:
        """The names that are looked for in a text, the label first."""
        kinds = (concept.label,), concept.alt_labels, concept.index_terms
        for kind, names in zip((LABEL, SYNONYM, INDEX_ENTRY), kinds, strict=True):
            for name in names:
                yield Term(name, kind, self.essential(concept, name))

    def essential(self, concept: Concept, name: str) -> str:
        """A concept's name without the words that a text need not contain."""
        return name

    def lexicon(self, language: str, edits: tuple[Edit, ...] = ()) -> Lexicon | None:
        """Its knowledge of how people write, if it has any for a language. It is made once."""
        return None

    def has_lexicon(self, language: str) -> bool:
        """A system whose lexicon takes time to make can answer without making it."""
        return self.lexicon(language) is not None

    def name(self, concept: Concept) -> str:
        """What a message calls it."""
        return f"“{concept.label}”"

    def tags(self, concept: Concept) -> list[str]:
        """For its card on the Taxonomy page."""
        return []

    def check(self, labels: Sequence[str], principal: str | None) -> Iterable[Finding]:
        """The system's own warnings on distinct, assignable concepts in the curator's order."""
        return ()

    def warnings(self, labels: Sequence[str], principal: str | None = None) -> list[Finding]:
        """A concept that the taxonomy lacks is passed over: it may have left with a release."""
        taxonomy = self.taxonomy
        # A known chapter or domain steers the suggestions, and is no label to check.
        chosen = [c for c in dict.fromkeys(labels) if c in taxonomy and taxonomy[c].assignable]
        ancestors = hierarchy.redundant_ancestors(taxonomy, chosen, self.name)
        return [*self.check(chosen, principal), *ancestors]

    def precedence(self, labels: Sequence[str]) -> dict[str, Precedence]:
        """For each label. With the text, it decides which is proposed as the principal one."""
        return dict.fromkeys(labels, Precedence())

    def kind_of(self, finding: Finding) -> FindingKind:
        if finding.kind == ANCESTOR:
            return FindingKind("Broader and narrower", "remove")
        return self.finding_kinds[finding.kind]

    def notes(self, concept: str) -> list[Note]:
        """The notes in force at a concept: its own, then those of each ancestor."""
        return hierarchy.notes(self.taxonomy, concept) if concept in self.taxonomy else []

    def sided(self, concept: str, side: str) -> str | None:
        """The same code for "left", "right" or "bilateral", unless it states that side itself."""
        return None

    def is_incomplete(self, concept: Concept) -> bool:
        """Whether a narrower concept should be assigned in its place."""
        return False

    def completes(self, concept: Concept) -> bool:
        """Whether the way down from an incomplete concept may end here."""
        return concept.offered and not self.is_incomplete(concept)

    def extension(self, concept: Concept) -> str:
        """Its code's last character, in lower case, if that chooses a variant of its parent."""
        return ""
