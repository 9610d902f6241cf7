"""Finds the program's modules, the path of each, and the storages that they and their optimizers hold.

It keeps nothing of the program alive, and makes no weak reference to a weight, which torch.utils.swap_tensors refuses.
"""

from __future__ import annotations

import gc
import weakref
from dataclasses import dataclass
from typing import Any, Iterator

import torch
import torch.fx
from torch import Tensor
from torch.nn import DataParallel, Module
from torch.nn.parallel import DistributedDataParallel
from torch.optim import Optimizer

from .levels import CPU, Storage
from .trace_file import Layer

# The attributes under which torch.compile, FSDP and checkpoint_wrapper keep the user's module.
WRAPPED = {"_orig_mod", "_fsdp_wrapped_module", "_checkpoint_wrapped_module"}

# A search goes through all of Python's objects. A program that makes a new model for each call gets only so many.
MOST_SEARCHES = 8


def members(module: Module, table: str) -> list[tuple[str, Any]]:
    """It reads the module's own tables, since a subclass may do anything in parameters() or __getattr__."""
    return [(name, member) for name, member in vars(module).get(table, {}).items() if member is not None]


def is_model(module: Module) -> bool:
    """Whether the module holds anything, as an activation function or a transform does not."""
    return any(members(module, table) for table in ("_parameters", "_buffers", "_modules"))


def is_compiler_module(module: Module) -> bool:
    """torch.compile keeps the program's tensors in modules of its own too."""
    return isinstance(module, torch.fx.GraphModule) or type(module).__name__ == "FakeRootModule"


def is_wrapping(module: Module, child_name: str) -> bool:
    return child_name in WRAPPED or isinstance(module, (DistributedDataParallel, DataParallel))


def class_within_wrappers(module: Module) -> str:
    for name, child in members(module, "_modules"):
        if is_wrapping(module, name):
            return class_within_wrappers(child)
    return type(module).__name__


def walk(module: Module, visited: set[int]) -> Iterator[Module]:
    if id(module) not in visited:
        visited.add(id(module))
        yield module
        for _, child in members(module, "_modules"):
            yield from walk(child, visited)


def count_weights(root: Module) -> tuple[int, int]:
    """The elements of its trained parameters, and of all."""
    weights = [weight for module in walk(root, set()) for _, weight in members(module, "_parameters")
               if isinstance(weight, Tensor)]
    return sum(weight.numel() for weight in weights if weight.requires_grad), sum(weight.numel() for weight in weights)


def find_storages(value: Any) -> Iterator[torch.UntypedStorage]:
    """Those with memory behind them, in a tensor, in the parts of one such as a DTensor, or in a collection."""
    if isinstance(value, dict):
        parts = list(value.values())
    elif isinstance(value, (list, tuple)):
        parts = list(value)
    elif not isinstance(value, Tensor):
        parts = []
    elif hasattr(type(value), "__tensor_flatten__"):
        parts = [getattr(value, name) for name in getattr(value, "__tensor_flatten__")()[0]]
    else:
        parts = []
        if torch._C._has_storage(value) and value.untyped_storage().device.type != "meta":
            yield value.untyped_storage()
    for part in parts:
        yield from find_storages(part)


def describe_storage(storage: torch.UntypedStorage, kind: str, layer: int) -> Storage:
    device = CPU if storage.device.type == "cpu" else storage.device.index or 0
    return Storage(device, storage.data_ptr(), storage.nbytes(), kind, layer)


def trained_weights(optimizer: Optimizer) -> list[Tensor]:
    return [weight for group in vars(optimizer).get("param_groups", ()) for weight in group["params"]]


def count_updates(optimizer: Optimizer) -> int:
    """A number that changes with each step. A fused optimizer changes the versions only of its counters."""
    states = [state for state in vars(optimizer).get("state", {}).values() if isinstance(state, dict)]
    tensors = trained_weights(optimizer) + [state.get("step") for state in states]
    return len(states) + sum(tensor._version for tensor in tensors if isinstance(tensor, Tensor))


@dataclass
class KnownModule:
    reference: weakref.ref[Module]
    number: int  # of its layer
    prefix: str | None = None  # of its children's paths; None until a search has found it
    is_root: bool = False


class Models:
    def __init__(self) -> None:
        self.layers = [Layer("Tensor", "(outside any module)")]  # by number; the first is for a lone parameter
        self.known: dict[int, KnownModule] = {}  # by id
        self.named: list[KnownModule] = []  # in the order in which they got their paths
        self.optimizers: weakref.WeakValueDictionary[int, Optimizer] = weakref.WeakValueDictionary()
        self.independent: set[int] | None = None  # what independent_optimizers has found
        self.layers_of_weights: dict[int, int] = {}  # by id, as list_tensors last saw them
        self.searches = 0

    def knows(self, module: Module) -> bool:
        return id(module) in self.known and self.known[id(module)].reference() is module

    def entry_of(self, module: Module) -> KnownModule:
        if not self.knows(module):
            self.known[id(module)] = KnownModule(weakref.ref(module), len(self.layers))
            self.layers.append(Layer(type(module).__name__, type(module).__name__))
        return self.known[id(module)]

    def number_of(self, module: Module) -> int:
        return self.entry_of(module).number

    def path_of(self, module: Module) -> str:
        return self.layers[self.number_of(module)].path

    def is_root(self, module: Module) -> bool:
        return self.entry_of(module).is_root

    def search(self, called: Module | None = None) -> None:
        """Finds all modules, since the one that is called may be only a part of the model, and names the new ones."""
        self.named = [entry for entry in self.named if entry.reference() is not None]
        found = list(walk(called, set())) if called is not None else []
        found += [module for entry in self.named if (module := entry.reference()) is not None]
        if self.searches < MOST_SEARCHES:
            found += [item for item in gc.get_objects()
                      if issubclass(type(item), Module) and not is_compiler_module(item)]
        self.searches += 1
        children = {id(child) for module in found for _, child in members(module, "_modules")}
        roots = {id(module): module for module in found if id(module) not in children}
        with torch._C.DisableTorchFunction():
            largest_first = sorted(roots.values(), key=count_weights, reverse=True)
        taken = {text for entry in self.named if entry.is_root
                 for text in (self.layers[entry.number].path, entry.prefix)}
        visited: set[int] = set()
        for root in largest_first:
            self.name_root(root, taken, visited)

    def name_root(self, root: Module, taken: set[str | None], visited: set[int]) -> None:
        """The paths of any model but the first start with its class, as do those that would be only a number."""
        name = module_class = class_within_wrappers(root)
        prefix = f"{name}."
        if self.entry_of(root).prefix is None and is_model(root):
            number = 1
            while name in taken:
                number += 1
                name = f"{module_class}#{number}"
            prefix = "" if "" not in taken else f"{name}."
            taken |= {name, prefix}
            if module_class == "Sequential":
                prefix = f"{name}."
        self.name_module(root, name, prefix, visited, is_root=True)

    def name_module(self, module: Module, path: str, prefix: str, visited: set[int], is_root: bool) -> None:
        """A module keeps the path that it first got, even if the program wraps it later."""
        visited.add(id(module))
        entry = self.entry_of(module)
        if entry.prefix is None:
            entry.prefix, entry.is_root = prefix, is_root
            self.layers[entry.number] = Layer(type(module).__name__, path)
            self.named.append(entry)
        for name, child in members(module, "_modules"):
            if id(child) in visited:
                continue
            if is_wrapping(module, name):
                self.name_module(child, self.path_of(module), entry.prefix, visited, entry.is_root)
            else:
                self.name_module(child, entry.prefix + name, f"{entry.prefix}{name}.", visited, is_root=False)

    def add_optimizer(self, optimizer: Optimizer) -> None:
        self.optimizers[id(optimizer)] = optimizer
        self.independent = None

    def independent_optimizers(self) -> set[int]:
        """The ids of those that can be expected to step. Of several for the same weights, that is the latest."""
        if self.independent is None or not self.independent <= set(self.optimizers):
            self.independent = set()
            covered: set[int] = set()
            for key, optimizer in reversed(list(self.optimizers.items())):
                weights = {id(weight) for weight in trained_weights(optimizer) if weight.requires_grad}
                if not weights <= covered:
                    self.independent.add(key)
                covered |= weights
        return self.independent

    def list_tensors(self) -> Iterator[tuple[Any, str, int]]:
        """Each tensor or collection of them, with its kind and its layer. Where they share memory, the first counts."""
        weights: dict[int, tuple[Tensor, int]] = {}
        buffers: dict[int, tuple[Tensor, int]] = {}
        for module in (module for entry in self.named if (module := entry.reference()) is not None):
            for table, found in ("_parameters", weights), ("_buffers", buffers):
                for _, tensor in members(module, table):
                    found.setdefault(id(tensor), (tensor, self.number_of(module)))
        for optimizer in list(self.optimizers.values()):
            for weight in trained_weights(optimizer):
                weights.setdefault(id(weight), (weight, 0))
        self.layers_of_weights = {key: layer for key, (_, layer) in weights.items()}

        for weight, layer in weights.values():
            yield weight, "parameter", layer
            if isinstance(weight, Tensor) and weight.is_leaf:
                yield weight.grad, "gradient", layer
        for optimizer in list(self.optimizers.values()):
            for weight, state in vars(optimizer).get("state", {}).items():
                yield state, "optimizer state", self.layers_of_weights.get(id(weight), 0)
        for buffer, layer in buffers.values():
            yield buffer, "buffer", layer

    def list_storages(self) -> list[tuple[Storage, torch.UntypedStorage]]:
        with torch._C.DisableTorchFunction():
            return [(describe_storage(storage, kind, layer), storage) for value, kind, layer in self.list_tensors()
                    for storage in find_storages(value) if storage.nbytes() > 0]

    def list_gradients(self, optimizer: Optimizer) -> list[Storage]:
        with torch._C.DisableTorchFunction():
            return [describe_storage(storage, "gradient", self.layers_of_weights.get(id(weight), 0))
                    for weight in trained_weights(optimizer) for storage in find_storages(weight.grad)]
