import json
from dataclasses import replace

import pytest
import torch

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError, UserError
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.tamlec.model import load
from lmtc_assist.models.tamlec.train import PHASE, train
from lmtc_assist.taxonomy import Concept, Taxonomy
from tests.models.tamlec.corpus import TAXONOMY, accuracy, branch, documents, recipe, scores
from tests.models.tamlec.worker import train_and_adapt
from tests.torchrun import run_two

FEW = ["a00", "a01", "a1", "c20"]
QUICK = recipe(epochs=0, min_steps=8)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("tiny", {"min_steps": 30}),
        ("cpu", {"min_steps": 20}),
        ("gpu", {"min_steps": 15}),
        ("paper-tamlec", {"min_steps": 12, "learning_rate": 1e-4, "table_rate": 1e-2}),
    ],
)
def test_every_recipe_learns(name, changes, device):
    settings = recipe(name, epochs=0, word_vectors_model="", **changes)
    model = train(TAXONOMY, documents(FEW, 24), "en", settings, Run(torch.device(device)))
    assert accuracy(model, documents(FEW, 12, seed=1)) > 0.9


def test_it_learns_inner_and_shared_concepts_and_chooses_the_tasks(model):
    assert accuracy(model, documents(TAXONOMY.offered, 60, seed=1)) > 0.9


def test_it_learns_without_the_adaptive_loss_and_task_blocks():
    settings = recipe(min_steps=30, smoothing=0, task_blocks=False)
    model = train(TAXONOMY, documents(FEW, 32), "en", settings, Run())
    assert not any(".block." in name for name in model.network.state_dict())
    assert accuracy(model, documents(FEW, 12, seed=1)) > 0.9


def test_word_vectors_start_from_the_named_file(tmp_path):
    (tmp_path / "glove.txt").write_text("running 0.6 0.8\n")
    settings = replace(QUICK, reader="tokens", word_vectors_file=str(tmp_path / "glove.txt"))
    twice = [Document(name, "Running", labels=("a0",)) for name in "de"]
    model = train(TAXONOMY, twice, "en", settings, Run())
    assert model.network.encoder.words[0, :3].tolist() == pytest.approx([0.6, 0.8, 0])
    assert len(model.rank([Document("empty", "")], 3)[0]) == 3


def test_a_task_with_too_few_documents_is_untrained_and_ranked_from_names(tmp_path):
    train(TAXONOMY, documents(["a00"], 8) + documents(["c1"], 2), "en", QUICK, Run()).save(tmp_path)
    tasks = json.loads((tmp_path / "tasks.json").read_text())
    assert tasks == {"a": {"state": "trained", "documents": 8}}
    assert load(tmp_path, TAXONOMY).rank([Document("d", "nameb21")], 1)[0][0].id == "b21"


def test_with_no_task_to_train_it_says_so():
    notes = []
    model = train(TAXONOMY, documents(FEW, 2), "en", QUICK, Run(note=notes.append))
    assert "names alone" in notes[0]
    assert model.rank([Document("d", "namec1")], 1)[0][0].id == "c1"


def test_tasks_below_the_top_level_keep_the_whole_path():
    tops = [Concept("top", "top"), Concept("group", "group", ("top",), assignable=False)]
    lone = Concept("lone", "lone", ("top",))
    below = [replace(c, parents=c.parents or ("group",)) for c in branch("a") + branch("c")]
    labels = [*FEW, "lone"]
    taxonomy = Taxonomy([*tops, lone, *below])
    model = train(taxonomy, documents(labels, 40), "en", recipe(), Run(), task_level=2)
    assert set(model.generators) == {"a", "c", "lone"}
    tested = documents(labels, 5, seed=1)
    assert accuracy(model, tested) == 1
    assert model.rank(tested, 1)[0][0].path == ("top", "group", "a", "a0", "a00")
    assert set(scores(model, tested[0], among=["top", "a1"])) == {"top", "a1"}


@pytest.mark.parametrize(
    ("taxonomy", "given", "reason"),
    [
        (Taxonomy([Concept("x", "x"), Concept("y", "y")]), documents(["x"], 9), "flat list"),
        (TAXONOMY, [Document("d", "text"), Document("e", "text", labels=())], "nothing to learn"),
    ],
)
def test_what_cannot_be_trained_gives_the_reason(taxonomy, given, reason):
    with pytest.raises(UserError, match=reason):
        train(taxonomy, given, "en", QUICK, Run())


@pytest.mark.parametrize("change", [{"heads": 5}, {"min_steps": 0}, {"dropout": 1.0}])
def test_a_bad_setting_is_named(change):
    with pytest.raises(UserError, match=next(iter(change))):
        recipe(**change)


def test_a_saved_model_ranks_the_same(model, tmp_path):
    model.save(tmp_path)
    tested = documents(TAXONOMY.offered, 5, seed=1)
    assert load(tmp_path, TAXONOMY).rank(tested, 10) == model.rank(tested, 10)
    (tmp_path / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path, TAXONOMY)


def test_a_later_taxonomy_is_mapped_by_id(model, tmp_path):
    model.save(tmp_path)
    kept = [replace(c, retired=c.id == "a00") for c in TAXONOMY if c.id != "a21"]
    kept = [replace(c, label="renamed") if c.id == "b11" else c for c in kept]
    later = Taxonomy([Concept("a3", "newcomer", ("a",)), *branch("d"), *reversed(kept)])
    loaded = load(tmp_path, later)
    [document] = documents(["c01"], 1, seed=1)
    before, after = scores(model, document), scores(loaded, document)
    assert set(after) == set(later.offered)
    assert after["c01"] == pytest.approx(before["c01"], rel=1e-4)
    for text, concept in [("newcomer", "a3"), ("named20", "d20"), ("renamed", "b11")]:
        assert loaded.rank([Document("d", text)], 1)[0][0].id == concept


def test_a_resumed_run_ends_where_a_whole_one_does(tmp_path):
    seen = []

    def stop_once(progress):
        if progress.phase == PHASE:
            seen.append(progress.step)
            if seen == [1, 2, 3]:
                raise KeyboardInterrupt

    run = Run(report=stop_once, checkpoints=tmp_path, checkpoint_seconds=0)
    with pytest.raises(KeyboardInterrupt):
        train(TAXONOMY, documents(FEW, 32), "en", QUICK, run)
    resumed = train(TAXONOMY, documents(FEW, 32), "en", QUICK, run).network.state_dict()
    whole = train(TAXONOMY, documents(FEW, 32), "en", QUICK, Run()).network.state_dict()
    assert seen == list(range(1, 9))
    torch.testing.assert_close(resumed, whole)


def test_two_processes_give_the_update_of_one(tmp_path):
    run_two("tests.models.tamlec.worker", tmp_path)
    two, one = load(tmp_path, TAXONOMY), train_and_adapt()
    for document in documents(TAXONOMY.offered, 6, seed=1, each=2):
        assert scores(two, document) == pytest.approx(scores(one, document), rel=1e-3)
