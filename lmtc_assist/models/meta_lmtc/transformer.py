"""Z-DistilBERT: one transformer encodes both texts and labels, under label-wise attention."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from lmtc_assist.documents import Document
from lmtc_assist.models.meta_lmtc.attention import PADDING, LabelAttention, padded, trimmed
from lmtc_assist.models.meta_lmtc.network import Arrays, Corpus, Indexes, Network, Space, Texts
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.vectors import load_transformer
from lmtc_assist.text import Terms, analyze

_LONGEST_LABEL = 48
_CHARACTERS_A_TOKEN = 20
"""More than any text has. Cutting there spares tokenizing the whole of a long document."""


class Transformer(Network):
    """Its configuration and tokenizer are saved with it, so loading asks no hub."""

    def __init__(self, settings: Settings, space: Space, arrays: Arrays) -> None:
        from tokenizers import Tokenizer
        from transformers import AutoConfig, AutoModel

        super().__init__(settings, space, arrays)
        self.table = None
        self.tokenizer = Tokenizer.from_str(arrays["tokenizer"].tobytes().decode())
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(int(arrays["longest"]))
        config = AutoConfig.for_model(**json.loads(arrays["config"].tobytes()))
        # The fused attention kernels have no second derivative.
        self.encoder = AutoModel.from_config(config, attn_implementation="eager").float()
        if settings.frozen_pieces:
            pieces = self.encoder.get_input_embeddings()
            weight = pieces.weight.detach()
            del pieces.weight  # As a buffer it is saved as before, and no gradient is asked of it.
            pieces.register_buffer("weight", weight)
        self._label_tokens: dict[int, list[int]] = {}
        size = config.hidden_size
        self.attention = LabelAttention(size, size, size, settings.dropout)

    @classmethod
    def fit(cls, settings: Settings, space: Space, corpus: Corpus, run: Run) -> "Transformer":
        tokenizer, pretrained = load_transformer(settings.transformer_for(space.language))
        positions = getattr(pretrained.config, "max_position_embeddings", settings.max_tokens)
        arrays: Arrays = {
            "tokenizer": _bytes(tokenizer.backend_tokenizer.to_str()),
            "config": _bytes(pretrained.config.to_json_string()),
            "longest": np.array(min(settings.max_tokens, tokenizer.model_max_length, positions)),
        }
        network = cls(settings, space, arrays)
        network.encoder.load_state_dict(pretrained.state_dict())
        if settings.attention_start:
            network.attention.start_as_identity(settings.attention_start)
        return network

    def read(self, documents: Sequence[Document], terms: Sequence[Terms]) -> Texts:
        most = _CHARACTERS_A_TOKEN * self.settings.max_tokens
        texts = (analyze(d, self.space.language).normal[:most] for d in documents)
        return padded([self._tokens(text) for text in texts])

    def _tokens(self, text: str) -> list[int]:
        return self.tokenizer.encode(text).ids or [0]

    def _states(self, tokens: NDArray[np.int32]) -> Tensor:
        ids = self.tensor(tokens).long()
        output = self.encoder(input_ids=ids.clamp(min=0), attention_mask=ids != PADDING)
        return output.last_hidden_state

    def encode_texts(self, texts: Texts) -> Tensor:
        return self.attention.with_keys(self._states(trimmed(texts)))

    def encode_concepts(self, concepts: Indexes) -> Tensor:
        """The mean of the label's token states."""
        known = self._label_tokens  # A GPU would wait for thousands of labels in every step.
        for number in set(concepts.tolist()) - known.keys():
            known[number] = self._tokens(self.space.concepts[number].label)[:_LONGEST_LABEL]
        tokens = padded([known[number] for number in concepts.tolist()])
        present = (tokens != PADDING).astype(np.float32)
        shares = self.tensor(present / present.sum(axis=1, keepdims=True))
        return (self._states(tokens) * shares[..., None]).sum(dim=1)

    def match(self, texts: Texts, states: Tensor, vectors: Tensor) -> Tensor:
        return self.attention(texts, states, vectors)


def _bytes(text: str) -> NDArray[Any]:
    return np.frombuffer(text.encode(), np.uint8)
