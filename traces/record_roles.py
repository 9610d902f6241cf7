#!/usr/bin/env python3
"""Record small programs whose roles are hard to tell, each with the bytes that PyTorch itself gives for them.

Usage: record_roles.py FOLDER

Writes FOLDER/NAME.json.gz for each, and FOLDER/sizes.json. Every program frees its model inside the profiler.
"""

from __future__ import annotations

import json
import multiprocessing
import sys
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.profiler import profile
from torch.utils.checkpoint import checkpoint

from record import save
from record_whole import size_of

WIDTH, LAYERS, ROWS = 64, 4, 200
Sizes = dict[str, int]


def build() -> nn.Sequential:
    return nn.Sequential(*(nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Tanh()) for _ in range(LAYERS)))


def batch() -> Tensor:
    return torch.randn(ROWS, WIDTH)


def sizes_of(model: nn.Module, state: list[Tensor], saved_layers: int) -> Sizes:
    """Each layer saves its output, and the first its input too."""
    weights = size_of(model.parameters())
    return {"persistent": weights, "gradients": weights, "optimizer state": size_of(state),
            "activations": (saved_layers + 1) * ROWS * WIDTH * 4}


def train(run_passes: Callable[[nn.Sequential], Tensor], saved_layers: int) -> Sizes:
    model = build()
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(2):
        loss = run_passes(model)
        optimizer.step()
        optimizer.zero_grad()
        del loss
    return sizes_of(model, [tensor for state in optimizer.state.values() for tensor in state.values()], saved_layers)


def retained() -> Sizes:
    def run_passes(model: nn.Sequential) -> Tensor:
        loss = model(batch()).sum()
        loss.backward(retain_graph=True)
        return loss

    return train(run_passes, LAYERS)


def checkpointed() -> Sizes:
    def run_passes(model: nn.Sequential) -> Tensor:
        loss = checkpoint(model, batch(), use_reentrant=False).sum()
        loss.backward()
        return loss

    return train(run_passes, LAYERS)


def own_optimizer() -> Sizes:
    model = build()
    momenta: list[Tensor] = []
    for _ in range(3):
        model(batch()).sum().backward()
        with torch.no_grad():
            momenta = momenta or [torch.zeros_like(weight) for weight in model.parameters()]
            for weight, momentum in zip(model.parameters(), momenta):
                weight -= 0.01 * momentum.lerp_(weight.grad, 0.1)
        model.zero_grad()
    return sizes_of(model, momenta, LAYERS)


def failed_closure() -> Sizes:
    model = build()

    def closure() -> Tensor:
        output = model(batch())
        return output + torch.empty(1 << 46)

    try:
        torch.optim.AdamW(model.parameters()).step(closure)
    except RuntimeError:
        pass
    return {"activations": LAYERS * ROWS * WIDTH * 4}


def generation() -> Sizes:
    embedding, model = nn.Embedding(WIDTH, WIDTH), build()
    keys = [torch.empty(0, WIDTH // 2)] * (2 * LAYERS)
    tokens = torch.randint(WIDTH, (ROWS,))
    with torch.no_grad():
        for _ in range(4):
            hidden = embedding(tokens)
            for i in range(len(keys)):
                keys[i] = torch.cat([keys[i], hidden[:, ::2]])
                hidden = model[i // 2](hidden)
            tokens = hidden[-1:].argmax(-1)
    return {"persistent": size_of([*model.parameters(), embedding.weight]), "cache": size_of(keys)}


def failed_validation() -> Sizes:
    model = build()
    model(batch()).sum().backward()
    try:
        with torch.no_grad():
            output = model(torch.randn(4 * ROWS, WIDTH))
            output += torch.empty(1 << 46)
    except RuntimeError:
        pass
    return {"activations": (LAYERS + 1) * ROWS * WIDTH * 4}


def input_gradients() -> Sizes:
    model = build()
    for _ in range(3):
        model(batch().requires_grad_()).sum().backward()
        model.zero_grad()
    return {"persistent": size_of(model.parameters())}


OLDER_LAYERS = [nn.Linear(WIDTH, WIDTH).requires_grad_(False) for _ in range(2 * LAYERS)]


def adapters() -> Sizes:
    """Its frozen weights are older than the trace."""
    trained = nn.ModuleList(nn.Linear(WIDTH, WIDTH, bias=False) for _ in OLDER_LAYERS)
    for _ in range(2):
        hidden = batch()
        for frozen, adapter in zip(OLDER_LAYERS, trained):
            hidden = frozen(hidden) + adapter(hidden)
        hidden.sum().backward()
        trained.zero_grad()
    return {"gradients": size_of(trained.parameters())}


def record(program: Callable[[], Sizes], folder: Path) -> Sizes:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    # The first optimizer imports much, which would be most of the trace.
    torch.optim.AdamW([torch.ones(1, requires_grad=True)]).step()
    with profile(profile_memory=True) as profiler:
        sizes = program()
    save(profiler, folder / f"{program.__name__}.json.gz")
    return sizes


def main() -> None:
    folder = Path(sys.argv[1])
    sizes = {}
    for program in (retained, checkpointed, own_optimizer, failed_closure, generation, failed_validation,
                    input_gradients, adapters):
        # PyTorch never resets its CPU total, so each recording needs a process of its own.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            sizes[program.__name__] = pool.apply(record, (program, folder))
    (folder / "sizes.json").write_text(json.dumps(sizes, indent=2) + "\n")


if __name__ == "__main__":
    main()
