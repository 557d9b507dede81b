"""Rank concepts for documents, with the combined engine or with one trained model."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.models.base import Model, Scored
from lmtc_assist.suggest.evidence import Evidence, Explainer
from lmtc_assist.suggest.knowledge import Candidates, Hidden, Knowledge, Reading

COMBINED = "combined"
ENGINES = (COMBINED, "meta-lmtc", "tamlec")

_LEXICAL_CANDIDATES = 200
_REMEMBERED = 24
_OUTSIDE_KNOWN_BRANCHES = 0.1


@dataclass(frozen=True, slots=True)
class Request:
    top: int = 10
    among: Collection[str] | None = None
    """Score these concepts and no others."""
    ancestors: bool = False
    """Rank for gold that includes each label's ancestors."""
    engine: str = COMBINED
    evidence: bool = True


@dataclass(frozen=True, slots=True)
class Suggestion:
    id: str
    label: str
    score: float
    path: tuple[str, ...]
    steps: tuple[float, ...] = ()
    """TAMLEC's probability for each node of the path, where it has one."""
    evidence: Evidence | None = None

    def to_record(self, document: Document) -> dict[str, Any]:
        record = {"id": self.id, "label": self.label, "score": self.score, "path": self.path}
        if self.steps:
            record["steps"] = [round(step, 4) for step in self.steps]
        if found := self.evidence:
            record["evidence"] = {
                "term": found.term or None,
                "passages": [
                    (document.title if p.in_title else document.text)[p.start : p.end]
                    for p in found.passages[:1]
                ],
                "similar": [document_id for document_id, _ in found.similar],
            }
        return record


class Suggester:
    """Safe to share between threads."""

    def __init__(self, knowledge: Knowledge, models: Mapping[str, Model] | None = None) -> None:
        self.knowledge = knowledge
        self._models = models or {}
        self._readings: OrderedDict[tuple[str, str], tuple[Reading, Explainer]] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def engines(self) -> list[str]:
        return [COMBINED, *self._models]

    @property
    def calibrated(self) -> bool:
        """Whether the combined scores were fitted to this project's own decisions."""
        return False

    def prepare(self, document: Document) -> tuple[Reading, Explainer]:
        """Work out what depends on the text alone, or recall it. Call it ahead of the curator."""
        key = (document.title, document.text)
        with self._lock:
            prepared = self._readings.pop(key, None)
        if prepared is None:
            reading = self.knowledge.read(document)
            prepared = reading, Explainer(self.knowledge.index, document, reading.matches)
        with self._lock:
            self._readings[key] = prepared
            if len(self._readings) > _REMEMBERED:
                self._readings.popitem(last=False)
        return prepared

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
        row = self.knowledge.index.row
        among = None if request.among is None else [row[c] for c in request.among if c in row]
        alone = None
        if request.engine != COMBINED:
            model = self._models[request.engine]
            alone = model.rank(documents, request.top, request.among, request.ancestors)
            if not request.evidence:
                return [[self._suggestion(scored, (), None) for scored in r] for r in alone]
        results = []
        for place, document in enumerate(documents):
            reading, explainer = self.prepare(document)
            most = max(_LEXICAL_CANDIDATES, request.top + len(document.known + document.rejected))
            found = self.knowledge.candidates(document, reading, most, among or (), hidden)
            ranked = self._combine(document, found, request) if alone is None else alone[place]
            through = self._above(document.known).union(document.known)
            results.append(
                [
                    self._suggestion(
                        scored,
                        through,
                        explainer.explain(scored.id, found.neighbours)
                        if request.evidence
                        else None,
                    )
                    for scored in ranked
                ]
            )
        return results

    def _combine(self, document: Document, found: Candidates, request: Request) -> list[Scored]:
        taxonomy, ids = self.knowledge.taxonomy, self.knowledge.index.ids
        scores = dict(zip((ids[row] for row in found.rows), found.scores().tolist(), strict=True))
        if branches := {c for c in document.known if c in taxonomy and not taxonomy[c].assignable}:
            for concept in scores:
                if branches.isdisjoint(taxonomy.ancestors(concept)):
                    scores[concept] *= _OUTSIDE_KNOWN_BRANCHES
        scores.update(dict.fromkeys(document.rejected, 0.0))
        if request.ancestors:
            scores = self._with_ancestors({**scores, **dict.fromkeys(document.known, 1.0)})
        decided = {*document.known, *document.rejected}
        allowed = scores.keys() if request.among is None else scores.keys() & request.among
        best = sorted((c for c in allowed if c not in decided), key=lambda c: (-scores[c], c))
        return [Scored(concept, scores[concept]) for concept in best[: request.top]]

    def _with_ancestors(self, scores: dict[str, float]) -> dict[str, float]:
        """A concept is in the gold unless neither it nor anything below it is assigned."""
        taxonomy = self.knowledge.taxonomy
        absent: dict[str, float] = {}
        for concept in scores.keys() & self.knowledge.index.row.keys():
            for member in (concept, *taxonomy.ancestors(concept)):
                absent[member] = absent.get(member, 1.0) * (1 - scores[concept])
        return {c: 1 - chance for c, chance in absent.items() if taxonomy[c].offered}

    def _above(self, concepts: Collection[str]) -> set[str]:
        taxonomy = self.knowledge.taxonomy
        return {above for c in concepts if c in taxonomy for above in taxonomy.ancestors(c)}

    def _suggestion(
        self, scored: Scored, through: Collection[str], evidence: Evidence | None
    ) -> Suggestion:
        taxonomy = self.knowledge.taxonomy
        path = scored.path or taxonomy.path(scored.id, through)
        score = float(f"{scored.score:.6g}")
        return Suggestion(scored.id, taxonomy[scored.id].label, score, path, scored.steps, evidence)
