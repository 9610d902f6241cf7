"""Times tracepeak and its peers in turn, from the page cache, and checks that all find the same peak."""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import shapes

HERE = Path(__file__).resolve().parent
JQ = "jq '[.traceEvents[] | select(.name == \"[memory]\") | .args.\"Total Allocated\"] | max'"
PICKLE_LOAD = "import os, pickle, sys; kept = pickle.load(sys.stdin.buffer); os._exit(0)"  # exits without freeing
SLOW_SECONDS = 3
RECORDED = ("train", "generate", "no-stacks")
SMALL_WRITES, LARGE_WRITES = "4K", "4M"
TARGETS = {"summary": "summary", "plot": "plot -o {}/own.png", "explain": "explain",
           "explain -o": "explain -o {}/own.png", "the page": "plot -o {}/own.html",
           "export": "export -o {}/export.json"}


def printed(output):
    return int(output)


def summarised(output):
    return max(row["peak_bytes"] for row in json.loads(output)["devices"])


def explained(output):
    return max(row["allocated_bytes"] for row in json.loads(output)["moments"])


def plain_read(path):
    return "dd", f"dd if={path} bs=256k of=/dev/null status=none", None


def measure(command):
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        output = subprocess.check_output(["/usr/bin/time", "-f", "%M", "-o", usage.name, "sh", "-c", command])
        return time.perf_counter() - start, int(usage.read()) / 1024, output


def contest(title, entries, rounds, slow_seconds=SLOW_SECONDS):
    """Each entry is a name, a command, and how to read the peak from its output. Ratios are to the first."""
    times, memory, peaks = {name: [] for name, _, _ in entries}, {}, {}
    os.sync()
    measure(entries[0][1])
    for _ in range(rounds):
        for name, command, read_peak in entries:
            if times[name] and times[name][0] > slow_seconds:
                continue
            seconds, resident, output = measure(command)
            times[name].append(seconds)
            memory[name] = max(resident, memory.get(name, 0))
            if read_peak:
                peaks[name] = read_peak(output)
    if len(set(peaks.values())) > 1:
        sys.exit(f"{title}: the peaks differ: {peaks}")
    print(f"\n{title}" + (f"; all find a peak of {max(peaks.values()):,} bytes" if peaks else ""))
    for name, taken in times.items():
        median = statistics.median(taken)
        ratio = median / statistics.median(times[entries[0][0]])
        print(f"  {name:26} {median:8.3f} s {ratio:8.2f}x {memory[name]:8.0f} MiB  ({len(taken)} runs)", flush=True)


class Bench:
    def __init__(self, args, folder):
        self.args, self.folder, self.program = args, folder, shlex.quote(str(args.program.resolve()))
        self.simdjson = folder / "simdjson"

    def build_peer(self):
        subprocess.check_call(["g++", "-std=c++17", "-O3", "-march=native", "-DNDEBUG", HERE / "simdjson_peak.cpp",
                               "-lsimdjson", "-o", self.simdjson])

    def own(self, command, path):
        return f"{self.program} {command} {path} -q --format json"

    def pictures(self, paths):
        python = f"{self.args.python} {HERE}/baseline.py {self.folder}/peer.png 150 {paths}"
        return [("tracepeak plot", self.own(f"plot -o {self.folder}/own.png", paths), summarised),
                ("json.load, matplotlib", python, printed)]

    def cached(self, path, write_size):
        """A copy of the trace. Larger writes leave larger pieces in the page cache, which are quicker to read."""
        copy = self.folder / f"cached-{Path(path).name}"
        copy.unlink(missing_ok=True)
        subprocess.check_call(["dd", f"if={path}", f"of={copy}", f"bs={write_size}", "status=none"])
        return copy

    def targets(self, name, original):
        for write_size in SMALL_WRITES, LARGE_WRITES:
            path = self.cached(original, write_size)
            entries = [plain_read(path)]
            for title, command in TARGETS.items():
                arguments = f"{command.format(self.folder)} {path} -q"
                entries.append((title, f"{self.program} {arguments}", None))
                if self.args.against:
                    entries.append((f"{title}, other", f"{shlex.quote(self.args.against)} {arguments}", None))
            contest(f"{name}, written {write_size} at a time", entries, 3 * self.args.rounds)

    def plain(self, name, original, with_jq):
        path = self.cached(original, SMALL_WRITES)
        summary = self.own("summary", path)
        own_plot, python_plot = self.pictures(path)
        entries = [plain_read(path),
                   ("tracepeak summary", summary, summarised),
                   own_plot,
                   ("tracepeak explain", self.own("explain", path), explained),
                   ("explain --by stack", self.own("explain --by stack", path), explained),
                   ("tracepeak steps", self.own("steps", path), None),
                   ("tracepeak time", self.own("time", path), None),
                   ("summary, portable scanner", f"TRACEPEAK_SCANNER=portable {summary}", summarised),
                   ("summary, --reader sax", f"{summary} --reader sax", summarised),
                   ("simdjson On-Demand", f"{self.simdjson} {path}", printed),
                   ("json_verify -q -u", f"json_verify -q -u < {path}", None)]
        if not self.args.quick:
            entries.append(python_plot)
        if with_jq and not self.args.quick:
            entries.append(("jq", f"{JQ} {path}", printed))
        contest(f"{name}, {os.path.getsize(path) / 1e6:.0f} MB", entries, self.args.rounds)

    def streams(self, name, path):
        packed = self.folder / "packed"
        for kind, pack, peer in (("gzip", "gzip -c", "igzip -t -c"), ("zstd", "zstd -qc", "zstd -qt")):
            subprocess.check_call(f"{pack} {path} > {packed}", shell=True)
            entries = [(peer, f"{peer} < {packed}", None),
                       ("tracepeak summary", self.own("summary", packed), summarised)]
            contest(f"{name}, {kind}", entries, self.args.rounds)
        entries = [("dd", f"cat {path} | dd bs=256k of=/dev/null status=none", None),
                   ("tracepeak summary", f"cat {path} | " + self.own("summary", "-"), summarised)]
        contest(f"{name}, a pipe", entries, self.args.rounds)

    def recording(self, name, kind, *options):
        """The recordings are kept in the current folder, since each takes a minute or two."""
        path = Path("bench-traces") / f"{name}-{self.args.megabytes}.json"
        path.parent.mkdir(exist_ok=True)
        if not path.exists():
            subprocess.check_call([self.args.record, "-B", HERE / "record.py", kind, str(self.args.megabytes), path,
                                   *options])
        return path

    def recorded(self):
        for kind in RECORDED:
            path = self.recording(kind, kind)
            self.targets(kind, path)
            self.plain(kind, path, kind == RECORDED[0])
            self.streams(kind, path)
        self.counters(self.recording(RECORDED[0], RECORDED[0]))

    def counters(self, of_pytorch):
        path = self.folder / "counters.json"
        shapes.counters(path, os.path.getsize(of_pytorch))
        entries = [("PyTorch's events", self.own("summary", self.cached(of_pytorch, SMALL_WRITES)), None),
                   ("TensorFlow's counters", self.own("summary", self.cached(path, SMALL_WRITES)), None)]
        contest("summary of two files of one size", entries, self.args.rounds)
        path.unlink()

    def fit(self):
        for kind in "train", "no-stacks":
            paths = " ".join(str(self.recording(f"{kind}-batch{batch}", kind, "--batch", batch)) for batch in "24")
            entries = [("tracepeak explain", f"{self.program} explain {paths} -q", None),
                       ("tracepeak fit", f"{self.program} fit {paths} -q --predict 64", None)]
            contest(f"{kind} at two batches, {self.args.megabytes} MB each", entries, self.args.rounds)

    def aligning(self):
        """A CPU's blocks, of which every fiftieth is in only one of the runs."""
        entries = []
        for blocks in 100_000, 1_000_000:
            paths = [self.folder / f"blocks{blocks}-size{size}.json" for size in (2, 4)]
            for path, size in zip(paths, (2, 4)):
                shapes.sized(path, blocks, size)
            entries.append((f"{blocks:,} blocks", self.own("fit --predict 64", " ".join(map(str, paths))), None))
        contest("fit of synthetic runs that differ throughout", entries, self.args.rounds)

    def recorder(self):
        script = f"{self.args.record} -B {self.args.script}"
        recorded = f"rm -rf {self.folder}/run; {self.program} record -o {self.folder}/run -- {script} 2>/dev/null"
        entries = [("alone", script, None), ("tracepeak record", recorded, None)]
        contest("a training script, as a whole", entries, self.args.rounds, slow_seconds=60)

    def made(self, shape):
        path = self.folder / "large.json"
        shapes.ALL[shape](path, self.args.megabytes * 10**6)
        self.plain(shape, path, shape == "dense")
        if shape == "dense":
            self.targets(shape, path)
            self.streams(shape, path)
            self.counters(path)

    def small(self):
        paths = [self.folder / f"small-{number}.json" for number in range(3)]
        for path, run in zip(paths, ("baseline", "leaky", "baseline")):
            path.write_text(shapes.sample(run))
        contest("three runs of 6.4 MB", self.pictures(" ".join(map(str, paths))), self.args.rounds)

    def snapshot(self):
        path = self.folder / "large.pickle"
        subprocess.check_call([sys.executable, "-B", HERE.parent / "synthetic/synthesize_snapshots.py", path,
                               "--megabytes", str(self.args.snapshot_megabytes)])
        entries = [("tracepeak summary", self.own("summary", path), summarised),
                   ("tracepeak explain", self.own("explain", path), explained),
                   ("pickle.load", f"{self.args.python} -c {shlex.quote(PICKLE_LOAD)} < {path}", None)]
        contest(f"a synthetic snapshot, {os.path.getsize(path) / 1e6:.0f} MB", entries, self.args.rounds,
                slow_seconds=60)
        path.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--record", metavar="PYTHON", help="one that has PyTorch, to record the traces with")
    parser.add_argument("--megabytes", type=int, default=400)
    parser.add_argument("--snapshot-megabytes", type=int, default=360)
    parser.add_argument("--only-snapshot", action="store_true", help="leave out the traces")
    parser.add_argument("--only-recorder", action="store_true", help="measure only `tracepeak record`; needs --record")
    parser.add_argument("--only-fit", action="store_true", help="measure only `tracepeak fit`; needs --record")
    parser.add_argument("--script", default=HERE.parents[1] / "traces/train.py", help="the one that `record` runs")
    parser.add_argument("--rounds", type=int, default=7, help=f"a peer slower than {SLOW_SECONDS} s runs once")
    parser.add_argument("--quick", action="store_true", help="leave out Python and jq on the large traces")
    parser.add_argument("--trace", action="append", help="use this plain trace in place of the made ones")
    parser.add_argument("--against", metavar="PROGRAM", help="another build, to time beside this one")
    parser.add_argument("--python", default="/usr/bin/python3", help="one that has matplotlib")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        bench = Bench(args, Path(name))
        if args.only_snapshot:
            bench.snapshot()
            return
        if args.record and not args.only_recorder:
            bench.fit()
            bench.aligning()
        if args.only_fit:
            return
        if args.record:
            bench.recorder()
        if args.only_recorder:
            return
        bench.build_peer()
        for path in args.trace or []:
            bench.targets(Path(path).name, path)
            bench.plain(Path(path).name, path, False)
        if args.trace:
            return
        bench.small()
        if args.record:
            bench.recorded()
        for shape in ["unrepeated"] if args.record else shapes.ALL:
            bench.made(shape)
        bench.snapshot()


if __name__ == "__main__":
    main()
