"""Run under torchrun: train and adapt on two processes, and save to the folder given."""

import sys
from pathlib import Path

import torch.distributed as dist

from lmtc_assist.models.runtime import Run
from lmtc_assist.models.tamlec.adapt import adapt
from lmtc_assist.models.tamlec.train import train
from tests.models.tamlec.corpus import TAXONOMY, documents, recipe
from tests.torchrun import meet


def train_and_adapt():
    # Each process draws its own dropout. Adapting to one document leaves a process idle.
    settings = recipe(epochs=0, min_steps=6, adapt_steps=3, word_dropout=0)
    model = train(TAXONOMY, documents(["a00", "s1", "b1"], 31), "en", settings, Run())
    return adapt(model, "c", documents(["c10"], 1), Run())


if __name__ == "__main__":
    meet(Path(sys.argv[1]))
    adapted = train_and_adapt()
    if dist.get_rank() == 0:
        adapted.save(Path(sys.argv[1]))
    dist.destroy_process_group()
