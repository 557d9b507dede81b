"""Who is calling."""

from dataclasses import dataclass

from starlette.requests import HTTPConnection


@dataclass(frozen=True)
class Person:
    name: str
    lead: bool


def identify(request: HTTPConnection) -> Person | None:
    """Who signed in, or None when the app has no sign-in."""
    return request.scope.get("person")
