"""Finds when other threads freed a CPU's blocks, for which PyTorch's profiler writes no event.

PyTorch's total shows how many bytes went, but not which blocks. No more bytes are freed than it shows, so a wrong
choice of blocks can make the level too high or an owner wrong, but not the level too low.
Times are nanoseconds.
"""

from __future__ import annotations

from dataclasses import replace
from heapq import heappop, heappush
from itertools import accumulate
from typing import Iterable, Iterator, NamedTuple

from .levels import CPU, Mark, MemoryEvent, ModelStorages

# A search for freed blocks passes over at most this many newer ones, which keeps the time linear.
MOST_SKIPPED = 256


class Reuse(NamedTuple):
    """A block's address is used again."""

    time: int
    address: int  # it breaks ties, since blocks have no order
    block: MemoryEvent


def free_at(block: MemoryEvent, time: int) -> MemoryEvent:
    return replace(block, time=max(time, block.time), size=-block.size)


def leave_out_mappings(events: Iterable[MemoryEvent]) -> Iterator[MemoryEvent]:
    """A mapping's events have a total of 0, but so has the free of the only block."""
    is_block: dict[int, bool] = {}  # by address
    for event in events:
        if event.total > 0 or event.size < 0 and is_block.get(event.address):
            is_block[event.address] = event.size > 0
            yield event


def find_unfreed(events: list[MemoryEvent], marks: list[Mark]) -> dict[MemoryEvent, int | None]:
    """Returns each block that has no free and stays in no model, with the time at which its address is used again."""
    last_in_model = {storage.address: mark.time for mark in sorted(marks, key=lambda mark: mark.time)
                     if isinstance(mark.change, ModelStorages) for storage in mark.change.storages}
    unfreed: dict[MemoryEvent, int | None] = {}
    following: dict[int, MemoryEvent] = {}  # by address
    for event in reversed(events):
        later = following.get(event.address)
        following[event.address] = event
        if event.size > 0 and later and later.size != -event.size:
            unfreed[event] = later.time
        elif event.size > 0 and not later and event.time > last_in_model.get(event.address, 0):
            unfreed[event] = None
    return unfreed


def measure_freed(events: list[MemoryEvent]) -> list[int]:
    """Returns how many bytes other threads must have freed before each event.

    That is how far the blocks exceed PyTorch's total, which all threads change. An excess counts only if it lasts,
    since two threads may write their events out of order.
    """
    sizes: dict[int, int] = {}  # by address
    level = 0
    excesses: list[int] = []
    for event in events:
        is_seen_block = sizes.pop(event.address, None) == -event.size
        if event.size > 0 and not event.collective_end:
            sizes[event.address] = event.size
            level += event.size
        elif is_seen_block:
            level += event.size
        excesses.append(level - event.total)
    lasting: list[int] = list(accumulate(reversed(excesses), min))
    return lasting[::-1]


def take_neighbours(blocks: list[MemoryEvent], size: int) -> list[MemoryEvent]:
    """Removes and returns the adjacent blocks that come nearest to that size without passing it, the newest if equal.

    What is freed together, such as a graph or a copy of the weights, was mostly allocated together.
    """
    end = len(blocks)
    best, best_size, taken = slice(0), 0, 0
    for start in reversed(range(len(blocks))):
        taken += blocks[start].size
        while taken > size and end > start:
            end -= 1
            taken -= blocks[end].size
        if taken > best_size:
            best, best_size = slice(start, end), taken
        if best_size == size or len(blocks) - end > MOST_SKIPPED:
            break
    chosen = blocks[best]
    del blocks[best]
    return chosen


def free_by_totals(events: list[MemoryEvent], unfreed: dict[MemoryEvent, int | None]) -> Iterator[MemoryEvent]:
    """Blocks whose address is used again must go by then. They go first, in that order, so no bytes are spent twice."""
    reuses: list[Reuse] = []  # a heap
    others: list[MemoryEvent] = []  # the oldest first
    spent = freed_at_last_search = 0
    for event, freed in zip(events, measure_freed(events)):
        while reuses and (reuses[0].time <= event.time or spent + reuses[0].block.size <= freed):
            block = heappop(reuses).block
            spent += block.size
            yield free_at(block, event.time - 1)
        if not reuses and freed > freed_at_last_search:
            freed_at_last_search = freed
            while freed > spent and (blocks := take_neighbours(others, freed - spent)):
                spent += sum(block.size for block in blocks)
                yield from (free_at(block, event.time - 1) for block in blocks)
        if reuse_time := unfreed.get(event):
            heappush(reuses, Reuse(reuse_time, event.address, event))
        elif event in unfreed:
            others.append(event)


def find(events: list[MemoryEvent], marks: list[Mark]) -> list[MemoryEvent]:
    on_cpu = (event for event in events if event.device == CPU and not event.has_failed)
    on_heap = list(leave_out_mappings(sorted(on_cpu, key=lambda event: event.time)))
    unfreed = find_unfreed(on_heap, marks)
    # gloo frees a collective's buffers when that ends.
    frees = [free_at(block, min(block.collective_end, reuse - 1) if reuse else block.collective_end)
             for block, reuse in unfreed.items() if block.collective_end]
    rest = {block: reuse for block, reuse in unfreed.items() if not block.collective_end}
    return [*frees, *free_by_totals(on_heap, rest)]
