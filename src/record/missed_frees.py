"""Finds when other threads freed a CPU's blocks, for which PyTorch's profiler writes no event.

PyTorch's table of live blocks shows which ones had gone when the recording ended. Its total shows when bytes went.
The total is seen only at the main thread's events, so a block is freed at the latest fall that can explain it. If any
thread allocates between the same two events, that hides the fall, and the free may be placed too early or too late.
Times are nanoseconds.
"""

from __future__ import annotations

from dataclasses import replace
from heapq import heappop, heappush
from typing import Callable, Container, Iterable, Iterator, NamedTuple

from .levels import CPU, Mark, MemoryEvent, ModelStorages

# A search for freed blocks passes over at most this many newer ones, which keeps the time linear.
MOST_SKIPPED = 256


class Remains(NamedTuple):
    """What PyTorch had on the CPU when the recording ended."""

    blocks: set[MemoryEvent]  # of those that were asked about
    total: int


FindRemains = Callable[[list[MemoryEvent]], Remains]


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
    total = 0
    for event in events:
        if event.total > 0 or event.size < 0 and (is_block.get(event.address) or event.size == -total):
            is_block[event.address] = event.size > 0
            total = event.total
            yield event


def find_unfreed(events: list[MemoryEvent], marks: list[Mark]) -> dict[MemoryEvent, int | None]:
    """Returns each block that has no free, with the time at which its address is used again.

    A collective's buffer is left out if it stays in a model, since it then outlives the collective.
    """
    last_in_model = {storage.address: mark.time for mark in sorted(marks, key=lambda mark: mark.time)
                     if isinstance(mark.change, ModelStorages) for storage in mark.change.storages}
    unfreed: dict[MemoryEvent, int | None] = {}
    following: dict[int, MemoryEvent] = {}  # by address
    for event in reversed(events):
        later = following.get(event.address)
        following[event.address] = event
        if event.size > 0 and later and later.size != -event.size:
            unfreed[event] = later.time
        elif event.size > 0 and not later:
            is_in_model = event.time <= last_in_model.get(event.address, 0)
            if not (event.collective_end and is_in_model):
                unfreed[event] = None
    return unfreed


def measure_excesses(events: list[MemoryEvent]) -> list[int]:
    """Returns how far the blocks exceed PyTorch's total at each event.

    That is what other threads have freed of those blocks, less what they hold of their own.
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
    return excesses


def measure_freed(events: list[MemoryEvent], excesses: list[int], gone: Container[MemoryEvent],
                  last_total: int) -> list[int]:
    """Returns how many bytes of the gone blocks other threads have freed before each event.

    The total falls when such a thread frees a block, whether that is a gone one or its own. The gone ones get the
    latest falls, so that the level errs high. With one gone block of 8 and falls of 8, 5 and 3, it goes at the last.
    """
    changes = [0, *(later.total - later.size - earlier.total for earlier, later in zip(events, events[1:]))]
    falls = [max(-change, 0) for change in changes]
    last_change = max((place for place, change in enumerate(changes) if change), default=0)

    # Going forwards gives an upper bound. An allocation can hide a fall, but no free comes after the last change.
    upper_bounds = []
    upper_bound = allocated = 0
    for place, event in enumerate(events):
        upper_bound = allocated if place == last_change else min(upper_bound + falls[place], allocated)
        upper_bounds.append(upper_bound)
        allocated += event.size if event in gone else 0

    # Going backwards, each fall takes back as much as it can. An excess above 0 is certainly freed, if it lasts. A
    # brief one may be two threads' events out of order.
    fall_after_events = max(events[-1].total - last_total, 0)
    freed, lasting_excess = allocated - fall_after_events, excesses[-1]
    freed_before = []
    for excess, fall, upper_bound in zip(reversed(excesses), reversed(falls), reversed(upper_bounds)):
        lasting_excess = min(lasting_excess, excess)
        freed = max(min(freed, upper_bound), lasting_excess)
        freed_before.append(freed)
        freed -= fall
    return freed_before[::-1]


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


def free_by_totals(events: list[MemoryEvent], freed_before: list[int],
                   gone: dict[MemoryEvent, int | None]) -> Iterator[MemoryEvent]:
    """Blocks whose address is used again must go by then. They go first, in that order, so no bytes are spent twice."""
    reuses: list[Reuse] = []  # a heap
    others: list[MemoryEvent] = []  # the oldest first
    spent = freed_at_last_search = 0
    for event, freed in zip(events, freed_before):
        while reuses and (reuses[0].time <= event.time or spent + reuses[0].block.size <= freed):
            block = heappop(reuses).block
            spent += block.size
            yield free_at(block, event.time - 1)
        if not reuses and freed > freed_at_last_search:
            freed_at_last_search = freed
            while freed > spent and (blocks := take_neighbours(others, freed - spent)):
                spent += sum(block.size for block in blocks)
                yield from (free_at(block, event.time - 1) for block in blocks)
        if reuse_time := gone.get(event):
            heappush(reuses, Reuse(reuse_time, event.address, event))
        elif event in gone:
            others.append(event)


def find(events: list[MemoryEvent], marks: list[Mark], find_remains: FindRemains) -> list[MemoryEvent]:
    on_cpu = (event for event in events if event.device == CPU and not event.has_failed)
    on_heap = list(leave_out_mappings(sorted(on_cpu, key=lambda event: event.time)))
    unfreed = find_unfreed(on_heap, marks)
    # gloo frees a collective's buffers when that ends.
    frees = [free_at(block, min(block.collective_end, reuse - 1) if reuse else block.collective_end)
             for block, reuse in unfreed.items() if block.collective_end]
    excesses = measure_excesses(on_heap)
    # If the blocks explain every total, no other thread has freed any.
    if not any(excesses):
        return frees
    remains = find_remains([block for block, reuse in unfreed.items() if not reuse])
    gone = {block: reuse for block, reuse in unfreed.items()
            if not block.collective_end and block not in remains.blocks}
    return [*frees, *free_by_totals(on_heap, measure_freed(on_heap, excesses, gone, remains.total), gone)]
