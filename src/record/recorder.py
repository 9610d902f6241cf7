"""Follows one process from its import of torch until its steps are recorded.

It sees the program through PyTorch's global hooks on modules and optimizers. Those are taken away while compiled code
runs, so the compiler sees the program as it is without them.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import inspect
import multiprocessing.util
import os
import sys
import threading
import time
import warnings
import weakref
from types import SimpleNamespace
from typing import Any, Callable, Hashable, NamedTuple

import torch
from torch.nn import Module
from torch.nn.modules import module as module_hooks
from torch.nn.parallel import DistributedDataParallel
from torch.optim.optimizer import Optimizer, register_optimizer_step_post_hook, register_optimizer_step_pre_hook

from . import process
from .levels import CPU, ModelStorages, Release
from .models import Models, count_updates, is_model
from .process import say, say_why_not_recorded
from .profiler import Profiler, close_span, follow_all_threads, interrupts_delayed, open_span
from .steps import CallSteps, OptimizerSteps
from .tensors import Drops, PassTensors
from .trace_file import CALL_PREFIX, MARK_PREFIX, ZEROING_PREFIX, Call, Notes

# The profiler keeps every event in memory, and when it stops takes about 50 KiB for a module's call.
MOST_CALLS = 200_000
WITHOUT_MODEL = "no_model"

# Before PyTorch 2.6, a global hook does not get a call's keyword arguments.
WITH_KEYWORDS = {"with_kwargs": True} if "with_kwargs" in inspect.signature(
    module_hooks.register_module_forward_hook).parameters else {}


class OpenCall(NamedTuple):
    module: int  # its id
    span: Any = None  # if it is one of the notes' calls
    number: int = 0  # among those


def guarded(method: Callable[..., Any]) -> Callable[..., None]:
    """Makes a failure of the method end the recording, and not the program."""

    @functools.wraps(method)
    def run(recorder: Recorder, *args: Any) -> None:
        try:
            method(recorder, *args)
        except Exception as error:
            say_why_not_recorded(f"error: the recording failed, and the program goes on without it: {error!r}")
            recorder.give_up()

    return run


def call_before(owner: Any, name: str, action: Callable[..., None]) -> Any:
    """Makes the owner's function of that name call `action` first, with its first argument. Returns a hook's handle."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def both(*args: Any, **kwargs: Any) -> Any:
        action(args[0] if args else None)
        return original(*args, **kwargs)

    def remove() -> None:
        # The program may have wrapped the function in turn.
        if getattr(owner, name) is both:
            setattr(owner, name, original)

    setattr(owner, name, both)
    return SimpleNamespace(remove=remove)


def is_in_backward() -> bool:
    return torch._C._current_graph_task_id() != -1


class Recorder:
    def __init__(self) -> None:
        self.call_hooks: list[Any] = []
        self.other_hooks: list[Any] = []
        self.models = Models()
        self.compiled_depth = 0
        self.trace_of_calls: str | None = None  # the file, if the recording ended before any optimizer was made
        self.superseded: str | None = None  # the same, once the training is being recorded
        self.reset()

        call_before(Optimizer, "_patch_step_function", self.add_optimizer)
        # The compiler skips an optimizer's zero_grad, but traces a module's.
        setattr(Optimizer, "zero_grad", torch._disable_dynamo(self.watch_zeroing(Optimizer.zero_grad)))
        setattr(Module, "zero_grad", self.watch_zeroing(Module.zero_grad))
        call_before(torch.utils, "swap_tensors", self.forget_tensors)
        call_before(torch.autograd.profiler, "_prepare_profiler", self.stop_for_other_profiler)
        call_before(torch.autograd.profiler, "_enable_profiler", self.stop_for_other_profiler)
        warnings.filterwarnings("ignore", r"Using `torch.compile\(module\)` when there are global hooks")
        # A thread that is followed takes a lock, which would stay taken in the child.
        os.register_at_fork(
            before=lambda: follow_all_threads(False), after_in_child=self.follow_fork,
            after_in_parent=lambda: follow_all_threads(self.profiler is not None))
        atexit.register(self.end_with_program)

        # The profiler starts a GPU's driver, after which the program could no longer choose its GPUs or fork. A child
        # process may turn out to load data. Both therefore wait for a model's call or the first use of the GPU, and a
        # child without a GPU also starts at a parameter. PyTorch calls back under its lock, so start() uses no GPU.
        if process.machine_has_gpu() or process.is_spawned_child():
            torch.cuda._lazy_call(self.start)
        else:
            self.start()

    def reset(self) -> None:
        self.profiler: Profiler | None = None
        self.is_over = self.is_starting = self.is_in_optimizer = self.runs_elsewhere = False
        self.thread = threading.get_ident()
        self.notes = Notes(layers=self.models.layers)
        self.first_mark: int | None = None
        self.optimizer_steps = OptimizerSteps(process.WANTED_STEPS)
        self.call_steps = CallSteps(process.WANTED_STEPS)
        self.open_calls: dict[int, list[OpenCall]] = {}  # by thread
        self.drops = Drops(self.notes.dropped)
        self.tensors = PassTensors(self.drops)
        self.calls = self.outermost_calls = 0
        self.watched: dict[int, weakref.ref[torch.UntypedStorage]] = {}  # by address
        self.updates_before: dict[int, int] | None = None  # by optimizer, when outermost compiled code began
        self.remove_hooks()
        self.add_hooks()

    # Starting and stopping

    def add_hooks(self) -> None:
        if self.is_over or self.compiled_depth > 0:
            return
        self.call_hooks = [module_hooks.register_module_forward_pre_hook(self.enter_module),
                           module_hooks.register_module_forward_hook(self.leave_module, always_call=True,
                                                                     **WITH_KEYWORDS)]
        self.other_hooks = [register_optimizer_step_pre_hook(self.enter_optimizer),
                            register_optimizer_step_post_hook(self.leave_optimizer),
                            call_before(torch.autograd, "_engine_run_backward", self.start_backward)]
        if not self.profiler and not process.machine_has_gpu():
            self.other_hooks.append(module_hooks.register_module_parameter_registration_hook(self.start))

    def remove_call_hooks(self) -> None:
        for hook in self.call_hooks:
            hook.remove()
            # PyTorch leaves this entry behind, and would take it for a hook.
            vars(module_hooks).get("_global_forward_hooks_with_kwargs", {}).pop(hook.id, None)

    def remove_hooks(self) -> None:
        self.remove_call_hooks()
        for hook in self.other_hooks:
            hook.remove()
        self.call_hooks, self.other_hooks = [], []

    @guarded
    def start(self, *_: Any) -> None:
        is_starting_child = getattr(multiprocessing.current_process(), "_inheriting", False)
        if self.profiler or self.is_over or is_starting_child or threading.get_ident() != self.thread:
            return
        if torch.utils.data.get_worker_info():
            self.detach()
            return
        self.is_starting = True
        self.profiler = Profiler()
        self.is_starting = False
        follow_all_threads(True)
        # A forked child runs no atexit.
        if multiprocessing.parent_process():
            multiprocessing.util.Finalize(None, self.end_with_program, exitpriority=0)

    def detach(self) -> Profiler | None:
        """Ends the recording, and returns the profiler, which still runs."""
        profiler, self.profiler = self.profiler, None
        self.is_over = True
        # The other hooks stay and do nothing, since PyTorch may be going through them.
        self.remove_call_hooks()
        self.watched.clear()
        self.drops.forget()
        self.tensors = PassTensors(self.drops)
        for call in reversed(self.open_calls.pop(self.thread, [])):
            if call.span:
                close_span(call.span)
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
        """The child has a copy of the profiler, which would grow unread. It gets a new one if it runs a model.

        Beside a GPU it gets none, since that could not be stopped either. Such a child cannot use the GPU.
        """
        self.trace_of_calls = self.superseded = None
        if self.is_over:
            return
        profiler = self.detach()
        is_beside_gpu = process.machine_has_gpu()
        if profiler and self.thread == threading.get_ident():
            (profiler.abandon if is_beside_gpu else profiler.stop)()
        if not profiler or not is_beside_gpu:
            self.reset()

    @guarded
    def stop_for_other_profiler(self, _: Any) -> None:
        """Only one profiler can run at a time."""
        if self.is_starting:
            return
        self.trace_of_calls = None
        if self.is_over:
            return
        say_why_not_recorded("error: the program starts a profiler of its own, so the recording ends here; turn that "
                             "one off, or give its trace to tracepeak")
        if self.optimizer_steps.latest:
            self.save(is_whole=False)
        else:
            self.give_up()

    @guarded
    def end_with_program(self) -> None:
        if not self.profiler:
            return
        has_failed = hasattr(sys, "last_value") or not isinstance(sys.exc_info()[1], (SystemExit, type(None)))
        has_model = self.first_mark is not None or "RANK" in os.environ
        keeps_first_trace = self.superseded and not self.optimizer_steps.latest and not has_failed
        # A launcher ends after the processes that it started.
        is_model_elsewhere = not has_model and (self.runs_elsewhere or process.list_traces("*"))
        if keeps_first_trace or is_model_elsewhere:
            self.give_up()
        else:
            self.save(is_whole=not has_failed)

    def stop(self, is_whole: bool) -> None:
        """Ends the recording in mid-program, unless only a later call can do that."""
        if not self.profiler or threading.get_ident() != self.thread or is_in_backward():
            return
        is_of_calls = not self.is_training()
        path = self.save(is_whole)
        self.trace_of_calls = path if is_of_calls else None
        if process.ENDS_PROGRAM:
            process.end_program(self.notes.job)

    def save(self, is_whole: bool) -> str | None:
        """Returns the trace's path, if there was anything to write."""
        with interrupts_delayed():
            # The last look at the models comes after the stop, so that it adds nothing to the last step's time.
            storages = ModelStorages([])
            self.mark(storages)
            profiler = self.detach()
            assert profiler
            profiler.stop()
            self.models.search()
            storages.storages.extend(storage for storage, _ in self.models.list_storages())

            notes = self.notes
            notes.job = notes.job or process.find_job()
            self.note_gpu_room()
            notes.is_whole = is_whole and not self.runs_elsewhere
            if is_whole and not self.optimizer_steps.ends:
                self.optimizer_steps.stop_waiting(self.models.independent_optimizers())
            is_of_optimizer = bool(self.optimizer_steps.ends) or (self.is_training() and not is_whole)
            ends = self.optimizer_steps.ends if is_of_optimizer else self.call_steps.ends
            notes.step_marks = [] if self.first_mark is None else [self.first_mark, *ends]
            self.notes = Notes(job=notes.job)
            if self.optimizer_steps.idle:
                say("warning: one of the program's optimizers has not stepped, so later steps may reach more; give a "
                    "higher --steps")
            return self.write(profiler, notes, "" if is_of_optimizer or not ends else " and no optimizer")

    def write(self, profiler: Profiler, notes: Notes, kind_of_steps: str) -> str | None:
        worker = f"process{os.getpid()}" if self.first_mark is not None else WITHOUT_MODEL
        name = f"rank{notes.job['rank']}" if notes.job else worker
        name += f".{time.time_ns()}{process.ENDING}"
        path = os.path.join(process.FOLDER, name)
        superseded = process.list_traces(WITHOUT_MODEL) + ([self.superseded] if self.superseded else [])
        if not profiler.save(path, notes):
            return None
        for old in superseded:
            with contextlib.suppress(FileNotFoundError):
                os.remove(old)
        count = len(notes.step_marks[1:])
        steps = "1 step" if count == 1 else f"{count or 'no'} steps"
        say(f"wrote {os.path.join(process.SHOWN_FOLDER, name)}, with {steps}{kind_of_steps}")
        return path

    # Marks in the trace

    def mark(self, change: ModelStorages | Release | None = None) -> int:
        """Puts a moment into the trace, and returns its number."""
        number = len(self.notes.marks)
        self.notes.marks.append(change)
        close_span(open_span(f"{MARK_PREFIX}{number}"))
        return number

    def mark_storages(self) -> int:
        """Makes a mark with all that the models hold, and watches for the release of what the profiler may not see."""
        storages = ModelStorages([])
        number = self.mark(storages)
        for storage, memory in self.models.list_storages():
            storages.storages.append(storage)
            if storage.device == CPU and storage.kind != "gradient" and storage.address not in self.watched:
                self.watched[storage.address] = weakref.ref(memory, functools.partial(self.release, storage.address))
        # The program may destroy its group before the recording ends.
        self.notes.job = process.find_job() or self.notes.job
        self.note_gpu_room()
        return number

    def note_gpu_room(self) -> None:
        """The least counts, since NCCL and other processes may give their memory back before the recording ends."""
        for gpu, room in process.measure_gpu_room().items():
            self.notes.gpu_room[gpu] = min(room, self.notes.gpu_room.get(gpu, room))

    @guarded
    def release(self, address: int, _: Any) -> None:
        if self.watched.pop(address, None) and self.profiler:
            self.mark(Release(address))

    # Calls of modules and of compiled code

    def is_training(self) -> bool:
        return bool(self.models.optimizers or self.optimizer_steps.ends)

    def is_outermost(self) -> bool:
        return threading.get_ident() == self.thread and not self.open_calls.get(self.thread) and not is_in_backward()

    def is_on_other_thread(self) -> bool:
        return threading.get_ident() != self.thread and not is_in_backward()

    def warn_of_other_thread(self) -> None:
        if not self.runs_elsewhere and not self.is_over:
            self.runs_elsewhere = True
            say_why_not_recorded("warning: a model runs on another thread, which PyTorch's profiler does not follow; "
                                 "call it from the thread that imports torch")

    def count_call(self) -> None:
        self.calls += 1
        if self.calls > MOST_CALLS and self.profiler and threading.get_ident() == self.thread and not is_in_backward():
            say(f"warning: the recording ends after {MOST_CALLS:,} calls of modules, which is the limit; record fewer "
                "steps, or less work before and in each")
            self.stop(is_whole=False)

    def look_for_model(self, model: Module | None) -> None:
        """Starts the first step, and finds the model's layers if it is a new one."""
        self.start()
        if self.profiler and (self.first_mark is None or model is not None and not self.models.knows(model)):
            self.models.search(model)
            self.mark_storages()
        if self.profiler and self.first_mark is None:
            self.first_mark = self.mark()

    def begin_outermost_call(self, model: Hashable) -> None:
        """The call shows that the step before is over."""
        self.outermost_calls += 1
        if self.is_training():
            if self.optimizer_steps.are_enough():
                self.stop(is_whole=True)
        elif self.call_steps.ends and self.call_steps.starts_step(model):
            # A backward pass and a hand-written optimizer belong to the call before.
            if torch.is_grad_enabled():
                self.call_steps.ends[-1] = self.mark()
            if self.call_steps.are_enough():
                self.stop(is_whole=True)

    def end_outermost_call(self, model: Hashable, is_whole_model: bool, can_stop: bool) -> None:
        self.call_steps.end_call(model, self.mark())
        is_over = not torch.is_grad_enabled() and not self.call_steps.may_go_on(is_whole_model)
        if can_stop and is_over and not self.is_training() and self.call_steps.are_enough():
            self.stop(is_whole=True)

    @guarded
    def forget_tensors(self, _: Any) -> None:
        """swap_tensors refuses a tensor that has a weak reference."""
        self.tensors.end_pass()
        self.drops.forget()

    @guarded
    def start_backward(self, roots: Any) -> None:
        if self.is_outermost():
            self.drops.start_backward(roots, self.enter_node)

    @guarded
    def enter_node(self, _: Any) -> None:
        self.drops.mark_gone_copies()

    @guarded
    def enter_module(self, module: Module, _: Any) -> None:
        # torch.jit.trace would put the recorder's own work into the program's graph.
        if torch._C._get_tracing_state():
            return
        if self.is_on_other_thread():
            if is_model(module):
                self.warn_of_other_thread()
            return
        is_outermost = self.is_outermost()
        if is_outermost and is_model(module):
            self.look_for_model(module)
            if self.profiler:
                self.begin_outermost_call(self.models.path_of(module))
        self.count_call()
        if not self.profiler:
            return
        # A module that the model makes as it runs counts with its caller. DDP builds its buckets before the model's
        # pass, and has an annotation for that.
        call = OpenCall(id(module))
        if (is_outermost or self.models.knows(module)) and not isinstance(module, DistributedDataParallel):
            number = len(self.notes.calls)
            self.notes.calls.append(Call(self.models.number_of(module)))
            call = OpenCall(id(module), open_span(f"{CALL_PREFIX}{number}"), number)
        self.open_calls.setdefault(threading.get_ident(), []).append(call)

    @guarded
    def leave_module(self, module: Module, args: tuple[Any, ...], *rest: Any) -> None:
        """The rest is the keyword arguments, unless the call has failed or PyTorch is too old, and then the output."""
        output = rest[-1]
        calls = self.open_calls.get(threading.get_ident(), [])
        if not self.profiler or all(call.module != id(module) for call in reversed(calls)):
            return
        # KeyboardInterrupt leaves calls without this hook.
        while True:
            call = calls.pop()
            if call.span:
                close_span(call.span)
            if call.module == id(module):
                break
        if call.span and torch.is_grad_enabled() and not is_in_backward():
            # Keywords that this hook was not given are in PyTorch's frame, which lies above that of `guarded`.
            keywords = rest[0] if len(rest) > 1 else sys._getframe(2).f_locals.get("kwargs", {})
            self.tensors.add_inputs(self.notes.calls[call.number], args, keywords)
            self.tensors.add_output(self.notes.calls[call.number], module, output)
        if not self.is_outermost():
            return
        self.tensors.end_pass()
        if is_model(module):
            # After an exception there is no output, and PyTorch does not allow that hooks are removed.
            self.end_outermost_call(self.models.path_of(module), self.models.is_root(module), output is not None)

    @guarded
    def hide_from_compiler(self, eval_frame: Any) -> None:
        call_before(eval_frame.OptimizeContext, "__call__", self.watch_compiled)

    @guarded
    def watch_compiled(self, context: Any) -> None:
        if not any(getattr(hook, "func", None) == self.enter_compiled for hook in context.enter_exit_hooks):
            context.enter_exit_hooks.append(functools.partial(self.enter_compiled, id(context)))

    def enter_compiled(self, code: int) -> Callable[[], None]:
        """Returns what the compiler is to call when the code has run."""
        if self.compiled_depth == 0:
            self.suspend(code)
        self.compiled_depth += 1
        return functools.partial(self.leave_compiled, code)

    def leave_compiled(self, code: int) -> None:
        self.compiled_depth -= 1
        if self.compiled_depth == 0:
            self.resume(code)

    @guarded
    def suspend(self, code: int) -> None:
        self.updates_before = None
        if self.is_on_other_thread():
            self.warn_of_other_thread()
        elif not self.is_over and self.is_outermost() and not self.is_in_optimizer:
            self.look_for_model(None)
            self.updates_before = {key: count_updates(optimizer) for key, optimizer in self.models.optimizers.items()}
        self.count_call()
        if self.profiler and self.updates_before is not None and not self.is_training():
            self.begin_outermost_call(code)
        self.remove_hooks()

    @guarded
    def resume(self, code: int) -> None:
        """Compiled code that changes an optimizer's tensors is its step, and any other is a model's call."""
        self.add_hooks()
        if not self.profiler or self.updates_before is None:
            return
        for key, optimizer in list(self.models.optimizers.items()):
            if count_updates(optimizer) != self.updates_before.get(key):
                # The code may be a whole step, whose passes leave no other sign.
                self.outermost_calls += 1
                self.leave_optimizer(optimizer)
        if self.profiler and not self.is_training():
            self.end_outermost_call(code, is_whole_model=True, can_stop=True)

    # Optimizers

    def watch_zeroing(self, original: Callable[[Any, bool], None]) -> Callable[..., None]:
        """A first step has no gradients yet, so only the argument shows what zero_grad will do with them."""

        @functools.wraps(original)
        def zero_grad(holder: Any, set_to_none: bool = True) -> None:
            if torch.compiler.is_compiling() or not self.profiler or self.compiled_depth > 0:
                original(holder, set_to_none)
                return
            span = open_span(ZEROING_PREFIX + ("frees" if set_to_none else "keeps"))
            try:
                original(holder, set_to_none)
            finally:
                close_span(span)

        return zero_grad

    @guarded
    def add_optimizer(self, optimizer: Optimizer) -> None:
        self.models.add_optimizer(optimizer)
        if not self.trace_of_calls or threading.get_ident() != self.thread:
            return
        self.superseded, self.trace_of_calls = self.trace_of_calls, None
        say("the program has made an optimizer, so its training is recorded in place of that")
        self.reset()
        self.start()

    @guarded
    def enter_optimizer(self, *_: Any) -> None:
        self.is_in_optimizer = True

    @guarded
    def leave_optimizer(self, optimizer: Optimizer, *_: Any) -> None:
        self.is_in_optimizer = False
        if self.is_over or self.is_on_other_thread():
            return
        if self.first_mark is None:
            self.look_for_model(None)
        if not self.profiler:
            return
        # The hooks of a backward pass may have an optimizer for each parameter, and drop its gradient at once.
        if is_in_backward():
            mark = self.mark(ModelStorages(self.models.list_gradients(optimizer), is_all=False))
        else:
            mark = self.mark_storages()
        work_so_far = self.outermost_calls, torch.autograd._get_sequence_nr(), torch._C._current_graph_task_id()
        self.optimizer_steps.add(id(optimizer), mark, work_so_far, self.models.independent_optimizers())
        if self.optimizer_steps.are_enough():
            self.stop(is_whole=True)
