"""Records one large trace with PyTorch. Batches and lengths vary, so no step is a copy of another."""

import argparse
import math
import random
from pathlib import Path

import torch
from torch import nn
from torch.profiler import profile, schedule

WORDS, WIDTH, HEADS, LAYERS = 1000, 48, 3, 8
TRIAL_STEPS = 2


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.before_attention, self.before_mlp = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.query, self.key, self.value, self.merge = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 3 * WIDTH), nn.SiLU(), nn.Linear(3 * WIDTH, WIDTH))

    def forward(self, x, cache):
        normed = self.before_attention(x)
        query, key, value = (part(normed).unflatten(-1, (HEADS, -1)).transpose(1, 2)
                             for part in (self.query, self.key, self.value))
        is_prompt = self not in cache
        if not is_prompt:
            key, value = (torch.cat(pair, dim=2) for pair in zip(cache[self], (key, value)))
        cache[self] = key, value
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, is_causal=is_prompt)
        x = x + self.merge(mixed.transpose(1, 2).flatten(2))
        return x + self.mlp(self.before_mlp(x))


class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Embedding(WORDS, WIDTH), nn.Linear(WIDTH, WORDS)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))

    def forward(self, tokens, cache):
        x = self.embed(tokens)
        for layer in self.layers:
            x = layer(x, cache)
        return self.head(x)


def some_tokens(batch):
    return torch.randint(WORDS, (batch or random.randint(1, 6), random.randint(10, 100)))


def train(model, optimizer, batch):
    tokens = some_tokens(batch)
    logits = model(tokens[:, :-1], {})
    nn.functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten()).backward()
    optimizer.step()
    optimizer.zero_grad()


@torch.no_grad()
def generate(model, _, batch):
    tokens, cache = some_tokens(batch), {}
    for _ in range(10):
        tokens = torch.multinomial(model(tokens, cache)[:, -1].softmax(-1), 1)


def record(kind, steps, batch, path):
    model = Decoder()
    optimizer = torch.optim.AdamW(model.parameters())
    step = generate if kind == "generate" else train
    with profile(profile_memory=True, record_shapes=True, with_stack=kind != "no-stacks",
                 schedule=schedule(wait=1, warmup=1, active=steps, repeat=1),
                 on_trace_ready=lambda done: done.export_chrome_trace(str(path))) as profiler:
        for _ in range(2 + steps):
            step(model, optimizer, batch)
            profiler.step()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("train", "generate", "no-stacks"))
    parser.add_argument("megabytes", type=int)
    parser.add_argument("path", type=Path)
    parser.add_argument("--batch", type=int, help="of every step; the lengths are then the same for any batch")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(1)
    random.seed(1)
    unfinished = args.path.with_suffix(".part")
    record(args.kind, TRIAL_STEPS, args.batch, unfinished)
    bytes_a_step = unfinished.stat().st_size / TRIAL_STEPS
    record(args.kind, math.ceil(args.megabytes * 10**6 / bytes_a_step), args.batch, unfinished)
    unfinished.rename(args.path)


if __name__ == "__main__":
    main()
