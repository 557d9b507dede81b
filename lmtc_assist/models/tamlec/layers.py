"""The shared encoder, and a decoder block that reads all of a document's prefixes at once."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from lmtc_assist.models.tamlec.settings import Settings


@dataclass(frozen=True)
class Encoded:
    memory: Tensor
    """What decoders attend to, shape (documents, length, label width)."""
    present: Tensor
    """False on padding, shape (documents, length)."""
    summary: Tensor
    """Shape (documents, word width)."""


class Encoder(nn.Module):
    """The text embedding, the encoder blocks and the adapter of the paper's Figure 3."""

    def __init__(self, settings: Settings, vocabulary: int) -> None:
        super().__init__()
        self.settings = settings
        width = settings.text_width
        length = settings.memories if settings.reader == "bag" else settings.tokens
        # One row to spare: a table may not be empty, and padding looks up the last.
        self.words = nn.Parameter(torch.randn(vocabulary + 1, settings.word_width) * 0.05)
        self.positions = nn.Parameter(torch.randn(length, width) * 0.02)
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width,
                settings.heads,
                width * settings.expansion,
                settings.dropout,
                batch_first=True,
                norm_first=True,
            )
            for _ in range(settings.encoder_layers)
        )
        self.norm = nn.LayerNorm(width)
        self.adapter = nn.Linear(width, settings.label_width)

    def bag(self, rows: Tensor, offsets: Tensor, weights: Tensor) -> Tensor:
        return F.embedding_bag(rows, self.words, offsets, mode="sum", per_sample_weights=weights)

    def read_bags(self, rows: Tensor, offsets: Tensor, weights: Tensor) -> Encoded:
        summary = self.bag(
            rows, offsets, F.dropout(weights, self.settings.word_dropout, self.training)
        )
        states = summary.unflatten(1, (self.settings.memories, -1))
        present = states.new_ones(states.shape[:2], dtype=torch.bool)
        return Encoded(self.adapter(self._attend(states, present)), present, summary)

    def read_tokens(self, tokens: Tensor) -> Encoded:
        """`tokens` has shape (documents, length), and is padded with -1."""
        tokens = tokens[:, : max(int((tokens >= 0).sum(1).max()), 1)]
        present = tokens >= 0
        if self.training and self.settings.word_dropout:
            present &= torch.rand_like(tokens, dtype=torch.float) >= self.settings.word_dropout
        present[:, 0] = True  # Attention over nothing is not a number.
        words = F.embedding(tokens % len(self.words), self.words)
        states = self._attend(words * self.settings.text_width**0.5, present)
        summary = (states * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        return Encoded(self.adapter(states), present, summary)

    def _attend(self, states: Tensor, present: Tensor) -> Tensor:
        states = states + self.positions[: states.shape[1]]
        for block in self.blocks:
            states = block(states, src_key_padding_mask=~present)
        return self.norm(states)


def bucket(size: int) -> int:
    """Round up by less than a quarter, to one of four sizes for each doubling.

    A GPU's attention kernel may build a plan for every shape that it has not met.
    """
    step = 1 << max(size.bit_length() - 3, 0)
    return -(-size // step) * step


class Prefixes:
    """Where each prefix of a batch sits. One row stands for a prefix, by its last concept.

    Paths share their first steps, so a document's prefixes form trees. A row attends to the rows
    above it, which equals a causal decoder run on each path alone, at a fraction of the cost.
    """

    def __init__(
        self,
        documents: NDArray[np.intp],
        lineage: NDArray[np.intp],
        encoded: Encoded,
        bucketed: bool = False,
    ) -> None:
        """`documents` (rows,) is sorted. `lineage` (rows, depth) lists the rows that each sees."""
        used, first, place = np.unique(documents, return_index=True, return_inverse=True)
        slot = np.arange(len(documents)) - first[place]
        self._shape = len(used), int(slot.max()) + 1
        if bucketed:
            self._shape = bucket(self._shape[0]), bucket(self._shape[1])
            used = np.resize(used, self._shape[0])
        sees = np.tile(np.eye(self._shape[1], dtype=bool), (len(used), 1, 1))
        sees[place[:, None], slot[:, None], slot[lineage]] = True
        device = encoded.memory.device
        chosen = torch.as_tensor(used, device=device)
        self._places = torch.as_tensor(place * self._shape[1] + slot, device=device)
        self.sees = torch.as_tensor(sees, device=device)
        self.memory = encoded.memory.index_select(0, chosen)
        self.present = encoded.present[chosen][:, None]

    def pad(self, rows: Tensor) -> Tensor:
        """(rows, width) to (documents, slots, width)."""
        padded = rows.new_zeros(self._shape[0] * self._shape[1], rows.shape[1])
        return padded.index_copy(0, self._places, rows).unflatten(0, self._shape)

    def unpad(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self._places)

    def apply(self, layer: nn.Module, rows: Tensor) -> Tensor:
        """A block's layer on the rows. Training overrides this to give each task its own."""
        return layer(rows)

    def project_memory(self, layer: nn.Module) -> Tensor:
        return layer(self.memory)


class DecoderBlock(nn.Module):
    """Self-attention over the prefix, cross-attention to the document, and a feed-forward layer."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        width = settings.label_width
        self.heads = settings.heads
        self.own = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.own_out = nn.Linear(width, width)
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.memory = nn.Linear(width, 2 * width)
        self.memory_out = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, width * settings.expansion),
            nn.ReLU(),
            nn.Linear(width * settings.expansion, width),
        )
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, rows: Tensor, prefixes: Prefixes) -> Tensor:
        apply = prefixes.apply
        query, key, value = prefixes.pad(apply(self.own, rows)).chunk(3, dim=-1)
        seen = self._attend(query, key, value, prefixes.sees)
        rows = rows + self.dropout(apply(self.own_out, prefixes.unpad(seen)))
        key, value = prefixes.project_memory(self.memory).chunk(2, dim=-1)
        read = self._attend(prefixes.pad(apply(self.query, rows)), key, value, prefixes.present)
        rows = rows + self.dropout(apply(self.memory_out, prefixes.unpad(read)))
        return rows + self.dropout(apply(self.feed_forward, rows))

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
        query, key, value = (
            x.unflatten(-1, (self.heads, -1)).transpose(1, 2) for x in (query, key, value)
        )
        mixed = F.scaled_dot_product_attention(query, key, value, mask[:, None])
        return mixed.transpose(1, 2).flatten(2)
