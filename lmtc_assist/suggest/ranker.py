"""The trained ranking: gradient-boosted trees that turn every signal into one probability.

The first trees correct the prior from the signals that can be cross-fitted. The second correct
the first from the neural models, which are trained once and so are judged on fewer documents.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from lmtc_assist.errors import InputError, ModelUnavailableError
from lmtc_assist.suggest import blend, opinions
from lmtc_assist.suggest.boosting import Features, Trees
from lmtc_assist.suggest.candidates import Case, Shortlist, shortlist
from lmtc_assist.suggest.features import CONTEXT, describe
from lmtc_assist.suggest.linear import LinearTree
from lmtc_assist.suggest.opinions import Opinions
from lmtc_assist.suggest.semantic import Semantic
from lmtc_assist.suggest.signals import Signals
from lmtc_assist.taxonomy import Taxonomy

_FORMAT = 1
_LEAST = 1e-7


@dataclass(frozen=True)
class Ranker:
    signals: Signals
    depth: int
    """How many candidates to weigh at least."""
    first: Trees
    second: Trees | None = None
    judged: tuple[str, ...] = ()
    """The neural models that count only through `second`. Others are mixed in by fixed weights."""
    thorough: bool = True
    """As for a `Case`."""
    learned: frozenset[str] = frozenset()
    """The concepts that had an example when it was trained. Empty if that was not recorded."""

    def heeds(self, model: str) -> bool:
        """Whether a neural model has any weight."""
        used = self.second.used if self.second else frozenset()
        return model not in self.judged or not used.isdisjoint(opinion_features(model))

    def score(
        self, cases: Sequence[Case], heard: Sequence[Opinions], top: int, among: Sequence[int] = ()
    ) -> list[dict[str, float]]:
        """Each candidate's probability, given the decisions on its case's document."""
        lists = {}
        for n, (case, said) in enumerate(zip(cases, heard, strict=True)):
            also = opinions.proposed(said, case.knowledge.index.row)
            if len(
                (found := shortlist(case, case.document, max(self.depth, top), also, among)).rows
            ):
                lists[n] = found
        scores: list[dict[str, float]] = [{} for _ in cases]
        if lists:
            with_context = not self.first.used.isdisjoint(CONTEXT)
            features = describe([cases[n] for n in lists], list(lists.values()), with_context)
            lengths = [len(found.rows) for found in lists.values()]
            added = np.split(
                self.first.predict(features, lengths), np.cumsum(lengths[:-1], dtype=int)
            )
            for (n, found), own in zip(lists.items(), added, strict=True):
                scores[n] = self._finish(cases[n], found, heard[n], own)
        return scores

    def _finish(
        self, case: Case, found: Shortlist, said: Opinions, added: NDArray
    ) -> dict[str, float]:
        concepts = list(map(case.knowledge.index.ids.__getitem__, found.rows.tolist()))
        start = starting_odds(found)
        odds = start + added
        heeded = set(filter(self.heeds, self.judged))
        if self.second is not None and said.keys() >= heeded:
            heard = {name: opinions.scores_of(said[name], concepts) for name in heeded}
            features = second_features(odds, found.frequency, found.known.sum(), heard)
            odds += self.second.predict([features], [len(concepts)])
        if self.learned:
            # The trees never met a concept whose examples all came after the training, and would
            # hide it until the next one.
            newcomer = np.array([c not in self.learned for c in concepts]) & (found.frequency > 0)
            odds = np.where(newcomer, np.maximum(odds, start), odds)
        untried = {name: found for name, found in said.items() if name not in self.judged}
        return dict(
            zip(concepts, opinions.mix(expit(odds), untried, concepts).tolist(), strict=True)
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        parts = {"linear": self.signals.linear, "semantic": self.signals.semantic}
        present = {
            name: part
            for name, part in (parts | {"first.txt": self.first, "second.txt": self.second}).items()
            if part is not None
        }
        for name, part in present.items():
            part.save(folder / name)
        about = {"format": _FORMAT, "depth": self.depth, "judged": self.judged, "parts": [*present]}
        about |= {"thorough": self.thorough, "learned": sorted(self.learned)}
        (folder / "model.json").write_text(json.dumps(about, indent=1), encoding="utf-8")


def load(folder: Path, taxonomy: Taxonomy, note: Callable[[str], None]) -> Ranker:
    """A saved ranker, for any release of its taxonomy. `note` hears of a signal left out."""
    linear = semantic = None
    try:
        about = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        if about["format"] != _FORMAT:
            raise InputError(str(folder), "another version of lmtc-assist saved this ranker")
        if "linear" in about["parts"]:
            linear = LinearTree.load(folder / "linear")
        try:
            if "semantic" in about["parts"]:
                semantic = Semantic.load(folder / "semantic", taxonomy)
        except ModelUnavailableError as error:
            note(f"{error} The other signals carry on without it.")
        first = Trees.load(folder / "first.txt")
        second = Trees.load(folder / "second.txt") if "second.txt" in about["parts"] else None
        signals = Signals(taxonomy, linear, semantic)
        judged, thorough = tuple(about["judged"]), about.get("thorough", True)
        learned = frozenset(about.get("learned", linear.concepts if linear else ()))
        return Ranker(signals, about["depth"], first, second, judged, thorough, learned)
    except (OSError, EOFError, ValueError, KeyError, RuntimeError, BadZipFile) as error:
        raise InputError(str(folder), "the ranker is missing or damaged") from error


def log_odds(scores: NDArray) -> NDArray[np.float64]:
    return logit(scores.astype(float).clip(_LEAST, 1 - 1e-3))


def starting_odds(found: Shortlist) -> NDArray[np.float64]:
    return log_odds(found.prior) - blend.REJECTION_WEIGHT * found.voted[:, 2]


def second_features(
    odds: NDArray, frequency: NDArray, known: NDArray | float, heard: dict[str, NDArray]
) -> Features:
    features: Features = {"first": odds, "frequency": frequency, "known": known}
    for name, scores in heard.items():
        own = np.where(scores > 0, log_odds(scores), np.nan)
        features.update(zip(opinion_features(name), (own, own - odds), strict=True))
    return features


def opinion_features(model: str) -> tuple[str, str]:
    return model, f"{model}_dissent"
