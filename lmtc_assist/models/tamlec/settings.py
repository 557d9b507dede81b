"""The settings of TAMLEC. Importing this does not load torch."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval

from lmtc_assist.errors import UserError
from lmtc_assist.models.settings import Amount, Count, Share, Size


@dataclass(frozen=True)
class Settings:
    """One recipe. It is saved with the model."""

    reader: Literal["bag", "tokens"] = "bag"
    """What the encoder attends over: a few vectors from a bag of words, or the words in order."""
    vocabulary: Size = 30_000
    """The most terms that get a vector."""
    memories: Size = 2
    """How many vectors the bag makes."""
    tokens: Size = 512
    """How many words of a document the token reader takes."""
    word_vectors_file: str = ""
    """A GloVe or word2vec text file for the token reader."""
    word_vectors_model: str = ""
    """A transformer whose input embeddings stand in when there is no such file."""

    text_width: Size = 128
    label_width: Size = 64
    heads: Size = 4
    encoder_layers: Size = 1
    decoder_layers: Size = 1
    expansion: Size = 2
    """The width of a feed-forward layer, as a multiple of its block's."""
    task_blocks: bool = True
    """Whether each generator has a decoder block of its own."""
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = 0.0
    word_dropout: Annotated[float, Interval(ge=0, le=0.9)] = 0.2
    """The share of a document's terms hidden at each training step."""

    shortcut: bool = True
    """Whether generators also see the document's summary directly. Not in the paper."""
    name_weight: Amount = 12.0
    """The frozen weight of the match between a document and a name. Not in the paper."""
    calibrate: bool = True
    """Whether a step's probability allows for several true children. Not in the paper."""

    smoothing: Share = 0.01
    """Epsilon of the width-adaptive loss. Zero gives plain cross-entropy."""
    epochs: Count = 4
    min_steps: Size = 300
    """A small project is passed over more often, to take this many steps."""
    batch_size: Size = 256
    """Documents a step, over all processes. A small project takes smaller batches."""
    learning_rate: Share = 0.003
    table_rate: Share = 0.01
    """The learning rate of the tables of word and concept vectors."""
    weight_decay: Amount = 0.01
    min_task_documents: Size = 6
    """A task with fewer documents stays untrained: it is ranked from names until adapted."""

    beam_width: Size = 8
    """Prefixes kept for each document and task at each step; more if more results are wanted."""

    adapt_steps: Size = 30
    adapt_rate: Share = 0.0005
    """The learning rate of a generator that began with an adaptation."""
    correction_rate: Share = 0.002
    """That of a fully trained generator, which has firm opinions to overcome."""
    adapt_documents: Size = 500
    """The most documents of its task that an adaptation learns from."""
    example_weight: Amount = 16.0
    """The frozen weight of a document's likeness to the examples of a concept new to its task."""

    def __post_init__(self) -> None:
        if self.text_width % self.heads or self.label_width % self.heads:
            raise UserError("The settings text_width and label_width must be multiples of heads.")

    @property
    def word_width(self) -> int:
        """The width of a word's vector, a document's summary and a concept's vector."""
        return self.text_width * (self.memories if self.reader == "bag" else 1)
