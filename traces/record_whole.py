#!/usr/bin/env python3
"""Record the sample transformer with the profiler started first, so that its weights are in the trace.

Usage: record_whole.py FOLDER SIZES

Writes FOLDER/transformer.json.gz, and to the file SIZES the bytes that PyTorch itself gives for each role.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.profiler import profile

from record import BATCH, LENGTH, VOCABULARY, Transformer, save, train_step

STEPS = 3


def size_of(tensors: Iterable[Tensor]) -> int:
    """Views of one storage count once."""
    storages = {tensor.untyped_storage().data_ptr(): tensor.untyped_storage().nbytes() for tensor in tensors}
    return sum(storages.values())


def measure_sizes(model: nn.Module, optimizer: torch.optim.Optimizer, tokens: Tensor) -> dict[str, int]:
    saved: list[Tensor] = []

    def keep(tensor: Tensor) -> Tensor:
        saved.append(tensor)
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        loss = nn.functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten())
    loss.backward()
    lasting = [*model.parameters(), tokens]
    return {
        "persistent": size_of(lasting),
        "gradients": size_of(weight.grad for weight in model.parameters() if weight.grad is not None),
        "optimizer state": size_of(tensor for state in optimizer.state.values() for tensor in state.values()),
        "activations": size_of(saved + lasting) - size_of(lasting),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sizes", type=Path)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    with profile(profile_memory=True) as profiler:
        model = Transformer(checkpointed=False)
        optimizer = torch.optim.AdamW(model.parameters())
        tokens = torch.randint(VOCABULARY, (BATCH, LENGTH))
        for _ in range(STEPS):
            train_step(model, optimizer, tokens, history=None)
    save(profiler, args.folder / "transformer.json.gz")
    args.sizes.write_text(json.dumps(measure_sizes(model, optimizer, tokens), indent=2) + "\n")


if __name__ == "__main__":
    main()
