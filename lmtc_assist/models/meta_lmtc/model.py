"""A trained Meta-LMTC model: ranking, saving and loading."""

import json
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file
from scipy.optimize import brentq
from scipy.special import expit
from torch import Tensor

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError
from lmtc_assist.models.base import Scored
from lmtc_assist.models.meta_lmtc.attention import Gru
from lmtc_assist.models.meta_lmtc.bag import Bag
from lmtc_assist.models.meta_lmtc.names import NameSimilarity
from lmtc_assist.models.meta_lmtc.network import Arrays, Corpus, Indexes, Network, Space, Texts
from lmtc_assist.models.meta_lmtc.semantic import SemanticPath
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.meta_lmtc.transformer import Transformer
from lmtc_assist.models.runtime import pick_device, write_tensors
from lmtc_assist.models.settings import from_table
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Terms, Tfidf, analyze
from lmtc_assist.text.features import FEWEST_TEXTS

BASES: dict[str, type[Network]] = {
    "bag": Bag,
    "zagru": Gru,
    "zaggru": Gru,
    "agru-kamg": Gru,
    "z-distilbert": Transformer,
}

_FORMAT = 1
_DAMAGE = (OSError, EOFError, ValueError, KeyError, BadZipFile, SafetensorError)
_CELLS_AT_ONCE = 1_000_000
_LIFTED = 200
"""How many of a document's best concepts pass their scores up to their ancestors."""


class MetaLmtc:
    """A logit is the network's, plus a frozen prior, plus the frozen similarity of the names.

    An unseen concept's also has the semantic path's score, if there is such a path.
    """

    def __init__(
        self, network: Network, statistics: Arrays, semantic: SemanticPath | None = None
    ) -> None:
        """`statistics` is what `describe` found, and training adds `name_weight` to it."""
        self.network, self.semantic = network, semantic
        self.settings, self.space = network.settings, network.space
        self.statistics = statistics
        self.frequencies = Tfidf.from_arrays(statistics)
        self._names = NameSimilarity(self.space.concepts, self.space.language, self.frequencies)
        numbers = self.space.find(statistics["seen"])
        self._seen = np.isin(np.arange(len(self.space)), numbers)
        self.priors = np.full(len(self.space), statistics["unseen_prior"], np.float32)
        self.priors[numbers[numbers >= 0]] = statistics["priors"][numbers >= 0]
        self._vectors: Tensor | None = None
        self._encoded = np.zeros(len(self.space), bool)
        self._lock = threading.Lock()

    @staticmethod
    def describe(settings: Settings, space: Space, corpus: Corpus) -> Arrays:
        """How common each word and each seen concept is."""
        seen = np.flatnonzero(corpus.counts)
        counts = corpus.counts[seen]
        if not settings.frequency_prior:
            counts = np.full_like(counts, counts.mean())
        priors = np.log(counts / (len(corpus.documents) + 1 - counts))
        found = {"seen": space.ids(seen), "priors": priors, "unseen_prior": np.array(priors.min())}
        return Tfidf.fit(corpus.terms, FEWEST_TEXTS).arrays() | found

    def calibrate(self, documents: Sequence[Document], expected: float) -> None:
        """Set the prior of unseen concepts, so that a document expects that many of them."""
        unseen = self.space.offered & ~self._seen
        logits = np.concatenate([row[np.isfinite(row)] for row in self._logits(documents, unseen)])
        if len(logits):
            wanted = min(expected * len(documents), len(logits) / 2)
            reach = np.abs(logits).max() + 50
            shift = brentq(lambda x: expit(logits + x).sum() - wanted, -reach, reach, xtol=1e-6)
            self.statistics["unseen_prior"] += shift
            self.priors[~self._seen] = self.statistics["unseen_prior"]

    def rank(
        self,
        documents: Sequence[Document],
        top: int,
        among: Collection[str] | None = None,
        ancestors: bool = False,
        least: float = 0,
    ) -> list[list[Scored]]:
        """See `Model.rank`. Known concepts are left out, and otherwise change only `ancestors`."""
        allowed = self.space.offered.copy()
        listed = np.zeros_like(allowed)
        if among is not None:
            listed[self.space.matrix([list(among)]).indices] = True
            allowed &= listed
        decided = max((len(d.known) + len(d.rejected) for d in documents), default=0)
        rows = self._logits(
            documents, self.space.offered if ancestors else allowed, listed, top + decided
        )
        rankings = []
        for document, logits in zip(documents, rows, strict=True):
            if ancestors:
                logits = self._lift(document, logits)
            logits[~allowed] = -np.inf
            logits[self._numbers((*document.known, *document.rejected))] = -np.inf
            best = _best(logits, top)
            scores = zip(best.tolist(), expit(logits[best]).tolist(), strict=True)
            rankings.append([Scored(self.space.concepts[n].id, score) for n, score in scores])
        return rankings

    def _numbers(self, ids: Collection[str]) -> list[int]:
        return [self.space.numbers[id_] for id_ in ids if id_ in self.space.numbers]

    def _lift(self, document: Document, logits: NDArray[np.float64]) -> NDArray[np.float64]:
        """The logit that a concept or any of its descendants applies, taken as independent."""
        logits[self._numbers(document.rejected)] = -np.inf
        logits[self._numbers(document.known)] = 20
        surprises: dict[int, float] = defaultdict(float)
        for number in _best(logits, _LIFTED):
            surprise = np.logaddexp(0, logits[number])  # -log(1 - p)
            for above in self._numbers(
                self.space.taxonomy.ancestors(self.space.concepts[number].id)
            ):
                surprises[above] += surprise
        numbers = list(surprises)
        total = np.logaddexp(0, logits[numbers]) + list(surprises.values())
        logits[numbers] = total + np.log(-np.expm1(-total.clip(min=1e-300)))
        return logits

    def _logits(
        self,
        documents: Sequence[Document],
        allowed: NDArray[np.bool_],
        listed: NDArray[np.bool_] | bool = False,
        at_least: int = 0,
    ) -> Iterator[NDArray[np.float64]]:
        """Each document's logits of the allowed concepts that are seen, listed or shortlisted.

        Every other concept has minus infinity.
        """
        settings = self.settings
        optional = np.flatnonzero(allowed & ~self._seen & ~np.asarray(listed))
        room = max(settings.shortlist, at_least)
        step = min(settings.documents_at_once, max(1, _CELLS_AT_ONCE // len(self.space)))
        for start in range(0, len(documents), step):
            some = documents[start : start + step]
            terms = [analyze(document, self.space.language).terms for document in some]
            similarity = self._names.score(terms)
            scored = np.tile(allowed, (len(some), 1))
            if len(optional) > room:
                for row, matches in zip(scored, similarity, strict=True):
                    row[optional[np.argpartition(-matches[optional], room)[room:]]] = False
            concepts = np.flatnonzero(scored.any(axis=0))
            logits = self._offsets(similarity)
            if self.semantic and not self._seen[concepts].all():
                meant = self.semantic.score(self.semantic.embed(terms))[:, self._semantic_columns]
                logits += settings.unseen_semantic_weight * ~self._seen * meant
            logits[:, concepts] += self._match(self.network.read(some, terms), concepts)
            yield from np.where(scored, logits, -np.inf)

    @cached_property
    def _semantic_columns(self) -> Indexes:
        assert self.semantic
        return self.semantic.columns(self.space.taxonomy, list(self.space.numbers))

    def offsets(self, terms: Sequence[Terms]) -> NDArray[np.floating]:
        """The frozen part of every logit, shape (texts, concepts)."""
        return self._offsets(self._names.score(terms))

    def _offsets(self, similarity: NDArray[np.float32]) -> NDArray[np.floating]:
        weights = self.statistics["name_weight"], self.settings.unseen_name_weight
        return similarity * np.where(self._seen, *weights) + self.priors

    @torch.no_grad()
    def _match(self, texts: Texts, concepts: Indexes) -> NDArray[np.float32]:
        states = self.network.encode_texts(texts)
        logits = np.empty((len(states), len(concepts)), np.float32)
        for start in range(0, len(concepts), self.settings.concepts_at_once):
            block = slice(start, start + self.settings.concepts_at_once)
            vectors = self._concept_vectors(concepts[block])
            logits[:, block] = self.network.match(texts, states, vectors).cpu().numpy()
        return logits

    def _concept_vectors(self, concepts: Indexes) -> Tensor:
        """Encode a concept when it is first needed: most of a large taxonomy never is."""
        with self._lock:
            missing = concepts[~self._encoded[concepts]]
            if len(missing):
                vectors = self.network.encode_concepts(missing)
                if self._vectors is None:
                    self._vectors = vectors.new_empty(len(self.space), vectors.shape[1])
                self._vectors[self.network.tensor(missing)] = vectors
                self._encoded[missing] = True
            assert self._vectors is not None
            return self._vectors.index_select(0, self.network.tensor(concepts))

    def save(self, folder: Path) -> None:
        write_tensors(folder / "weights.safetensors", self.network.state_dict())
        np.savez(folder / "network.npz", allow_pickle=False, **self.network.arrays)
        np.savez(folder / "statistics.npz", allow_pickle=False, **self.statistics)
        if self.semantic:
            self.semantic.save(folder)
        about = {
            "format": _FORMAT,
            "language": self.space.language,
            "settings": asdict(self.settings),
            "semantic": self.semantic is not None,
        }
        (folder / "model.json").write_text(json.dumps(about, indent=1), encoding="utf-8")


def load(folder: Path, taxonomy: Taxonomy, device: str | torch.device = "cpu") -> MetaLmtc:
    """A saved model, for this release of its taxonomy or any other.

    The folder holds all that the model needs, so nothing is downloaded.
    """
    try:
        about = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        if about["format"] != _FORMAT:
            raise InputError(str(folder), "another version of lmtc-assist saved this model")
        settings = from_table(Settings, about["settings"])
        arrays, statistics = (_read(folder / f"{name}.npz") for name in ("network", "statistics"))
        weights = load_file(folder / "weights.safetensors")
        semantic = SemanticPath.load(folder) if about.get("semantic") else None
    except _DAMAGE as error:
        raise InputError(str(folder), "the Meta-LMTC model is missing or damaged") from error
    network = BASES[settings.base](settings, Space(taxonomy, about["language"]), arrays)
    network.load_state_dict(weights, assign=True)
    return MetaLmtc(network.to(pick_device(str(device))).eval(), statistics, semantic)


def _read(path: Path) -> Arrays:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return dict(arrays)


def _best(logits: NDArray[np.float64], top: int) -> Indexes:
    """The places of the `top` highest logits, best first, less those of minus infinity."""
    places = np.flatnonzero(logits > -np.inf)
    if 0 < top < len(places):
        places = places[logits[places] >= np.partition(logits[places], -top)[-top]]
    return places[np.argsort(-logits[places], kind="stable")[: max(top, 0)]]
