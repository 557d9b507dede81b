"""The parts of a concept's card that the browser fetches, so that the page never waits for them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from secrets import token_hex

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from lmtc_assist.project import Project, UserError
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import access
from lmtc_assist.ui.taxonomy.context import Json, PageContext

Actions = Mapping[str, Callable[[str, str], str]]
"""By name. Each takes a concept and some words, and returns a message."""


@dataclass(frozen=True)
class FetchedSection:
    name: str
    """Of its route, and of the trigger by which the browser reports a button."""
    listing: Callable[[Project, str, bool], Json]
    """Of a concept, for a lead or for a curator."""
    actions: Callable[[Project], Actions]
    """What a lead can do."""

    @property
    def route(self) -> Route:
        return Route(f"/lookup/{self.name}", self._look_up)

    def on_card(self, context: PageContext, concept: str) -> Json:
        """What the browser needs to ask for it, and what came of the last action on it."""
        project, told = context.place.project, st.session_state.get(self._told)
        if told and told["about"] != [project, concept]:
            told = st.session_state[self._told] = None
        return {"fetched": self.name, "project": project, "concept": concept, "told": told}

    def act(self, asked: Json) -> None:
        """Carry out a button of the card."""
        name, concept = st.session_state["project"], str(asked.get("concept"))
        try:
            session.require_lead()
            action = self.actions(session.home().open(name))[asked["action"]]
            text, failed = action(concept, str(asked.get("words"))), False
        except UserError as error:
            text, failed = str(error), True
        # The id makes the card be drawn again, even for the same message.
        told = {"about": [name, concept], "text": text, "failed": failed, "id": token_hex(4)}
        st.session_state[self._told] = told

    @property
    def _told(self) -> str:
        return f"{self.name}_outcome"

    def _look_up(self, request: Request) -> JSONResponse:
        person, query = access.identify(request), request.query_params
        try:
            project = session.home().open(query["project"])
            return JSONResponse(self.listing(project, query["concept"], not person or person.lead))
        except (KeyError, UserError):
            return JSONResponse({"error": "No such project or concept."}, 404)
