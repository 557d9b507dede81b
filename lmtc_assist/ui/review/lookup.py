"""Answer the picker over plain HTTP: a Streamlit rerun for every letter typed is too slow."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from lmtc_assist.project import UserError
from lmtc_assist.project.review.cards import Cards
from lmtc_assist.project.review.choices import choices
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import access


def _concepts(request: Request) -> JSONResponse:
    access.identify(request)
    query = dict(request.query_params)
    try:
        cards = Cards(session.home().open(query["project"]), query.get("language"))
        return JSONResponse(choices(cards, query))
    except (KeyError, UserError):
        return JSONResponse({"error": "No such project or concept."}, 404)


ROUTE = Route("/lookup/concepts", _concepts)
