"""The card beside the map and the graph: all that is known of the chosen concept."""

from collections import Counter
from collections.abc import Iterable

from lmtc_assist.evaluation.groups import use_of
from lmtc_assist.project import Document, Filter
from lmtc_assist.taxonomy import ROOT, Concept
from lmtc_assist.ui import session
from lmtc_assist.ui.taxonomy.scene import USE_COLOURS, Json, Scene
from lmtc_assist.ui.widgets import counted

_PATHS = 8
_MOST_LISTED = 200
_MOST_USED = 6
_OPENING = 900


def card(scene: Scene, document: Document | None) -> Json:
    if scene.place.concept != ROOT:
        return _concept(scene)
    return _document(document) if document else _overview(scene)


def _document(document: Document) -> Json:
    opening = document.text[:_OPENING] + "…" * (len(document.text) > _OPENING)
    return {
        "title": document.title or document.id,
        "tags": [{"text": "Finished document" if document.done else "Open document"}],
        "figures": {"accepted": len(document.accepted), "rejected": len(document.rejected)},
        "coverage": [],
        "sections": [{"title": "Text", "texts": [p for p in opening.splitlines() if p.strip()]}],
    }


def _overview(scene: Scene) -> Json:
    tasks = scene.outline.tasks
    return {
        "title": scene.project.name,
        "tags": [{"text": "Flat vocabulary" if scene.taxonomy.is_flat else "Taxonomy"}],
        "figures": {
            "concepts": f"{scene.outline.size(ROOT):,}",
            "assignable": f"{len(scene.taxonomy.offered):,}",
            "TAT" if len(tasks) == 1 else "TATs": f"{len(tasks):,}",
            "documents done": f"{scene.project.count(Filter(done=True)):,}",
        },
        "coverage": _coverage(scene, ROOT),
        "sections": [
            _most_used(scene, ROOT),
            {
                "title": "Finding your way",
                "texts": [
                    "Click a concept to go down a level, or press / to search. Tab and Enter "
                    "reach everything that the mouse does."
                ],
            },
        ],
    }


def _concept(scene: Scene) -> Json:
    place, tally = scene.place, scene.tally
    concept = scene.taxonomy[place.concept]
    own, branch = tally.documents([concept.id]), tally.used(concept.id)
    below = scene.outline.size(concept.id)
    figures = {"document" if own == 1 else "documents": f"{own:,}"} if concept.assignable else {}
    if below:
        figures["in the branch" if figures else "documents"] = f"{tally.documents(branch):,}"
        figures["concept below" if below == 1 else "concepts below"] = f"{below:,}"
    accepted, decided = tally.acceptance([concept.id] if concept.assignable else branch)
    if decided:
        figures[f"accepted, of {decided:,}"] = f"{accepted / decided:.0%}"

    paths = scene.taxonomy.paths(concept.id, _PATHS + 1) if concept.parents else []
    confused = scene.explorer.confused_with(concept.id)
    examples = scene.explorer.examples([concept.id] if own else [concept.id, *branch])
    listed = [{"label": e.title, "leave": {"page": "review", "document": e.id}} for e in examples]
    if tally.documents(branch) > len(examples):
        leave = {"page": "documents", "concept": concept.id}
        listed.append(
            {
                "label": "All documents of the branch…" if below else "All its documents…",
                "leave": leave,
            }
        )
    translations = [f"{code}: {label}" for code, label in sorted(concept.translations.items())]
    sections = [
        {"title": "Use instead", "entries": _entries(scene, scene.successors(concept.id))},
        {"title": "Scope note", "texts": concept.scope_note.splitlines()},
        {
            "title": f"The first {_PATHS} paths" if len(paths) > _PATHS else "Paths",
            "paths": [_entries(scene, path[:-1]) for path in paths[:_PATHS]],
        },
        {"title": "Synonyms", "chips": concept.alt_labels[:_MOST_LISTED]},
        *(
            {"title": kind.replace("_", " "), "texts": notes}
            for kind, notes in concept.notes.items()
            if not set(notes) <= set(concept.alt_labels)
        ),
        {"title": "Related", "entries": _entries(scene, scene.related(concept.id))},
        {
            "title": "Confused with",
            "entries": [scene.entry(c) | {"figure": counted(n, "time")} for c, n in confused],
        },
        {"title": "Examples" if own else "Examples from the branch", "entries": listed},
        _most_used(scene, concept.id) if below else {},
        {"title": "In other languages", "chips": translations[:_MOST_LISTED]},
        {"title": "Id", "texts": [concept.id] if concept.id != concept.notation else []},
    ]
    actions = [
        {"label": "Add narrower", "link": place.link(view="changes", add="concept")},
        {"label": "Add synonym", "link": place.link(view="changes", add="synonym")},
    ]
    editor = scene.project.editor
    if editor.is_local(concept.id) or editor.added_synonyms(concept.id):
        actions.append({"label": "Edit", "link": place.link(view="changes", add="edit")})
    return {
        "title": concept.label,
        "code": scene.code(concept.id),
        "tags": _tags(scene, concept, own),
        "figures": figures,
        "coverage": _coverage(scene, concept.id) if below else [],
        "sections": sections,
        "actions": actions if session.is_lead() and not concept.retired else [],
    }


def _tags(scene: Scene, concept: Concept, documents: int) -> list[Json]:
    tags: list[Json] = []
    if concept.retired:
        tags.append({"text": "Retired", "colour": "#e5484d"})
    elif not concept.assignable:
        kind = "group" if concept.kind == "concept" else concept.kind
        tags.append({"text": f"{kind.capitalize()}, not assignable"})
    else:
        use = use_of(documents)
        tags.append({"text": use.capitalize(), "colour": USE_COLOURS[use]})
        tags += [{"text": text} for text in scene.project.system.tags(concept)]
    return tags + [
        {
            "text": "Open its TAT" if root == concept.id else f"TAT: {scene.label(root)}",
            "colour": scene.task_colour(root),
            "link": scene.place.link(view="tats", tat=root),
        }
        for root in scene.outline.tasks_of(concept.id)
        if root != ROOT
    ]


def _entries(scene: Scene, concepts: Iterable[str]) -> list[Json]:
    return [scene.entry(concept) for concept in concepts]


def _uses(scene: Scene, branch: str) -> Counter[str]:
    used = (c for c in scene.tally.used(branch) if scene.taxonomy[c].offered)
    return +Counter({concept: scene.tally.documents([concept]) for concept in used})


def _coverage(scene: Scene, branch: str) -> list[Json]:
    """How many assignable concepts of a branch are frequent, few-shot and unseen."""
    counts = Counter(map(use_of, _uses(scene, branch).values()))
    counts["unseen"] = scene.outline.offered(branch) - counts.total()
    return [{"text": use, "colour": c, "count": counts[use]} for use, c in USE_COLOURS.items()]


def _most_used(scene: Scene, branch: str) -> Json:
    top = _uses(scene, branch).most_common(_MOST_USED)
    return {
        "title": "Most used",
        "entries": [scene.entry(c) | {"figure": f"{n:,}"} for c, n in top],
    }
