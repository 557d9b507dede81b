"""A server on 127.0.0.1 whose public URL is not loopback, asked as its proxy would ask."""

import pytest
import requests
from annif_client import AnnifClient

from benchmarks.served import Server, free_port
from tests.access_files import (
    CURATOR,
    LEAD,
    PUBLIC_HOST,
    PUBLIC_URL,
    TOKEN,
    cookie,
    use_netrc,
    write_access,
)
from tests.samples import make_project

BEARER = {"Authorization": f"Bearer {TOKEN}"}
LOOKUP = "/lookup/concepts?project=orchard&mode=search&typed=pear&token=1"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    make_project(home / "orchard").close()
    file = write_access(home / "access.toml", issuer=f"http://127.0.0.1:{free_port()}")
    with Server(home, options=["--access", str(file)]) as running:
        yield running


def ask(server, path, headers=(), method="GET"):
    headers = {"Host": PUBLIC_HOST, "X-Forwarded-For": "127.0.0.1", **dict(headers)}
    return requests.request(method, server.origin + path, headers=headers, allow_redirects=False)


@pytest.mark.parametrize("path", ["/v1/", "/v1/projects", "/v1/vocabs", "/v1/projects/orchard"])
def test_every_rest_route_needs_the_token(server, path):
    wrong = [{}, {"Authorization": f"Bearer {TOKEN}x"}, {"Host": "127.0.0.1"}, cookie(LEAD)]
    assert [ask(server, path, headers).status_code for headers in wrong] == [401] * 4
    assert ask(server, path, BEARER).status_code == 200


def test_the_stock_client_sends_the_token_from_a_netrc_file(server, tmp_path, monkeypatch):
    client = AnnifClient(api_base=f"{server.origin}/v1/")
    with pytest.raises(requests.HTTPError, match="401"):
        client.suggest("orchard", "A pear.")
    use_netrc(tmp_path, monkeypatch)
    assert client.suggest("orchard", "A pear.")[0]["label"] == "pear"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": PUBLIC_URL}, 200),
        ({"Host": "other.example.invalid"}, 403),
        ({"Origin": "https://other.example.invalid"}, 403),
        ({"Origin": f"http://{PUBLIC_HOST}"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_follow_the_public_url(server, headers, status):
    assert ask(server, "/v1/projects", BEARER | headers).status_code == status


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", LOOKUP),
        ("GET", "/media/0123.csv"),
        ("PUT", "/_stcore/upload_file/session/file"),
        ("GET", "/_stcore/bidi-components/desk/index.js"),
        ("GET", "/_stcore/metrics"),
        ("GET", "/a-route-added-later"),
    ],
)
def test_plain_routes_are_closed_to_strangers(server, method, path):
    callers = [
        {},
        BEARER,
        cookie(LEAD, exp=1),
        cookie(LEAD, secret="another server's"),
        cookie(LEAD, origin="https://other.example.invalid"),
        cookie("stranger@example.invalid"),
    ]
    assert [ask(server, path, c, method).status_code for c in callers] == [401] * 5 + [403]


def test_a_curator_reaches_a_plain_route(server):
    assert ask(server, LOOKUP, cookie(CURATOR)).status_code == 200


@pytest.mark.parametrize(
    ("referer", "place"),
    [
        (f"{PUBLIC_URL}/review?project=a%20b&document=1", "/review?project=a%20b&document=1"),
        ("https://other.example.invalid/review", "/review"),
        (f"{PUBLIC_URL}//other.example.invalid/", "/"),
        ("https://[", "/"),
    ],
)
def test_sign_in_returns_only_to_a_page_of_the_app_with_secure_cookies(server, referer, place):
    left = ask(server, "/auth/login", {"Referer": referer}).headers["Set-Cookie"]
    assert left.endswith("; Secure")
    back = ask(server, "/oauth2callback", {"Cookie": left.partition(";")[0]})
    assert back.headers["Location"] == place
