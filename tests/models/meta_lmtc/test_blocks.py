import numpy as np
import pytest
import torch

from lmtc_assist.models.meta_lmtc.attention import Gru
from lmtc_assist.models.meta_lmtc.blocks import Blocks, free_memory
from lmtc_assist.models.meta_lmtc.meta import accumulate_episode
from lmtc_assist.models.meta_lmtc.train import prepare, train
from lmtc_assist.models.runtime import Run
from tests.models.meta_lmtc.harbour import TAXONOMY, documents, recipe, small

SETTINGS = small("zagru", documents_at_once=4, concepts_at_once=4)


def fail_calls(monkeypatch, numbers, error):
    """Those calls of the match raise the error."""
    match, calls = Gru.match, []

    def failing(*arguments):
        calls.append(None)
        if len(calls) in numbers:
            raise error
        return match(*arguments)

    monkeypatch.setattr(Gru, "match", failing)


@pytest.mark.parametrize("concepts", [1, 3])
def test_each_pass_encodes_the_support_set_once_for_all_its_blocks(concepts):
    model, _, sampler = prepare(TAXONOMY, documents(12), "en", SETTINGS, Run())
    sizes = []
    model.network.forwards.register_forward_pre_hook(lambda _, words: sizes.append(len(words[0])))
    episode = sampler.episode(np.random.default_rng(0))
    accumulate_episode(model.network, episode, Run(), Blocks(8, concepts))
    assert sizes == [5, 3, 5], "the support set, the query set, and the second derivatives"


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (8, torch.OutOfMemoryError("in the second derivatives of the first episode")),
        (15, RuntimeError("MPS backend out of memory")),  # In the second one's query set.
        (43, RuntimeError("DefaultCPUAllocator: can't allocate memory")),  # In fine-tuning.
    ],
)
def test_a_step_that_runs_out_of_memory_is_repeated_in_half_the_block(call, error, monkeypatch):
    expected, losses, notes = [], [], []
    whole = train(TAXONOMY, documents(16), "en", SETTINGS, Run(report=expected.append))
    fail_calls(monkeypatch, [call], error)
    run = Run(report=losses.append, note=notes.append)
    model = train(TAXONOMY, documents(16), "en", SETTINGS, run)
    assert len([note for note in notes if "blocks of 2 by 4" in note]) == 1
    assert [p.loss for p in losses[1:]] == pytest.approx([p.loss for p in expected[1:]], rel=1e-5)
    torch.testing.assert_close(model.network.state_dict(), whole.network.state_dict())
    assert model.settings == SETTINGS


@pytest.mark.parametrize(
    ("error", "halvings"), [(torch.OutOfMemoryError("full"), 4), (RuntimeError("other"), 0)]
)
def test_an_error_that_no_smaller_block_avoids_is_raised(error, halvings, monkeypatch):
    fail_calls(monkeypatch, range(100), error)
    notes = []
    with pytest.raises(type(error), match=str(error)):
        train(TAXONOMY, documents(16), "en", SETTINGS, Run(note=notes.append))
    assert sum("Memory ran out" in note for note in notes) == halvings


@pytest.mark.parametrize(
    ("gigabytes", "sizes"), [(80, (64, 1_024)), (6, (64, 512)), (1.5, (32, 256)), (0, (1, 1))]
)
def test_blocks_are_sized_from_free_memory(gigabytes, sizes):
    # A pair takes 48 * (1,024 + 2 * 256) bytes, so half of 6 GB holds 40,690 pairs.
    sized = {"max_tokens": 1_024, "width": 256, "documents_at_once": 64, "concepts_at_once": 1_024}
    assert Blocks.of(recipe("paper-zagru", **sized), int(gigabytes * 1e9)) == Blocks(*sizes)


def test_the_cpu_starts_from_the_recipes_sizes():
    assert Blocks.of(SETTINGS, free_memory(torch.device("cpu"))) == Blocks(4, 4)
