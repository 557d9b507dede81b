"""The loss, and its gradient summed over blocks of concepts as in the paper's Appendix B."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from lmtc_assist.models.meta_lmtc.blocks import Blocks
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


def accumulate(
    network: Network,
    parts: Sequence[Batch],
    run: Run,
    blocks: Blocks | None = None,
    state_gradients: list[Tensor] | None = None,
) -> float:
    """Add the gradient of the parts' loss to the network's parameters, and return that loss.

    A part's texts are encoded once. Each block of concepts frees its own graph. The gradient in
    each part's states is appended to `state_gradients`.
    """
    blocks = blocks or Blocks.of(network.settings)
    total = network.tensor(np.zeros(()))
    for part in parts:
        states = encode(network, part, run)
        held = states.detach().requires_grad_()
        for block in part.by_concepts(blocks.concepts):
            loss = block_loss(network, block, held, run)
            loss.backward()
            total += loss.detach()
        if held.grad is not None:
            states.backward(held.grad)
            if state_gradients is not None:
                state_gradients.append(held.grad)
    return total.item()


def accumulate_curvature(
    network: Network,
    part: Batch,
    state_gradient: Tensor,
    direction: Sequence[Tensor],
    run: Run,
    blocks: Blocks,
) -> None:
    """Add Hv to the parameters' gradients: the Hessian of a part's loss, times a direction.

    The texts are encoded once. With states s, their Jacobian J and the loss's gradient g in them,
    the slope of the loss along v is g·Jv plus its slope with s held still. Hv is the gradient of
    that slope: the encoder gives the term in which J varies, and the blocks give the rest.
    """
    parameters = list(network.parameters())
    with torch.backends.cudnn.flags(enabled=False):  # Its GRU has no second derivative.
        states = encode(network, part, run)
    g = state_gradient.detach().requires_grad_()
    pulled = torch.autograd.grad(states, parameters, g, create_graph=True, allow_unused=True)
    _backward(pulled, direction, retain_graph=True)  # This leaves Jv in g.grad.
    del pulled
    held = states.detach().requires_grad_()
    for block in part.by_concepts(blocks.concepts):
        loss = block_loss(network, block, held, run)
        own = torch.autograd.grad(loss, [held, *parameters], create_graph=True, allow_unused=True)
        _backward(own, [g.grad, *direction])
    states.backward(held.grad)


def _backward(
    gradients: Sequence[Tensor | None],
    direction: Sequence[Tensor | None],
    retain_graph: bool = False,
) -> None:
    """Differentiate the product of some gradients with a direction. None stands for zeros."""
    pairs = zip(gradients, direction, strict=True)
    used = [(own, v) for own, v in pairs if own is not None and v is not None and own.requires_grad]
    torch.autograd.backward([own for own, _ in used], [v for _, v in used], retain_graph)
