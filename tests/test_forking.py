"""Work that is shared between processes gives what one process gives.

Each test runs in a program of its own, since this one has threads.
"""

import subprocess
import sys

import pytest
from sqlite_utils import Database

from lmtc_assist.resources import BASE
from tests.samples import make_project, write_jsonl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

TRAINING = """
from dataclasses import replace
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.training.trainer import Trainer
from tests.suggest.test_ranker import NOTE, SETTINGS, TAXONOMY, cases, knowing, scores, using

class Shared(Run):
    def helpers(self, documents):
        return 2

finished = cases(900)
settings = replace(SETTINGS, linear=False, prune=False, documents=160, trees=20)
for run in (Run(), Shared()):
    ranking = Trainer(CorpusIndex(TAXONOMY, "en"), finished, settings, run).train()
    assert ranking.ranker.first
    print(scores(using(knowing(finished), ranking), NOTE))
"""
KILLED = """
import os
from lmtc_assist.forking import forked_map

for item, _ in forked_map(lambda item: item and os._exit(9), range(5), 2):
    print(item)
"""


def run(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, cwd=BASE)


def test_a_long_import_stores_each_text_with_its_own_analysis(tmp_path):
    project = make_project(tmp_path / "p")
    records = [{"id": f"n{n}", "text": f"The pear in crate c{n}x is ripe."} for n in range(2_100)]
    records[2_050]["text"] = "Die Birne in der Kiste ist reif, und wir haben sie nicht gegessen."
    records[2_099]["text"] = records[3]["text"]
    added = run(
        "-m", "lmtc_assist", "add", project.folder, write_jsonl(tmp_path / "n.jsonl", records)
    )
    assert "2,100 added" in added.stderr
    assert "(1): n2099" in added.stderr
    assert [(d.id, d.text) for d in project.documents()] == [tuple(r.values()) for r in records]
    german = Database(project.folder / "project.db")["documents"].rows_where("language = 'de'")
    assert [row["id"] for row in german] == ["n2050"]


def test_helpers_train_the_ranker_that_one_process_trains():
    trained = run("-c", TRAINING)
    assert trained.returncode == 0, trained.stderr
    alone, shared = trained.stdout.splitlines()
    assert shared == alone


def test_a_helper_that_dies_is_reported():
    ended = run("-c", KILLED)
    assert ended.stdout == "0\n"
    assert "A process was ended, perhaps for memory" in ended.stderr
