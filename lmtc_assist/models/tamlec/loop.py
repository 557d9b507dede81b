"""The loop that training and adaptation share."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor, nn

from lmtc_assist.errors import UserError
from lmtc_assist.models.base import Progress
from lmtc_assist.models.runtime import Run

_WARM_UP = 0.05


def optimise(
    phase: str,
    module: nn.Module,
    rates: Mapping[str, float],
    weight_decay: float,
    batches: Sequence[Sequence[int]],
    loss_of: Callable[[Sequence[int]], Tensor],
    run: Run,
) -> None:
    """Train a module on batches of documents, given the summed loss of any share of one.

    `rates` gives the peak learning rate of weights by their last name, and "" that of the rest.
    """
    groups: dict[float, list[Tensor]] = {}
    for name, parameter in module.named_parameters():
        groups.setdefault(rates.get(name.split(".")[-1], rates[""]), []).append(parameter)
    optimizer = torch.optim.AdamW(
        [{"params": parameters} for parameters in groups.values()],
        weight_decay=weight_decay,
        fused=True,
    )
    name, steps = phase.lower().replace(" ", "-"), len(batches)
    position = run.restore_checkpoint(name, module, [optimizer]) or {"step": 0}
    module.train()
    for step in range(position["step"], steps):
        run.seed_torch(f"{phase} {run.rank}", step)
        pace = min((step + 1) / (_WARM_UP * steps), 1, (steps - step) / ((1 - _WARM_UP) * steps))
        for group, rate in zip(optimizer.param_groups, groups, strict=True):
            group["lr"] = rate * pace
        optimizer.zero_grad()
        shown = None
        if share := run.shard(batches[step]):
            with run.autocast():
                loss = loss_of(share)
            if not loss.isfinite():
                raise UserError("TAMLEC's training diverged. Lower the recipe's learning rates.")
            (loss / len(batches[step])).backward()
            shown = loss.item() / len(share)
        run.sync_gradients(module.parameters())
        optimizer.step()
        run.save_checkpoint(name, module, [optimizer], {"step": step + 1}, force=step + 1 == steps)
        run.report(Progress(phase, step + 1, steps, shown))
    optimizer.zero_grad()
    module.eval()
