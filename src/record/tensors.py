"""Says which memory a module's call takes and returns, which is what checkpointing it would keep.

docs/formats.md describes the statements. Looking at an argument must never change the program, or fail.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import sys
import weakref
from functools import partial
from itertools import islice
from types import ModuleType
from typing import Any, Callable, Iterable, Iterator, NamedTuple

import torch
from torch import Tensor, UntypedStorage
from torch.nn import Module, Parameter

from .models import find_storages
from .profiler import close_span, mark_later, open_span
from .trace_file import DROP_PREFIX, Call

# An argument may be any object, such as a whole data set, or one that contains itself.
MOST_PARTS, MOST_PARTS_OF_CACHE = 256, 4096

# A backward pass follows the detached copies of this many outputs, the latest. The others get no mark of their drop.
MOST_COPIED = 256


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


def find_addresses(tensors: Iterable[Tensor]) -> set[int]:
    addresses: set[int] = set()
    with torch._C.DisableTorchFunction():
        for tensor in tensors:
            # Under vmap a tensor refuses to show its storage, and a lazy copy would become a real one.
            with contextlib.suppress(Exception):
                if not torch._C._is_cow_tensor(tensor):  # type: ignore[attr-defined]
                    addresses.update(storage.data_ptr() for storage in find_storages(tensor) if storage.nbytes() > 0)
    return addresses


def state(call: Call, kind: str, addresses: Iterable[int]) -> None:
    call.statements.update(f"[{kind}] {address:#x}" for address in addresses)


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


def count_storage_holders(tensor: Tensor) -> Holders:
    holders = Holders(tensor.untyped_storage())
    # In older versions, that argument was a holder too.
    holders.restart()
    return holders


LONE_TENSOR = torch.empty(0, device="cpu")
HOLDERS_OF_LONE_STORAGE = count_storage_holders(LONE_TENSOR).first_count


class WatchedOutput(NamedTuple):
    reference: weakref.ref[Tensor]
    holders: Holders  # of its storage
    own_holders: int  # how many of those go with it
    address: int

    def has_copy(self) -> bool:
        """Whether a detached copy still holds the storage. Ask only after the output itself has gone."""
        change = self.holders.change()
        return change is not None and change > -self.own_holders


def find_operator_nodes(roots: Any) -> Iterator[Any]:
    """Yields the nodes of the graph behind those tensors, except the ones that accumulate a leaf's gradient."""
    with torch._C.DisableTorchFunction():
        nodes = [tensor.grad_fn for tensor in find_tensors(roots)]
    visited = {None}
    while nodes:
        node = nodes.pop()
        if node not in visited and node.next_functions:
            visited.add(node)
            nodes += (earlier for earlier, _ in node.next_functions)
            yield node


def is_backward_compiled() -> bool:
    return getattr(sys.modules.get("torch._dynamo.compiled_autograd"), "compiled_autograd_enabled", False)


class Drops:
    """Marks when outputs go. A node that saves its own result does so as another tensor, so the storage can stay.

    A detached copy may keep the storage too. Nothing reports when that goes, so it is checked before each node.
    """

    def __init__(self, addresses: list[int | None]) -> None:
        self.addresses = addresses  # by the number of the mark; None if a copy still kept the storage
        self.watched: dict[int, WatchedOutput] = {}  # by that number
        self.gone: list[int] = []  # since the last check
        self.copied: list[WatchedOutput] = []  # gone, but each had a copy when last seen
        self.node_hooks: list[Any] = []  # of the latest backward pass

    def add_drop(self, address: int) -> str:
        """Returns the name of the span that marks it."""
        self.addresses.append(address)
        return f"{DROP_PREFIX}{len(self.addresses) - 1}"

    def watch(self, output: Tensor) -> None:
        with contextlib.suppress(Exception):
            base = output if output._base is None else output._base
            if type(base) is not Tensor or base.grad_fn is None:
                return
            holders, own_holders = count_storage_holders(base), 1 if base is output else 2
            can_outlive_output = holders.first_count - own_holders >= HOLDERS_OF_LONE_STORAGE
            if can_outlive_output:
                number, address = len(self.addresses), base.untyped_storage().data_ptr()
                mark = mark_later(self.add_drop(address), partial(self.gone.append, number))
                self.watched[number] = WatchedOutput(weakref.ref(base, mark), holders, own_holders, address)

    def cancel_copied_drops(self) -> None:
        """Cancels the drop of each output whose place a detached copy has taken."""
        while self.gone:
            number = self.gone.pop()
            output = self.watched.pop(number)
            if output.has_copy():
                self.addresses[number] = None
                self.copied.append(output)

    def mark_gone_copies(self) -> None:
        """Marks the drop of each output whose copies have gone, if its node still keeps the storage."""
        outputs, self.copied = self.copied, []
        for output in outputs:
            if output.has_copy():
                self.copied.append(output)
            elif output.holders.change() is not None:
                close_span(open_span(self.add_drop(output.address)))

    def remove_node_hooks(self) -> None:
        while self.node_hooks:
            self.node_hooks.pop().remove()

    def start_backward(self, roots: Any, before_node: Callable[[Any], None]) -> None:
        """If any output still has a copy, it makes each node call `before_node`, which is to mark gone copies."""
        # A retained graph would collect a hook for each pass.
        self.remove_node_hooks()
        self.cancel_copied_drops()
        self.mark_gone_copies()
        self.copied = self.copied[-MOST_COPIED:]
        # The compiler would trace the hooks, and compile again in each step.
        if self.copied and not is_backward_compiled():
            self.node_hooks = [node.register_prehook(before_node) for node in find_operator_nodes(roots)]

    def forget(self) -> None:
        self.remove_node_hooks()
        self.cancel_copied_drops()
        self.watched, self.gone, self.copied = {}, [], []


class PassTensors:
    """An output that its call has saved outlives all its other uses, so only a count of them shows any."""

    def __init__(self, drops: Drops) -> None:
        self.outputs: list[tuple[Call, Holders, set[int]]] = []  # each with its addresses
        self.cached: set[int] = set()  # the addresses that have been stated of caches
        self.drops = drops

    def add_inputs(self, call: Call, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        for value in (*args, *keywords.values()):
            if keywords.get("use_cache") is True and is_cache(value):
                cached = find_addresses(find_tensors(value, MOST_PARTS_OF_CACHE))
                state(call, "cache", cached - self.cached)
                self.cached |= cached
            else:
                state(call, "input", find_addresses(find_tensors(value)))

    def add_output(self, call: Call, module: Module, output: Any) -> None:
        self.drops.cancel_copied_drops()
        for tensor in find_tensors(output):
            addresses = find_addresses([tensor])
            state(call, "output", addresses)
            if not addresses or issubclass(type(tensor), Parameter):
                continue
            with torch._C.DisableTorchFunction():
                self.drops.watch(tensor)
                if is_saved(tensor):
                    state(call, "output saved", addresses)
                # The module's own hooks run after the recorder's, but would be checkpointed with the call.
                if not vars(module).get("_forward_hooks"):
                    self.outputs.append((call, Holders(tensor), addresses))

    def end_pass(self) -> None:
        outputs, self.outputs, self.cached = self.outputs, [], set()
        for call, holders, addresses in outputs:
            change = holders.change()
            # In older versions an output that Python still holds looks the same, so it counts as saved too.
            if change is not None and change > CHANGE_BY_DROP:
                state(call, "output saved later", addresses)
