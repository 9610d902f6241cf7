#!/usr/bin/env python3
"""Record the sample traces with PyTorch: one small transformer, trained three ways.

Usage: record.py [--device cuda] [--into FOLDER]

Writes FOLDER/{baseline,checkpointed,leaky}/transformer.json.gz.
"""

from __future__ import annotations

import argparse
import gzip
import multiprocessing
import re
import tempfile
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.profiler import ProfilerActivity, profile, record_function, schedule
from torch.utils.checkpoint import checkpoint

VARIANTS = ("baseline", "checkpointed", "leaky")
BATCH, LENGTH, WIDTH, HEADS, LAYERS, VOCABULARY, STEPS = 16, 128, 128, 4, 4, 512, 4


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(WIDTH, 3 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        heads = self.project(x).view(len(x), LENGTH, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        weights = torch.softmax(heads[0] @ heads[1].transpose(-1, -2) / (WIDTH // HEADS) ** 0.5, dim=-1)
        return self.merge((weights @ heads[2]).transpose(1, 2).reshape(x.shape))


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.attention = Attention()
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(self.first_norm(x))
        return x + self.mlp(self.second_norm(x))


class Transformer(nn.Module):
    def __init__(self, checkpointed: bool) -> None:
        super().__init__()
        self.checkpointed = checkpointed
        self.embed = nn.Embedding(VOCABULARY, WIDTH)
        self.blocks = nn.ModuleList(Block() for _ in range(LAYERS))
        self.head = nn.Linear(WIDTH, VOCABULARY)

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.embed(tokens)
        for block in self.blocks:
            x = checkpoint(block, x, use_reentrant=False) if self.checkpointed else block(x)
        return self.head(x)


def remember_predictions(history: list[Tensor], logits: Tensor) -> None:
    """The leak: every step's predictions are kept."""
    with record_function("metrics"):
        history.append(logits.detach().softmax(dim=-1))


def train_step(model: nn.Module, optimizer: torch.optim.Optimizer, tokens: Tensor,
               history: list[Tensor] | None) -> None:
    with record_function("forward"):
        logits = model(tokens)
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), tokens.flatten())
    with record_function("backward"):
        loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    if history is not None:
        remember_predictions(history, logits)


def save(profiler: profile, path: Path) -> None:
    """Keep PyTorch's bytes, less the names of the recording machine and its folders."""
    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder, "transformer.json")
        profiler.export_chrome_trace(str(raw))
        text = raw.read_bytes().replace(f"{folder}/".encode(), b"")
    text = text.replace(f"{Path(__file__).resolve().parent}/".encode(), b"")
    text = re.sub(rb'"host_name": "[^"]*"', b'"host_name": "sample"', text)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text, mtime=0))


def record(variant: str, device: str, path: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = Transformer(checkpointed=variant == "checkpointed").to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    tokens = torch.randint(VOCABULARY, (BATCH, LENGTH), device=device)
    history: list[Tensor] | None = [] if variant == "leaky" else None
    activities = [ProfilerActivity.CPU] + ([ProfilerActivity.CUDA] if device == "cuda" else [])
    with profile(activities=activities, profile_memory=True, record_shapes=True, with_stack=True,
                 schedule=schedule(wait=0, warmup=1, active=STEPS, repeat=1),
                 on_trace_ready=lambda done: save(done, path)) as profiler:
        for _ in range(1 + STEPS):
            train_step(model, optimizer, tokens, history)
            profiler.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--into", type=Path, default=Path(__file__).parent)
    args = parser.parse_args()
    for variant in VARIANTS:
        # PyTorch never resets its CPU total, so each recording needs a process of its own.
        process = multiprocessing.get_context("spawn").Process(
            target=record, args=(variant, args.device, args.into / variant / "transformer.json.gz"))
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(f"recording {variant} failed")


if __name__ == "__main__":
    main()
