"""What a worker is given."""

from dataclasses import dataclass, field
from pathlib import Path

from lmtc_assist.jobs.folder import Order
from lmtc_assist.jobs.snapshot import Snapshot
from lmtc_assist.models.base import Model


@dataclass(frozen=True)
class Inputs:
    """What a part is made from."""

    order: Order
    snapshot: Snapshot
    base: Path | None
    """The folder of the starting version."""
    version: Path
    """The new version's folder, which holds the parts before this one."""
    is_update: bool = False
    """Whether it keeps the starting version's trees."""
    kept: frozenset[str] = frozenset()
    """The neural models that an update takes from it too."""
    loaded: dict[str, Model] = field(default_factory=dict)
    """The new version's models, once a part has had to load them."""
