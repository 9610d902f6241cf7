"""A seeded property test of the snapshot reader, with the counters of a simulated allocator as its oracle.

Each seed runs a random workload, dumps it in one of the forms that PyTorch has written, and compares what `export`,
`summary` and `explain` say with what the allocator counted.

All must be exact, with one exception. A large block keeps a remainder of up to 1 MiB. If it is older than the history,
is gone at the dump, and has a gap after it when the history starts, then no entry states where it ends. While it
lasts, a figure may be off by that remainder. The last lines of the output say how often that happened.
"""

import argparse
import csv
import gzip
import json
import pickle
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "synthetic"))
import allocator  # noqa: E402
from allocator import ALLOCATED, FREE, MIB, PENDING  # noqa: E402

DEFAULT_SEEDS = 60
OLDER = "(before the trace)"
BOUNDARIES = (512, MIB, 2 * MIB, 10 * MIB, 19 * MIB, 20 * MIB, 32 * MIB)


@dataclass(frozen=True)
class Held:
    """A block that is allocated or pending."""
    serial: int
    size: int
    is_allocated: bool
    owner: Optional[str]
    open_remainder: int  # what it has beyond its rounded request, if a gap follows it


@dataclass
class Reading:
    """The allocator's counters after an entry."""
    entry: Optional[dict]
    allocated: int
    reserved: int
    largest_free: int
    inactive_split: int
    usable_if_expandable: Optional[int]  # at a failed request
    blocks: list


class WatchedAllocator(allocator.Allocator):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.serials = {}  # by address
        self.readings = [self.read(None)]

    def record(self, action, address, *details):
        super().record(action, address, *details)
        if action == "alloc":
            self.serials[address] = len(self.readings)
        self.readings.append(self.read(self.history[-1] if self.process.is_recording else None))

    def read(self, entry):
        blocks = [self.describe(block) for head in self.heads.values() for block in head.onward()
                  if block.state in (ALLOCATED, PENDING)]
        is_failure = entry and entry["action"] == "oom"
        return Reading(entry, self.allocated, self.reserved, self.largest_free(), self.inactive_split(),
                       self.usable_if_expandable(entry) if is_failure else None, blocks)

    def usable_if_expandable(self, failure):
        """The gaps of the request's own pool, and its whole pages in what the device and other pools could give."""
        own = self.pools[failure["stream"], failure["size"] <= MIB]
        spare = failure["device_free"] if failure["device_free"] < failure["size"] else 0
        spare += sum(block.size // block.pool.page * block.pool.page
                     for block in self.free_blocks() if block.pool is not own)
        return sum(block.size for block in self.free_blocks() if block.pool is own) + spare // own.page * own.page

    def describe(self, block):
        owner = "{filename}({line}): {name}".format(**block.stack[0]) if block.stack else None
        is_open = block.after and block.after.state == FREE
        remainder = block.size - self.settings.block_size(block.requested) if is_open else 0
        return Held(self.serials[block.address], block.size, block.state == ALLOCATED, owner, remainder)


@dataclass
class Form:
    """How a seed is recorded and stored."""
    settings: allocator.Settings
    start: str  # "whole", "late" for a recording that is turned on in mid-run, or "ring" for one that overflowed
    skipped: Optional[str]
    has_times: bool
    is_version_2_0: bool
    protocol: int
    is_compressed: bool
    is_piped: bool


def choose_settings(rng):
    divisions = rng.choice([[0] * 16] * 3 + [[rng.choice([2, 4, 8])] * 16, rng.choices([0, 1, 2, 4, 16], k=16)])
    expandable = rng.random() < 0.3
    max_split_size = rng.randint(21, 48) * MIB if not expandable and rng.random() < 0.35 else None
    return allocator.Settings(max_split_size, divisions, expandable, npu=rng.random() < 0.15)


def choose_form(rng):
    is_version_2_0 = rng.random() < 0.12
    return Form(settings=allocator.Settings() if is_version_2_0 else choose_settings(rng),
                start=rng.choice(["whole", "late", "ring"]),
                skipped=rng.choice([None] * 9 + ["free_requested", "free_completed", "oom"]),
                has_times=not is_version_2_0 and rng.random() < 0.8,
                is_version_2_0=is_version_2_0,
                protocol=rng.randint(2, 5),
                is_compressed=rng.random() < 0.3,
                is_piped=rng.random() < 0.3)


def choose_size(rng):
    return rng.choice([
        rng.randint(1, 4096),
        rng.randint(1, MIB),
        rng.randint(MIB, 10 * MIB),
        rng.randint(MIB, 10 * MIB),
        rng.randint(10 * MIB, 70 * MIB),
        rng.choice(BOUNDARIES) + rng.choice([-33, -32, -31, -1, 0, 0, 1]),
    ])


def run_workload(rng, form):
    process = allocator.Process(form.settings, is_recording=form.start != "late")
    devices = [WatchedAllocator(process, number, rng.choice([150, 300, 4000]) * MIB + rng.randrange(8) * MIB)
               for number in sorted(rng.sample(range(4), rng.randint(1, 3)))]
    caller = {"name": "main", "filename": "work.py", "line": 1}
    stacks = [[{"name": "layer", "filename": "work.py", "line": line}, caller] for line in range(10, 16)]
    streams = rng.choice([[0], [0, 0, 0, 94_000_000_000_000]])
    # With half of each free missing, the file cannot tell when a pending block became usable.
    chance_of_pending = 0 if form.skipped in ("free_requested", "free_completed") else rng.choice([0, 0.3])
    live = {device: [] for device in devices}
    for device in devices:
        device.allocate(choose_size(rng), rng.choice(stacks))

    turns = rng.randint(10, 120) * len(devices)
    first_recorded = rng.randrange(turns)
    for turn in range(turns):
        if turn == first_recorded:
            process.is_recording = True
        process.time_us += rng.choice([0, 1, 50])
        device, stack, luck = rng.choice(devices), rng.choice(stacks), rng.random()
        if luck < 0.02:
            device.empty_cache(stack)
        elif luck < 0.08:
            device.synchronize(stack)
        elif luck < 0.48 and live[device]:
            block = live[device].pop(rng.randrange(len(live[device])))
            device.free(block, stack, rng.random() < chance_of_pending)
        else:
            try:
                live[device].append(device.allocate(choose_size(rng), stack, rng.choice(streams)))
            except allocator.OutOfMemory:
                pass
    return devices


def frees_what_it_allocates(readings):
    allocated = set()
    for reading in readings:
        if reading.entry["action"] == "alloc":
            allocated.add(reading.entry["addr"])
        elif reading.entry["action"] == "free_completed" and reading.entry["addr"] in allocated:
            return True
    return False


class Truth:
    """What one device counted, over the part of its history that the file has."""

    def __init__(self, rng, form, device):
        self.name = f"cuda:{device.device}"
        readings = device.readings
        first = len(readings) - len(device.history)
        if form.start == "ring":
            first = rng.randint(1, len(readings))
        if form.skipped and first < len(readings) and readings[first].entry["action"] == "free_completed":
            first += 1
        self.start, self.end = readings[first - 1], readings[-1]
        skipped = form.skipped
        # Where only older blocks are freed, a file without the requests is also that of blocks that were pending.
        if skipped == "free_requested" and not frees_what_it_allocates(readings[first:]):
            skipped = None
        self.kept = [reading for reading in readings[first:] if reading.entry["action"] != skipped]
        free = "free_completed" if skipped == "free_requested" else "free_requested"
        self.events = [reading for reading in self.kept if reading.entry["action"] in ("alloc", free)]
        self.failures = [reading for reading in self.kept if reading.entry["action"] == "oom"]

        survivors = {block.serial for block in self.end.blocks}
        self.gone = {block.serial: block for block in self.start.blocks if block.serial not in survivors}

    def doubt(self, reading, with_pending=False):
        """The bytes of that moment's blocks that the file does not state."""
        return sum(self.gone[block.serial].open_remainder for block in reading.blocks
                   if block.serial in self.gone and (block.is_allocated or with_pending))

    def owners(self, reading):
        totals = Counter()
        for block in reading.blocks:
            if block.is_allocated:
                totals[block.owner if block.owner and block.serial not in self.gone else OLDER] += block.size
        return totals


def make_version_2_0(snapshot):
    del snapshot["allocator_settings"], snapshot["external_annotations"]
    for segment in snapshot["segments"]:
        del segment["segment_pool_id"], segment["is_expandable"], segment["frames"]
        for block in segment["blocks"]:
            past = {"addr": block.pop("address"), "real_size": block.pop("requested_size"),
                    "frames": block.pop("frames")}
            if past["frames"]:
                block["history"] = [past]


def dump(form, devices, truths):
    snapshot = allocator.snapshot(devices)
    for device, truth in zip(devices, truths):
        snapshot["device_traces"][device.device] = [
            {key: value for key, value in reading.entry.items() if form.has_times or key != "time_us"}
            for reading in truth.kept]
    if form.is_version_2_0:
        make_version_2_0(snapshot)
    data = pickle.dumps(snapshot, form.protocol)
    return gzip.compress(data) if form.is_compressed else data


class Fault(Exception):
    pass


def expect(what, actual, wanted, below=0, above=0):
    is_near = (below or above) and actual is not None and wanted - below <= actual <= wanted + above
    if actual != wanted and not is_near:
        raise Fault(f"{what} is {actual}, not {wanted}")


class Trial:
    def __init__(self, program, seed, folder, tally):
        rng = random.Random(seed)
        self.program, self.tally, self.form = program, tally, choose_form(rng)
        devices = run_workload(rng, self.form)
        self.truths = [Truth(rng, self.form, device) for device in devices]
        self.data = dump(self.form, devices, self.truths)
        self.path = folder / f"{seed}.pickle"
        self.path.write_bytes(self.data)
        self.errors = []  # of each device whose levels are not all exact: the largest, and that of the peak

    def run(self, command, *options):
        source, data = ("-", self.data) if self.form.is_piped else (self.path, b"")
        result = subprocess.run([self.program, command, source, "-q", *options], input=data, capture_output=True)
        messages = [line for line in result.stderr.decode().splitlines() if not self.is_warranted(line)]
        expect(f"the status and messages of {command}", (result.returncode, messages), (0, []))
        return result.stdout.decode()

    def has_events(self):
        return any(truth.events for truth in self.truths)

    def is_warranted(self, message):
        if "its history has lost its start" in message:
            return self.form.start == "ring"
        return "it has no history" in message and not self.has_events()

    def tables(self, command, *options):
        return json.loads(self.run(command, "--format", "json", "--top", "0", *options))

    def check_events(self, truth, rows):
        expect("the number of rows", len(rows), len(truth.events))
        times = [other.kept[0].entry["time_us"] for other in self.truths if other.kept]
        before = truth.start
        for number, (row, reading) in enumerate(zip(rows, truth.events)):
            what = f"{truth.name}, event {number}:"
            expect(f"{what} the level", int(row["allocated_bytes"]), reading.allocated, below=truth.doubt(reading))
            expect(f"{what} the change", int(row["bytes"]), reading.allocated - before.allocated,
                   above=truth.doubt(before) - truth.doubt(reading))
            expect(f"{what} reserved", int(row["reserved_bytes"]), reading.reserved)
            expect(f"{what} the address", int(row["address"]), reading.entry["addr"])
            time = str((reading.entry["time_us"] - min(times)) * 1000) if self.form.has_times else ""
            expect(f"{what} the time", row["time_ns"], time)
            before = reading

    def check_summary(self, truth, row, levels):
        """Return the reading at the peak. `levels` are those of the export, which are right as far as can be known."""
        expect(f"{truth.name}: the baseline", row["baseline_bytes"], truth.start.allocated, truth.doubt(truth.start))
        levels = [row["baseline_bytes"], *levels]
        readings = [truth.start, *truth.events]
        for column, wanted in (("peak_bytes", max(levels)),
                               ("end_bytes", truth.end.allocated),
                               ("peak_reserved_bytes", max(reading.reserved for reading in [truth.start, *truth.kept])),
                               ("events", len(truth.events)),
                               ("oom_events", len(truth.failures))):
            expect(f"{truth.name}: {column}", row[column], wanted)

        error = max(reading.allocated - level for reading, level in zip(readings, levels))
        if error:
            self.errors.append((error, max(reading.allocated for reading in readings) - max(levels)))
        self.tally["histories"] += 1
        if self.form.start != "whole":
            self.tally["cut histories"] += 1
        return readings[levels.index(max(levels))]

    def check_moment(self, truth, tables, reading, name):
        what = f"{truth.name} at {name}:"
        moment, = rows_of(tables["moments"], truth)
        doubt = truth.doubt(reading)
        expect(f"{what} the level", moment["allocated_bytes"], reading.allocated, below=doubt)
        owners = {row["owner"]: row["bytes"] for row in rows_of(tables["owners"], truth) if row["bytes"]}
        wanted = truth.owners(reading)
        expect(f"{what} the older memory", owners.pop(OLDER, 0), wanted.pop(OLDER, 0), below=doubt)
        expect(f"{what} the owners", owners, dict(wanted))

        doubt = truth.doubt(reading, with_pending=True)
        expect(f"{what} the largest gap", moment["largest_free_bytes"], reading.largest_free, above=doubt)
        expect(f"{what} inactive split", moment["inactive_split_bytes"], reading.inactive_split, above=doubt)
        if name != "oom":
            expect(f"{what} fragmented", moment["fragmented"], None)
            return
        expect(f"{what} the request", moment["requested_bytes"], reading.entry["size"])
        shortfall = reading.entry["size"] - reading.usable_if_expandable
        # A block whose size is in doubt can make a gap seem to hold one more page.
        if not (doubt and shortfall > 0):
            is_fragmented = shortfall <= 0 and not self.form.settings.expandable
            expect(f"{what} fragmented", moment["fragmented"], is_fragmented)
            self.tally["failures by fragmentation" if is_fragmented else "failures by other causes"] += 1

    def check(self):
        events = list(csv.DictReader(self.run("export").splitlines())) if self.has_events() else []
        summary = self.tables("summary")["devices"]
        expect("the devices", sorted(row["device"] for row in summary), [truth.name for truth in self.truths])
        at_peak, at_end = self.tables("explain"), self.tables("explain", "--at", "end")
        for truth in self.truths:
            rows = rows_of(events, truth)
            self.check_events(truth, rows)
            row, = rows_of(summary, truth)
            peak = self.check_summary(truth, row, [int(row["allocated_bytes"]) for row in rows])
            self.check_moment(truth, at_peak, peak, "peak")
            if truth.failures:
                tables = self.tables("explain", "--at", "oom", "--device", truth.name)
                self.check_moment(truth, tables, truth.failures[0], "oom")
        for truth in self.truths:
            self.check_moment(truth, at_end, truth.end, "end")


def rows_of(table, truth):
    return [row for row in table if row["device"] == truth.name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the tracepeak to test")
    parser.add_argument("--seeds", type=int, default=DEFAULT_SEEDS, help="how many workloads (default: %(default)s)")
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the snapshots in this folder")
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)

    tally, errors, faults = Counter(), [], 0
    for seed in range(options.first, options.first + options.seeds):
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(options.program, seed, options.keep or Path(scratch), tally)
            try:
                trial.check()
            except Fault as fault:
                print(f"seed {seed}: {fault}\n  {trial.form}")
                faults += 1
            errors += trial.errors
    print(f"{faults} of {options.seeds} seeds wrong;", ", ".join(f"{count} {name}" for name, count in tally.items()))
    if errors:
        print(f"{len(errors)} cut histories have levels that are too low, by at most {max(errors)[0]:,} bytes")
        peak_errors = [error for _, error in errors if error]
        print(f"{len(peak_errors)} have a peak that is too low, by at most {max(peak_errors, default=0):,} bytes")
    if faults:
        sys.exit("To get a seed's snapshot, run this again with --first SEED --seeds 1 --keep FOLDER.")


if __name__ == "__main__":
    main()
