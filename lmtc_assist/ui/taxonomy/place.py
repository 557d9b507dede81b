"""What is on view. The URL holds all of it, so every view can be bookmarked and shared."""

from collections.abc import Container, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from lmtc_assist.project.taxonomy.exploring import ROOT

VIEWS = {
    "map": "Map",
    "graph": "Graph",
    "tats": "TATs",
    "lexicon": "Lexicon",
    "never": "Never suggested",
    "changes": "Changes",
}
COLOURINGS = {"tat": "TAT", "use": "Use", "acceptance": "Acceptance"}

Link = dict[str, str]
"""The query parameters of a place."""


@dataclass(frozen=True, slots=True)
class Place:
    project: str
    view: str = "map"
    concept: str = ROOT
    via: str = ""
    """The parent that the concept was reached by, where it has several."""
    page: int = 0
    """From 1. At 0, the page that holds the concept."""
    colour: str = "tat"
    tat: str = ""
    document: str = ""
    add: str = ""
    """The form that is open under Changes."""

    @classmethod
    def read(cls, query: Mapping[str, str], concepts: Container[str]) -> tuple["Place", list[str]]:
        """The place nearest to a URL's, and what was wrong with it."""
        given: dict[str, Any] = {field.name: query.get(field.name, "") for field in fields(cls)}
        problems = []
        for key in ("concept", "tat"):
            if given[key] and given[key] not in concepts:
                problems.append(f"The taxonomy has no concept {given[key]!r}.")
                given[key] = ""
        if given["view"] not in VIEWS:
            on_graph = given["concept"] or given["document"]
            given["view"] = "tats" if given["tat"] else "graph" if on_graph else "map"
        given["colour"] = given["colour"] if given["colour"] in COLOURINGS else "tat"
        given["page"] = int(given["page"][:9]) if given["page"].isdecimal() else 0
        return cls(**given), problems

    def link(self, **changes: Any) -> Link:
        """Another place. What belongs to this view alone is left behind unless given again."""
        moved = replace(self, **{"page": 0, "tat": "", "document": "", "add": "", **changes})
        if moved.concept != self.concept and "via" not in changes:
            moved = replace(moved, via="")
        link = {name: str(value) for name, value in asdict(moved).items() if value}
        return {name: value for name, value in link.items() if (name, value) != ("colour", "tat")}

    def here(self, **changes: Any) -> Link:
        """This very view, with something altered."""
        return self.link(**{**asdict(self), **changes})

    def page_of(self, pages: int, default: int = 1) -> int:
        return min(self.page or default, max(pages, 1))

    def pager(self, page: int, pages: int) -> dict[str, Any] | None:
        if pages <= 1:
            return None
        return {
            "text": f"Page {page:,} of {pages:,}",
            "previous": self.here(page=page - 1) if page > 1 else None,
            "next": self.here(page=page + 1) if page < pages else None,
        }
