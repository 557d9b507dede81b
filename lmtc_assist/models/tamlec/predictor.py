"""A network bound to one taxonomy: the scores of entering a task, and of a path's next step."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor
from torch.nn import functional as F

from lmtc_assist.models.tamlec.layers import Encoded, Prefixes
from lmtc_assist.models.tamlec.lexicon import Lexicon, Names, Texts
from lmtc_assist.models.tamlec.network import Generator, Network
from lmtc_assist.models.tamlec.settings import Settings
from lmtc_assist.models.tamlec.space import LabelSpace, Path

ENTRY_PRIOR = -4.0
IMPOSSIBLE = -1e4


class Query(NamedTuple):
    """What follows this prefix, in this task, for this document of the batch?"""

    document: int
    task: str
    prefix: Path


@dataclass
class Reading:
    """All that depends on a batch's texts alone."""

    vectors: sparse.csr_array
    encoded: Encoded
    matches: NDArray[np.float32]
    """The weighted name match, shape (options, documents)."""
    likeness: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    """For each adapted task, shape (its generator's rows, documents)."""


@dataclass(frozen=True)
class Steps:
    options: NDArray[np.intp]
    """Shape (queries, most options), padded with -1."""
    logits: Tensor
    """The same shape, and `IMPOSSIBLE` on padding."""
    calibration: Tensor
    """Shape (queries, 2)."""


class Predictor:
    def __init__(
        self,
        space: LabelSpace,
        settings: Settings,
        lexicon: Lexicon,
        names: Names,
        network: Network,
    ) -> None:
        self.space = space
        self.settings = settings
        self.lexicon = lexicon
        self.names = names
        self.network = network
        self.device = network.labels.device
        generators = cast(Sequence[Generator], network.generators)
        self.generators = {g.root: g for g in generators if g.root in space.tasks}
        self.rows = {root: self._rows(g.concepts, 2) for root, g in self.generators.items()}
        """For each generator, its row for each option."""
        self._label_rows = self._rows(network.concepts, 1)

    def read(self, texts: Texts, matches: NDArray[np.float32] | None = None) -> Reading:
        """`matches` spares working out `match` again."""
        encoder = self.network.encoder
        if self.settings.reader == "bag":
            encoded = encoder.read_bags(*map(self.tensor, self.lexicon.bags(texts.vectors)))
        else:
            encoded = encoder.read_tokens(self.tensor(texts.tokens).long())
        return Reading(texts.vectors, encoded, self.match(texts) if matches is None else matches)

    def match(self, texts: Texts) -> NDArray[np.float32]:
        return self.space.spread(self.names.match(texts.vectors * self.settings.name_weight))

    def enter(self, reading: Reading, task: str) -> Tensor:
        """The log-odds that each document has a label in a task, shape (documents,).

        Tasks do not compete for a document, so adding or adapting one cannot move another.
        """
        odds = self.tensor(reading.matches[self.space.step(task)]) + ENTRY_PRIOR
        if (generator := self.generators.get(task)) is None:
            return odds
        odds = odds + reading.encoded.summary @ generator.entry[:-1] + generator.entry[-1]
        if (likeness := self.likeness(reading, generator)) is not None:
            odds = odds + self.settings.example_weight * self.tensor(likeness.max(axis=0))
        return odds

    def step(self, reading: Reading, queries: Sequence[Query]) -> Steps:
        """Score the options after each prefix. Each must have some."""
        options = self.options(queries)
        documents = np.array([query.document for query in queries])
        logits = self.tensor(reading.matches[options, documents[:, None]])
        calibration = logits.new_zeros(len(queries), 2)
        if taught := [n for n, query in enumerate(queries) if query.task in self.generators]:
            taught.sort(key=lambda n: queries[n].task)
            learned, tuned = self._generate(reading, [queries[n] for n in taught], options[taught])
            logits = logits.index_add(0, self.tensor(taught), learned.float())
            if self.settings.calibrate:
                calibration = calibration.index_add(0, self.tensor(taught), tuned.float())
        return Steps(options, logits.masked_fill(self.tensor(options < 0), IMPOSSIBLE), calibration)

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def options(self, queries: Sequence[Query]) -> NDArray[np.intp]:
        """Shape (queries, most options), padded with -1."""
        return _pad([self.space.options(query.prefix[-1]) for query in queries], -1)

    def decode(
        self, reading: Reading, forest: "Forest", options: NDArray[np.intp], training: bool = False
    ) -> tuple[Tensor, NDArray[np.intp], Tensor]:
        """The shared decoder's state of each prefix, the concepts met, and their name vectors."""
        last = np.array([self.space.number[prefix[-1]] for _, prefix in forest.keys])
        concepts = np.union1d(last, options[options >= 0] // 2)
        bags = map(self.tensor, self.lexicon.bags(self.names.vectors[concepts]))
        names = self.network.encoder.bag(*bags)
        # Only the prefixes' own concepts need embedding, but fewer rows would round differently,
        # and a saved model must rank as it did.
        own = np.unique(last) if training else concepts
        embedded = self.network.embed(
            names.index_select(0, self.tensor(concepts.searchsorted(own))),
            self.tensor(self._label_rows[own]),
        )
        shared = self.network.decode(
            embedded.index_select(0, self.tensor(own.searchsorted(last))),
            self.tensor([len(prefix) - 1 for _, prefix in forest.keys]),
            Prefixes(forest.documents, forest.lineage, reading.encoded, bucketed=training),
        )
        return shared, concepts, self.network.name_out(names)

    def _generate(
        self, reading: Reading, queries: Sequence[Query], options: NDArray[np.intp]
    ) -> tuple[Tensor, Tensor]:
        """The shared decoder, then each task's generator. The queries are grouped by task."""
        forest = Forest(queries)
        shared, concepts, names = self.decode(reading, forest, options)
        by_task = defaultdict(list)
        for number, query in enumerate(queries):
            by_task[query.task].append(number)
        logits, calibrations = [], []
        for task, numbers in by_task.items():
            generator, asked = self.generators[task], forest.asked[numbers]
            kept, lineage = forest.within(asked, self.space.tasks[task].concepts)
            states = generator.decode(
                shared.index_select(0, self.tensor(kept)),
                Prefixes(forest.documents[kept], lineage, reading.encoded),
            ).index_select(0, self.tensor(kept.searchsorted(asked)))
            documents, own = forest.documents[asked], options[numbers]
            distinct = np.unique(own[own >= 0])
            scores = generator.logits(
                states,
                reading.encoded.summary.index_select(0, self.tensor(documents)),
                names.index_select(0, self.tensor(concepts.searchsorted(distinct // 2))),
                self.tensor(self.rows[task][distinct]),
            ).gather(1, self.tensor(distinct.searchsorted(own)))
            if (likeness := self.likeness(reading, generator)) is not None:
                alike = likeness[self.rows[task][own], documents[:, None]]
                scores = scores + self.settings.example_weight * self.tensor(alike)
            logits.append(scores.float())
            calibrations.append(generator.calibration(states))
        return torch.cat(logits), torch.cat(calibrations)

    def likeness(self, reading: Reading, generator: Generator) -> NDArray[np.float32] | None:
        if generator.examples is not None and generator.root not in reading.likeness:
            reading.likeness[generator.root] = generator.examples.likeness(reading.vectors)
        return reading.likeness.get(generator.root)

    def _rows(self, concepts: Sequence[str], each: int) -> NDArray[np.int32]:
        """Map a table's rows, `each` a concept after row 0, onto this taxonomy by id."""
        rows = np.zeros((len(self.space.ids), each), np.int32)
        for place, concept in enumerate(concepts):
            if concept in self.space.number:
                rows[self.space.number[concept]] = range(1 + each * place, 1 + each * (place + 1))
        return rows.ravel()


class Forest:
    """The distinct prefixes that some queries need, one a row, sorted by document."""

    def __init__(self, queries: Sequence[Query]) -> None:
        lineages: dict[tuple[int, Path], list[int]] = {}
        for document, _, prefix in sorted(queries, key=lambda query: query.document):
            if (document, prefix) not in lineages:
                above: list[int] = []
                for depth in range(1, len(prefix) + 1):
                    above = lineages.setdefault((document, prefix[:depth]), [len(lineages), *above])
        self.keys = list(lineages)
        self.documents = np.array([document for document, _ in self.keys])
        lineage = _pad(list(lineages.values()), -1)
        self.lineage = np.where(lineage < 0, lineage[:, :1], lineage)
        self.asked = np.array([lineages[query.document, query.prefix][0] for query in queries])

    def within(
        self, asked: NDArray[np.intp], concepts: frozenset[str]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows that a generator sees, and their lineage: concepts of other tasks are masked."""
        needed = np.unique(self.lineage[asked]).tolist()
        kept = np.array([row for row in needed if self.keys[row][1][-1] in concepts])
        places = np.full(len(self.keys), -1)
        places[kept] = np.arange(len(kept))
        lineage = places[self.lineage[kept]]
        return kept, np.where(lineage < 0, lineage[:, :1], lineage)


def _pad(lists: Sequence[Sequence[int]], filler: int) -> NDArray[np.intp]:
    lengths = np.array([len(items) for items in lists])
    padded = np.full((len(lists), lengths.max()), filler, np.intp)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = np.fromiter(chain(*lists), np.intp)
    return padded


def log_complement(log_p: Tensor) -> Tensor:
    """log(1 - p), kept finite where p rounds to 1."""
    return (-log_p.clamp(max=-1e-6).expm1()).log()


def step_odds(logits: Tensor, calibration: Tensor) -> Tensor:
    """The log-odds that each option applies, given that its prefix does.

    With a calibration of zeros these are the softmax's own, as in the paper. A softmax gives two
    true children a half each; the calibration learns to raise both, and keeps their order.
    """
    log_p = F.log_softmax(logits, dim=1)
    sharpness, shift = calibration.split(1, dim=1)
    return (log_p - log_complement(log_p)) * sharpness.tanh().exp() + shift
