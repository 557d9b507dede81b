"""What every training loop needs: a device, seeds, the other processes, and checkpoints."""

import json
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
import torch.distributed as dist
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.optim import Optimizer

from lmtc_assist.errors import UserError
from lmtc_assist.models.base import Progress
from lmtc_assist.threads import usable_processes

T = TypeVar("T")

DEVICES = ("auto", "cpu", "cuda", "mps")

_FEWEST_SHARED = 600


def pick_device(name: str = "auto") -> torch.device:
    """The device called `name`, such as `cuda:1`. `auto` takes CUDA, then MPS, then the CPU."""
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.mps.is_available()), "cpu": 1}
    present = [kind for kind, count in counts.items() if count]
    if name == "auto":
        return torch.device(present[0])
    kind, colon, index = name.partition(":")
    if kind not in counts or (colon and not index.isdecimal()):
        raise UserError(f"Unknown device {name!r}. The devices are: {', '.join(DEVICES)}.")
    if int(index or 0) >= counts[kind]:
        raise UserError(f"This machine has no device {name!r}. It has: {', '.join(present)}.")
    return torch.device(kind, int(index)) if colon else torch.device(kind)


def _ignore(_: object) -> None:
    """The default listener."""


@dataclass
class Run:
    """The surroundings of one training run, in one of possibly several processes."""

    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    seed: int = 0
    report: Callable[[Progress], None] = _ignore
    """Called every step or few. It may raise, to cancel the run."""
    checkpoints: Path | None = None
    """A folder of this run's own. A later run on the same data and settings resumes from it."""
    cache: Path | None = None
    """A folder that may be deleted at any time."""
    note: Callable[[str], None] = _ignore
    """Takes a message for the user."""
    checkpoint_seconds: float = 60
    may_fork: bool = False
    """Whether the process has no other thread that takes the engine's locks, as in a worker."""
    _saved_at: float = field(default_factory=time.monotonic, init=False, repr=False)

    @property
    def rank(self) -> int:
        return dist.get_rank() if _distributed() else 0

    @property
    def world_size(self) -> int:
        return dist.get_world_size() if _distributed() else 1

    def helpers(self, documents: int) -> int:
        """How many processes to fork for scoring so many documents. A GPU cannot be shared so."""
        cores = usable_processes()
        is_worth_it = cores > 1 and documents >= _FEWEST_SHARED
        return cores if self.may_fork and self.device.type == "cpu" and is_worth_it else 0

    def autocast(self) -> AbstractContextManager[Any]:
        """Mixed precision where it pays: bfloat16, on a CUDA device that has it in hardware."""
        if self.device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
            return torch.autocast("cuda", torch.bfloat16)
        return nullcontext()

    def random(self, phase: str, step: int = 0) -> np.random.Generator:
        """A generator that depends on (seed, phase, step) alone: the same in every process."""
        return np.random.default_rng([self.seed % 2**64, zlib.crc32(phase.encode()), step])

    def seed_torch(self, phase: str, step: int = 0) -> None:
        """Seed initial weights or dropout by (seed, phase, step)."""
        seed = int(self.random(phase, step).integers(2**62))
        # Seeding every kind of device costs more than a small model's whole step.
        if self.device.type == "cpu":
            torch.default_generator.manual_seed(seed)
        else:
            torch.manual_seed(seed)

    def shard(self, items: Sequence[T]) -> Sequence[T]:
        """This process's share of the items, possibly none."""
        return items[self.rank :: self.world_size]

    def sync_gradients(self, parameters: Iterable[Tensor]) -> None:
        """Sum the gradients over all processes, each of which must call this.

        Divide each shard's summed loss by the size of the *whole* batch, and the update equals
        that of one process. A gradient stays None only if it is None everywhere.
        """
        if self.world_size == 1:
            return
        parameters = list(parameters)
        held = [
            (p.grad is not None, p.grad is not None and not p.grad.is_sparse) for p in parameters
        ]
        anywhere = torch.tensor(held, dtype=torch.int32, device=self._wire)
        dist.all_reduce(anywhere)
        for parameter, (present, dense) in zip(parameters, anywhere.tolist(), strict=True):
            if dense:
                own = torch.zeros_like(parameter) if parameter.grad is None else parameter.grad
                total = own.to_dense().to(self._wire).contiguous()
                dist.all_reduce(total)
                parameter.grad = total.to(parameter.device)
            elif present:
                parameter.grad = self._sum_sparse(parameter)

    @property
    def _wire(self) -> torch.device:
        """Where tensors must be to travel: NCCL takes only CUDA's, and Gloo never MPS's."""
        return self.device if dist.get_backend() == "nccl" else torch.device("cpu")

    def _sum_sparse(self, parameter: Tensor) -> Tensor:
        """NCCL cannot reduce sparse tensors, so agree on the rows and reduce those densely."""
        own = None if parameter.grad is None else parameter.grad.to(self._wire).coalesce()
        used = torch.zeros(len(parameter), dtype=torch.int32, device=self._wire)
        if own is not None:
            used[own.indices()[0]] = 1
        dist.all_reduce(used)
        rows = used.nonzero()[:, 0]
        values = parameter.new_zeros((len(rows), *parameter.shape[1:]), device=self._wire)
        if own is not None:
            values[torch.searchsorted(rows, own.indices()[0])] = own.values()
        dist.all_reduce(values)
        return sparse_rows(rows, values, parameter.shape).to(parameter.device)

    def save_checkpoint(
        self,
        name: str,
        module: nn.Module,
        optimizers: Sequence[Optimizer],
        position: Mapping[str, Any],
        force: bool = False,
    ) -> None:
        """Call after every step: only the first process writes, every `checkpoint_seconds`.

        `position` is any JSON. Learning rates are not kept, so derive them from the position.
        """
        due = force or time.monotonic() - self._saved_at >= self.checkpoint_seconds
        if self.checkpoints is None or self.rank or not due:
            return
        tensors = {f"module/{key}": value for key, value in module.state_dict().items()}
        numbers: dict[str, Any] = {}
        for number, optimizer in enumerate(optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                for key, value in state.items():
                    (tensors if torch.is_tensor(value) else numbers)[f"{number}/{index}/{key}"] = (
                        value
                    )
        metadata = {"position": json.dumps(dict(position)), "numbers": json.dumps(numbers)}
        write_tensors(self.checkpoints / f"{name}.safetensors", tensors, metadata)
        self._saved_at = time.monotonic()

    def restore_checkpoint(
        self, name: str, module: nn.Module, optimizers: Sequence[Optimizer]
    ) -> dict[str, Any] | None:
        """Load a checkpoint in place and return its position, or None if there is none."""
        if (
            self.checkpoints is None
            or not (path := self.checkpoints / f"{name}.safetensors").exists()
        ):
            return None
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata()
                saved = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
        except SafetensorError:
            self.note("A checkpoint was damaged, so that part of the training started again.")
            return None
        weights = {
            k.removeprefix("module/"): v for k, v in saved.items() if k.startswith("module/")
        }
        if _shapes(weights) != _shapes(module.state_dict()):
            self.note(
                "A checkpoint was of another model, so that part of the training started again."
            )
            return None
        module.load_state_dict(weights)
        states: list[dict[int, dict[str, Any]]] = [{} for _ in optimizers]
        for place, value in (saved | json.loads(metadata["numbers"])).items():
            if not place.startswith("module/"):
                number, index, key = place.split("/")
                states[int(number)].setdefault(int(index), {})[key] = value
        for optimizer, state in zip(optimizers, states, strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        return json.loads(metadata["position"])


def sparse_rows(rows: Tensor, values: Tensor, shape: torch.Size) -> Tensor:
    """The sparse gradient of a table, from sorted, distinct `rows` and their `values`."""
    return torch.sparse_coo_tensor(
        rows[None], values, shape, is_coalesced=True, check_invariants=False
    )


def write_tensors(
    path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None
) -> None:
    """Publish a safetensors file by rename. A full disk raises OSError and keeps the old file."""
    # Copies, since safetensors refuses tied weights and the views that cuDNN makes of a GRU's.
    copies = {key: value.detach().cpu().contiguous().clone() for key, value in tensors.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(save(copies, metadata))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _shapes(tensors: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {key: value.shape for key, value in tensors.items()}


def _distributed() -> bool:
    return dist.is_available() and dist.is_initialized()
