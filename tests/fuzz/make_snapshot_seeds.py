"""Writes snapshot-seeds/: small synthetic snapshots whose histories lead to their segments."""
import pathlib
import pickle

MIB = 1 << 20
BASE = 1 << 40
TORCH = "/e/site-packages/torch/"


def stack(*frames):
    return [{"name": name, "filename": file, "line": 7} for name, file in frames]


FORWARD = stack(("at::_ops::mm::call(a)", "??"), ("f", "/e/site-packages/lib/m.py"), ("main", "/u/t.py"))
BACKWARD = stack(("torch::autograd::MmBackward0::apply(a)", "??"),
                 ("torch::autograd::Engine::evaluate_function(a)", "??"))
OPTIMIZER = stack(("wrapper", TORCH + "optim/optimizer.py"), ("main", "/v/t.py"))


def block(size, state="active_allocated", frames=()):
    return {"size": size, "requested_size": size, "state": state, "frames": frames}


def segment(offset, blocks, device=0, **more):
    size = sum(each["size"] for each in blocks)
    return {"device": device, "address": BASE + offset, "total_size": size, **more, "blocks": blocks}


def history(*rows):
    return [{"action": action, "device_free" if action == "oom" else "addr": BASE + offset, "size": size,
             "time_us": 10 + place, "frames": frames} for place, (action, offset, size, frames) in enumerate(rows)]


def training():
    rows = []
    for step in range(3):
        rows += [("alloc", 8 * MIB, 100, FORWARD), ("free_completed", 8 * MIB, 100, BACKWARD),
                 ("alloc", (2 + 2 * step) * MIB, 2 * MIB, OPTIMIZER)]
    blocks = [block(2 * MIB, frames=FORWARD)] + [block(2 * MIB) for _ in range(3)] + [block(MIB, "inactive")]
    return {"segments": [segment(0, blocks)], "device_traces": [history(*rows)]}


def failure():
    rows = [("segment_free", 64 * MIB, 2 * MIB, []), ("segment_alloc", 0, 20 * MIB, []),
            ("alloc", 0, 3 * MIB, FORWARD), ("alloc", 3 * MIB, 16 * MIB, FORWARD),
            ("free_requested", 0, 3 * MIB, []), ("free_completed", 0, 3 * MIB, []), ("oom", 0, 4 * MIB, FORWARD)]
    blocks = [block(3 * MIB, "inactive"), {**block(17 * MIB), "requested_size": 16 * MIB}]
    settings = {"max_split_size": -1, "roundup_power2_divisions": {"1": 0, "64": 4}}
    return {"segments": [segment(0, blocks)], "device_traces": [history(*rows)], "allocator_settings": settings}


def expandable():
    rows = [("segment_map", 2 * MIB, 4 * MIB, []), ("alloc", 512, 512, stack(("f", "t.py"))),
            ("free_requested", 512, 512, []), ("segment_unmap", 4 * MIB, 2 * MIB, []),
            ("free_requested", 1024, 512, []), ("free_completed", 1024, 512, [])]
    blocks = [block(512), block(512, "active_pending_free"), block(4 * MIB - 1024, "inactive")]
    marks = [{"stage": stage, "name": name, "time_us": time} for stage, name, time in
             [("START", "ProfilerStep#1", 9), ("START", "Optimizer.step", 11), ("END", "ProfilerStep#1", 13)]]
    return {"segments": [segment(0, blocks, 1, is_expandable=True), segment(0, [block(512)])],
            "device_traces": [[], history(*rows)], "external_annotations": marks}


def old_layout():
    used = {"size": 512, "state": "active_allocated", "history": [{"real_size": 4, "frames": FORWARD}]}
    return [segment(0, [used, block(512, "inactive")], allocated_size=512)]


def without_clock():
    snapshot = failure()
    for entry in snapshot["device_traces"][0]:
        del entry["time_us"], entry["frames"]
    return snapshot


if __name__ == "__main__":
    folder = pathlib.Path(__file__).parent / "snapshot-seeds"
    folder.mkdir(exist_ok=True)
    for make, protocol in [(training, 4), (failure, 2), (expandable, 5), (old_layout, 3), (without_clock, 2)]:
        (folder / f"{make.__name__}.pickle").write_bytes(pickle.dumps(make(), protocol))
