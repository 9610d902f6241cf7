#!/usr/bin/env python3
"""Synthetic programs whose tensors have known roles. Each is written as a trace with Python frames, as one without,
as a small export and as a snapshot, and tracepeak must find each role's highest size to the byte.

Usage: roles_property.py TRACEPEAK [SEED...]
"""

import json
import pickle
import random
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

KIB = 1024
ENGINE = "torch::autograd::Engine::evaluate_function(Node*)"
OPTIMIZER_FILE = "/env/site-packages/torch/optim/optimizer.py"
DDP_FILE = "torch/nn/parallel/distributed.py"


class Failure(Exception):
    pass


class Recorder:
    """A block is as large as its request, which a snapshot allows only up to 1 MiB."""

    def __init__(self):
        self.time = 1_700_000_000_000_000
        self.events, self.entries, self.notes = [], [], []
        self.stack = [("/job/train.py", "<module>")]
        self.live, self.held, self.highest = {}, Counter(), Counter()
        self.level = self.count = self.sequence = 0

    def tick(self):
        self.time += 10
        return self.time

    def frames(self):
        return [{"filename": file, "name": name, "line": 1} for file, name in reversed(self.stack)]

    @contextmanager
    def span(self, category, name, frame=None, **args):
        start = self.tick()
        self.stack += [frame] if frame else []
        try:
            yield
        finally:
            if frame:
                self.stack.pop()
            self.events.append({"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1, "ts": start,
                                "dur": self.tick() - start, "args": args})
            if category == "user_annotation":
                self.notes += [{"stage": stage, "name": name, "device": 0, "time_us": time}
                               for stage, time in (("START", start), ("END", self.time))]

    def operator(self, name, is_recorded=False):
        self.sequence += 1
        args = {"Sequence number": self.sequence} if is_recorded else {}
        return self.span("cpu_op", f"aten::{name}", ("??", f"at::_ops::{name}::call(Tensor)"), **args)

    def module(self, name="Net"):
        return self.span("python_function", f"nn.Module: {name}_0", (f"/job/{name}.py", "forward"))

    def node(self):
        return self.span("cpu_op", "autograd::engine::evaluate_function: MmBackward0", ("??", ENGINE))

    def optimizer(self):
        return self.span("user_annotation", "Optimizer.step#Adam.step", (OPTIMIZER_FILE, "wrapper"))

    def call(self, file, function):
        return self.span("python_function", f"{file}(1): {function}", (f"/env/site-packages/{file}", function))

    def note(self, name, actions, address, size):
        self.events.append({"ph": "i", "name": name, "pid": 1, "tid": 1, "ts": self.tick(), "args": {
            "Device Type": 1, "Device Id": 0, "Addr": address, "Bytes": size, "Total Allocated": self.level}})
        self.entries += [{"action": action, "addr": address, "device_free": 0, "size": abs(size), "stream": 0,
                          "time_us": self.time, "frames": self.frames()} for action in actions]

    def alloc(self, role, size, operator, is_recorded=False):
        self.count += 1
        address = self.count << 21
        self.level += size
        self.held[role] += size
        self.highest[role] = max(self.highest[role], self.held[role])
        with self.operator(operator, is_recorded):
            self.live[address] = role, size, self.frames()
            self.note("[memory]", ["alloc"], address, size)
        return address

    def free(self, *addresses):
        for address in addresses:
            role, size, _ = self.live.pop(address)
            self.level -= size
            self.held[role] -= size
            self.note("[memory]", ["free_requested", "free_completed"], address, -size)

    def fail(self):
        self.note("[OutOfMemory]", ["oom"], 0, 1 << 40)
        raise Failure

    def trace(self, has_frames):
        return json.dumps({"traceEvents": [e for e in self.events if has_frames or e.get("cat") != "python_function"]})

    def snapshot(self):
        blocks = []
        for address in range(0, (self.count + 1) << 21, 1 << 21):
            _, size, frames = self.live.get(address, (None, 0, []))
            if size:
                blocks.append({"size": size, "requested_size": size, "state": "active_allocated", "frames": frames})
            blocks.append({"size": (1 << 21) - size, "requested_size": 0, "state": "inactive", "frames": []})
        segment = {"device": 0, "address": 0, "total_size": (self.count + 1) << 21, "stream": 0, "blocks": blocks}
        return pickle.dumps({"segments": [segment], "device_traces": [self.entries],
                             "external_annotations": sorted(self.notes, key=lambda note: note["time_us"])}, 4)


class Training:
    """`optimizer` is one of: in place, replacing, eager, unmarked, closure, hooks."""

    def __init__(self, chance, optimizer="in place", steps=3, **traits):
        self.run = Recorder()
        self.optimizer, self.steps, self.traits = optimizer, steps, traits
        self.sizes = [chance.randrange(64, 80) * 2 * KIB for _ in range(chance.randrange(6, 10))]
        if traits.get("is_large"):
            self.sizes = [size + KIB * KIB for size in self.sizes]
        self.activation = chance.randrange(100, 200) * 2 * KIB + KIB + (4 * KIB * KIB if traits.get("is_large") else 0)
        self.weights = [self.run.alloc("persistent", size, "empty") for size in self.sizes]
        self.state = [self.new_state(i) for i in range(len(self.sizes))] if optimizer == "eager" else []
        self.gradients, self.output, self.graph, self.average = {}, [], [], []
        self.result = []
        if traits.get("loads"):
            self.run.free(self.run.alloc("forward temporaries", 30 * KIB * KIB, "empty"))
        if traits.get("builds_state"):
            with self.run.call("torch/optim/adagrad.py", "__init__"):
                self.state = [self.new_state(i) for i in range(len(self.sizes))]
        if traits.get("buckets"):
            with self.run.call(DDP_FILE, "_ddp_init_helper"):
                self.buckets = self.new_buckets()

    def new_buckets(self):
        return [self.run.alloc(self.traits["buckets"], size, "empty") for size in self.sizes]

    def rebuild_buckets(self):
        with self.run.span("user_annotation", "DistributedDataParallel.forward"):
            with self.run.call(DDP_FILE, "_pre_forward"):
                self.run.free(*self.buckets)
                self.buckets = self.new_buckets()

    def new_state(self, layer):
        return self.run.alloc("optimizer state", self.sizes[layer], "zeros_like")

    def layer(self):
        scratch = self.run.alloc("forward temporaries", self.activation, "mul", True)
        saved = self.run.alloc("activations", self.activation, "addmm", True)
        self.run.free(scratch)
        return saved

    def forward(self, step):
        if self.traits.get("buckets") and step == 1:
            self.rebuild_buckets()
        if self.traits.get("gathers"):
            with self.run.span("user_annotation", "FSDP::all_gather_copy_out"):
                self.gathered = self.run.alloc("forward temporaries", 3 * KIB, "empty")
        with self.run.module():
            for layer in range(len(self.sizes)):
                self.graph.append(self.run.alloc("activations", self.activation, "linear", True))
                if not self.traits.get("checkpoints"):
                    self.graph.append(self.layer())
                if self.traits.get("fails") == ("forward", step) and layer == 4:
                    self.run.fail()
            # Where the graph is never seen to go, nothing tells the output from the rest of it.
            is_of_graph = self.traits.get("retains") or self.traits.get("fails") in (("backward", 0), ("loss", 0))
            size = self.traits.get("large_output", 5 * KIB)
            output = [self.run.alloc("activations" if is_of_graph else "forward temporaries", size, "softmax", True)]
            if self.traits.get("large_output"):
                self.run.free(self.run.alloc("forward temporaries", size, "addmm", True))
        if self.traits.get("fails") == ("loss", step):
            self.run.alloc("activations", 11 * KIB, "_to_copy", True)
            with self.run.module("CrossEntropyLoss"):
                self.run.alloc("activations", 13 * KIB, "log_softmax", True)
                self.run.fail()
        self.run.free(*self.output)
        self.output = output
        self.hold("after the call")
        if self.traits.get("leaks"):
            self.run.alloc("persistent", 7 * KIB, "clone")

    def hold(self, when):
        if self.traits.get("holds") == when:
            old, self.result = self.result, [self.run.alloc("forward temporaries", 20 * KIB * KIB, "_to_copy")]
            self.run.free(*old)

    def backward(self, step):
        self.run.free(self.run.alloc("forward temporaries", 512, "ones_like"))
        for layer in reversed(range(len(self.sizes))):
            recomputed = []
            if self.traits.get("checkpoints"):
                with self.run.node(), self.run.module():
                    recomputed.append(self.layer())
            with self.run.node():
                flow = self.run.alloc("backward temporaries", self.activation, "mm")
                if self.traits.get("fails") == ("backward", step) and layer == 2:
                    self.run.fail()
                if self.traits.get("has_workspace") and step == 0 and layer == 3:
                    self.run.alloc("persistent", 33 * KIB, "mm")
                if layer in self.gradients or self.traits.get("buckets") == "gradients":
                    self.run.free(self.run.alloc("backward temporaries", self.sizes[layer], "mm"))
                else:
                    self.gradients[layer] = self.run.alloc("gradients", self.sizes[layer], "mm")
                self.run.free(flow, *recomputed)
                if not self.traits.get("retains"):
                    self.run.free(*(self.graph.pop() for _ in range(2 - len(recomputed))))
                if self.optimizer == "hooks":
                    with self.run.optimizer():
                        self.update(layer)
                        self.run.free(self.gradients.pop(layer))
        if self.traits.get("gathers"):
            with self.run.span("user_annotation", "FSDP::root_post_backward_callback", ("??", ENGINE)):
                self.run.free(self.gathered)

    def update(self, layer):
        if len(self.state) < len(self.sizes):
            self.state.append(self.new_state(layer))
        elif self.optimizer in ("replacing", "eager"):
            old, self.state[layer] = self.state[layer], self.new_state(layer)
            self.run.free(old)
        self.run.free(self.run.alloc("optimizer temporaries", self.sizes[layer], "sqrt"))
        if self.optimizer in ("replacing", "eager"):
            old, self.weights[layer] = self.weights[layer], self.run.alloc("persistent", self.sizes[layer], "sub")
            self.run.free(old)

    def passes(self, step):
        for _ in range(self.traits.get("accumulates", 1)):
            self.forward(step)
            self.backward(step)

    def step(self, step):
        if self.optimizer != "closure":
            self.passes(step)
        if self.traits.get("clips"):
            self.run.free(*[self.run.alloc("forward temporaries", 901 * KIB, "cat") for _ in range(8)])
        if self.optimizer == "unmarked":
            for layer in range(len(self.sizes)):
                self.update(layer)
        elif self.optimizer != "hooks":
            with self.run.optimizer():
                if self.optimizer == "closure":
                    self.passes(step)
                if self.traits.get("calls_twice"):
                    self.run.alloc("optimizer state", 9 * KIB, "sub")
                    self.passes(step)
                for layer in range(len(self.sizes)):
                    self.update(layer)
        with self.run.span("user_annotation", "Optimizer.zero_grad#Adam.zero_grad"):
            if not self.traits.get("keeps_gradients"):
                self.run.free(*self.gradients.values())
                self.gradients = {}
        self.run.free(*self.graph)
        self.graph = []
        self.hold("after the step")
        if self.traits.get("averages"):
            old, self.average = self.average, [self.run.alloc("persistent", size, "add") for size in self.sizes]
            self.run.free(*old)

    def retry(self, step):
        before = set(self.run.live)
        try:
            self.step(step)
        except Failure:
            self.run.free(*(self.run.live.keys() - before))
            self.graph, self.gradients = [], {}
            self.output = [address for address in self.output if address in self.run.live]
            self.traits = {**self.traits, "fails": None}
            self.step(step)

    def loop(self):
        for step in range(self.steps):
            (self.retry if self.traits.get("retries") else self.step)(step)


class Inference:
    """`cache` is one of: none, replaced, handed back, static."""

    def __init__(self, chance, cache, **traits):
        self.run = Recorder()
        self.kind, self.traits, self.cache = cache, traits, {}
        self.layers = chance.randrange(6, 10)
        for _ in range(self.layers):
            self.run.alloc("persistent", chance.randrange(64, 80) * 2 * KIB, "empty")

    def call(self, number):
        handed_back = []
        with self.run.module():
            self.run.free(self.run.alloc("forward temporaries", 3 * KIB, "embedding"))
            for layer in range(self.layers):
                scratch = self.run.alloc("forward temporaries", 9 * KIB, "linear")
                if self.kind != "none" and (self.kind != "static" or number == 0):
                    old = [self.cache[layer]] if number else []
                    self.cache[layer] = self.run.alloc("cache", (20 + number) * KIB, "cat")
                    if self.kind == "replaced":
                        self.run.free(*old)
                    else:
                        handed_back += old
                self.run.free(scratch)
                if self.traits.get("fails") and (number, layer) == (4, 3):
                    self.run.fail()
            role = "persistent" if self.traits.get("leaks") else "forward temporaries"
            output = self.run.alloc(role, 5 * KIB, "linear")
        self.run.free(self.run.alloc("forward temporaries", 512, "argmax"), *handed_back)
        return output

    def loop(self):
        previous = []
        for number in range(5):
            batch = self.run.alloc("forward temporaries", 41 * KIB, "_to_copy")
            output = self.call(number)
            for name in self.traits.get("metrics", []):
                with self.run.module(name):
                    self.run.free(self.run.alloc("forward temporaries", 512, "mean"))
            self.run.free(batch)
            if not self.traits.get("leaks"):
                self.run.free(*previous)
            previous = [output]


PROGRAMS = [
    *((Training, {"optimizer": kind}) for kind in ("in place", "replacing", "eager", "unmarked", "closure", "hooks")),
    *((Training, {"steps": steps}) for steps in (1, 2)),
    *((Training, {trait: True}) for trait in ("checkpoints", "retains", "leaks", "has_workspace")),
    *((Training, {trait: True}) for trait in ("gathers", "averages", "keeps_gradients")),
    *((Training, {"fails": (where, 1), "retries": True}) for where in ("forward", "backward")),
    (Training, {"optimizer": "closure", "calls_twice": True}),
    *((Training, {"buckets": role}) for role in ("persistent", "gradients")),
    *((Training, {"buckets": "gradients", "optimizer": kind}) for kind in ("unmarked", "replacing")),
    (Training, {"buckets": "persistent", "optimizer": "hooks"}),
    (Training, {"builds_state": True}),
    (Training, {"accumulates": 3, "steps": 2}),
    (Training, {"optimizer": "unmarked", "accumulates": 2}),
    *((Training, {"optimizer": kind, "fails": (where, step)})
      for kind in ("in place", "closure") for where in ("forward", "backward") for step in (0, 2)),
    (Training, {"fails": ("loss", 0)}),
    *((Inference, {"cache": kind, "fails": True}) for kind in ("replaced", "handed back", "static")),
    (Inference, {"cache": "none", "leaks": True, "fails": True}),
    *((Inference, {"cache": kind}) for kind in ("none", "replaced", "handed back", "static")),
    (Inference, {"cache": "none", "leaks": True}),
    (Inference, {"cache": "none", "metrics": ["Loss", "Accuracy"]}),
]

FIRST_STEPS = [
    *({"optimizer": kind} for kind in ("in place", "unmarked", "closure")),
    {"optimizer": "unmarked", "is_large": True},
    {"clips": True},
    {"large_output": 20 * KIB * KIB},
    *({"holds": when} for when in ("after the call", "after the step")),
    {"loads": True},
    {"keeps_gradients": True},
    {"accumulates": 2},
    {"fails": ("forward", 0), "retries": True},
]


def check(tracepeak, folder, run, cannot_tell):
    """Yields what is wrong with each form of the run."""
    Path(folder, "frames.json").write_text(run.trace(True))
    Path(folder, "operators.json").write_text(run.trace(False))
    Path(folder, "snapshot.pickle").write_bytes(run.snapshot())
    subprocess.run([tracepeak, "export", "frames.json", "-o", "export.json", "-q"], cwd=folder, check=True,
                   capture_output=True)
    for name in sorted({"frames.json", "operators.json", "snapshot.pickle", "export.json"} - cannot_tell):
        done = subprocess.run([tracepeak, "explain", name, "--format", "json"], cwd=folder, check=True,
                              capture_output=True)
        found = {row["role"]: row["highest_bytes"] for row in json.loads(done.stdout)["roles"]}
        for role in found.keys() | run.highest.keys():
            if found.get(role, 0) != run.highest[role]:
                yield f"{name}: {role} reach {found.get(role, 0)}, not {run.highest[role]}"


def check_prediction(tracepeak, folder, seed, traits):
    """A first step alone passes a limit at the peak of three steps, and none that is 1% lower. So does a later one."""
    first, whole = (Training(random.Random(seed), steps=steps, **traits) for steps in (1, 3))
    first.loop()
    whole.loop()
    Path(folder, "first.json").write_text(first.run.trace(False))
    peak = max(event["args"].get("Total Allocated", 0) for event in whole.run.events)
    whole.run.events = []
    whole.step(3)
    Path(folder, "later.json").write_text(whole.run.trace(False))
    later_peak = max(event["args"].get("Total Allocated", 0) for event in whole.run.events)
    for name, limit, expected in ("first", peak, 0), ("first", peak * 99 // 100, 1), ("later", later_peak, 0):
        done = subprocess.run([tracepeak, "compare", f"{name}.json", "--max-peak", f"{limit}B", "--allow-oom"],
                              cwd=folder, capture_output=True)
        if done.returncode != expected:
            yield f"{name}.json ends with {done.returncode} under a limit of {limit}, and the peak is {peak}"
    done = subprocess.run([tracepeak, "fit", "first.json", "--format", "json", "--budget", "1GiB"], cwd=folder,
                          capture_output=True)
    predicted = json.loads(done.stdout)["predictions"][0]["peak_bytes"] if done.returncode == 0 else 0
    # The caching allocator would leave large blocks the rest of their gaps.
    most = peak * 1.03 if traits.get("is_large") else peak
    if not (done.returncode == 2 if "fails" in traits else peak <= predicted <= most):
        yield f"fit predicts {predicted}, and the peak is {peak}"


def main():
    tracepeak = Path(sys.argv[1]).resolve()
    faults = 0
    for seed in sys.argv[2:] or ["1"]:
        for kind, traits in PROGRAMS:
            for frees_on_exit in False, True:
                program = kind(random.Random(f"{seed}{traits}"), **traits)
                try:
                    program.loop()
                except Failure:
                    pass
                if frees_on_exit:
                    program.run.free(*reversed(program.run.live))
                with tempfile.TemporaryDirectory() as folder:
                    # Only its site tells that an unfinished call was making the next cache, and only a frame that an
                    # optimizer is being built.
                    cannot_tell = {"export.json"} if kind is Inference and traits.get("fails") else set()
                    if traits.get("builds_state"):
                        cannot_tell = {"operators.json"}
                    for fault in check(tracepeak, folder, program.run, cannot_tell):
                        print(f"seed {seed}, {kind.__name__} {traits}, frees on exit {frees_on_exit}: {fault}")
                        faults += 1
        for traits in FIRST_STEPS:
            with tempfile.TemporaryDirectory() as folder:
                for fault in check_prediction(tracepeak, folder, seed, traits):
                    print(f"seed {seed}, a first step with {traits}: {fault}")
                    faults += 1
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
