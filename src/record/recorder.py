"""Follows one process from its import of torch until its steps are recorded.

It sees the program through PyTorch's global hooks on modules and optimizers. Those are taken away while compiled code
runs, so the compiler sees the program as it is without them.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import glob
import multiprocessing.util
import os
import sys
import threading
import time
import warnings
import weakref
from typing import Any, Callable

import torch
from torch.nn import Module
from torch.nn.modules import module as module_hooks
from torch.optim.optimizer import Optimizer, register_optimizer_step_post_hook

from .levels import CPU, Release, Sighting
from .models import Models, is_model
from .profiler import Profiler, close_span, interrupts_delayed, machine_has_gpu, open_span
from .steps import Steps
from .trace_file import CALL_PREFIX, MARK_PREFIX, Notes

# The profiler keeps every event in memory, and a module's call takes about 10 KiB with its operators.
MOST_CALLS = 300_000
ENDING = ".pt.trace.json.gz"
WITHOUT_MODEL = "no_model"


def say(text: str) -> None:
    """The program may have replaced or closed sys.stderr."""
    with contextlib.suppress(OSError):
        os.write(2, os.fsencode(f"tracepeak: {text}\n"))
        # This file tells the launcher that it need not guess why there is no trace.
        open(os.path.join(os.path.dirname(__file__), "told"), "w").close()


def guarded(method: Callable[..., Any]) -> Callable[..., None]:
    """A failure of the method ends the recording, and not the program."""

    @functools.wraps(method)
    def run(recorder: Recorder, *args: Any) -> None:
        try:
            method(recorder, *args)
        except Exception as error:
            say(f"error: the recording failed, and the program goes on without it: {error!r}")
            recorder.give_up()

    return run


def call_before(owner: Any, name: str, action: Callable[..., None]) -> None:
    """Has the owner's function of that name call `action` first, with its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def both(first: Any, *args: Any, **kwargs: Any) -> Any:
        action(first)
        return original(first, *args, **kwargs)

    setattr(owner, name, both)


def is_in_backward() -> bool:
    return torch._C._current_graph_task_id() != -1


class Recorder:
    def __init__(self) -> None:
        self.folder = os.environ["TRACEPEAK_RECORD_FOLDER"]
        self.shown_folder = os.environ["TRACEPEAK_RECORD_SHOWN_FOLDER"]
        self.wanted_steps = int(os.environ["TRACEPEAK_RECORD_STEPS"]) or None
        self.ends_program = os.environ["TRACEPEAK_RECORD_EXIT"] == "1"
        self.hooks: list[Any] = []
        self.optimizer_hook: Any = None
        self.models = Models()
        self.reset()

        call_before(Optimizer, "_patch_step_function", self.add_optimizer)
        call_before(torch.autograd.profiler, "_prepare_profiler", self.make_way)
        call_before(torch.autograd.profiler, "_enable_profiler", self.make_way)
        warnings.filterwarnings("ignore", r"Using `torch.compile\(module\)` when there are global hooks")
        os.register_at_fork(after_in_child=self.follow_fork)
        atexit.register(self.end_with_program)
        self.add_hooks()

        # The profiler starts a GPU's driver, after which the program could no longer choose its GPUs or fork. A child
        # process may turn out to load data. Both wait for a parameter, a model's call or the first use of the GPU.
        if machine_has_gpu() or "--multiprocessing-fork" in getattr(sys, "orig_argv", sys.argv):
            torch.cuda._lazy_call(self.start)
        else:
            self.start()

    def reset(self) -> None:
        self.profiler: Profiler | None = None
        self.is_over = self.is_starting = False
        self.updates_before: int | None = None  # of the trained weights, when outermost compiled code began
        self.thread = threading.get_ident()
        self.notes = Notes(layers=self.models.layers)
        self.steps = Steps(self.wanted_steps)
        self.open_calls: dict[int, list[tuple[int, Any]]] = {}  # by thread: each module's id, and its span or None
        self.call_count = self.compiled_depth = 0
        self.watched: dict[int, weakref.ref[torch.UntypedStorage]] = {}  # by address
        self.runs_elsewhere = self.has_stopped_at_calls = False

    # Starting and stopping

    def add_hooks(self) -> None:
        if not self.is_over:
            self.hooks = [module_hooks.register_module_forward_pre_hook(self.enter_module),
                          module_hooks.register_module_forward_hook(self.leave_module, always_call=True),
                          module_hooks.register_module_parameter_registration_hook(self.start)]
            self.optimizer_hook = register_optimizer_step_post_hook(self.leave_optimizer)

    def remove_module_hooks(self) -> None:
        while self.hooks:
            self.hooks.pop().remove()

    @guarded
    def start(self, *_: Any) -> None:
        is_starting_child = getattr(multiprocessing.current_process(), "_inheriting", False)
        if self.profiler or self.is_over or is_starting_child or threading.get_ident() != self.thread:
            return
        if torch.utils.data.get_worker_info():
            self.give_up()
            return
        self.is_starting = True
        self.profiler = Profiler()
        self.is_starting = False
        # A forked child runs no atexit.
        if multiprocessing.parent_process():
            multiprocessing.util.Finalize(None, self.end_with_program, exitpriority=0)

    def detach(self) -> Profiler | None:
        """The optimizer's hook stays, since PyTorch may be going through those."""
        profiler, self.profiler = self.profiler, None
        self.is_over = True
        self.remove_module_hooks()
        self.watched.clear()
        for _, span in reversed(self.open_calls.pop(self.thread, [])):
            if span:
                close_span(span)
        return profiler

    def give_up(self) -> None:
        try:
            profiler = self.detach()
            if profiler:
                profiler.stop()
        except Exception as error:
            say(f"error: PyTorch's profiler could not be stopped: {error!r}")

    @guarded
    def follow_fork(self) -> None:
        """The child has a copy of the profiler, which would grow unread. It gets a new one if it runs a model."""
        if self.is_over:
            return
        profiler = self.detach()
        if profiler and profiler.thread == threading.get_ident():
            profiler.stop()
        self.optimizer_hook.remove()
        self.reset()
        self.add_hooks()

    @guarded
    def make_way(self, _: Any) -> None:
        """Only one profiler can run at a time."""
        if self.is_over or self.is_starting:
            return
        say("error: the program starts a profiler of its own, so the recording ends here; turn that one off, or give "
            "its trace to tracepeak")
        if self.steps.optimizer_ends:
            self.save(is_whole=False)
        else:
            self.give_up()

    @guarded
    def end_with_program(self) -> None:
        if not self.profiler:
            return
        has_failed = hasattr(sys, "last_value") or not isinstance(sys.exc_info()[1], (SystemExit, type(None)))
        has_model = self.steps.start is not None or "RANK" in os.environ
        # A launcher ends after the processes that it has started.
        if not has_model and (self.runs_elsewhere or glob.glob(f"{glob.escape(self.folder)}/*{ENDING}")):
            self.give_up()
        else:
            self.save(is_whole=not has_failed)

    def save(self, is_whole: bool) -> None:
        with interrupts_delayed():
            # The last look at the models comes after the stop, so that it adds nothing to the last step's time.
            sighting = Sighting([])
            self.mark(sighting)
            profiler = self.detach()
            assert profiler
            profiler.stop()
            self.models.search()
            self.fill(sighting)

            notes, self.notes = self.notes, Notes()
            notes.is_whole = is_whole and not self.runs_elsewhere
            notes.step_marks = self.steps.marks(may_be_training=not is_whole and bool(self.models.optimizers))
            self.write(profiler, notes)

    def write(self, profiler: Profiler, notes: Notes) -> None:
        worker = f"process{os.getpid()}" if self.steps.start is not None else WITHOUT_MODEL
        name = f"rank{notes.job['rank']}" if notes.job else worker
        name += f".{time.time_ns()}{ENDING}"
        superseded = glob.glob(f"{glob.escape(self.folder)}/{WITHOUT_MODEL}.*{ENDING}")
        if not profiler.save(os.path.join(self.folder, name), notes):
            return
        for path in superseded:
            with contextlib.suppress(FileNotFoundError):
                os.remove(path)
        count = len(notes.step_marks[1:])
        say(f"wrote {os.path.join(self.shown_folder, name)}, with {count or 'no'} step{'' if count == 1 else 's'}")

    def stop_if_done(self) -> None:
        if threading.get_ident() != self.thread or is_in_backward():
            return
        is_done = self.steps.are_enough(len(self.models.optimizers))
        if not is_done and self.call_count < MOST_CALLS:
            return
        if not is_done:
            say(f"warning: the recording ends after {MOST_CALLS:,} calls of modules, which is the limit; record fewer "
                "steps, or less work before and in each")
        self.has_stopped_at_calls = is_done and not self.steps.optimizer_ends
        self.save(is_whole=is_done)
        if self.ends_program:
            end_program()

    # Marks in the trace

    def mark(self, news: Sighting | Release | None = None) -> int:
        number = len(self.notes.marks)
        self.notes.marks.append(news)
        close_span(open_span(f"{MARK_PREFIX}{number}"))
        return number

    def look_at_models(self) -> int:
        """Returns the mark."""
        sighting = Sighting([])
        number = self.mark(sighting)
        self.fill(sighting)
        return number

    def fill(self, sighting: Sighting) -> None:
        """It also notes the process's rank, which is known only while its group exists."""
        for storage, memory in self.models.list_storages():
            sighting.storages.append(storage)
            if storage.device == CPU and storage.kind != "gradient" and storage.address not in self.watched:
                self.watched[storage.address] = weakref.ref(memory, functools.partial(self.release, storage.address))
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            self.notes.job = {"rank": torch.distributed.get_rank(), "world_size": torch.distributed.get_world_size()}
        elif not self.notes.job and "RANK" in os.environ and "WORLD_SIZE" in os.environ:
            self.notes.job = {"rank": int(os.environ["RANK"]), "world_size": int(os.environ["WORLD_SIZE"])}

    @guarded
    def release(self, address: int, _: Any) -> None:
        if self.watched.pop(address, None) and self.profiler:
            self.mark(Release(address))

    # What the program does

    def begin_work(self, model: Module | None) -> None:
        """Comes before each outermost call of a model or of compiled code."""
        self.start()
        if self.profiler:
            self.stop_if_done()
        if self.profiler and (self.steps.start is None or model is not None and self.models.number_of(model) is None):
            self.models.search(model)
            self.look_at_models()
        if self.profiler and self.steps.start is None:
            self.steps.start = self.mark()

    def is_outermost(self) -> bool:
        return threading.get_ident() == self.thread and not self.open_calls.get(self.thread) and not is_in_backward()

    @guarded
    def enter_module(self, module: Module, _: Any) -> None:
        if threading.get_ident() != self.thread and not is_in_backward():
            if is_model(module) and not self.runs_elsewhere:
                self.runs_elsewhere = True
                say("warning: a model runs on another thread, which PyTorch's profiler does not follow; call it from "
                    "the thread that imports torch")
            return
        is_outermost = self.is_outermost()
        if is_outermost and is_model(module):
            self.begin_work(module)
        if not self.profiler:
            return
        # A module that the model makes as it runs counts with its caller.
        number = self.models.add(module) if is_outermost else self.models.number_of(module)
        span = None if number is None else open_span(f"{CALL_PREFIX}{number}")
        self.open_calls.setdefault(threading.get_ident(), []).append((id(module), span))
        self.call_count += 1

    @guarded
    def leave_module(self, module: Module, _: Any, output: Any) -> None:
        calls = self.open_calls.get(threading.get_ident(), [])
        if not self.profiler or all(called != id(module) for called, _ in reversed(calls)):
            return
        # KeyboardInterrupt leaves calls without this hook.
        called = None
        while called != id(module):
            called, span = calls.pop()
            if span:
                close_span(span)
        if self.is_outermost() and is_model(module):
            self.steps.call_ends.append(self.mark())
            # After an exception there is no output, and PyTorch does not allow that hooks are removed.
            if output is not None and not self.models.optimizers:
                self.stop_if_done()

    @guarded
    def add_optimizer(self, optimizer: Optimizer) -> None:
        self.models.optimizers[id(optimizer)] = optimizer
        self.start()

    @guarded
    def leave_optimizer(self, *_: Any) -> None:
        if self.has_stopped_at_calls:
            self.has_stopped_at_calls = False
            say("warning: the program trains only now, after the recording has ended; give --steps a number above "
                "that of the model's calls so far")
        if not self.profiler or (threading.get_ident() != self.thread and not is_in_backward()):
            return
        if self.steps.start is None:
            self.begin_work(None)
        # Optimizers in the hooks of a backward pass are as many as the parameters, so they get no look each.
        if is_in_backward():
            self.steps.add_optimizer(self.mark(), 0)
            return
        self.steps.add_optimizer(self.look_at_models(), torch.autograd._get_sequence_nr())
        if not self.steps.awaits_optimizer(len(self.models.optimizers)):
            self.stop_if_done()

    # Compiled code

    @guarded
    def hide_from_compiler(self, eval_frame: Any) -> None:
        def add_hook(context: Any) -> None:
            if self.enter_compiled not in context.enter_exit_hooks:
                context.enter_exit_hooks.append(self.enter_compiled)

        call_before(eval_frame.OptimizeContext, "__call__", add_hook)

    def enter_compiled(self) -> Callable[[], None]:
        if self.compiled_depth == 0:
            self.suspend()
        self.compiled_depth += 1
        return self.leave_compiled

    def leave_compiled(self) -> None:
        self.compiled_depth -= 1
        if self.compiled_depth == 0:
            self.resume()

    def count_updates(self) -> int:
        return sum(weight._version for weight in self.models.trained_weights())

    @guarded
    def suspend(self) -> None:
        self.updates_before = None
        if not self.is_over and self.is_outermost():
            self.begin_work(None)
            self.updates_before = self.count_updates()
        self.remove_module_hooks()
        self.optimizer_hook.remove()

    @guarded
    def resume(self) -> None:
        """Compiled code that changes the trained weights is an optimizer's step, and any other a model's call."""
        self.add_hooks()
        if not self.profiler or self.updates_before is None:
            return
        if self.count_updates() != self.updates_before:
            self.leave_optimizer()
        elif not self.models.optimizers:
            self.steps.call_ends.append(self.mark())
            self.stop_if_done()


def end_program() -> None:
    """No exception is raised, since a handler could catch it, or save a checkpoint of a model that is not trained."""
    try:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        for child in multiprocessing.active_children():
            child.terminate()
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(0)
