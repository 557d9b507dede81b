"""Tables of how the suggestions fared. Blind reviews are never mixed with the others."""

from collections.abc import Sequence

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.project.insights.review_figures import Accuracy, Sample, Share, Trouble
from lmtc_assist.project.insights.review_lists import version_name
from lmtc_assist.project.suggestions import engines
from lmtc_assist.ui.training.display import percent, table
from lmtc_assist.ui.widgets import note
from lmtc_assist.wording import counted

_ACCURACY = ("Labels", "In the first five", "Missed")
_CONCEPTS = 25
_SHARES = "Percentages, with 95% intervals. A missed label was nowhere in the list."
_BLIND = (
    "Curators tend to accept what they are shown, so blind reviews, scored against the list that "
    "was withheld, are the fairer test."
)
_NO_BLIND = (
    "Curators tend to accept what they are shown, so these figures flatter the model. For a "
    "fairer test, a lead can have a share of documents reviewed blind, on the Team page."
)
_NO_LISTS = "None of these reviews recorded a list of suggestions."


def kinds(sample: Sample) -> dict[str, Sample]:
    """The reviews with the list shown and the blind ones, where there are any."""
    both = {"Shown": sample.where(blind=False), "Blind": sample.where(blind=True)}
    return {kind: own for kind, own in both.items() if own}


def versions(project: Project, sample: Sample) -> None:
    if not (parts := kinds(sample)):
        note(_NO_LISTS)
        return
    active = project.training.versions.active_name(), engines.DEFAULT
    rows = []
    for kind, part in parts.items():
        for key, own in part.by_version().items():
            found = own.acceptance()
            name = version_name(*key) + " (active)" * (key == active)
            accepted = (_share(found.first), _share(found.first_five))
            rows.append((name, kind, f"{found.reviews:,}", *accepted, *_accuracy(found.accuracy)))
    header = ("Version", "List", "Reviews", "Best accepted", "First five accepted", *_ACCURACY)
    table(header, rows, words=2)
    note(f"{_SHARES} {_BLIND if 'Blind' in parts else _NO_BLIND}")


def groups_and_tasks(project: Project, sample: Sample) -> None:
    if not (chosen := _narrowed(sample)):
        return
    groups, tasks = chosen.by_group(), chosen.by_task(project.tasks)
    frequent = project.insights.frequent_from
    left, right = st.columns([5, 7])
    with left:
        rows = [
            (group.capitalize(), *_accuracy(groups.get(group)))
            for group in project.insights.label_groups
        ]
        table(("Label group", *_ACCURACY), rows)
        note(
            f"{_SHARES} The groups are concepts that had {frequent} or more, 1 to "
            f"{frequent - 1}, and no finished documents at the time of the review. A task "
            "(TAT) is one branch of the taxonomy; a weak one can be adapted on the Training page."
        )
    with right:
        busiest = sorted(tasks, key=lambda root: (-tasks[root].missed.total, root))
        rows = [(concept_name(project, root), *_accuracy(tasks[root])) for root in busiest]
        table(("Task (TAT)", *_ACCURACY), rows)


def concepts(project: Project, sample: Sample) -> None:
    if not (chosen := _narrowed(sample)):
        return
    left, right = st.columns(2)
    with left:
        header = ("Most rejected", "Rejected", "Times listed")
        _troubles(project, header, chosen.most_rejected(_CONCEPTS), "No suggestion was rejected.")
    with right:
        header = ("Most missed", "Added by hand", "Times assigned")
        _troubles(project, header, chosen.most_missed(_CONCEPTS), "Every label was in the list.")
    note("A concept that is often missed may need a synonym, which the Taxonomy page can add.")


def concept_name(project: Project, concept_id: str) -> str:
    if concept_id not in (taxonomy := project.taxonomy):  # The one task of a flat vocabulary.
        return "The whole vocabulary"
    concept = taxonomy[concept_id]
    return f"{concept.notation} {concept.label}" if concept.notation else concept.label


def _narrowed(sample: Sample) -> Sample | None:
    """Let the reader choose the kind of review and the version."""
    if not (parts := kinds(sample)):
        note(_NO_LISTS)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.selectbox(
            "Kind of review",
            list(parts),
            format_func={"Shown": "With the list shown", "Blind": "Blind reviews"}.__getitem__,
            label_visibility="collapsed",
            width=200,
        )
        own = {version_name(*key): part for key, part in parts[kind].by_version().items()}
        own = {"All versions": parts[kind], **own}
        chosen = own[st.selectbox("Of version", list(own), label_visibility="collapsed", width=200)]
        note(counted(len(chosen), "review"))
    return chosen


def _troubles(project: Project, header: Sequence[str], found: list[Trouble], none: str) -> None:
    if found:
        rows = [(concept_name(project, t.concept), f"{t.count:,}", f"{t.out_of:,}") for t in found]
        table(header, rows)
    else:
        note(none)


def _accuracy(found: Accuracy | None) -> tuple[str, str, str]:
    if found is None:
        return "0", "–", "–"
    return f"{found.missed.total:,}", _share(found.in_first_five), _share(found.missed)


def _share(found: Share | None) -> str:
    if found is None:
        return "–"
    return f"{percent(found.value)} ({100 * found.low:.0f}–{100 * found.high:.0f})"
