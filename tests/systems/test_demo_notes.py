import json

from lmtc_assist.resources import ASSETS


def test_the_demos_finished_notes_raise_no_warning(icd):
    lines = (ASSETS / "demo" / "medical-documents.jsonl").read_text("utf-8").splitlines()
    finished = {note["id"]: note["labels"] for note in map(json.loads, lines) if "labels" in note}
    assert len(finished) == 38
    for name, codes in finished.items():
        assert all(code in icd.taxonomy for code in codes), name
        assert icd.warnings(codes, codes[0]) == [], name
