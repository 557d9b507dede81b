from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.tamlec_step import OperationCounter
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.tamlec import loss, tiles
from lmtc_assist.models.tamlec.adapt import adapt
from lmtc_assist.models.tamlec.examples import Example
from lmtc_assist.models.tamlec.layers import bucket
from lmtc_assist.models.tamlec.predictor import Predictor
from lmtc_assist.models.tamlec.train import train
from lmtc_assist.taxonomy import Taxonomy
from tests.models.tamlec.corpus import TAXONOMY, branch, documents, recipe

TAUGHT = [concept for concept in TAXONOMY.offered if concept not in ("a21", "b20", "c01")]
MIXED = [
    *documents(TAXONOMY.offered, 29, seed=1, each=2),
    *(replace(d, rejected=("a01", "c1")) for d in documents(["a00", "s1"], 9)),
    *(replace(d, labels=None, known=("b1",), rejected=("b10", "s0")) for d in documents(["b1"], 3)),
]


def scrambled(**changes):
    """With no weight left at its first zero or one, where it would hide a mistake."""
    settings = recipe(epochs=0, min_steps=1, adapt_steps=1, **changes)
    model = train(TAXONOMY, documents(TAUGHT, 60), "en", settings, Run())
    model = adapt(model, "c", documents(["c01"], 3), Run())
    torch.manual_seed(0)
    for name, parameter in model.network.named_parameters():
        learned = parameter.data[1:] if name.endswith(("free", "labels")) else parameter.data
        learned += 0.1 * torch.randn_like(learned)
    return model


def loss_and_gradients(model, given):
    model.network.zero_grad()
    reading = model.read(model.lexicon.read(given, model.settings))
    total = loss.batch_loss(model, reading, [Example.of(d, model.space) for d in given], "abc")
    total.backward()
    return total, {n: p.grad for n, p in model.network.named_parameters() if p.grad is not None}


def enter_each(predictor, reading, tasks):
    return torch.stack([predictor.enter(reading, task) for task in tasks], dim=1)


@pytest.mark.parametrize(
    "changes",
    [{}, {"task_blocks": False}, {"reader": "tokens", "shortcut": False, "calibrate": False}],
)
def test_all_tasks_at_once_give_the_loss_and_gradients_of_one_at_a_time(changes, monkeypatch):
    """In the second batch, two tasks have no row: a gradient of zeros would let AdamW move them."""
    model = scrambled(**changes)
    batches = [MIXED, documents(["c00", "c1"], 3)]
    together = [loss_and_gradients(model, batch) for batch in batches]
    monkeypatch.setattr(tiles, "TILE_COST", 0.5)
    in_small_tiles = [loss_and_gradients(model, batch) for batch in batches]
    monkeypatch.setattr(loss, "enter_all", enter_each)
    monkeypatch.setattr(loss, "step_all", Predictor.step)
    apart = [loss_and_gradients(model, batch) for batch in batches]
    torch.testing.assert_close(together, apart, rtol=1e-4, atol=2e-4)
    torch.testing.assert_close(in_small_tiles, apart, rtol=1e-4, atol=2e-4)


def test_tiles_keep_the_gradient_in_mixed_precision():
    torch.manual_seed(0)
    layers = [torch.nn.Linear(4, 3) for _ in range(2)]
    tiled = tiles.Tiles(np.array([200, 3]), torch.device("cpu"))
    with torch.autocast("cpu", torch.bfloat16):
        rows = tiles.TiledLayers(tiled, [[layer] for layer in layers])(
            layers[0], torch.ones(len(tiled), 4)
        )
    rows[tiled.places].sum().backward()
    assert len(tiled.owners) > 2
    assert [layer.weight.grad.unique().tolist() for layer in layers] == [[200], [3]]


def test_more_tasks_take_no_more_operations_or_copies():
    def counts(roots):
        taxonomy = Taxonomy([concept for root in roots for concept in branch(root)])
        given = documents([f"{root}00" for root in roots], 6 * len(roots))
        model = train(taxonomy, given, "en", recipe(epochs=0, min_steps=1), Run())
        reading = model.read(model.lexicon.read(given, model.settings))
        examples = [Example.of(document, model.space) for document in given]
        with OperationCounter() as counter:
            loss.batch_loss(model, reading, examples, roots).backward()
        return counter.operations, counter.copies

    assert counts("abcdefghijkl") == counts("abc")


def test_sizes_fall_into_four_buckets_for_each_doubling():
    assert sorted({bucket(size) for size in range(33, 65)}) == [40, 48, 56, 64]
    assert all(size <= bucket(size) < 1.25 * size for size in range(1, 300))
