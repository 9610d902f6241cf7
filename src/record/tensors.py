"""Says which memory a module's call takes and returns, which is what checkpointing it would keep.

docs/formats.md describes the statements. Looking at an argument must never run the program's code, or fail.
"""

from __future__ import annotations

import contextlib
import weakref
from itertools import islice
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
    if type(value).__dictoffset__ == 0 or callable(value):
        return ()
    return dict.values(object.__getattribute__(value, "__dict__"))


def find_tensors(values: Iterable[Any], most_parts: int = MOST_PARTS) -> list[Tensor]:
    """It looks at the outer parts first."""
    parts = list(values)
    for part in parts:
        if not issubclass(type(part), Tensor):
            with contextlib.suppress(Exception):
                parts += islice(list_parts(part), max(most_parts - len(parts), 0))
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


class PassTensors:
    """An output that its call has saved outlives all its other uses, so only a count of them shows any."""

    def __init__(self) -> None:
        self.outputs: list[tuple[Call, TensorWeakRef, int]] = []  # each with its uses when it was returned
        self.cached: set[str] = set()  # what has been stated of caches
        self.watchers: list[weakref.ref[Tensor]] = []
        self.dropped: list[weakref.ref[torch.UntypedStorage]] = []  # of the outputs that went since the last call

    def add_inputs(self, call: Call, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        values = [*args, *keywords.values()]
        call.statements |= describe("input", find_tensors(value for value in values if not is_cache(value)))
        if keywords.get("use_cache") is True:
            cached = describe("cache", find_tensors(filter(is_cache, values), MOST_PARTS_OF_CACHE))
            call.statements |= cached - self.cached
            self.cached |= cached

    def watch(self, output: Tensor) -> None:
        """A node that saves its own result does so as another tensor, so the output can go before its storage."""
        with torch._C.DisableTorchFunction():
            if type(output) is Tensor and output.grad_fn is not None and output._base is None:
                storage = weakref.ref(output.untyped_storage())
                self.watchers.append(weakref.ref(output, lambda _: self.dropped.append(storage)))

    def add_output(self, call: Call, module: Module, output: Any) -> None:
        tensors = []
        for tensor in find_tensors([output]):
            if statements := describe("output", [tensor]):
                call.statements |= statements
                tensors.append(tensor)
        dropped, self.dropped = self.dropped, []
        call.statements |= {f"[dropped] {storage.data_ptr():#x}" for reference in dropped
                            if (storage := reference()) is not None}
        for tensor in tensors:
            self.watch(tensor)
        # The module's own hooks run after the recorder's, but would be checkpointed with the call.
        if not vars(module).get("_forward_hooks"):
            self.outputs += [(call, TensorWeakRef(tensor), count_uses(tensor)) for tensor in tensors
                             if not issubclass(type(tensor), Parameter)]

    def end_pass(self) -> None:
        outputs, self.outputs, self.cached, self.watchers, self.dropped = self.outputs, [], set(), [], []
        with torch._C.DisableTorchFunction():
            for call, reference, uses in outputs:
                tensor = reference()
                if tensor is not None and count_uses(tensor) > uses:
                    call.statements |= describe("output saved later", [tensor])
