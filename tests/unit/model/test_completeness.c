#include "model/completeness.h"
#include "unit/formats/digest.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"
#include "json/tree.h"

#include <inttypes.h>
#include <stdlib.h>

#define BROKEN "{'ph':'X','name':'Prour':990},"
#define REPAIRED "{'ph':'X','name':'a'b','ts':1,'dur':1},"

enum verdict { INCOMPLETE, UNSURE, NOTHING_LOST };

static enum verdict verdict_on(struct trace *trace)
{
    completeness_check(trace);
    bool vouches = false;
    ARRAY_EACH (warning, trace->damage.warnings)
        if (strstr(warning->remedy, "no memory event was lost"))
            vouches = true;
    if (trace_is_complete(trace))
        return vouches ? NOTHING_LOST : UNSURE;
    assert_false(vouches);
    return INCOMPLETE;
}

static enum verdict verdict_on_text(const char *quoted)
{
    struct trace trace = spelled_load(quoted);
    enum verdict verdict = verdict_on(&trace);
    trace_free(&trace);
    return verdict;
}

static void a_jump_across_damage_is_a_loss_and_names_its_device_and_time(void **state)
{
    struct trace trace = spelled_load(FILE_OF(ON_GPU(1000, 8, 8) BROKEN ON_GPU(3000, 8, 64)));
    assert_true(trace_is_complete(&trace));
    assert_int_equal(verdict_on(&trace), INCOMPLETE);
    assert_true(slice_starts(slice_of(ARRAY_LAST(trace.damage.warnings).cause),
                             "the total of cuda:0 jumps across damaged text, at 2"));
    trace_free(&trace);
}

static void a_jump_shows_at_its_own_devices_next_event(void **state)
{
    assert_int_equal(verdict_on_text(FILE_OF(ON_GPU(1, 8, 8) ON_CPU(2, 8, 8) BROKEN ON_CPU(3, 8, 16)
                                                 ON_CPU(4, 8, 24) ON_GPU(5, 8, 64))),
                     INCOMPLETE);
}

static void totals_that_follow_one_another_show_that_nothing_was_lost(void **state)
{
    assert_int_equal(verdict_on_text(FILE_OF(ON_GPU(1, 8, 8) BROKEN ON_GPU(3, 8, 16))), NOTHING_LOST);
    assert_int_equal(verdict_on_text(FILE_OF(REPAIRED ON_GPU(1, 8, 8) ON_GPU(3, 8, 16) REPAIRED)),
                     NOTHING_LOST);
}

static void a_jump_away_from_the_damage_proves_nothing(void **state)
{
    assert_int_equal(verdict_on_text(FILE_OF(ON_GPU(1, 8, 8) ON_GPU(3, 8, 64))), UNSURE);
    assert_int_equal(
        verdict_on_text(FILE_OF(ON_GPU(1, 8, 8) BROKEN ON_GPU(2, 8, 16) ON_GPU(3, 8, 24) ON_GPU(4, 8, 64))),
        UNSURE);
}

static void totals_cannot_vouch_for_what_lies_outside_them(void **state)
{
    assert_int_equal(verdict_on_text(FILE_OF(BROKEN ON_GPU(1, 8, 8) ON_GPU(3, 8, 16))), UNSURE);
    assert_int_equal(verdict_on_text(FILE_OF(ON_GPU(1, 8, 8) ON_GPU(3, 8, 16) BROKEN)), UNSURE);
    assert_int_equal(verdict_on_text(FILE_OF(BROKEN)), UNSURE);
    assert_int_equal(
        verdict_on_text(FILE_OF(ON_GPU(1, 8, 8) BROKEN ON_GPU(
            3, 8, 16) "{'name':'[memory]','ts':4,'args':{'Device Type':0,'Device Id':-1,'Bytes':8}},")),
        UNSURE);
}

static void a_lost_allocation_of_the_cpu_does_not_pass_for_shared_memory(void **state)
{
    assert_int_equal(verdict_on_text(FILE_OF(ON_CPU(1, 8, 8) ON_CPU(2, -8, 0) BROKEN ON_CPU(4, -64, 0))),
                     INCOMPLETE);
}

static void the_start_of_a_cycle_is_no_jump_but_a_loss_within_one_is(void **state)
{
    struct trace trace =
        spelled_join(TEXTS(FILE_OF(ON_GPU(1, 8, 8) BROKEN ON_GPU(2, 8, 16)), FILE_OF(ON_GPU(9, 8, 99))));
    assert_int_equal(verdict_on(&trace), NOTHING_LOST);
    trace_free(&trace);
    trace =
        spelled_join(TEXTS(FILE_OF(ON_GPU(1, 8, 8)), FILE_WITH("'baseTimeNanoseconds':50000,",
                                                               ON_GPU(1, 8, 16) BROKEN ON_GPU(2, 8, 99))));
    assert_int_equal(verdict_on(&trace), INCOMPLETE);
    trace_free(&trace);
}

static void events_after_the_end_of_the_document_make_it_incomplete(void **state)
{
    const char *const texts[] = {
        FILE_OF(ON_GPU(1, 8, 8)) "ts':1},\n" ON_GPU(2, 8, 16) "{'ph':'M'}]}",
        FILE_OF(ON_GPU(1, 8, 8)) "\n" ON_GPU(2, 8, 16) "{'ph':'M'}]}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct trace trace = spelled_load(texts[i]);
        assert_int_equal(verdict_on(&trace), INCOMPLETE);
        assert_true(slice_starts(slice_of(trace.damage.warnings.items[0].cause),
                                 "events follow the end of the trace"));
        trace_free(&trace);
    }
    assert_int_equal(verdict_on_text(FILE_OF(ON_GPU(1, 8, 8)) "\n\n"), UNSURE);
}

/* Random holes */

enum { HOLE_COUNT = 1500, EVENT_COUNT = 24, LONGEST_HOLE = 500, GPU_COUNT = 2 };

/* A synthetic trace of two GPUs, less a stretch among its events. The caller frees it. */
static struct buffer draw_text_with_hole(uint64_t *random)
{
    struct buffer text = {0};
    buffer_add(&text, "{\"traceEvents\": [\n");
    uint32_t start = (uint32_t)text.length;
    int64_t totals[GPU_COUNT] = {90000, 50000};
    for (int time = 100; time < 100 + EVENT_COUNT; time++) {
        if (random_below(random, 2) == 0)
            buffer_printf(&text,
                          "{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"aten::mm\", \"pid\": 7, \"tid\": "
                          "1, \"ts\": %d, \"dur\": 1, \"args\": {\"External id\": 5}},\n",
                          time);
        uint32_t id = random_below(random, GPU_COUNT);
        int64_t bytes = (int64_t)random_below(random, 2000) - 1000;
        totals[id] += bytes;
        buffer_printf(&text,
                      "{\"ph\": \"i\", \"name\": \"[memory]\", \"pid\": 7, \"tid\": 1, \"ts\": %d, \"args\": "
                      "{\"Device Type\": 1, \"Device Id\": %" PRIu32 ", \"Bytes\": %" PRId64
                      ", \"Total Allocated\": %" PRId64 "}},\n",
                      time, id, bytes, totals[id]);
    }
    size_t from = start + random_below(random, (uint32_t)text.length - start - LONGEST_HOLE);
    size_t to = from + 1 + random_below(random, LONGEST_HOLE);
    buffer_add(&text, "{\"ph\": \"M\"}]}");
    memmove(text.data + from, text.data + to, text.length - to);
    text.length -= to - from;
    return text;
}

static bool is_valid_json(struct slice text)
{
    yajl_val tree = json_tree_parse(text);
    bool valid = tree != NULL;
    yajl_tree_free(tree);
    return valid;
}

static bool has_jump(struct trace *trace)
{
    int64_t *totals = alloc_zeroed(trace->devices.count, sizeof *totals);
    bool *is_known = alloc_zeroed(trace->devices.count, sizeof *is_known);
    bool jumps = false;
    struct cursor *cursor = trace_open_memory_events(trace);
    const struct record *event;
    while ((event = cursor_next(cursor))) {
        if (event->memory.total == UNKNOWN) {
            totals[event->device] += event->memory.bytes;
            continue;
        }
        if (is_known[event->device] && event->memory.total != totals[event->device] + event->memory.bytes)
            jumps = true;
        totals[event->device] = event->memory.total;
        is_known[event->device] = true;
    }
    cursor_close(cursor);
    free(totals);
    free(is_known);
    return jumps;
}

static void a_hole_that_breaks_the_text_and_the_totals_is_always_a_loss(void **state)
{
    size_t losses_by_totals_alone = 0;
    size_t harmless_holes = 0;
    for (uint64_t seed = 1; seed <= HOLE_COUNT; seed++) {
        uint64_t random = seed;
        struct buffer text = draw_text_with_hole(&random);
        struct read_options options = {.wants = WANT_MEMORY, .threads = 1};
        struct trace trace;
        struct error error;
        assert_true(digest_load(buffer_slice(&text), &options, &trace, &error));
        bool seemed_complete = trace_is_complete(&trace);
        enum verdict verdict = verdict_on(&trace);
        bool must_be_incomplete = has_jump(&trace) && !is_valid_json(buffer_slice(&text));
        if (must_be_incomplete && verdict != INCOMPLETE)
            fail_msg("the hole of seed %" PRIu64 " passed:\n%s", seed, buffer_text(&text));
        if (seemed_complete && verdict == INCOMPLETE)
            losses_by_totals_alone++;
        if (verdict == NOTHING_LOST) {
            assert_false(has_jump(&trace));
            harmless_holes++;
        }
        trace_free(&trace);
        buffer_free(&text);
    }
    assert_true(losses_by_totals_alone > 0);
    assert_true(harmless_holes > 0);
}

/* A digest holds the doubts, the warnings and the events, which are all that the check goes by. */
static void what_a_hole_costs_does_not_depend_on_how_the_file_is_read(void **state)
{
    for (uint64_t seed = 1; seed <= HOLE_COUNT / 5; seed++) {
        uint64_t random = seed;
        struct buffer text = draw_text_with_hole(&random);
        struct read_options options = {.wants = WANT_MEMORY, .threads = 1};
        char *expected = digest_of(buffer_slice(&text), options);
        options.scan = scan_available()->scan;
        options.threads = 1 + random_below(&random, 3);
        options.chunk_bytes = 1 + random_below(&random, 200);
        options.range_bytes = 40 + random_below(&random, 600);
        char *actual = digest_of(buffer_slice(&text), options);
        if (strcmp(actual, expected) != 0)
            fail_msg("seed %" PRIu64 " gave\n%s\nand not\n%s", seed, actual, expected);
        free(actual);
        free(expected);
        buffer_free(&text);
    }
}

UNIT_SUITE(completeness)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_across_damage_is_a_loss_and_names_its_device_and_time),
        cmocka_unit_test(a_jump_shows_at_its_own_devices_next_event),
        cmocka_unit_test(totals_that_follow_one_another_show_that_nothing_was_lost),
        cmocka_unit_test(a_jump_away_from_the_damage_proves_nothing),
        cmocka_unit_test(totals_cannot_vouch_for_what_lies_outside_them),
        cmocka_unit_test(a_lost_allocation_of_the_cpu_does_not_pass_for_shared_memory),
        cmocka_unit_test(the_start_of_a_cycle_is_no_jump_but_a_loss_within_one_is),
        cmocka_unit_test(events_after_the_end_of_the_document_make_it_incomplete),
        cmocka_unit_test(a_hole_that_breaks_the_text_and_the_totals_is_always_a_loss),
        cmocka_unit_test(what_a_hole_costs_does_not_depend_on_how_the_file_is_read),
    };
    return cmocka_run_group_tests_name("completeness", tests, NULL, NULL);
}
