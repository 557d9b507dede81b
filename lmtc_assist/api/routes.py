"""The routes, and what stands before each: the token, the size limit and problem reports."""

import base64
import hmac
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus

from anyio import CapacityLimiter, to_thread
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from lmtc_assist.api.answers import Answers
from lmtc_assist.api.messages import MOST_BYTES, first_fault
from lmtc_assist.project import Home, UserError

PREFIX = "/v1"

Answer = Callable[[Request, bytes], Response]

_FORM = "application/x-www-form-urlencoded"
_JSON = "application/json"
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_AT_ONCE = 2  # More would only take the processor from the curators.


def rest_routes(home: Home, token: Callable[[], str | None], private: bool) -> list[Route]:
    """`token` gives the current one. `learn` needs it, and with `private` so does the rest."""
    answers, workers = Answers(home), CapacityLimiter(_AT_ONCE)
    writers = CapacityLimiter(1)  # A write may wait for an import, and must not hold up reads.

    def route(path: str, answer: Answer | None, takes: str = "", writes: bool = False) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                if private or writes:
                    _check_token(request, token())
                if answer is None:
                    raise HTTPException(404, "There is no such route.")
                _check_method(request, ("POST",) if takes else ("GET", "HEAD"))
                body = await _body(request, takes) if takes else b""
                limiter = writers if writes else workers
                return await to_thread.run_sync(answer, request, body, limiter=limiter)
            except Exception as error:
                return _report(error)

        return Route(PREFIX + path, endpoint, methods=_METHODS)

    return [
        route("", answers.info),
        route("/", answers.info),
        route("/vocabs", answers.vocabs),
        route("/projects", answers.projects),
        route("/projects/{project}", answers.project),
        route("/projects/{project}/suggest", answers.suggest, _FORM),
        route("/projects/{project}/suggest-batch", answers.suggest_batch, _JSON),
        route("/projects/{project}/learn", answers.learn, _JSON, writes=True),
        route("/{other:path}", None),  # Else the pages would answer, with a 200.
    ]


def _check_method(request: Request, allowed: tuple[str, ...]) -> None:
    if request.method not in allowed:
        raise HTTPException(405, f"Use {allowed[0]}.", {"Allow": ", ".join(allowed)})


def _check_token(request: Request, token: str | None) -> None:
    if token is None:
        raise HTTPException(403, "This needs a token, and the server has none: set LMTC_API_TOKEN.")
    if not hmac.compare_digest(_offered(request), token.encode()):
        detail = "Send the API token as a Bearer token, or as the password of basic authentication."
        # A Basic challenge would have a browser keep the token, and send it for any site's form.
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _offered(request: Request) -> bytes:
    """Annif's client sets no header of ours, but sends a password that stands in its URL."""
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode("latin-1")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return b""


async def _body(request: Request, media_type: str) -> bytes:
    too_large = HTTPException(413, f"A request holds at most {MOST_BYTES // 2**20} MiB.")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != media_type:
        raise HTTPException(415, f"Send the body as {media_type}.")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:  # A chunked body states no length.
            raise too_large
    return bytes(body)


def _report(error: Exception) -> Response:
    match error:
        case HTTPException():
            return _problem(error.status_code, error.detail, error.headers)
        case ValidationError():
            return _problem(400, first_fault(error))
        case ClientDisconnect():
            return _problem(400, "The body was cut short.")
        case UserError():
            return _problem(503, str(error))
    logging.getLogger(__name__).error("A request failed", exc_info=error)
    return _problem(500, f"The request failed with {type(error).__name__}; see the server's log.")


def _problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    title = HTTPStatus(status).phrase
    problem = {"type": "about:blank", "title": title, "status": status, "detail": detail}
    return JSONResponse(problem, status, headers, "application/problem+json")
