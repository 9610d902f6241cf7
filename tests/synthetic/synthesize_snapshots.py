#!/usr/bin/env python3
"""Write the synthetic memory snapshots: a made-up transformer, trained on a simulated allocator. No GPU ran it.

The files are {fp32,mixed}/synthetic-snapshot.pickle.gz, and fp32/synthetic-fragmented.pickle.gz, whose batches
grow longer until one fails although enough memory is free.
"""

from __future__ import annotations

import argparse
import gzip
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from allocator import GIB, MIB, Allocator, Block, OutOfMemory, Process, Record, Stack, snapshot

PROJECT = "/workspace/tinylm/"
PACKAGES = "/opt/venv/lib/python3.12/site-packages/"
LAYERS, WIDTH, HEADS, VOCABULARY, BATCH = 6, 1024, 16, 16000, 16
LENGTH, STEPS = 512, 4
GROWING_LENGTHS = range(384, 2048, 64)
SMALL_CAPACITY = 16 * GIB - 420 * MIB  # less the CUDA context
FLOAT, HALF, LONG = 4, 2, 8
PROTOCOL = 4


@cache
def frame(filename: str, line: int, name: str) -> Record:
    """Equal frames are one object, as in PyTorch's pickles."""
    return {"name": name, "filename": filename, "line": line}


def own(filename: str, line: int, name: str) -> Stack:
    return [frame(PROJECT + filename, line, name)]


def installed(filename: str, line: int, name: str) -> Stack:
    return [frame(PACKAGES + filename, line, name)]


def native(*names: str) -> Stack:
    return [frame("??", 0, name) for name in names]


# Like all stacks here, these have the innermost frame first.
UNWIND = native("torch::unwind::unwind()", "torch::CapturedTraceback::generate(bool, bool, bool)")
MALLOC = UNWIND + native(
    "c10::cuda::CUDACachingAllocator::Native::DeviceCachingAllocator::malloc(signed char, unsigned long, CUstream_st*)",
    "c10::cuda::CUDACachingAllocator::Native::NativeCachingAllocator::allocate(unsigned long)",
    "at::detail::empty_generic(c10::ArrayRef<long>, c10::Allocator*, c10::DispatchKeySet, c10::ScalarType)",
    "at::detail::empty_cuda(c10::ArrayRef<long>, c10::TensorOptions const&)")
DELETE = UNWIND + native(
    "c10::cuda::CUDACachingAllocator::Native::DeviceCachingAllocator::free(Block*)",
    "c10::cuda::CUDACachingAllocator::Native::local_raw_delete(void*)",
    "c10::StorageImpl::~StorageImpl()", "c10::TensorImpl::~TensorImpl()")
ENGINE = native(
    "torch::autograd::Engine::evaluate_function(std::shared_ptr<torch::autograd::GraphTask>&, torch::autograd::Node*)",
    "torch::autograd::Engine::thread_main(std::shared_ptr<torch::autograd::GraphTask> const&)",
    "torch::autograd::Engine::thread_init(int, std::shared_ptr<torch::autograd::ReadyQueue> const&, bool)",
    "start_thread", "clone")
INTERPRETER = native("_PyEval_EvalFrameDefault", "_PyObject_Call")
MODULE_CALL = (installed("torch/nn/modules/module.py", 1750, "_call_impl")
               + installed("torch/nn/modules/module.py", 1739, "_wrapped_call_impl") + INTERPRETER)
OPTIMIZER_STEP = (installed("torch/optim/adamw.py", 243, "step")
                  + installed("torch/optim/optimizer.py", 493, "wrapper"))


def autograd_node(name: str) -> Stack:
    return native(f"torch::autograd::generated::{name}::apply(std::vector<at::Tensor>&&)") + ENGINE


@dataclass
class Node:
    """What a forward operation leaves for the backward pass."""
    name: str
    operator: str
    input_bytes: int  # the size of the gradient that it passes on
    saved: list[Block]
    weights: list[int] = field(default_factory=list)


class Training:
    """The model is built before the history starts, so its weights have no stacks."""

    def __init__(self, element: int, capacity: int = 80 * GIB) -> None:
        self.element = element
        self.process = Process(is_recording=False)
        self.allocator = Allocator(self.process, capacity=capacity)
        self.stack: Stack = own("train.py", 112, "<module>") + native("Py_RunMain", "_start")
        self.graph: list[Node] = []
        self.gradients: list[Block] = []
        self.state: list[Block] = []
        layer = [WIDTH, 3 * WIDTH * WIDTH, WIDTH * WIDTH, WIDTH, 4 * WIDTH * WIDTH, 4 * WIDTH * WIDTH]
        self.weights = [count * FLOAT for count in [VOCABULARY * WIDTH, *layer * LAYERS, WIDTH, VOCABULARY * WIDTH]]
        for size in self.weights:
            self.allocator.allocate(size)
        self.process.is_recording = True

    @contextmanager
    def inside(self, frames: Stack) -> Iterator[None]:
        outer, self.stack = self.stack, frames + self.stack
        try:
            yield
        finally:
            self.stack = outer

    def run(self, operator: str, size: int, frames: Stack | None = None) -> Block:
        call = native(f"at::_ops::{operator}::call(at::Tensor const&)")
        block = self.allocator.allocate(size, MALLOC + call + (frames or []) + self.stack)
        self.process.time_us += 20 + size // (MIB // 4)
        return block

    def free(self, *blocks: Block) -> None:
        for block in blocks:
            self.allocator.free(block, DELETE + self.stack)
            self.process.time_us += 2

    # Each operation takes over its input, and returns its output.

    def linear(self, caller: Stack, source: Block, inputs: int, outputs: int) -> Block:
        with self.inside(installed("torch/nn/modules/linear.py", 125, "forward") + MODULE_CALL + caller):
            saved = [source]
            if self.element == HALF:
                saved.append(self.run("_to_copy", inputs * outputs * HALF))
            self.graph.append(Node("MmBackward0", "mm", source.requested, saved, [inputs * outputs * FLOAT]))
            return self.run("linear", source.requested // inputs * outputs)

    def normalize(self, caller: Stack, source: Block, tokens: int) -> Block:
        with self.inside(installed("torch/nn/modules/normalization.py", 217, "forward") + MODULE_CALL + caller):
            result = self.run("layer_norm", tokens * WIDTH * self.element)
            saved = [source, self.run("layer_norm", tokens * 2 * FLOAT)]
        self.graph.append(Node("NativeLayerNormBackward0", "native_layer_norm_backward", source.requested, saved,
                               [WIDTH * FLOAT]))
        return result

    def attend(self, source: Block, length: int) -> Block:
        size = source.requested
        projected = self.linear(own("model.py", 31, "forward"), source, WIDTH, 3 * WIDTH)
        scores = self.run("matmul", BATCH * HEADS * length * length * self.element, own("model.py", 34, "forward"))
        self.graph.append(Node("BmmBackward0", "bmm", projected.requested, [projected]))
        with self.inside(own("model.py", 36, "forward")):
            weights = self.run("_softmax", scores.requested, installed("torch/nn/functional.py", 2140, "softmax"))
            self.free(scores)
        self.graph.append(Node("SoftmaxBackward0", "_softmax_backward_data", weights.requested, [weights]))
        attended = self.run("matmul", size, own("model.py", 37, "forward"))
        self.graph.append(Node("BmmBackward0", "bmm", weights.requested, []))
        return self.linear(own("model.py", 38, "forward"), attended, WIDTH, WIDTH)

    def feed_forward(self, source: Block) -> Block:
        hidden = self.linear(own("model.py", 50, "forward"), source, WIDTH, 4 * WIDTH)
        with self.inside(installed("transformers/activations.py", 56, "forward") + MODULE_CALL
                         + own("model.py", 51, "forward")):
            cube = self.run("pow_Tensor_Scalar", hidden.requested)
            slope = self.run("tanh", hidden.requested)
            self.free(cube)
            half = self.run("mul_Tensor", hidden.requested)
            activated = self.run("mul_Tensor", hidden.requested)
        self.graph.append(Node("TanhBackward0", "tanh_backward", hidden.requested, [hidden, slope]))
        self.graph.append(Node("MulBackward0", "mul_Tensor", hidden.requested, [half]))
        return self.linear(own("model.py", 52, "forward"), activated, 4 * WIDTH, WIDTH)

    def layer(self, stream: Block, length: int) -> Block:
        for line in (65, 66):
            caller = own("model.py", line, "forward")
            normalized = self.normalize(caller, stream, BATCH * length)
            with self.inside(MODULE_CALL + caller):
                change = self.attend(normalized, length) if line == 65 else self.feed_forward(normalized)
            with self.inside(caller):
                stream = self.run("add_Tensor", stream.requested)
                self.free(change)
        return stream

    def forward(self, tokens: Block, length: int) -> Block:
        with self.inside(installed("torch/nn/modules/sparse.py", 190, "forward") + MODULE_CALL
                         + own("model.py", 82, "forward")):
            stream = self.run("embedding", BATCH * length * WIDTH * FLOAT)
        self.graph.append(Node("EmbeddingBackward0", "embedding_backward", 0, [tokens], [self.weights[0]]))
        with self.inside(MODULE_CALL + own("model.py", 84, "forward")):
            for _ in range(LAYERS):
                stream = self.layer(stream, length)
        normalized = self.normalize(own("model.py", 85, "forward"), stream, BATCH * length)
        logits = self.linear(own("model.py", 86, "forward"), normalized, WIDTH, VOCABULARY)
        with self.inside(installed("torch/nn/functional.py", 3494, "cross_entropy") + own("model.py", 87, "forward")):
            logarithms = self.run("_log_softmax", BATCH * length * VOCABULARY * FLOAT)
            loss = self.run("nll_loss_forward", FLOAT)
            self.graph.append(Node("LogSoftmaxBackward0", "_log_softmax_backward_data", logits.requested, [logarithms]))
            self.graph.append(Node("NllLossBackward0", "nll_loss_backward", logarithms.requested, []))
            self.free(logits)
        return loss

    def backward(self) -> None:
        """It has a thread of its own, without Python frames."""
        main_stack, self.stack = self.stack, []
        incoming: list[Block] = []
        while self.graph:
            node = self.graph.pop()
            with self.inside(autograd_node(node.name)):
                outgoing = [self.run(node.operator, node.input_bytes)] if node.input_bytes else []
                self.gradients += [self.run(node.operator, size) for size in node.weights]
            with self.inside(ENGINE):
                self.free(*incoming, *node.saved)
            incoming = outgoing
        self.stack = main_stack

    def update(self) -> None:
        self.process.annotate("START", "Optimizer.step#AdamW.step")
        if not self.state:
            self.state = [self.run("zeros_like", size, installed("torch/optim/adamw.py", line, "_init_group"))
                          for size in self.weights for line in (171, 175)]
        with self.inside(installed("torch/optim/adamw.py", 699, "_multi_tensor_adamw")):
            self.free(*[self.run("_foreach_sqrt", size) for size in self.weights])
        self.process.annotate("END", "Optimizer.step#AdamW.step")

    def step(self, length: int) -> None:
        self.process.time_us += 4000
        with self.inside(installed("torch/optim/optimizer.py", 975, "zero_grad") + own("train.py", 71, "train")):
            self.free(*self.gradients)
            self.gradients = []
        tokens = self.run("_to_copy", BATCH * length * LONG, own("train.py", 72, "train"))
        with self.inside(MODULE_CALL + own("train.py", 74, "train")):
            loss = self.forward(tokens, length)
        self.backward()
        with self.inside(own("train.py", 76, "train")):
            self.free(loss)
        with self.inside(OPTIMIZER_STEP + own("train.py", 77, "train")):
            self.update()

    def pickled(self) -> bytes:
        return pickle.dumps({**snapshot([self.allocator]), "synthetic": True}, PROTOCOL)


def train(element: int, steps: int) -> Training:
    training = Training(element)
    for _ in range(steps):
        training.step(LENGTH)
    return training


def train_until_failure() -> Training:
    training = Training(FLOAT, SMALL_CAPACITY)
    try:
        for length in GROWING_LENGTHS:
            training.step(length)
    except OutOfMemory:
        failure = training.allocator.history[-1]
        if SMALL_CAPACITY - training.allocator.allocated >= failure["size"] > failure["device_free"]:
            return training
    raise SystemExit("the job did not die of fragmentation")


def write_sample(path: Path, training: Training) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(training.pickled(), mtime=0))


def write_large(path: Path, size: float) -> None:
    """A plain pickle of about that many bytes. Making it takes some six times as much memory."""
    bytes_a_step = (len(train(FLOAT, 12).pickled()) - len(train(FLOAT, 2).pickled())) / 10
    path.write_bytes(train(FLOAT, max(round(size / bytes_a_step), 1)).pickled())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, help="the samples' folder (default: this one), or the large file")
    parser.add_argument("--megabytes", type=float, help="write one uncompressed snapshot of about this size instead")
    options = parser.parse_args()
    if options.megabytes is not None:
        if not options.path:
            parser.error("--megabytes needs the file to write")
        write_large(options.path, options.megabytes * 10**6)
        return
    folder = options.path or Path(__file__).parent
    write_sample(folder / "fp32/synthetic-snapshot.pickle.gz", train(FLOAT, STEPS))
    write_sample(folder / "mixed/synthetic-snapshot.pickle.gz", train(HALF, STEPS))
    write_sample(folder / "fp32/synthetic-fragmented.pickle.gz", train_until_failure())


if __name__ == "__main__":
    main()
