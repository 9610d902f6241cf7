"""Write a small synthetic snapshot whose figures can be worked out in the head. Sizes are MiB.

Usage: synthetic_snapshot.py PATH [OPTIONS]

The weights, 100, are older than the history. Each step then does this:

    forward      frees the gradients; allocates the activations, 400, and for a moment 50 more
    backward     allocates the gradients, 100, and for a moment 150 more; frees the activations
    optimizer    allocates its state, 200, the first time; and for a moment 300 more

So the first step peaks at 750 and the others at 950, and all end at 400.
"""

import argparse
import pickle
import sys
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "synthetic"))
import allocator  # noqa: E402
from allocator import MIB  # noqa: E402
from synthesize_snapshots import ENGINE, OPTIMIZER_STEP, autograd_node, frame, installed, native  # noqa: E402


class Script:
    def __init__(self, options, capacity):
        self.options = options
        settings = allocator.Settings(expandable=options.expandable)
        self.process = allocator.Process(settings, context=options.context, is_recording=False)
        self.device = allocator.Allocator(self.process, capacity=capacity * MIB)

    def own(self, filename, line, name):
        return [frame(f"{self.options.project}/{filename}", line, name)]

    def recorded(self, stack):
        """Each entry takes a millisecond."""
        self.process.time_us += 1000
        return [item for item in stack if self.options.stacks == "all" or item["filename"].endswith(".py")]

    def allocate(self, size, stack, stream=0):
        return self.device.allocate(size * MIB, self.recorded(stack), stream)

    def free(self, block, stack):
        self.device.free(block, self.recorded(stack))

    @contextmanager
    def annotation(self, name, is_wanted):
        if is_wanted:
            self.process.annotate("START", name)
        yield
        if is_wanted:
            self.process.annotate("END", name)


def train(options):
    script = Script(options, capacity=100_000)
    main = script.own("train.py", 5, "step")
    layer = (native("at::_ops::addmm::call(at::Tensor const&)") + installed("lib/ops.py", 7, "helper")
             + script.own("scripts/../text/model.py", 20, "forward") + main)
    other_layer = script.own("vision/model.py", 30, "forward") + main
    if options.compiled:
        generated = {**frame("fx_generated__synthetic.py", 9, "forward"), "fx_node_name": "addmm"}
        if options.compiled == "traced":
            generated["fx_original_trace"] = f'  File "{options.project}/net.py", line 41, in attend\n    y = f(x)\n'
        layer = [generated] + main
    node = autograd_node("AddmmBackward0")
    optimizer = OPTIMIZER_STEP + script.own("train.py", 8, "step")

    script.allocate(100, main)
    caches = [script.device.allocate(1000) for _ in range(options.caches)]
    script.process.is_recording = True
    gradients = state = None
    garbage = []
    for step in range(options.steps):
        with script.annotation(f"ProfilerStep#{step + 7}", options.profiler_steps):
            if gradients:
                script.free(gradients, main)
            if options.leak:
                script.allocate(options.leak, script.own("train.py", 6, "log"))
            if options.leak_bytes:
                script.device.allocate(options.leak_bytes, script.recorded(script.own("train.py", 6, "log")))
            if step < len(caches):
                script.free(caches[step], main)
                for size in 1, 999:
                    script.device.allocate(size, script.recorded(script.own("cache.py", 3, "split")))
            while step % 5 == 0 and garbage:
                script.free(garbage.pop(), main)
            if options.garbage:
                garbage.append(script.allocate(options.garbage, script.own("hooks.py", 12, "stash") + main))
            activations = script.allocate(options.activations, layer)
            script.free(script.allocate(50, other_layer), other_layer)
            gradients = script.allocate(100, node)
            script.free(script.allocate(150, node), node)
            script.free(activations, ENGINE)
            with script.annotation("Optimizer.step#AdamW.step", "external_annotations" not in options.without):
                state = state or script.allocate(200, optimizer)
                script.free(script.allocate(300, optimizer), optimizer)
    return script.device


def fail(options):
    """On a device of 310, a segment of 300 is left with three blocks and three gaps of 50 each."""
    script = Script(options, capacity=310)
    script.process.is_recording = True
    cache = script.own("serve.py", 3, "cache")
    script.free(script.allocate(300, cache), cache)
    for block in [script.allocate(50, cache) for _ in range(6)][::2]:
        script.free(block, cache)
    try:
        script.allocate(options.failing_request, script.own("serve.py", 9, "answer"), options.stream)
    except allocator.OutOfMemory:
        script.device.history[-1]["device_free"] += options.beyond_fraction * MIB
        return script.device
    sys.exit("the request did not fail")


def pinned_memory(size, history):
    """A batch of 3/4 that size is pinned a second before the history, and another a second after it. Each fills a
    segment of that size, and only the first is freed."""
    stack = [frame("/workspace/project/data.py", 4, "collate")]
    requested = size * 3 // 4

    def entry(action, address, time_us):
        return {"action": action, "addr": address, "size": size if action == "segment_alloc" else requested,
                "stream": 0, "time_us": time_us, "pool_id": (0, 0), "frames": stack}

    def segment(address, state):
        return {"device": -1, "address": address, "total_size": size, "stream": 0, "segment_type": "small",
                "segment_pool_id": (0, 0), "is_expandable": False, "frames": stack,
                "blocks": [{"address": address, "size": size, "requested_size": requested, "state": state,
                            "frames": stack if state == allocator.ALLOCATED else []}]}

    start, end = history[0]["time_us"] - 10**6, history[-1]["time_us"] + 10**6
    return {
        "host_segments": [segment(size, allocator.FREE), segment(2 * size, allocator.ALLOCATED)],
        "host_traces": [entry("segment_alloc", size, start), entry("alloc", size, start),
                        entry("segment_alloc", 2 * size, end), entry("alloc", 2 * size, end),
                        entry("free_requested", size, end + 10**5), entry("free_completed", size, end + 10**5)],
    }


def make_parser():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--activations", type=int, default=400)
    parser.add_argument("--leak", type=int, default=0, help="what each step keeps")
    parser.add_argument("--leak-bytes", type=int, default=0, help="likewise, in bytes")
    parser.add_argument("--caches", type=int, default=0,
                        help="older blocks of 1000 bytes; each step replaces one by two that ask for as much")
    parser.add_argument("--garbage", type=int, default=0, help="what each step keeps until every fifth frees it all")
    parser.add_argument("--profiler-steps", action="store_true", help="annotate the steps, from ProfilerStep#7 on")
    parser.add_argument("--project", default="/workspace/project", help="the folder of the user's own files")
    parser.add_argument("--stacks", choices=["all", "python"], default="all")
    parser.add_argument("--context", choices=["all", "alloc", "state"], default="all")
    parser.add_argument("--without", action="append", default=[], metavar="KEY",
                        choices=["segments", "device_traces", "external_annotations", "time_us"])
    parser.add_argument("--start-late", type=int, default=0, metavar="ENTRIES", help="leave out the history's start")
    parser.add_argument("--stop-early", type=int, default=0, metavar="ENTRIES", help="leave out the history's end")
    parser.add_argument("--failing-request", type=int, help="do not train, but fragment a segment and ask for this")
    parser.add_argument("--stream", type=int, default=0, help="of the failing request")
    parser.add_argument("--beyond-fraction", type=int, default=0, help="free, but not for this process")
    parser.add_argument("--pool", type=int, default=0, metavar="N", help="put the segments in the private pool (0, N)")
    parser.add_argument("--expandable", action="store_true", help="use expandable segments")
    parser.add_argument("--settings", default="", help="the text of the allocator's settings, which has no effect")
    parser.add_argument("--compiled", choices=["traced", "untraced"], help="make the activations in an FX graph")
    parser.add_argument("--label", default="", help="the user_metadata of every entry")
    parser.add_argument("--pinned", type=int, default=0, help="also record two pinned blocks of this size")
    return parser


def dump(arguments):
    """Return the bytes of the snapshot that these options ask for."""
    options = make_parser().parse_args(arguments)
    device = fail(options) if options.failing_request else train(options)
    del device.history[len(device.history) - options.stop_early:]
    del device.history[:options.start_late]
    if options.label:
        for entry in device.history:
            entry["user_metadata"] = options.label
    snapshot = allocator.snapshot([device])
    snapshot["allocator_settings"]["PYTORCH_CUDA_ALLOC_CONF"] = options.settings
    for segment in snapshot["segments"]:
        segment["segment_pool_id"] = (0, options.pool)
    if options.pinned:
        snapshot.update(pinned_memory(options.pinned * MIB, device.history))
    for key in options.without:
        if key == "time_us":
            for entry in device.history:
                del entry[key]
        else:
            snapshot[key] = []
    return pickle.dumps(snapshot, 4)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(dump(sys.argv[2:]))
