import gzip
import json
import socket

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.resources import BASE
from tests.samples import FLAT, FOOD, ORCHARD, make_project, write_jsonl


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.mark.parametrize("finished", [0, 1, 3])
@pytest.mark.parametrize(("concepts", "tats"), [(FOOD, 2), (FLAT, 1)], ids=["dag", "flat"])
def test_the_whole_job(run, tmp_path, concepts, tats, finished):
    write_jsonl(tmp_path / "t.jsonl", concepts)
    done = [{"id": d.id, "text": d.text, "labels": list(d.labels)} for d in ORCHARD[:finished]]
    write_jsonl(tmp_path / "d.jsonl", [*done, {"id": "open", "text": "To do."}])
    write_jsonl(tmp_path / "q.jsonl", [{"id": "q", "text": "One pear.", "labels": ["pear"]}])

    assert run("init", "p", "--taxonomy", "t.jsonl").exit_code == 0
    added = run("add", "p", "d.jsonl")
    assert (added.stdout, added.stderr) == ("", f"d.jsonl: {finished + 1} added.\n")
    suggested = json.loads(run("suggest", "p", "q.jsonl").stdout)
    assert suggested["id"] == "q"
    assert suggested["suggestions"][0]["path"][-1] == "pear"
    assert suggested["suggestions"][0]["evidence"]["passages"] == ["One pear."]
    assert json.loads(run("evaluate", "p", "q.jsonl").stdout)["RP"] == 100
    assert [json.loads(line) for line in run("export", "p").stdout.splitlines()] == done
    assert json.loads(run("status", "p", "--json").stdout) == {
        "concepts": len(concepts),
        "tats": tats,
        "documents": finished + 1,
        "done": finished,
        "model": None,
    }


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("status nowhere", "nowhere is not a project"),
        ("init p --taxonomy p-taxonomy.jsonl", "already a project"),
        ("init q --taxonomy absent.ttl", "absent.ttl"),
        ("init q --taxonomy p-taxonomy.jsonl --language English", "not a language code"),
        ("add p absent.txt", "absent.txt"),
        ("suggest p q.txt --engine tamlec", "no trained tamlec model"),
        ("suggest p q.txt --among q.txt", "no concept 'a pear'"),
        ("suggest p q.txt --among absent.txt", "absent.txt"),
        ("evaluate p q.txt", "No document has a label"),
        ("export p --since yesterday", "'yesterday' is not a date"),
        ("export p --format annif-tsv --no-text", "need the text"),
        ("export p out.xlsx.gz", "compressed already"),
        ("export p . --format annif-folder", "already exists"),
        ("export p nowhere/out.csv", "no folder nowhere"),
    ],
)
def test_a_mistake_is_one_clear_message(run, tmp_path, words, cause):
    make_project(tmp_path / "p")
    (tmp_path / "q.txt").write_text("a pear")
    result = run(*words.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_a_changed_text_waits_for_replace_or_keep(run, tmp_path):
    project = make_project(tmp_path / "p", documents=ORCHARD)
    (tmp_path / "d1.txt").write_text("Another text.")
    assert "--replace or --keep" in run("add", "p", "d1.txt").stderr
    (tmp_path / "other.txt").write_text("Unrelated.")
    run("add", "p", "other.txt", "--replace")
    assert project.document("d1").done
    run("add", "p", "d1.txt", "--replace")
    assert (project.document("d1").text, project.document("d1").done) == ("Another text.", False)


def test_export_takes_its_format_from_the_file(run, tmp_path):
    make_project(tmp_path / "p", documents=ORCHARD)
    run("export", "p", "out.csv", "--no-text")
    written = (tmp_path / "out.csv").read_text(encoding="utf-8-sig")
    assert written.startswith('"id",')
    assert "cellar" not in written


def test_export_compresses_and_adds_ancestors(run, tmp_path):
    make_project(tmp_path / "p", documents=ORCHARD[1:2])
    run("export", "p", "out.jsonl.gz", "--ancestors")
    record = json.loads(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()))
    assert (record["labels"], record["ancestors"]) == (["pear"], ["food", "fruit"])


def test_export_by_batch_and_date_says_why_it_is_empty(run, tmp_path):
    make_project(tmp_path / "p", documents=ORCHARD[:2]).add(ORCHARD[2])
    listed = [line.split("\t") for line in run("batches", "p").stdout.splitlines()]
    assert [(n, count, name) for n, _, count, name in listed] == [
        ("2", "1", "d3"),
        ("1", "2", "2 documents"),
    ]
    assert json.loads(run("export", "p", "--batch", "2").stdout)["id"] == "d3"
    empty = run("export", "p", "--since", "2999-01-01")
    assert (empty.exit_code, empty.stdout) == (0, "")
    assert "None of the documents has changed since 2999-01-01" in empty.stderr


def test_export_the_log_and_the_vocabulary(run, tmp_path):
    project = make_project(tmp_path / "p")
    assert "nothing has been imported or decided" in run("export-log", "p").stderr
    project.add(ORCHARD[0])
    assert json.loads(run("export-log", "p").stdout)["kind"] == "import"
    assert '"urn:lmtc:ladder","T1.5","orchard ladder"' in run("export-vocabulary", "p").stdout


def test_suggest_reports_an_unknown_known_label_and_carries_on(run, tmp_path):
    make_project(tmp_path / "p")
    write_jsonl(tmp_path / "q.jsonl", [{"id": "q", "text": "A pear.", "known": ["quince"]}])
    result = run("suggest", "p", "q.jsonl")
    assert "no concept 'quince'" in result.stderr
    assert json.loads(result.stdout)["suggestions"][0]["id"] == "pear"


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "home", "--port", str(taken.getsockname()[1]))
    assert "is in use" in result.stderr


@pytest.mark.parametrize("name", sorted(main.commands))
def test_every_command_and_option_is_documented(name):
    manual = (BASE / "docs" / "commands.md").read_text(encoding="utf-8")
    assert f"lmtc-assist {name}" in manual
    options = [o for p in main.commands[name].params for o in p.opts + p.secondary_opts]
    assert [option for option in options if option.startswith("--") and option not in manual] == []
