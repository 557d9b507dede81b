"""The TAT view: every task in a table, and the chosen one beside it."""

import math

import streamlit as st

from lmtc_assist.project.taxonomy.exploring import ROOT, Task
from lmtc_assist.project.training.training import Version
from lmtc_assist.ui import outcomes, session
from lmtc_assist.ui.taxonomy import browser
from lmtc_assist.ui.taxonomy.context import Json, PageContext
from lmtc_assist.ui.training.adaptation import adapt_panel
from lmtc_assist.ui.widgets import heading, note, notice
from lmtc_assist.wording import counted

_PAGE = 150
_MOST_SHARED = 30
_MOST_PAIRS = 12
_ACCURACY = "how often its first suggestion within the TAT is right, of the held-out documents."
_ABOUT = (
    "A TAT, or taxonomy-aware task, is a concept with everything below it. The model shares most "
    "of its weights between them and keeps a small part for each, so one TAT can learn from a few "
    "documents while the others stay as they are."
)


def view(context: PageContext) -> None:
    place, tasks = context.place, context.outline.tasks
    context.project.training.collect()
    model = context.project.training.active()
    pages = math.ceil(len(tasks) / _PAGE)
    roots = list(tasks)
    page = place.page_of(pages, roots.index(place.tat) // _PAGE + 1 if place.tat in tasks else 1)
    rows = [_row(context, tasks[root], model) for root in roots[(page - 1) * _PAGE : page * _PAGE]]
    left, right = st.container(key="tats").columns([1.4, 1], gap="medium")
    with left:
        measure = f"Accuracy of {model.name}: {_ACCURACY}" if model else "No model is active."
        browser.show("tasks", {"rows": rows, "measure": measure, "pager": place.pager(page, pages)})
    with right:
        if ROOT in tasks:
            heading("One task", level=3)
            note("A flat vocabulary has no branches to split or adapt, so TAMLEC is not used.")
        elif place.tat in tasks:
            _chosen(context, tasks[place.tat], model)
        else:
            if place.tat:
                notice("warning", f"{context.label(place.tat)} is not a TAT at this task level.")
            _overview(context, model)


def _row(context: PageContext, task: Task, model: Version | None) -> Json:
    learnt = model.tasks.get(task.root, {}) if model else {}
    tested = model.task_metrics(task.root) if model else {}
    shared = context.outline.shared[task.root]
    return {
        "label": context.label(task.root),
        "code": context.code(task.root),
        "link": context.place.link(tat=task.root),
        "chosen": task.root == context.place.tat,
        "colour": context.task_colour(task.root),
        "size": context.outline.size(task.root) + (task.root != ROOT),
        "width": task.width,
        "depth": task.depth,
        "shared": len(set().union(*shared.values())),
        "documents": context.tally.documents(context.tally.used(task.root)),
        "accuracy": tested.get("accuracy"),
        "tested": tested.get("documents"),
        "state": learnt.get("state", "untrained"),
    }


def _chosen(context: PageContext, task: Task, model: Version | None) -> None:
    row = _row(context, task, model)
    about = f"{counted(row['size'], 'concept')}, {counted(row['documents'], 'finished document')}"
    heading(context.name(task.root), about, level=3)
    adapt_panel(context.project, task.root)
    links = [
        {"label": "Show on the map", "link": context.place.link(view="map", concept=task.root)},
        {"label": "All TATs", "link": context.place.link()},
    ]
    pairs = [(task.root, other) for other in context.outline.shared[task.root]]
    browser.show("sharing", {"actions": links, **_sharing(context, pairs, named=False)})


def _overview(context: PageContext, model: Version | None) -> None:
    level = context.project.editor.task_level
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(counted(len(context.outline.tasks), "TAT"), level=3)
        if session.lead_button(f"Task level: {level}", icon=":material/tune:"):
            _choose_level(context)
    with st.container():
        outcomes.show()
        note(_ABOUT)
    if model is None:
        notice("info", "No model is active yet. The Training page makes one.")
    elif model.task_level != level:
        notice(
            "warning", f"{model.name} was trained at task level {model.task_level}: train again."
        )
    pairs = [(a, b) for a, others in context.outline.shared.items() for b in others if a < b]
    browser.show("sharing", _sharing(context, pairs, named=True))


def _sharing(context: PageContext, pairs: list[tuple[str, str]], named: bool) -> Json:
    shared = context.outline.shared
    largest = sorted(pairs, key=lambda pair: -len(shared[pair[0]][pair[1]]))
    shown = largest[:_MOST_PAIRS] if named else largest
    title = "Shared concepts" if named else "Shares concepts with"
    return {
        "title": title
        if len(shown) == len(pairs)
        else f"{title}: the {len(shown)} largest overlaps",
        "none": "No concept is in two TATs." if named else "No other TAT.",
        "pairs": [
            {
                "tasks": [
                    {"label": context.label(root), "colour": context.task_colour(root)}
                    for root in ((one, other) if named else (other,))
                ],
                "count": len(shared[one][other]),
                "entries": [
                    context.entry(c, view="graph") for c in shared[one][other][:_MOST_SHARED]
                ],
            }
            for one, other in shown
        ],
    }


@st.dialog("Task level")
def _choose_level(context: PageContext) -> None:
    editor, current = context.project.editor, context.project.editor.task_level
    levels = editor.task_levels()
    level = st.radio(
        "Split the taxonomy",
        list(levels),
        index=min(current, len(levels)) - 1,
        format_func=lambda n: f"Level {n}: {counted(len(levels[n]), 'TAT')}",
    )
    note(
        "Each level sets aside the grouping concepts at the top, which gives more and smaller "
        "tasks. The model keeps its old tasks until it is trained again."
    )
    if st.button("Change the level", type="primary", disabled=level == current):
        session.require_lead()
        editor.set_task_level(level)
        outcomes.tell(f"The task level is now {level}, with {counted(len(levels[level]), 'TAT')}.")
        st.rerun()
