import json
import subprocess
import sys

from tests.samples import LEGAL_DOCUMENTS, legal_project, write_jsonl


def suggest(project, file, *options):
    command = [sys.executable, "-m", "lmtc_assist", "suggest", project.folder, file, *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_processes_give_the_same_answers_in_order_and_those_before_a_bad_record(tmp_path):
    project = legal_project(tmp_path / "legal")
    acts = [json.loads(line) for line in LEGAL_DOCUMENTS.read_text(encoding="utf-8").splitlines()]
    records = [{"id": f"q{n}", "text": acts[n % len(acts)]["text"]} for n in range(448)]
    file = write_jsonl(tmp_path / "many.jsonl", records)
    alone = suggest(project, file, "--processes", "1")
    lines = [json.loads(line) for line in alone.stdout.splitlines()]
    assert [line["id"] for line in lines] == [record["id"] for record in records]
    evidence = [s["evidence"] for line in lines for s in line["suggestions"] if s["score"] > 0.02]
    assert all(found["passages"] or found["similar"] for found in evidence)

    with file.open("a") as stream:
        stream.write("{broken\n")
    shared = suggest(project, file, "--processes", "2")
    assert shared.stdout == alone.stdout
    assert shared.returncode == 1
    assert "line 449" in shared.stderr
