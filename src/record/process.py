"""What the recorder knows of its process and its launcher, and how it speaks and exits."""

from __future__ import annotations

import contextlib
import glob
import multiprocessing
import os
import sys
import time

import torch

FOLDER = os.environ["TRACEPEAK_RECORD_FOLDER"]
SHOWN_FOLDER = os.environ["TRACEPEAK_RECORD_SHOWN_FOLDER"]
WANTED_STEPS = int(os.environ["TRACEPEAK_RECORD_STEPS"]) or None
ENDS_PROGRAM = os.environ["TRACEPEAK_RECORD_EXIT"] == "1"
ENDING = ".pt.trace.json.gz"

SECONDS_TO_WAIT_FOR_RANKS = 60


def say(text: str) -> None:
    """It does not use sys.stderr, which the program may have replaced or closed."""
    with contextlib.suppress(OSError):
        os.write(2, os.fsencode(f"tracepeak: {text}\n"))


def say_why_not_recorded(text: str) -> None:
    """The launcher then adds no guess of its own."""
    say(text)
    with contextlib.suppress(OSError):
        open(os.path.join(os.path.dirname(__file__), "told"), "w").close()


def list_traces(worker_pattern: str) -> list[str]:
    return glob.glob(f"{glob.escape(FOLDER)}/{worker_pattern}.*{ENDING}")


def find_job() -> dict[str, int]:
    """The process's rank and the job's size, as a trace's header has them; empty if they are not known now."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return {"rank": torch.distributed.get_rank(), "world_size": torch.distributed.get_world_size()}
    if "RANK" in os.environ and "WORLD_SIZE" in os.environ:
        return {"rank": int(os.environ["RANK"]), "world_size": int(os.environ["WORLD_SIZE"])}
    return {}


def machine_has_gpu() -> bool:
    """Asking PyTorch would start the driver."""
    return any(os.path.exists(path) for path in ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg"))


def measure_gpu_room() -> dict[int, int]:
    """How much the allocator could reserve on each GPU that it has used. Asking another would take memory there."""
    room = {}
    # After a kernel has failed, every call of the driver fails.
    with contextlib.suppress(RuntimeError):
        for gpu in range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0):
            if torch.cuda.max_memory_reserved(gpu) > 0:
                free, capacity = torch.cuda.mem_get_info(gpu)
                # Before PyTorch 2.6, the process's limit cannot be read.
                fraction = getattr(torch.cuda, "get_per_process_memory_fraction", lambda _: 1)(gpu)
                room[gpu] = min(torch.cuda.memory_reserved(gpu) + free, int(fraction * capacity))
    return room


def is_spawned_child() -> bool:
    return "--multiprocessing-fork" in getattr(sys, "orig_argv", sys.argv)


def end_program(job: dict[str, int]) -> None:
    """No exception is raised, since a handler could catch it, or save a checkpoint of a model that is not trained."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        # This rank may have started the others, as under Lightning, and the launcher waits only for it.
        ranks = int(os.environ.get("LOCAL_WORLD_SIZE", job.get("world_size", 0))) if job else 0
        deadline = time.monotonic() + SECONDS_TO_WAIT_FOR_RANKS
        while len(list_traces("rank*")) < ranks and time.monotonic() < deadline:
            time.sleep(0.05)
        for child in multiprocessing.active_children():
            if child.daemon:
                child.terminate()
    finally:
        os._exit(0)
