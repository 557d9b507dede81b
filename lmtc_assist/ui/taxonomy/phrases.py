"""The learned phrases on a concept's card.

The browser fetches them by a route, so that the page never waits for the indexes.
"""

from secrets import token_hex

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from lmtc_assist.project import LearnedPhrase, Project, UserError
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import access
from lmtc_assist.ui.taxonomy.context import Json, PageContext
from lmtc_assist.wording import counted

_MOST_LISTED = 200
_TOLD = "phrase_outcome"


def section(context: PageContext, concept: str) -> Json:
    """What the browser needs to ask for them, and what came of the last action on them."""
    told = st.session_state.get(_TOLD)
    if told and told["about"] != [context.place.project, concept]:
        told = st.session_state[_TOLD] = None
    return {"project": context.place.project, "concept": concept, "told": told}


def act(asked: Json) -> None:
    """Carry out a button of the card."""
    name, concept = st.session_state["project"], str(asked.get("concept"))
    try:
        session.require_lead()
        own = session.home().open(name).phrases
        actions = {"block": own.block, "unblock": own.unblock, "synonym": own.make_synonym}
        text, failed = actions[asked["action"]](concept, str(asked.get("words"))), False
    except UserError as error:
        text, failed = str(error), True
    # The id makes the card be drawn again, even for the same message.
    told = {"about": [name, concept], "text": text, "failed": failed, "id": token_hex(4)}
    st.session_state[_TOLD] = told


def listing(project: Project, concept: str, lead: bool) -> Json:
    """Counts and blocks are for leads."""
    ready = project.phrases.prepare()
    found = project.phrases.of(concept) if ready else []
    return {
        "ready": ready,
        "lead": lead,
        "phrases": [
            {"words": own.words, "marked": own.marks > 0, "counts": _counts(own) if lead else ""}
            for own in found[:_MOST_LISTED]
        ],
        "blocked": project.phrases.blocked(concept) if lead else [],
    }


def _counts(phrase: LearnedPhrase) -> str:
    parts = [f"Marked in {phrase.marks:,}" if phrase.marks else "Guessed"]
    parts.append(f"right in {phrase.hits:,} of {counted(phrase.tries, 'document')}")
    parts += [f"rejected in {phrase.rejections:,}"] if phrase.rejections else []
    return " · ".join(parts)


def _look_up(request: Request) -> JSONResponse:
    person, query = access.identify(request), request.query_params
    try:
        project = session.home().open(query["project"])
        return JSONResponse(listing(project, query["concept"], person is None or person.lead))
    except (KeyError, UserError):
        return JSONResponse({"error": "No such project or concept."}, 404)


PHRASES_ROUTE = Route("/lookup/phrases", _look_up)
