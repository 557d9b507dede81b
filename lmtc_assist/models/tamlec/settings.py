"""The settings of TAMLEC. Importing this does not load torch."""

from dataclasses import dataclass
from typing import Literal

from lmtc_assist.errors import UserError
from lmtc_assist.models.settings import require_range


@dataclass(frozen=True)
class Settings:
    """One recipe. It is saved with the model."""

    reader: Literal["bag", "tokens"] = "bag"
    """What the encoder attends over: a few vectors from a bag of words, or the words in order."""
    vocabulary: int = 30_000
    """The most terms that get a vector."""
    memories: int = 2
    """How many vectors the bag makes."""
    tokens: int = 512
    """How many words of a document the token reader takes."""
    word_vectors_file: str = ""
    """A GloVe or word2vec text file for the token reader."""
    word_vectors_model: str = ""
    """A transformer whose input embeddings stand in when there is no such file."""

    text_width: int = 128
    label_width: int = 64
    heads: int = 4
    encoder_layers: int = 1
    decoder_layers: int = 1
    expansion: int = 2
    """The width of a feed-forward layer, as a multiple of its block's."""
    task_blocks: bool = True
    """Whether each generator has a decoder block of its own."""
    dropout: float = 0.0
    word_dropout: float = 0.2
    """The share of a document's terms hidden at each training step."""

    shortcut: bool = True
    """Whether generators also see the document's summary directly. Not in the paper."""
    name_weight: float = 12.0
    """The frozen weight of the match between a document and a name. Not in the paper."""
    calibrate: bool = True
    """Whether a step's probability allows for several true children. Not in the paper."""

    smoothing: float = 0.01
    """Epsilon of the width-adaptive loss. Zero gives plain cross-entropy."""
    epochs: int = 4
    min_steps: int = 300
    """A small project is passed over more often, to take this many steps."""
    batch_size: int = 256
    """Documents a step, over all processes. A small project takes smaller batches."""
    learning_rate: float = 0.003
    table_rate: float = 0.01
    """The learning rate of the tables of word and concept vectors."""
    weight_decay: float = 0.01
    min_task_documents: int = 6
    """A task with fewer documents stays untrained: it is ranked from names until adapted."""

    beam_width: int = 8
    """Prefixes kept for each document and task at each step; more if more results are wanted."""

    adapt_steps: int = 30
    adapt_rate: float = 0.0005
    """The learning rate of a generator that began with an adaptation."""
    correction_rate: float = 0.002
    """That of a fully trained generator, which has firm opinions to overcome."""
    adapt_documents: int = 500
    """The most documents of its task that an adaptation learns from."""
    example_weight: float = 16.0
    """The frozen weight of a document's likeness to the examples of a concept new to its task."""

    def __post_init__(self) -> None:
        require_range(self, "vocabulary memories tokens text_width label_width heads expansion", 1)
        require_range(self, "encoder_layers decoder_layers batch_size min_steps beam_width", 1)
        require_range(self, "min_task_documents adapt_steps adapt_documents", 1)
        require_range(self, "epochs name_weight example_weight weight_decay", 0)
        require_range(self, "learning_rate table_rate adapt_rate correction_rate smoothing", 0, 1)
        require_range(self, "dropout word_dropout", 0, 0.9)
        if self.text_width % self.heads or self.label_width % self.heads:
            raise UserError("The settings text_width and label_width must be multiples of heads.")

    @property
    def word_width(self) -> int:
        """The width of a word's vector, a document's summary and a concept's vector."""
        return self.text_width * (self.memories if self.reader == "bag" else 1)
