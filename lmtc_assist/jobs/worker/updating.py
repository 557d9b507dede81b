"""Decide whether this job is an update of its starting version, and what that keeps."""

from pathlib import Path

from lmtc_assist.errors import UserError
from lmtc_assist.jobs import checksums, trained_texts, updates
from lmtc_assist.jobs.folder import Order, read_json
from lmtc_assist.jobs.snapshot import Snapshot
from lmtc_assist.suggest.ranking import storage
from lmtc_assist.suggest.training.trainer import fixed_ranker
from lmtc_assist.suggest.version import MANIFEST, RANKER

NOTE = (
    "Little has changed since the last full training, so this one kept the ranker's trees, and any "
    "model that has no weight in them."
)


def is_update(order: Order, data: Snapshot, base: Path | None) -> bool:
    if base is None or not (manifest := read_json(base / MANIFEST)).get("snapshot"):
        return False
    origin, then = data.origin, updates.last_full(manifest)
    changed = sum(example.revision > then["revision"] for example in data.indexed)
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
