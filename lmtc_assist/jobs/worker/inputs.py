"""What a worker is given."""

from dataclasses import dataclass
from pathlib import Path

from lmtc_assist.jobs.folder import Order
from lmtc_assist.jobs.snapshot import Snapshot


@dataclass(frozen=True)
class Inputs:
    """What a part is made from."""

    order: Order
    snapshot: Snapshot
    base: Path | None
    """The folder of the starting version."""
    version: Path
    """The new version's folder, which holds the parts before this one."""
