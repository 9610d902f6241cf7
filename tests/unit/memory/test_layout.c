/* Where segments, blocks and gaps lie in small snapshots. */
#include "unit/suite.h"

#include "memory/explain.h"
#include "unit/formats/snapshot/pickled.h"

#include <inttypes.h>

static struct run_explanation explain(const char *literal, enum moment_kind kind, bool lists_pieces)
{
    struct trace trace;
    pickled_load(literal, &trace);
    struct summary summary;
    summary_measure(&trace, WINDOW_WHOLE, NULL, &summary);
    struct explain_request request = {.at.kind = kind, .by = BY_DEFAULT, .list_pieces = lists_pieces};
    struct run_explanation result = {0};
    finding_list findings = {0};
    struct error error;
    assert_true(explain_run(&trace, WINDOW_WHOLE, &summary, &request, &result, &findings, &error));
    findings_free(&findings);
    summary_free(&summary);
    trace_free(&trace);
    return result;
}

/* Each piece has its KiB, and each segment its brackets. */
static void assert_pieces(const char *literal, enum moment_kind kind, const char *expected)
{
    static const char *const kinds[] = {
        [PIECE_FREE] = "free", [PIECE_PENDING] = "pending", [PIECE_OLDER] = "older"};
    struct run_explanation result = explain(literal, kind, true);
    const struct heap_layout *layout = &result.devices[0].layout;
    struct buffer text = {0};
    ARRAY_EACH (segment, layout->segments) {
        for (size_t i = 0; i < segment->piece_count; i++) {
            const struct piece *piece = &layout->pieces.items[segment->first_piece + i];
            const char *name = piece->kind == PIECE_OF_ROLE ? roles_name(piece->role) : kinds[piece->kind];
            buffer_printf(&text, "%s%" PRId64 " %s", i == 0 ? "[" : ", ", piece->size / KIB, name);
        }
        buffer_add(&text, "]");
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    run_explanation_free(&result);
}

#define MIXED_DUMP                                                                                           \
    SNAPSHOT(SEGMENT(0, 8K, GAP(1K) USED(2K) PENDING(1K) GAP(4K)) SEGMENT(8K, 9K, GAP(9K))                   \
                 EXPANDABLE(1M, 7K, OWNED(1K, IN_OPTIMIZER) GAP(6K)),                                        \
             "")

static void pieces_fill_their_segments_and_the_largest_segment_comes_first(void **state)
{
    assert_pieces(MIXED_DUMP, AT_PEAK,
                  "[9 free][1 free, 2 older, 1 pending, 4 free][1 optimizer state, 6 free]");
}

static void split_gaps_leave_out_empty_and_expandable_segments(void **state)
{
    struct run_explanation result = explain(MIXED_DUMP, AT_PEAK, false);
    const struct heap_layout *layout = &result.devices[0].layout;
    assert_int_equal(layout->reserved, 24 * KIB);
    assert_int_equal(layout->free, 20 * KIB);
    assert_int_equal(layout->gap_count, 4);
    assert_int_equal(layout->largest_free, 9 * KIB);
    assert_int_equal(layout->inactive_split, 5 * KIB);
    assert_int_equal(layout->pending, KIB);
    assert_int_equal(layout->pieces.count, 0);
    run_explanation_free(&result);
}

static void the_layout_is_that_of_the_moment_even_within_one_microsecond(void **state)
{
    const char *literal = SNAPSHOT(SEGMENT(0, 8K, GAP(8K)),
                                   ENTRY_AT(1, alloc, 0, 2K, "") ENTRY_AT(1, free_requested, 0, 2K, "")
                                       ENTRY_AT(1, oom, 0, 9K, "") ENTRY_AT(1, free_completed, 0, 2K, "")
                                           ENTRY_AT(1, segment_free, 1M, 4K, ""));
    assert_pieces(literal, AT_PEAK, "[2 forward temporaries, 6 free][4 free]");
    assert_pieces(literal, AT_FAILURE, "[2 pending, 6 free][4 free]");
    assert_pieces(literal, AT_END, "[8 free]");
}

static void unmapping_splits_an_expandable_segment(void **state)
{
    assert_pieces(SNAPSHOT(EXPANDABLE(0, 2K, GAP(2K)) EXPANDABLE(3K, 5K, GAP(5K)),
                           ENTRY(segment_map, 4K, 4K) ENTRY(segment_unmap, 2K, 1K)),
                  AT_END, "[5 free][2 free]");
}

static void another_devices_blocks_and_segments_are_left_out(void **state)
{
    assert_pieces(SNAPSHOT(SEGMENT(0, 4K, GAP(4K)) SEGMENT_WITH("device:1", 0, 8K, USED(1K) USED(7K)),
                           "] [" ENTRY(alloc, 0, 1K)),
                  AT_END, "[4 free]");
}

static void blocks_that_overlap_or_stick_out_are_cut(void **state)
{
    assert_pieces(SNAPSHOT(SEGMENT(0, 4K, GAP(4K)), ENTRY(alloc, 0, 2K) ENTRY(alloc, 1K, 1K)
                                                        ENTRY(alloc, 3K, 5K) ENTRY(alloc, 1M, 1K)),
                  AT_END, "[2 persistent, 1 free, 1 persistent]");
}

static void a_failure_is_fragmentation_if_gaps_and_free_memory_would_cover_it(void **state)
{
    struct heap_layout layout = {.is_known = true, .free = 3 * MIB};
    struct record failure = {.kind = RECORD_FAILURE, .memory = {.bytes = 4 * MIB, .device_free = MIB}};
    bool is_fragmented = false;
    assert_true(layout_judge_failure(&layout, &failure, &is_fragmented));
    assert_true(is_fragmented);
    failure.memory.bytes++;
    assert_true(layout_judge_failure(&layout, &failure, &is_fragmented));
    assert_false(is_fragmented);
}

static void there_is_no_verdict_without_a_layout_a_failure_and_the_free_memory(void **state)
{
    struct heap_layout layout = {.is_known = true};
    struct record failure = {.kind = RECORD_FAILURE};
    bool is_fragmented;
    assert_false(layout_judge_failure(&(struct heap_layout){0}, &failure, &is_fragmented));
    assert_false(layout_judge_failure(&layout, &(struct record){.kind = RECORD_MEMORY}, &is_fragmented));
    failure.memory.device_free = UNKNOWN;
    assert_false(layout_judge_failure(&layout, &failure, &is_fragmented));
}

UNIT_SUITE(layout)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_fill_their_segments_and_the_largest_segment_comes_first),
        cmocka_unit_test(split_gaps_leave_out_empty_and_expandable_segments),
        cmocka_unit_test(the_layout_is_that_of_the_moment_even_within_one_microsecond),
        cmocka_unit_test(unmapping_splits_an_expandable_segment),
        cmocka_unit_test(another_devices_blocks_and_segments_are_left_out),
        cmocka_unit_test(blocks_that_overlap_or_stick_out_are_cut),
        cmocka_unit_test(a_failure_is_fragmentation_if_gaps_and_free_memory_would_cover_it),
        cmocka_unit_test(there_is_no_verdict_without_a_layout_a_failure_and_the_free_memory),
    };
    return cmocka_run_group_tests_name("layout", tests, NULL, NULL);
}
