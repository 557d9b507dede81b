"""Find concepts by what someone types."""

from lmtc_assist.project.data import ProjectData
from lmtc_assist.store import concepts


def search_concepts(data: ProjectData, typed: str, limit: int) -> list[concepts.Hit]:
    taxonomy = data.release.taxonomy
    with data.store.read() as db:
        hits = concepts.search(db, typed, data.language)
    return [hit for hit in hits if not taxonomy[hit.concept].retired][:limit]
