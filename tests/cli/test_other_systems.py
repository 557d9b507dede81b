"""Files from catalogues and other labelling tools, through the commands."""

import gzip
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from tests.catalogue_samples import marc
from tests.formats.test_catalogue_records import SAMPLES, WRITERS
from tests.samples import FOOD, write_jsonl

RETIRED = {"id": "perry", "label": "perry pear", "retired": True, "replaced_by": ["pear"]}
RESULT = {"taxonomy": [["fruit", "pear"]]}
FILES = {name: SAMPLES[name] for name in WRITERS} | {
    "a.mrc": marc("001 r1", "245 00 $aPears", "650 _7 $apear"),
    "full.json": [{"data": {"text": "Pears"}, "annotations": [{"result": [{"value": RESULT}]}]}],
    "min.json": [{"id": 1, "text": "Pears", "kind": [RESULT], "annotator": 2}],
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(*words):
        return CliRunner().invoke(main, words, catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    run("init", "p", "--taxonomy", str(write_jsonl(tmp_path / "t.jsonl", [*FOOD, RETIRED])))
    return run


def stored(run):
    return list(map(json.loads, run("export", "p", "--status", "all").stdout.splitlines()))


@pytest.mark.parametrize("name", FILES)
def test_a_record_is_suggested_for_evaluated_and_finished(run, name):
    data = FILES[name]
    Path(name).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    assert json.loads(run("suggest", "p", name).stdout)["suggestions"][0]["id"] == "pear"
    assert json.loads(run("evaluate", "p", name).stdout)["RP"] == 100
    assert run("add", "p", name).exit_code == 0
    assert [document["labels"] for document in stored(run)] == [["pear"]]


def test_a_title_alone_is_enough(run):
    Path("a.csv").write_text("id,title,abstract\n1,Pears,\n2,Plums,Blue.\n")
    Path("b.csv").write_text("Key,Item Type,Title,Abstract Note\n3,book,Figs,\n")
    assert run("add", "p", "a.csv", "b.csv").exit_code == 0
    assert [document["title"] for document in stored(run)] == ["Pears", "Plums", "Figs"]


def test_label_cells_of_other_tools(run):
    rows = 'id,text,label\n1,A.,pear#apple\n2,B.,"{""choices"": [""pear"", ""fruit""]}"\n3,C.,x#y\n'
    Path("a.csv").write_text(rows)
    run("add", "p", "a.csv")
    assert [d.get("labels") for d in stored(run)] == [["pear", "apple"], ["pear", "fruit"], None]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", b"id,text,labels\n1,A.,perry pear\n"),
        ("a.mrc", marc("245 00 $aA", "650 _7 $aperry pear$2fruits")),
    ],
)
def test_a_retired_label_is_named_and_finishes_nothing(run, name, data):
    Path(name).write_bytes(data)
    assert "retired concepts, kept as metadata (1): perry" in run("add", "p", name).stderr
    assert "labels" not in stored(run)[0]


def test_gzip_named_as_a_zip(run):
    Path("a.zip").write_bytes(gzip.compress(b"id,text\n1,A.\n"))
    result = run("add", "p", "a.zip")
    assert (result.exit_code, "it is gzip, not zip" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("o.mrc", b"\x1d"),
        ("o.xml", b"MARC21/slim"),
        ("o.rdf", b"<dct:subject"),
        ("o.ttl", b"@prefix"),
    ],
)
def test_the_name_of_an_export_tells_its_format(run, name, sign):
    Path("a.mrc").write_bytes(FILES["a.mrc"])
    run("add", "p", "a.mrc")
    assert [run("export", "p", name).exit_code for _ in range(2)] == [0, 0]
    assert sign in Path(name).read_bytes()
