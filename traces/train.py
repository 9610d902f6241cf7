#!/usr/bin/env python3
"""Train a small transformer for a few steps. It has no profiler in it, and is there to try `tracepeak record` on."""

import argparse

import torch
from torch import nn

from record import BATCH, LENGTH, VOCABULARY, Transformer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bf16", action="store_true", help="run the forward pass under autocast")
    parser.add_argument("--batch", type=int, default=BATCH)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model = Transformer(checkpointed=False)
    optimizer = torch.optim.AdamW(model.parameters())
    for step in range(1, 6):
        tokens = torch.randint(VOCABULARY, (args.batch, LENGTH))
        with torch.autocast("cpu", torch.bfloat16, enabled=args.bf16):
            loss = nn.functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten())
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        print(f"step {step}: loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
