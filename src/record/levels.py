"""Finds the block of each tensor that the recorder saw, and adds the blocks that PyTorch's profiler missed.

The profiler follows one thread, and gives mapped memory no total. Weights that were loaded on other threads or mapped
from a file therefore get an allocation of their own. A CPU's totals are added up again with those. A GPU's totals have
them already. Times are nanoseconds.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Iterable, NamedTuple

CPU = -1
GPU_ROUNDING = 512


class Storage(NamedTuple):
    """The memory of one tensor of a model."""

    device: int  # CPU, or an accelerator's index
    address: int
    size: int
    kind: str  # parameter, buffer, gradient or optimizer state
    layer: int  # the number of its module


class ModelStorages(NamedTuple):
    """What the program's models held at one time."""

    storages: list[Storage]
    is_all: bool = True


class Release(NamedTuple):
    """The program has freed a CPU's storage."""

    address: int


@dataclass(eq=False)
class MemoryEvent:
    time: int
    thread: int
    device_type: int
    device_id: int
    address: int
    size: int  # below 0 for a free
    total: int
    reserved: int
    has_failed: bool = False
    collective_end: int = 0  # of the operation of gloo that it was allocated for, if any
    is_dropped: bool = False
    unseen: int = 0  # how much of a GPU's total is in no block that the profiler saw

    # These are set if it allocates tensors of a model.
    kind: str = ""
    layers: list[int] = field(default_factory=list)

    @property
    def device(self) -> int:
        return CPU if self.device_type == 0 else max(self.device_id, 0)

    @property
    def change(self) -> int:
        """What it adds to its device's total."""
        return 0 if self.has_failed else self.size


class Mark(NamedTuple):
    time: int
    thread: int
    change: ModelStorages | Release


class Blocks:
    """Live blocks, each as the event that allocated it."""

    def __init__(self) -> None:
        self.by_address: dict[int, MemoryEvent] = {}
        self.starts: list[int] = []  # in order; sorted anew when it is needed after a change
        self.size = 0

    def add(self, event: MemoryEvent) -> None:
        self.remove(event.address)
        self.by_address[event.address] = event
        self.size += event.size

    def remove(self, address: int) -> MemoryEvent | None:
        block = self.by_address.pop(address, None)
        self.size -= block.size if block else 0
        self.starts.clear()
        return block

    def around(self, address: int) -> MemoryEvent | None:
        if address in self.by_address:
            return self.by_address[address]
        self.starts = self.starts or sorted(self.by_address)
        place = bisect_right(self.starts, address)
        block = self.by_address[self.starts[place - 1]] if place else None
        return block if block and address < block.address + block.size else None


class Levels:
    def __init__(self) -> None:
        self.events: list[MemoryEvent] = []
        self.seen: dict[int, Blocks] = defaultdict(Blocks)  # by device
        self.missed: dict[tuple[int, int], MemoryEvent] = {}  # by device and address
        self.missed_on_gpus: list[MemoryEvent] = []
        self.mappings = Blocks()
        self.cpu_total = 0

    def add_to_cpu(self, event: MemoryEvent) -> None:
        self.cpu_total += event.change
        event.total = self.cpu_total
        self.events.append(event)

    def free_unseen(self, block: MemoryEvent | None, time: int) -> None:
        if block and block.device == CPU:
            self.add_to_cpu(replace(block, time=time, size=-block.size, kind=""))

    def follow_mapping(self, event: MemoryEvent) -> None:
        if event.size > 0:
            self.mappings.add(event)
        else:
            mapping = self.mappings.remove(event.address)
            event.is_dropped = not mapping or mapping.is_dropped
        self.events.append(event)

    def follow_cpu(self, event: MemoryEvent) -> None:
        blocks = self.seen[CPU]
        if event.has_failed:
            self.add_to_cpu(event)
        elif event.size < 0 and (block := blocks.remove(event.address)):
            # The sizes differ if another thread has freed the block and allocated at its address.
            event.size = -block.size
            self.add_to_cpu(event)
        elif event.total == 0:
            self.follow_mapping(event)
        elif event.size > 0:
            self.free_unseen(blocks.remove(event.address), event.time)
            self.free_unseen(self.missed.pop((CPU, event.address), None), event.time)
            blocks.add(event)
            self.add_to_cpu(event)
        else:
            # Another thread allocated it, or the parent of a forked process.
            event.is_dropped = True

    def follow_gpu(self, event: MemoryEvent) -> None:
        blocks = self.seen[event.device]
        event.unseen = event.total - event.change - blocks.size
        if not event.has_failed:
            self.missed.pop((event.device, event.address), None)
            blocks.remove(event.address)
            if event.size > 0:
                blocks.add(event)
        self.events.append(event)

    def add_missed(self, storage: Storage, mark: Mark) -> MemoryEvent:
        block = MemoryEvent(mark.time, mark.thread, 0, -1, storage.address, storage.size, 0, 0)
        self.missed[storage.device, storage.address] = block
        if storage.device == CPU:
            self.add_to_cpu(block)
            mapping = self.mappings.around(storage.address)
            if mapping:
                mapping.is_dropped = True
        else:
            block.device_type, block.device_id = 1, storage.device
            block.size += -block.size % GPU_ROUNDING
            self.missed_on_gpus.append(block)
        return block

    def follow_storages(self, held: ModelStorages, mark: Mark) -> None:
        storages = held.storages
        if held.is_all:
            places = {(storage.device, storage.address) for storage in storages}
            for place in [place for place in self.missed if place not in places]:
                self.free_unseen(self.missed.pop(place), mark.time)

        named: set[MemoryEvent] = set()
        for storage in storages:
            block = (self.seen[storage.device].around(storage.address)
                     or self.missed.get((storage.device, storage.address)) or self.add_missed(storage, mark))
            if block not in named:
                named.add(block)
                block.kind, block.layers = storage.kind, []
            if storage.kind == block.kind:
                block.layers.append(storage.layer)

    def follow_mark(self, mark: Mark) -> None:
        if isinstance(mark.change, Release):
            self.free_unseen(self.missed.pop((CPU, mark.change.address), None), mark.time)
        else:
            self.follow_storages(mark.change, mark)


def place_on_gpus(events: list[MemoryEvent], missed: list[MemoryEvent]) -> Iterable[MemoryEvent]:
    """Yields the events, and each missed block just before the first whose total shows that it is there."""
    waiting: dict[int, list[MemoryEvent]] = defaultdict(list)
    for block in missed:
        waiting[block.device].append(block)
    first_seen = {(block.device, block.address): block.time for block in missed}
    last_use = {(event.device, event.address): event.time for event in events
                if event.time < first_seen.get((event.device, event.address), 0)}
    smallest = min((block.size for block in missed), default=0)
    placed: dict[int, Blocks] = defaultdict(Blocks)
    for event in events:
        blocks, queue = placed[event.device], waiting[event.device]
        arrivals = []
        # A tensor from another allocator is in no total, and stays in the queue.
        if event.unseen - blocks.size >= smallest:
            for block in queue:
                is_vacant = event.time > last_use.get((event.device, block.address), 0)
                if is_vacant and blocks.size + block.size <= event.unseen:
                    arrivals.append(block)
                    blocks.add(block)
        if arrivals:
            arrived = set(arrivals)
            queue[:] = [block for block in queue if block not in arrived]
        total = event.total - event.change - sum(block.size for block in arrivals)
        for block in arrivals:
            total += block.size
            block.time = min(block.time, event.time - len(arrivals))
            block.device_type, block.device_id = event.device_type, event.device_id
            block.total, block.reserved = total, event.reserved
            yield block
        blocks.remove(event.address)
        yield event


def complete(events: list[MemoryEvent], marks: list[Mark]) -> list[MemoryEvent]:
    """Returns the events that the trace is to have, in order. No two have the same time."""
    levels = Levels()
    history: list[MemoryEvent | Mark] = [*events, *marks]
    for item in sorted(history, key=lambda item: item.time):
        if isinstance(item, Mark):
            levels.follow_mark(item)
        elif item.device == CPU:
            levels.follow_cpu(item)
        else:
            levels.follow_gpu(item)

    events = [event for event in place_on_gpus(levels.events, levels.missed_on_gpus) if not event.is_dropped]
    for earlier, later in zip(events, events[1:]):
        later.time = max(later.time, earlier.time + 1)
    return events
