"""What the pipeline asks of a signal. Rows number the concepts of `Taxonomy.offered`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from lmtc_assist.documents import Document
from lmtc_assist.models.base import Scored
from lmtc_assist.suggest.arrays import Features, Rows
from lmtc_assist.suggest.evidence import Mention
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import Query, Shortlist
from lmtc_assist.text import AnalyzedText, Indexed

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

State = TypeVar("State")


class Training(Enum):
    NONE = auto()
    """It is made from the index alone, and `update` teaches it each decision at once."""
    ONCE = auto()
    """`fit` reads no labels, so one fit serves every fold."""
    BY_FOLD = auto()
    """`fit` is repeated without each fold that the ranker learns from."""
    RESERVED = auto()
    """`fit` is too slow to repeat, so the ranker judges it on documents that it never saw."""


@dataclass(frozen=True)
class TrainingSet:
    index: CorpusIndex
    documents: Sequence[Document]
    """For a neural model, all that it may learn from. Otherwise those that the ranker will read."""
    examples: Sequence[Indexed]
    """The terms and labels that it may learn from."""
    settings: Any
    """A neural model's own table of the recipe, or else the ranker's."""
    run: "Run"
    task_level: int = 1
    probing: bool = False
    """Whether the fit only serves to try the signal. It may then be a rough one."""


class Candidates(NamedTuple):
    kept: Rows | Sequence[int] = ()
    """Rows that the ranker must weigh."""
    pooled: Rows | Sequence[int] = ()
    """Rows that it weighs if the fixed weights find them likely enough."""


class Signal(Generic[State]):
    """One source of candidates, features and evidence. It must be safe to share between threads.

    No feature may say which concept a candidate is, so that the ranker carries over to any. A
    trained signal's features begin with its name, and are missing values while it is absent. One
    that begins with an underscore is for other signals, and no ranker sees it.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    """As the subject of a sentence."""
    training: ClassVar[Training] = Training.NONE
    weight: ClassVar[float] = 0
    """The share of the score that its feature `name`, from 0 to 1, has until trees judge it."""
    blended: ClassVar[bool] = False
    """Whether the fixed weights are written in terms of its features."""
    reads_names: ClassVar[bool] = False
    """Whether its mentions follow from the text and the taxonomy, with no `condition`."""
    overrules: ClassVar[Collection[str]] = ()
    """The signals whose mentions of a concept do not count where this one has any."""
    rising: ClassVar[Collection[str]] = ()
    """Features of which more never lowers a score. That keeps a small project from noise."""
    costly: ClassVar[Collection[str]] = ()
    """Features that the trees use only if they are together worth their time."""
    detail: ClassVar[bool] = False
    """Whether it is left out of a version that is not `Parameters.detailed`."""
    worth: ClassVar[float] = 0.001
    """The share of the ranker's loss that a trained one must save, to be worth its time."""

    def __init__(self, index: CorpusIndex) -> None:
        self.index = index

    def encode(self, texts: Sequence[AnalyzedText]) -> list[State]:
        """Work out what depends on each text alone. It is remembered between decisions."""
        raise NotImplementedError

    def is_stale(self, state: State) -> bool:
        """Whether the project has changed so that the text must be encoded again."""
        return False

    def condition(self, states: Sequence[State], queries: Sequence[Query]) -> Sequence[State]:
        """The states, given each query. The other methods receive these.

        It may be handed its own result again, for a query that differs only by known labels.
        """
        return states

    def candidates(self, state: State, query: Query) -> Candidates:
        return Candidates()

    def features(self, state: State, query: Query, rows: Rows) -> Features:
        """Quick ones, for every pooled row."""
        return {}

    def tree_features(
        self, state: State, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        """Further ones that only trees use. `costly` ones that are not `wanted` may be left out."""
        return {}

    def mentions(self, state: State, concept: str, brief: bool = False) -> Iterable[Mention]:
        """The words behind a concept's score, in the order of `evidence.priority`.

        If `brief`, only the first is read, and not for its qualifiers or its side.
        """
        return ()

    def absent(self, state: State) -> Iterable[str]:
        """Concepts that it knows the text to deny or say of a relative, however low they score."""
        return ()

    def similar(self, state: State, concept: str) -> list[tuple[str, float]]:
        """The finished documents behind a concept's score, with their similarity, best first."""
        return []

    def path(self, state: State, concept: str) -> Scored | None:
        """The path that it predicts to a concept."""
        return None

    def update(self, examples: Sequence[Indexed]) -> None:
        """Take in documents on which something was decided. One with no decision is dropped."""

    def forget(self) -> None:
        """Drop what it remembers of texts that it was asked about, as after a deletion."""

    @classmethod
    def fit(cls, data: TrainingSet) -> Self | None:
        """None if the recipe leaves it out, or there is nothing to learn.

        Raises UnavailableError if this machine lacks what it needs.
        """
        raise NotImplementedError

    def refit(self, examples: Sequence[Indexed]) -> Self | None:
        """Itself as if it had learned from these alone, or None if that would take too long."""
        return self if self.training in (Training.NONE, Training.ONCE) else None

    def save(self, folder: Path) -> None:
        """Write arrays, text and JSON into an empty folder, with concepts named by id."""
        raise NotImplementedError

    @classmethod
    def load(cls, folder: Path, index: CorpusIndex, device: str) -> Self:
        """For any release of the taxonomy. Raises UnavailableError as `fit` does."""
        raise NotImplementedError
