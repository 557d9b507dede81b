"""When a training may update the last version, instead of making every part anew.

A few more documents change what the signals know, but not how far to trust each. So an update
keeps the ranker's trees and its choice of signals, and trains only what those trees read.
"""

from collections.abc import Mapping
from typing import Any

from lmtc_assist import __version__
from lmtc_assist.jobs.folder import Order

_MOST_CHANGED = 0.1
"""The share of the documents that may be new or corrected since the last full training."""
_FEWEST_FOR_A_MODEL = 0.03
"""A smaller share is left to the linear tree and the signals that learn at once."""


def last_full(manifest: Mapping[str, Any]) -> Mapping[str, Any]:
    """The snapshot of the training that made a version's trees."""
    return manifest.get("updates") or manifest["snapshot"]


def retrains_models(manifest: Mapping[str, Any], changed: int) -> bool:
    """Whether an update trains the neural models that have a weight, or keeps them too."""
    return changed >= _FEWEST_FOR_A_MODEL * last_full(manifest)["documents"]


def can_update(
    manifest: Mapping[str, Any], order: Order, release: int, task_level: int, changed: int
) -> bool:
    """`changed` counts the documents that were decided on since the version's `last_full`."""
    then = last_full(manifest)
    return (
        not (order.full or order.only or manifest["only"])
        and "updates" in manifest
        and manifest["program"] == __version__
        and (manifest["settings"], manifest["seed"]) == (order.settings, order.seed)
        and (then["release"], then["task_level"]) == (release, task_level)
        and bool(manifest["metrics"]["cross_validated"])
        and 0 < changed <= _MOST_CHANGED * then["documents"]
    )
