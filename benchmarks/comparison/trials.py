"""Train and score one system after another, and keep the results in a work folder."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from benchmarks.comparison.annif_side import BACKENDS, Annif, find_annif
from benchmarks.comparison.product_side import UNTRAINED
from benchmarks.comparison.systems import Setting, Side
from lmtc_assist.errors import UserError
from lmtc_assist.evaluation.metrics import mean_scores
from lmtc_assist.formats import read_taxonomy, write_documents
from lmtc_assist.jobs import recipes
from lmtc_assist.threads import usable_cores
from training.samples import corpus_parser, existing, positive, read_labelled, sample

_COMPARABLE = ("taxonomy", "train", "test", "test_size", "language", "k", "top", "seed")


def trial_parser(description: str | None, systems: Iterable[str]) -> argparse.ArgumentParser:
    parser = corpus_parser(description)
    add = parser.add_argument
    add("--test", type=existing, required=True, metavar="FILE")
    add("--work", type=Path, required=True, metavar="DIR", help="keeps models and results")
    add(
        "--systems",
        nargs="+",
        default=list(systems),
        help=f"{', '.join(BACKENDS)}, {UNTRAINED}, or recipes (default: %(default)s)",
    )
    add("--test-size", type=positive, metavar="N", help="score a sample of the test documents")
    add("--top", type=positive, default=10, help="suggestions for each document; MAP's depth")
    add("--cores", type=positive, default=usable_cores(), help="processes on each side")
    add("--no-training", action="store_true", help="suggest again with the models in --work")
    add("--annif", default=os.environ.get("LMTC_ANNIF"), help="default: $LMTC_ANNIF")
    add("--mllm-documents", type=positive, default=3_000, metavar="N", help="MLLM's most")
    return parser


class Trials:
    """`results.json` gains a row as each system ends, and keeps those of earlier runs."""

    def __init__(self, options: argparse.Namespace, comparable: Iterable[str] = ()) -> None:
        # A mistyped system must show now, and not after the others have run for an hour.
        for system in set(options.systems) - {UNTRAINED, *BACKENDS}:
            recipes.load(system)
        program = find_annif(options.annif) if BACKENDS.keys() & options.systems else None
        self.folder: Path = options.work.resolve()
        self.failed = False
        self._k, self._training = options.k, not options.no_training
        chosen = {name: getattr(options, name) for name in (*_COMPARABLE, *comparable)}
        self._saved = _open_results(self.folder, json.loads(json.dumps(chosen, default=str)))
        taxonomy = read_taxonomy(options.taxonomy, options.language)[0]
        self.train = read_labelled(options.train, taxonomy)
        test = sample(read_labelled(options.test, taxonomy), options.test_size, options.seed)
        self.setting = Setting(
            options.taxonomy,
            taxonomy,
            options.language,
            test,
            max(options.top, options.k),
            options.cores,
            options.seed,
        )
        self._save()
        (self.folder / "suggestions").mkdir(exist_ok=True)
        with (self.folder / "gold.jsonl").open("wb") as stream:
            write_documents(test, stream, "jsonl")
        self.annif = program and Annif(
            program, self.folder / "annif", self.setting, options.mllm_documents
        )

    @property
    def rows(self) -> Mapping[str, Mapping[str, Any]]:
        return self._saved["results"]

    def run(self, side: Side, system: str, key: str, /, **about: object) -> None:
        """A system that fails gets a row that says so, and the next one still runs."""
        if not self._training and "train_seconds" not in self.rows.get(key, {}):
            raise UserError(f"{key} has not been trained in {self.folder}.")
        trained = {} if self._training else self.rows[key]
        row = self._saved["results"][key] = {**trained, **about, "cores": self.setting.cores}
        try:
            if self._training:
                print(f"{key}: training", file=sys.stderr)
                row.update(_train(side, system))
            print(f"{key}: suggesting", file=sys.stderr)
            row.update(self._suggest(side, system, self.folder / "suggestions" / f"{key}.jsonl"))
        except (UserError, OSError) as error:
            self.failed, row["error"] = True, str(error)
        print(f"{key}: {json.dumps(row)}", file=sys.stderr)
        self._save()

    def _suggest(self, side: Side, system: str, output: Path) -> dict[str, Any]:
        cost, test = side.suggest(system, output), self.setting.test
        records = map(json.loads, output.read_bytes().splitlines())
        ranked = {record["id"]: [s["id"] for s in record["suggestions"]] for record in records}
        rankings = (ranked.get(document.id, []) for document in test)
        scores = mean_scores(rankings, (document.accepted for document in test), self._k)
        return {
            **{name: round(100 * scores[name], 2) for name in ("RP", "nDCG", "MAP")},
            "test_documents": len(test),
            "suggest_seconds": round(cost.seconds, 2),
            "documents_per_second": round(len(test) / cost.seconds, 2),
            "suggest_memory": cost.memory,
        }

    def _save(self) -> None:
        draft = self.folder / "results.tmp"
        draft.write_text(json.dumps(self._saved, indent=2), encoding="utf-8")
        draft.replace(self.folder / "results.json")


def _train(side: Side, system: str) -> dict[str, Any]:
    training = side.train(system)
    learning = training.add + training.train
    return {
        "documents": training.documents,
        "taxonomy_seconds": round(training.taxonomy.seconds, 2),
        "train_seconds": round(training.train.seconds, 2),
        "add_and_train_seconds": round(learning.seconds, 2),
        "train_memory": learning.memory,
    }


def _open_results(folder: Path, options: dict[str, Any]) -> dict[str, Any]:
    if (path := folder / "results.json").exists():
        saved = json.loads(path.read_text(encoding="utf-8"))
        if other := [name for name in options if saved["options"].get(name) != options[name]]:
            flags = ", ".join(f"--{name.replace('_', '-')}" for name in other)
            raise UserError(f"{path} was made with another {flags}. Give another --work.")
        return saved
    if folder.exists() and any(folder.iterdir()):  # A run replaces files and projects in it.
        raise UserError(f"{folder} holds other files. Give a new folder as --work.")
    folder.mkdir(parents=True, exist_ok=True)
    return {"options": options, "results": {}}
