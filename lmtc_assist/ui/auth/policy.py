"""Where the app listens and who may use it: the address, and the access file."""

import ipaddress
import logging
import os
import re
import secrets
import tomllib
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from lmtc_assist.api.messages import first_fault
from lmtc_assist.errors import InputError, UserError

LOOPBACK = "127.0.0.1"
LOOPBACK_NAMES = (LOOPBACK, "localhost")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def plain_address(email: str) -> str:
    """Only ASCII is folded, since a Kelvin sign would fold into someone else's k."""
    return re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), email.strip())


def _email(text: str) -> str:
    if not re.fullmatch(r"[^@\s*]+@[^@\s*]+", text.strip()):
        raise ValueError("should be one whole e-mail address")
    return plain_address(text)


def _private_url(url: str) -> str:
    parts = urlsplit(url)
    schemes = ("https", "http") if is_loopback(parts.hostname) else ("https",)
    if parts.scheme not in schemes or not parts.hostname or "@" in parts.netloc:
        raise ValueError("should be an https:// URL with a host and no password")
    return url.rstrip("/")


def _origin(url: str) -> str:
    """The URL as a browser writes it in an Origin header."""
    parts = urlsplit(_private_url(url))
    if parts.path or parts.query or parts.fragment:
        raise ValueError("should have no path: the app needs a host name or a port of its own")
    usual = f":{443 if parts.scheme == 'https' else 80}"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual)}"


def _secret(variable: str, shortest: int, otherwise: Any = None) -> Any:
    """A key that the environment may supply in the file's place."""
    return Field(
        default_factory=lambda: os.environ.get(variable) or otherwise,
        min_length=shortest,
        repr=False,
        validate_default=True,
    )


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, hide_input_in_errors=True)


class SignIn(_Table):
    public_url: Annotated[str, AfterValidator(_origin)]
    issuer: Annotated[str, AfterValidator(_private_url)]
    client_id: str = Field(min_length=1)
    client_secret: str = _secret("LMTC_CLIENT_SECRET", 1, "")
    cookie_secret: str = _secret("LMTC_COOKIE_SECRET", 32, secrets.token_urlsafe(32))
    trust_email: bool = False
    """For a provider that never says whether an address is verified."""

    def for_streamlit(self) -> dict[str, Any]:
        return {
            "redirect_uri": f"{self.public_url}/oauth2callback",
            "server_metadata_url": f"{self.issuer}/.well-known/openid-configuration",
            **self.model_dump(include={"client_id", "client_secret", "cookie_secret"}),
        }


class People(_Table):
    leads: list[Annotated[str, AfterValidator(_email)]] = []
    curators: list[Annotated[str, AfterValidator(_email)]] = []


class _Api(_Table):
    token: str | None = _secret("LMTC_API_TOKEN", 24)


class _File(_Table):
    sign_in: SignIn | None = None
    people: People = People()
    api: _Api = Field({}, validate_default=True)


class Policy:
    """Sign-in is settled at the start. The people and the token follow every edit of the file."""

    def __init__(self, address: str = LOOPBACK, file: Path | None = None) -> None:
        self.address = address
        self._file = file and file.resolve()
        content = self._content()
        first = self._parse(content)
        self._latest: tuple[bytes | None, _File | None] = (content, first)
        self.sign_in = first.sign_in
        if not self.sign_in and not is_loopback(address):
            raise UserError(
                f"On {address} other machines could read your documents, so the app needs "
                "sign-in. Give --access an access file with a [sign_in] table, as "
                "docs/deployment.md describes, or leave --address out."
            )
        if bool(self.sign_in) != bool(first.people.leads or first.people.curators):
            raise InputError(str(file), "[sign_in] and [people] are needed together, and filled.")

    @property
    def hosts(self) -> tuple[str, ...]:
        """The names that a request's Host header may hold."""
        own = self.address if is_loopback(self.address) else None
        public = urlsplit(self.sign_in.public_url).hostname if self.sign_in else None
        return tuple(dict.fromkeys(filter(None, (*LOOPBACK_NAMES, own, public))))

    def url(self, port: int) -> str:
        host = f"[{self.address}]" if ":" in self.address else self.address
        return self.sign_in.public_url if self.sign_in else f"http://{host}:{port}"

    def people(self) -> People:
        return self._current().people

    def token(self) -> str | None:
        return self._current().api.token

    def _current(self) -> _File:
        """A broken file admits nobody: the edit may have been meant to shut someone out."""
        content, parsed = None, None
        try:
            content = self._content()
            parsed = self._latest[1] if content == self._latest[0] else self._parse(content)
        except InputError as error:
            if content != self._latest[0]:
                logging.getLogger(__name__).error("Nobody is admitted. %s", error)
        self._latest = (content, parsed)
        if parsed is None:
            raise UserError("The server's access file has a mistake. The server's log names it.")
        return parsed

    def _content(self) -> bytes:
        try:
            return self._file.read_bytes() if self._file else b""
        except OSError as error:
            raise InputError(str(self._file), f"{error.strerror}.") from None

    def _parse(self, content: bytes) -> _File:
        """Errors name a key or a line, and never a value, which might be a secret."""
        source = str(self._file or "LMTC_API_TOKEN")
        try:
            return _File.model_validate(tomllib.loads(content.decode("utf-8-sig")))
        except ValidationError as error:
            raise InputError(source, first_fault(error)) from None
        except ValueError as error:
            line = re.search(r"\(at line (\d+)", str(error))
            raise InputError(source, "this is not TOML.", int(line[1]) if line else None) from None
