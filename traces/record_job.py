#!/usr/bin/env python3
"""Record a sample job with PyTorch: two DDP ranks over gloo on this machine, in three cycles each.

Usage: record_job.py FOLDER [--long-batch RANK CYCLE]

Writes FOLDER/sample_PID.TIME.pt.trace.json.gz, as tensorboard_trace_handler names them.
"""

from __future__ import annotations

import argparse
import gzip
import os
import re
import tempfile
import time
from pathlib import Path

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel
from torch.profiler import profile, schedule

RANKS, CYCLES = 2, 3
WAIT, WARMUP, ACTIVE = 1, 1, 3
WIDTH, BATCH, LONG_BATCH = 512, 1024, 1280


def save(profiler: profile, folder: Path) -> None:
    """Keep PyTorch's bytes, less the names of the recording machine and its folders."""
    with tempfile.TemporaryDirectory() as scratch:
        raw = Path(scratch, "trace.json")
        profiler.export_chrome_trace(str(raw))
        text = raw.read_bytes().replace(f"{scratch}/".encode(), b"")
    text = re.sub(rb'"host_name": "[^"]*"', b'"host_name": "sample"', text)
    path = folder / f"sample_{os.getpid()}.{time.time_ns()}.pt.trace.json.gz"
    path.write_bytes(gzip.compress(text, mtime=0))


def train(rank: int, meeting_file: str, folder: Path, long_batch: list[int] | None) -> None:
    distributed.init_process_group("gloo", init_method=f"file://{meeting_file}", rank=rank, world_size=RANKS)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = DistributedDataParallel(nn.Sequential(
        nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH)))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    period = WAIT + WARMUP + ACTIVE
    with profile(profile_memory=True, schedule=schedule(wait=WAIT, warmup=WARMUP, active=ACTIVE, repeat=CYCLES),
                 on_trace_ready=lambda done: save(done, folder)) as profiler:
        for step in range(CYCLES * period):
            cycle = step // period + 1
            is_long = long_batch == [rank, cycle] and step % period == WAIT + WARMUP + 1
            optimizer.zero_grad()
            model(torch.randn(LONG_BATCH if is_long else BATCH, WIDTH)).square().mean().backward()
            optimizer.step()
            profiler.step()
    distributed.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--long-batch", type=int, nargs=2, metavar=("RANK", "CYCLE"),
                        help="make one batch of that rank a quarter longer, in that cycle from 1")
    args = parser.parse_args()
    args.folder.mkdir(parents=True)
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    with tempfile.TemporaryDirectory() as scratch:
        torch.multiprocessing.spawn(train, args=(f"{scratch}/meeting", args.folder, args.long_batch), nprocs=RANKS)


if __name__ == "__main__":
    main()
