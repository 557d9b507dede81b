"""The stock client and plain requests, against an app served to its own machine."""

import json
from http.client import HTTPConnection

import pytest
import requests
from annif_client import AnnifClient

from benchmarks.served import Server
from lmtc_assist.api.messages import MOST_BYTES
from tests.access_files import TOKEN, use_netrc
from tests.samples import FOOD, ORCHARD, make_project

PEAR = "http://example.invalid/pear"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    pear = {"id": PEAR, "label": "pear", "parents": ["fruit"], "translations": {"fr": "poire"}}
    concepts = [concept for concept in FOOD if concept["id"] != "pear"] + [pear]
    make_project(home / "orchard", concepts, ORCHARD).close()
    (home / "damaged").mkdir()
    (home / "damaged" / "project.db").write_text("This is no database. " * 50)
    with Server(home, env={"LMTC_API_TOKEN": TOKEN}) as running:
        yield running


@pytest.fixture
def client(server):
    return AnnifClient(api_base=f"{server.origin}/v1/")


def test_the_client_lists_projects(server, client):
    assert client.api_info["title"] == "lmtc-assist REST API"
    (listed,) = (p for p in client.projects if p["project_id"] in ("orchard", "damaged"))
    assert listed == client.get_project("orchard")
    assert (listed["name"], listed["language"], listed["is_trained"]) == ("orchard", "en", True)
    with pytest.raises(ValueError, match="no project 'absent'"):
        client.get_project("absent")
    vocab = {"vocab_id": "orchard", "size": 7, "loaded": True, "languages": ["en", "fr"]}
    assert vocab in requests.get(f"{server.origin}/v1/vocabs").json()["vocabs"]


def test_the_client_gets_suggestions_singly_and_in_a_batch(client):
    text = "An orchard ladder leant on the wall, an orchard ladder beside a pear."
    found = client.suggest("orchard", text)
    scores = [result.pop("score") for result in found]
    assert scores == sorted(scores, reverse=True)
    assert {"uri": "urn:lmtc:ladder", "label": "orchard ladder", "notation": "T1.5"} in found
    assert {"uri": PEAR, "label": "pear", "notation": None} in found
    assert len(client.suggest("orchard", text, limit=1)) == 1
    assert len(client.suggest("orchard", text, threshold=scores[1])) == 2
    assert client.suggest("orchard", text, limit=0) == client.suggest("orchard", " ") == []
    assert len(client.suggest("orchard", text, limit=10**30)) == len(found)

    documents = [{"text": "A pippin.", "document_id": "a"}, {"text": ""}, {"text": text}]
    first, empty, last = client.suggest_batch("orchard", documents, limit=2)
    assert (first["document_id"], first["results"][0]["label"]) == ("a", "apple")
    assert empty == {"document_id": None, "results": []}
    assert last["results"] == client.suggest("orchard", text, limit=2)
    assert len(client.suggest_batch("orchard", [{"text": "A pear."}] * 32)) == 32


def test_labels_come_in_the_language_asked_for_and_a_title_counts(server):
    form = {"text": "", "metadata_title": "A pear.", "language": "fr", "limit": 1}
    reply = requests.post(f"{server.origin}/v1/projects/orchard/suggest", data=form)
    assert reply.json()["results"][0]["label"] == "poire"


def test_learning_needs_the_token_stores_once_and_reports_unknown_subjects(
    server, client, tmp_path, monkeypatch
):
    project = make_project(server.home / "taught")
    subjects = [{"uri": "urn:lmtc:cider", "label": "cider press"}, {"uri": "urn:other:quince"}]
    lesson = [{"text": "Scrumpy ferments in barrels.", "subjects": subjects}]
    with pytest.raises(requests.HTTPError, match="401"):
        client.learn("taught", lesson)
    assert project.count() == 0

    use_netrc(tmp_path, monkeypatch)
    with pytest.raises(requests.HTTPError, match="400") as refusal:
        client.learn("taught", [{"text": "No subjects."}])
    assert TOKEN not in str(refusal.value)
    first, again = client.learn("taught", lesson), client.learn("taught", lesson)
    assert (first.status_code, again.status_code) == (204, 204)
    assert again.headers["Import-Summary"] == "REST API: 0 added, 1 already there."
    assert "urn:other:quince" in json.loads(first.headers["Import-Warnings"])[0]
    (stored,) = project.documents()
    assert (stored.labels, stored.metadata) == (
        ("cider",),
        {"unknown_labels": ["urn:other:quince"]},
    )
    assert client.suggest("taught", "Barrels of scrumpy.")[0]["uri"] == "urn:lmtc:cider"


@pytest.mark.parametrize(
    ("route", "headers", "body", "status", "cause"),
    [
        ("orchard/suggest", FORM, "limit=3", 400, "text: Field required"),
        ("orchard/suggest", FORM, "text=secret&limit=-1", 400, "limit"),
        ("orchard/suggest", FORM, "text=secret&threshold=nan", 400, "threshold"),
        ("orchard/suggest", FORM, "text=secret&language=xx", 400, "no labels in 'xx'"),
        ("orchard/suggest", FORM, "text=secret%FF", 400, "UTF-8"),
        ("orchard/suggest", JSON, '{"text": "secret"}', 415, "urlencoded"),
        ("orchard/suggest-batch", JSON, '{"documents": [secret', 400, "Invalid JSON"),
        ("orchard/suggest-batch", JSON, '{"documents": ["secret"]}', 400, "documents.0"),
        ("orchard/suggest-batch", JSON, json.dumps({"documents": [{"text": ""}] * 33}), 400, "32"),
        ("orchard/suggest-batch", JSON, "[" * 1_000_000, 400, "recursion limit"),
        ("orchard/suggest-batch?limit=x", JSON, '{"documents": []}', 400, "limit"),
        ("orchard/learn", JSON, '[{"text": "secret"}]', 400, "0.subjects"),
        ("orchard/learn", JSON, '[{"text": " ", "subjects": []}]', 400, "0.text"),
        ("orchard/learn", JSON, r'[{"text": "\u0000", "subjects": []}]', 400, "0.text"),
        ("orchard/learn", {**JSON, "Authorization": "Bearer é"}, "[]", 401, "token"),
        ("orchard/learn", {**JSON, "Authorization": "Basic é"}, "[]", 401, "token"),
        ("absent/suggest", FORM, "text=secret", 404, "no project"),
        ("damaged/suggest", FORM, "text=secret", 503, "project.db"),
        ("orchard/absent", FORM, "", 404, "no such route"),
        ("orchard", FORM, "", 405, "GET"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_gets_a_problem_report(server, route, headers, body, status, cause):
    reply = requests.post(f"{server.origin}/v1/projects/{route}", data=body, headers=headers)
    assert (reply.status_code, reply.json()["status"]) == (status, status)
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert cause in reply.json()["detail"]
    assert "secret" not in reply.text


def test_a_large_body_is_refused_unread_or_as_soon_as_it_passes_the_limit(server):
    route = "/v1/projects/orchard/suggest"
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("POST", route, headers={**FORM, "Content-Length": str(MOST_BYTES + 1)})
    assert connection.getresponse().status == 413
    connection.close()
    chunks = iter([b"text=", b"a" * MOST_BYTES])
    assert requests.post(server.origin + route, data=chunks, headers=FORM).status_code == 413


def test_without_sign_in_a_proxied_request_is_refused(server):
    reply = requests.get(f"{server.origin}/v1/projects", headers={"X-Forwarded-For": "127.0.0.1"})
    assert (reply.status_code, "needs sign-in" in reply.text) == (403, True)
