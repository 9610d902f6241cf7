/* What a device held before its history, and which histories do not lead to their segments. */
#include "unit/suite.h"

#include "memory/summary.h"
#include "unit/formats/snapshot/pickled.h"

static void assert_older_block(const struct trace *trace, uint64_t address, int64_t size, bool is_pending)
{
    ARRAY_EACH (block, trace->older.blocks) {
        if (block->address != address)
            continue;
        assert_int_equal(block->size, size);
        assert_int_equal(block->is_pending, is_pending);
        return;
    }
    fail_msg("no older block lies at the address");
}

static void assert_contradicts(const char *literal)
{
    struct trace trace;
    pickled_load(literal, &trace);
    assert_false(trace_is_complete(&trace));
    pickled_assert_holds(trace.damage.warnings.items[0].cause, "cuda:0 does not lead to its segments");
    trace_free(&trace);
}

static void older_blocks_are_those_that_the_history_did_not_allocate(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT(0, 4K, USED(1K) USED(1K) GAP(2K)), FREE(1K, 100) ENTRY(alloc, 1K, 1K)),
                 &trace);
    assert_true(trace_is_complete(&trace));
    assert_int_equal(trace.older.blocks.count, 2);
    assert_older_block(&trace, 0, KIB, false);
    assert_older_block(&trace, KIB, 512, false);
    assert_int_equal(device_baseline(&trace.devices.items[0]), 1536);
    trace_free(&trace);
}

static void an_older_block_that_is_freed_gets_its_size_from_its_neighbours(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT(0, 20M, GAP(20M)), FREE(3M, 16M) FREE(0, 2M)), &trace);
    assert_older_block(&trace, 0, 3 * MIB, false);
    assert_older_block(&trace, 3 * MIB, 17 * MIB, false);
    trace_free(&trace);
}

static void a_free_that_was_requested_before_the_history_leaves_a_pending_block(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT(0, 4K, GAP(4K)), ENTRY(free_completed, 0, 1K) FREE(1K, 2K)), &trace);
    assert_true(trace_is_complete(&trace));
    assert_older_block(&trace, 0, KIB, true);
    assert_int_equal(device_baseline(&trace.devices.items[0]), 2 * KIB);
    trace_free(&trace);
}

static void one_free_without_its_request_leaves_other_blocks_pending(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT(0, 4K, GAP(4K)), ENTRY(free_completed, 0, 1K) FREE(1K, 1K)
                                                       ENTRY(alloc, 2K, 1K) ENTRY(free_completed, 2K, 1K)),
                 &trace);
    assert_older_block(&trace, 0, KIB, true);
    trace_free(&trace);
}

static void segments_and_mappings_are_undone(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT(0, 2M, GAP(2M)) EXPANDABLE(10M, 6M, GAP(6M)),
                          ENTRY(segment_free, 4M, 2M) ENTRY(segment_alloc, 0, 2M)
                              ENTRY(segment_unmap, 16M, 2M) ENTRY(segment_map, 10M, 4M)),
                 &trace);
    assert_true(trace_is_complete(&trace));
    assert_int_equal(trace.older.segments.count, 2);
    assert_int_equal(trace.older.segments.items[0].segment.start, 4 * MIB);
    assert_int_equal(trace.older.segments.items[1].segment.start, 14 * MIB);
    assert_int_equal(trace.older.segments.items[1].segment.end, 18 * MIB);
    trace_free(&trace);
}

static void a_block_that_is_freed_twice_was_there_once(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT(0, 4K, GAP(4K)), FREE(0, 1K) ENTRY(free_completed, 0, 1K)), &trace);
    assert_false(trace_is_complete(&trace));
    assert_int_equal(trace.older.blocks.count, 1);
    trace_free(&trace);
}

static void entries_that_contradict_the_dump_make_it_incomplete(void **state)
{
    assert_contradicts(SNAPSHOT(SEGMENT(0, 1K, GAP(1K)), ENTRY(alloc, 0, 1K)));
    assert_contradicts(SNAPSHOT(SEGMENT(0, 1K, USED(1K)), ENTRY(alloc, 0, 1000)));
    assert_contradicts(SNAPSHOT(SEGMENT(0, 1K, USED(1K)), ENTRY(alloc, 0, 1K) ENTRY(alloc, 0, 1K)));
    assert_contradicts(SNAPSHOT(SEGMENT(0, 1K, USED(1K)), FREE(0, 1K)));
    assert_contradicts(SNAPSHOT(SEGMENT(0, 2K, GAP(2K)), FREE(0, 1K) ENTRY(free_requested, 1K, 1K)));
    assert_contradicts(SNAPSHOT(SEGMENT(0, 1K, GAP(1K)), ENTRY(segment_alloc, 2M, 1K)));
    assert_contradicts(SNAPSHOT(SEGMENT(0, 1K, GAP(1K)), ENTRY(segment_free, 0, 1K)));
}

static void segments_that_overlap_or_differ_from_their_blocks_make_it_incomplete(void **state)
{
    assert_contradicts(SNAPSHOT(SEGMENT(0, 2K, GAP(2K)) SEGMENT(1K, 2K, GAP(2K)), ""));
    assert_contradicts(SNAPSHOT(SEGMENT(0, 2K, USED(1K)), ""));
    assert_contradicts(SNAPSHOT(SEGMENT(0, 2K, USED(3K)), ""));
}

static void a_block_after_the_end_of_its_segment_makes_it_incomplete(void **state)
{
    assert_contradicts(SNAPSHOT(SEGMENT(0, 2K, USED(2K) USED(1K)), ""));
}

static void a_history_of_a_device_without_segments_is_incomplete_and_reserves_nothing(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT_WITH("device:128", 0, 1K, USED(1K)), ENTRY(alloc, 0, 1K)), &trace);
    assert_false(trace_is_complete(&trace));
    struct summary summary;
    summary_measure(&trace, WINDOW_WHOLE, "cuda:0", &summary);
    assert_int_equal(summary.devices.items[0].peak, KIB);
    assert_int_equal(summary.devices.items[0].peak_reserved, UNKNOWN);
    assert_int_equal(summary.devices.items[0].end_reserved, 0);
    summary_free(&summary);
    trace_free(&trace);
}

static void assert_reason(const char *literal, const char *reason)
{
    struct trace trace;
    pickled_load(literal, &trace);
    pickled_assert_holds(trace.damage.warnings.items[0].cause, reason);
    trace_free(&trace);
}

static void the_reason_for_a_mismatch_is_never_two_equal_figures(void **state)
{
    assert_reason(SNAPSHOT(SEGMENT(0, 4K, USED(1K) GAP(3K)), ENTRY(alloc, 1K, 1K)),
                  "it ends at 2.00 KiB, and they hold 1.00 KiB");
    assert_reason(SNAPSHOT(SEGMENT(0, 902M, USED(900M) GAP(2M)), ENTRY(alloc, 900M, 512)),
                  "it ends 512 B away from what they hold");
    assert_reason(SNAPSHOT(SEGMENT(0, 4K, USED(1K) GAP(3K)), ENTRY(segment_alloc, 1M, 4K)),
                  "they contradict each other in 1 place");
}

UNIT_SUITE(rewind)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(older_blocks_are_those_that_the_history_did_not_allocate),
        cmocka_unit_test(an_older_block_that_is_freed_gets_its_size_from_its_neighbours),
        cmocka_unit_test(a_free_that_was_requested_before_the_history_leaves_a_pending_block),
        cmocka_unit_test(one_free_without_its_request_leaves_other_blocks_pending),
        cmocka_unit_test(segments_and_mappings_are_undone),
        cmocka_unit_test(a_block_that_is_freed_twice_was_there_once),
        cmocka_unit_test(entries_that_contradict_the_dump_make_it_incomplete),
        cmocka_unit_test(segments_that_overlap_or_differ_from_their_blocks_make_it_incomplete),
        cmocka_unit_test(a_block_after_the_end_of_its_segment_makes_it_incomplete),
        cmocka_unit_test(a_history_of_a_device_without_segments_is_incomplete_and_reserves_nothing),
        cmocka_unit_test(the_reason_for_a_mismatch_is_never_two_equal_figures),
    };
    return cmocka_run_group_tests_name("rewind", tests, NULL, NULL);
}
