"""How much of a batch to compute at once, so that it fits in memory."""

import gc
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn

from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.runtime import Run

_BYTES_A_NUMBER = 48
"""An estimate: second derivatives keep about a dozen tensors of a block's size, in float32."""
_SHARE_OF_FREE = 0.5
"""The rest is for the encoders and the optimizer."""
_CONCEPTS_A_DOCUMENT = 4
_NO_MEMORY = ("out of memory", "can't allocate memory", "not enough memory")
"""The CPU and MPS raise a plain RuntimeError."""


@dataclass
class Blocks:
    """The most documents and concepts in a block. Gradients add up, so any size gives the same."""

    documents: int
    concepts: int

    @classmethod
    def of(cls, settings: Settings, free_bytes: int | None = None) -> "Blocks":
        """The recipe's sizes, halved until a block should fit in the memory that is free."""
        blocks = cls(settings.documents_at_once, settings.concepts_at_once)
        if free_bytes is not None:
            # Label-wise attention has a weight for each token, and a pooled vector, for each pair.
            numbers = 1 if settings.base == "bag" else settings.max_tokens + 2 * settings.width
            pairs = max(_SHARE_OF_FREE * free_bytes / (_BYTES_A_NUMBER * numbers), 1)
            while blocks.documents * blocks.concepts > pairs:
                blocks.halve()
        return blocks

    def halve(self) -> None:
        """Fewer concepts cost little time, but only fewer documents shrink the text encoder."""
        if self.documents == 1 or self.concepts > _CONCEPTS_A_DOCUMENT * self.documents:
            self.concepts = (self.concepts + 1) // 2
        else:
            self.documents = (self.documents + 1) // 2

    def retry(
        self, gradient: Callable[[int], float], step: int, network: nn.Module, run: Run
    ) -> float:
        """Call `gradient(step)`, anew with half the block whenever memory runs out.

        It must not talk to other processes, which do not repeat the step.
        """
        while True:
            try:
                return gradient(step)
            except (RuntimeError, MemoryError) as error:
                if not _is_out_of_memory(error) or self.documents == self.concepts == 1:
                    raise
            # Only here, past the handler, has the traceback let go of the step's tensors.
            network.zero_grad()
            gc.collect()
            self.halve()
            run.note(
                f"Memory ran out, so Meta-LMTC went on with blocks of {self.documents:,} "
                f"by {self.concepts:,} (documents by concepts)."
            )


def free_memory(device: torch.device) -> int | None:
    """The bytes that torch could still use on a CUDA device, and None for any other."""
    if device.type != "cuda":
        return None
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + cached


def _is_out_of_memory(error: Exception) -> bool:
    known = isinstance(error, (torch.OutOfMemoryError, MemoryError))
    return known or any(words in str(error) for words in _NO_MEMORY)
