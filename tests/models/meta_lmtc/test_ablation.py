import json

import pytest

from lmtc_assist.documents import Document
from lmtc_assist.models.meta_lmtc.train import train
from lmtc_assist.models.runtime import Run
from tests.models.meta_lmtc.harbour import TAXONOMY, documents, small
from training import meta_lmtc_ablation


def test_label_groups_follow_the_training_counts():
    training = [Document(str(n), "", labels=("cod", "eel") if n else ("cod",)) for n in range(50)]
    dev = [Document("dev", "", labels=("cod", "barge"))]
    assert meta_lmtc_ablation.label_groups(training, dev) == [{"cod"}, {"eel"}, {"barge"}]


@pytest.mark.parametrize("variant", meta_lmtc_ablation.VARIANTS)
def test_every_variant_takes_as_many_steps(variant):
    reports = []
    settings = meta_lmtc_ablation.at_equal_steps(small(meta_steps=3, epochs=2), variant, 12)
    train(TAXONOMY, documents(12), "en", settings, Run(report=reports.append))
    assert sum(report.loss is not None for report in reports) == 3 + 2 * 2


def test_corrections_are_for_rare_concepts_and_are_not_scored():
    training = [Document(str(n), "", labels=("cod",)) for n in range(3)]
    labels = [("cod",), ("eel",), ("cod", "eel"), ("eel",)]
    dev = [Document(str(n), "", labels=own) for n, own in enumerate(labels)]
    assert meta_lmtc_ablation.corrections(training, dev) == ([dev[1]], dev[2:])


@pytest.mark.parametrize("base", ["bag", "zagru"])
def test_corrections_teach_a_copy_of_the_model(base):
    settings, eel = small(base, width=32, epochs=5), Document("d", "crude", labels=("eel",))
    model, twin = (train(TAXONOMY, documents(12), "en", settings, Run()) for _ in range(2))
    taught = meta_lmtc_ablation.corrected(model, [eel], 0.1, Run())
    after, kept, before = (m.rank([eel], 1, ["eel"])[0][0].score for m in (taught, model, twin))
    assert after > kept == before


def test_one_command_prints_every_row(tmp_path, capsys):
    records = [{"id": d.id, "text": d.text, "labels": d.labels} for d in documents(40)]
    files = {
        "taxonomy": [c.to_record() for c in TAXONOMY],
        "train": records[20:],
        "dev": records[:20],
    }
    for name, lines in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    quick = ["--set", "width=8", "meta_steps=1", "min_steps=1", "--rates", "0.02", "0.04"]
    meta_lmtc_ablation.main(["--data", str(tmp_path), "--documents", "6", "--seeds", "2", *quick])
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    assert [row[0] for row in rows] == ["no meta phase", "SIMPLE-EXT", "mixed"]
    assert {row[1] for row in rows} <= {"0.02", "0.04"}
    assert all("±" in row[2] and "±" in row[-1] for row in rows)
