"""Read the rankers that earlier releases saved. A version's folder is never rewritten."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from lmtc_assist.suggest.ranking.parameters import Parameters, weights
from lmtc_assist.suggest.ranking.ranker import Ranker, owned
from lmtc_assist.suggest.ranking.trees import Trees

_MIXED = {"meta-lmtc": 0.25, "tamlec": 0.2}


def from_format_1(about: dict[str, Any] | None, folder: Path, upgraded: int) -> Ranker:
    """0.2.0 kept its weights in the program, and saved nothing for a ranker with no trees.

    Phrases count only as far as they were learned after the project was `upgraded`, which is a
    revision. Until then the version ranks as it did.
    """
    fixed = replace(Parameters(**(weights(2) | weights(1))), mixing={}, revision=upgraded)
    if about is None:
        if folder.exists() and not (folder / "fixed-weights").exists():
            raise FileNotFoundError(folder)
        return Ranker(("names", "phrases", "neighbours", *_MIXED), replace(fixed, mixed=_MIXED))
    parts = about["parts"]
    second = Trees.load(folder / "second.txt") if "second.txt" in parts else None
    mixed = {name: share for name, share in _MIXED.items() if name not in about["judged"]}
    signals = (
        *("names", "phrases", "neighbours", "cooccurrence", "relatives"),
        *(name for name in ("linear", "semantic") if name in parts),
        *(name for name in _MIXED if name in mixed or (second and owned(second.used, name))),
    )
    thorough, learned = about.get("thorough", True), about.get("learned", ())
    if "learned" not in about and "linear" in parts:
        learned = json.loads((folder / "linear" / "concepts.json").read_bytes())
    parameters = replace(fixed, mixed=mixed, depth=about["depth"], thorough=thorough)
    return Ranker(signals, parameters, Trees.load(folder / "first.txt"), second, frozenset(learned))
