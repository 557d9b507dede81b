"""The page's bar, and the view that the URL asks for."""

import streamlit as st

from lmtc_assist.project import Project
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import identity
from lmtc_assist.ui.taxonomy import (
    browser,
    card,
    changes,
    icicle,
    lexicon,
    network,
    never_suggested,
    tasks,
)
from lmtc_assist.ui.taxonomy.context import Json, PageContext
from lmtc_assist.ui.taxonomy.place import COLOURINGS, VIEWS
from lmtc_assist.ui.widgets import notice

_RESULTS = 10


@st.fragment
def views(project: Project) -> None:
    messages = st.empty()
    with messages, st.spinner("Laying out the taxonomy…"):
        context = PageContext(project, st.query_params.to_dict())
    place = context.place
    document = project.document(place.document) if place.document else None
    if place.document and document is None:
        context.problems.append(f"The project has no document {place.document!r}.")
    elif document and project.review.conceals(document.id, identity.curator(), session.is_lead()):
        context.problems.append("This document is not drawn until its blind or double review ends.")
        document = None
    context.problems += never_suggested.refusals()
    if context.problems:
        with messages:
            notice("warning", " ".join(context.problems))

    browser.show("bar", _bar(context, coloured=place.view in ("map", "graph") and not document))
    if place.view == "tats":
        tasks.view(context)
    elif place.view == "lexicon":
        lexicon.view(context)
    elif place.view == "never":
        browser.show("never", never_suggested.listing(context))
    elif place.view == "changes":
        changes.view(context)
    else:
        if place.view == "map":
            drawing = icicle.icicle(context)
        elif document:
            drawing = network.document_graph(context, document)
        else:
            drawing = network.neighbourhood(context)
        browser.show("explorer", {"drawing": drawing, "card": card.card(context, document)})


def _bar(context: PageContext, coloured: bool) -> Json:
    place, typed = context.place, browser.typed()
    colourings = [
        {"label": label, "link": place.here(colour=colour), "current": colour == place.colour}
        for colour, label in COLOURINGS.items()
    ]
    return {
        "views": [
            {"label": label, "link": place.link(view=view), "current": view == place.view}
            for view, label in VIEWS.items()
            if view != "lexicon" or context.project.lexicon.exists
        ],
        "colourings": colourings if coloured else [],
        "typed": typed,
        "results": _search(context, typed.strip()) if typed.strip() else [],
    }


def _search(context: PageContext, typed: str) -> list[Json]:
    """Current concepts. A retired one is found only by its very id, to be read."""
    hits = context.project.search_concepts(typed, _RESULTS)
    terms = {hit.concept: hit.term for hit in hits}
    learned = {hit.concept for hit in hits if hit.learned}
    if typed in context.taxonomy:
        terms = {typed: "", **terms}
    view = "map" if context.place.view == "map" else "graph"
    return [
        context.entry(concept, view=view)
        | {
            "term": term if concept in learned or term in _other_names(context, concept) else "",
            "learned": concept in learned,
            "retired": context.taxonomy[concept].retired,
            "above": " › ".join(map(context.label, context.taxonomy.path(concept)[:-1][-2:])),
        }
        for concept, term in terms.items()
    ]


def _other_names(context: PageContext, concept_id: str) -> set[str]:
    concept = context.taxonomy[concept_id]
    names = {*concept.alt_labels, *concept.index_terms, *concept.translations.values()}
    return names.union(*concept.translated_alt_labels.values())
