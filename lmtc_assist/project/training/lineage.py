"""Which version an adaptation starts from, so that adaptations accumulate."""

from collections.abc import Iterator

from sqlite_utils import Database

from lmtc_assist.project.training.activation import Activate
from lmtc_assist.project.training.versions import Versions
from lmtc_assist.store import versions
from lmtc_assist.store.versions import Version


def waiting_adaptations(db: Database, active: str, activate: Activate) -> Iterator[Version]:
    """Those that were made from the active version and await activation, newest first.

    `activate` is the new job's. It must not put to use what was asked to stay inactive.
    """
    newest_first = versions.all_versions(db)
    once_active = {version.name for version in newest_first if version.previous is not None}
    for version in newest_first:
        if version.name == active or version.name in once_active:
            return  # A rollback from it turned down the older ones that it includes, too.
        job, gate = versions.job(db, version.job), Versions.gate(version)
        if job is None or job.task is None or active not in version.builds_on:
            continue
        if not once_active.isdisjoint(version.builds_on[: version.builds_on.index(active)]):
            continue  # It includes one that was rolled back.
        kept_inactive = job.request["activate"] is False and activate is not False
        if not kept_inactive and not (gate and gate.clearly_worse):
            yield version
