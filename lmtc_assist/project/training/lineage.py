"""Which version an adaptation starts from, so that adaptations accumulate."""

from collections.abc import Iterator

from sqlite_utils import Database

from lmtc_assist.project.training.activation import Activate
from lmtc_assist.project.training.versions import Versions
from lmtc_assist.store import versions
from lmtc_assist.store.versions import Version


def waiting_adaptations(db: Database, active: str | None, activate: Activate) -> Iterator[Version]:
    """Those that were made from the active version and await activation, newest first.

    `activate` is the new job's. It must not put to use what was asked to stay inactive.
    """
    newest_first = versions.all_versions(db)
    jobs = {version.name: versions.job(db, version.job) for version in newest_first}
    once_active = {name for name, job in jobs.items() if job and not job.awaits_activation}
    for version in newest_first:
        if version.name == active or version.name in once_active:
            return  # A rollback from it turned down the older ones that it includes, too.
        job, gate = jobs[version.name], Versions.gate(version)
        if job is None or job.task is None or active not in version.builds_on:
            continue
        if not once_active.isdisjoint(version.builds_on[: version.builds_on.index(active)]):
            continue  # It includes one that was rolled back.
        kept_inactive = job.request["activate"] is False and activate is not False
        if not kept_inactive and not (gate and gate.clearly_worse):
            yield version
