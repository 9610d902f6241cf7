"""Synthetic jobs, and the folders that their recordings leave, for gate_property.py.

A Job is what the code does, and is the same at each launch. A Recording is one launch: it has its own hosts, process
ids, times and drift. A Recording holds true levels; only its files have PyTorch's drifting CPU totals.
"""

import gzip
import json
from dataclasses import dataclass
from typing import Optional

MIB = 1 << 20
CPU = (0, -1)  # a device is its type and its id
RESERVED = 4096 * MIB
STEP_MICROSECONDS = 10_000
EPOCH_MICROSECONDS = 1_700_000_000_000_000
LAUNCH_MICROSECONDS = 3_600_000_000
ODD_WORDS = ["node", "gpu-7.example.org", "a b", "Net(a=1, b)[2]", "模型é", "100%s", "x*?", "it's", "v1.20240101123456"]

# How each layout names a file. Those with a stamp or a pid differ from launch to launch.
LAYOUTS = {
    "handler": "{host}_{pid}.{nanoseconds}.pt.trace.json",
    "named workers": "{word}-w{rank}.{nanoseconds}.pt.trace.json",
    "subfolders": "iteration_{step}/rank{rank}_trace.json",
    "per rank": "profile_{rank}.json",
    "stamped per rank": "{stamp}-TP-{rank}.trace.json",
    "merged": "merged-{stamp}.trace.json",
}
HANDLER_LAYOUTS = ("handler", "named workers")
LAYOUTS_WITH_CYCLES = (*HANDLER_LAYOUTS, "subfolders")


@dataclass
class Job:
    layout: str
    word: str  # goes into names
    cycles: int
    steps: int  # in a cycle
    skipped_steps: int  # between two cycles; with 0 the step numbers go on without a gap
    has_ranks: bool  # in distributedInfo
    has_front_end: bool
    has_base_time: bool
    header_comes_last: bool
    compressed: bool
    baselines: list  # for each rank, by device
    batches: dict  # by rank, cycle and device: the sizes of each step's blocks
    has_totals: bool = True
    has_kernels: bool = False


@dataclass
class Event:
    time: int
    device: tuple
    size: int
    level: int
    failed: bool = False
    reserved: int = RESERVED


@dataclass
class Cycle:
    rank: int
    number: int  # from 1
    host: str
    pid: int
    first_step: int
    start: int
    drift: int  # what the CPU's totals are too high by
    events: list


@dataclass
class Recording:
    job: Job
    start: int
    cycles: list
    front_end_pid: Optional[int]


def random_size(rng, most_mib):
    return 512 * rng.randint(1, most_mib * MIB // 512)


def make_baselines(rng, rank, gpu_type):
    baselines = {CPU: rng.choice([0, random_size(rng, 20)])}
    if gpu_type:
        first_id = rng.choice([0, 2 * rank])
        for gpu in range(rng.randint(1, 2)):
            baselines[gpu_type, first_id + gpu] = random_size(rng, 900)
    return baselines


def make_job(rng):
    layout = rng.choice(["handler", *LAYOUTS])
    gpu_type = rng.choice([None, 1, 1, 6])
    job = Job(layout=layout,
              word=rng.choice(ODD_WORDS),
              cycles=rng.randint(1, 4) if layout in LAYOUTS_WITH_CYCLES else 1,
              steps=rng.randint(1, 3),
              skipped_steps=rng.choice([0, 1, 4]),
              has_ranks=layout != "merged" and rng.random() < 0.5,
              has_front_end=layout in HANDLER_LAYOUTS and rng.random() < 0.3,
              has_base_time=rng.random() < 0.5,
              header_comes_last=rng.random() < 0.3,
              compressed=rng.random() < 0.5,
              baselines=[make_baselines(rng, rank, gpu_type) for rank in range(rng.randint(1, 4))],
              batches={})
    for rank, baselines in enumerate(job.baselines):
        for number in range(1, job.cycles + 1):
            for device in baselines:
                job.batches[rank, number, device] = [[random_size(rng, 100) for _ in range(rng.randint(2, 4))]
                                                     for _ in range(job.steps)]
    return job


def device_events(job, cycle, device, kept):
    """Return a device's events in a cycle that starts with a block of the size `kept`.

    A step allocates its blocks, frees the one kept from the step before, and keeps its own first.
    """
    level = job.baselines[cycle.rank][device] + kept
    events = []
    for step, sizes in enumerate(job.batches[cycle.rank, cycle.number, device]):
        frees = [-size for size in (kept, *sizes[1:]) if size]
        for place, size in enumerate(sizes + frees, 1):
            level += size
            events.append(Event(cycle.start + step * STEP_MICROSECONDS + place * 1000, device, size, level))
        kept = sizes[0]
    return events


def record_worker(rng, job, rank, pid, start):
    host = f"{job.word}{rng.randint(0, 99)}"
    kept = dict.fromkeys(job.baselines[rank], 0)
    drift = 0
    for number in range(1, job.cycles + 1):
        first_step = 8 + (number - 1) * (job.steps + job.skipped_steps)
        cycle = Cycle(rank, number, host, pid, first_step, start + first_step * STEP_MICROSECONDS, drift, [])
        for device in kept:
            cycle.events += device_events(job, cycle, device, kept[device])
            kept[device] = job.batches[rank, number, device][-1][0]
        if job.skipped_steps:
            # The profiler is off when the kept block is freed, and others that it counted while warming up.
            drift += kept[CPU] + random_size(rng, 300)
            kept[CPU] = 0
        yield cycle


def record(rng, job, launch):
    """Return a recording of the job. One with a higher `launch` is later, and has other process ids."""
    start = EPOCH_MICROSECONDS + launch * LAUNCH_MICROSECONDS + rng.randrange(10**9)
    pids = rng.sample(range(1000 + launch, 99_999, 10), len(job.baselines) + 1)
    cycles = []
    for rank in range(len(job.baselines)):
        cycles += record_worker(rng, job, rank, pids[rank], start + rng.randrange(500))
    return Recording(job, start, cycles, pids[-1] if job.has_front_end else None)


def pid_in_file(job, cycle):
    return f"[TP{cycle.rank:02}] {cycle.pid}" if job.layout == "merged" else cycle.pid


def span(category, name, pid, start, duration):
    return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": 1, "ts": start, "dur": duration}


def memory_event(event, pid, drift):
    on_cpu = event.device == CPU
    return {"ph": "i", "cat": "cpu_instant_event", "name": "[OutOfMemory]" if event.failed else "[memory]",
            "pid": pid, "tid": 1, "ts": event.time,
            "args": {"Device Type": event.device[0], "Device Id": event.device[1], "Addr": abs(event.size),
                     "Bytes": event.size, "Total Allocated": event.level + drift if on_cpu else event.level,
                     "Total Reserved": 0 if on_cpu else event.reserved}}


def chrome_events(job, cycle):
    pid = pid_in_file(job, cycle)
    for step in range(job.steps):
        start = cycle.start + step * STEP_MICROSECONDS
        yield span("user_annotation", f"ProfilerStep#{cycle.first_step + step}", pid, start, STEP_MICROSECONDS - 100)
        yield span("cpu_op", "aten::mm", pid, start + 100, STEP_MICROSECONDS - 300)
        if job.has_kernels:
            yield span("kernel", "gemm", 0, start + 200, 50)
    for event in sorted(cycle.events, key=lambda event: event.time):
        written = memory_event(event, pid, cycle.drift)
        if not job.has_totals:
            del written["args"]["Total Allocated"], written["args"]["Total Reserved"]
        yield written


def document(job, events, rank=None):
    header = {"schemaVersion": 1}
    if rank is not None:
        header["distributedInfo"] = {"backend": "gloo", "rank": rank, "world_size": len(job.baselines)}
    if job.has_base_time:
        header["baseTimeNanoseconds"] = EPOCH_MICROSECONDS * 1000
        events = [{**event, "ts": event["ts"] - EPOCH_MICROSECONDS} for event in events]
    body = {"traceEvents": events}
    return json.dumps({**body, **header} if job.header_comes_last else {**header, **body}).encode()


def file_name(recording, cycle):
    job = recording.job
    end = cycle.start + job.steps * STEP_MICROSECONDS
    name = LAYOUTS[job.layout].format(host=cycle.host, pid=cycle.pid, rank=cycle.rank, word=job.word,
                                      step=cycle.first_step + job.steps, nanoseconds=end * 1000,
                                      stamp=f"{recording.start / 1e6:.3f}")
    return name + ".gz" if job.compressed else name


def pack(name, text):
    return gzip.compress(text, compresslevel=1, mtime=0) if name.endswith(".gz") else text


def worker_texts(recording):
    """Return the text of each worker's file, by its name."""
    job = recording.job
    events = {}
    ranks = {}
    for cycle in recording.cycles:
        name = file_name(recording, cycle)
        events.setdefault(name, []).extend(chrome_events(job, cycle))
        ranks[name] = cycle.rank if job.has_ranks else None
    return {name: document(job, events[name], ranks[name]) for name in events}


def files(recording):
    """Return the bytes of each file that the recording leaves, by its name."""
    texts = worker_texts(recording)
    pid = recording.front_end_pid
    if pid:
        waiting = span("python_function", "asyncio/base_events.py(1): run", pid, recording.start, 10**6)
        name = f"{recording.job.word}_{pid}.async_llm.{recording.start * 1000}.pt.trace.json.gz"
        texts[name] = document(recording.job, [waiting])
    return {name: pack(name, text) for name, text in texts.items()}
