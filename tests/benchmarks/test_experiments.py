import ast
import json

import pytest

from lmtc_assist.resources import RECIPES
from tests.benchmarks.orchard import documents
from tests.samples import FOOD, write_jsonl
from training import combined, fit_blend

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


def test_the_experiments_import_no_benchmark():
    """The benchmarks import them, so that would be a circle."""
    for path in RECIPES.parent.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        imports = (ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom))
        assert not [line for line in imports if line.split()[1].startswith("benchmarks")], path
