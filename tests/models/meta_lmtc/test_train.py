import shutil
from dataclasses import replace
from statistics import fmean

import pytest
import torch
from safetensors.torch import load_file

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.models.meta_lmtc.model import load
from lmtc_assist.models.meta_lmtc.train import META, TUNING, train
from lmtc_assist.models.runtime import Run, pick_device
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.signals.meta_lmtc import MetaLmtc
from tests.models.meta_lmtc import processes
from tests.models.meta_lmtc.harbour import BASES, CUES, TAXONOMY, documents, recipe, small
from tests.torchrun import run_two


def precision(model):
    """On new documents, with as many suggestions as each has labels. Chance is 0.25."""
    new = documents(30, seed=1)
    rankings = zip(new, model.rank(new, 2, among=CUES), strict=True)
    return fmean(s.id in d.labels for d, ranking in rankings for s in ranking[: len(d.labels)])


@pytest.mark.parametrize(
    "name",
    ["tiny", "cpu", "gpu", "paper-zagru", "paper-zaggru", "paper-agru-kamg", "paper-z-distilbert"],
)
def test_every_recipe_learns(name, transformer):
    """Only the steps, the rate and the pretrained model differ from the recipe's own.

    The word pieces of that model are random, so they have to be learned too.
    """
    changes = {}
    if recipe(name).transformer:
        changes = {"transformer": transformer, "frozen_pieces": False}
    if recipe(name).encoder:
        changes["encoder"] = transformer
    if recipe(name).base != "bag":
        changes["rate"] = 0.01 if recipe(name).base == "z-distilbert" else 0.003
    settings = recipe(name, meta_steps=1, epochs=40, min_steps=0, **changes)
    assert precision(train(TAXONOMY, documents(24), "en", settings, Run())) > 0.9


def test_the_meta_phase_alone_learns():
    settings = small(width=32, meta_steps=40, meta_rate=0.02, epochs=0)
    assert precision(train(TAXONOMY, documents(24), "en", settings, Run())) > 0.9


@pytest.mark.parametrize("base", ["bag", "zagru"])
@pytest.mark.parametrize("stop", [(META, 1), (META, 2), (TUNING, 2)])
def test_a_resumed_run_equals_an_unbroken_one(base, stop, tmp_path):
    arguments = (TAXONOMY, documents(16), "en", small(base, epochs=2, dropout=0.2, decay=True))

    def cancel(progress):
        if (progress.phase, progress.step) == stop:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(*arguments, Run(report=cancel, checkpoints=tmp_path, checkpoint_seconds=0))
    reports = []
    resumed = train(*arguments, Run(report=reports.append, checkpoints=tmp_path))
    unbroken = train(*arguments, Run())
    assert stop not in [(progress.phase, progress.step) for progress in reports]
    torch.testing.assert_close(
        resumed.network.state_dict(), unbroken.network.state_dict(), rtol=0, atol=0
    )


def test_two_processes_give_the_update_of_one(tmp_path):
    run_two("tests.models.meta_lmtc.processes", tmp_path)
    for case in processes.CASES:
        first, second = (load_file(tmp_path / f"{case}-{rank}") for rank in (0, 1))
        torch.testing.assert_close(first, second, rtol=0, atol=0)
        torch.testing.assert_close(first, dict(processes.weights(case)))


def test_training_carries_on_without_its_pretrained_model(tmp_path):
    notes = []
    settings = small("zagru", width=32, hidden=16, epochs=20)
    settings = replace(settings, transformer=str(tmp_path))
    model = train(TAXONOMY, documents(24), "en", settings, Run(note=notes.append))
    assert precision(model) > 0.9
    assert "start random" in notes[0]


def test_without_its_transformer_the_gpu_recipe_trains_the_bag(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / recipe("cpu").encoder).mkdir(parents=True)  # An empty folder, so no hub is asked.
    notes, settings = [], recipe("gpu", transformer=str(tmp_path))
    index, run = CorpusIndex(TAXONOMY, "en"), Run(note=notes.append)
    model = MetaLmtc.fit(TrainingSet(index, documents(24), [], settings, run)).model
    assert model.settings == recipe("cpu")
    assert precision(model) > 0.9
    assert ["could not be downloaded" in note for note in notes] == [True, True]


def test_the_gpu_recipe_tunes_the_transformer_but_not_its_word_pieces(transformer, tmp_path):
    """In another language, and loaded with the pretrained model gone."""
    pretrained = shutil.copytree(transformer, tmp_path / "pretrained")
    before = load_file(pretrained / "model.safetensors")
    (tmp_path / "empty").mkdir()
    names = {"transformer": str(tmp_path / "empty"), "multilingual_transformer": str(pretrained)}
    settings = recipe("gpu", meta_steps=1, epochs=1, min_steps=0, **names)
    model = train(TAXONOMY, documents(24), "es", settings, Run())
    model.save(tmp_path / "saved")
    shutil.rmtree(pretrained)
    loaded = load(tmp_path / "saved", TAXONOMY)
    after = loaded.network.encoder.state_dict()
    unchanged = [name for name in before if torch.equal(before[name], after[name])]
    assert unchanged == ["embeddings.word_embeddings.weight"]
    assert precision(loaded) == precision(model)


@pytest.mark.parametrize("base", BASES)
def test_one_document_without_a_word_is_enough(base, transformer):
    texts = [Document("1", "...", labels=("cod",))]
    model = train(TAXONOMY, texts, "en", small(base, transformer), Run())
    assert len(model.rank(texts, 3)[0]) == 3


def test_documents_without_a_label_are_refused():
    texts = [Document("1", "a", labels=()), Document("2", "b", known=("sea", "unknown"))]
    with pytest.raises(UserError, match="at least one document with a label"):
        train(TAXONOMY, texts, "en", small(), Run())


def test_divergence_is_explained():
    with pytest.raises(UserError, match="diverged"):
        train(TAXONOMY, documents(24), "en", small("zagru", rate=1e30), Run())


@pytest.mark.cuda
@pytest.mark.parametrize("base", BASES)
def test_a_model_trained_on_cuda_works_on_the_cpu(base, transformer, tmp_path):
    settings = small(base, transformer, width=64, hidden=32, epochs=60, rate=0.005)
    train(TAXONOMY, documents(24), "en", settings, Run(device=pick_device("cuda"))).save(tmp_path)
    assert precision(load(tmp_path, TAXONOMY)) > 0.8
