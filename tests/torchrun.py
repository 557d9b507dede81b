"""Two torchrun processes that meet in files, since torch's TCP store listens on every interface."""

import os
import socket
import subprocess
import sys

import torch.distributed as dist

from lmtc_assist.resources import BASE

TORCHRUN = [
    *("-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"),
    *("--rdzv-backend=c10d", "--rdzv-conf=store_type=file"),
]


def run_two(module, folder):
    env = {
        "GLOO_SOCKET_IFNAME": socket.if_indextoname(1),
        "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1",
    }
    command = [sys.executable, *TORCHRUN, "-m", module, folder]
    subprocess.run(command, cwd=BASE, env=os.environ | env, check=True, timeout=300)


def meet(folder):
    """Join the other process of `run_two`, and return this one's rank."""
    rank = int(os.environ["RANK"])
    dist.init_process_group("gloo", (folder / "store").as_uri(), rank=rank, world_size=2)
    return rank
