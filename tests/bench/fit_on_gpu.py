#!/usr/bin/env python3
"""Hold `tracepeak fit` against a real GPU. It needs torchvision and transformers, and downloads nothing.

It records each program at two small sizes, and asks `fit` for the largest size that fits. Then it runs the program at
sizes around that one, to find where it really runs out of memory.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile

import torch
import torchvision
import transformers
from torch import nn

VOCABULARY, WIDTH, LAYERS, HEADS, LENGTH = 8000, 512, 4, 8, 256
TRANSFORMER = dict(vocab_size=VOCABULARY, hidden_size=WIDTH, num_hidden_layers=LAYERS, num_attention_heads=HEADS)
OUT_OF_MEMORY = 3


class Lstm(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Embedding(VOCABULARY, WIDTH), nn.Linear(WIDTH, VOCABULARY)
        self.layers = nn.LSTM(WIDTH, WIDTH, 2, batch_first=True)

    def forward(self, input_ids, labels):
        logits = self.head(self.layers(self.embed(input_ids))[0])
        return {"loss": nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten())}


def llama():
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(
        intermediate_size=1408, use_cache=False, **TRANSFORMER))


def gpt2():
    return transformers.GPT2LMHeadModel(transformers.GPT2Config(
        n_positions=8192, attn_implementation="eager", bos_token_id=0, eos_token_id=0, **TRANSFORMER))


def bert():
    return transformers.BertForMaskedLM(transformers.BertConfig(intermediate_size=2048, **TRANSFORMER))


def t5():
    return transformers.T5ForConditionalGeneration(
        transformers.T5Config(vocab_size=VOCABULARY, num_layers=2, decoder_start_token_id=0))


def vit():
    return torchvision.models.VisionTransformer(128, 16, LAYERS, HEADS, WIDTH, 4 * WIDTH)


def text_loss(model, batch, length=LENGTH):
    tokens = torch.randint(1, VOCABULARY, (batch, length), device="cuda")
    return model(input_ids=tokens, labels=tokens)["loss"]


def long_text_loss(model, length):
    return text_loss(model, 4, length)


def image_loss(model, batch):
    logits = model(torch.randn(batch, 3, 128, 128, device="cuda"))
    return nn.functional.cross_entropy(logits, torch.zeros(batch, dtype=torch.long, device="cuda"))


# The model, its loss at a size, whether it runs under autocast, and the sizes to record.
PROGRAMS = {
    "llama": (llama, text_loss, True, (4, 8)),
    "gpt2": (gpt2, text_loss, False, (4, 8)),
    "gpt2-length": (gpt2, long_text_loss, False, (256, 512)),
    "bert": (bert, text_loss, True, (4, 8)),
    "t5": (t5, text_loss, False, (4, 8)),
    "lstm": (Lstm, text_loss, False, (4, 8)),
    "vit": (vit, image_loss, False, (16, 32)),
    "resnet50": (torchvision.models.resnet50, image_loss, True, (32, 128)),
    "convnext": (torchvision.models.convnext_tiny, image_loss, True, (16, 64)),
    "mobilenet": (torchvision.models.mobilenet_v2, image_loss, False, (16, 64)),
}


def train(name, size, limit):
    if limit:
        torch.cuda.set_per_process_memory_fraction(limit * 2**30 / torch.cuda.get_device_properties(0).total_memory)
    build, find_loss, uses_autocast, _ = PROGRAMS[name]
    model = build().cuda().train()
    optimizer = torch.optim.AdamW(model.parameters())
    try:
        for _ in range(3):
            with torch.autocast("cuda", torch.bfloat16, enabled=uses_autocast):
                loss = find_loss(model, size)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
    except RuntimeError as error:
        # A library's own memory comes from outside PyTorch's allocator.
        if "out of memory" in str(error) or "ALLOC_FAILED" in str(error):
            sys.exit(OUT_OF_MEMORY)
        raise


def fits(name, size, limit):
    process = multiprocessing.get_context("fork").Process(target=train, args=(name, size, limit))
    process.start()
    process.join()
    if process.exitcode not in (0, OUT_OF_MEMORY):
        sys.exit(f"{name} failed at the size {size}, though not for lack of memory")
    return process.exitcode == 0


def find_largest(name, guess, limit):
    """A size near the guess that fits while the next does not."""
    guess_fits = fits(name, guess, limit)
    near, stride = guess, 1 if guess_fits else -1
    while fits(name, max(near + stride, 1), limit) == guess_fits:
        near, stride = near + stride, 4 * stride
    low, high = sorted((near, max(near + stride, 1)))
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if fits(name, middle, limit) else (low, middle)
    return low


def predict(tracepeak, name, limit, folder):
    """Returns None if `fit` refuses."""
    runs = {size: f"{folder}/{name}/size{size}" for size in PROGRAMS[name][-1]}
    for size, run in runs.items():
        subprocess.run([tracepeak, "record", "-o", run, "--", sys.executable, __file__, name, "--train", str(size),
                        "--limit", str(limit)], check=True, capture_output=True)
    answer = subprocess.run([tracepeak, "fit", *runs.values(), "--format", "json"], stdout=subprocess.PIPE)
    return json.loads(answer.stdout)["fits"][0]["largest_size"] if answer.returncode == 0 else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(PROGRAMS), help="by default all: " + " ".join(PROGRAMS))
    parser.add_argument("--tracepeak", default="tracepeak")
    parser.add_argument("--limit", type=int, default=0, help="use only so many GiB of the GPU")
    parser.add_argument("--keep", metavar="FOLDER", help="keep the recordings there")
    parser.add_argument("--train", type=int, metavar="SIZE", help="only run the program")
    args = parser.parse_args()
    # A process that has started the GPU's driver cannot give it to its children.
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    for name in args.programs:
        if args.train:
            train(name, args.train, args.limit)
            continue
        with tempfile.TemporaryDirectory() as scratch:
            predicted = predict(args.tracepeak, name, args.limit, args.keep or scratch)
        # This imports all that the children need.
        torch.optim.AdamW(PROGRAMS[name][0]().parameters())
        outcome = f"predicted {predicted}, true {find_largest(name, predicted, args.limit)}" if predicted else "refused"
        print(f"{name}, from the sizes {PROGRAMS[name][-1]}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
