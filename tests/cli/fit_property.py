#!/usr/bin/env python3
"""`fit` on generated programs, against those programs when they are really run at the predicted size.

A program's tensors are counted references, so checkpointing frees them as it would in PyTorch. On a GPU its
blocks come from the simulated allocator in traces/.

Usage: fit_property.py TRACEPEAK [SEED...]
"""

import json
import pickle
import random
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "synthetic"))
from allocator import MIB, Allocator, OutOfMemory, Process, Settings, snapshot  # noqa: E402

ENGINE = "torch::autograd::Engine::evaluate_function(Node*)"
OPTIMIZER_FILE = "/env/site-packages/torch/optim/optimizer.py"
RANDOM_STATE = 5056  # the bytes of torch.get_rng_state(), which checkpointing saves


@dataclass(frozen=True)
class Operator:
    name: str
    unit: int
    power: float
    shift: int = 0
    saves: str = "input"  # or "output", or "nothing"
    scratch: int = 0
    weight: int = 0

    def size(self, size):
        return int(self.unit * (size + self.shift) ** self.power)


@dataclass(frozen=True)
class Program:
    layer: tuple
    layers: int
    head: Operator
    steps: int = 3
    checkpointed: bool = False
    keeps_graph: bool = False
    has_workspace: bool = False


def make_program(rng):
    def operator(number):
        power = rng.choice((1, 1, 2))
        return Operator(f"op{number}", unit=rng.randrange(20, 200) * (1024 if power == 1 else 32), power=power,
                        shift=rng.choice((0, 0, -1, 1)), saves=rng.choice(("input", "input", "output", "nothing")),
                        scratch=rng.choice((0, rng.randrange(1, 90_000))),
                        weight=rng.choice((0, rng.randrange(1, 6_000_000))))

    inner = [operator(number) for number in range(rng.randint(3, 7))]
    last = Operator("last", unit=24 * 1024, power=1, saves=rng.choice(("input", "output")),
                    weight=rng.randrange(1, 6_000_000))
    head = Operator("head", unit=rng.randrange(20, 400) * 1024, power=1, weight=3_000_000)
    return Program(layer=(*inner, last), layers=rng.randint(3, 6), head=head)


class Tensor:
    def __init__(self, run, size):
        self.run, self.size, self.block = run, size, run.allocate(size)

    def __del__(self):
        if hasattr(self, "block"):
            self.run.free(self.block)


class Run:
    """A CPU's blocks are as large as their requests, and a GPU's are what the allocator gives."""

    def __init__(self, program, size, on_gpu, settings=Settings(), capacity=1 << 50):
        self.program, self.size = program, size
        self.gpu = Allocator(Process(settings), capacity=capacity) if on_gpu else None
        self.events, self.stack = [], [("/job/train.py", "<module>")]
        self.time = self.level = self.peak = self.reserved = self.count = self.sequence = 0
        self.is_over = False
        try:
            self.train()
        finally:
            self.is_over = True

    def tick(self):
        self.time += 10
        return self.time

    def frames(self):
        return [{"filename": file, "name": name, "line": 1} for file, name in reversed(self.stack)]

    def note(self, address, change):
        self.level += change
        self.peak = max(self.peak, self.level)
        args = {"Device Type": int(bool(self.gpu)), "Device Id": 0 if self.gpu else -1, "Addr": address,
                "Bytes": change, "Total Allocated": self.level}
        if self.gpu:
            args["Total Reserved"] = self.gpu.reserved
            self.reserved = max(self.reserved, self.gpu.reserved)
        self.events.append({"ph": "i", "name": "[memory]", "pid": 1, "tid": 1, "ts": self.tick(), "args": args})

    def allocate(self, size):
        self.count += 1
        block = self.gpu.allocate(size, self.frames()) if self.gpu else None
        address, size = (block.address, block.size) if block else (self.count, size)
        self.note(address, size)
        return block, address, size

    def free(self, allocation):
        block, address, size = allocation
        if self.is_over:
            return
        if block:
            self.gpu.free(block, self.frames())
        self.note(address, -size)

    @contextmanager
    def span(self, category, name, frame, **args):
        start = self.tick()
        self.stack.append(frame)
        yield
        self.stack.pop()
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1, "ts": start,
                            "dur": self.tick() - start, "args": args})

    def module(self, name, number):
        return self.span("python_function", f"nn.Module: {name}_{number}", (f"/job/{name}.py", "forward"))

    def apply(self, operator, tensor, graph):
        """Appends the node to the graph, and returns the output."""
        self.sequence += 1
        with self.span("cpu_op", f"aten::{operator.name}", ("??", f"at::_ops::{operator.name}::call(Tensor)"),
                       **{"Sequence number": self.sequence}):
            output = Tensor(self, operator.size(self.size))
            if operator.scratch:
                Tensor(self, operator.scratch * self.size)
        saved = {"input": tensor, "output": output}.get(operator.saves)
        graph.append({"operator": operator, "number": self.sequence, "size": tensor.size, "saved": saved})
        return output

    def layer(self, number, tensor, graph):
        first = len(graph)
        random_state = Tensor(self, RANDOM_STATE) if self.program.checkpointed else None
        with self.module("Layer", number):
            output = tensor
            for operator in self.program.layer:
                output = self.apply(operator, output, graph)
                if self.program.checkpointed:
                    graph[-1]["saved"] = None
        if self.program.checkpointed:
            graph[first].update(input=tensor, random_state=random_state)
            graph[-1]["recomputed"] = graph[first:]
        return output

    def recompute(self, nodes):
        again, tensor = [], nodes[0]["input"]
        random_state = Tensor(self, RANDOM_STATE)
        for node in nodes:
            tensor = self.apply(node["operator"], tensor, again)
            node["saved"] = again.pop()["saved"]
        del random_state

    def backward(self, graph, size):
        gradients, flowing = [], None
        for node in reversed(graph):
            name = f"autograd::engine::evaluate_function: {node['operator'].name.title()}Backward0"
            with self.span("cpu_op", name, ("??", ENGINE), **{"Sequence number": node["number"]}):
                flowing = flowing or Tensor(self, size)
                if "recomputed" in node:
                    self.recompute(node.pop("recomputed"))
                if node["operator"].weight:
                    gradients.append(Tensor(self, node["operator"].weight))
                flowing = Tensor(self, node["size"]) if node is not graph[0] else None
                if not self.program.keeps_graph:
                    node["saved"] = node["input"] = node["random_state"] = None
        return gradients

    def train(self):
        program = self.program
        operators = (*program.layer * program.layers, program.head)
        self.weights = [Tensor(self, operator.weight) for operator in operators if operator.weight]
        self.state = []
        for step in range(program.steps):
            graph = []
            with self.module("Net", 0):
                if program.has_workspace and step == 0:
                    self.workspace = Tensor(self, 8 * MIB)
                tensor = self.apply(Operator("embedding", program.layer[-1].unit, power=1), self.weights[0], graph)
                for number in range(program.layers):
                    tensor = self.layer(number, tensor, graph)
                tensor = self.apply(program.head, tensor, graph)
            size, tensor, self.last_graph = tensor.size, None, graph
            gradients = self.backward(graph, size)
            with self.span("user_annotation", "Optimizer.step#Adam.step", (OPTIMIZER_FILE, "wrapper")):
                self.state = self.state or [Tensor(self, weight.size) for weight in self.weights * 2]
                [Tensor(self, weight.size) for weight in self.weights]
            with self.span("user_annotation", "Optimizer.zero_grad#Adam.zero_grad", (OPTIMIZER_FILE, "zero_grad")):
                gradients.clear()


class Checker:
    def __init__(self, tracepeak, folder):
        self.tracepeak, self.folder, self.faults = tracepeak, Path(folder), []
        self.has_predicted_gpu_traces = False

    def write(self, run, form):
        path = self.folder / f"size{run.size}.{'pickle' if form == 'snapshot' else 'json'}"
        if form == "snapshot":
            path.write_bytes(pickle.dumps(snapshot([run.gpu]), 4))
        else:
            path.write_text(json.dumps({"traceEvents": run.events}))
        return path

    def fit(self, *arguments):
        """Returns the exit status, and the first prediction or else the messages."""
        done = subprocess.run([self.tracepeak, "fit", *map(str, arguments), "--format", "json"], text=True,
                              capture_output=True)
        return done.returncode, json.loads(done.stdout)["predictions"][0] if done.returncode == 0 else done.stderr

    def expect(self, what, arguments, **expected):
        """Each expectation is a column's true value and its tolerance."""
        status, row = self.fit(*arguments)
        for column, (truth, tolerance) in expected.items():
            if status != 0:
                self.faults.append(f"{what}: {row}")
            elif abs(row[column] - truth) > tolerance * truth:
                self.faults.append(f"{what}: {column} is {row[column]}, not {truth}")

    def pair(self, form, sizes, smaller, larger):
        return [self.write(Run(program, size, form != "cpu"), form) for program, size in zip((smaller, larger), sizes)]


def check_predictions(checker, program, sizes, target):
    def ask(form, smaller=program, larger=program):
        return [*checker.pair(form, sizes, smaller, larger), "--predict", target]

    peak = Run(program, target, on_gpu=False).peak
    first_step = replace(program, steps=1)
    checker.expect("a CPU", ask("cpu"), peak_bytes=(peak, 0))
    checker.expect("first steps", ask("cpu", first_step, first_step), peak_bytes=(peak, 0))
    checker.expect("more steps in one", ask("cpu", replace(program, steps=2)), peak_bytes=(peak, 0))
    checker.expect("the first step as a window", [*ask("cpu"), "--step", 1], peak_bytes=(peak, 0))
    checker.expect("a later step as a window", [*ask("cpu"), "--step", 3], peak_bytes=(peak, 0))
    checker.expect("more steps in the other", ask("cpu", program, first_step), peak_bytes=(peak, 0))
    for budget, size in (peak, target), (peak - 1, target - 1):
        checker.expect("a budget", [*ask("cpu")[:2], "--budget", budget], size=(size, 0))
    peak = Run(replace(program, checkpointed=True), target, on_gpu=False).peak
    checker.expect("checkpointing", [*ask("cpu"), "--checkpoint", "Layer"], peak_bytes=(peak, 0))

    # Of equal gaps the lower is taken, and nothing predicts where the device puts a segment.
    plain, expanding = (Run(program, target, True, Settings(expandable=value)) for value in (False, True))
    checker.expect("snapshots", ask("snapshot"), peak_bytes=(plain.peak, 0.005),
                   peak_reserved_bytes=(plain.reserved, 0.03), peak_reserved_expandable_bytes=(expanding.reserved, 0))
    # These hide what was asked for, which can leave the power of a block of a few MiB open.
    traces = ask("gpu")
    if "may be anywhere from" not in checker.fit(*traces)[1]:
        checker.expect("a GPU's traces", traces, peak_bytes=(plain.peak, 0.02))
        checker.has_predicted_gpu_traces = True
    checker.expect("a workspace in one", ask("snapshot", replace(program, has_workspace=True)),
                   peak_bytes=(plain.peak, 0.005))


def check_largest_on_gpu(checker, program, sizes, target):
    """With expandable segments no address is left to chance, so the simulation must agree exactly."""
    settings = Settings(expandable=True)
    budget = Run(program, target, True, settings).reserved
    runs = [checker.write(Run(program, size, True, settings), "snapshot") for size in sizes]
    status, row = checker.fit(*runs, "--budget", budget)
    fitting = []
    for size in (row["size"], row["size"] + 1) if status == 0 else ():
        try:
            fitting.append(Run(program, size, True, settings, capacity=budget).size)
        except OutOfMemory:
            pass
    if status != 0 or fitting != [row["size"]]:
        checker.faults.append(f"the largest size on a GPU: {row}, and {fitting} fit")


def check_refusals(checker, rng, program, sizes, target):
    """Each change concerns the largest tensor that a layer saves, or all of them."""
    layer = [replace(operator, saves="input") for operator in program.layer]
    place = max(range(len(layer) - 1), key=lambda place: layer[place].size(target))
    program = replace(program, layer=tuple(layer))

    def with_operators(*operators):
        return replace(program, layer=(*layer[:place], *operators, *layer[place + 1:]))

    changed = {
        "a further operator": with_operators(layer[place], replace(layer[place], name="further")),
        "another operator": with_operators(replace(layer[place], name="other")),
        "a longer batch": with_operators(replace(layer[place], unit=layer[place].unit * 1.17)),
        "a kept graph": replace(program, keeps_graph=True),
        "a further layer": replace(program, layers=program.layers + 1),
    }
    pairs = {what: rng.sample([program, other], 2) for what, other in changed.items()}
    pairs["no whole power"] = [with_operators(replace(layer[place], power=layer[place].power + 0.4, shift=0))] * 2
    for what, programs in pairs.items():
        for form in "cpu", "snapshot":
            status, said = checker.fit(*checker.pair(form, sizes, *programs), "--predict", target)
            if status != 2 or "do not support a prediction" not in said:
                checker.faults.append(f"{what} in {form} form is not refused: {said}")


def check_allocator(checker, rng):
    """Random requests on several streams, of which only the later part is recorded."""
    settings = rng.choice((Settings(), Settings(expandable=True), Settings(max_split_size=40 * MIB),
                           Settings(divisions=(4,) * 16)))
    process = Process(settings)
    gpu, live, start = Allocator(process), [], rng.choice((0, 300))
    stack = [{"filename": "/job/train.py", "name": "step", "line": 1}]
    for number in range(1500):
        if number == start:
            gpu.history.clear()
            peak, reserved = gpu.allocated, gpu.reserved
        action = rng.random()
        if action < 0.5 or not live:
            size = rng.randrange(1, rng.choice((4096, MIB, 12 * MIB, 90 * MIB)))
            live.append(gpu.allocate(size, stack, stream=rng.randrange(3)))
        elif action < 0.97:
            gpu.free(live.pop(rng.randrange(len(live))), stack, is_used_elsewhere=action > 0.9)
        elif action < 0.995:
            gpu.synchronize(stack)
        else:
            gpu.empty_cache(stack)
        if number >= start:
            peak, reserved = max(peak, gpu.allocated), max(reserved, gpu.reserved)
    path = checker.folder / "random.pickle"
    path.write_bytes(pickle.dumps(snapshot([gpu]), 4))
    # No file has the true size of an older block that the history frees.
    tolerance = 0.005 if start else 0
    checker.expect(f"the allocator with {settings}", [path], peak_bytes=(peak, tolerance),
                   peak_reserved_bytes=(reserved, tolerance))


def main():
    # In the GPU's traces of the last three, blocks fill gaps so that they seem to follow another power.
    faults, predicted, seeds = 0, 0, sys.argv[2:] or ["1", "2", "3", "4", "43", "767", "1242"]
    for seed in seeds:
        rng = random.Random(seed)
        program, sizes, target = make_program(rng), rng.choice(((16, 32), (16, 24), (20, 64))), rng.randrange(200, 600)
        with tempfile.TemporaryDirectory() as folder:
            checker = Checker(Path(sys.argv[1]).resolve(), folder)
            check_predictions(checker, program, sizes, target)
            check_largest_on_gpu(checker, program, sizes, target)
            check_refusals(checker, rng, program, sizes, target)
            for _ in range(4):
                check_allocator(checker, rng)
        for fault in checker.faults:
            print(f"seed {seed}: {fault}")
        faults += len(checker.faults)
        predicted += checker.has_predicted_gpu_traces
    print(f"a GPU's traces were enough for {predicted} of {len(seeds)} programs")
    sys.exit(1 if faults or predicted < len(seeds) // 2 else 0)


if __name__ == "__main__":
    main()
