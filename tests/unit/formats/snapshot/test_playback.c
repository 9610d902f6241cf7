/* The totals, the times and the warnings that a history gives. */
#include "unit/suite.h"

#include "model/builder.h"
#include "model/levels.h"
#include "unit/formats/snapshot/pickled.h"

#include <inttypes.h>

/* A word for each record, with the KiB that are allocated and reserved after it. */
static void assert_records(const char *literal, const char *expected)
{
    static const char *const kinds[] = {
        [RECORD_MEMORY] = "block",    [RECORD_FAILURE] = "oom", [RECORD_LEVEL] = "start",
        [RECORD_SEGMENT] = "segment", [RECORD_MAPPING] = "map", [RECORD_RELEASE] = "release",
    };
    struct trace trace;
    pickled_load(literal, &trace);
    assert_true(trace_is_complete(&trace));
    struct buffer text = {0};
    struct levels levels;
    levels_open(&levels, &trace);
    for (struct change change; levels_step(&levels, LATEST_TIME, &change);)
        buffer_printf(&text, "%s%s %" PRId64 "/%" PRId64, text.length > 0 ? ", " : "",
                      kinds[change.event.kind], change.event.memory.total / KIB,
                      change.event.memory.reserved / KIB);
    levels_close(&levels);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    trace_free(&trace);
}

static void assert_allocated_at(struct trace *trace, const int64_t *times, size_t count)
{
    size_t seen = 0;
    struct cursor *cursor = trace_open_memory_events(trace);
    for (const struct record *record; (record = cursor_next(cursor));) {
        if (record->kind != RECORD_MEMORY)
            continue;
        if (seen < count)
            assert_int_equal(record->time, times[seen]);
        seen++;
    }
    cursor_close(cursor);
    assert_int_equal(seen, count);
}

static void assert_warns(const char *literal, const char *words)
{
    struct trace trace;
    pickled_load(literal, &trace);
    assert_true(trace_is_complete(&trace));
    assert_int_equal(trace.damage.warnings.count, 1);
    pickled_assert_holds(trace.damage.warnings.items[0].cause, words);
    trace_free(&trace);
}

static void the_level_moves_by_whole_blocks_and_falls_when_a_free_is_requested(void **state)
{
    assert_records(
        SNAPSHOT(SEGMENT(0, 4M, GAP(4M)), ENTRY(segment_alloc, 0, 4M) ENTRY(alloc, 0, 3M) FREE(0, 3M)),
        "start 0/0, segment 0/4096, block 4096/4096, block 0/4096, release 0/4096");
}

static void a_pending_block_still_bounds_the_gap_before_it(void **state)
{
    assert_records(SNAPSHOT(SEGMENT(0, 8M, GAP(3M) PENDING(5M)),
                            ENTRY(free_requested, 3M, 5M) ENTRY(alloc, 0, 2M) FREE(0, 2M)),
                   "start 5120/8192, block 0/8192, block 3072/8192, block 0/8192, release 0/8192");
}

static void a_block_that_is_pending_at_the_dump_is_never_released(void **state)
{
    assert_records(
        SNAPSHOT(SEGMENT(0, 4K, PENDING(1K) GAP(3K)), ENTRY(alloc, 0, 1K) ENTRY(free_requested, 0, 1K)),
        "start 0/4, block 1/4, block 0/4");
}

static void either_half_of_a_free_stands_for_both_if_the_other_is_skipped(void **state)
{
    const char *expected = "start 0/4, block 1/4, block 0/4, release 0/4";
    assert_records(SNAPSHOT(SEGMENT(0, 4K, GAP(4K)), ENTRY(alloc, 0, 1K) ENTRY(free_requested, 0, 1K)),
                   expected);
    assert_records(SNAPSHOT(SEGMENT(0, 4K, GAP(4K)), ENTRY(alloc, 0, 1K) ENTRY(free_completed, 0, 1K)),
                   expected);
}

static void mappings_change_what_is_reserved_and_a_failure_nothing(void **state)
{
    assert_records(SNAPSHOT(EXPANDABLE(0, 4M, USED(3M) GAP(1M)),
                            ENTRY(segment_map, 2M, 4M) ENTRY(alloc, 0, 3M)
                                ENTRY(segment_unmap, 4M,
                                      2M) "{action:oom size:8M device_free:0}" ENTRY(snapshot, 0, 3M)),
                   "start 0/2048, map 0/6144, block 3072/6144, map 3072/4096, oom 3072/4096");
}

static void padding_that_the_dump_shows_applies_to_freed_blocks_too(void **state)
{
    assert_records(SNAPSHOT(SEGMENT(0, 4K, BLOCK(active_allocated, 1K, 512, "") GAP(3K)),
                            ENTRY(alloc, 1K, 1536) FREE(1K, 1536)),
                   "start 1/4, block 3/4, block 1/4, release 1/4");
}

static void a_surviving_block_has_its_true_size_whatever_the_rules_say(void **state)
{
    const char *literal =
        SNAPSHOT(SEGMENT(0, 4K, BLOCK(active_allocated, 4K, 1, "")), ENTRY_AT(1, alloc, 0, 1, IN_FORWARD));
    assert_records(literal, "start 0/4, block 4/4");
    assert_warns(literal, "do not follow PyTorch's rules");
}

static void a_large_block_outside_all_segments_is_warned_of(void **state)
{
    assert_warns(SNAPSHOT(SEGMENT(0, 4K, GAP(4K)), ENTRY_AT(1, alloc, 8M, 2M, IN_FORWARD)
                                                       ENTRY_AT(2, free_requested, 8M, 2M, IN_FORWARD)),
                 "do not follow PyTorch's rules");
}

static void each_device_has_its_own_history_and_segments(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT_WITH("device:2", 0, 1K, USED(1K)) SEGMENT_WITH("device:1", 0, 2K, USED(2K)),
                          "] [" ENTRY(alloc, 0, 2K)),
                 &trace);
    assert_true(trace_is_complete(&trace));
    assert_int_equal(trace.devices.count, 2);
    assert_string_equal(trace.devices.items[0].name, "cuda:1");
    assert_int_equal(device_baseline(&trace.devices.items[0]), 0);
    assert_int_equal(trace.devices.items[0].events, 1);
    assert_string_equal(trace.devices.items[1].name, "cuda:2");
    assert_int_equal(device_baseline(&trace.devices.items[1]), KIB);
    trace_free(&trace);
}

static void histories_of_several_batches_keep_every_event_in_order(void **state)
{
    enum { DEVICES = 2, BLOCKS = BUILDER_BATCH_RECORDS + 1 };
    struct buffer literal = {0};
    buffer_add(&literal, "{segments:[" SEGMENT(0, 4K, GAP(4K)) SEGMENT_WITH("device:1", 0, 4K, GAP(4K)));
    buffer_add(&literal, "] device_traces:[");
    for (int device = 0; device < DEVICES; device++) {
        buffer_add(&literal, "[");
        buffer_repeat(&literal, ENTRY(alloc, 0, 1K) FREE(0, 1K), BLOCKS);
        buffer_add(&literal, "]");
    }
    buffer_add(&literal, "]}");
    struct trace trace;
    pickled_load(buffer_text(&literal), &trace);

    int64_t events[DEVICES] = {0};
    struct cursor *cursor = trace_open_memory_events(&trace);
    for (const struct record *record; (record = cursor_next(cursor));) {
        if (record->kind != RECORD_MEMORY)
            continue;
        assert_int_equal(record->memory.bytes, events[record->device] % 2 == 0 ? KIB : -KIB);
        events[record->device]++;
    }
    cursor_close(cursor);
    assert_int_equal(events[0], 2 * BLOCKS);
    assert_int_equal(events[1], 2 * BLOCKS);
    trace_free(&trace);
    buffer_free(&literal);
}

static void entries_keep_their_order_if_the_clock_is_set_back(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT(0, 3K, USED(1K) USED(1K) USED(1K)),
                          ENTRY_AT(50, alloc, 0, 1K, "") ENTRY_AT(40, alloc, 1K, 1K, "")
                              ENTRY_AT(60, alloc, 2K, 1K, "")),
                 &trace);
    assert_false(trace.has.no_clock);
    assert_allocated_at(&trace, (int64_t[]){50000, 50000, 60000}, 3);
    trace_free(&trace);
}

static void one_entry_without_a_time_leaves_all_without_a_clock(void **state)
{
    struct trace trace;
    pickled_load(SNAPSHOT(SEGMENT(0, 3K, USED(1K) USED(1K) USED(1K)),
                          ENTRY_AT(50, alloc, 0, 1K, "") ENTRY(alloc, 1K, 1K)
                              ENTRY_AT(60, alloc, 2K, 1K, "")),
                 &trace);
    assert_true(trace.has.no_clock);
    assert_allocated_at(&trace, (int64_t[]){0, 1000, 2000}, 3);
    trace_free(&trace);
}

static void missing_stacks_are_warned_of(void **state)
{
    assert_warns(SNAPSHOT(SEGMENT(0, 1K, USED(1K)), ENTRY(alloc, 0, 1K)), "its history has no stacks");
    assert_warns(SNAPSHOT(SEGMENT(0, 1K, GAP(1K)), ENTRY_AT(1, alloc, 0, 1K, IN_FORWARD) FREE(0, 1K)),
                 "its frees have no stacks");
}

UNIT_SUITE(playback)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_level_moves_by_whole_blocks_and_falls_when_a_free_is_requested),
        cmocka_unit_test(a_pending_block_still_bounds_the_gap_before_it),
        cmocka_unit_test(a_block_that_is_pending_at_the_dump_is_never_released),
        cmocka_unit_test(either_half_of_a_free_stands_for_both_if_the_other_is_skipped),
        cmocka_unit_test(mappings_change_what_is_reserved_and_a_failure_nothing),
        cmocka_unit_test(padding_that_the_dump_shows_applies_to_freed_blocks_too),
        cmocka_unit_test(a_surviving_block_has_its_true_size_whatever_the_rules_say),
        cmocka_unit_test(a_large_block_outside_all_segments_is_warned_of),
        cmocka_unit_test(each_device_has_its_own_history_and_segments),
        cmocka_unit_test(histories_of_several_batches_keep_every_event_in_order),
        cmocka_unit_test(entries_keep_their_order_if_the_clock_is_set_back),
        cmocka_unit_test(one_entry_without_a_time_leaves_all_without_a_clock),
        cmocka_unit_test(missing_stacks_are_warned_of),
    };
    return cmocka_run_group_tests_name("playback", tests, NULL, NULL);
}
