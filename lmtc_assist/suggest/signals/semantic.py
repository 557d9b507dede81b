"""Cosines between sentence embeddings of a document's passages and of the concepts' labels."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.embedded_concepts import FEW_DOCUMENTS, broadest, nearest_embedded
from lmtc_assist.suggest.arrays import Features, Rows, best
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import SIGNAL_QUOTA, Query, Shortlist
from lmtc_assist.suggest.signals.base import Candidates, Signal, Training, TrainingSet
from lmtc_assist.suggest.signals.multilingual import needs_encoder
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.words import base_language

Cosines = NDArray[np.float32]
"""(_FEATURES, embedded concepts + 1). The last column is NaN."""

_FEATURES = ("semantic", "semantic_opening", "semantic_whole")
"""The cosine with the closest passage, with the first, and with the mean of all."""
_PASSAGE = 300
_MOST_TOKENS = 96
_LONGEST_READ = 4_000


class Semantic(Signal[Cosines]):
    name = "semantic"
    title = "The sentence encoder"
    training = Training.ONCE
    rising = _FEATURES
    worth = 0.03

    def __init__(
        self,
        index: CorpusIndex,
        encoder: str,
        characters: int,
        concepts: list[str],
        vectors: NDArray[np.floating],
        device: str,
        fast: bool = False,
    ) -> None:
        """`fast` is that of `SentenceEncoder`. A version keeps its own precision."""
        from lmtc_assist.models.vectors import SentenceEncoder

        super().__init__(index)
        self._about = {"encoder": encoder, "characters": characters, "concepts": concepts}
        self._about["fast"] = fast
        self._characters = characters
        self._encoder = SentenceEncoder(encoder, _MOST_TOKENS, device, fast)
        self._vectors = vectors.astype(np.float16).astype(np.float32)  # As they will be saved.
        self._columns = nearest_embedded(index.taxonomy, index.ids, concepts)
        """For each concept, its own column of the cosines, or its nearest ancestor's."""
        # Where concepts borrow an ancestor's vector, the first of them speaks for it.
        columns, rows = np.unique(self._columns, return_index=True)
        self._owned, self._owners = columns[columns >= 0], rows[columns >= 0]

    def encode(self, texts: Sequence[AnalyzedText]) -> list[Cosines]:
        passages = [self._passages(text) for text in texts]
        embedded = self._encoder.embed([passage for own in passages for passage in own])
        found = []
        for own in np.split(embedded, np.cumsum(list(map(len, passages))))[:-1]:
            cosines = own @ self._vectors.T
            whole = cosines.sum(axis=0) / max(float(np.linalg.norm(own.sum(axis=0))), 1e-9)
            table = np.stack([cosines.max(axis=0), cosines[0], whole])
            found.append(np.pad(table, [(0, 0), (0, 1)], constant_values=np.nan))
        return found

    def candidates(self, state: Cosines, query: Query) -> Candidates:
        closest = best(self._owners, state[0, self._owned], SIGNAL_QUOTA)
        closeness = state[0, self._columns[query.among]]
        listed = best(query.among[closeness > 0], closeness[closeness > 0], 2 * SIGNAL_QUOTA)
        return Candidates(np.concatenate([closest, listed]))

    def features(self, state: Cosines, query: Query, rows: Rows) -> Features:
        return dict(zip(_FEATURES, state[:, self._columns[rows]], strict=True))

    def tree_features(
        self, state: Cosines, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        return {"semantic_gap": found["semantic"] - state[0, :-1].max()}

    @classmethod
    def fit(cls, data: TrainingSet) -> Self | None:
        """Embed labels, broadest first, as far as the recipe's characters reach."""
        settings, taxonomy = data.settings, data.index.taxonomy
        own = data.index.embeddings  # A project with none has declined the multilingual one.
        is_mixed = bool(own and data.index.other_languages(data.index.language))
        english = base_language(data.index.language) == "en" and not is_mixed
        if not (encoder := settings.encoder if english else settings.multilingual_encoder):
            return None
        if own and own.name == encoder and needs_encoder(data.index, data.index.language):
            own.download()  # The multilingual signal then reads every text, and does this work.
            return None
        from lmtc_assist.models.vectors import embed_texts

        brief = data.probing and len(data.examples) < FEW_DOCUMENTS  # Meta-LMTC has embedded those.
        concepts = broadest(taxonomy, settings.name_characters, brief)
        vectors = embed_texts([taxonomy[c].label for c in concepts], encoder, data.run)
        characters = min(settings.text_characters // len(data.documents), _LONGEST_READ)
        return cls(data.index, encoder, characters, concepts, vectors, str(data.run.device), True)

    def save(self, folder: Path) -> None:
        np.save(folder / "vectors.npy", self._vectors.astype(np.float16), allow_pickle=False)
        (folder / "about.json").write_text(json.dumps(self._about), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, index: CorpusIndex, device: str) -> Self:
        about = json.loads((folder / "about.json").read_text(encoding="utf-8"))
        return cls(index, vectors=np.load(folder / "vectors.npy"), device=device, **about)

    def _passages(self, text: AnalyzedText) -> list[str]:
        """The title and the opening sentences, as far as the characters reach."""
        title = text.normal[: text.body].strip()[: max(_PASSAGE, self._characters)]
        opening = text.normal[: text.body + max(0, self._characters - len(title))]
        body = [opening[start:end][:_PASSAGE] for start, end in text.sentences[1:]]
        return list(filter(None, [title, *body])) or [""]
