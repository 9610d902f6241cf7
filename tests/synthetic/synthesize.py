#!/usr/bin/env python3
"""Write the synthetic GPU traces: a made-up training loop in Kineto's format. No GPU ran it.

Usage: synthesize.py [FOLDER]

Writes FOLDER/{fp32,mixed}/synthetic-gpu.json.gz and FOLDER/fp32/synthetic-oom.json.gz.
"""

from __future__ import annotations

import gzip
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MIB = 1 << 20
CAPACITY = 16384 * MIB
WEIGHTS = 2600 * MIB
LAYERS, STEPS = 12, 3
CPU, CUDA = 0, 1
PROCESS, MAIN, AUTOGRAD = 100, 100, 101
Block = tuple[int, int, int]  # device type, address, bytes


class OutOfMemory(Exception):
    pass


class Recorder:
    """A clock, two allocators and the events that they leave."""

    def __init__(self) -> None:
        self.events: list[dict[str, object]] = []
        self.now = self.gpu_free_at = 5_000_000_000_000
        self.thread = MAIN
        self.allocated = {CPU: 0, CUDA: WEIGHTS}
        self.reserved = {CPU: 0, CUDA: WEIGHTS + 472 * MIB}

    @contextmanager
    def span(self, category: str, name: str, **args: object) -> Iterator[None]:
        event: dict[str, object] = {"ph": "X", "cat": category, "name": name, "pid": PROCESS,
                                    "tid": self.thread, "ts": self.now, "dur": 0, "args": args}
        start = self.now
        self.events.append(event)
        self.now += 20
        try:
            yield
        finally:
            self.now += 20
            event["dur"] = self.now - start

    def report(self, name: str, block: Block) -> None:
        device, address, size = block
        self.now += 10
        self.events.append({
            "ph": "i", "cat": "cpu_instant_event", "s": "t", "name": name, "pid": PROCESS,
            "tid": self.thread, "ts": self.now,
            "args": {"Total Reserved": self.reserved[device], "Total Allocated": self.allocated[device],
                     "Bytes": size, "Addr": address, "Device Id": device - 1, "Device Type": device}})

    def allocate(self, device: int, size: int) -> Block:
        block = (device, 0x7F0000000000 + len(self.events) * 512, size)
        if device == CUDA:
            needed = -(-(self.allocated[CUDA] + size) // (512 * MIB)) * 512 * MIB
            if needed >= CAPACITY:
                self.report("[OutOfMemory]", block)
                raise OutOfMemory
            self.reserved[CUDA] = max(self.reserved[CUDA], needed)
        self.allocated[device] += size
        self.report("[memory]", block)
        return block

    def free(self, *blocks: Block) -> None:
        for device, address, size in blocks:
            self.allocated[device] -= size
            self.report("[memory]", (device, address, -size))

    def operator(self, name: str, device: int, size: int, microseconds: int) -> Block:
        with self.span("cpu_op", name):
            block = self.allocate(device, size)
            if device == CUDA:
                self.launch(name.removeprefix("aten::") + "_kernel", microseconds * 9 // 10)
            self.now += microseconds
        return block

    def launch(self, kernel: str, microseconds: int) -> None:
        correlation = len(self.events)
        with self.span("cuda_runtime", "cudaLaunchKernel", correlation=correlation):
            start = max(self.now, self.gpu_free_at)
        self.gpu_free_at = start + microseconds
        self.events.append({"ph": "X", "cat": "kernel", "name": kernel, "pid": 0, "tid": 7, "ts": start,
                            "dur": microseconds, "args": {"correlation": correlation}})


def forward(run: Recorder, unit: int, pace: int) -> list[list[Block]]:
    saved = []
    for _ in range(LAYERS):
        projected = run.operator("aten::addmm", CUDA, 3 * unit, 2 * pace)
        scores = run.operator("aten::bmm", CUDA, 8 * unit, 2 * pace)
        weights = run.operator("aten::_softmax", CUDA, 8 * unit, pace)
        run.free(scores)
        saved.append([projected, weights, run.operator("aten::gelu", CUDA, 4 * unit, pace)])
    return saved


def backward(run: Recorder, saved: list[list[Block]], unit: int, pace: int) -> list[Block]:
    gradients = []
    run.thread = AUTOGRAD
    for layer in reversed(saved):
        with run.span("cpu_op", "autograd::engine::evaluate_function: AddmmBackward0"):
            scratch = run.operator("aten::bmm", CUDA, 12 * unit, 5 * pace)
            gradients.append(run.operator("aten::mm", CUDA, 72 * MIB, 4 * pace))
            run.free(scratch, *layer)
    run.thread = MAIN
    return gradients


def train_step(run: Recorder, unit: int, pace: int) -> None:
    with run.span("user_annotation", "load_batch"):
        samples = [run.operator("aten::clone", CPU, 12 * MIB, 2500) for _ in range(8)]
        batch = run.operator("aten::stack", CPU, 96 * MIB, 6000)
        run.free(*samples)
        inputs = run.operator("aten::_to_copy", CUDA, 96 * MIB, 5000)
    with run.span("user_annotation", "forward"):
        saved = forward(run, unit, pace)
    with run.span("user_annotation", "backward"):
        gradients = backward(run, saved, unit, pace)
    with run.span("user_annotation", "Optimizer.step#AdamW.step"):
        run.free(run.operator("aten::_foreach_sqrt", CUDA, 864 * MIB, 14000))
    run.free(*gradients, inputs, batch)


def write(path: Path, unit: int, pace: int) -> None:
    run = Recorder()
    try:
        for step in range(STEPS):
            with run.span("user_annotation", f"ProfilerStep#{step + 1}"):
                train_step(run, unit, pace)
    except OutOfMemory:
        pass
    header = {"schemaVersion": 1, "synthetic": True,
              "deviceProperties": [{"id": 0, "name": "synthetic GPU", "totalGlobalMem": CAPACITY}]}
    lines = ",\n".join(json.dumps(event) for event in run.events)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f'{json.dumps(header)[:-1]}, "traceEvents": [\n{lines}\n]}}\n'
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    write(folder / "fp32/synthetic-gpu.json.gz", 56 * MIB, 1000)
    write(folder / "mixed/synthetic-gpu.json.gz", 30 * MIB, 600)
    write(folder / "fp32/synthetic-oom.json.gz", 112 * MIB, 2000)
