import json

from lmtc_assist.documents import Document
from tests.models.meta_lmtc.harbour import TAXONOMY, documents
from training import meta_lmtc_ablation


def test_label_groups_follow_the_training_counts():
    training = [Document(str(n), "", labels=("cod", "eel") if n else ("cod",)) for n in range(50)]
    dev = [Document("dev", "", labels=("cod", "barge"))]
    assert meta_lmtc_ablation.label_groups(training, dev) == [{"cod"}, {"eel"}, {"barge"}]


def test_one_command_prints_every_row(tmp_path, capsys, monkeypatch):
    quick = {"width": 8, "meta_steps": 1, "epochs": 1}
    monkeypatch.setattr(meta_lmtc_ablation, "read_recipe", lambda *_: quick)
    records = [{"id": d.id, "text": d.text, "labels": d.labels} for d in documents(20)]
    files = {
        "taxonomy": [c.to_record() for c in TAXONOMY],
        "train": records[8:],
        "dev": records[:8],
    }
    for name, lines in files.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    meta_lmtc_ablation.main(["--data", str(tmp_path), "--documents", "6", "--seeds", "2"])
    rows = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()[2:]]
    assert [row[0] for row in rows] == ["6"] * 5 + ["12"] * 2
    assert [row[1] for row in rows] == [*meta_lmtc_ablation.VARIANTS, "no meta phase", "mixed"]
    assert "±" in rows[0][-1]
