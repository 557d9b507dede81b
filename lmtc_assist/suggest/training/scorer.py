"""Score the ranker's documents fold by fold, with signals that never learned from the fold."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lmtc_assist.documents import Document, fold
from lmtc_assist.forking import forked_map
from lmtc_assist.models.base import Progress
from lmtc_assist.suggest import pipeline
from lmtc_assist.suggest.index import CorpusIndex, Visible
from lmtc_assist.suggest.query import Query
from lmtc_assist.suggest.ranking.parameters import Parameters
from lmtc_assist.suggest.signals import NeuralSignal, Signal, Training
from lmtc_assist.suggest.training.examples import Collected, Collector, Sample, moments
from lmtc_assist.suggest.training.judging import LARGEST_SLICE
from lmtc_assist.suggest.training.probe import Selection
from lmtc_assist.text import AnalyzedText, analyze

if TYPE_CHECKING:
    from lmtc_assist.models.runtime import Run

PROBING, SCORING = "Trying the slow signals", "Scoring documents out of sample"

Samples = list[list[list[Sample | None]]]
"""By selection, by document, and by moment."""
Work = Callable[[int, Sequence[Document], list[AnalyzedText]], Samples]
"""Takes a batch, after the number of documents before it."""

_SPANS = {PROBING: (0.08, 0.22), SCORING: (0.22, 0.68)}
_BATCH = 64
_LACKING_EVERY = 32


class Scorer:
    """It collects the examples of the same `total` documents under each of some selections."""

    def __init__(
        self,
        index: CorpusIndex,
        parameters: Parameters,
        selections: Sequence[Selection],
        total: int,
        run: "Run",
    ) -> None:
        self._index, self._parameters, self._total, self._run = index, parameters, total, run
        self._collectors = {own: Collector(index, own.idle) for own in selections}
        self.documents = 0

    def probe(self, documents: Sequence[Document], used: Sequence[Signal]) -> None:
        """Collect some of one fold, with no label known."""
        visible = self._visible(documents)

        def work(done: int, batch: Sequence[Document], texts: list[AnalyzedText]) -> Samples:
            blank = [[replace(d, labels=None, known=(), rejected=())] for d in batch]
            return self._sample(done, batch, pipeline.encode(used, texts), blank, visible)

        self._collect(documents, work, PROBING)

    def score(
        self,
        documents: Sequence[Document],
        used: Sequence[Signal],
        models: Sequence[Signal],
        reserved: int,
    ) -> None:
        """Collect one fold. The models are asked about the `reserved` documents, which come first.

        For the others they give only dense scores, which a text's own labels did not shape.
        """
        visible = self._visible(documents)
        trained = [signal for signal in used if signal.training is not Training.NONE]
        # Dense scores are fitted to out-of-sample odds, which a large project has only for a part.
        scored = LARGEST_SLICE if self._total >= 3 * LARGEST_SLICE else self._total
        dense = [m.dense for m in models if isinstance(m, NeuralSignal) and m.dense]

        def work(done: int, batch: Sequence[Document], texts: list[AnalyzedText]) -> Samples:
            states = pipeline.encode(used, texts)
            asked = texts[: max(0, reserved - done)] if models else []
            for further, some in ((models, asked), (dense, texts[: max(0, scored - done)])):
                for own, encoded in zip(states, pipeline.encode(further, some), strict=False):
                    own |= encoded
            # A few do without the last trained signals, as on a machine that lacks their packages.
            for ordinal, own in enumerate(states[len(asked) :], done + len(asked)):
                if (lacking := ordinal % _LACKING_EVERY) < len(trained):
                    for signal in trained[-1 - lacking :]:
                        del own[signal]
            random = self._run.random(SCORING, done)
            partial = [moments(document, self._index.taxonomy, random) for document in batch]
            return self._sample(done, batch, states, partial, visible)

        self._collect(documents, work, SCORING)

    def finish(self) -> dict[Selection, Collected | None]:
        return {selection: own.finish() for selection, own in self._collectors.items()}

    def _visible(self, documents: Sequence[Document]) -> Visible:
        """The counts hide the whole fold: leaving out one document would lower them by exactly its
        own labels, and trees learn to read that. Its other documents are still neighbours."""
        number = fold(documents[0].fingerprint)
        return replace(self._index.visible(lambda d: fold(d.fingerprint) == number), hidden=None)

    def _collect(self, documents: Sequence[Document], work: Work, phase: str) -> None:
        first = self.documents

        def batch(start: int) -> Samples:
            some = documents[start : start + _BATCH]
            return work(first + start, some, [analyze(d, self._index.language) for d in some])

        self._run.report(Progress(phase, first, self._total, span=_SPANS[phase]))
        starts = range(0, len(documents), _BATCH)
        for start, found in forked_map(batch, starts, self._run.helpers(len(documents))):
            for collector, samples in zip(self._collectors.values(), found, strict=True):
                for lists in samples:
                    collector.add(lists)
            self.documents = first + min(start + _BATCH, len(documents))
            self._run.report(Progress(phase, self.documents, self._total, span=_SPANS[phase]))

    def _sample(
        self,
        done: int,
        documents: Sequence[Document],
        encoded: Sequence[dict[Signal, Any]],
        partial: Sequence[Sequence[Document]],
        visible: Visible,
    ) -> Samples:
        """`partial` has each document's moments, of which the first has no label."""
        found: Samples = []
        for selection, collector in self._collectors.items():
            given = replace(self._parameters, detailed=selection.detailed)
            states = [{s: v for s, v in own.items() if selection.has(type(s))} for own in encoded]
            queries = [
                [Query.about(m, self._index, visible, given) for m in own] for own in partial
            ]
            bare = pipeline.condition(states, [own[0] for own in queries])
            later = [(first, q) for first, own in zip(bare, queries, strict=True) for q in own[1:]]
            begun = iter(pipeline.condition([s for s, _ in later], [q for _, q in later]))
            random = self._run.random("candidates", done)
            found.append([])
            for document, first, asks in zip(documents, bare, queries, strict=True):
                lists = zip([first, *(next(begun) for _ in asks[1:])], asks, strict=True)
                found[-1].append(
                    [collector.sample(document.accepted, *own, random) for own in lists]
                )
        return found
