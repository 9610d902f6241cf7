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

/* The pools of segments and of requests, as the file gives them */

#define IN_POOL(stream, id) "device:0 stream:" #stream " segment_pool_id:[0 " #id "]"
#define STEP(action, address, size, members)                                                                 \
    "{action:" #action " addr:" #address " size:" #size " " members "}"
#define REFUSAL(size, members) "{action:oom device_free:0 size:" #size " " members "}"
#define TWO_GAPS GAP(40M) USED(20M) GAP(40M)

static struct failure_verdict verdict_of(const char *literal)
{
    struct run_explanation result = explain(literal, AT_FAILURE, false);
    struct failure_verdict verdict = result.devices[0].layout.failure;
    run_explanation_free(&result);
    return verdict;
}

static void a_segment_has_the_dumps_pool_though_its_entry_names_none(void **state)
{
    struct failure_verdict verdict = verdict_of(SNAPSHOT(SEGMENT_WITH(IN_POOL(0, 3), 0, 100M, TWO_GAPS),
                                                         ENTRY(segment_alloc, 0, 100M) REFUSAL(60M, "")));
    assert_int_equal(verdict.cause, FAILURE_OTHER_POOLS);
    assert_int_equal(verdict.barred.pool.id.second, 3);
    assert_int_equal(verdict.barred.free, 80 * MIB);
}

static void a_segment_that_is_gone_at_the_dump_has_its_entrys_pool(void **state)
{
    struct failure_verdict verdict = verdict_of(SNAPSHOT(
        SEGMENT(200M, 2M, USED(2M)), REFUSAL(60M, "") STEP(segment_free, 0, 100M, "stream:7 pool_id:[4 0]")));
    assert_int_equal(verdict.cause, FAILURE_OTHER_POOLS);
    assert_int_equal(verdict.barred.pool.id.first, 4);
    assert_int_equal(verdict.barred.pool.stream, 7);
}

static void pages_that_are_gone_at_the_dump_have_their_neighbours_pool(void **state)
{
    struct failure_verdict verdict =
        verdict_of(SNAPSHOT(SEGMENT_WITH(IN_POOL(0, 3) " is_expandable:1", 80M, 20M, USED(20M)),
                            ENTRY(segment_map, 0, 40M) ENTRY(segment_map, 40M, 40M) REFUSAL(60M, "")
                                ENTRY(segment_unmap, 0, 80M)));
    assert_int_equal(verdict.cause, FAILURE_OTHER_POOLS);
    assert_int_equal(verdict.barred.pool.id.second, 3);
    assert_int_equal(verdict.barred.free, 80 * MIB);
}

#define AFTER_AN_ALLOCATION_IN_POOL_3(stream, members)                                                       \
    SNAPSHOT(SEGMENT_WITH(IN_POOL(stream, 3), 0, 100M, TWO_GAPS),                                            \
             STEP(alloc, 40M, 20M, "stream:" #stream) REFUSAL(60M, "stream:" #stream " " members))

static void a_request_is_in_its_entrys_pool_or_else_follows_a_capture(void **state)
{
    assert_int_equal(verdict_of(AFTER_AN_ALLOCATION_IN_POOL_3(0, "pool_id:[0 3]")).pool.id.second, 3);
    assert_int_equal(verdict_of(AFTER_AN_ALLOCATION_IN_POOL_3(7, "pool_id:[0 0]")).pool.id.second, 0);
    assert_int_equal(verdict_of(AFTER_AN_ALLOCATION_IN_POOL_3(7, "")).pool.id.second, 3);
    assert_int_equal(verdict_of(AFTER_AN_ALLOCATION_IN_POOL_3(0, "")).pool.id.second, 0);
}

static void each_devices_request_has_its_own_stream(void **state)
{
    struct run_explanation result =
        explain(SNAPSHOT(SEGMENT(0, 2M, USED(2M)) SEGMENT_WITH("device:1", 0, 2M, USED(2M)),
                         REFUSAL(4M, "stream:5") REFUSAL(4M, "stream:6") "] [" REFUSAL(4M, "stream:7")),
                AT_FAILURE, false);
    assert_int_equal(result.devices[0].layout.failure.pool.stream, 5);
    assert_int_equal(result.devices[1].layout.failure.pool.stream, 7);
    run_explanation_free(&result);
}

static void there_is_no_verdict_without_the_devices_free_memory(void **state)
{
    assert_int_equal(verdict_of(SNAPSHOT(SEGMENT(0, 2M, USED(2M)), REFUSAL(4M, ""))).cause, FAILURE_TOO_MUCH);
    assert_int_equal(verdict_of(SNAPSHOT(SEGMENT(0, 2M, USED(2M)), "{action:oom size:4M}")).cause,
                     FAILURE_UNJUDGED);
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
        cmocka_unit_test(a_segment_has_the_dumps_pool_though_its_entry_names_none),
        cmocka_unit_test(a_segment_that_is_gone_at_the_dump_has_its_entrys_pool),
        cmocka_unit_test(pages_that_are_gone_at_the_dump_have_their_neighbours_pool),
        cmocka_unit_test(a_request_is_in_its_entrys_pool_or_else_follows_a_capture),
        cmocka_unit_test(each_devices_request_has_its_own_stream),
        cmocka_unit_test(there_is_no_verdict_without_the_devices_free_memory),
    };
    return cmocka_run_group_tests_name("layout", tests, NULL, NULL);
}
