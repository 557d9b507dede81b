"""A trained TAMLEC: rank with it, save it and load it."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict
from heapq import nlargest
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError
from lmtc_assist.models.base import Scored
from lmtc_assist.models.runtime import pick_device, write_tensors
from lmtc_assist.models.settings import from_table
from lmtc_assist.models.tamlec.beam import Beam, Hypothesis, Known, Tally
from lmtc_assist.models.tamlec.lexicon import ExampleVectors, Lexicon, Names, from_arrays, to_arrays
from lmtc_assist.models.tamlec.network import Generator, Network
from lmtc_assist.models.tamlec.predictor import Predictor
from lmtc_assist.models.tamlec.settings import Settings
from lmtc_assist.models.tamlec.space import LabelSpace
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text import Tfidf

_FORMAT = 1
_BATCHES = {"bag": 128, "tokens": 16}
_FLOOR = 0.03
"""Divided by the number of results wanted, the least likely path that a first search follows."""


class Tamlec(Predictor):
    def rank(
        self,
        documents: Sequence[Document],
        top: int,
        among: Collection[str] | None = None,
        ancestors: bool = False,
        least: float = 0,
    ) -> list[list[Scored]]:
        """See `Model.rank`. A score is the summed probability of a concept's paths, up to 1."""
        taxonomy = self.space.taxonomy
        listed = allowed = None
        floors = [_FLOOR / max(top, 1), _FLOOR / max(top, 1) / 100, 0]
        if among is not None:
            listed = {c for c in among if c in taxonomy and taxonomy[c].offered}
            allowed, floors = self.space.leads_to(listed), [0]
        floors = [least] if least else floors
        self.network.eval()
        ranked: list[list[Scored]] = []
        size = _BATCHES[self.settings.reader]
        with torch.inference_mode():
            for start in range(0, len(documents), size):
                batch = documents[start : start + size]
                reading = self.read(self.lexicon.read(batch, self.settings))
                short = {n: Known(document.known, self.space) for n, document in enumerate(batch)}
                lists: dict[int, list[Scored]] = {}
                for floor in floors:
                    wanted = top + max(len(batch[n].known) + len(batch[n].rejected) for n in short)
                    beam = Beam(self.settings.beam_width, wanted, floor, allowed, ancestors)
                    for n, tally in beam.search(self, reading, short).items():
                        if ancestors:
                            self._raise_ancestors(tally)
                        lists[n] = self._best(tally, batch[n], top, listed)
                    if not (short := {n: short[n] for n in short if len(lists[n]) < top}):
                        break
                ranked.extend(lists[n] for n in range(len(batch)))
        return ranked

    def _raise_ancestors(self, tally: Tally) -> None:
        """A concept applies if one below it does, even by a path that passed elsewhere."""
        taxonomy = self.space.taxonomy
        for concept, total in sorted(tally.total.items(), key=lambda item: -item[1]):
            waiting = list(taxonomy[concept].parents)
            while waiting:
                if tally.total.get(parent := waiting.pop(), -1) < total:
                    tally.total[parent] = total
                    waiting.extend(taxonomy[parent].parents)

    def _best(
        self, tally: Tally, document: Document, top: int, listed: set[str] | None
    ) -> list[Scored]:
        taxonomy = self.space.taxonomy
        decided = {*document.known, *document.rejected}
        # No path ends above the tasks, but an assignable root must still be scored.
        totals = dict.fromkeys(sorted(self.space.above), 0.0) | tally.total
        concepts = (
            concept
            for concept in totals
            if concept not in decided
            and (taxonomy[concept].offered if listed is None else concept in listed)
        )
        return [
            self._scored(concept, min(totals[concept], 1.0), tally.best.get(concept))
            for concept in nlargest(top, concepts, key=totals.__getitem__)
        ]

    def _scored(self, concept: str, score: float, best: Hypothesis | None) -> Scored:
        """Nodes above the path that was searched, such as a domain above its tasks, are certain."""
        path, steps = (best.path, best.steps) if best else ((concept,), (score,))
        head = self.space.taxonomy.path(path[0])[:-1]
        return Scored(concept, score, head + path, (1.0,) * len(head) + steps)

    def save(self, folder: Path) -> None:
        generators: list[Any] = list(self.network.generators)
        arrays = {
            "idf.ids": self.lexicon.idf.ids.astype("int64"),
            "idf.idf": self.lexicon.idf.idf,
            "vocabulary": self.lexicon.vocabulary,
            "checksums": self.names.checksums,
            **to_arrays("names", self.names.vectors),
        }
        for number, generator in enumerate(generators):
            if generator.examples is not None:
                arrays.update(to_arrays(f"examples.{number}", generator.examples.sums))
        write_tensors(folder / "weights.safetensors", self.network.state_dict())
        write_tensors(
            folder / "terms.safetensors", {name: torch.tensor(a) for name, a in arrays.items()}
        )
        description = {
            "format": _FORMAT,
            "settings": asdict(self.settings),
            "language": self.lexicon.language,
            "task_level": self.space.level,
            "concepts": self.network.concepts,
            "generators": [
                {"root": g.root, "concepts": g.concepts, "settled": g.settled} for g in generators
            ],
        }
        tasks = {g.root: {"state": g.state, "documents": g.documents} for g in generators}
        (folder / "model.json").write_text(json.dumps(description), encoding="utf-8")
        (folder / "tasks.json").write_text(json.dumps(tasks), encoding="utf-8")


def load(folder: Path, taxonomy: Taxonomy, device: str | torch.device = "cpu") -> Tamlec:
    """Load a model for a taxonomy, which may be later than the one that it was trained on."""
    try:
        description = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        if description["format"] != _FORMAT:
            raise InputError(str(folder), "another version of the program saved this model")
        tasks = json.loads((folder / "tasks.json").read_text(encoding="utf-8"))
        arrays = {name: a.numpy() for name, a in load_file(folder / "terms.safetensors").items()}
        weights = load_file(folder / "weights.safetensors")
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(str(folder), "this TAMLEC model is missing or damaged") from error
    settings = from_table(Settings, description["settings"])
    idf = Tfidf.from_arrays({"ids": arrays["idf.ids"], "idf": arrays["idf.idf"]})
    lexicon = Lexicon(description["language"], idf, arrays["vocabulary"])
    names = Names(arrays["checksums"], from_arrays("names", arrays)).updated(taxonomy, lexicon)
    network = Network(settings, len(lexicon.vocabulary), description["concepts"])
    for number, entry in enumerate(description["generators"]):
        generator = Generator(settings, entry["root"], entry["concepts"])
        generator.settled = entry["settled"]
        generator.state = tasks[generator.root]["state"]
        generator.documents = tasks[generator.root]["documents"]
        if generator.state == "adapted":
            generator.examples = ExampleVectors(from_arrays(f"examples.{number}", arrays))
        network.generators.append(generator)
    network.load_state_dict(weights)
    space = LabelSpace(taxonomy, description["task_level"])
    return Tamlec(space, settings, lexicon, names, network.to(pick_device(str(device))))
