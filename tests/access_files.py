"""Access files for tests, and the cookie that a sign-in leaves."""

import json
import time

from streamlit.web.server.starlette.starlette_app_utils import create_signed_value

# Sent only as a header to a server on 127.0.0.1, and never looked up.
PUBLIC_HOST = "labels.example.invalid"
PUBLIC_URL = f"https://{PUBLIC_HOST}"
LEAD, CURATOR = "lead@example.invalid", "curator@example.invalid"
TOKEN = "token-for-tests-0123456789"
COOKIE_SECRET = "cookie-secret-for-tests-0123456789"


def write_access(path, url=PUBLIC_URL, issuer=PUBLIC_URL, leads=(LEAD,), curators=(CURATOR,)):
    path.write_text(
        f"""
        [api]
        token = "{TOKEN}"
        [people]
        leads = {json.dumps(leads)}
        curators = {json.dumps(curators)}
        [sign_in]
        public_url = "{url}"
        issuer = "{issuer}"
        client_id = "tests"
        client_secret = "client-secret-for-tests"
        cookie_secret = "{COOKIE_SECRET}"
        """
    )
    return path


def claims(email, **changes):
    usual = {"email_verified": True, "exp": time.time() + 3600, "origin": PUBLIC_URL}
    every = {"is_logged_in": True, "email": email, **usual, **changes}
    return {name: value for name, value in every.items() if value is not None}


def cookie(email, secret=COOKIE_SECRET, **changes):
    signed = create_signed_value(secret, "_streamlit_user", json.dumps(claims(email, **changes)))
    return {"Cookie": f"_streamlit_user={signed.decode()}"}


def use_netrc(folder, monkeypatch):
    """From here on, `requests` sends the token to this machine, as docs/rest.md describes."""
    (folder / "netrc").write_text(f"machine 127.0.0.1 login api password {TOKEN}\n")
    monkeypatch.setenv("NETRC", str(folder / "netrc"))
