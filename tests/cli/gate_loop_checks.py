"""The checks of gate_property.py on one process's training loop, as a snapshot and as a trace."""

import json

import synthetic_jobs as jobs
import synthetic_snapshot
from gate_check import EXCEEDED, PASSED, REFUSED, Check, run, save_summary, write_folder
from synthetic_jobs import MIB, STEP_MICROSECONDS


def snapshot_checks(program, rng, folder):
    """The figures are those that synthetic_snapshot.py explains."""
    steps = rng.randint(5, 7)
    activations = rng.randrange(400, 2000, 2)
    peak = activations + 550
    habits = ["--steps", steps, "--activations", activations, "--stacks", rng.choice(["all", "python"])]

    def write(name, *options):
        content = synthetic_snapshot.dump(list(map(str, [*habits, *options])))
        return write_folder(folder / name, {"run.pickle": content}) / "run.pickle"

    def export(path):
        run(program, "export", path, "-o", path.with_suffix(".json"))
        return path.with_suffix(".json")

    old = write("old")
    saved = save_summary(program, folder / "saved.json", old)
    # The first step has 10 to 20 entries, among them those of segments and of the optimizer's state.
    late = write("late", "--start-late", rng.randint(20, 30))
    runs = {
        "same_snapshot": (write("same"), PASSED),
        "higher_snapshot": (write("higher", "--activations", activations + 2), EXCEEDED),
        "lost_start": (late, REFUSED),
        "export_of_lost_start": (export(late), REFUSED),
        "no_history": (write("bare", "--without", "device_traces"), REFUSED),
        "first_step_of_higher": (write("first", "--steps", 1, "--activations", activations + 2), EXCEEDED),
    }
    for name, (path, status) in runs.items():
        yield Check(name, ["compare", path, "--max-peak", f"{peak}MiB"], (status,))
        yield Check(name, ["compare", old, path, "--max-increase", "0"], (status,))
        if name != "first_step_of_higher":
            yield Check(name, ["compare", path, "--reference", saved, "--max-increase", "0"], (status,))
    yield Check("lost_start_of_reference", ["compare", late, old, "--max-increase", "100%"], (REFUSED,))
    yield Check("whole_step_of_lost_start", ["compare", late, "--step", 3, "--max-peak", f"{peak}MiB"], (PASSED,))
    yield Check("steady_after_lost_start", ["steps", late, "--max-growth", "0"], (PASSED,))
    leaky = write("leaky", "--leak", 2, "--start-late", rng.choice([0, 25]))
    yield Check("leaky_snapshot", ["steps", leaky, "--max-growth", "1MiB"], (EXCEEDED,))
    for name, habit in ("slack", ["--caches", steps]), ("build_up", ["--garbage", 20, "--steps", rng.randint(8, 16)]):
        leak = rng.randint(1, 2000)
        yield Check(name, ["steps", write(name, *habit), "--max-growth", "0"], (PASSED,))
        leaky = write(f"leaky_{name}", *habit, "--leak-bytes", leak)
        yield Check(f"leak_beside_{name}", ["steps", leaky, "--max-growth", leak], (PASSED,))
        yield Check(f"leak_beside_{name}", ["steps", leaky, "--max-growth", leak - 1], (EXCEEDED,))


class Loop:
    """A trace of one device, written event by event."""

    def __init__(self, device, level):
        self.device = device
        self.level = level
        self.events = []

    def span(self, category, name, start, duration):
        self.events.append(jobs.span(category, name, 1, start, duration))

    def change(self, time, size, address=None):
        self.level += size
        event = jobs.Event(time, self.device, size, self.level, reserved=2 * self.level)
        self.events.append(jobs.memory_event(event, 1, 0))
        if address:
            self.events[-1]["args"]["Addr"] = address

    def text(self):
        return json.dumps({"traceEvents": self.events}).encode()


def write_cpu_training(weights, activations, records_weights, keeps_gradients):
    """Backward makes gradients as large as the weights. Unless it keeps them, it adds them to older ones."""
    loop = Loop(jobs.CPU, 0)
    # In place of the weights there may be as much other memory, such as the inputs.
    loop.change(0, weights if records_weights else 2 * weights + 1, address=1)
    for step in range(1, 4):
        start = step * STEP_MICROSECONDS
        loop.span("user_annotation", f"ProfilerStep#{step}", start, 9000)
        loop.span("cpu_op", "aten::mm", start + 1000, 1000)
        loop.change(start + 1500, activations)
        loop.span("cpu_op", "autograd::engine::evaluate_function: MmBackward0", start + 3000, 2000)
        loop.change(start + 3500, weights)
        loop.change(start + 4000, -activations)
        loop.change(start + (8000 if keeps_gradients else 4500), -weights)
    return loop.text()


def weights_checks(program, rng, folder):
    weights, activations = (MIB + jobs.random_size(rng, 200) for _ in range(2))
    for name, records_weights, status in ("weights_in_trace", True, PASSED), ("older_weights", False, REFUSED):
        content = write_cpu_training(weights, activations, records_weights, rng.random() < 0.5)
        path = write_folder(folder / name, {"run.json": content})
        yield Check(name, ["compare", path, "--max-peak", "1GiB"], (status,))
        yield Check(name, ["compare", path, "--max-peak", "1GiB", "--relative"], (PASSED,))
        yield Check(name, ["compare", path, path, "--max-increase", "0"], (PASSED,))


def write_loop(rng, leak, is_between_steps, cleans_up):
    """Every step needs a block for a moment, and keeps `leak` bytes."""
    steps = rng.randint(5, 9)
    loop = Loop((1, 0), jobs.random_size(rng, 900))
    for step in range(steps):
        start = step * STEP_MICROSECONDS
        loop.span("user_annotation", f"ProfilerStep#{step}", start, 5000)
        size = jobs.random_size(rng, 100)
        loop.change(start + 1000, size)
        loop.change(start + 2000, -size)
        if cleans_up and step == steps - 1:
            loop.change(start + 3000, -step * leak)
        elif leak:
            loop.change(start + (7000 if is_between_steps else 3000), leak)
    return loop.text()


def growth_checks(program, rng, folder):
    leak = jobs.random_size(rng, 30)
    reserved = rng.random() < 0.3
    growth = 2 * leak if reserved else leak
    loops = {"steady_loop": write_loop(rng, 0, False, False),
             "leak_in_steps": write_loop(rng, leak, False, False),
             "leak_between_steps": write_loop(rng, leak, True, False),
             "leak_and_clean_up": write_loop(rng, leak, rng.random() < 0.5, True)}
    for name, content in loops.items():
        command = ["steps", write_folder(folder / name, {"run.json": content}), *["--reserved"] * reserved]
        yield Check(name, [*command, "--max-growth", growth], (PASSED,))
        yield Check(name, [*command, "--max-growth", growth - 1], (PASSED if name == "steady_loop" else EXCEEDED,))
