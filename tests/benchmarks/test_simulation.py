import pytest

from lmtc_assist.documents import Document
from tests.benchmarks.orchard import arguments
from tests.samples import make_project
from training.simulation import Curator, in_order, main

TEXT = "An apple, an apple and a pear."


@pytest.mark.parametrize("rejects", [True, False])
def test_the_curator_s_decisions_are_in_the_log(tmp_path, rejects):
    gold = Document("d", TEXT, labels=("apple", "ladder", "not-in-the-taxonomy"))
    with make_project(tmp_path / "p", documents=[Document("d", TEXT)]) as project:
        figures = Curator(project, k=1, patience=1, rejects=rejects).review(gold)
        kinds = [e.kind for e in project.review.history("d") if e.kind != "import"]
        stored = project.document("d")

    assert kinds == ["accept", *["reject"] * rejects, "add", "done"]
    assert (stored.labels, stored.rejected) == (("apple", "ladder"), ("pear",) * rejects)
    assert [figures[name] for name in ("RP", "accepted", "wrong", "searched")] == [1, 1, 1, 1]
    assert figures["found"] == pytest.approx(1 / 3)


def test_the_informative_order_puts_a_document_with_no_suggestion_last(tmp_path):
    documents = [Document("blank", "Nothing to see."), Document("d", TEXT)]
    with make_project(tmp_path / "p", documents=documents) as project:
        assert [d.id for d in in_order(project, documents, None)] == ["blank", "d"]
        assert [d.id for d in in_order(project, documents, 1)] == ["d", "blank"]


def test_the_command_prints_progress_and_both_comparisons(tmp_path, capsys):
    main([*arguments(tmp_path, test=0), "--documents=8", "--held-apart=4", "--reorder-every=2"])

    progress, rejections, order = capsys.readouterr().out.strip().split("\n\n")
    assert "| 1 to 8 | 100.0 | 100.0 | 100.0 | 1.00 |" in progress
    assert "| RP@1 | 100.00 | 100.00 | +0.00 (+0.00 to +0.00) |" in rejections
    assert "| RP@1 after 4 | 100.00 | 100.00 |" in order


def test_retraining_runs_the_recipe(tmp_path, capsys):
    files = [*arguments(tmp_path, test=0), "--documents=24", "--compare"]
    main([*files, "--retrain-every=22"])
    assert "| 19 to 24 | 100.0 |" in capsys.readouterr().out

    with pytest.raises(SystemExit):
        main([*files, "--retrain-every=2"])
    assert "20" in capsys.readouterr().err.splitlines()[-1]
