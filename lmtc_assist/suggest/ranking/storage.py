"""Save a ranker with every weight and feature name that its scores depend on, and load it."""

import json
from dataclasses import asdict
from pathlib import Path

from lmtc_assist.errors import InputError
from lmtc_assist.suggest.ranking import migrations
from lmtc_assist.suggest.ranking.parameters import Parameters
from lmtc_assist.suggest.ranking.ranker import Ranker
from lmtc_assist.suggest.ranking.trees import Trees

_FORMAT = 2
_ABOUT = "model.json"


def save(ranker: Ranker, folder: Path) -> None:
    stages = {"first": ranker.first, "second": ranker.second}
    features = {}
    for stage, trees in stages.items():
        if trees is not None:
            trees.save(folder / f"{stage}.txt")
            features[stage] = sorted(trees.used)
    about = {
        "format": _FORMAT,
        "signals": ranker.signals,
        "parameters": asdict(ranker.parameters),
        "features": features,
        "learned": sorted(ranker.learned),
        "regression": dict(ranker.regression),
    }
    (folder / _ABOUT).write_text(json.dumps(about, indent=1), encoding="utf-8")


def load(folder: Path, upgraded: int) -> Ranker:
    file = folder / _ABOUT
    about = json.loads(file.read_bytes()) if file.exists() else None
    if about is None or about["format"] == 1:
        return migrations.from_format_1(about, folder, upgraded)
    if about["format"] != _FORMAT:
        raise InputError(str(folder), "a newer version of lmtc-assist saved this ranker")
    trees = {stage: Trees.load(folder / f"{stage}.txt") for stage in about["features"]}
    parameters, learned = Parameters(**about["parameters"]), frozenset(about["learned"])
    signals, regression = tuple(about["signals"]), about.get("regression", {})
    return Ranker(signals, parameters, **trees, learned=learned, regression=regression)
