"""Finds the program's modules, the path of each, and the storages that they and their optimizers hold.

It keeps nothing of the program alive, and makes no weak reference to a tensor, which torch.utils.swap_tensors refuses.
"""

from __future__ import annotations

import gc
import weakref
from collections import Counter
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
    """A loss or a transform is none."""
    return any(members(module, table) for table in ("_parameters", "_buffers", "_modules"))


def is_compilers(module: Module) -> bool:
    """torch.compile keeps the program's tensors in modules of its own too."""
    return isinstance(module, torch.fx.GraphModule) or type(module).__name__ == "FakeRootModule"


def is_wrapping(module: Module, child_name: str) -> bool:
    return child_name in WRAPPED or isinstance(module, (DistributedDataParallel, DataParallel))


def class_within_wrappers(module: Module) -> str:
    for name, child in members(module, "_modules"):
        if is_wrapping(module, name):
            return class_within_wrappers(child)
    return type(module).__name__


def walk(module: Module, path: str, visited: set[int]) -> Iterator[tuple[Module, str]]:
    if id(module) in visited:
        return
    visited.add(id(module))
    yield module, path
    for name, child in members(module, "_modules"):
        yield from walk(child, path if is_wrapping(module, name) else f"{path}.{name}".lstrip("."), visited)


def count_weights(root: Module) -> tuple[int, int]:
    """The elements of its trained parameters, and of all."""
    weights = [weight for module, _ in walk(root, "", set()) for _, weight in members(module, "_parameters")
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


class Models:
    def __init__(self) -> None:
        self.layers = [Layer("Tensor", "(outside any module)")]  # by number; the first is for a lone parameter
        self.known: dict[int, tuple[weakref.ref[Module], int]] = {}  # by id: the module, and its layer's number
        self.order: list[weakref.ref[Module]] = []  # the main model's modules come first
        self.optimizers: weakref.WeakValueDictionary[int, Optimizer] = weakref.WeakValueDictionary()
        self.searches = 0

    def number_of(self, module: Module) -> int | None:
        reference, number = self.known.get(id(module), (None, None))
        return number if reference and reference() is module else None

    def add(self, module: Module) -> int:
        number = self.number_of(module)
        if number is None:
            number = len(self.layers)
            self.layers.append(Layer(type(module).__name__, type(module).__name__))
            self.known[id(module)] = weakref.ref(module), number
        return number

    def search(self, called: Module | None = None) -> None:
        """Finds all modules, since the one that is called may be only a part of the model, and names them again."""
        found = [module for module, _ in walk(called, "", set())] if called is not None else []
        if self.searches < MOST_SEARCHES:
            found += [item for item in gc.get_objects() if issubclass(type(item), Module) and not is_compilers(item)]
        self.searches += 1
        for module in found:
            self.add(module)
        modules = [module for reference, _ in self.known.values() if (module := reference()) is not None]
        children = {id(child) for module in modules for _, child in members(module, "_modules")}
        with torch._C.DisableTorchFunction():
            roots = [module for module in modules if id(module) not in children]
            self.name_modules(sorted(roots, key=count_weights, reverse=True))

    def name_modules(self, roots: list[Module]) -> None:
        """The paths of any model but the first start with its class."""
        self.order = []
        visited: set[int] = set()
        namesakes: Counter[str] = Counter()
        for root in roots:
            name = class_within_wrappers(root)
            if is_model(root):
                namesakes[name] += 1
                name += f"#{namesakes[name]}" if namesakes[name] > 1 else ""
            for module, path in walk(root, "" if root is roots[0] else name, visited):
                self.layers[self.add(module)] = Layer(type(module).__name__, path or name)
                self.order.append(weakref.ref(module))

    def trained_weights(self) -> Iterator[Tensor]:
        for optimizer in list(self.optimizers.values()):
            for group in vars(optimizer).get("param_groups", ()):
                yield from group["params"]

    def list_tensors(self) -> Iterator[tuple[Any, str, int]]:
        """Each tensor or collection of them, with its kind and its layer. Where they share memory, the first counts."""
        weights: dict[int, tuple[Tensor, int]] = {}
        buffers: dict[int, tuple[Tensor, int]] = {}
        for module in (module for reference in self.order if (module := reference()) is not None):
            for table, found in ("_parameters", weights), ("_buffers", buffers):
                for _, tensor in members(module, table):
                    found.setdefault(id(tensor), (tensor, self.add(module)))
        for weight in self.trained_weights():
            weights.setdefault(id(weight), (weight, 0))

        for weight, layer in weights.values():
            yield weight, "parameter", layer
            if isinstance(weight, Tensor) and weight.is_leaf:
                yield weight.grad, "gradient", layer
        for optimizer in list(self.optimizers.values()):
            for weight, state in vars(optimizer).get("state", {}).items():
                yield state, "optimizer state", weights.get(id(weight), (None, 0))[1]
        for buffer, layer in buffers.values():
            yield buffer, "buffer", layer

    def list_storages(self) -> list[tuple[Storage, torch.UntypedStorage]]:
        with torch._C.DisableTorchFunction():
            found = [(storage, kind, layer) for value, kind, layer in self.list_tensors()
                     for storage in find_storages(value) if storage.nbytes() > 0]
        return [(Storage(CPU if storage.device.type == "cpu" else storage.device.index or 0, storage.data_ptr(),
                         storage.nbytes(), kind, layer), storage) for storage, kind, layer in found]
