"""Who is calling, and whether they may. Pages, routes and the socket all ask `admit`."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from lmtc_assist.errors import UserError
from lmtc_assist.ui.auth.policy import Policy, plain_address
from lmtc_assist.ui.streamlit_internals import user_cookie

Claims = Mapping[str, Any]
"""What the provider's ID token says of someone. Empty for someone who has not signed in."""

_policy: Policy | None = None


@dataclass(frozen=True)
class Person:
    name: str
    lead: bool


class RefusedError(UserError):
    """With the status 401 when signing in would help, and 403 when the account is the cause."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def use_policy(chosen: Policy) -> None:
    global _policy
    _policy = chosen


def has_sign_in() -> bool:
    return bool(_policy and _policy.sign_in)


def admit(claims: Claims) -> Person | None:
    """The person, as the allow-list has them at this moment, or None if there is no sign-in."""
    if _policy is None or _policy.sign_in is None:
        return None
    if not claims.get("is_logged_in"):
        raise RefusedError(401, "Sign in with your organisation's account to go on.")
    # Streamlit's cookie lasts a month, whatever the provider allowed.
    if not isinstance(ends := claims.get("exp"), int | float) or ends <= time.time():
        raise RefusedError(401, "Your sign-in has expired. Sign in again to go on.")
    email, verified = claims.get("email"), claims.get("email_verified", _policy.sign_in.trust_email)
    if not isinstance(email, str) or verified not in (True, "true"):
        raise RefusedError(403, "Your account has no verified e-mail address.")
    try:
        name, people = plain_address(email), _policy.people()
    except UserError as error:
        raise RefusedError(403, str(error)) from None
    if name not in people.leads and name not in people.curators:
        raise RefusedError(403, f"{name} is not on this team's list. Ask a lead to add you.")
    return Person(name, name in people.leads)


def read_claims(request: HTTPConnection) -> Claims:
    """What `st.login` recorded of whoever calls a route or opens the socket."""
    if _policy is None or _policy.sign_in is None:
        return {}
    secret, origin = _policy.sign_in.cookie_secret, _policy.sign_in.public_url
    signed = user_cookie(request.cookies, secret)
    claims = json.loads(signed) if signed else {}
    return claims if claims.get("origin") == origin else {}


def identify(request: HTTPConnection) -> Person | None:
    """Who calls a route, or None if there is no sign-in. Anyone else gets a 401 or a 403."""
    try:
        return admit(read_claims(request))
    except RefusedError as refusal:
        raise HTTPException(refusal.status, str(refusal)) from None
