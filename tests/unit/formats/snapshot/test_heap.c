#include "unit/suite.h"

#include "formats/snapshot/heap.h"
#include "unit/formats/snapshot/pickled.h"

enum { SEGMENT_SIZE = 40 << 20 };

static const struct rounding plain_rounding;

static struct heap heap_of_one_segment(const struct rounding *rounding, bool is_expandable)
{
    struct heap heap = {.rounding = rounding};
    segments_add(&heap.segments, (struct segment){.end = SEGMENT_SIZE, .is_expandable = is_expandable});
    return heap;
}

static int64_t size_in_segment(const struct heap *heap, uint64_t address, int64_t requested)
{
    bool lacks_segment = true;
    int64_t size = heap_size_for(heap, address, requested, &lacks_segment);
    assert_false(lacks_segment);
    return size;
}

static void blocks_are_found_as_in_a_plain_table(void **state)
{
    enum { SLOTS = 50 };
    int64_t sizes[SLOTS] = {0};
    struct heap heap = {.rounding = &plain_rounding};
    uint64_t seed = 1;
    for (int64_t turn = 1; turn < 2000; turn++) {
        uint64_t slot = random_below(&seed, SLOTS);
        if (sizes[slot] > 0) {
            heap_remove(&heap, heap_find(&heap, slot * 4 * MIB));
            sizes[slot] = 0;
        } else {
            sizes[slot] = turn * KIB;
            heap_put(&heap, slot * 4 * MIB, 0, sizes[slot]);
        }
        for (uint64_t i = 0; i < SLOTS; i++) {
            const struct heap_block *block = heap_find(&heap, i * 4 * MIB);
            assert_int_equal(block ? block->size : 0, sizes[i]);
        }
    }
    heap_free(&heap);
}

static void a_large_block_keeps_at_most_1_mib_of_its_segments_end(void **state)
{
    struct heap heap = heap_of_one_segment(&plain_rounding, false);
    assert_int_equal(size_in_segment(&heap, 0, 39 * MIB), 40 * MIB);
    assert_int_equal(size_in_segment(&heap, 0, 39 * MIB - 512), 39 * MIB - 512);
    assert_int_equal(size_in_segment(&heap, 38 * MIB, MIB + 1), 2 * MIB);
    assert_int_equal(size_in_segment(&heap, 38 * MIB, MIB), MIB);
    heap_free(&heap);
}

static void a_gap_ends_at_the_next_block_until_that_is_removed(void **state)
{
    uint64_t seed = 2;
    for (int turn = 0; turn < 500; turn++) {
        struct heap heap = heap_of_one_segment(&plain_rounding, false);
        uint64_t start = 512 * (uint64_t)random_below(&seed, 9000);
        int64_t size = MIB + 512 * (1 + (int64_t)random_below(&seed, 9000));
        int64_t remainder = 128 * KIB * random_below(&seed, 17);
        uint64_t next = start + (uint64_t)(size + remainder);
        heap_put(&heap, next, 2 * MIB, 0)->is_pending = turn % 2 == 0;
        assert_int_equal(size_in_segment(&heap, start, size - 1), remainder <= MIB ? size + remainder : size);
        heap_remove(&heap, heap_find(&heap, next));
        assert_int_equal(size_in_segment(&heap, start, size - 1), size);
        heap_free(&heap);
    }
}

static void a_request_of_the_max_split_size_takes_its_whole_gap(void **state)
{
    struct rounding rounding = {.max_split_size = 24 * MIB};
    struct heap heap = heap_of_one_segment(&rounding, false);
    assert_int_equal(size_in_segment(&heap, 0, 24 * MIB), 40 * MIB);
    assert_int_equal(size_in_segment(&heap, 0, 23 * MIB), 23 * MIB);
    heap_free(&heap);
}

static void a_request_is_only_rounded_in_an_expandable_segment_or_in_none(void **state)
{
    struct heap heap = heap_of_one_segment(&plain_rounding, true);
    assert_int_equal(size_in_segment(&heap, 0, 39 * MIB + 1), 39 * MIB + 512);
    bool lacks_segment = false;
    assert_int_equal(heap_size_for(&heap, 64 * MIB, 39 * MIB + 1, &lacks_segment), 39 * MIB + 512);
    assert_true(lacks_segment);
    heap_free(&heap);
}

UNIT_SUITE(heap)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_found_as_in_a_plain_table),
        cmocka_unit_test(a_large_block_keeps_at_most_1_mib_of_its_segments_end),
        cmocka_unit_test(a_gap_ends_at_the_next_block_until_that_is_removed),
        cmocka_unit_test(a_request_of_the_max_split_size_takes_its_whole_gap),
        cmocka_unit_test(a_request_is_only_rounded_in_an_expandable_segment_or_in_none),
    };
    return cmocka_run_group_tests_name("heap", tests, NULL, NULL);
}
