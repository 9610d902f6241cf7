"""Says which memory a module's call takes and returns, which is what checkpointing it would keep.

docs/formats.md describes the statements. Looking at an argument must never run the program's code, or fail.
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
from torch import Tensor
from torch.nn import Module, Parameter
from torch.utils.weak import TensorWeakRef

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


def count_uses(tensor: Tensor) -> int:
    """A number that rises when a node saves the tensor or a view of it, but not with Python's references."""
    with torch._C.DisableTorchFunction():
        count: int = Tensor._use_count(tensor)  # type: ignore[attr-defined]
    return count


class WatchedStorage:
    """Counts a storage's holders without being one.

    It never follows its weak reference, since older versions crash if another thread frees the storage meanwhile.
    """

    def __init__(self, tensor: Tensor) -> None:
        storage = tensor.untyped_storage()
        self.pointer, self.address = storage._cdata, storage.data_ptr()
        self.freed: list[Any] = []
        self.reference = weakref.ref(storage, self.freed.append)
        del storage
        self.first_holders = self.count_holders()

    def count_holders(self) -> int:
        if hasattr(torch._C, "_storage_Use_Count"):
            return int(torch._C._storage_Use_Count(self.pointer))
        # Older builds without CUDA lack that call. In C++, the count is the first member, after the virtual table.
        return ctypes.c_uint32.from_address(self.pointer + ctypes.sizeof(ctypes.c_void_p)).value

    def has_fewer_holders(self) -> bool:
        return not self.freed and 0 < self.count_holders() < self.first_holders


class PassTensors:
    """An output that its call has saved outlives all its other uses, so only a count of them shows any."""

    def __init__(self) -> None:
        self.outputs: list[tuple[Call, TensorWeakRef, int]] = []  # each with its uses when it was returned
        self.cached: set[str] = set()  # what has been stated of caches
        self.watched: dict[int, tuple[weakref.ref[Tensor], WatchedStorage]] = {}  # by the id of that reference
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
                # A callback in Python would swallow a KeyboardInterrupt.
                reference = weakref.ref(output, self.gone.append)
                self.watched[id(reference)] = reference, WatchedStorage(output)

    def add_dropped(self, call: Call) -> None:
        while self.gone:
            _, storage = self.watched.pop(id(self.gone.pop()))
            # A detached copy would have taken the output's place.
            if storage.has_fewer_holders():
                call.statements.add(f"[dropped] {storage.address:#x}")

    def add_output(self, call: Call, module: Module, output: Any) -> None:
        self.add_dropped(call)
        for tensor in find_tensors(output):
            statements = describe("output", [tensor])
            call.statements |= statements
            if not statements or issubclass(type(tensor), Parameter):
                continue
            with torch._C.DisableTorchFunction():
                self.watch(tensor)
            # The module's own hooks run after the recorder's, but would be checkpointed with the call.
            if not vars(module).get("_forward_hooks"):
                self.outputs.append((call, TensorWeakRef(tensor), count_uses(tensor)))

    def end_pass(self) -> None:
        outputs, self.outputs, self.cached, self.watched, self.gone = self.outputs, [], set(), {}, []
        with torch._C.DisableTorchFunction():
            for call, reference, uses in outputs:
                tensor = reference()
                if tensor is not None and count_uses(tensor) > uses:
                    call.statements |= describe("output saved later", [tensor])
