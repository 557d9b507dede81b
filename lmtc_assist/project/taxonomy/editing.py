"""Change a project's taxonomy: every change is previewed, then applied as one release."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lmtc_assist.errors import UserError
from lmtc_assist.formats import read_release
from lmtc_assist.project.data import ProjectData, Release
from lmtc_assist.project.taxonomy import reopening
from lmtc_assist.project.taxonomy.previews import Applied, Preview
from lmtc_assist.store import alphabetic_index, concepts, usage
from lmtc_assist.store.database import get_setting, set_setting
from lmtc_assist.store.review import log
from lmtc_assist.taxonomy import Concept, Task, Taxonomy, changes
from lmtc_assist.taxonomy.additions import clean_names, local_ids, read_outline
from lmtc_assist.taxonomy.alphabetic_index import IndexEntry
from lmtc_assist.taxonomy.changes import KINDS, Local

_LOCAL = "local_additions"
_DEEPEST_LEVEL = 4
STALE = "The taxonomy has changed since this preview. Preview it again."


class Editor:
    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def preview_release(self, files: Sequence[str | Path]) -> Preview:
        """A publisher's new release. What it lacks is retired, save for local additions.

        An alphabetic index that is given alone is read as that of the current release.
        """
        release, local = self._data.release, self._local()
        old, paths = release.taxonomy, list(map(Path, files))
        if not paths:
            raise UserError("Choose the files of the new release.")
        own = set(local.concepts)
        published = (c for c in old if not c.retired and c.id not in own)
        incoming, warnings, index = read_release(paths, self._data.language, current=published)
        if not incoming.offered:
            raise UserError("The new release has no concept that can be assigned.")
        placed = {c: local.parents.get(c, old[c].parents) for c in local.concepts}
        local = replace(local, parents=placed)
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
        preview = self._preview(release, new, ", ".join(p.name for p in paths), local, warnings)
        return self._with_index(preview, index)

    def preview_files(self, files: Sequence[str | Path], under: str = "") -> Preview:
        """A branch in files, whose concepts may name parents that the project already has."""
        release, paths = self._data.release, list(map(Path, files))
        old, parents = release.taxonomy, _parents(release, under)
        with TemporaryDirectory() as scratch:
            # Read beside the project's ids, or the reader would drop those parents as unknown.
            known = Path(scratch) / "the project's taxonomy.jsonl"
            current = ({"id": c.id, "label": c.label} for c in old if not c.retired)
            known.write_text("".join(json.dumps(record) + "\n" for record in current))
            read, warnings, index = read_release([known, *paths], self._data.language)
        branch = [
            c if c.parents or _is_in(c.id, old) else replace(c, parents=parents) for c in read
        ]
        preview = self._add(release, branch, ", ".join(path.name for path in paths), warnings)
        return self._with_index(preview, index)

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
        if concept_id in old and concept_id not in self._removed():
            raise UserError(f"The id {concept_id!r} belongs to {old[concept_id].label!r}.")
        concept_id = concept_id or next(local_ids(label, old, self._removed()))
        concept = Concept(
            concept_id, label, parents, clean_names(synonyms), scope_note=scope_note.strip()
        )
        return self._add(release, [concept], f"Added {label}")

    def preview_synonyms(
        self, concept: str, synonyms: Iterable[str], languages: Iterable[str] = ()
    ) -> Preview:
        """They are names in the project's language, and in any other `languages`."""
        release = self._data.release
        known, names = _current(release, concept), clean_names(synonyms)
        if not names:
            raise UserError("Give at least one synonym.")
        named = Concept(known.id, known.label, alt_labels=names)
        named = replace(named, translated_alt_labels=dict.fromkeys(languages, names))
        return self._add(release, [named], f"Synonyms for {known.label}")

    def preview_outline(self, outline: str, under: str = "") -> Preview:
        """A branch, one concept a line: indented below its parent, with synonyms after a `|`."""
        release = self._data.release
        branch = read_outline(outline, release.taxonomy, _parents(release, under), self._removed())
        return self._add(release, branch, f"Added the branch {branch[0].label}")

    def preview_edit(
        self,
        concept: str,
        label: str | None = None,
        under: str | None = None,
        synonyms: Iterable[str] | None = None,
        scope_note: str | None = None,
    ) -> Preview:
        """Rename, move or describe a concept that was added here. None leaves a part as it is.

        `synonyms` take the place of those added here, which a publisher's concept may have too.
        """
        release, local = self._data.release, self._local()
        old, before = release.taxonomy, _current(release, concept)
        after = before
        if (label, under, scope_note) != (None, None, None):
            _check_local(before, local)
        if label is not None:
            after = replace(after, label=" ".join(label.split()))
            if not after.label:
                raise UserError("The concept needs a label.")
        if under is not None:
            after = replace(after, parents=_parents(release, under))
            if any(before.id in (parent, *old.ancestors(parent)) for parent in after.parents):
                raise UserError(f"{before.label} cannot go under itself or a concept below it.")
            local = _unplaced(local, [before.id])
        if scope_note is not None:
            after = replace(after, scope_note=scope_note.strip())
        if synonyms is not None:
            added = self.added_synonyms(before.id)
            published = [name for name in before.alt_labels if name not in added]
            names = [name for name in clean_names(synonyms) if name not in published]
            after = replace(after, alt_labels=(*published, *names))
            local = replace(local, synonyms={**local.synonyms, before.id: names})
            after, local = _without_translated(after, local, set(added) - set(names))
        new = Taxonomy(after if c is before else c for c in old)
        twins = _twins(old, [after]) if after.label != before.label else []
        return self._preview(release, new, f"Edited {after.label}", local, twins)

    def preview_removal(self, concept: str) -> Preview:
        """Retire a concept that was added here, with its branch. Adding it again restores it."""
        release, local = self._data.release, self._local()
        _check_local(top := _current(release, concept), local)
        new = changes.retire_branch(release.taxonomy, top.id, local)
        local = _unplaced(local, release.taxonomy.descendants(top.id))
        return self._preview(release, new, f"Removed {top.label}", local, [])

    def is_local(self, concept_id: str) -> bool:
        """Whether a concept was added in this project, and not by the publisher."""
        return concept_id in self._local().concepts

    def added_synonyms(self, concept_id: str) -> tuple[str, ...]:
        """Those of a concept's synonyms that were added in this project."""
        if concept_id in (local := self._local()).concepts:
            return self._data.release.taxonomy[concept_id].alt_labels
        return tuple(local.synonyms.get(concept_id, ()))

    def apply(self, preview: Preview) -> Applied:
        """Store a change. Retiring a concept reopens its documents, and its return undoes that."""
        before = _retired(self._data.release.taxonomy)
        with self._data.store.write() as db:
            if concepts.release(db) != preview.release:
                raise UserError(STALE)
            after = _retired_after(before, preview.concepts)
            reopened = 0
            if preview.index:
                alphabetic_index.replace(db, preview.index)
            if preview.concepts or preview.index:
                number = concepts.save_release(db, preview.concepts, preview.source)
                set_setting(db, _LOCAL, asdict(preview.local))
                reopened = reopening.reopen(db, after - before, after & before, number)
            undoings, worked_on = reopening.restorations(db, after, before - after)
            for undo in undoings:
                log.append(db, undo)
        return Applied(reopened, len(undoings), worked_on)

    def is_stale(self, preview: Preview) -> bool:
        """Whether the taxonomy has changed since the preview, so that `apply` would refuse it."""
        return preview.release != self._data.release.number

    def retired_in_use(self) -> dict[str, list[str]]:
        """Each retired concept that documents still have, with those documents."""
        retired = _retired(self._data.release.taxonomy)
        with self._data.store.read() as db:
            return _by_concept(usage.labelled_with(db, retired))

    def releases(self, limit: int = 20) -> list[tuple[int, str, str]]:
        """The number, time and source of the latest releases, newest first."""
        with self._data.store.read() as db:
            return usage.releases(db, limit)

    @property
    def task_level(self) -> int:
        return self._data.task_level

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

    def _removed(self) -> dict[str, str]:
        """The label of each local concept that was removed."""
        local = map(self._data.release.taxonomy.__getitem__, self._local().concepts)
        return {concept.id: concept.label for concept in local if concept.retired}

    def _add(
        self, release: Release, branch: list[Concept], source: str, warnings: Sequence[str] = ()
    ) -> Preview:
        old, local = release.taxonomy, self._local()
        added = [c for c in branch if c.id not in old or (old[c.id].retired and not c.retired)]
        ids = [concept.id for concept in added]
        synonyms = dict(local.synonyms)
        for concept in (c for c in branch if c.alt_labels and _is_in(c.id, old)):
            names = (name for name in concept.alt_labels if name not in old[concept.id].alt_labels)
            synonyms[concept.id] = clean_names((*synonyms.get(concept.id, ()), *names))
        own = list(dict.fromkeys([*local.concepts, *ids]))
        local = replace(_unplaced(local, ids), concepts=own, synonyms=synonyms)
        new = changes.merge_additions(old, branch)
        local = local.with_translated_from(old, new)
        return self._preview(release, new, source, local, [*warnings, *_twins(old, added)])

    def _with_index(self, preview: Preview, parts: Sequence[IndexEntry]) -> Preview:
        """Files without an alphabetic index leave the project's as it is."""
        if not parts:
            return preview
        index = alphabetic_index.rows(parts)
        with self._data.store.read() as db:
            if alphabetic_index.is_stored(db, index):
                return preview
            before = [part.name for part in alphabetic_index.children(db, alphabetic_index.TOP)]
        verb = "replaces the project's" if before else "is added, for looking terms up in Review"
        told = [f"The alphabetic index {verb}: {', '.join(index.parts)}."]
        if lost := [part for part in before if part not in index.parts]:
            told.append(
                f"These parts of the index are removed: {', '.join(lost)}. "
                "To keep them, give all of its files together."
            )
        return replace(preview, index=index, warnings=[*preview.warnings, *told])

    def _preview(
        self, release: Release, new: Taxonomy, source: str, local: Local, warnings: list[str]
    ) -> Preview:
        changed = changes.differing(release.taxonomy, new)
        found = [change for c in changed for change in changes.describe(release.taxonomy, new, c)]
        with self._data.store.read() as db:
            uses = usage.labelled_with(db, (concept.id for concept in changed))
            restores = len(reopening.restorations(db, _retired(new), ())[0])
        documents, order = _by_concept(uses), list(KINDS)
        found.sort(key=lambda c: (order.index(c.kind), -len(documents.get(c.concept, ()))))
        retired = {change.concept for change in found if change.kind == "retired"}
        reopens = len({document for document, done, concept in uses if done and concept in retired})
        return Preview(
            source, release.number, changed, found, documents, reopens, warnings, local, restores
        )


def _is_in(concept_id: str, taxonomy: Taxonomy) -> bool:
    """Whether it is a current concept."""
    return concept_id in taxonomy and not taxonomy[concept_id].retired


def _retired(found: Iterable[Concept]) -> set[str]:
    return {concept.id for concept in found if concept.retired}


def _retired_after(before: set[str], changed: list[Concept]) -> set[str]:
    return before.difference(concept.id for concept in changed) | _retired(changed)


def _check_local(concept: Concept, local: Local) -> None:
    if concept.id not in local.concepts:
        raise UserError(
            f"{concept.label} is the publisher's concept, which only a new release can rename, "
            "move or remove."
        )


def _unplaced(local: Local, moved: Iterable[str]) -> Local:
    """Forget where these concepts once stood, or the next release would move them back."""
    kept = local.parents.keys() - moved
    return replace(local, parents={c: local.parents[c] for c in kept})


def _twins(old: Taxonomy, named: list[Concept]) -> list[str]:
    labels, ids = {c.label.casefold() for c in named}, {c.id for c in named}
    return [
        f"The taxonomy already has a concept labelled {c.label!r}, with the id {c.id}."
        for c in old
        if c.label.casefold() in labels and not c.retired and c.id not in ids
    ][:10]


def _by_concept(uses: Iterable[tuple[str, bool, str]]) -> dict[str, list[str]]:
    documents: dict[str, list[str]] = {}
    for document, _, concept in uses:
        documents.setdefault(concept, []).append(document)
    return documents


def _current(release: Release, name: str) -> Concept:
    concept = release.taxonomy[release.resolver.resolve(name.strip())]
    if concept.retired:
        raise UserError(f"{concept.label} is retired, so it cannot be changed or added to.")
    return concept


def _parents(release: Release, under: str) -> tuple[str, ...]:
    return (_current(release, under).id,) if under.strip() else ()


def _without_translated(concept: Concept, local: Local, gone: set[str]) -> tuple[Concept, Local]:
    """A synonym that is removed goes from every language that it was added to."""

    def less(names: Mapping[str, Iterable[str]]) -> dict[str, tuple[str, ...]]:
        kept = {code: tuple(n for n in own if n not in gone) for code, own in names.items()}
        return {code: own for code, own in kept.items() if own}

    added = {concept.id: less(local.translated_synonyms.get(concept.id, {}))}
    return (
        replace(concept, translated_alt_labels=less(concept.translated_alt_labels)),
        replace(local, translated_synonyms={**local.translated_synonyms, **added}),
    )
