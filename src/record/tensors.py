"""Says which memory a module's call takes and returns, which is what checkpointing it would keep.

docs/formats.md describes the statements. Looking at an argument must never change the program, or fail.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import weakref
from itertools import islice
from types import ModuleType
from typing import Any, Iterable

import torch
from torch import Tensor, UntypedStorage
from torch.nn import Module, Parameter

from .models import find_storages
from .trace_file import Call

# An argument may be any object, such as a whole data set, or one that contains itself.
MOST_PARTS, MOST_PARTS_OF_CACHE = 256, 4096


def is_cache(value: Any) -> bool:
    """Hugging Face keeps keys and values in such objects, and turns them off for checkpointing."""
    return type(value).__name__.endswith("Cache")


def list_parts(value: Any) -> Iterable[Any]:
    if issubclass(type(value), dict):
        return dict.values(value)
    if issubclass(type(value), list):
        return list.__iter__(value)
    if issubclass(type(value), tuple):
        return tuple.__iter__(value)
    return () if callable(value) or issubclass(type(value), ModuleType) else gc.get_referents(value)


def find_tensors(value: Any, most_parts: int = MOST_PARTS) -> list[Tensor]:
    """It looks at the outer parts first."""
    parts = [value]
    for part in parts:
        if len(parts) < most_parts and not issubclass(type(part), Tensor):
            parts += islice(list_parts(part), most_parts - len(parts))
    return [part for part in parts if issubclass(type(part), Tensor)]


def describe(kind: str, tensors: Iterable[Tensor]) -> set[str]:
    statements: set[str] = set()
    with torch._C.DisableTorchFunction():
        for tensor in tensors:
            # Under vmap a tensor refuses to show its storage, and a lazy copy would become a real one.
            with contextlib.suppress(Exception):
                if not torch._C._is_cow_tensor(tensor):  # type: ignore[attr-defined]
                    statements.update(f"[{kind}] {storage.data_ptr():#x}" for storage in find_storages(tensor)
                                      if storage.nbytes() > 0)
    return statements


class Holders:
    """Counts what holds a tensor or a storage in C++, such as a node that saves it, without being one.

    It never follows its weak reference, since older versions crash if another thread frees the object meanwhile.
    """

    def __init__(self, held: Tensor | UntypedStorage) -> None:
        self.freed: list[Any] = []
        # A callback in Python would swallow a KeyboardInterrupt.
        self.reference = weakref.ref(held, self.freed.append)
        # PyTorch's calls for this need the object. The count is its first member, after the virtual table.
        self.count = ctypes.c_uint32.from_address(held._cdata + ctypes.sizeof(ctypes.c_void_p))
        self.restart()

    def restart(self) -> None:
        self.first_count = self.count.value

    def change(self) -> int | None:
        """Returns None once the object is gone."""
        count = 0 if self.freed else self.count.value
        return count - self.first_count if count else None


def measure_drop() -> int:
    """How a tensor's holders change when Python lets go of it: by -1 in older versions, and by 0 in newer ones."""
    tensor = torch.empty(0, device="cpu")
    view = tensor.view(0)
    holders = Holders(tensor)
    del tensor
    change = holders.change()
    del view
    return change or 0


CHANGE_BY_DROP = measure_drop()


def is_saved(output: Tensor) -> bool:
    """Whether the operator that made the output, or one that has used it, saves it for backward."""
    base = output if output._base is None else output._base
    own_holders = 1 if base is output else 2
    return hasattr(type(base.grad_fn), "_saved_result") or Holders(base).first_count > own_holders


class PassTensors:
    """An output that its call has saved outlives all its other uses, so only a count of them shows any."""

    def __init__(self) -> None:
        self.outputs: list[tuple[Call, Holders, set[str]]] = []  # each with its statements
        self.cached: set[str] = set()  # what has been stated of caches
        # By the id of an output's reference: that, and the holders and the address of its storage.
        self.watched: dict[int, tuple[weakref.ref[Tensor], Holders, int]] = {}
        self.gone: list[weakref.ref[Tensor]] = []  # since the last call

    def add_inputs(self, call: Call, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        for value in (*args, *keywords.values()):
            if keywords.get("use_cache") is True and is_cache(value):
                cached = describe("cache", find_tensors(value, MOST_PARTS_OF_CACHE))
                call.statements |= cached - self.cached
                self.cached |= cached
            else:
                call.statements |= describe("input", find_tensors(value))

    def watch(self, output: Tensor) -> None:
        """A node that saves its own result does so as another tensor, so the output can go before its storage."""
        with contextlib.suppress(Exception):
            if type(output) is Tensor and output._base is None and output.grad_fn is not None:
                reference = weakref.ref(output, self.gone.append)
                storage = output.untyped_storage()
                holders = Holders(storage)
                self.watched[id(reference)] = reference, holders, storage.data_ptr()
                # In older versions, this variable is a holder too.
                del storage
                holders.restart()

    def add_dropped(self, call: Call) -> None:
        while self.gone:
            _, holders, address = self.watched.pop(id(self.gone.pop()))
            # A detached copy would have taken the output's place.
            if (holders.change() or 0) < 0:
                call.statements.add(f"[dropped] {address:#x}")

    def add_output(self, call: Call, module: Module, output: Any) -> None:
        self.add_dropped(call)
        for tensor in find_tensors(output):
            statements = describe("output", [tensor])
            call.statements |= statements
            if not statements or issubclass(type(tensor), Parameter):
                continue
            with torch._C.DisableTorchFunction():
                self.watch(tensor)
                if is_saved(tensor):
                    call.statements |= describe("output saved", [tensor])
                # The module's own hooks run after the recorder's, but would be checkpointed with the call.
                if not vars(module).get("_forward_hooks"):
                    self.outputs.append((call, Holders(tensor), statements))

    def end_pass(self) -> None:
        outputs, self.outputs, self.cached, self.watched, self.gone = self.outputs, [], set(), {}, []
        for call, holders, statements in outputs:
            change = holders.change()
            # In older versions an output that Python still holds looks the same, so it counts as saved too.
            if change is not None and change > CHANGE_BY_DROP:
                call.statements |= {text.replace("[output]", "[output saved later]") for text in statements}
