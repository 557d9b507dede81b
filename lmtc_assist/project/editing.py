"""Change a project's taxonomy: every change is previewed, then applied as one release."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from lmtc_assist.errors import InputError, UserError
from lmtc_assist.formats import read_taxonomy
from lmtc_assist.project.data import ProjectData, Release
from lmtc_assist.store import concepts, log, usage
from lmtc_assist.store.database import get_setting, set_setting
from lmtc_assist.store.decisions import IMPORTER, Event
from lmtc_assist.taxonomy import Concept, Task, Taxonomy, changes
from lmtc_assist.taxonomy.changes import KINDS, Change, Local

_LOCAL = "local_additions"
_DEEPEST_LEVEL = 4


@dataclass(frozen=True)
class Preview:
    """What a change would do. Nothing is stored until `Editor.apply` is given it."""

    source: str
    release: int
    """The release that it was worked out from."""
    concepts: list[Concept]
    changes: list[Change]
    """The gravest kind first and, within a kind, the most used concept first."""
    documents: dict[str, list[str]]
    """The documents that have each changed concept."""
    reopens: int
    warnings: list[str]
    local: Local

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(KINDS[change.kind] for change in self.changes))

    @property
    def touches(self) -> int:
        return len(set().union(*self.documents.values()))

    def rows(self) -> Iterator[dict[str, object]]:
        for change in self.changes:
            yield {**asdict(change), "documents": self.documents.get(change.concept, [])}


class Editor:
    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def preview_release(self, files: Sequence[str | Path]) -> Preview:
        """A publisher's new release. What it lacks is retired, save for local additions."""
        release, local = self._data.release, self._local()
        old, paths = release.taxonomy, list(map(Path, files))
        if not paths:
            raise UserError("Choose the files of the new release.")
        incoming, warnings = read_taxonomy(paths, self._data.language)
        if not incoming.offered:
            raise UserError("The new release has no concept that can be assigned.")
        new = changes.merge_release(old, incoming, local)
        if sum(new[c].retired for c in old.offered) > len(old.offered) / 2:
            warnings.append(
                "This retires most of the taxonomy. If the files hold only a new branch, "
                "add them as a branch instead."
            )
        warnings += [
            f"The release uses the id {c} of the local concept {old[c].label!r} for "
            f"{new[c].label!r}. Its documents will have the publisher's concept."
            for c in local.concepts
            if c in incoming and old[c].label.casefold() != new[c].label.casefold()
        ]
        local = replace(local, concepts=[c for c in local.concepts if c not in incoming])
        return self._preview(release, new, ", ".join(p.name for p in paths), local, warnings)

    def preview_files(self, files: Sequence[str | Path], under: str = "") -> Preview:
        """A branch in files, whose concepts may name parents that the project already has."""
        release, paths = self._data.release, list(map(Path, files))
        old, parents = release.taxonomy, _parents(release, under)
        with TemporaryDirectory() as scratch:
            # Read beside the project's ids, or the reader would drop those parents as unknown.
            known = Path(scratch) / "the project's taxonomy.jsonl"
            known.write_text(
                "".join(json.dumps({"id": c.id, "label": c.label}) + "\n" for c in old)
            )
            read, warnings = read_taxonomy([known, *paths], self._data.language)
        branch = [c if c.parents or c.id in old else replace(c, parents=parents) for c in read]
        return self._add(release, branch, ", ".join(path.name for path in paths), warnings)

    def preview_concept(
        self,
        label: str,
        under: str = "",
        synonyms: Iterable[str] = (),
        scope_note: str = "",
        concept_id: str = "",
    ) -> Preview:
        """One new concept. `under` names its parent; without one it is a top concept."""
        release = self._data.release
        old, parents = release.taxonomy, _parents(release, under)
        label, concept_id = " ".join(label.split()), concept_id.strip()
        if not label:
            raise UserError("The new concept needs a label.")
        if concept_id in old:
            raise UserError(f"The id {concept_id!r} belongs to {old[concept_id].label!r}.")
        concept_id = concept_id or next(c for c in _ids(label) if c not in old)
        concept = Concept(
            concept_id, label, parents, _names(synonyms), scope_note=scope_note.strip()
        )
        return self._add(release, [concept], f"Added {label}")

    def preview_synonyms(self, concept: str, synonyms: Iterable[str]) -> Preview:
        release = self._data.release
        known, names = _current(release, concept), _names(synonyms)
        if not names:
            raise UserError("Give at least one synonym.")
        named = Concept(known.id, known.label, alt_labels=names)
        return self._add(release, [named], f"Synonyms for {known.label}")

    def preview_outline(self, outline: str, under: str = "") -> Preview:
        """A branch, one concept a line: indented below its parent, with synonyms after a `|`."""
        release = self._data.release
        branch = _read_outline(outline, release.taxonomy, _parents(release, under))
        return self._add(release, branch, f"Added the branch {branch[0].label}")

    def apply(self, preview: Preview) -> int:
        """Store a change, and reopen the finished documents with a concept that it retires.

        Returns how many were reopened, which is counted afresh: curators may have worked on.
        """
        retired = [change.concept for change in preview.changes if change.kind == "retired"]
        with self._data.store.write() as db:
            if concepts.release(db) != preview.release:
                raise UserError("The taxonomy has changed since this preview. Preview it again.")
            if not preview.concepts:
                return 0
            number = concepts.save_release(db, preview.concepts, preview.source)
            set_setting(db, _LOCAL, asdict(preview.local))
            affected = defaultdict(list)
            for document, done, concept in usage.labelled_with(db, retired):
                if done:
                    affected[document].append(concept)
            for document, lost in affected.items():
                payload = {"reason": "retired", "concepts": lost, "release": number}
                log.append(db, Event("reopen", document, IMPORTER, payload))
        return len(affected)

    def retired_in_use(self) -> dict[str, list[str]]:
        """Each retired concept that documents still have, with those documents."""
        retired = [concept.id for concept in self._data.release.taxonomy if concept.retired]
        with self._data.store.read() as db:
            return _by_concept(usage.labelled_with(db, retired))

    def releases(self, limit: int = 20) -> list[tuple[int, str, str]]:
        """The number, time and source of the latest releases, newest first."""
        with self._data.store.read() as db:
            return usage.releases(db, limit)

    def task_levels(self) -> dict[int, list[Task]]:
        """The levels that give different tasks."""
        release = self._data.release
        levels = {1: release.tasks(1)}
        for level in range(2, _DEEPEST_LEVEL + 1):
            if (tasks := release.tasks(level)) == levels[level - 1]:
                break
            levels[level] = tasks
        return levels

    def set_task_level(self, level: int) -> None:
        """Split the taxonomy into tasks further down. A model follows at its next training."""
        if level not in (levels := self.task_levels()):
            choices = ", ".join(f"{n} ({len(tasks):,} TATs)" for n, tasks in levels.items())
            raise UserError(f"This taxonomy has no task level {level}. It has: {choices}.")
        self._data.set_setting("task_level", level)

    def _local(self) -> Local:
        with self._data.store.read() as db:
            return Local(**get_setting(db, _LOCAL, {}))

    def _add(
        self, release: Release, branch: list[Concept], source: str, warnings: Sequence[str] = ()
    ) -> Preview:
        old, local = release.taxonomy, self._local()
        added = [concept for concept in branch if concept.id not in old]
        synonyms = dict(local.synonyms)
        for concept in branch:
            if concept.alt_labels and concept.id in old:
                synonyms[concept.id] = _names((*synonyms.get(concept.id, ()), *concept.alt_labels))
        labels = {concept.label.casefold() for concept in added}
        twins = [
            f"The taxonomy already has a concept labelled {c.label!r}, with the id {c.id}."
            for c in old
            if c.label.casefold() in labels and not c.retired
        ]
        local = Local([*local.concepts, *(concept.id for concept in added)], synonyms)
        new = changes.merge_additions(old, branch)
        return self._preview(release, new, source, local, [*warnings, *twins[:10]])

    def _preview(
        self, release: Release, new: Taxonomy, source: str, local: Local, warnings: list[str]
    ) -> Preview:
        changed = changes.differing(release.taxonomy, new)
        found = [change for c in changed for change in changes.describe(release.taxonomy, new, c)]
        with self._data.store.read() as db:
            uses = usage.labelled_with(db, (concept.id for concept in changed))
        documents, order = _by_concept(uses), list(KINDS)
        found.sort(key=lambda c: (order.index(c.kind), -len(documents.get(c.concept, ()))))
        retired = {change.concept for change in found if change.kind == "retired"}
        reopens = len({document for document, done, concept in uses if done and concept in retired})
        return Preview(source, release.number, changed, found, documents, reopens, warnings, local)


def _by_concept(uses: Iterable[tuple[str, bool, str]]) -> dict[str, list[str]]:
    documents: dict[str, list[str]] = {}
    for document, _, concept in uses:
        documents.setdefault(concept, []).append(document)
    return documents


def _current(release: Release, name: str) -> Concept:
    concept = release.taxonomy[release.resolver.resolve(name.strip())]
    if concept.retired:
        raise UserError(f"{concept.label} is retired, so nothing can be added to it.")
    return concept


def _parents(release: Release, under: str) -> tuple[str, ...]:
    return (_current(release, under).id,) if under.strip() else ()


def _names(typed: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (" ".join(name.split()) for name in typed))))


def _ids(label: str) -> Iterator[str]:
    """Ids to try for a local concept. The prefix keeps them clear of a publisher's future ids."""
    stem = "-".join(["local", *re.findall(r"[^\W_]+", label.casefold())])[:60]
    return (stem if number == 1 else f"{stem}-{number}" for number in count(1))


def _read_outline(outline: str, old: Taxonomy, under: tuple[str, ...]) -> list[Concept]:
    branch: dict[str, Concept] = {}
    above: list[tuple[int, str]] = []
    for number, line in enumerate(outline.expandtabs(4).splitlines(), 1):
        if not line.strip():
            continue
        indent = len(line) - len(line.lstrip())
        name, _, synonyms = re.sub(r"^[-*•]\s+", "", line.strip()).partition("|")
        if not (label := " ".join(name.split())):
            raise InputError("The outline", "the concept has no label.", number)
        above = [entry for entry in above if entry[0] < indent]
        concept_id = next(c for c in _ids(label) if c not in old and c not in branch)
        parents = (above[-1][1],) if above else under
        branch[concept_id] = Concept(concept_id, label, parents, _names(synonyms.split(";")))
        above.append((indent, concept_id))
    if not branch:
        raise UserError("The outline is empty. Write one concept a line.")
    return list(branch.values())
