"""Rank concepts for documents, with the combined engine or with one trained model."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.models.base import Model, Scored
from lmtc_assist.suggest import opinions
from lmtc_assist.suggest.candidates import OUTSIDE_KNOWN_BRANCHES, Case
from lmtc_assist.suggest.evidence import Evidence, Explainer
from lmtc_assist.suggest.knowledge import Candidates, Hidden, Knowledge, Reading
from lmtc_assist.suggest.neighbours import Neighbour
from lmtc_assist.suggest.opinions import META_LMTC, TAMLEC, Opinions
from lmtc_assist.suggest.ranker import Ranker
from lmtc_assist.suggest.signals import Clues

COMBINED = "combined"
ENGINES = (COMBINED, META_LMTC, TAMLEC)

Scores = Iterator[tuple[list[Neighbour], dict[str, float]]]
"""Each document's neighbours, and its candidates' scores."""
Explain = Callable[[str, Sequence[Neighbour]], Evidence]

_LEXICAL_CANDIDATES = 200
_BATCH = 64
_REMEMBERED = 24
_ABSENT = 0.02
"""What is left of a demoted score."""


@dataclass(frozen=True, slots=True)
class Request:
    top: int = 10
    among: Collection[str] | None = None
    """Score these concepts and no others."""
    ancestors: bool = False
    """Rank for gold that includes each label's ancestors."""
    engine: str = COMBINED
    evidence: bool | Literal["brief"] = True
    """Brief evidence has one passage, with neither flags nor side, and takes far less time."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    id: str
    label: str
    score: float
    path: tuple[str, ...]
    steps: tuple[float, ...] = ()
    """TAMLEC's probability for each node of the path, where it has one."""
    evidence: Evidence | None = None
    seen: int = 0
    """How many finished documents have the concept."""

    def to_record(self, document: Document) -> dict[str, Any]:
        record: dict[str, Any] = {
            "id": self.id,
            "label": self.label,
            "score": self.score,
            "path": self.path,
        }
        if self.steps:
            record["steps"] = [round(step, 4) for step in self.steps]
        if found := self.evidence:
            record["evidence"] = {
                "term": found.term or None,
                "passages": found.quoted(document),
                "similar": [document_id for document_id, _ in found.similar],
            }
            if found.flags:
                record["evidence"]["flags"] = found.flags
        return record


class Prepared(NamedTuple):
    """All that depends on a document's text alone."""

    reading: Reading
    explainer: Explainer
    opinions: Opinions
    clues: Clues | None


class _Batch(NamedTuple):
    """Documents to score, with what is asked about them."""

    documents: Sequence[Document]
    ready: Sequence[Prepared]
    heard: Sequence[Opinions]
    top: int
    among: list[int]
    hidden: Hidden | None


class Suggester:
    """Safe to share between threads."""

    def __init__(
        self,
        knowledge: Knowledge,
        models: Mapping[str, Model] | None = None,
        ranker: Ranker | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.knowledge = knowledge
        self.notes = notes
        """What a curator should know, such as a signal that is left out on this machine."""
        self.ranker = ranker
        self.demote_absent = False
        """Whether to lower concepts whose every mention is negated or about a relative."""
        self._models = models or {}
        self._heeded = {n: m for n, m in self._models.items() if not ranker or ranker.heeds(n)}
        self._prepared: OrderedDict[tuple[str, str], Prepared] = OrderedDict()
        self._lock = threading.Lock()
        if ranker:  # Built now, so that the first decision does not wait seconds for them.
            _ = knowledge.structure, knowledge.precedents

    @property
    def engines(self) -> list[str]:
        return [COMBINED, *self._models]

    @property
    def calibrated(self) -> bool:
        """Whether the combined scores were fitted to this project's own decisions.

        They were not where a model that the ranker never judged is mixed in.
        """
        return self.ranker is not None and self._heeded.keys() <= set(self.ranker.judged)

    def apart(self, ranker: Ranker | None) -> "Suggester":
        """One for background work: it runs no neural model, and remembers its own texts."""
        other = Suggester(self.knowledge, ranker=ranker)
        other.demote_absent = self.demote_absent
        return other

    def prepare(self, document: Document) -> Prepared:
        """Work out what depends on the text alone, or recall it. Call it ahead of the curator."""
        return self._prepare_all([document])[0]

    def forget(self) -> None:
        """Drop the texts that are remembered, as after a deletion."""
        with self._lock:
            self._prepared.clear()

    def _prepare_all(self, documents: Sequence[Document]) -> list[Prepared]:
        texts = {(d.title, d.text): d for d in documents}
        with self._lock:
            ready = {key: self._prepared[key] for key in texts if key in self._prepared}
        boilerplate = self.knowledge.boilerplate
        ready = {key: p for key, p in ready.items() if p.reading.boilerplate is boilerplate}
        if new := [d for key, d in texts.items() if key not in ready]:
            knowledge = self.knowledge
            readings = knowledge.read_all(new)
            heard = opinions.consult(self._heeded, new)
            terms = [reading.terms for reading in readings]
            clues = self.ranker.signals.read(new, terms) if self.ranker else [None] * len(new)
            for d, reading, said, clue in zip(new, readings, heard, clues, strict=True):
                explainer = Explainer(knowledge.index, d, reading.matches, knowledge.language)
                ready[d.title, d.text] = Prepared(reading, explainer, said, clue)
        with self._lock:
            for key, prepared in ready.items():
                self._prepared[key] = prepared
                self._prepared.move_to_end(key)
            while len(self._prepared) > _REMEMBERED:
                self._prepared.popitem(last=False)
        return [ready[d.title, d.text] for d in documents]

    def suggest(
        self, documents: Sequence[Document], request: Request, hidden: Hidden | None = None
    ) -> list[list[Suggestion]]:
        """Each document's best offered concepts that are neither known nor rejected."""
        if request.engine not in self.engines:
            raise UserError(
                f"The project has no trained {request.engine} model. Run `lmtc-assist train`."
                if request.engine in ENGINES
                else f"Unknown engine {request.engine!r}. The engines are: {', '.join(ENGINES)}."
            )
        batches = (documents[n : n + _BATCH] for n in range(0, len(documents), _BATCH))
        rank = self._combined if request.engine == COMBINED else self._alone
        return [found for batch in batches for found in rank(batch, request, hidden)]

    def _alone(
        self, documents: Sequence[Document], request: Request, hidden: Hidden | None
    ) -> Iterator[list[Suggestion]]:
        model = self._models[request.engine]
        rankings = model.rank(documents, request.top, request.among, request.ancestors)
        for document, ranked in zip(documents, rankings, strict=True):
            if request.evidence:
                prepared = self.prepare(document)
                neighbours = self.knowledge.nearest(document, prepared.reading, hidden)
                yield self._present(document, ranked, self._explain(prepared, request), neighbours)
            else:
                yield self._present(document, ranked)

    def _combined(
        self, documents: Sequence[Document], request: Request, hidden: Hidden | None
    ) -> Iterator[list[Suggestion]]:
        row = self.knowledge.index.row
        among = [row[c] for c in request.among or () if c in row]
        ready = self._prepare_all(documents)
        heard = [prepared.opinions for prepared in ready]
        heard = opinions.reconsider(self._heeded, documents, heard, request.among)
        batch = _Batch(documents, ready, heard, request.top, among, hidden)
        scored = self._ranked(self.ranker, batch) if self.ranker else self._blended(batch)
        for document, prepared, said, (neighbours, scores) in zip(
            documents, ready, heard, list(scored), strict=True
        ):
            if self.demote_absent:
                _demote(document, scores, request, prepared.explainer)
            ranked = self._best(document, scores, request, said.get(TAMLEC, {}))
            yield self._present(document, ranked, self._explain(prepared, request), neighbours)

    def _ranked(self, ranker: Ranker, batch: _Batch) -> Scores:
        documents, ready, heard, top, among, hidden = batch
        knowledge, cases = self.knowledge, []
        visible = knowledge.precedents.visible(hidden)
        for document, (reading, _, _, clues) in zip(documents, ready, strict=True):
            assert clues is not None
            neighbours = knowledge.nearest(document, reading, hidden)
            others = knowledge.precedents.without(visible, document.id)
            cases.append(
                Case(knowledge, document, reading, clues, neighbours, others, ranker.thorough)
            )
        scores = ranker.score(cases, heard, top, among)
        return zip((case.neighbours for case in cases), scores, strict=True)

    def _blended(self, batch: _Batch) -> Scores:
        documents, ready, heard, top, among, hidden = batch
        knowledge, withheld = self.knowledge, self.knowledge.withhold(hidden)
        for document, prepared, said in zip(documents, ready, heard, strict=True):
            most = max(_LEXICAL_CANDIDATES, top + len(document.known + document.rejected))
            also = among + opinions.proposed(said, knowledge.index.row)
            found = knowledge.candidates(document, prepared.reading, most, also, withheld)
            yield found.neighbours, self._fixed(document, found, said)

    def _explain(self, prepared: Prepared, request: Request) -> Explain | None:
        if request.evidence == "brief":
            return prepared.explainer.glance
        return prepared.explainer.explain if request.evidence else None

    def _fixed(self, document: Document, found: Candidates, said: Opinions) -> dict[str, float]:
        """Scores under fixed weights, for a project with no ranker."""
        taxonomy = self.knowledge.taxonomy
        concepts = [self.knowledge.index.ids[row] for row in found.rows.tolist()]
        mixed = opinions.mix(found.scores(), said, concepts)
        scores = dict(zip(concepts, mixed.tolist(), strict=True))
        if branches := {c for c in document.known if c in taxonomy and not taxonomy[c].assignable}:
            for concept in scores:
                if branches.isdisjoint(taxonomy.ancestors(concept)):
                    scores[concept] *= OUTSIDE_KNOWN_BRANCHES
        return scores

    def _best(
        self,
        document: Document,
        scores: dict[str, float],
        request: Request,
        routes: Mapping[str, Scored],
    ) -> list[Scored]:
        scores.update(dict.fromkeys(document.rejected, 0.0))
        if request.ancestors:
            scores = self._with_ancestors({**scores, **dict.fromkeys(document.known, 1.0)})
        decided = {*document.known, *document.rejected}
        allowed = scores.keys() if request.among is None else scores.keys() & request.among
        best = sorted(sorted(allowed - decided), key=scores.__getitem__, reverse=True)
        return [
            replace(routes[c], score=scores[c]) if c in routes else Scored(c, scores[c])
            for c in best[: request.top]
        ]

    def _with_ancestors(self, scores: dict[str, float]) -> dict[str, float]:
        """A concept is in the gold unless neither it nor anything below it is assigned."""
        taxonomy = self.knowledge.taxonomy
        absent: dict[str, float] = {}
        for concept in scores.keys() & self.knowledge.index.row.keys():
            for member in (concept, *taxonomy.ancestors(concept)):
                absent[member] = absent.get(member, 1.0) * (1 - scores[concept])
        return {c: 1 - chance for c, chance in absent.items() if taxonomy[c].offered}

    def _present(
        self,
        document: Document,
        ranked: Sequence[Scored],
        explain: Explain | None = None,
        neighbours: Sequence[Neighbour] = (),
    ) -> list[Suggestion]:
        taxonomy = self.knowledge.taxonomy
        through = {a for c in document.known if c in taxonomy for a in (c, *taxonomy.ancestors(c))}
        return [
            Suggestion(
                scored.id,
                taxonomy[scored.id].label,
                float(f"{scored.score:.6g}"),
                scored.path or taxonomy.path(scored.id, through),
                scored.steps,
                explain(scored.id, neighbours) if explain else None,
                self.knowledge.seen(scored.id),
            )
            for scored in ranked
        ]


def _demote(
    document: Document, scores: dict[str, float], request: Request, explainer: Explainer
) -> None:
    """Finding evidence takes time, so it stops where the list is full."""
    room = request.top + len(document.known + document.rejected)
    for concept in sorted(scores, key=scores.__getitem__, reverse=True):
        if room and (request.among is None or concept in request.among):
            if explainer.explain(concept, ()).absent:
                scores[concept] *= _ABSENT
            else:
                room -= 1
