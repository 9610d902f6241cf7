"""PyTorch's profiler, run so that the program does not notice it."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import threading
from functools import cache, partial
from typing import Any, Callable, Iterator

import torch
from torch._C._profiler import _RecordFunctionFast  # type: ignore[attr-defined]

from . import trace_file
from .levels import MemoryEvent
from .missed_frees import Remains

SILENT = "6"  # Kineto's highest level of logging
LIBRARY = ctypes.CDLL(torch._C.__file__)


def follow_all_threads(is_wanted: bool) -> None:
    """Makes the CPU's total in the profiler's events follow all threads, though the events still follow one.

    The switch also logs each block at the level INFO, so it stays off where that is shown. Some builds lack it.
    """
    with contextlib.suppress(ValueError):
        is_silent = ctypes.c_int.in_dll(LIBRARY, "FLAGS_caffe2_log_level").value > 0
        ctypes.c_bool.in_dll(LIBRARY, "FLAGS_caffe2_report_cpu_memory_usage").value = is_wanted and is_silent


def open_span(name: str) -> Any:
    """Unlike record_function, this is no operator, so no tracer puts it into a graph."""
    span = _RecordFunctionFast(name)
    span.__enter__()
    return span


def close_span(span: Any) -> None:
    span.__exit__(None, None, None)


def mark_later(name: str, then: Callable[[], None]) -> Callable[[Any], Any]:
    """Returns a weak reference's callback. It runs no Python code, since that would swallow a KeyboardInterrupt.

    Each `next` of the zip calls the actions in order. The reference becomes the default of `next`, which is not used.
    """
    span = _RecordFunctionFast(name)
    actions = span.__enter__, partial(span.__exit__, None, None, None), then
    return partial(next, zip(*(iter(action, ...) for action in actions)))


@contextlib.contextmanager
def without_standard_error() -> Iterator[None]:
    with open(os.devnull, "w") as nowhere:
        saved = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)


@contextlib.contextmanager
def interrupts_delayed() -> Iterator[None]:
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    arrived = []
    signal.signal(signal.SIGINT, lambda number, frame: arrived.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if arrived:
            signal.raise_signal(signal.SIGINT)


@cache
def let_forked_children_exit() -> None:
    """As a process exits, Kineto waits for a thread that a forked child lacks. So the child ends just before that."""

    def end_early() -> None:
        # The handlers run in reverse. Only the GNU C library has one that gets the exit status.
        library = ctypes.CDLL(None)
        with contextlib.suppress(AttributeError):
            library.on_exit(library._exit, None)
            library["__cxa_atexit"](library.fflush, None, None)

    os.register_at_fork(after_in_child=end_early)


class Profiler:
    """It records the operators and the memory of the thread that makes it, and of its backward passes.

    It takes no stacks, which cost far more than the rest, and no shapes, for which it would refer to tensors.
    """

    def __init__(self) -> None:
        self.profile = torch.autograd.profiler.profile(profile_memory=True, use_kineto=True)
        let_forked_children_exit()
        older = torch.UntypedStorage(1, device="cpu")
        is_quietened = "KINETO_LOG_LEVEL" not in os.environ
        os.environ.setdefault("KINETO_LOG_LEVEL", SILENT)
        try:
            self.profile.__enter__()
        finally:
            if is_quietened:
                del os.environ["KINETO_LOG_LEVEL"]
        # PyTorch warns at the first free of a block that it did not see allocated, and then only at each thousandth.
        with without_standard_error():
            del older

    def stop(self) -> None:
        follow_all_threads(False)
        # The profile's own __exit__ would also turn every event into a Python object, in some versions.
        torch.autograd.profiler._run_on_profiler_stop()
        self.result = torch.autograd._disable_profiler()

    def abandon(self) -> None:
        """Stops it in a forked child. Beside a GPU, `stop` would wait for a thread that only the parent has."""
        torch.autograd.profiler._run_on_profiler_stop()
        # This takes any profiler off the thread. Unless it is to gather the events, it leaves Kineto alone.
        autograd: Any = torch._C._autograd
        autograd._disable_profiler_legacy(autograd._ProfilerDisableOptions(True, False))

    def save(self, path: str, notes: trace_file.Notes) -> bool:
        """Returns whether there was anything to write, once it has stopped. The file appears whole or not at all."""
        folder, name = os.path.split(path)
        raw, probe, unfinished = (os.path.join(folder, f".{name}.{ending}") for ending in ("raw", "probe", "partial"))
        try:
            self.result.save(raw)
            del self.result
            if not trace_file.write(raw, unfinished, notes, partial(remove_from_table, scratch=probe)):
                return False
            os.replace(unfinished, path)
            return True
        finally:
            for leftover in raw, f"{raw}.tmp", probe, f"{probe}.tmp", unfinished:
                with contextlib.suppress(OSError):
                    os.remove(leftover)


def remove_from_table(blocks: list[MemoryEvent], scratch: str) -> Remains:
    """Removes a CPU's blocks from PyTorch's table, and returns what it had when the profiler stopped.

    The table cannot be read. But removing a block writes an event if the table had that block, and frees no memory.
    """
    profiler = Profiler()
    # This allocation's event gives the total.
    torch.UntypedStorage(1, device="cpu")
    try:
        get_table = LIBRARY["_ZN3c1025profiledCPUMemoryReporterEv"]
        remove = LIBRARY["_ZN3c1025ProfiledCPUMemoryReporter6DeleteEPv"]
        get_table.restype = ctypes.c_void_p
        remove.argtypes, remove.restype = (ctypes.c_void_p, ctypes.c_void_p), None
        with without_standard_error():
            for block in blocks:
                remove(get_table(), block.address)
    except AttributeError:
        # A build without these functions cannot tell, so the answer is the one that frees least.
        return Remains(set(blocks), 0)
    finally:
        profiler.stop()
    profiler.result.save(scratch)
    with open(scratch, "rb") as file:
        events = trace_file.read(file.read(), 0).memory
    removed = {(event.address, -event.size) for event in events}
    total = max(event.total - event.size for event in events if event.size > 0)
    return Remains({block for block in blocks if (block.address, block.size) in removed}, total)
