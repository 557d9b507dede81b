"""Answer the picker over plain HTTP: a Streamlit rerun for every letter typed is too slow."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from lmtc_assist.project import UserError
from lmtc_assist.ui import session
from lmtc_assist.ui.review import cards


def _concepts(request: Request) -> JSONResponse:
    query = dict(request.query_params)
    try:
        return JSONResponse(cards.choices(session.home().open(query["project"]), query))
    except (KeyError, UserError):
        return JSONResponse({"error": "No such project or concept."}, 404)


ROUTE = Route("/lookup/concepts", _concepts)
