"""Equations 1 and 2: the gradient of an episode's query loss, after a step on its support set.

This is the only module that imports `higher`.
"""

from collections.abc import Sequence

import higher
import torch
from torch import Tensor, nn

from lmtc_assist.models.meta_lmtc.blocks import Blocks
from lmtc_assist.models.meta_lmtc.gradients import (
    accumulate,
    accumulate_curvature,
    block_loss,
    encode,
    narrowed,
)
from lmtc_assist.models.meta_lmtc.network import Network
from lmtc_assist.models.meta_lmtc.sampling import Batch, Episode
from lmtc_assist.models.runtime import Run


def accumulate_episode(
    network: Network, episode: Episode, run: Run, blocks: Blocks | None = None
) -> float:
    """Add the episode's share of the meta-gradient to the parameters, and return its loss."""
    settings = network.settings
    blocks = blocks or Blocks.of(settings)
    support = episode.support.by_documents(blocks.documents)
    query = episode.query.by_documents(blocks.documents)
    pieces = [(part, b) for part in support for b in part.by_concepts(blocks.concepts)]
    with narrowed(network, episode.support, episode.query):
        parameters = list(network.parameters())
        earlier = _take_gradients(parameters)
        if len(pieces) == 1 and not settings.first_order:
            fast = _adapted(network, *pieces[0], run)
            loss, direction = _query_gradient(network, fast, query, run, blocks)
            gradient = torch.autograd.grad(fast, parameters, direction)
        else:
            # The graph of a whole support set would not fit, so take Equation 1 without one.
            shares_states = len(pieces) > len(support) and not settings.first_order
            state_gradients: list[Tensor] = []
            accumulate(network, support, run, blocks, state_gradients if shares_states else None)
            steps = zip(parameters, _take_gradients(parameters), strict=True)
            fast = [p.detach().add(step, alpha=-settings.inner_rate) for p, step in steps]
            loss, direction = _query_gradient(network, fast, query, run, blocks)
            gradient = tuple(v.clone() for v in direction)
            # With v the query gradient and H the support loss's Hessian, Equation 2 is v - aHv.
            if shares_states:
                for part, own in zip(support, state_gradients, strict=True):
                    accumulate_curvature(network, part, own, direction, run, blocks)
                for total, product in zip(gradient, _take_gradients(parameters), strict=True):
                    total.sub_(product, alpha=settings.inner_rate)
            elif not settings.first_order:
                # H is a sum over the pieces, and a step on one alone pulls v back to v - aH'v.
                for piece in pieces:
                    local = _adapted(network, *piece, run)
                    pulled = torch.autograd.grad(local, parameters, direction)
                    for total, own, v in zip(gradient, pulled, direction, strict=True):
                        total += own - v
        for parameter, before, own in zip(parameters, earlier, gradient, strict=True):
            parameter.grad = before.add_(own, alpha=1 / settings.episodes)
    return loss


class _Loss(nn.Module):
    """Unless a step runs in `forward`, `higher` holds its tensors until a garbage collection."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, part: Batch, block: Batch, run: Run) -> Tensor:
        return block_loss(self.network, block, encode(self.network, part, run), run)


def _adapted(network: Network, part: Batch, block: Batch, run: Run) -> list[Tensor]:
    """Equation 1 on one piece: the local parameters, as a function of the network's."""
    inner = torch.optim.SGD(network.parameters(), lr=network.settings.inner_rate)
    with (
        torch.backends.cudnn.flags(enabled=False),  # Its GRU has no second derivative.
        higher.innerloop_ctx(_Loss(network), inner, copy_initial_weights=False) as (loss, local),
    ):
        return list(local.step(loss(part, block, run)))


def _query_gradient(
    network: Network, fast: Sequence[Tensor], query: Sequence[Batch], run: Run, blocks: Blocks
) -> tuple[float, list[Tensor]]:
    """The query loss at the local parameters, and its gradient there."""
    parameters = list(network.parameters())
    slow = [parameter.data for parameter in parameters]
    try:
        for parameter, value in zip(parameters, fast, strict=True):
            parameter.data = value.detach()
        return accumulate(network, query, run, blocks), _take_gradients(parameters)
    finally:
        for parameter, value in zip(parameters, slow, strict=True):
            parameter.data = value


def _take_gradients(parameters: Sequence[Tensor]) -> list[Tensor]:
    gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in parameters]
    for parameter in parameters:
        parameter.grad = None
    return gradients
