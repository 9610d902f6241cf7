"""Says which memory a module's call takes and returns, which is what checkpointing it would keep."""

from __future__ import annotations

import contextlib
from itertools import islice
from typing import Any, Iterator

import torch
from torch import Tensor
from torch.nn import Parameter
from torch.utils.weak import TensorWeakRef

from .models import find_storages
from .trace_file import Call

# An argument may be any collection, such as a whole data set, or one that contains itself.
MOST_DEPTH, MOST_ITEMS = 3, 256


def find_tensors(value: Any, depth: int = 0) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, (dict, list, tuple)) and depth < MOST_DEPTH:
        for part in islice(dict.values(value) if isinstance(value, dict) else value, MOST_ITEMS):
            yield from find_tensors(part, depth + 1)


def describe(kind: str, tensor: Tensor) -> list[str]:
    """The statements of docs/formats.md."""
    return [f"[{kind}] {storage.data_ptr():#x}" for storage in find_storages(tensor) if storage.nbytes() > 0]


def count_uses(tensor: Tensor) -> int:
    """A number that rises when a node saves the tensor or a view of it, but not with Python's references."""
    count: int = tensor._use_count()  # type: ignore[attr-defined]
    return count


@contextlib.contextmanager
def looking_at_storages() -> Iterator[None]:
    # Under vmap and other transforms, a tensor refuses to show its storage.
    with torch._C.DisableTorchFunction(), contextlib.suppress(RuntimeError):
        yield


def state_inputs(call: Call, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    if keywords.get("use_cache") is True:
        call.statements.add("[use_cache]")
    with looking_at_storages():
        for tensor in (*find_tensors(args), *find_tensors(keywords)):
            call.statements.update(describe("input", tensor))


class Outputs:
    """Those of the present pass. One that its call has saved outlives all other uses, so only a count shows any."""

    def __init__(self) -> None:
        self.watched: list[tuple[Call, TensorWeakRef, int]] = []  # each with its uses when it was returned

    def add(self, call: Call, output: Any) -> None:
        with looking_at_storages():
            for tensor in find_tensors(output):
                call.statements.update(describe("output", tensor))
                if not isinstance(tensor, Parameter):
                    self.watched.append((call, TensorWeakRef(tensor), count_uses(tensor)))

    def end_pass(self) -> None:
        watched, self.watched = self.watched, []
        with looking_at_storages():
            for call, reference, uses in watched:
                tensor = reference()
                if tensor is not None and count_uses(tensor) > uses:
                    call.statements.update(describe("output saved later", tensor))
