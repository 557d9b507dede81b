"""An invented corpus in which each document names its one label."""

import json
import os

import pytest

from tests.samples import FOOD, write_jsonl

NAMES = {"apple": "apple", "pear": "pear", "cider": "cider press", "ladder": "orchard ladder"}

needs_annif = pytest.mark.skipif(
    not os.environ.get("LMTC_ANNIF"), reason="set LMTC_ANNIF to the `annif` program"
)


def documents(prefix, count):
    concepts = list(NAMES)
    return [
        {
            "id": f"{prefix}-{n}",
            "title": f"The {NAMES[concepts[n % 4]]}",
            "text": f"Entry {prefix} {n}.\nSeen\tby the gate this morning.",
            "labels": [concepts[n % 4]],
        }
        for n in range(count)
    ]


def marked_documents(count):
    """Each has its concept's name, and a word for the cider press that only a mark teaches."""
    return [
        record
        | {
            "text": f"Zork {record['text']}",
            "labels": list(dict.fromkeys([*record["labels"], "cider"])),
            "marks": [{"concept": "cider", "spans": [[0, 4]]}],
        }
        for record in documents("marked", count)
    ]


def arguments(folder, train=24, test=5):
    """The options that name the files. With no test documents, there is no work folder either."""
    files = {"taxonomy": FOOD, "train": documents("train", train)}
    if test:
        files["test"] = documents("test", test)
    named = [f"--{n}={write_jsonl(folder / f'{n}.jsonl', rows)}" for n, rows in files.items()]
    return [*named, "--k=1", *([f"--work={folder / 'work'}"] if test else [])]


def results(folder):
    return json.loads((folder / "work" / "results.json").read_text())["results"]
