"""What every part of the page draws from: names, links and colours for concepts."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import Any

from lmtc_assist.project import Project
from lmtc_assist.project.taxonomy.exploring import ROOT
from lmtc_assist.ui.taxonomy.place import Place
from lmtc_assist.wording import counted

Json = dict[str, Any]

GREY = "#8792a6"
USE_COLOURS = {"frequent": "#2f7df0", "few-shot": "#f2a71b", "unseen": GREY}
_RATES = (
    (0.75, "#12a594", "75% or more accepted"),
    (0.4, "#f2a71b", "40 to 74%"),
    (0.0, "#e5484d", "Under 40%"),
)
# Neighbours in this order differ in hue, since neighbouring tasks are drawn side by side.
_TASK_COLOURS = (
    *("#22a871", "#3d7bf5", "#f08a24", "#a45de8", "#e8537a", "#13a8c4"),
    *("#d4ae13", "#6a63f0", "#e8603c", "#6cb02e", "#d455c2"),
)
_SHARED_WORDS = 3


class PageContext:
    def __init__(self, project: Project, query: dict[str, str]) -> None:
        self.project = project
        self.explorer = explorer = project.explorer
        self.outline = explorer.outline()
        self.tally = explorer.tally()
        self.taxonomy = self.outline.taxonomy
        self.place, self.problems = Place.read(query, self.taxonomy)
        self._task_numbers = {root: number for number, root in enumerate(self.outline.tasks)}

    def label(self, concept: str) -> str:
        return "All concepts" if concept == ROOT else self.taxonomy[concept].label

    def code(self, concept: str) -> str:
        """The notation, unless the label already begins with it."""
        code = "" if concept == ROOT else self.taxonomy[concept].notation
        return "" if self.label(concept).startswith(f"{code} ") else code

    def name(self, concept: str) -> str:
        return f"{self.code(concept)} {self.label(concept)}".strip()

    def label_below(self, concept: str, parent: str) -> str:
        """A label less the opening that it shares with its parent's.

        ICD labels repeat their parent's and differ at the end, which a cell would cut off.
        """
        words = self.label(concept).split()
        pairs = zip(words, self.label(parent).split(), strict=False)
        shared = sum(
            takewhile(bool, (own.rstrip(",") == above.rstrip(",") for own, above in pairs))
        )
        if _SHARED_WORDS <= shared < len(words):
            return "… " + " ".join(words[shared:])
        return self.label(concept)

    def path(self, concept: str) -> tuple[str, ...]:
        return () if concept == ROOT else self.taxonomy.path(concept, [self.place.via])

    def entry(self, concept: str, **changes: str) -> Json:
        """A concept's name, and the link that chooses it."""
        if concept == ROOT or len(self.taxonomy[concept].parents) < 2:
            changes["via"] = ""
        return {
            "id": concept,
            "label": self.label(concept),
            "code": self.code(concept),
            "link": self.place.link(concept=concept, **changes),
        }

    def crumbs(self, path: Sequence[str]) -> list[Json]:
        """The steps from the top. Where labels are long, the browser cuts those on the way."""
        long = self.project.system.long_labels
        crumbs = [self.entry(ROOT) | {"title": self.name(ROOT)}]
        for parent, step in pairwise((ROOT, *path)):
            label = self.label_below(step, parent) if long else self.label(step)
            crumbs.append(
                self.entry(step) | {"title": self.name(step), "label": label, "cut": long}
            )
        return crumbs

    def task_colour(self, root: str) -> str:
        return _TASK_COLOURS[self._task_numbers[root] % len(_TASK_COLOURS)]

    def paint(self, concepts: Sequence[str], through: Sequence[str] = ()) -> Json:
        """The colour of some branches, with the figure behind it in words."""
        if self.place.colour == "use":
            commonest = self.tally.commonest_group(concepts)
            count = self.tally.documents(self.tally.used(*concepts))
            return {"colour": USE_COLOURS[commonest], "figure": counted(count, "document")}
        if self.place.colour == "acceptance":
            accepted, decided = self.tally.acceptance(self.tally.used(*concepts))
            if not decided:
                return {"colour": GREY, "figure": ""}
            colour = next(colour for least, colour, _ in _RATES if accepted / decided >= least)
            return {"colour": colour, "figure": f"{accepted:,} of {decided:,} accepted"}
        roots = self.outline.tasks_of(concepts[0])
        own = [root for root in roots if root in through] or roots
        size = self.outline.size(concepts[0]) if len(concepts) == 1 else 0
        return {
            "colour": self.task_colour(own[0]) if own else GREY,
            "figure": f"{size:,} below" if size else "",
        }

    def legend(self) -> list[Json]:
        if self.place.colour == "use":
            frequent = self.project.insights.frequent_from
            uses = {
                "frequent": f"Frequent: {frequent} documents or more",
                "few-shot": f"Few-shot: 1 to {frequent - 1}",
                "unseen": "Unseen",
            }
            return [{"colour": USE_COLOURS[use], "text": text} for use, text in uses.items()]
        if self.place.colour == "acceptance":
            keys = [*((colour, text) for _, colour, text in _RATES), (GREY, "No decisions yet")]
            return [{"colour": colour, "text": text} for colour, text in keys]
        return [{"text": "Each colour is a TAT: a branch that the model learns as a task."}]
