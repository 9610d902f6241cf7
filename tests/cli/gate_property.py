"""A seeded property test of the gates: `compare` with a limit, and `steps --max-growth`.

Each seed makes a synthetic job, a snapshot and a loop, and chooses what the limit applies to. The same code must pass,
and a copy with one planted regression or loss must not. That holds against traces, and against their saved summary.
"""

import argparse
import random
import re
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path

import gate_job_checks
import gate_loop_checks
from gate_check import run

DEFAULT_SEEDS = 40
SOURCES = [gate_job_checks.job_checks, gate_loop_checks.snapshot_checks, gate_loop_checks.weights_checks,
           gate_loop_checks.growth_checks]


def find_fault(check, result):
    """Return what is wrong with the result, or None."""
    if result.returncode not in check.statuses:
        return f"exit status {result.returncode}, not {' or '.join(map(str, check.statuses))}"
    messages = [line for line in result.stderr.splitlines() if line.startswith("tracepeak: exceeded:")]
    if check.names and not any(all(re.search(name, line) for name in check.names) for line in messages):
        return f"no message matches {' and '.join(check.names)}"
    return None


def check_seed(program, seed, folder):
    """Yield the name of each check and whether it held, and print those that did not."""
    for source in SOURCES:
        for check in source(program, random.Random(seed), folder / source.__name__):
            result = run(program, *check.arguments)
            fault = find_fault(check, result)
            if fault:
                print(f"seed {seed}, {check.name}: {fault}\n$ {shlex.join(result.args)}\n{result.stderr}")
            yield check.name, not fault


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
