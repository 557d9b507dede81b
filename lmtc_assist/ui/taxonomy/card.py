"""The card beside the map and the graph: all that is known of the chosen concept."""

from collections import Counter
from collections.abc import Iterable

from lmtc_assist.project import Document, Filter
from lmtc_assist.project.taxonomy.exploring import ROOT, Concept
from lmtc_assist.ui import session
from lmtc_assist.ui.taxonomy import never_suggested
from lmtc_assist.ui.taxonomy.context import USE_COLOURS, Json, PageContext
from lmtc_assist.ui.taxonomy.phrases import PHRASES
from lmtc_assist.ui.taxonomy.wordings import WORDINGS
from lmtc_assist.wording import counted

_PATHS = 8
_MOST_LISTED = 200
_MOST_USED = 6
_OPENING = 900


def card(context: PageContext, document: Document | None) -> Json:
    if context.place.concept != ROOT:
        return _concept(context)
    return _document(document) if document else _overview(context)


def _document(document: Document) -> Json:
    opening = document.text[:_OPENING] + "…" * (len(document.text) > _OPENING)
    return {
        "title": document.title or document.id,
        "tags": [{"text": "Finished document" if document.done else "Open document"}],
        "figures": {"accepted": len(document.accepted), "rejected": len(document.rejected)},
        "coverage": [],
        "sections": [{"title": "Text", "texts": [p for p in opening.splitlines() if p.strip()]}],
    }


def _overview(context: PageContext) -> Json:
    tasks = context.outline.tasks
    return {
        "title": context.project.name,
        "tags": [{"text": "Flat vocabulary" if context.taxonomy.is_flat else "Taxonomy"}],
        "figures": {
            "concepts": f"{context.outline.size(ROOT):,}",
            "assignable": f"{len(context.taxonomy.offered):,}",
            "TAT" if len(tasks) == 1 else "TATs": f"{len(tasks):,}",
            "documents done": f"{context.project.count(Filter(done=True)):,}",
        },
        "coverage": _coverage(context, ROOT),
        "sections": [
            _most_used(context, ROOT),
            {
                "title": "Finding your way",
                "texts": [
                    "Click a concept to go down a level, or press / to search. Tab and Enter "
                    "reach everything that the mouse does."
                ],
            },
        ],
    }


def _concept(context: PageContext) -> Json:
    place, tally = context.place, context.tally
    concept = context.taxonomy[place.concept]
    own, branch = tally.documents([concept.id]), tally.used(concept.id)
    below = context.outline.size(concept.id)
    figures = {"document" if own == 1 else "documents": f"{own:,}"} if concept.assignable else {}
    if below:
        figures["in the branch" if figures else "documents"] = f"{tally.documents(branch):,}"
        figures["concept below" if below == 1 else "concepts below"] = f"{below:,}"
    accepted, decided = tally.acceptance([concept.id] if concept.assignable else branch)
    if decided:
        figures[f"accepted, of {decided:,}"] = f"{accepted / decided:.0%}"

    paths = context.taxonomy.paths(concept.id, _PATHS + 1) if concept.parents else []
    confused = context.explorer.confused_with(concept.id)
    examples = context.explorer.examples([concept.id] if own else [concept.id, *branch])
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
    foreign = sorted(concept.translated_alt_labels.items())
    has_wordings = concept.offered and context.project.lexicon.exists
    never_tags, never = never_suggested.on_card(context, concept.id)
    sections = [
        {
            "title": "Use instead",
            "entries": _entries(context, context.outline.successors(concept.id)),
        },
        {"title": "Scope note", "texts": concept.scope_note.splitlines()},
        {
            "title": f"The first {_PATHS} paths" if len(paths) > _PATHS else "Paths",
            "paths": [_entries(context, path[:-1]) for path in paths[:_PATHS]],
        },
        {"title": "Synonyms", "chips": concept.alt_labels[:_MOST_LISTED]},
        WORDINGS.on_card(context, concept.id) if has_wordings else {},
        PHRASES.on_card(context, concept.id) if concept.offered else {},
        *(
            {"title": kind.replace("_", " "), "texts": notes}
            for kind, notes in concept.notes.items()
            if not set(notes) <= set(concept.alt_labels)
        ),
        {"title": "Related", "entries": _entries(context, context.outline.related(concept.id))},
        never,
        {
            "title": "Confused with",
            "entries": [context.entry(c) | {"figure": counted(n, "time")} for c, n in confused],
        },
        {"title": "Examples" if own else "Examples from the branch", "entries": listed},
        _most_used(context, concept.id) if below else {},
        {"title": "In other languages", "chips": translations[:_MOST_LISTED]},
        {
            "title": "Synonyms in other languages",
            "texts": [f"{code}: {'; '.join(names[:_MOST_LISTED])}" for code, names in foreign],
        },
        {"title": "Id", "texts": [concept.id] if concept.id != concept.notation else []},
    ]
    actions = [
        {"label": "Add narrower", "link": place.link(view="changes", add="concept")},
        {"label": "Add synonym", "link": place.link(view="changes", add="synonym")},
    ]
    editor = context.project.editor
    if editor.is_local(concept.id) or editor.added_synonyms(concept.id):
        actions.append({"label": "Edit", "link": place.link(view="changes", add="edit")})
    return {
        "title": concept.label,
        "code": context.code(concept.id),
        "tags": never_tags + _tags(context, concept),
        "figures": figures,
        "coverage": _coverage(context, concept.id) if below else [],
        "sections": sections,
        "actions": actions if session.is_lead() and not concept.retired else [],
    }


def _tags(context: PageContext, concept: Concept) -> list[Json]:
    tags: list[Json] = []
    if concept.retired:
        tags.append({"text": "Retired", "colour": "#e5484d"})
    elif not concept.assignable:
        kind = "group" if concept.kind == "concept" else concept.kind
        tags.append({"text": f"{kind.capitalize()}, not assignable"})
    else:
        use = context.tally.group([concept.id])
        tags.append({"text": use.capitalize(), "colour": USE_COLOURS[use]})
        tags += [{"text": text} for text in context.project.system.tags(concept)]
    return tags + [
        {
            "text": "Open its TAT" if root == concept.id else f"TAT: {context.label(root)}",
            "colour": context.task_colour(root),
            "link": context.place.link(view="tats", tat=root),
        }
        for root in context.outline.tasks_of(concept.id)
        if root != ROOT
    ]


def _entries(context: PageContext, concepts: Iterable[str]) -> list[Json]:
    return [context.entry(concept) for concept in concepts]


def _uses(context: PageContext, branch: str) -> Counter[str]:
    used = (c for c in context.tally.used(branch) if context.taxonomy[c].offered)
    return +Counter({concept: context.tally.documents([concept]) for concept in used})


def _coverage(context: PageContext, branch: str) -> list[Json]:
    """How many assignable concepts of a branch are frequent, few-shot and unseen."""
    counts = Counter(context.tally.group([c]) for c in _uses(context, branch))
    counts["unseen"] = context.outline.offered(branch) - counts.total()
    return [{"text": use, "colour": c, "count": counts[use]} for use, c in USE_COLOURS.items()]


def _most_used(context: PageContext, branch: str) -> Json:
    top = _uses(context, branch).most_common(_MOST_USED)
    return {
        "title": "Most used",
        "entries": [context.entry(c) | {"figure": f"{n:,}"} for c, n in top],
    }
