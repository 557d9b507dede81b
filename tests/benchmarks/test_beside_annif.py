import json
import sys

import pytest
from rdflib import RDF, SKOS, Literal, URIRef

from benchmarks.beside_annif import main
from benchmarks.comparison.annif_side import as_skos
from benchmarks.processes import run
from lmtc_assist.formats import read_taxonomy
from lmtc_assist.formats.io.uris import to_uri
from lmtc_assist.project import Project
from tests.benchmarks.orchard import arguments, documents, needs_annif, results
from tests.samples import FOOD, write_jsonl


def test_a_recipe_is_timed_and_its_project_and_suggestions_are_kept(tmp_path, capsys):
    assert main([*arguments(tmp_path), "--systems", "quick", "--top=2"]) == 0

    row = results(tmp_path)["quick"]
    assert (row["documents"], row["RP"]) == (24, 100)
    assert row["add_and_train_seconds"] > row["train_seconds"]
    assert "| quick | 24 | 100.0 |" in capsys.readouterr().out
    lines = (tmp_path / "work/suggestions/quick.jsonl").read_text().splitlines()
    assert sorted(json.loads(line)["id"] for line in lines) == [f"test-{n}" for n in range(5)]
    with Project(tmp_path / "work/product/quick") as project:
        assert project.status()["model"]


def test_a_system_that_fails_does_not_stop_the_next(tmp_path, capsys):
    too_few = arguments(tmp_path, train=2)
    assert main([*too_few, "--systems", "quick", "untrained"]) == 1

    rows = results(tmp_path)
    assert "quick-train.log" in rows["quick"]["error"]
    assert rows["untrained"]["test_documents"] == 5
    assert "| quick | failed |" in capsys.readouterr().out


@needs_annif
def test_annif_reads_titles_and_its_answers_return_to_their_documents(tmp_path):
    chosen = ["--systems", "annif-ensemble", "--cores=2", "--mllm-documents=12"]
    given = arguments(tmp_path)
    # MLLM needs a wrong match to learn from.
    train = [d | {"text": f"{d['text']} It is no pear."} for d in documents("train", 24)]
    write_jsonl(tmp_path / "train.jsonl", train)
    assert main([*given, *chosen]) == 0

    row = results(tmp_path)["annif-ensemble"]
    assert (row["RP"], row["test_documents"]) == (100, 5)
    assert len((tmp_path / "work/annif/train.tsv").read_text().splitlines()) == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--systems", "quikc"], "quikc"),
        (["--annif=/no/such/annif"], "Annif was not found"),
        (["--systems", "quick", "--work={folder}"], "holds other files"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(tmp_path, capsys, options, message):
    with pytest.raises(SystemExit):
        main([*arguments(tmp_path), *(option.format(folder=tmp_path) for option in options)])
    assert message in capsys.readouterr().err
    assert not list(tmp_path.rglob("results.json"))


def test_annif_gets_synonyms_and_relations_and_cannot_suggest_a_group(tmp_path):
    taxonomy = read_taxonomy([write_jsonl(tmp_path / "food.jsonl", FOOD)])[0]
    graph = as_skos(taxonomy, "en")
    apple, fruit, food = (URIRef(to_uri(c)) for c in ("apple", "fruit", "food"))
    assert (apple, SKOS.altLabel, Literal("pippin", "en")) in graph
    assert (apple, SKOS.broader, fruit) in graph
    assert (food, SKOS.member, apple) in graph
    assert (food, RDF.type, SKOS.Concept) not in graph


def test_memory_counts_a_command_s_children(tmp_path):
    child = "import time; held = b'x' * 100_000_000; time.sleep(2)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert run({tmp_path / "out": [sys.executable, "-c", parent]}).memory > 100_000_000
