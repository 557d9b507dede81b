"""Train in several processes: `torchrun -m tests.models.meta_lmtc.processes FOLDER`."""

import sys
from pathlib import Path

import torch.distributed as dist

from lmtc_assist.models.meta_lmtc.train import train
from lmtc_assist.models.runtime import Run, write_tensors
from tests.models.meta_lmtc.harbour import TAXONOMY, documents, small
from tests.torchrun import meet

CASES = {
    "uneven": small(episodes=3, batch_size=5, negatives=1),
    "one-idle": small(episodes=1, batch_size=1),
    "dropout": small("zaggru", dropout=0.3, documents_at_once=2),
}


def weights(case):
    return train(TAXONOMY, documents(15), "en", CASES[case], Run()).network.state_dict()


if __name__ == "__main__":
    rank = meet(folder := Path(sys.argv[1]))
    for name in CASES:
        write_tensors(folder / f"{name}-{rank}", weights(name))
    dist.destroy_process_group()
