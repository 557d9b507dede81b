"""The frozen semantic path: one pretrained encoder reads both a text's keywords and the labels.

No concept has a parameter of its own here, so it scores unseen concepts as well as seen ones.
"""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.meta_lmtc.keywords import keywords
from lmtc_assist.models.meta_lmtc.names import normalised, selection, word_matrix
from lmtc_assist.models.meta_lmtc.network import Arrays, Corpus, Space
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.vectors import (
    FEW_DOCUMENTS,
    SentenceEncoder,
    broadest,
    embed_texts,
    nearest_embedded,
)
from lmtc_assist.text import AnalyzedText, Tfidf, analyze, stemmer
from lmtc_assist.text.words import term_id

_TOKENS_A_KEYWORD = 3
_SYNONYMS, _PARENTS, _RELATED = 0.7, 0.3, 0.2
"""Their shares of a concept's vector, where its label has 1."""
_POPULARITY = 0.15
"""Its weight in a score, where the cosine with the keywords has 1."""
_RIDGE = 10
_CENTRING_DOCUMENTS = 100
_REMEMBERED = 256


class SemanticPath:
    """A score is the keywords' cosine with a concept, plus how much the project uses its like.

    Safe to share between threads.
    """

    def __init__(
        self, settings: Settings, space: Space, encoder: SentenceEncoder, arrays: Arrays
    ) -> None:
        """`arrays` is what `fit` found, with concepts named by id."""
        self._most, self._encoder, self._arrays = settings.keywords, encoder, arrays
        self._frequencies = Tfidf.from_arrays(arrays)
        self._vectors = arrays["vectors"].astype(np.float32)
        ids = [concept.id for concept in space.concepts]
        self._columns = nearest_embedded(space.taxonomy, ids, arrays["concepts"].tolist())
        self._embedded: OrderedDict[bytes, NDArray[np.float32]] = OrderedDict()
        self._lock = threading.Lock()

    @classmethod
    def fit(
        cls, settings: Settings, space: Space, corpus: Corpus, frequencies: Tfidf, run: Run
    ) -> Self:
        """Raises UnavailableError if the encoder cannot be had."""
        name = settings.encoder_for(space.language)
        encoder = SentenceEncoder(name, _most_tokens(settings), run.device, fast=True)
        encoder.round_to_half()
        is_small = len(corpus.documents) < FEW_DOCUMENTS
        concepts = broadest(space.taxonomy, settings.name_characters, brief=is_small)
        numbers = space.find(np.array(concepts))
        vectors = _names(space, concepts, name, settings.name_characters, run)
        vectors -= (middle := vectors.mean(axis=0))
        whitening = _whitening(vectors)
        vectors = _unit(vectors @ whitening)
        related = normalised(space.matrix([concept.related for concept in space.concepts]))
        around = (_PARENTS * space.parents() + _RELATED * related)[numbers][:, numbers]
        vectors = _unit(vectors + around @ vectors)

        names = [n for c in space.concepts for n in (c.label, *c.alt_labels)]
        stems = word_matrix(names, stemmer(space.language).stems)[1]
        named = np.unique(np.array(list(map(term_id, stems)), np.uint32))
        sample = run.random("centre").permutation(len(corpus.documents))[:_CENTRING_DOCUMENTS]
        texts = (analyze(corpus.documents[n], space.language) for n in sample)
        # Their mean is saved, so no word that only one text has may go into it.
        shared = (
            keywords(t, frequencies, named, settings.keywords, known_only=True) for t in texts
        )
        read = encoder.embed(list(map(" ".join, shared)))
        arrays: Arrays = {
            "concepts": space.ids(numbers),
            "vectors": vectors.astype(np.float16),
            "popularity": _POPULARITY * _popularity(vectors, corpus.counts[numbers]),
            "whitening": whitening,
            # What all of the project's texts say tells no concept from another.
            "centre": (read.sum(axis=0) + middle) / (len(read) + 1),
            "named": named,
        }
        return cls(settings, space, encoder, frequencies.arrays() | arrays)

    def score(self, texts: Sequence[AnalyzedText]) -> NDArray[np.float32]:
        """Shape (texts, concepts). A good match scores about 0.3.

        A concept with no vector borrows its nearest ancestor's, and without one scores 0.
        """
        arrays = self._arrays
        read = _unit((self._embed(texts) - arrays["centre"]) @ arrays["whitening"])
        scores = read @ self._vectors.T + arrays["popularity"]
        return np.pad(scores, [(0, 0), (0, 1)])[:, self._columns]

    def _embed(self, texts: Sequence[AnalyzedText]) -> NDArray[np.float32]:
        """The latest are remembered, by a hash: the ranker asks several things about each."""
        named = self._arrays["named"]
        short = [" ".join(keywords(text, self._frequencies, named, self._most)) for text in texts]
        keys = [hashlib.sha256(words.encode()).digest() for words in short]
        with self._lock:
            known = self._embedded
            new = {key: words for key, words in zip(keys, short, strict=True) if key not in known}
            known.update(zip(new, self._encoder.embed(list(new.values())), strict=True))
            found = np.stack([known[key] for key in keys])
            while len(known) > _REMEMBERED:
                known.popitem(last=False)
        return found

    def save(self, folder: Path) -> None:
        np.savez(folder / "semantic.npz", allow_pickle=False, **self._arrays)
        self._encoder.save(folder / "encoder")

    @classmethod
    def load(
        cls, folder: Path, settings: Settings, space: Space, arrays: Arrays, device: str
    ) -> Self:
        encoder = SentenceEncoder(folder / "encoder", _most_tokens(settings), device, fast=True)
        return cls(settings, space, encoder, arrays)


def _most_tokens(settings: Settings) -> int:
    return _TOKENS_A_KEYWORD * settings.keywords + 2


def _names(
    space: Space, concepts: Sequence[str], encoder: str, characters: int, run: Run
) -> NDArray[np.float32]:
    """Each concept's label and, if all of them fit in the `characters` too, its synonyms."""
    labels = [space.taxonomy[concept].label for concept in concepts]
    vectors = embed_texts(labels, encoder, run)
    groups = [space.taxonomy[concept].alt_labels for concept in concepts]
    synonyms = [synonym for group in groups for synonym in group]
    is_whole = len(concepts) == len(space.taxonomy.offered)
    if synonyms and is_whole and sum(map(len, labels + synonyms)) <= characters:
        owners = selection(np.repeat(np.arange(len(groups)), list(map(len, groups))), len(groups))
        means = normalised(owners.T.tocsr()) @ embed_texts(synonyms, encoder, run)
        vectors = vectors + _SYNONYMS * means
    return _unit(vectors)


def _whitening(centred: NDArray[np.float32]) -> NDArray[np.float32]:
    """A matrix that shrinks the directions in which labels vary most, so that details count."""
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    scales = (1 + variances / max(variances.mean(), 1e-9)) ** -0.5
    return ((axes * scales) @ axes.T).astype(np.float32)


def _popularity(vectors: NDArray[np.float32], counts: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each concept's standardised log count, as a ridge regression on the others predicts it."""
    targets = np.log1p(counts)
    targets = (targets - targets.mean()) / max(targets.std(), 1e-9)
    solved = vectors @ np.linalg.inv(vectors.T @ vectors + _RIDGE * np.eye(vectors.shape[1]))
    leverage = (solved * vectors).sum(axis=1)
    fitted = solved @ (vectors.T @ targets)
    return ((fitted - leverage * targets) / (1 - leverage)).astype(np.float32)


def _unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / lengths.clip(min=1e-9)).astype(np.float32)
