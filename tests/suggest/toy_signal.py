"""A whole signal, written as docs/architecture.md says."""

import json

import numpy as np

from lmtc_assist.suggest.evidence import Mention
from lmtc_assist.suggest.signals import Signal, Training
from lmtc_assist.suggest.signals.base import Candidates


class Mirror(Signal):
    """Finds a concept's id written backwards, inside any word."""

    name = "mirror"
    title = "The mirror"
    weight = 0.5

    def encode(self, texts):
        return [(t, {c: t.normal.find(c[::-1]) for c in self.index.ids}) for t in texts]

    def candidates(self, state, query):
        return Candidates(self.index.rows(c for c, place in state[1].items() if place >= 0))

    def features(self, state, query, rows):
        return {self.name: np.array([state[1][self.index.ids[row]] >= 0 for row in rows], float)}

    def mentions(self, state, concept, brief=False):
        text, places = state
        if (start := places[concept]) >= 0:
            span = text.span(start, start + len(concept))
            yield Mention((span,), concept, self.name, (), span, concept)


class TrainedMirror(Mirror):
    """The same, but only from a training on."""

    weight = 0
    training = Training.BY_FOLD

    @classmethod
    def fit(cls, data):
        return cls(data.index)

    def save(self, folder):
        (folder / "mirror.json").write_text("{}")

    @classmethod
    def load(cls, folder, index, device):
        assert json.loads((folder / "mirror.json").read_text()) == {}
        return cls(index)
