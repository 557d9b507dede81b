"""The ranker's part of a recipe."""

from dataclasses import dataclass

from lmtc_assist.models.settings import require_range


@dataclass(frozen=True)
class Settings:
    """Everything that a ranker's recipe can set."""

    linear: bool = True
    encoder: str = ""
    """The hub name or folder of a sentence encoder for English. Empty for no semantic signal."""
    multilingual_encoder: str = ""
    """The same for every other language."""
    name_characters: int = 600_000
    """How much of the labels to embed in all, broadest concepts first."""
    text_characters: int = 1_200_000
    """How much of the ranker's documents to embed in all. It sets how far each is read."""
    documents: int = 4_000
    """Whole folds are scored until the ranker has this many documents."""
    candidates: int = 18
    """How many concepts to weigh for each label that a document has on average."""
    thorough: bool = True
    """Whether to compare a document's neighbours with each other, for a ridge regression."""
    prune: bool = True
    """Whether to try without each trained signal, and drop those that add nothing."""
    trees: int = 300
    leaves: int = 31
    rate: float = 0.07

    def __post_init__(self) -> None:
        require_range(self, "name_characters text_characters documents candidates trees", 1)
        require_range(self, "leaves", 2, 1_024)
        require_range(self, "rate", 1e-3, 1)
