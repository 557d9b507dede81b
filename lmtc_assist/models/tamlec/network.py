"""The weights of the paper's Figure 3: a shared encoder and decoder, and a generator a task."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lmtc_assist.models.tamlec.layers import DecoderBlock, Encoder, Prefixes
from lmtc_assist.models.tamlec.lexicon import ExampleVectors
from lmtc_assist.models.tamlec.settings import Settings

State = Literal["trained", "adapted"]
_DEEPEST = 32


class Generator(nn.Module):
    """All that belongs to one task. Its scores add to the name match.

    Only concepts on a training path get free vectors, so its size follows the documents and not
    the taxonomy. Row 0 stands for every other option and stays zero.
    """

    def __init__(self, settings: Settings, root: str, concepts: Sequence[str]) -> None:
        super().__init__()
        self.root = root
        self.concepts = list(concepts)
        self.settled = len(concepts)
        """The concepts after this many came by adaptation, and lean on their examples."""
        self.state: State = "trained"
        self.documents = 0
        self.examples: ExampleVectors | None = None
        self.shortcut = settings.shortcut
        width = settings.word_width
        self.block = DecoderBlock(settings) if settings.task_blocks else None
        self.norm = nn.LayerNorm(settings.label_width)
        self.query = nn.Linear(settings.label_width, width)
        if settings.shortcut:  # Without it, a zero query and zero vectors would never move.
            _zeroed(self.query)
        self.calibration = _zeroed(nn.Linear(settings.label_width, 2))
        self.entry = nn.Parameter(torch.zeros(width + 1))
        """For entering the task at all: a vector, then a bias."""
        self.free = nn.Parameter(torch.zeros(1 + 2 * len(concepts), width + 1))
        """For stepping onto each concept and for ending there: a vector, then a bias."""

    def extend(self, concepts: Sequence[str]) -> None:
        """Give free vectors, at zero, to those of the concepts that have none."""
        new = sorted(set(concepts).difference(self.concepts))
        self.concepts = [*self.concepts, *new]
        self.free = nn.Parameter(F.pad(self.free.detach(), (0, 0, 0, 2 * len(new))))

    def decode(self, rows: Tensor, prefixes: Prefixes) -> Tensor:
        return self.norm(rows if self.block is None else self.block(rows, prefixes))

    def logits(self, states: Tensor, summaries: Tensor, names: Tensor, rows: Tensor) -> Tensor:
        """Shape (prefixes, options), from the options' name vectors and their rows of `free`."""
        free = F.embedding(rows, self.free, padding_idx=0)
        query = self.query(states)
        if self.shortcut:
            query = summaries + query * states.shape[1] ** -0.5
        return F.linear(query, names + free[:, :-1], free[:, -1])


class Network(nn.Module):
    def __init__(self, settings: Settings, vocabulary: int, concepts: Sequence[str]) -> None:
        """`concepts` get a free embedding, beside the one that every concept has from its name."""
        super().__init__()
        self.concepts = list(concepts)
        width = settings.label_width
        self.encoder = Encoder(settings, vocabulary)
        self.name_in = nn.Linear(settings.word_width, width)
        self.name_out = nn.Linear(settings.word_width, settings.word_width, bias=False)
        self.labels = nn.Parameter(F.pad(torch.randn(len(concepts), width) * 0.1, (0, 0, 1, 0)))
        self.depths = nn.Parameter(torch.randn(_DEEPEST, width) * 0.1)
        self.blocks = nn.ModuleList(DecoderBlock(settings) for _ in range(settings.decoder_layers))
        self.generators = nn.ModuleList()

    def embed(self, names: Tensor, rows: Tensor) -> Tensor:
        return self.name_in(names) + F.embedding(rows, self.labels, padding_idx=0)

    def decode(self, embedded: Tensor, depths: Tensor, prefixes: Prefixes) -> Tensor:
        rows = embedded + F.embedding(depths.clamp(max=_DEEPEST - 1), self.depths)
        for block in self.blocks:
            rows = block(rows, prefixes)
        return rows


def _zeroed(layer: nn.Linear) -> nn.Linear:
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
