#!/usr/bin/env python3
"""The recorder's levels and steps on synthetic events, for what no real program shows. It needs no PyTorch."""

import json
import random
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "src"))
from record import missed_frees, trace_file  # noqa: E402
from record.levels import CPU, Mark, MemoryEvent, ModelStorages, Storage, complete  # noqa: E402


def on_gpu(time, address, size, total):
    return MemoryEvent(time, 1, 6, 0, address, size, total, 1 << 20)


def on_cpu(*changes):
    """Each has a time, an address, a size and PyTorch's total."""
    return [MemoryEvent(time, 1, 0, -1, address, size, total, 0) for time, address, size, total in changes]


def levels_of(events, *marks, live=(), total=None):
    """`live` has the addresses of the blocks that are left at the end, and `total` is PyTorch's then."""
    frees = missed_frees.find(events, list(marks), lambda blocks: missed_frees.Remains(
        {block for block in blocks if block.address in live}, events[-1].total if total is None else total))
    found = complete(events + frees, list(marks))
    return [(event.time, event.address, event.total) for event in found]


def holding(time, *storages):
    return Mark(time, 1, ModelStorages([Storage(*storage) for storage in storages]))


def course(events):
    return [(event.address, event.size, event.total, event.kind) for event in events]


class Levels(unittest.TestCase):
    def test_a_gpus_missed_weights_come_before_the_first_total_that_has_them(self):
        events = [on_gpu(1000, 1 << 30, 512, 512), on_gpu(2000, 1 << 30, -512, 1024), on_gpu(5000, 1 << 30, 512, 3584)]
        found = complete(events, [holding(3000, (0, 4096, 1000, "parameter", 1), (0, 8192, 2048, "buffer", 2))])
        self.assertEqual(course(found), [(1 << 30, 512, 512, ""), (4096, 1024, 1536, "parameter"),
                                         (1 << 30, -512, 1024, ""), (8192, 2048, 3072, "buffer"),
                                         (1 << 30, 512, 3584, "")])
        self.assertEqual([event.time for event in found], [1000, 1999, 2000, 3000, 5000])
        self.assertEqual({event.device_type for event in found}, {6})

    def test_a_missed_weight_comes_after_the_block_that_had_its_address(self):
        events = [on_gpu(1000, 4096, 512, 2560), on_gpu(2000, 4096, -512, 2048), on_gpu(5000, 8192, 512, 3072)]
        found = complete(events, [holding(3000, (0, 4096, 512, "parameter", 1))])
        self.assertEqual([event.kind for event in found], ["", "", "parameter", ""])

    def test_a_tensor_that_is_in_no_total_keeps_no_other_out(self):
        found = complete([on_gpu(5000, 1 << 30, 512, 1024)],
                         [holding(3000, (0, 1 << 20, 4096, "buffer", 1), (0, 4096, 512, "parameter", 2))])
        self.assertEqual(course(found), [(4096, 512, 512, "parameter"), (1 << 30, 512, 1024, "")])

    def test_a_block_with_several_tensors_has_all_their_layers(self):
        found = complete([on_gpu(1000, 4096, 2048, 2048)],
                         [holding(2000, (0, 4096, 512, "gradient", 1), (0, 5120, 512, "gradient", 2))])
        self.assertEqual([(event.kind, event.layers) for event in found], [("gradient", [1, 2])])


class MissedFrees(unittest.TestCase):
    def test_a_collectives_buffer_goes_when_it_ends_unless_it_is_seen_freed_or_holds_weights(self):
        events = on_cpu((10, 64, 8, 8), (11, 128, 8, 16), (12, 192, 8, 24), (70, 128, -8, 8))
        for event in events[:3]:
            event.collective_end = 50
        self.assertEqual(levels_of(events, holding(90, (CPU, 192, 8, "parameter", 1))),
                         [(10, 64, 8), (11, 128, 16), (12, 192, 24), (50, 64, 16), (70, 128, 8)])

    def test_a_fall_of_the_total_frees_a_block_that_is_gone_at_the_end(self):
        events = on_cpu((10, 100, 8, 8), (20, 200, 8, 16), (30, 300, 50, 66), (40, 400, 1, 59))
        self.assertEqual(levels_of(events, live={100, 300, 400})[3:], [(39, 200, 58), (40, 400, 59)])
        self.assertEqual(levels_of(events, live={200, 300, 400})[3:], [(39, 100, 58), (40, 400, 59)])

    def test_what_another_thread_keeps_hides_no_free(self):
        events = on_cpu((10, 100, 8, 8), (20, 200, 1, 509), (30, 300, 1, 502), (40, 400, 1, 503))
        self.assertEqual(levels_of(events, live={200, 300, 400}),
                         [(10, 100, 8), (20, 200, 9), (29, 100, 1), (30, 300, 2), (40, 400, 3)])

    def test_a_thread_that_swaps_its_own_memory_frees_no_block_early(self):
        events = on_cpu((10, 100, 8, 508), (20, 200, 1, 9), (30, 300, 1, 510), (40, 400, 1, 503))
        self.assertEqual(levels_of(events, live={200, 300, 400})[3:], [(39, 100, 2), (40, 400, 3)])

    def test_a_block_that_a_thread_replaces_with_a_smaller_one_goes_whole(self):
        events = on_cpu((10, 100, 8, 8), (20, 200, 1, 5), (30, 200, -1, 4), (40, 900, -4, 0))
        self.assertEqual(levels_of(events), [(10, 100, 8), (19, 100, 0), (20, 200, 1), (30, 200, 0)])

    def test_a_thread_that_frees_its_own_memory_frees_no_block_early(self):
        events = on_cpu((10, 100, 8, 508), (20, 200, 1, 9), (30, 300, 1, 2))
        self.assertEqual(levels_of(events, live={200, 300}), [(10, 100, 8), (20, 200, 9), (29, 100, 1), (30, 300, 2)])

    def test_it_spares_weights_and_blocks_that_are_seen_freed(self):
        events = on_cpu((10, 100, 8, 8), (20, 200, 8, 16), (30, 300, 8, 24), (40, 400, 1, 17), (50, 300, -8, 9))
        self.assertEqual(levels_of(events, holding(60, (CPU, 200, 8, "parameter", 1)), live={200, 400})[3:],
                         [(39, 100, 16), (40, 400, 17), (50, 300, 9)])

    def test_a_block_at_the_address_of_an_earlier_gradient_is_no_models(self):
        for collective_end in 0, 35:
            events = on_cpu((10, 100, 8, 8), (20, 100, -8, 0), (30, 100, 8, 8), (40, 400, 1, 1))
            events[2].collective_end = collective_end
            self.assertEqual(levels_of(events, holding(15, (CPU, 100, 8, "gradient", 1)), live={400})[-1], (40, 400, 1))

    def test_a_block_goes_though_another_thread_puts_weights_at_its_address(self):
        events = on_cpu((10, 100, 8, 8), (20, 400, 1, 5))
        self.assertEqual(levels_of(events, holding(30, (CPU, 100, 4, "parameter", 1)), live={400})[-1], (30, 100, 5))

    def test_a_fall_that_does_not_last_frees_nothing(self):
        events = on_cpu((10, 100, 8, 8), (20, 200, 8, 24), (30, 300, 8, 16), (40, 400, 1, 25))
        self.assertEqual([total for _, _, total in levels_of(events, live={100, 200, 300, 400})], [8, 16, 24, 25])
        events = on_cpu((10, 100, 8, 8), (20, 200, 8, 24), (30, 300, 8, 16), (40, 400, 1, 25), (50, 500, 1, 18))
        self.assertEqual(levels_of(events, live={200, 300, 400, 500})[3:],
                         [(40, 400, 25), (49, 100, 17), (50, 500, 18)])

    def test_what_another_thread_allocates_and_frees_changes_nothing(self):
        events = on_cpu((10, 100, 8, 508), (20, 900, -100, 408), (30, 200, 8, 16))
        self.assertEqual(levels_of(events, live={100, 200}), [(10, 100, 8), (30, 200, 16)])

    def test_a_mapping_shows_no_fall(self):
        events = on_cpu((10, 100, 8, 8), (20, 200, 64, 0), (30, 200, -64, 0))
        self.assertEqual(missed_frees.find(events, [], lambda blocks: missed_frees.Remains(set(), 0)), [])

    def test_a_block_goes_once_and_at_the_latest_when_its_address_is_used_again(self):
        events = on_cpu((10, 100, 8, 8), (20, 200, 8, 16), (30, 100, 4, 12))
        self.assertEqual(levels_of(events, live={100, 200})[2:], [(29, 100, 8), (30, 100, 12)])
        events = on_cpu((10, 100, 8, 8), (20, 200, 8, 16), (30, 100, -4, 8))
        self.assertEqual(levels_of(events, live={200})[2:], [(29, 100, 8)])

    def test_a_leak_does_not_go_in_place_of_an_older_copy_of_the_weights(self):
        events = on_cpu((10, 100, 30, 30), (20, 200, 7, 37), (30, 300, 10, 47), (40, 400, 10, 57), (50, 500, 10, 30))
        self.assertEqual(levels_of(events, live={300, 400, 500})[4:], [(49, 100, 27), (50, 200, 20), (51, 500, 30)])

    def test_the_level_is_never_below_the_true_one(self):
        for seed in range(300):
            chance, live, changes, truths = random.Random(seed), {}, [], []
            own, may_allocate = 0, False
            for time in range(1000, 200_000, 1000):
                # In two runs of three, the other thread also holds memory of its own.
                if seed % 3 and may_allocate and chance.random() < 0.2:
                    own = chance.choice([0, 8, 50, 400])
                    address, size = time * 1000, live.setdefault(time * 1000, 1)
                else:
                    address = 100 * chance.randrange(1, 10 + seed)
                    new_size = chance.choice([1, 8, 50])
                    size = -live.pop(address) if address in live else live.setdefault(address, new_size)
                may_allocate = size > 0 or chance.random() < 0.5
                if may_allocate:
                    changes.append((time, address, size, sum(live.values()) + own))
                    truths.append((time, sum(live.values())))
            levels = {time // 1000 if time % 1000 < 500 else time // 1000 + 1: total
                      for time, _, total in levels_of(on_cpu(*changes), live=live, total=sum(live.values()) + own)}
            self.assertEqual([time for time, truth in truths if levels[time // 1000] < truth], [])


class Steps(unittest.TestCase):
    def test_the_last_step_ends_at_the_last_mark_whatever_length_pytorch_gives_its_optimizer(self):
        for length in 0, 500:
            spans = [("tracepeak.mark#0", 0, 1), ("Optimizer.step#SGD.step", 10, 10), ("tracepeak.mark#1", 18, 1),
                     ("Optimizer.step#SGD.step", 30, length), ("tracepeak.mark#2", 38, 1)]
            text = "".join(json.dumps(dict(name=name, pid=1, tid=1, ts=start, dur=duration)) + ","
                           for name, start, duration in spans)
            steps = trace_file.list_steps(trace_file.read(text.encode(), 0), trace_file.Notes(step_marks=[0, 1, 2]))
            self.assertEqual([(step.start, step.end) for step in steps], [(0, 20_000), (20_000, 39_000)])


if __name__ == "__main__":
    unittest.main()
