"""Everything that a Meta-LMTC recipe can set."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Interval

from lmtc_assist.errors import UserError
from lmtc_assist.models.settings import Amount, Count, Share, Size
from lmtc_assist.text.words import base_language


@dataclass(frozen=True)
class Settings:
    """Saved with the model. The paper's symbol is given where it has one."""

    # The base model.
    base: Literal["bag", "zagru", "zaggru", "agru-kamg", "z-distilbert"] = "bag"
    width: Size = 256
    """The size of word vectors, and of a graph convolution. A transformer has its own."""
    hidden: Size = 100
    """The size of each direction of the GRU."""
    vocabulary: Size = 100_000
    """The most words or terms to keep from the documents."""
    max_tokens: Annotated[int, Ge(3)] = 512
    """Where a GRU or a transformer stops reading. The bag reads everything."""
    embedding_dropout: Annotated[float, Interval(ge=0, le=0.99)] = 0.0
    dropout: Annotated[float, Interval(ge=0, le=0.99)] = 0.0
    """On the last hidden layer."""
    transformer: str = ""
    """A pretrained model's hub name or folder. It is the encoder of `z-distilbert`, and gives a
    GRU its word vectors. The bag uses none."""
    multilingual_transformer: str = ""
    """If given, it takes the place of `transformer` in a project that is not in English."""
    frozen_pieces: bool = False
    """Whether `z-distilbert` leaves its table of word pieces as it was pretrained. The saved model
    then does not show which pieces the documents had, and training needs less memory."""
    attention_start: Amount = 0.0
    """If above 0, both layers of `z-distilbert`'s attention start as this multiple of the identity
    and not at random, so that a sentence encoder matches texts and labels from the first step."""
    word_vectors: str = ""
    """A GloVe or word2vec text file, which a GRU prefers to `transformer`."""
    graph_neighbours: Size = 10
    """The edges of a concept in AGRU-KAMG's similarity and co-occurrence graphs."""

    # Frozen terms of every logit. The paper has none of them.
    name_weight: Amount | Literal["fitted"] = 0.0
    """The weight of the TF-IDF cosine between a document and a concept's names. "fitted" takes
    it from a logistic regression, before the network learns anything."""
    unseen_name_weight: Amount = 0.0
    """That weight for a concept that no training document has."""
    frequency_prior: bool = False
    """Whether a concept starts from its own frequency, rather than from the mean of all."""
    encoder: str = ""
    """The hub name or folder of a sentence encoder for the semantic path. Empty for none."""
    multilingual_encoder: str = ""
    """The same for a project that is not in English."""
    keywords: Size = 60
    """How many words of a document that path reads."""
    name_characters: Size = 600_000
    """How much of the labels is embedded in all, broadest first. Synonyms count if all fit too."""
    unseen_semantic_weight: Amount = 20.0
    """The weight of that path for a concept that no training document has."""

    # The meta-learning phase.
    meta: Literal["meta-lmtc", "simple-ext", "none"] = "meta-lmtc"
    """SIMPLE-EXT samples by instance, and asks a query set only about its support set's labels."""
    first_order: bool = False
    """Whether to leave out the second derivatives of Equation 2."""
    instance_share: Share = 0.5
    """p: the chance that an episode is sampled by instance rather than by label."""
    meta_steps: Count = 300
    episodes: Size = 4
    """Episodes, the paper's tasks, in each meta step."""
    support: Size = 128
    """N. With too few documents, both sets shrink in proportion."""
    query: Size = 32
    """K."""
    inner_rate: Amount = 1e-3
    """Alpha, for the SGD step on a support set."""
    meta_rate: Annotated[float, Ge(1e-9)] = 1e-4
    """Beta, for Adam."""

    # The fine-tuning phase.
    epochs: Count = 10
    min_steps: Count = 0
    """A small project gets more epochs, until it has had this many steps."""
    batch_size: Size = 64
    rate: Annotated[float, Ge(1e-9)] = 1e-4
    decay: bool = False
    """Whether the rate falls linearly to zero."""
    rejection_weight: Amount = 2.0
    """How much more a rejection counts than a concept that a finished document merely lacks."""

    # Bounds on time and memory.
    negatives: Size = 10_000
    """The most seen concepts that a batch takes besides its own. Any more are sampled."""
    documents_at_once: Size = 256
    concepts_at_once: Size = 10_000
    """A batch is computed in blocks of at most this many documents and concepts, whose gradients
    add up. Training takes smaller blocks if memory is short."""
    shortlist: Size = 4_000
    """The unseen concepts to score for a document: those whose names match it best."""

    def __post_init__(self) -> None:
        if self.base == "z-distilbert" and not self.transformer:
            raise UserError("The base model z-distilbert needs the setting transformer.")

    def encoder_for(self, language: str) -> str:
        return self.encoder if base_language(language) == "en" else self.multilingual_encoder

    def transformer_for(self, language: str) -> str:
        english = base_language(language) == "en"
        return self.transformer if english else self.multilingual_transformer or self.transformer
