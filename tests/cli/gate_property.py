"""A seeded property test of the gate, `tracepeak compare` with a limit.

Each seed makes a synthetic job and records it twice. The second recording must pass against the first, and a copy of
it with one planted change must not. Both hold against the first one's folder, and against its saved summary.
"""

import argparse
import copy
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import synthetic_jobs as jobs
from synthetic_jobs import CPU, MIB

PASSED, EXCEEDED, REFUSED, INCOMPLETE = 0, 1, 2, 3
DEFAULT_SEEDS = 50


@dataclass
class Trial:
    """What all cases of one seed start from."""
    rng: random.Random
    job: jobs.Job
    older: jobs.Recording
    reference: jobs.Recording
    current: jobs.Recording
    limit: list  # options
    failing_cpu_level: int
    failing_gpu_level: int


@dataclass
class Case:
    files: dict
    statuses: tuple  # any of which is right
    names: tuple = ()  # patterns that a message on an exceeded limit must match
    reference_files: Optional[dict] = None  # if they are not the trial's


def make_trial(seed):
    rng = random.Random(seed)
    job = jobs.make_job(rng)
    older, reference, current = (jobs.record(rng, job, launch) for launch in range(3))
    highest = jobs.highest_level(reference, lambda device: True)
    highest_cpu = jobs.highest_level(reference, lambda device: device == CPU)
    limit, failing_level = rng.choice([
        (["--max-increase", "0", "--ignore-below", "0"], lambda level: level + 1),
        (["--max-increase", "1%"], lambda level: level + level // 100 + MIB),
        (["--max-peak", str(highest)], lambda level: highest + 1),
    ])
    return Trial(rng, job, older, reference, current, limit, failing_level(highest_cpu), failing_level(highest))


def pick_event(trial):
    """Return a copy of the current recording, one of its cycles, and one of that cycle's events."""
    recording = copy.deepcopy(trial.current)
    cycle = trial.rng.choice(recording.cycles)
    return recording, cycle, trial.rng.choice(cycle.events)


def worker_pattern(job, cycle):
    """A worker goes by its rank, or else by what tells its file or its process from the others."""
    if job.has_ranks:
        return rf"\brank {cycle.rank}\b"
    return {
        "handler": rf"_{cycle.pid}\b",
        "named workers": rf"-w{cycle.rank}\b",
        "subfolders": rf"\brank{cycle.rank}_trace\b",
        "per rank": rf"\bprofile_{cycle.rank}\b",
        "stamped per rank": rf"-TP-{cycle.rank}\b",
        "merged": rf"\bTP{cycle.rank:02}\b",
    }[job.layout]


# Each of these returns a case, or None if the job has no room for it.

def same_code(trial):
    return Case(jobs.files(trial.current), (PASSED,))


def higher_peak(trial):
    recording, cycle, before = pick_event(trial)
    peak = trial.failing_cpu_level if before.device == CPU else trial.failing_gpu_level
    size = peak - before.level
    cycle.events.append(jobs.Event(before.time + 1, before.device, size, peak))
    cycle.events.append(jobs.Event(before.time + 2, before.device, -size, before.level))
    names = []
    if len(trial.job.baselines) > 1:
        names.append(worker_pattern(trial.job, cycle))
    if trial.job.cycles > 1:
        names.append(rf"\bcycle {cycle.number}\b")
    return Case(jobs.files(recording), (EXCEEDED,), tuple(names))


def missing_file(trial):
    """Where ranks are merged, the file went missing before that."""
    recording, cycle, _ = pick_event(trial)
    recording.cycles.remove(cycle)
    return Case(jobs.files(recording), (REFUSED,))


def missing_device(trial):
    recording, picked, lost = pick_event(trial)
    for cycle in recording.cycles:
        if cycle.rank == picked.rank:
            cycle.events = [event for event in cycle.events if event.device != lost.device]
    return Case(jobs.files(recording), (REFUSED,))


def failed_request(trial):
    recording, cycle, before = pick_event(trial)
    cycle.events.append(jobs.Event(before.time + 1, before.device, 80_000 * MIB, before.level, failed=True))
    return Case(jobs.files(recording), (EXCEEDED,))


def cut_file(trial):
    """A job was killed while it wrote a file, or a copy of the packed file broke off."""
    files = jobs.files(trial.current)
    name, text = trial.rng.choice(sorted(jobs.worker_texts(trial.current).items()))
    cut_text = jobs.pack(name, text[:trial.rng.randrange(text.rindex(b"]"))])
    cut_bytes = files[name][:trial.rng.randrange(len(files[name]) * 3 // 4)]
    files[name] = trial.rng.choice([cut_text, cut_bytes])
    # A first cycle that is cut early takes the CPU's baseline with it, so that drift can exceed the limit.
    return Case(files, (EXCEEDED, REFUSED, INCOMPLETE))


def with_leftovers(trial, recording):
    """Return the recording's files among those of an older one, or None if it would have replaced them all."""
    if trial.job.layout == "per rank":
        return None
    older = copy.deepcopy(trial.older)
    if trial.job.layout == "subfolders":
        # Only other steps leave other subfolders.
        for cycle in older.cycles:
            cycle.first_step += 100
    return {**jobs.files(older), **jobs.files(recording)}


def older_recording(trial):
    files = with_leftovers(trial, trial.current)
    return files and Case(files, (REFUSED,))


def older_recording_in_reference(trial):
    files = with_leftovers(trial, trial.reference)
    return files and Case(jobs.files(trial.current), (REFUSED,), reference_files=files)


CASES = [same_code, higher_peak, missing_file, missing_device, failed_request, cut_file, older_recording,
         older_recording_in_reference]


def write_folder(folder, files):
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def run(command):
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")


def ranks_option(job):
    return ["--ranks"] if job.layout in ("per rank", "stamped per rank", "merged") else []


def write_reference(program, job, folder, files):
    """Return the folder of traces and its saved summary."""
    traces = write_folder(folder / f"old {job.word}", files)
    saved = folder / "saved.json"
    saved.write_text(run([program, "summary", traces, "--format", "json", *ranks_option(job)]).stdout, "utf-8")
    return traces, saved


def find_fault(case, result):
    """Return what is wrong with the result, or None."""
    if result.returncode not in case.statuses:
        return f"exit status {result.returncode}, not {' or '.join(map(str, case.statuses))}"
    messages = [line for line in result.stderr.splitlines() if line.startswith("tracepeak: exceeded:")]
    if case.names and not any(all(re.search(name, line) for name in case.names) for line in messages):
        return f"no message matches {' and '.join(case.names)}"
    return None


def check_seed(program, seed, folder):
    """Yield the name of each check and whether it held, and print those that did not."""
    trial = make_trial(seed)
    job = trial.job
    clean_reference = write_reference(program, job, folder, jobs.files(trial.reference))
    # Folders that share no name need no --ranks.
    folder_options = ranks_option(job) if job.layout == "per rank" or trial.rng.random() < 0.5 else []
    for make_case in CASES:
        case = make_case(trial)
        if not case:
            continue
        name = make_case.__name__
        current = write_folder(folder / name / f"new {job.word}", case.files)
        reference, saved = clean_reference
        if case.reference_files:
            reference, saved = write_reference(program, job, folder / name, case.reference_files)
        for operands in ([reference, current, *folder_options], [current, "--reference", saved, *ranks_option(job)]):
            command = [program, "compare", *map(str, operands), *trial.limit]
            result = run(command)
            fault = find_fault(case, result)
            if fault:
                print(f"seed {seed} ({job.layout}), {name}: {fault}\n$ {shlex.join(command)}\n{result.stderr}")
            yield name, not fault


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the tracepeak to test")
    parser.add_argument("--seeds", type=int, default=DEFAULT_SEEDS, help="how many jobs (default: %(default)s)")
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the traces in this new folder")
    options = parser.parse_args()

    checks = Counter()
    faults = Counter()
    for seed in range(options.first, options.first + options.seeds):
        with tempfile.TemporaryDirectory() as scratch:
            for name, held in check_seed(options.program, seed, (options.keep or Path(scratch)) / str(seed)):
                checks[name] += 1
                if not held:
                    faults[name] += 1
    for name, count in checks.items():
        print(f"{name}: {faults[name]} of {count} wrong")
    if faults:
        sys.exit("To get a seed's traces, run this again with --first SEED --seeds 1 --keep FOLDER.")


if __name__ == "__main__":
    main()
