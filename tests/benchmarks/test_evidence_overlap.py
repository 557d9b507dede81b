import pytest
from click.testing import CliRunner

from lmtc_assist import cli
from tests.samples import make_project, write_jsonl
from training.evidence_overlap import main


def marks(concept, *spans):
    return [{"concept": concept, "spans": [span]} for span in spans]


def suggested(concept, *spans):
    return {"id": concept, "evidence": {"marks": marks(concept, *spans)}}


@pytest.fixture
def gold(tmp_path):
    own = marks("apple", [0, 2], [3, 8]) + marks("pear", [15, 19]) + marks("ladder", [0, 2])
    labels = ["apple", "pear", "cider", "ladder"]
    record = {"id": "d", "text": "An apple and a pear.", "labels": labels, "marks": own}
    return str(write_jsonl(tmp_path / "gold.jsonl", [record]))


def run(gold, folder, suggestions, document="d"):
    path = write_jsonl(folder / "found.jsonl", [{"id": document, "suggestions": suggestions}])
    main([gold, str(path)])


def test_only_the_first_mention_of_a_shown_gold_concept_counts(gold, tmp_path, capsys):
    shown = [suggested("apple", [7, 12]), suggested("pear", [3, 8], [15, 19]), suggested("cider")]
    wrong = [suggested(f"wrong-{n}", [3, 8]) for n in range(17)]
    run(gold, tmp_path, [*shown, *wrong, suggested("ladder", [0, 2])])

    assert capsys.readouterr().out.splitlines()[2:] == [
        "| No mention | 1 | 3 | 33.3 |",
        "| Overlap, of all | 1 | 3 | 33.3 |",
        "| Overlap, of those with a mention | 1 | 2 | 50.0 |",
    ]


def test_it_reads_what_suggest_writes(gold, tmp_path, capsys):
    make_project(tmp_path / "p").close()
    printed = CliRunner().invoke(cli.main, ["suggest", str(tmp_path / "p"), gold, "--evidence"])
    (tmp_path / "found.jsonl").write_text(printed.stdout)
    main([gold, str(tmp_path / "found.jsonl")])

    assert "| Overlap, of those with a mention | 2 | 2 | 100.0 |" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("suggestion", "document", "message"),
    [({"id": "apple"}, "d", "has no evidence"), (suggested("apple"), "e", "lack the document d")],
)
def test_suggestions_that_cannot_be_scored_are_refused(
    gold, tmp_path, capsys, suggestion, document, message
):
    with pytest.raises(SystemExit):
        run(gold, tmp_path, [suggestion], document)
    assert message in capsys.readouterr().err
