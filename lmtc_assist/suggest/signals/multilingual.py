"""What a text has in common with labels and finished documents in other languages.

It runs only where the taxonomy lacks the language of the text, or a language of the finished
documents, and only if the multilingual encoder is on this machine.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.suggest.arrays import Features, Rows, best, highest
from lmtc_assist.suggest.embedded_corpus import Embedded, EmbeddedCorpus, opening
from lmtc_assist.suggest.embeddings import Vectors
from lmtc_assist.suggest.evidence import Mention, mention_of
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.query import SIGNAL_QUOTA, Query, Shortlist
from lmtc_assist.suggest.signals.base import Candidates, Signal
from lmtc_assist.suggest.signals.neighbours import Neighbour
from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.key_phrases import KeyPhrase, key_phrases

COSINES = ("multilingual_title", "multilingual_opening")
_LEAST_COSINE = 0.6
"""A key phrase that is no nearer to any label translates none."""
_RIVALRY = 25
"""How fast a label loses a key phrase to a nearer one."""
_LABELS_A_PHRASE = 6
_SHOWN = 0.4
_NEIGHBOURS = 20


@dataclass(frozen=True)
class State:
    text: AnalyzedText
    embedded: Embedded | None = None
    """None where the signal does not run."""
    vectors: Vectors = field(default_factory=lambda: np.empty(0, np.float32))
    """Of the title and of the opening."""
    closest: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    translations: dict[int, tuple[float, KeyPhrase]] = field(default_factory=dict)
    """By row, how well one of the text's key phrases translates the concept's label."""
    neighbours: list[Neighbour] | None = None
    """Once it is conditioned."""


def needs_encoder(index: CorpusIndex, language: str) -> bool:
    return not all(map(index.has_names, (language, *index.other_languages(language))))


class Multilingual(Signal[State]):
    name = "multilingual"
    title = "The multilingual encoder"
    blended = True
    rising = (*COSINES, "multilingual_phrase", "multilingual_vote", "multilingual_vote_all")

    def encode(self, texts: Sequence[AnalyzedText]) -> list[State]:
        corpus = [self._corpus(text.language) for text in texts]
        some = [text for text, embedded in zip(texts, corpus, strict=True) if embedded]
        states = iter(self._encode(some, next(filter(None, corpus))) if some else ())
        return [next(states) if own else State(t) for t, own in zip(texts, corpus, strict=True)]

    def is_stale(self, state: State) -> bool:
        now, then = self._corpus(state.text.language), state.embedded
        return (now and now.embeddings) is not (then and then.embeddings)

    def condition(self, states: Sequence[State], queries: Sequence[Query]) -> list[State]:
        return [
            replace(state, neighbours=self._neighbours(state, query))
            if state.embedded and state.neighbours is None
            else state
            for state, query in zip(states, queries, strict=True)
        ]

    def candidates(self, state: State, query: Query) -> Candidates:
        if not state.embedded:
            return Candidates()
        voted = self.index.rows(c for own in state.neighbours or () for c in own.document.accepted)
        pooled = np.concatenate([state.closest, voted, np.fromiter(state.translations, np.intp)])
        return Candidates(state.closest[:SIGNAL_QUOTA], pooled)

    def features(self, state: State, query: Query, rows: Rows) -> Features:
        """`multilingual_vote` is of the similar documents in other languages alone."""
        if not (embedded := state.embedded):
            return {}
        at = embedded.rows.searchsorted(rows).clip(max=len(embedded.rows) - 1)
        cosines = state.vectors @ embedded.labels[at].T * (embedded.rows[at] == rows)
        features: Features = dict(zip(COSINES, cosines, strict=True))
        if not self.index.has_names(state.text.language):
            found = (state.translations.get(row, (0.0,))[0] for row in rows.tolist())
            features["multilingual_phrase"] = np.fromiter(found, np.float32, len(rows))
        others = [n for n in state.neighbours or () if n.document.language != state.text.language]
        return features | {
            "multilingual_vote": self.vote(others, query.parameters.multilingual, rows)
        }

    def tree_features(
        self, state: State, query: Query, found: Shortlist, wanted: Collection[str]
    ) -> Features:
        if not state.embedded:
            return {}
        gaps: Features = {f"{name}_gap": found[name] - found[name].max() for name in COSINES}
        vote = self.vote(state.neighbours or [], query.parameters.multilingual, found.rows)
        return gaps | {"multilingual_vote_all": vote}

    def mentions(self, state: State, concept: str, brief: bool = False) -> Iterable[Mention]:
        score, phrase = state.translations.get(self.index.row.get(concept, -1), (0, None))
        if phrase is None or score < _SHOWN:
            return ()
        found = mention_of(state.text, phrase.tokens, concept, self.name, 0.6 * score, brief)
        return [found._replace(term=self.index.taxonomy[concept].label, whole=False)]

    def similar(self, state: State, concept: str) -> list[tuple[str, float]]:
        others = (n for n in state.neighbours or () if n.document.language != state.text.language)
        near = (n for n in others if n.similarity >= _LEAST_COSINE)
        return [(d.id, similarity) for d, similarity in near if concept in d.accepted]

    def _corpus(self, language: str) -> Embedded | None:
        wanted = needs_encoder(self.index, language)
        return self.index.signal(EmbeddedCorpus).current() if wanted else None

    def _encode(self, texts: Sequence[AnalyzedText], embedded: Embedded) -> list[State]:
        openings = [opening(text.title, text.text) for text in texts]
        titles = [" ".join(t.title.split()) or own for t, own in zip(texts, openings, strict=True)]
        phrases = [[] if self.index.has_names(t.language) else key_phrases(t) for t in texts]
        every = [*openings, *titles, *(phrase.words for own in phrases for phrase in own)]
        every = list(dict.fromkeys(every))
        vector = dict(zip(every, embedded.embeddings.embed(every), strict=True))
        states = []
        for text, title, whole, own in zip(texts, titles, openings, phrases, strict=True):
            vectors = np.array([vector[title], vector[whole], *(vector[p.words] for p in own)])
            cosines = vectors @ embedded.labels.T
            closest = embedded.rows[highest(cosines[0] + cosines[1], 4 * SIGNAL_QUOTA)]
            translations = _translations(own, cosines[2:], embedded.rows)
            states.append(State(text, embedded, vectors[:2], closest, translations))
        return states

    def _neighbours(self, state: State, query: Query) -> list[Neighbour]:
        if not (embedded := self._corpus(state.text.language)):
            return []
        cosines, hidden = embedded.vectors @ state.vectors[1], query.visible.hidden
        found: list[Neighbour] = []
        for at in np.argsort(-cosines, kind="stable").tolist():
            document = embedded.documents[at]
            if document.id != query.document.id and not (hidden and hidden(document)):
                found.append(Neighbour(document, cosines.item(at)))
                if len(found) == _NEIGHBOURS:
                    break
        return found

    def vote(
        self, neighbours: Sequence[Neighbour], given: Mapping[str, float], rows: Rows
    ) -> NDArray:
        """The weighted share that have each concept, as among neighbours of one language."""
        votes = np.zeros(len(self.index.ids), np.float32)
        closeness = np.array([given["sharpness"] * n.similarity for n in neighbours])
        abstaining = given["sharpness"] * given["abstaining_similarity"]
        weights = np.exp(closeness - np.logaddexp.reduce(closeness, initial=abstaining))
        for (document, _), weight in zip(neighbours, weights, strict=True):
            votes[self.index.rows(document.accepted)] += weight
        return votes[rows]


def _translations(
    phrases: Sequence[KeyPhrase], cosines: Vectors, rows: Rows
) -> dict[int, tuple[float, KeyPhrase]]:
    found: dict[int, tuple[float, KeyPhrase]] = {}
    for phrase, own in zip(phrases, cosines, strict=True):
        nearest = float(own.max())
        sure = (nearest - _LEAST_COSINE) / (1 - _LEAST_COSINE)
        for at in best(np.arange(len(own)), own, _LABELS_A_PHRASE).tolist() if sure > 0 else ():
            score = sure * float(np.exp(_RIVALRY * (own[at] - nearest)))
            if score > found.get(row := rows.item(at), (0,))[0]:
                found[row] = score, phrase
    return found
