"""Review's plain HTTP routes.

A decision is confirmed here without waiting for re-ranking, and the picker is answered here since a
Streamlit rerun for every letter typed is too slow. A concept's full list of mentions and its marked
phrases come from here too, which keeps the view small.
"""

from collections.abc import Callable, Mapping
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from lmtc_assist.project import UserError
from lmtc_assist.project.review.cards import Card
from lmtc_assist.project.review.page import ReviewPage
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import access

_BODY = {"project": str, "curator": str, "language": str, "events": list}
_EVENT = {"id": str, "kind": str, "document": str, "payload": dict}


async def _decisions(request: Request) -> JSONResponse:
    person = access.identify(request)
    # Another site's page cannot send this type without asking first, and is never allowed to.
    if request.headers.get("content-type") != "application/json":
        return JSONResponse({"error": "Decisions are sent as application/json."}, 415)
    try:
        body = await request.json()
    except ValueError:
        body = None
    if not (_has(body, _BODY) and body["events"] and all(_has(e, _EVENT) for e in body["events"])):
        return JSONResponse({"error": "That is not a list of decisions."}, 400)
    if person and person.name != body["curator"]:  # A tab that the last person left open.
        return JSONResponse({"error": "Those are another curator's decisions."}, 403)
    try:
        return JSONResponse(await run_in_threadpool(_hand_in, body))
    except UserError as error:
        return JSONResponse({"error": str(error)}, 404)


def _has(value: object, types: Mapping[str, type]) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(k), t) for k, t in types.items())


def _hand_in(body: dict[str, Any]) -> dict[str, Any]:
    page = session.home().open(body["project"]).review_page
    return page.hand_in(body["curator"], body["events"], body["language"])


def _concepts(request: Request) -> JSONResponse:
    return _look_up(request, ReviewPage.choices)


def _mentions(request: Request) -> JSONResponse:
    return _look_up(request, ReviewPage.mentions)


def _marked(request: Request) -> JSONResponse:
    return _look_up(request, ReviewPage.marked)


def _look_up(request: Request, answer: Callable[[ReviewPage, Card], Card]) -> JSONResponse:
    query = dict(request.query_params)
    if person := access.identify(request):
        query["curator"] = person.name
    try:
        return JSONResponse(answer(session.home().open(query["project"]).review_page, query))
    except (KeyError, UserError):
        return JSONResponse({"error": "No such project, concept or passage."}, 404)


ROUTES = [
    Route("/lookup/concepts", _concepts),
    Route("/lookup/mentions", _mentions),
    Route("/lookup/marked", _marked),
    Route("/review/decisions", _decisions, methods=["POST"]),
]
