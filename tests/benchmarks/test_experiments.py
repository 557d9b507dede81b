import ast
import json

import pytest

from lmtc_assist.resources import RECIPES
from lmtc_assist.suggest.ranking.parameters import fitted
from tests.benchmarks.orchard import documents, marked_documents
from tests.samples import FLAT, FOOD, LEGAL_DOCUMENTS, LEGAL_TAXONOMY, write_jsonl
from training import adaptation, combined, fit_blend, fit_lexicon, fit_wording

WEIGHTS = RECIPES.parents[1] / "lmtc_assist" / "suggest" / "ranking" / "weights" / "1.json"


@pytest.fixture
def corpus(tmp_path):
    write_jsonl(tmp_path / "taxonomy.jsonl", FOOD)
    write_jsonl(tmp_path / "train.jsonl", documents("train", 24))
    write_jsonl(tmp_path / "dev.jsonl", documents("dev", 4))
    return str(tmp_path)


def test_combined_prints_a_row_for_each_engine(corpus, capsys):
    combined.main(["--data", corpus, "--recipe", "quick", "--without", "names", "neighbours"])
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    names = ["| Untrained", "| Combined", "| Without names", "| Without neighbours"]
    assert [row[0] for row in rows] == names
    assert rows[1][1] == "100.0"


@pytest.mark.parametrize("stage", ["lexical", "blend"])
def test_fit_blend_prints_the_weights_that_the_engine_reads(corpus, capsys, stage):
    fit_blend.main([stage, corpus])
    saved = json.loads(WEIGHTS.read_text())
    assert json.loads(capsys.readouterr().out).keys() == saved[stage].keys()


def test_fit_blend_takes_no_candidate_from_learned_words(corpus, monkeypatch):
    def shortlist(index, states, query, original=fit_blend.shortlist):
        used.update(signal.name for signal in states)
        assert not query.parameters.mixing
        return original(index, states, query)

    used = set()
    monkeypatch.setattr(fit_blend, "shortlist", shortlist)
    fit_blend.main(["blend", corpus])
    assert used == {"names", "neighbours"}


@pytest.mark.parametrize("stage", ["wording", "mixing"])
def test_fit_wording_prints_the_weights_that_the_engine_reads(corpus, tmp_path, capsys, stage):
    records = marked_documents(24)
    for record in records[::2]:
        record["text"] += " Rusty iron steps stood by the orchardd ladders."
        record["labels"].append("ladder")
        start = record["text"].index("Rusty")
        record["marks"].append({"concept": "ladder", "spans": [[start, start + 16]]})
    for record in records[1::2]:
        record["text"] += " Rusty iron lay about."
    (codes := tmp_path / "codes").mkdir()  # Billable codes are usually stated in the text.
    write_jsonl(codes / "taxonomy.jsonl", [concept | {"billable": True} for concept in FLAT])
    write_jsonl(codes / "marked.jsonl", records)
    fit_wording.main([stage, corpus, f"{codes}:marked:en"])

    printed, saved = json.loads(capsys.readouterr().out), getattr(fitted(), stage)
    assert {way: own.keys() for way, own in printed.items()} == {
        way: own.keys() for way, own in saved.items() if way != "lexicon"
    }


def test_fit_lexicon_prints_a_weight_for_each_feature_within_the_guidelines(tmp_path, capsys):
    codes = {"I10": "Hypertension", "M10.9": "Gout, unspecified", "R50.9": "Fever, unspecified"}
    concepts = [{"id": code, "label": title, "billable": True} for code, title in codes.items()]
    write_jsonl(tmp_path / "taxonomy.jsonl", concepts)
    write_jsonl(
        tmp_path / "train.jsonl", [{"id": "a", "text": "Gout, fever.", "labels": ["M10.9"]}]
    )
    fit_lexicon.main(["--data", str(tmp_path)])
    printed = json.loads(capsys.readouterr().out)
    assert printed.keys() == fitted().wording["lexicon"].keys()
    assert all(low <= printed[n] <= high for n, (low, high) in fit_lexicon.GUIDELINES.items())


def test_the_experiments_import_no_benchmark():
    """The benchmarks import them, so that would be a circle."""
    for path in RECIPES.parent.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        imports = (ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom))
        assert not [line for line in imports if line.split()[1].startswith("benchmarks")], path


def test_adaptation_prints_the_reach_before_and_after(tmp_path, capsys):
    taxonomy = [json.loads(line) for line in LEGAL_TAXONOMY.read_text("utf-8").splitlines()]
    records = [json.loads(line) for line in LEGAL_DOCUMENTS.read_text().splitlines()]
    write_jsonl(tmp_path / "taxonomy.jsonl", taxonomy)
    write_jsonl(tmp_path / "dev.jsonl", [record for record in records if "labels" in record])
    root = next(concept["id"] for concept in taxonomy if not concept["parents"])
    options = ["--withhold", root, "--recipe", "tiny", "--score", "dev", "--examples", "4"]
    adaptation.main([str(tmp_path / "project"), "--data", str(tmp_path), *options])
    _, _, before, after, _, outside = capsys.readouterr().out.splitlines()
    assert float(after.split(" | ")[1]) >= float(before.split(" | ")[1]) > 0
    assert outside.endswith("changed: 0")
