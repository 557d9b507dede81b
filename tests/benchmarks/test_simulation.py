import pytest

from lmtc_assist.documents import Document, Mark
from lmtc_assist.project import Project
from tests.benchmarks.orchard import arguments, documents, marked_documents
from tests.samples import FOOD, make_project, write_jsonl
from training.curator import Curator
from training.simulation import in_order, main, paired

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


def reviewed(folder, gold, marks):
    with make_project(folder / "p", documents=[Document("d", gold.text)]) as project:
        figures = Curator(project, k=1, patience=1, marks=marks).review(gold)
        stored = project.document("d")
    return figures, stored


def words(marks, document):
    return [(mark.concept, mark.words(document), mark.suggested) for mark in marks]


def test_without_marking_decisions_keep_the_evidence_that_was_shown(tmp_path):
    gold = Document("d", TEXT, labels=("apple", "ladder"), marks=(Mark("ladder", ((0, 2),)),))
    figures, stored = reviewed(tmp_path, gold, marks=False)

    assert words(stored.marks, stored) == [("apple", "apple … apple", True)]
    assert words(stored.wrong_marks, stored) == [("pear", "pear", True)]
    assert figures["keys"] == len(["A", "X", "/", *"orchard", "Enter", "D"])
    assert figures["keys_by_code"] == len(["A", "X", "/", *"T15", "Enter", "D"])


@pytest.mark.parametrize(("marked", "correcting"), [("apple", 0), ("Cox", len("Fcox") + 2)])
def test_with_marking_evidence_is_confirmed_or_corrected(tmp_path, marked, correcting):
    plain = Document("d", "An apple. It is a Cox.")
    own = tuple(Mark.find(plain, "apple", marked))
    gold = Document("d", plain.text, labels=("apple",), marks=own)
    figures, stored = reviewed(tmp_path, gold, marks=True)

    assert stored.marks == own
    assert (figures["accepted"], figures["correcting"]) == (1, correcting)


def test_a_missing_label_is_taken_from_the_list_for_its_words_or_searched_for(tmp_path):
    plain = Document("d", "A pear, a pear and a pear. Then steps. Last of all a pippin.")
    own = (*Mark.find(plain, "ladder", "steps"), *Mark.find(plain, "apple", "pippin"))
    gold = Document("d", plain.text, labels=("ladder", "apple"), marks=own)
    figures, stored = reviewed(tmp_path, gold, marks=True)

    assert stored.marks == own
    assert [figures[name] for name in ("accepted", "listed", "searched")] == [0, 1, 1]
    ladder, apple = ["F", *"steps", "Tab", *"orchard", "Enter"], ["F", *"pippin", "Tab", "Enter"]
    assert figures["keys"] == len(["X", *ladder, *apple, "D"])


def test_the_interval_of_a_count_is_not_cut_off_at_one():
    before, after = ({key: {"keys": count} for key in "abc"} for count in (30, 20))
    assert paired(before, after, "keys", 1) == ["30.00", "20.00", "-10.00 (-10.00 to -10.00)"]


def test_a_marked_corpus_is_reviewed_both_ways_from_its_texts_alone(tmp_path, capsys, monkeypatch):
    write_jsonl(tmp_path / "taxonomy.jsonl", FOOD)
    write_jsonl(tmp_path / "dev.jsonl", documents("dev", 4))
    write_jsonl(tmp_path / "marked.jsonl", marked_documents(4))
    added, add = [], Project.add
    monkeypatch.setattr(Project, "add", lambda own, *new: (added.extend(new), add(own, *new)))
    main([f"--data={tmp_path}", "--split=marked"])

    assert [(d.labels, d.known, d.marks) for d in added] == [(None, (), ())] * 4
    without, marking, both = capsys.readouterr().out.strip().split("\n\n")
    keys = [table.splitlines()[-1].split(" | ")[-2] for table in (without, marking)]
    assert f"| Keys | {keys[0]} | {keys[1]} |" in both
    with pytest.raises(SystemExit):
        main([f"--data={tmp_path}", "--compare=marking"])
    assert "dev.jsonl needs `marks`" in capsys.readouterr().err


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
