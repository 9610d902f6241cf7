"""A simulation of PyTorch's CUDA caching allocator, which makes synthetic memory snapshots without a GPU.

An Allocator is one device's. It keeps the counters that torch.cuda.memory_stats() would show, and `snapshot` gives
what torch.cuda.memory._snapshot() would. Private pools and garbage_collection_threshold are left out.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

MIB = 1 << 20
GIB = 1 << 30
SMALLEST_BLOCK = 512
LARGEST_SMALL_BLOCK = MIB
SMALL_SEGMENT = 2 * MIB
SHARED_SEGMENT = 20 * MIB
SMALLEST_WITH_OWN_SEGMENT = 10 * MIB
NPU_PADDING = 32
DIVISION_INTERVALS = 16

ALLOCATED, PENDING, FREE, UNMAPPED = "active_allocated", "active_pending_free", "inactive", "unmapped"

Record = dict[str, Any]
Stack = list[Record]  # innermost frame first


class OutOfMemory(Exception):
    pass


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


@dataclass(frozen=True)
class Settings:
    max_split_size: int | None = None
    # roundup_power2_divisions: for sizes below 2 MiB, below 4 MiB, and so on.
    divisions: Sequence[int] = (0,) * DIVISION_INTERVALS
    expandable: bool = False
    npu: bool = False

    def block_size(self, requested: int) -> int:
        size = requested + NPU_PADDING if self.npu else requested
        if size < SMALLEST_BLOCK:
            return SMALLEST_BLOCK
        power_below = 1 << (size.bit_length() - 1)
        interval = max(power_below // MIB, 1).bit_length() - 1
        divisions = self.divisions[min(interval, DIVISION_INTERVALS - 1)]
        if divisions > 1 and size > SMALLEST_BLOCK * divisions:
            return round_up(size, power_below // divisions)
        return round_up(size, SMALLEST_BLOCK)

    def is_oversize(self, size: int) -> bool:
        return self.max_split_size is not None and size >= self.max_split_size

    def dump(self) -> Record:
        return {
            "PYTORCH_CUDA_ALLOC_CONF": "",
            "max_split_size": self.max_split_size or -1,
            "garbage_collection_threshold": 0.0,
            "expandable_segments": self.expandable,
            "roundup_power2_divisions": {str(1 << place): count for place, count in enumerate(self.divisions)},
        }


@dataclass
class Process:
    """What the devices share. `context` is that of _record_memory_history: "all", "alloc" or "state"."""
    settings: Settings = Settings()
    context: str = "all"
    is_recording: bool = True
    time_us: int = 1_700_000_000_000_000
    annotations: list[Record] = field(default_factory=list)

    def annotate(self, stage: str, name: str) -> None:
        self.time_us += 1
        if self.is_recording:
            self.annotations.append({"stage": stage, "name": name, "device": 0, "time_us": self.time_us})
        self.time_us += 1


@dataclass(eq=False)
class Block:
    """A stretch of a segment, linked to those beside it."""
    pool: Pool
    address: int
    size: int
    state: str
    requested: int = 0
    stack: Stack | None = None
    before: Block | None = None
    after: Block | None = None

    def is_split(self) -> bool:
        return self.before is not None or self.after is not None

    def onward(self) -> Iterator[Block]:
        block: Block | None = self
        while block:
            yield block
            block = block.after

    def split(self, size: int) -> Block:
        """Keep the first `size` bytes, and return the rest."""
        rest = Block(self.pool, self.address + size, self.size - size, self.state, before=self, after=self.after)
        if self.after:
            self.after.before = rest
        self.size, self.after = size, rest
        return rest

    def absorb(self, following: Block) -> None:
        self.size += following.size
        self.after = following.after
        if self.after:
            self.after.before = self


class Pool:
    """The free blocks of one stream and size class, by size and then address."""

    def __init__(self, stream: int, is_small: bool) -> None:
        self.stream, self.is_small = stream, is_small
        self.page = SMALL_SEGMENT if is_small else SHARED_SEGMENT
        self.free: list[tuple[int, int, Block]] = []

    def add(self, block: Block) -> None:
        insort(self.free, (block.size, block.address, block))

    def remove(self, block: Block) -> None:
        del self.free[bisect_left(self.free, (block.size, block.address))]

    def at_least(self, size: int) -> list[Block]:
        return [block for _, _, block in self.free[bisect_left(self.free, (size,)):]]


def room_to_grow(block: Block) -> int:
    if block.after and block.after.state == UNMAPPED:
        return block.size + block.after.size
    return block.size


def segment_size(size: int) -> int:
    if size <= LARGEST_SMALL_BLOCK:
        return SMALL_SEGMENT
    if size < SMALLEST_WITH_OWN_SEGMENT:
        return SHARED_SEGMENT
    return round_up(size, 2 * MIB)


class Allocator:
    """`capacity` is what the device has for segments, beside its context."""

    def __init__(self, process: Process, device: int = 0, capacity: int = 80 * GIB) -> None:
        self.process, self.settings, self.device, self.capacity = process, process.settings, device, capacity
        self.pools: dict[tuple[int, bool], Pool] = {}
        self.heads: dict[int, Block] = {}  # the first block of each segment, by address
        self.pending: list[Block] = []
        self.history: list[Record] = []
        self.allocated = 0
        self.reserved = 0

    # What a program calls

    def allocate(self, requested: int, stack: Stack | None = None, stream: int = 0) -> Block:
        size = self.settings.block_size(requested)
        is_small = size <= LARGEST_SMALL_BLOCK
        if (stream, is_small) not in self.pools:
            self.pools[stream, is_small] = Pool(stream, is_small)
        pool = self.pools[stream, is_small]
        block = self.best_fit(pool, size) or self.grow(pool, size, stack)
        if not block and self.release_oversize(pool, size, stack):
            block = self.grow(pool, size, stack)
        if not block:
            self.empty_cache(stack)
            block = self.grow(pool, size, stack)
        if not block:
            self.record("oom", self.capacity - self.reserved, size, stream, stack)
            raise OutOfMemory

        pool.remove(block)
        if self.should_split(block, size):
            pool.add(block.split(size))
        block.state, block.requested = ALLOCATED, requested
        block.stack = stack if self.process.is_recording else None
        self.allocated += block.size
        self.record("alloc", block.address, requested, stream, stack)
        return block

    def free(self, block: Block, stack: Stack | None = None, is_used_elsewhere: bool = False) -> None:
        """A block that another stream uses stays pending until `synchronize`."""
        block.state = PENDING
        self.allocated -= block.size
        self.record_free("free_requested", block, stack)
        if is_used_elsewhere:
            self.pending.append(block)
        else:
            self.complete_free(block, stack)

    def synchronize(self, stack: Stack | None = None) -> None:
        while self.pending:
            self.complete_free(self.pending.pop(0), stack)

    def empty_cache(self, stack: Stack | None = None) -> None:
        self.synchronize(stack)
        for block in self.free_blocks():
            if self.settings.expandable:
                self.unmap(block, stack)
            elif not block.is_split():
                self.release(block, stack)

    # Counters

    def free_blocks(self) -> list[Block]:
        return [block for pool in self.pools.values() for _, _, block in pool.free]

    def largest_free(self) -> int:
        return max((block.size for block in self.free_blocks()), default=0)

    def inactive_split(self) -> int:
        if self.settings.expandable:
            return 0
        return sum(block.size for block in self.free_blocks() if block.is_split())

    # Blocks

    def best_fit(self, pool: Pool, size: int) -> Block | None:
        candidates = pool.at_least(size)
        if not candidates:
            return None
        block = candidates[0]
        if self.settings.expandable:
            # One that can grow counts with its room, so it is used last.
            for following in candidates[1:]:
                if room_to_grow(following) >= room_to_grow(block):
                    break
                block = following
        if self.settings.is_oversize(size):
            return block if block.size < size + SHARED_SEGMENT else None
        return None if self.settings.is_oversize(block.size) else block

    def should_split(self, block: Block, size: int) -> bool:
        remainder = block.size - size
        if block.pool.is_small or self.settings.expandable:
            return remainder >= SMALLEST_BLOCK
        return remainder > LARGEST_SMALL_BLOCK and not self.settings.is_oversize(size)

    def merge(self, block: Block, state: str) -> Block:
        """Make a block that is in no pool free or unmapped, as one with its like on either side."""
        block.state = state
        before, after = block.before, block.after
        if after and after.state == state:
            if state == FREE:
                block.pool.remove(after)
            block.absorb(after)
        if before and before.state == state:
            if state == FREE:
                block.pool.remove(before)
            before.absorb(block)
            block = before
        if state == FREE:
            block.pool.add(block)
        return block

    def complete_free(self, block: Block, stack: Stack | None) -> None:
        self.merge(block, FREE)
        self.record_free("free_completed", block, stack)
        block.stack = None

    # Segments

    def add_head(self, pool: Pool, size: int, state: str) -> Block:
        """The driver hands out the lowest addresses that are free, so segments touch and addresses come again."""
        address = 0x7F0000000000 + (self.device << 38)
        for start in sorted(self.heads):
            if start - address >= size:
                break
            address = start + sum(block.size for block in self.heads[start].onward())
            if self.settings.expandable:
                address += SHARED_SEGMENT
        self.heads[address] = Block(pool, address, size, state)
        return self.heads[address]

    def grow(self, pool: Pool, size: int, stack: Stack | None) -> Block | None:
        if self.settings.expandable:
            return self.expand(pool, size, stack)
        size = segment_size(size)
        if self.reserved + size > self.capacity:
            return None
        block = self.add_head(pool, size, FREE)
        pool.add(block)
        self.reserved += size
        self.record("segment_alloc", block.address, size, pool.stream, stack)
        return block

    def release(self, block: Block, stack: Stack | None) -> None:
        block.pool.remove(block)
        del self.heads[block.address]
        self.reserved -= block.size
        self.record("segment_free", block.address, block.size, block.pool.stream, stack)

    def release_oversize(self, pool: Pool, size: int, stack: Stack | None) -> bool:
        """Give back just enough of the blocks that are too large to split. Return whether there were enough."""
        if self.settings.max_split_size is None or self.settings.expandable:
            return False
        wanted = max(size, self.settings.max_split_size)
        oversize = [block for block in pool.at_least(self.settings.max_split_size) if not block.is_split()]
        large_enough = [block for block in oversize if block.size >= wanted]
        for block in large_enough[:1] or oversize[::-1]:
            self.release(block, stack)
            wanted -= block.size
            if wanted <= 0:
                return True
        return False

    # Expandable segments

    def find_room(self, pool: Pool, size: int) -> Block:
        """The first of a run of free and unmapped blocks that is long enough, and has some unmapped."""
        for head in self.heads.values():
            if head.pool is not pool:
                continue
            run: list[Block] = []
            for block in head.onward():
                run = run + [block] if block.state in (FREE, UNMAPPED) else []
                if sum(part.size for part in run) >= size and any(part.state == UNMAPPED for part in run):
                    return run[0]
        return self.add_head(pool, round_up(max(self.capacity * 9 // 8, size), pool.page), UNMAPPED)

    def expand(self, pool: Pool, size: int, stack: Stack | None) -> Block | None:
        block: Block | None = self.find_room(pool, size)
        if block and block.state == UNMAPPED:
            block = self.map(block, size, stack)
        while block and block.after and block.size < size:
            block = self.map(block.after, size - block.size, stack)
        return block

    def map(self, block: Block, size: int, stack: Stack | None) -> Block | None:
        address, size = block.address, min(round_up(size, block.pool.page), block.size)
        if self.reserved + size > self.capacity:
            return None
        if size < block.size:
            block.split(size)
        block = self.merge(block, FREE)
        self.reserved += size
        self.record("segment_map", address, size, block.pool.stream, stack)
        return block

    def unmap(self, block: Block, stack: Stack | None) -> None:
        """Give back the whole pages of a free block."""
        pool = block.pool
        origin = max(address for address in self.heads if address <= block.address)
        start = origin + round_up(block.address - origin, pool.page)
        size = (block.address + block.size - start) // pool.page * pool.page
        if size <= 0:
            return
        pool.remove(block)
        if start > block.address:
            kept, block = block, block.split(start - block.address)
            pool.add(kept)
        if size < block.size:
            pool.add(block.split(size))
        self.merge(block, UNMAPPED)
        self.reserved -= size
        self.record("segment_unmap", start, size, pool.stream, stack)

    # The snapshot

    def record(self, action: str, address: int, size: int, stream: int, stack: Stack | None) -> None:
        """The counters and the blocks already show the action."""
        if not self.process.is_recording:
            return
        entry: Record = {"action": action, "device_free" if action == "oom" else "addr": address, "size": size,
                         "stream": stream, "time_us": self.process.time_us}
        if stack is not None and self.process.context != "state":
            entry["frames"] = stack
        self.history.append(entry)

    def record_free(self, action: str, block: Block, stack: Stack | None) -> None:
        """Unless the context is "all", no stack is gathered at a free, and the block's own stands in."""
        shown = stack if self.process.context == "all" else block.stack
        self.record(action, block.address, block.requested, block.pool.stream, shown)

    def dump_segment(self, blocks: list[Block]) -> Record:
        pool = blocks[0].pool
        active = [block for block in blocks if block.state != FREE]
        kind: list[tuple[str, Any]] = [("segment_type", "small" if pool.is_small else "large"),
                                       ("segment_pool_id", (0, 0))]
        return {
            "device": self.device,
            "address": blocks[0].address,
            "total_size": sum(block.size for block in blocks),
            "allocated_size": sum(block.size for block in active if block.state == ALLOCATED),
            "active_size": sum(block.size for block in active),
            "requested_size": sum(block.requested for block in active),
            "stream": pool.stream,
            **dict(reversed(kind) if self.settings.npu else kind),
            "is_expandable": self.settings.expandable,
            "frames": [],
            "blocks": [{"address": block.address, "size": block.size, "requested_size": block.requested,
                        "state": block.state, "frames": block.stack or []} for block in blocks],
        }

    def dump_segments(self) -> Iterator[Record]:
        """Each mapped range of an expandable segment is shown as a segment."""
        for address in sorted(self.heads):
            ranges: list[list[Block]] = [[]]
            for block in self.heads[address].onward():
                if block.state == UNMAPPED:
                    ranges.append([])
                else:
                    ranges[-1].append(block)
            yield from (self.dump_segment(blocks) for blocks in ranges if blocks)


def snapshot(allocators: Sequence[Allocator]) -> Record:
    """The allocators are those of one process. The result shares their entries."""
    process = allocators[0].process
    histories = {allocator.device: allocator.history for allocator in allocators}
    return {
        "segments": [segment for allocator in allocators for segment in allocator.dump_segments()],
        "device_traces": [list(histories.get(device, [])) for device in range(max(histories) + 1)],
        "allocator_settings": process.settings.dump(),
        "external_annotations": list(process.annotations),
    }
