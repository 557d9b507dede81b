"""Rank concepts for documents, with the combined engine or with one trained model."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any, Literal

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.models.base import Model, Scored
from lmtc_assist.suggest import signals
from lmtc_assist.suggest.absence import AbsentLabels
from lmtc_assist.suggest.candidates import States, mention_lists
from lmtc_assist.suggest.evidence import Evidence, Mention, combine, gather
from lmtc_assist.suggest.index import CorpusIndex, Hidden
from lmtc_assist.suggest.matching.stated import StatedValues
from lmtc_assist.suggest.pipeline import Pipeline, untrained_ranker
from lmtc_assist.suggest.ranking.ranker import Ranker
from lmtc_assist.suggest.signals import NeuralSignal, Signal, Training, adaptable, neural_models
from lmtc_assist.suggest.signals.adaptation import Adaptation
from lmtc_assist.suggest.signals.phrases import Phrases
from lmtc_assist.text.languages import language_of, with_language

COMBINED = "combined"

_BATCH = 64
_MOST_SIMILAR = 3
_COMPARED = 20
"""How many of the best concepts are checked against what the text states or denies."""
_ABSENT = 0.02
"""The most that is left of a demoted score. It also ends below the `_COMPARED` best."""


def engine_titles() -> dict[str, str]:
    """Of every engine that a project may have, by name."""
    return {COMBINED: "Combined"} | {name: kind.title for name, kind in neural_models().items()}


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
    demoted: int = 0
    """How many to add after the `top`, of the concepts that were lowered for being absent."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    id: str
    label: str
    score: float
    path: tuple[str, ...]
    steps: tuple[float, ...] = ()
    """The probability of each node of the path, from a model that predicts paths."""
    evidence: Evidence | None = None
    seen: int = 0
    """How many finished documents have the concept."""
    unstated: bool = False
    """Only similar documents support it, although this project's labels are usually stated."""
    demoted: bool = False
    """It was lowered because its every mention is negated or about a relative."""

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
                "marks": [mention.mark.to_record() for mention in found.mentions],
            }
            if self.unstated:
                record["evidence"]["unstated"] = True
            if found.mentions and not found.mentions[0].whole:
                record["evidence"]["partial"] = True
            if found.flags:
                record["evidence"]["flags"] = found.flags
        return record


class Suggester:
    """Safe to share between threads."""

    def __init__(
        self,
        index: CorpusIndex,
        ranker: Ranker | None = None,
        trained: Sequence[Signal] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self.index = index
        self.ranker = ranker or untrained_ranker()
        self.trained = trained
        self.notes = notes
        """What a curator should know, such as a signal that is left out on this machine."""
        self.demote_absent: bool | Literal["auto"] = "auto"
        """Whether to lower concepts whose every mention is negated or about a relative."""
        self._models: dict[str, NeuralSignal | Adaptation] = {
            signal.name: signal for signal in trained if isinstance(signal, NeuralSignal)
        }
        self._pipeline = Pipeline(index, self.ranker, trained)
        for adaptation in self._pipeline.adaptations:
            self._models[adaptable().name] = adaptation
        self._stated = StatedValues(index.system)

    @property
    def engines(self) -> list[str]:
        return [COMBINED, *self._models]

    @property
    def calibrated(self) -> bool:
        """Whether the combined scores were fitted to this project's own decisions."""
        present = [signal.name for signal in self._pipeline.signals]
        return self.ranker.is_calibrated(present) and not self._pipeline.adaptations

    def demotes(self, hidden: Hidden | None = None) -> bool:
        """What `demote_absent` comes to, for this code system and these finished documents."""
        if self.demote_absent != "auto":
            return self.demote_absent
        return self.index.system.shows_context and not self.index.signal(AbsentLabels).are_usual(
            hidden
        )

    def apart(self, trained: Sequence[Signal] | None = None) -> "Suggester":
        """One for background work, which remembers its own texts and by default runs no model."""
        if trained is None:
            trained = [
                signal for signal in self.trained if signal.training is not Training.RESERVED
            ]
        return self._like(Suggester(self.index, self.ranker, trained))

    def untrained(self) -> "Suggester":
        return self._like(Suggester(self.index))

    def _like(self, other: "Suggester") -> "Suggester":
        other.demote_absent = self.demote_absent
        return other

    def has_learned(self, language: str) -> bool:
        """If not, the version is left out: it would take that language's words for noise."""
        learned = self.ranker.parameters.languages or [self.index.language]
        return language in learned or not (self.trained or self.ranker.first)

    def has_learned_to_read(self, document: Document) -> bool:
        return self.has_learned(language_of(document, self.index.language))

    @cached_property
    def _untrained(self) -> "Suggester":
        """An adapted task is still raised, as it would be with no model."""
        return Suggester(self.index, trained=self._pipeline.adaptations)

    def _reading(self, document: Document) -> tuple["Suggester", Document]:
        """The one that gives a document's combined ranking, and the document with its language."""
        document = with_language(document, self.index.language)
        return self if self.has_learned_to_read(document) else self._like(self._untrained), document

    def _words(self, document: Document) -> States:
        suggester, document = self._reading(document)
        return suggester._pipeline.read_words(document)

    def prepare(self, document: Document) -> None:
        """Work out what depends on the text alone. Call it ahead of the curator."""
        suggester, document = self._reading(document)
        suggester._pipeline.encode([document])

    def expect(self, document: Document) -> None:
        """Do ahead most of what finishing an open document, with its present labels, would take."""
        self.index.signal(Phrases).expect(document)

    def model(self, engine: str) -> Model:
        return self._models[engine].model

    def load_engines(self) -> list[Model]:
        """Models that the combined engine does not run would otherwise load when first asked."""
        return list(map(self.model, self._models))

    def warm_up(self) -> None:
        """Build what the first suggestion would, also after a correction."""
        text = Document("", "No earlier text of any kind was found.")
        self.suggest([text], Request(1))
        self.index.signal(Phrases).learned(self.index.visible()).corpus.indexes.build()

    def forget(self) -> None:
        """Drop the texts that are remembered, as after a deletion."""
        self._pipeline.forget()
        vars(self).pop("_untrained", None)
        for kind in signals.trained(Training.NONE):
            self.index.signal(kind).forget()

    def explain(self, document: Document, concept: str) -> Evidence:
        """What a document's own words say of any concept, suggested or not."""
        return gather(_mentions(document, self._words(document), concept))

    def mentions(self, document: Document, concept: str) -> list[Mention]:
        """Every one, best first."""
        return list(_mentions(document, self._words(document), concept))

    def suggest(
        self, documents: Sequence[Document], request: Request, hidden: Hidden | None = None
    ) -> list[list[Suggestion]]:
        """Each document's best offered concepts that are neither known nor rejected."""
        if request.engine not in self.engines:
            every = engine_titles()
            raise UserError(
                f"The project has no trained {request.engine} model. Run `lmtc-assist train`."
                if request.engine in every
                else f"Unknown engine {request.engine!r}. The engines are: {', '.join(every)}."
            )
        batches = (documents[n : n + _BATCH] for n in range(0, len(documents), _BATCH))
        rank = self._by_language if request.engine == COMBINED else self._alone
        return [found for batch in batches for found in rank(batch, request, hidden)]

    def _alone(
        self, documents: Sequence[Document], request: Request, hidden: Hidden | None
    ) -> Iterator[list[Suggestion]]:
        model = self.model(request.engine)
        barred = [replace(d, rejected=(*d.rejected, *self.index.never)) for d in documents]
        rankings = model.rank(barred, request.top, request.among, request.ancestors)
        read = self._pipeline.read(documents, hidden=hidden) if request.evidence else []
        for n, (document, ranked) in enumerate(zip(documents, rankings, strict=True)):
            yield self._present(document, ranked, request, read[n][0] if read else {})

    def _by_language(
        self, documents: Sequence[Document], request: Request, hidden: Hidden | None
    ) -> Iterator[list[Suggestion]]:
        read = list(map(self._reading, documents))
        lists = {
            suggester: suggester._combined([d for s, d in read if s is suggester], request, hidden)
            for suggester in {suggester for suggester, _ in read}
        }
        return (next(lists[suggester]) for suggester, _ in read)

    def _combined(
        self, documents: Sequence[Document], request: Request, hidden: Hidden | None
    ) -> Iterator[list[Suggestion]]:
        read = self._pipeline.read(documents, request.top, request.among, hidden)
        demotes = self.demotes(hidden)
        for document, ranked in zip(documents, self._pipeline.rank(read), strict=True):
            (states, scores, unstated), origins = ranked, {}
            if self.ranker.parameters.mixing:
                likely = sorted(scores, key=scores.__getitem__, reverse=True)[:_COMPARED]
                mentions = partial(_mentions, document, states)
                origins = self._stated.prefer(document, scores, likely, mentions)
            scores = {c: score for c, score in scores.items() if c not in self.index.never}
            demoted = _demote(document, scores, request, states) if demotes else []
            listed = dict(self._best(document, scores, request))
            listed |= {concept: scores[concept] for concept in demoted[: request.demoted]}
            best = [_with_path(concept, score, states) for concept, score in listed.items()]
            found = self._present(
                document, best, request, states, unstated - origins.keys(), origins
            )
            yield [replace(own, demoted=True) if own.id in demoted else own for own in found]

    def _best(
        self, document: Document, scores: dict[str, float], request: Request
    ) -> list[tuple[str, float]]:
        if request.ancestors:
            scores = self._with_ancestors({**scores, **dict.fromkeys(document.known, 1.0)})
        decided = {*document.known, *document.rejected}
        allowed = scores.keys() if request.among is None else scores.keys() & request.among
        allowed = allowed - decided - self.index.never
        best = sorted(sorted(allowed), key=scores.__getitem__, reverse=True)
        return [(concept, scores[concept]) for concept in best[: request.top]]

    def _with_ancestors(self, scores: dict[str, float]) -> dict[str, float]:
        """A concept is in the gold unless neither it nor anything below it is assigned."""
        taxonomy = self.index.taxonomy
        absent: dict[str, float] = {}
        for concept in scores.keys() & self.index.row.keys():
            for member in (concept, *taxonomy.ancestors(concept)):
                absent[member] = absent.get(member, 1.0) * (1 - scores[concept])
        return {c: 1 - chance for c, chance in absent.items() if taxonomy[c].offered}

    def _present(
        self,
        document: Document,
        ranked: Sequence[Scored],
        request: Request,
        states: States,
        unstated: Collection[str] = (),
        origins: Mapping[str, str] = {},
    ) -> list[Suggestion]:
        """`origins` names the concept from which any took its score, and so its evidence."""
        taxonomy, brief = self.index.taxonomy, request.evidence == "brief"
        through = {a for c in document.known if c in taxonomy for a in (c, *taxonomy.ancestors(c))}
        return [
            Suggestion(
                scored.id,
                taxonomy[scored.id].label,
                float(f"{scored.score:.6g}"),
                scored.path or taxonomy.path(scored.id, through),
                scored.steps,
                _evidence(document, states, scored.id, origins.get(scored.id), brief)
                if request.evidence
                else None,
                self.index.seen(scored.id),
                scored.id in unstated,
            )
            for scored in ranked
        ]


def _mentions(
    document: Document, states: States, concept: str, brief: bool = False
) -> Iterator[Mention]:
    lists = mention_lists(states, concept, brief)
    removed = [m for m in document.wrong_marks if m.concept == concept and not m.suggested]
    return combine(lists, removed)


def _evidence(
    document: Document, states: States, concept: str, origin: str | None, brief: bool
) -> Evidence:
    similar: tuple[tuple[str, float], ...] = ()
    for signal, state in states.items():
        similar += tuple(signal.similar(state, concept))
    mentions, similar = _mentions(document, states, concept, brief), similar[:_MOST_SIMILAR]
    if origin:
        taken = (m._replace(concept=concept) for m in _mentions(document, states, origin, brief))
        mentions = combine([mentions, (m for m in taken if m.whole)], ())
    return Evidence(tuple(islice(mentions, 1)), similar) if brief else gather(mentions, similar)


def _with_path(concept: str, score: float, states: States) -> Scored:
    for signal, state in states.items():
        if predicted := signal.path(state, concept):
            return replace(predicted, score=score)
    return Scored(concept, score)


def _demote(
    document: Document, scores: dict[str, float], request: Request, states: States
) -> list[str]:
    """Returns those that it lowered. Evidence takes time, so it stops where a list is full."""
    room, decided = _COMPARED, {*document.known, *document.rejected}
    absent, last, unmarked = [], 1.0, replace(document, wrong_marks=())
    denied = {concept for signal, state in states.items() for concept in signal.absent(state)}
    for concept in sorted(scores, key=scores.__getitem__, reverse=True):
        is_asked = concept not in decided and (request.among is None or concept in request.among)
        if is_asked and (room or concept in denied):
            # Affirmed mentions come first. Removing a denied one affirms nothing.
            every = (_mentions(own, states, concept) for own in (document, unmarked))
            if (first := next(chain.from_iterable(every), None)) and first.absent:
                absent.append(concept)
            elif room:
                room, last = room - 1, scores[concept]
    for concept in absent:
        scores[concept] *= min(_ABSENT, last)
    return absent
