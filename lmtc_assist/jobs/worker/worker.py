"""Train each part of a version, score the whole on held-out documents, and describe it."""

import os
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import psutil
import torch
import torch.distributed as dist

from lmtc_assist import __version__
from lmtc_assist.jobs import checksums, snapshot, trained_texts, updates
from lmtc_assist.jobs.folder import JobFolder, flush, link_tree, read_json, write_json
from lmtc_assist.jobs.forecast import READING, SCORING
from lmtc_assist.jobs.heartbeat import Heartbeat
from lmtc_assist.jobs.worker import adapting, scoring, updating
from lmtc_assist.jobs.worker.devices import choose, describe
from lmtc_assist.jobs.worker.inputs import Inputs
from lmtc_assist.jobs.worker.parts import Part, fixed_ranking, parts_of
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest.signals import neural_models
from lmtc_assist.suggest.version import MANIFEST, RANKER, SCORES


def work(job: JobFolder, heartbeat: Heartbeat) -> None:
    order = job.order()
    device = choose(order.device, heartbeat.note)
    heartbeat.enter(READING)
    resumed = job.model.exists()
    data = snapshot.read(job, str(device))
    if data.embeddings:
        data.embeddings.report = heartbeat.report
    base = job.versions / data.origin.base if data.origin.base else None
    inputs = Inputs(order, data, base, job.model)
    if base and updating.is_update(order, data, base):
        inputs = replace(inputs, is_update=True, kept=updating.kept_models(data, base))
        heartbeat.note(updating.note(inputs.kept))
    parts = list(_possible(inputs, heartbeat))
    trained = [part for part in parts if part.wanted]
    # Settled before the processes meet, since afterwards the first one changes the folder.
    missing = [part for part in parts if not (job.model / part.name).exists()]
    made = [part.title for part in trained if part not in missing]
    heartbeat.plan([READING, *(part.title for part in trained), SCORING], describe(device), made)

    def run_of(name: str) -> Run:
        checkpoints = job.checkpoints / name
        return Run(
            device,
            order.seed,
            heartbeat.report,
            checkpoints,
            job.cache,
            heartbeat.note,
            order.checkpoint_seconds,
            may_fork=True,
        )

    def make(part: Part, rank: int) -> None:
        if part in trained:
            heartbeat.enter(part.title)
            _train(part, inputs, run_of(part.name))
        elif rank == 0 and base and (base / part.name).exists():
            with _publishing(job.model / part.name) as folder:
                link_tree(base / part.name, folder)

    with _meeting(job, device) as (rank, processes):
        job.model.mkdir(exist_ok=True)
        for part in (part for part in missing if part.shared):
            make(part, rank)
            if processes > 1:
                dist.barrier()
    if rank:
        return
    for part in (part for part in missing if not part.shared):
        make(part, rank)
    if not (job.model / RANKER).exists():
        with _publishing(job.model / RANKER) as folder:
            fixed_ranking(inputs).save(folder)
            write_json(folder / "part.json", {"title": "Ranker", "seconds": 0, "cpu_seconds": 0})

    heartbeat.enter(SCORING)
    adapting.note_lost_adaptations(inputs, run_of("scoring"))
    began = time.monotonic()
    metrics, scores = scoring.score(inputs, run_of("scoring"))
    write_json(job.model / SCORES, scores)
    inherited = trained_texts.read(job.snapshot) or ()
    trained_texts.write(job.model, [*inherited, *(d.fingerprint for d in data.indexed)])
    (job.model / MANIFEST).unlink(missing_ok=True)  # An earlier attempt's is no part of this one.
    manifest = _describe(inputs, trained) | {
        "files": checksums.compute(job.model),
        "metrics": metrics,
        "device": describe(device),
        "processes": processes,
        "resumed": resumed,
        "seconds": time.time() - psutil.Process().create_time(),
        "stages": heartbeat.spent,
        "scoring_seconds": time.monotonic() - began,
        "peak_memory": heartbeat.peak_memory(),
        "peak_gpu_memory": torch.cuda.max_memory_allocated() if device.type == "cuda" else 0,
        "notes": heartbeat.status.notes,
    }
    write_json(job.model / MANIFEST, manifest)
    flush(job.model)  # A version must be on disk before the database names it.


def _possible(inputs: Inputs, heartbeat: Heartbeat) -> Iterator[Part]:
    for part in parts_of(inputs):
        if inputs.order.only is None and not inputs.order.settings.get(part.name):
            continue
        if part.obstacle:
            heartbeat.note(f"{part.title} was skipped: it {part.obstacle}.")
        else:
            yield part


def _train(part: Part, inputs: Inputs, run: Run) -> None:
    began, worked = time.monotonic(), _cpu_seconds()
    model = part.train(inputs, run)
    if run.rank == 0:
        with _publishing(inputs.version / part.name) as folder:
            model.save(folder)
            times = {
                "seconds": time.monotonic() - began,
                "cpu_seconds": _cpu_seconds() - worked,
            }
            write_json(folder / "part.json", {"title": part.title, **times})


def _cpu_seconds() -> float:
    """With those of the helpers that have ended."""
    used = os.times()
    return time.process_time() + used.children_user + used.children_system


def _describe(inputs: Inputs, trained: list[Part]) -> dict[str, Any]:
    data, version = inputs.snapshot, inputs.version
    new = {part.name for part in trained}
    manifest = {
        "program": __version__,
        **asdict(inputs.order),
        "snapshot": asdict(data.origin)
        | {
            "digest": data.digest,
            "documents": len(data.training),
            "finished": sum(document.done for document in data.training),
            "held_out": len(data.held_out),
        },
        "parts": {
            part.name: about | {"kept": part.name not in new}
            for part in parts_of(inputs)
            if (about := read_json(version / part.name / "part.json"))
        },
        "task_level": data.origin.task_level,
        "tasks": {},
        "updates": None,
    }
    if inputs.is_update and inputs.base:
        manifest["updates"] = updates.last_full(read_json(inputs.base / MANIFEST))
    for name, kind in neural_models().items():
        manifest |= kind.describe(version / name) if (version / name).is_dir() else {}
    return manifest


@contextmanager
def _meeting(job: JobFolder, device: torch.device) -> Iterator[tuple[int, int]]:
    """Join the other processes of torchrun, if any. Gives this one's rank, and their number."""
    env = os.environ
    if (size := int(env.get("WORLD_SIZE", 1))) == 1:
        yield 0, 1
        return
    place = "env://"
    if size == int(env.get("LOCAL_WORLD_SIZE", 0)):
        # On one machine, meet in a file and talk on loopback: torch's TCP store would listen on
        # every interface, with no authentication.
        place = (job.path / f"meeting-{os.getppid()}-{env['MASTER_PORT']}").as_uri()
        for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            env.setdefault(name, socket.if_indextoname(1))
    backend = "nccl" if device.type == "cuda" else "gloo"
    dist.init_process_group(backend, place, rank=int(env["RANK"]), world_size=size)
    yield dist.get_rank(), dist.get_world_size()
    dist.destroy_process_group()  # Not after a failure, whose cause must be written first.


@contextmanager
def _publishing(folder: Path) -> Iterator[Path]:
    """A part's folder exists only when it is whole, so a resumed job can trust it."""
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        yield partial
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
