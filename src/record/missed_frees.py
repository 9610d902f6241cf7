"""Finds when other threads freed a CPU's blocks, for which PyTorch's profiler writes no event.

Where that is open, a block stays, so the level may be too high but not too low. Times are nanoseconds.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import accumulate
from typing import Iterable, Iterator

from .levels import CPU, Mark, MemoryEvent, ModelStorages

MOST_SKIPPED = 256


def free_at(block: MemoryEvent, time: int) -> MemoryEvent:
    return replace(block, time=max(time, block.time), size=-block.size)


def find_unfreed(events: list[MemoryEvent], marks: list[Mark]) -> dict[MemoryEvent, MemoryEvent | None]:
    """Returns each block that has no free and is no model's in the end, with the next event at its address."""
    last_in_model = {storage.address: mark.time for mark in sorted(marks, key=lambda mark: mark.time)
                     if isinstance(mark.change, ModelStorages) for storage in mark.change.storages}
    unfreed = {}
    following: dict[int, MemoryEvent] = {}  # by address
    for event in reversed(events):
        later = following.get(event.address)
        following[event.address] = event
        is_explained = later.size == -event.size if later else event.time <= last_in_model.get(event.address, 0)
        if event.size > 0 and not is_explained:
            unfreed[event] = later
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


def choose_blocks(blocks: Iterable[MemoryEvent], size: int) -> list[MemoryEvent]:
    """Returns the first ones that add up to at most that size."""
    chosen, skipped = [], 0
    for block in blocks:
        if size <= 0 or skipped > MOST_SKIPPED:
            break
        if block.size <= size:
            chosen.append(block)
            size -= block.size
        else:
            skipped += 1
    return chosen


def free_by_totals(events: list[MemoryEvent], blocks: set[MemoryEvent]) -> Iterator[MemoryEvent]:
    """A total does not say which of the blocks went. The newest are the likeliest, since old ones are the data."""
    waiting: dict[int, MemoryEvent] = {}  # by address, the oldest first
    explained = freed_before = 0
    for event, freed in zip(events, measure_freed(events)):
        # The levels end a block whose address is used again.
        if event.address in waiting:
            explained += waiting.pop(event.address).size
        if freed > freed_before:
            for block in choose_blocks(reversed(waiting.values()), freed - explained):
                explained += waiting.pop(block.address).size
                yield free_at(block, event.time - 1)
        freed_before = freed
        if event in blocks:
            waiting[event.address] = event


def leave_out_mappings(events: Iterable[MemoryEvent]) -> Iterator[MemoryEvent]:
    """Their events have a total of 0, but so has the free of the only block."""
    is_block: dict[int, bool] = {}  # by address
    for event in events:
        if event.total > 0 or event.size < 0 and is_block.get(event.address):
            is_block[event.address] = event.size > 0
            yield event


def find(events: list[MemoryEvent], marks: list[Mark]) -> list[MemoryEvent]:
    on_cpu = (event for event in events if event.device == CPU and not event.has_failed)
    on_heap = list(leave_out_mappings(sorted(on_cpu, key=lambda event: event.time)))
    unfreed = find_unfreed(on_heap, marks)
    # gloo frees a collective's buffers when that ends.
    frees = [free_at(block, min(block.collective_end, later.time - 1) if later else block.collective_end)
             for block, later in unfreed.items() if block.collective_end]
    return [*frees, *free_by_totals(on_heap, {block for block in unfreed if not block.collective_end})]
