from dataclasses import replace

import pytest
import torch

from lmtc_assist.documents import Document
from lmtc_assist.models.tamlec.examples import Example
from lmtc_assist.models.tamlec.loss import batch_loss, tat_loss
from lmtc_assist.models.tamlec.predictor import IMPOSSIBLE, Query, step_odds
from tests.models.tamlec.corpus import documents

LOGITS = torch.tensor([[0.5, 0.3, 0.2]]).log()
FIRST = torch.tensor([[True, False, False]])


def test_tat_loss_equals_a_value_worked_by_hand():
    # Width 3: s = 0.01 * 3/4 = 0.0075.
    # 0.9925 * -ln 0.5 + 0.0075 * (-ln 0.7 - ln 0.8) = 0.6879486 + 0.0043486
    assert tat_loss(LOGITS, FIRST, torch.tensor([3]), 0.01).item() == pytest.approx(0.6922972)


def test_each_true_label_counts_with_its_tasks_width_and_padding_does_not():
    # Width 1: s = 0.005. The two true labels give 0.995 * -ln 0.75 + 0.005 * -ln 0.75 = 0.2876821
    # and 0.995 * -ln 0.25 + 0.005 * -ln 0.25 = 1.3862944.
    second = torch.cat([torch.tensor([0.75, 0.25]).log(), torch.tensor([IMPOSSIBLE])])
    true = torch.tensor([[True, False, False], [True, True, False]])
    loss = tat_loss(torch.cat([LOGITS, second[None]]), true, torch.tensor([3, 1]), 0.01)
    assert loss.item() == pytest.approx(0.6922972 + 0.2876821 + 1.3862944)


def test_without_smoothing_it_is_cross_entropy():
    assert tat_loss(LOGITS, FIRST, torch.tensor([3]), 0).item() == pytest.approx(0.6931472)


def test_a_certain_mistake_has_a_finite_gradient_that_mends_it():
    logits = torch.tensor([[0.0, 200.0, 0.0]], requires_grad=True)
    tat_loss(logits, FIRST, torch.tensor([3]), 0.01).backward()
    assert logits.grad[0].tolist() == pytest.approx([-0.9925, 0.9925, 0])


def test_uncalibrated_steps_are_the_softmax():
    assert step_odds(LOGITS, torch.zeros(1, 2)).sigmoid()[0].tolist() == pytest.approx(
        [0.5, 0.3, 0.2]
    )


def pushes(model, document):
    """Which way a document moves the biases of the steps in task c, and each task's entry."""
    reading = model.read(model.lexicon.read([document], model.settings))
    loss = batch_loss(model, reading, [Example.of(document, model.space)], list("abc"))
    wanted = [model.generators["c"].free, *(model.generators[task].entry for task in "abc")]
    free, *entries = torch.autograd.grad(loss, wanted)
    moved = {c: free[model.rows["c"][model.space.step(c)], -1] for c in model.space.ids}
    moved |= {task: entry[-1] for task, entry in zip("abc", entries, strict=True)}
    return {concept: "-" if grad > 0 else "+" for concept, grad in moved.items() if grad}


def test_an_open_document_teaches_only_what_was_decided(model):
    opened = Document("d", "noise1 noise2", known=("c00",))
    assert pushes(model, opened) == {"c": "+", "c0": "+", "c00": "+"}
    assert pushes(model, replace(opened, rejected=("c01",))).items() >= {("c01", "-")}
    finished = pushes(model, replace(opened, labels=("c00",)))
    assert [finished[concept] for concept in ("a", "b", "c1", "c2", "c01")] == ["-"] * 5


def test_a_rejection_reaches_below_the_accepted_paths(model):
    finished = Document("d", "wordc10x0 wordc10x1", labels=("c00",))
    assert "c10" not in pushes(model, finished)
    assert pushes(model, replace(finished, rejected=("c10",)))["c10"] == "-"


def test_a_prefix_scores_the_same_alone_and_among_others(model):
    reading = model.read(model.lexicon.read(documents(["s0", "b01"], 2), model.settings))
    queries = [
        Query(1, "b", ("b", "b0")),
        Query(0, "b", ("a", "a0", "s")),
        Query(0, "a", ("a", "a1", "s")),
        Query(0, "a", ("a",)),
        Query(0, "a", ("a", "a0", "s")),
    ]
    together = model.step(reading, queries).logits
    for row, query in zip(together, queries, strict=True):
        [alone] = model.step(reading, [query]).logits
        torch.testing.assert_close(row[: len(alone)], alone, atol=1e-4, rtol=1e-4)
    assert not torch.allclose(together[2], together[4]), "the decoder ignores the prefix"
    assert not torch.allclose(together[1], together[4]), "two tasks share a generator"
