"""The loss, and its gradient summed over blocks of concepts as in the paper's Appendix B."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np
from torch import Tensor
from torch.nn import functional as F

from lmtc_assist.models.meta_lmtc.network import Network
from lmtc_assist.models.meta_lmtc.sampling import Batch
from lmtc_assist.models.runtime import Run


def narrowed(network: Network, *batches: Batch) -> AbstractContextManager[None]:
    """Within this, the network's table holds only the rows that the batches use."""
    if network.table is None:
        return nullcontext()
    rows = (rows for batch in batches for rows in network.table_rows(batch.texts, batch.concepts))
    return network.table.narrowed(rows)


def encode(network: Network, part: Batch, run: Run) -> Tensor:
    run.seed_torch("dropout", part.seed)
    with run.autocast():
        return network.encode_texts(part.texts)


def block_loss(network: Network, block: Batch, states: Tensor, run: Run) -> Tensor:
    """Binary cross-entropy: a sum over concepts, and a mean over the whole batch's documents."""
    run.seed_torch("dropout", block.seed)
    with run.autocast():
        logits = network.match(block.texts, states, network.encode_concepts(block.concepts))
    offsets, targets, weights = map(network.tensor, (block.offsets, block.targets, block.weights))
    return F.binary_cross_entropy_with_logits(logits + offsets, targets, weights, reduction="sum")


def accumulate(network: Network, parts: Sequence[Batch], run: Run) -> float:
    """Add the gradient of the parts' loss to the network's parameters, and return that loss.

    A part's texts are encoded once. Each block of concepts frees its own graph.
    """
    total = network.tensor(np.zeros(()))
    for part in parts:
        states = encode(network, part, run)
        held = states.detach().requires_grad_()
        for block in part.by_concepts(network.settings.concepts_at_once):
            loss = block_loss(network, block, held, run)
            loss.backward()
            total += loss.detach()
        if held.grad is not None:
            states.backward(held.grad)
    return total.item()
