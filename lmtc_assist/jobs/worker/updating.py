"""Decide whether this job is an update of its starting version, and what that keeps."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from lmtc_assist.errors import UserError
from lmtc_assist.jobs import checksums, trained_texts, updates
from lmtc_assist.jobs.folder import Order, read_json
from lmtc_assist.jobs.snapshot import Snapshot
from lmtc_assist.suggest.ranking import storage
from lmtc_assist.suggest.signals import neural_models
from lmtc_assist.suggest.training.trainer import fixed_ranker
from lmtc_assist.suggest.version import MANIFEST, RANKER, weighed_signals


def kept_models(data: Snapshot, base: Path) -> frozenset[str]:
    """The neural models that an update of `base` does not train again."""
    manifest = read_json(base / MANIFEST)
    trained = (
        weighed_signals(base) if updates.retrains_models(manifest, _changed(data, manifest)) else ()
    )
    return frozenset(neural_models()).difference(trained)


def note(kept: Collection[str]) -> str:
    models = [kind.title for name, kind in neural_models().items() if name in kept]
    parts = " and ".join(filter(None, [", ".join(models), "the ranker's trees"]))
    return f"Little has changed since the last full training, so this one kept {parts}."


def _changed(data: Snapshot, manifest: Mapping[str, Any]) -> int:
    revision = updates.last_full(manifest)["revision"]
    return sum(example.revision > revision for example in data.indexed)


def is_update(order: Order, data: Snapshot, base: Path | None) -> bool:
    if base is None or not (manifest := read_json(base / MANIFEST)).get("snapshot"):
        return False
    origin, then, changed = data.origin, updates.last_full(manifest), _changed(data, manifest)
    if not updates.can_update(manifest, order, origin.release, origin.task_level, changed):
        return False
    try:
        checksums.verify(base)
    except UserError:  # Training again is how a damaged version is replaced.
        return False
    index = data.empty_index()
    index.learn(data.indexed)
    languages = storage.load(base / RANKER, 0).parameters.languages
    return (
        origin.encoder == then["encoder"]
        and list(fixed_ranker(index).parameters.languages) == list(languages)
        # No kept part may go on holding a text that was deleted or replaced.
        and (trained_texts.read(base) or set()) <= {d.fingerprint for d in data.indexed}
    )
