#!/usr/bin/env python3
"""Train a transformer on a CUDA GPU, and save the run both as a trace and as a memory snapshot.

Writes FOLDER/gpu-trace.json.gz and FOLDER/gpu-snapshot.pickle.gz, and prints PyTorch's own figures for the run.
"""

from __future__ import annotations

import argparse
import gzip
import json
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.profiler import profile, record_function, schedule

from record import save

WIDTH, HEADS, LAYERS, VOCABULARY = 1024, 16, 4, 32000


def build_model() -> nn.Module:
    layers = (nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, activation="gelu", batch_first=True, norm_first=True)
              for _ in range(LAYERS))
    return nn.Sequential(nn.Embedding(VOCABULARY, WIDTH), *layers, nn.Linear(WIDTH, VOCABULARY)).cuda()


def load_batch(batch: int, length: int) -> Tensor:
    samples = [torch.randint(VOCABULARY, (length,)) for _ in range(batch)]
    return torch.stack(samples).cuda()


def train_step(model: nn.Module, optimizer: torch.optim.Optimizer, batch: int, length: int, bf16: bool) -> None:
    with record_function("load_batch"):
        tokens = load_batch(batch, length)
    with record_function("forward"), torch.autocast("cuda", torch.bfloat16, enabled=bf16):
        logits = model(tokens)
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), tokens.flatten())
    with record_function("backward"):
        loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    torch.cuda.synchronize()


def list_frames(snapshot: dict[str, Any]) -> Iterator[dict[str, Any]]:
    blocks = [block for segment in snapshot["segments"] for block in segment["blocks"]]
    entries = [entry for history in snapshot["device_traces"] for entry in history]
    for holder in (*snapshot["segments"], *blocks, *entries):
        yield from holder.get("frames", ())


def save_snapshot(path: Path) -> None:
    """Keep PyTorch's snapshot, less the folders of the recording machine."""
    snapshot = torch.cuda.memory._snapshot()
    for frame in list_frames(snapshot):
        for folder in Path(__file__).resolve().parent, Path(sys.prefix):
            frame["filename"] = frame["filename"].removeprefix(f"{folder}/")
    path.write_bytes(gzip.compress(pickle.dumps(snapshot), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bf16", action="store_true", help="run the forward pass under autocast")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--lengths", type=int, nargs="+", default=[512] * 4,
                        help="each step's sequence length; the trace leaves out the first step")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.cuda.memory._record_memory_history()
    model = build_model()
    optimizer = torch.optim.AdamW(model.parameters())
    failure = None
    with profile(profile_memory=True, schedule=schedule(wait=0, warmup=1, active=len(args.lengths) - 1, repeat=1),
                 on_trace_ready=lambda done: save(done, args.folder / "gpu-trace.json.gz")) as profiler:
        try:
            for length in args.lengths:
                train_step(model, optimizer, args.batch, length, args.bf16)
                profiler.step()
        except torch.OutOfMemoryError as error:
            failure = str(error)
    save_snapshot(args.folder / "gpu-snapshot.pickle.gz")
    print(json.dumps({"max_memory_allocated": torch.cuda.max_memory_allocated(),
                      "max_memory_reserved": torch.cuda.max_memory_reserved(),
                      "weights": sum(weight.nbytes for weight in model.parameters()), "failure": failure}))


if __name__ == "__main__":
    main()
