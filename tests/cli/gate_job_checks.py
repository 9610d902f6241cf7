"""The checks of gate_property.py on a job, which is recorded twice."""

import copy
import json
import random
from dataclasses import dataclass
from typing import Optional

import synthetic_jobs as jobs
import synthetic_snapshot
from gate_check import EXCEEDED, INCOMPLETE, NOT_PASSED, PASSED, REFUSED, Check, save_summary, write_folder
from synthetic_jobs import CPU, MIB, RESERVED, STEP_MICROSECONDS


@dataclass
class View:
    """What the limit applies to."""
    reserved: bool
    relative: bool
    device: Optional[str]
    step: Optional[int]

    def window(self):
        return ["--step", self.step] if self.step else []

    def options(self):
        return [*["--reserved"] * self.reserved, *["--relative"] * self.relative,
                *(["--device", self.device] if self.device else []), *self.window()]

    def has_device(self, device):
        if device == CPU:
            return self.device != "gpu" and not self.reserved
        return self.device != "cpu"

    def shows(self, cycle, event):
        step = cycle.first_step + (event.time - cycle.start) // STEP_MICROSECONDS
        return self.has_device(event.device) and self.step in (None, step)

    def shown(self, recording):
        return [(cycle, event) for cycle in recording.cycles for event in cycle.events if self.shows(cycle, event)]

    def zeros(self, recording):
        """Return the level that figures count from, by rank and device."""
        zeros = {}
        for cycle, event in self.shown(recording):
            start = RESERVED if self.reserved else event.level - event.size
            zeros.setdefault((cycle.rank, event.device), start if self.relative else 0)
        return zeros

    def highest(self, recording, is_wanted):
        zeros = self.zeros(recording)
        return max(((event.reserved if self.reserved else event.level) - zeros[cycle.rank, event.device]
                    for cycle, event in self.shown(recording) if is_wanted(event.device)), default=0)


@dataclass
class Trial:
    """What all cases of one seed start from."""
    rng: random.Random
    job: jobs.Job
    view: View
    older: jobs.Recording
    reference: jobs.Recording
    current: jobs.Recording
    limit: list  # options
    failing_cpu_figure: int
    failing_gpu_figure: int

    def limits_peak(self):
        return self.limit[0] == "--max-peak"


@dataclass
class Case:
    files: dict
    statuses: tuple
    names: tuple = ()
    reference_files: Optional[dict] = None  # if they are not the trial's
    against: tuple = ("traces", "saved")
    saved_window: Optional[list] = None  # if it is not the view's


def make_view(rng, job, recording):
    has_gpu = len(job.baselines[0]) > 1
    reserved = has_gpu and rng.random() < 0.3
    devices = [None, None, *["gpu"] * has_gpu, *["cpu"] * (not reserved)]
    step = rng.choice(recording.cycles).first_step + rng.randrange(job.steps)
    return View(reserved, rng.random() < 0.3, rng.choice(devices), step if rng.random() < 0.3 else None)


def make_trial(rng):
    job = jobs.make_job(rng)
    older, reference, current = (jobs.record(rng, job, launch) for launch in range(3))
    view = make_view(rng, job, reference)
    highest = view.highest(reference, lambda device: True)
    highest_cpu = view.highest(reference, lambda device: device == CPU)
    limits = [
        (["--max-increase", "0", "--ignore-below", "0"], lambda figure: figure + 1),
        (["--max-increase", "1%"], lambda figure: figure + figure // 100 + MIB),
    ]
    # A CPU that holds next to nothing under its operators lacks their weights; see gate_loop_checks.py.
    if view.relative or all(len(baselines) > 1 or baselines[CPU] >= MIB for baselines in job.baselines):
        limits += [(["--max-peak", highest], lambda figure: highest + 1)] * 2
    limit, failing = rng.choice(limits)
    return Trial(rng, job, view, older, reference, current, limit, failing(highest_cpu), failing(highest))


def pick_event(trial, original=None):
    """Return a copy of a recording, by default the current one, with a cycle and an event that the view shows."""
    recording = copy.deepcopy(original or trial.current)
    return recording, *trial.rng.choice(trial.view.shown(recording))


def plant_peak(trial, recording, cycle, before):
    """Add the lowest peak that must fail, and return its two events."""
    figure = trial.failing_cpu_figure if before.device == CPU else trial.failing_gpu_figure
    peak = trial.view.zeros(recording)[cycle.rank, before.device] + figure
    size = 512 if trial.view.reserved else peak - before.level
    rise = jobs.Event(before.time + 1, before.device, size, before.level + size)
    if trial.view.reserved:
        rise.reserved = peak
    fall = jobs.Event(before.time + 2, before.device, -size, before.level)
    cycle.events += [rise, fall]
    return rise, fall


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
    plant_peak(trial, recording, cycle, before)
    names = []
    if len(trial.job.baselines) > 1:
        names.append(worker_pattern(trial.job, cycle))
    if trial.job.cycles > 1:
        names.append(rf"\bcycle {cycle.number}\b")
    return Case(jobs.files(recording), (EXCEEDED,), tuple(names))


def higher_peak_in_first_run(trial):
    if not trial.limits_peak():
        return None
    recording, cycle, before = pick_event(trial, trial.reference)
    plant_peak(trial, recording, cycle, before)
    return Case(jobs.files(trial.current), (EXCEEDED,), reference_files=jobs.files(recording), against=("traces",))


def peak_behind_a_jump(trial):
    """The allocation is lost, and only the total of its free shows the peak."""
    if trial.view.reserved:
        return None
    recording, cycle, before = pick_event(trial)
    rise, _ = plant_peak(trial, recording, cycle, before)
    cycle.events.remove(rise)
    return Case(jobs.files(recording), (EXCEEDED, INCOMPLETE))


def peak_in_a_subfolder(trial):
    recording, cycle, before = pick_event(trial)
    plant_peak(trial, recording, cycle, before)
    hidden = {f"later/{name}": content for name, content in jobs.files(recording).items()}
    return Case({**jobs.files(trial.current), **hidden}, (EXCEEDED, REFUSED))


def peak_in_a_snapshot_beside(trial):
    snapshot = synthetic_snapshot.dump(["--activations", "6000"])
    return Case({**jobs.files(trial.current), "memory.pickle": snapshot}, (EXCEEDED, REFUSED))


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


def rewrite_one(trial, change):
    """Return the current files, of which one has gone through `change`, from its text to another."""
    name, text = trial.rng.choice(sorted(jobs.worker_texts(trial.current).items()))
    return {**jobs.files(trial.current), name: jobs.pack(name, change(text))}


def unclosed_array(trial):
    def cut(text):
        return json.dumps(json.loads(text)["traceEvents"]).encode()[:-1]
    return Case(rewrite_one(trial, cut), NOT_PASSED)


def second_trace(trial):
    return Case(rewrite_one(trial, lambda text: text + text), (REFUSED,))


def no_totals(trial):
    """Sums from 0 still give a rise, and on a CPU an increase."""
    if trial.view.relative or not (trial.limits_peak() or len(trial.job.baselines[0]) > 1):
        return None
    reference, current = (copy.deepcopy(recording) for recording in (trial.reference, trial.current))
    reference.job.has_totals = current.job.has_totals = False
    return Case(jobs.files(current), (EXCEEDED, REFUSED), reference_files=jobs.files(reference))


def no_gpu_memory(trial):
    """On both sides, as with the cudaMallocAsync allocator."""
    if trial.view.device == "cpu":
        return None
    reference, current = (copy.deepcopy(recording) for recording in (trial.reference, trial.current))
    for recording in reference, current:
        recording.job.has_kernels = True
        for cycle in recording.cycles:
            cycle.events = [event for event in cycle.events if event.device == CPU]
    return Case(jobs.files(current), (REFUSED,), reference_files=jobs.files(reference))


def saved_with_another_window(trial):
    window = [] if trial.view.step else ["--step", trial.reference.cycles[0].first_step]
    return Case(jobs.files(trial.current), (REFUSED,), against=("saved",), saved_window=window)


def failed_request(trial):
    """Anywhere, also outside the view."""
    recording = copy.deepcopy(trial.current)
    cycle = trial.rng.choice(recording.cycles)
    before = trial.rng.choice(cycle.events)
    cycle.events.append(jobs.Event(before.time + 1, before.device, 80_000 * MIB, before.level, failed=True))
    return Case(jobs.files(recording), (EXCEEDED,))


def cut_file(trial):
    """A job was killed while it wrote a file, or a copy of the packed file broke off."""
    files = jobs.files(trial.current)
    name, text = trial.rng.choice(sorted(jobs.worker_texts(trial.current).items()))
    cut_text = jobs.pack(name, text[:trial.rng.randrange(text.rindex(b"]"))])
    cut_bytes = files[name][:trial.rng.randrange(len(files[name]) * 3 // 4)]
    files[name] = trial.rng.choice([cut_text, cut_bytes])
    return Case(files, NOT_PASSED)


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
    """A summary of one step may hold just one of the two."""
    files = with_leftovers(trial, trial.reference)
    against = ("traces",) if trial.view.step else ("traces", "saved")
    return files and Case(jobs.files(trial.current), (REFUSED,), reference_files=files, against=against)


CASES = [same_code, higher_peak, higher_peak_in_first_run, peak_behind_a_jump, peak_in_a_subfolder,
         peak_in_a_snapshot_beside, missing_file, missing_device, unclosed_array, second_trace, no_totals,
         no_gpu_memory, saved_with_another_window, failed_request, cut_file, older_recording,
         older_recording_in_reference]


def ranks_option(job):
    return ["--ranks"] if job.layout in ("per rank", "stamped per rank", "merged") else []


def write_reference(program, job, folder, files, window):
    """Return the folder of traces and its saved summary."""
    traces = write_folder(folder / f"old {job.word}", files)
    return traces, save_summary(program, folder / "saved.json", traces, *window, *ranks_option(job))


def job_checks(program, rng, folder):
    trial = make_trial(rng)
    job = trial.job
    clean_files = jobs.files(trial.reference)
    clean_reference = write_reference(program, job, folder, clean_files, trial.view.window())
    # Folders that share no name need no --ranks.
    folder_options = ranks_option(job) if job.layout == "per rank" or rng.random() < 0.5 else []
    for make_case in CASES:
        case = make_case(trial)
        if not case:
            continue
        name = make_case.__name__
        current = write_folder(folder / name / f"new {job.word}", case.files)
        reference, saved = clean_reference
        if case.reference_files or case.saved_window is not None:
            window = trial.view.window() if case.saved_window is None else case.saved_window
            reference, saved = write_reference(program, job, folder / name, case.reference_files or clean_files, window)
        operands = {"traces": [reference, current, *folder_options],
                    "saved": [current, "--reference", saved, *ranks_option(job)]}
        for kind in case.against:
            arguments = ["compare", *operands[kind], *trial.limit, *trial.view.options()]
            yield Check(name, arguments, case.statuses, case.names)
