"""The desk's plain HTTP routes. A decision is confirmed here without waiting for re-ranking."""

from collections.abc import Mapping
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from lmtc_assist.project import UserError
from lmtc_assist.project.review.cards import Cards
from lmtc_assist.project.review.recording import record
from lmtc_assist.store.review.decisions import resolve
from lmtc_assist.ui import session
from lmtc_assist.ui.auth import access
from lmtc_assist.ui.review import lookup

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
        return JSONResponse(await run_in_threadpool(_receipt, body, body["curator"]))
    except UserError as error:
        return JSONResponse({"error": str(error)}, 404)


def _has(value: object, types: Mapping[str, type]) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(k), t) for k, t in types.items())


def _receipt(body: dict[str, Any], curator: str) -> dict[str, Any]:
    """With the warnings as they now stand, so that marking done need not wait for re-ranking."""
    project = session.home().open(body["project"])
    receipt = record(project, curator, body["events"])
    document = body["events"][-1]["document"]
    state = resolve(project.review.history(document)).seen_by(curator)
    warnings = Cards(project, body["language"]).warnings(state)
    return receipt | {"checked": document, "warnings": warnings}


ROUTES = [lookup.ROUTE, Route("/review/decisions", _decisions, methods=["POST"])]
