import gc
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.func import functional_call, grad
from torch.nn import functional as F

from lmtc_assist.models.meta_lmtc import graphs, table
from lmtc_assist.models.meta_lmtc.gradients import accumulate, narrowed
from lmtc_assist.models.meta_lmtc.meta import accumulate_episode
from lmtc_assist.models.meta_lmtc.train import prepare
from lmtc_assist.models.runtime import Run
from tests.models.meta_lmtc.harbour import BASES, TAXONOMY, documents, small

BLOCKS = {"documents_at_once": 3, "concepts_at_once": 4}


def untrained(settings):
    """In double precision, and in eval mode so that no dropout differs between computations."""
    model, _, sampler = prepare(TAXONOMY, documents(12), "en", settings, Run())
    return model.network.double().eval(), sampler


def take_gradients(network):
    found = {name: p.grad.to_dense() for name, p in network.named_parameters()}
    network.zero_grad()
    return found


def loss(parameters, network, batch):
    """The whole batch at once, on the whole table."""
    logits = functional_call(network, parameters, (batch.texts, batch.concepts))
    logits = logits + torch.tensor(batch.offsets)
    chosen = torch.where(torch.tensor(batch.targets) > 0, logits, -logits)
    return -(F.logsigmoid(chosen) * torch.tensor(batch.weights)).sum()


def use_dense_products(monkeypatch):
    for module in (table, graphs):
        monkeypatch.setattr(module, "mix", lambda m, v: torch.tensor(m.toarray()).to(v) @ v)


@pytest.mark.parametrize("base", BASES)
def test_the_meta_gradient_equals_that_of_torch_func(base, transformer, monkeypatch):
    settings = small(base, transformer, name_weight=3.0)
    network, sampler = untrained(settings)
    episodes = [sampler.episode(np.random.default_rng(n)) for n in range(settings.episodes)]

    def ours(**changes):
        network.settings = replace(settings, **changes)
        for episode in episodes:
            accumulate_episode(network, episode, Run())
        return take_gradients(network)

    def objective(parameters, first_order):
        total = 0
        for episode in episodes:
            step = grad(loss)(parameters, network, episode.support)
            local = {
                name: value
                - settings.inner_rate * (step[name].detach() if first_order else step[name])
                for name, value in parameters.items()
            }
            total += loss(local, network, episode.query)
        return total / len(episodes)

    whole, blockwise, first_order = ours(), ours(**BLOCKS), ours(first_order=True)
    by_documents = ours(documents_at_once=3)
    use_dense_products(monkeypatch)
    parameters = {name: p.detach() for name, p in network.named_parameters()}
    expected = grad(objective)(parameters, False)
    torch.testing.assert_close(whole, expected)
    torch.testing.assert_close(blockwise, expected)
    torch.testing.assert_close(by_documents, expected)
    torch.testing.assert_close(first_order, grad(objective)(parameters, True))
    assert max((whole[name] - first_order[name]).abs().max() for name in whole) > 1e-4


@pytest.mark.parametrize("base", BASES)
def test_blockwise_gradients_equal_whole_ones(base, transformer, monkeypatch):
    network, sampler = untrained(small(base, transformer, concepts_at_once=2))
    batch = sampler.batch(np.arange(8), np.random.default_rng(0))
    with narrowed(network, batch):
        total = accumulate(network, batch.by_documents(3), Run())
    blockwise = take_gradients(network)
    use_dense_products(monkeypatch)
    whole = loss(dict(network.named_parameters()), network, batch)
    whole.backward()
    assert total == pytest.approx(whole.item(), rel=1e-5)
    torch.testing.assert_close(blockwise, take_gradients(network))


def test_a_blockwise_meta_gradient_is_the_slope_of_its_loss_under_dropout(transformer):
    network, sampler = untrained(small("zagru", dropout=0.3, episodes=1, **BLOCKS))
    episode = sampler.episode(np.random.default_rng(0))
    bias = network.train().attention.output.bias
    accumulate_episode(network, episode, Run())
    slope, losses = bias.grad.sum().item(), []
    for shift in (1e-7, -2e-7):
        bias.data += shift
        losses.append(accumulate_episode(network, episode, Run()))
    assert (losses[0] - losses[1]) / 2e-7 == pytest.approx(slope, rel=1e-4)


def test_an_episode_leaves_no_tensors_for_the_garbage_collector():
    """A transformer's episode makes hundreds of copies of its weights, which would fill a GPU."""
    network, sampler = untrained(small("zagru", **BLOCKS))
    episode = sampler.episode(np.random.default_rng(0))
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        accumulate_episode(network, episode, Run())
        gc.collect()
        assert not [item for item in gc.garbage if type(item) is torch.Tensor]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
