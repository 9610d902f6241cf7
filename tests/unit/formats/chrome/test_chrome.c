/* What the events and the header of a Chrome trace mean. Times in the texts are microseconds. */
#include "unit/suite.h"

#include "base/unknown.h"
#include "store/store.h"
#include "unit/formats/digest.h"
#include "unit/formats/quotes.h"

#include <inttypes.h>
#include <stdlib.h>

#define MEMORY_AT(ts)                                                                                        \
    "{'name':'[memory]','ts':" #ts ",'args':{'Device Type':1,'Device Id':0,'Bytes':8,'Total Allocated':8}}"

enum { MICROSECOND = 1000 };

/* The caller frees the trace. Ranges are so small that nearly each event is in a batch of its own. */
static struct trace load(const char *quoted)
{
    struct read_options options = {.wants = WANT_EVERYTHING, .threads = 1, .range_bytes = 20};
    char *text = quotes_doubled(quoted);
    struct trace trace;
    struct error error;
    if (!digest_load(slice_of(text), &options, &trace, &error))
        fail_msg("%s", error.cause);
    free(text);
    return trace;
}

/* `expected` has "NAME START-END;" for each host span. */
static void check_spans(const char *quoted, const char *expected)
{
    struct trace trace = load(quoted);
    struct buffer actual = {0};
    struct cursor *cursor = trace_open_host_spans(&trace);
    const struct record *span;
    while ((span = cursor_next(cursor)))
        buffer_printf(&actual, "%s %" PRId64 "-%" PRId64 ";", trace_span_name(&trace, span), span->time,
                      span->span.end);
    cursor_close(cursor);
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    trace_free(&trace);
}

/* `expected` has a line for each warning. */
static void check_warnings(const char *quoted, const char *expected)
{
    struct trace trace = load(quoted);
    finding_list warnings = {0};
    trace_describe_damage(&trace, &warnings);
    struct buffer actual = {0};
    ARRAY_EACH (warning, warnings) {
        finding_write(warning, &actual);
        buffer_add(&actual, "\n");
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    findings_free(&warnings);
    trace_free(&trace);
}

static void an_end_closes_the_latest_open_start_of_its_thread(void **state)
{
    check_spans("[{'ph':'E','tid':1,'ts':9}, {'ph':'B','tid':1,'ts':2,'name':'outer'},"
                " {'ph':'B','tid':2,'ts':4,'name':'beside'}, {'ph':'B','tid':1,'ts':3,'name':'inner'},"
                " {'ph':'E','tid':1,'ts':5}, {'ph':'E','tid':2,'ts':6}, {'ph':'E','tid':2,'ts':1}]",
                "outer 2000-9000;inner 3000-5000;beside 4000-6000;");
}

static void a_start_that_stays_open_holds_the_last_memory_event(void **state)
{
    check_spans("[{'ph':'B','ts':2,'name':'open'}," MEMORY_AT(7) "]", "open 2000-7001;");
}

static void time_zero_is_real_among_small_times(void **state)
{
    check_spans("[{'ph':'X','ts':0,'dur':1,'name':'whole'}, {'ph':'B','ts':0,'name':'pair'},"
                " {'ph':'E','ts':5}, {'ph':'i','ts':2000000000}]",
                "pair 0-5000;whole 0-1000;");
    check_warnings("[" MEMORY_AT(0) "," MEMORY_AT(1000000000) "]", "");
}

static void time_zero_is_unknown_among_large_times(void **state)
{
    check_spans("[{'ph':'X','ts':0,'dur':1,'name':'whole'}, {'ph':'B','ts':0,'name':'pair'},"
                " {'ph':'E','ts':2000000000}]",
                "");
    check_warnings("[" MEMORY_AT(0) "," MEMORY_AT(1000000001) "]",
                   "1 memory event lost to an unreadable time, device, size or total (at byte 1); "
                   "the figures are those of the rest\n");
}

static void a_small_time_with_many_digits_is_not_taken_for_a_large_one(void **state)
{
    /* Not through load: only within one batch does a large time spare the parsing of later ones. */
    char *text =
        quotes_doubled("[{'ph':'i','ts':2000000000},{'ph':'i','ts':10000000000e-9}," MEMORY_AT(0) "]");
    char *digest = digest_of(slice_of(text), (struct read_options){.wants = WANT_MEMORY, .threads = 1});
    assert_non_null(strstr(digest, "3 events, complete"));
    free(digest);
    free(text);
}

static void frames_lose_their_addresses_and_get_their_backslashes_back(void **state)
{
    check_spans(
        "[{'ph':'X','cat':'python_function','ts':1,'dur':0,'name':'<built-in method f of T at 0x7f>'},"
        " {'ph':'X','cat':'python_function','ts':2,'dur':0,'name':'torch\\nn\\functional.py(1): a\\tb'}]",
        "<built-in method f of T> 1000-1000;torch\\nn\\functional.py(1): a\tb 2000-2000;");
}

static void other_categories_are_work_only_without_operators(void **state)
{
    struct trace trace =
        load("[{'ph':'X','cat':'Trace','ts':1,'dur':99}, {'ph':'X','cat':'v8','ts':2,'dur':50},"
             " {'ph':'X','cat':'python_function','ts':1,'dur':70}]");
    assert_int_equal(trace.work.start, 2 * MICROSECOND);
    assert_int_equal(trace.work.end, 52 * MICROSECOND);
    trace_free(&trace);

    trace = load("[{'ph':'X','cat':'v8','ts':2,'dur':50}, {'ph':'X','cat':'Operator','ts':10,'dur':5},"
                 " {'ph':'X','name':'ProfilerStep#1','ts':9,'dur':1}]");
    assert_int_equal(trace.work.start, 9 * MICROSECOND);
    assert_int_equal(trace.work.end, 15 * MICROSECOND);
    assert_int_equal(trace.steps.count, 1);
    trace_free(&trace);
}

#define DEVICES "'deviceProperties': [{'id': 1, 'totalGlobalMem': 64}, {'id': 0, 'totalGlobalMem': 32}]"

static void the_header_gives_rank_and_capacity_on_either_side_of_the_events(void **state)
{
    struct trace trace =
        load("{'distributedInfo': {'rank': 3}, 'traceEvents': [" MEMORY_AT(1) "], " DEVICES "}");
    assert_int_equal(trace.rank, 3);
    assert_int_equal(trace.devices.items[0].capacity, 32);
    trace_free(&trace);
}

static void a_damaged_header_gives_only_the_figures_that_are_whole(void **state)
{
    struct trace trace = load("{'distributedInfo': {'backend': nccl, 'rank': 3},"
                              " 'deviceProperties': [{'id': 0, 'totalGlobalMem': 3,2}],"
                              " 'traceEvents': [" MEMORY_AT(1) "]}");
    assert_int_equal(trace.rank, 3);
    assert_true(trace.devices.items[0].capacity == UNKNOWN);
    assert_true(trace_is_complete(&trace));
    trace_free(&trace);
}

static void each_kind_of_damage_has_one_warning_with_its_first_place(void **state)
{
    check_warnings("[{'ph':'i','ts':1},,{'ph':'i','ts':2} {'ph':'X','ts':3}]",
                   "2 places with invalid JSON (the first at byte 20); the rest was read\n"
                   "1 span without a readable ts or dur (at byte 38); such spans are left out\n");
    check_warnings("{'traceEvents':[,{'ph':'i','ts':1},{'ph':",
                   "cut short at byte 41, after 1 whole event; "
                   "the figures leave out whatever followed, so copy or record the trace again\n"
                   "1 place with invalid JSON (at byte 17); the rest was read\n");
}

static void an_array_that_is_not_closed_may_lack_its_end(void **state)
{
    struct trace trace = load("[" MEMORY_AT(1) ",");
    assert_true(trace_is_complete(&trace));
    assert_int_equal(trace.lacks, LACK_END);
    trace_free(&trace);
}

static void a_damaged_memory_event_without_its_total_is_lost(void **state)
{
    struct trace trace =
        load("[{'name':'[memory]','ts':1,'args':{'Device Type':0,'Device Id':-1,'Bytes':8}},"
             " {'name':'[memory]','ts':2,'args':{'Device Type':0,'Device Id':-1,'Bytes':8,}}]");
    assert_int_equal(trace.event_count, 2);
    assert_int_equal(trace.devices.items[0].events, 1);
    assert_false(trace_is_complete(&trace));
    trace_free(&trace);
}

UNIT_SUITE(chrome)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_end_closes_the_latest_open_start_of_its_thread),
        cmocka_unit_test(a_start_that_stays_open_holds_the_last_memory_event),
        cmocka_unit_test(time_zero_is_real_among_small_times),
        cmocka_unit_test(time_zero_is_unknown_among_large_times),
        cmocka_unit_test(a_small_time_with_many_digits_is_not_taken_for_a_large_one),
        cmocka_unit_test(frames_lose_their_addresses_and_get_their_backslashes_back),
        cmocka_unit_test(other_categories_are_work_only_without_operators),
        cmocka_unit_test(the_header_gives_rank_and_capacity_on_either_side_of_the_events),
        cmocka_unit_test(a_damaged_header_gives_only_the_figures_that_are_whole),
        cmocka_unit_test(each_kind_of_damage_has_one_warning_with_its_first_place),
        cmocka_unit_test(an_array_that_is_not_closed_may_lack_its_end),
        cmocka_unit_test(a_damaged_memory_event_without_its_total_is_lost),
    };
    return cmocka_run_group_tests_name("chrome", tests, NULL, NULL);
}
