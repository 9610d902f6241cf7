#include "base/unknown.h"
#include "model/wants.h"
#include "model/window.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

#include <stdlib.h>

static const struct window_request nothing = {.from = UNKNOWN, .to = UNKNOWN, .step = UNKNOWN};

/* Time zero is 1000, and the run lies between 900 and 3000. */
static const struct sample_event events[] = {
    {.time = 1000, .bytes = 512, .total = 512},
    {.time = 2500, .bytes = -512, .total = 0},
};

static const struct sample_span spans[] = {
    {.start = 900, .end = 2000, .category = "user_annotation", .name = "ProfilerStep#7"},
    {.start = 1050, .end = 1500, .category = "python_function", .name = "net.py(3): forward"},
    {.start = 1100, .end = 1400, .category = "user_annotation", .name = "forward"},
    {.start = 1500, .end = 2200, .category = "user_annotation", .name = "backward"},
    {.start = 2000, .end = 3000, .category = "user_annotation", .name = "ProfilerStep#8"},
    {.start = 2300, .end = 2400, .category = "user_annotation", .name = "forward"},
};

static int make_sample(void **state)
{
    struct sample *sample = alloc_zeroed(1, sizeof *sample);
    sample_make(sample, events, COUNT_OF(events), spans, COUNT_OF(spans));
    *state = sample;
    return 0;
}

static int free_sample(void **state)
{
    sample_free(*state);
    free(*state);
    return 0;
}

static void assert_resolves(struct sample *sample, struct window_request request, int64_t from, int64_t to)
{
    struct window window;
    struct error error;
    assert_true(window_resolve(&sample->trace, &request, &window, &error));
    assert_int_equal(window.from, from);
    assert_int_equal(window.to, to);
}

static void assert_refused(struct sample *sample, struct window_request request, const char *cause,
                           const char *remedy)
{
    struct window window;
    struct error error;
    assert_false(window_resolve(&sample->trace, &request, &window, &error));
    assert_string_equal(error.cause, cause);
    assert_string_equal(error.remedy, remedy);
}

static void no_request_is_the_whole_run_and_needs_no_spans(void **state)
{
    assert_false(window_is_requested(&nothing));
    assert_int_equal(window_wants(&nothing), 0);
    assert_resolves(*state, nothing, -LATEST_TIME, LATEST_TIME);
}

static void times_count_from_the_first_memory_event(void **state)
{
    struct window_request request = nothing;
    request.to = 300;
    assert_int_equal(window_wants(&request), WANT_LOOP);
    assert_resolves(*state, request, -LATEST_TIME, 1300);
    request.from = -50;
    assert_resolves(*state, request, 950, 1300);
    request.to = UNKNOWN;
    assert_true(window_is_requested(&request));
    assert_resolves(*state, request, 950, LATEST_TIME);
}

static void a_step_ends_before_the_next_starts(void **state)
{
    struct window_request request = nothing;
    request.step = 7;
    assert_int_equal(window_wants(&request), WANT_LOOP);
    assert_resolves(*state, request, 900, 1999);
}

static void a_pattern_chooses_its_first_span(void **state)
{
    struct window_request request = nothing;
    request.within = "*ward";
    assert_int_equal(window_wants(&request), WANT_HOST);
    assert_resolves(*state, request, 1100, 1399);
}

static void the_parts_of_a_request_narrow_one_another(void **state)
{
    struct window_request request = {.from = UNKNOWN, .to = UNKNOWN, .step = 8, .within = "forward"};
    assert_resolves(*state, request, 2300, 2399);
    request = (struct window_request){.from = UNKNOWN, .to = UNKNOWN, .step = 7, .within = "backward"};
    assert_resolves(*state, request, 1500, 1999);
    request = (struct window_request){.from = 0, .to = 1200, .step = 8};
    assert_resolves(*state, request, 2000, 2200);
}

static void a_missing_step_is_refused_with_the_steps_there_are(void **state)
{
    struct window_request request = nothing;
    request.step = 9;
    assert_refused(*state, request, "it has no ProfilerStep#9",
                   "its steps run from ProfilerStep#7 to ProfilerStep#8");

    struct sample without_steps;
    sample_make(&without_steps, events, COUNT_OF(events), NULL, 0);
    assert_refused(&without_steps, request, "it has no steps for --step",
                   "record the steps of an optimizer of torch.optim, or with schedule= and call prof.step()");
    sample_free(&without_steps);
}

static void a_span_outside_the_step_is_refused(void **state)
{
    struct window_request request = {.from = UNKNOWN, .to = UNKNOWN, .step = 8, .within = "backward"};
    assert_refused(*state, request, "no host span matches --within 'backward'",
                   "`tracepeak time` lists the names");
}

static bool resolves(struct sample *sample, int64_t from, int64_t to)
{
    struct window_request request = {.from = from, .to = to, .step = UNKNOWN};
    struct window window;
    struct error error;
    if (window_resolve(&sample->trace, &request, &window, &error))
        return true;
    assert_true(slice_starts(slice_of(error.cause), "nothing lies in that window: the run ends at 2"));
    assert_string_equal(error.remedy, "change --from or --to");
    return false;
}

static void times_must_meet_the_memory_events_or_the_work(void **state)
{
    assert_true(resolves(*state, 2000, UNKNOWN));
    assert_false(resolves(*state, 2001, UNKNOWN));
    assert_true(resolves(*state, UNKNOWN, -100));
    assert_false(resolves(*state, UNKNOWN, -101));
}

static void times_outside_the_step_are_refused_with_its_own(void **state)
{
    struct window_request request = {.from = UNKNOWN, .to = 500, .step = 8};
    assert_refused(*state, request,
                   "nothing lies in that window: --step selects the 1.00 us that end at 2.00 us",
                   "change --from or --to, or leave out --step");
}

static void assert_narrows(const struct sample *sample, struct window window, int64_t from, int64_t to)
{
    struct window narrowed = window_around_memory(&sample->trace, window);
    assert_int_equal(narrowed.from, from);
    assert_int_equal(narrowed.to, to);
}

static void a_window_narrows_to_the_memory_events(void **state)
{
    assert_narrows(*state, WINDOW_WHOLE, 1000, 2500);
    assert_narrows(*state, (struct window){.from = 1200, .to = 1300}, 1200, 1300);
    assert_narrows(*state, (struct window){.from = 900, .to = 950}, 1000, 1000);
    assert_narrows(*state, (struct window){.from = 2600, .to = 2700}, 2600, 2600);
}

/* `expected` lists the starts of the spans that must be found. */
static void assert_finds(struct sample *sample, struct window window, const char *pattern, size_t most,
                         const char *expected)
{
    record_list found = {0};
    window_find_spans(&sample->trace, window, pattern, most, &found);
    struct buffer starts = {0};
    ARRAY_EACH (span, found)
        buffer_printf(&starts, "%d ", (int)span->time);
    assert_string_equal(buffer_text(&starts), expected);
    buffer_free(&starts);
    free(found.items);
}

static void spans_are_found_by_their_start_up_to_a_limit(void **state)
{
    assert_finds(*state, WINDOW_WHOLE, "*ward", SIZE_MAX, "1100 1500 2300 ");
    assert_finds(*state, WINDOW_WHOLE, "*ward", 2, "1100 1500 ");
    assert_finds(*state, (struct window){.from = 1101, .to = 2300}, "*ward", SIZE_MAX, "1500 2300 ");
    assert_finds(*state, (struct window){.from = 1100, .to = 2299}, "*ward", SIZE_MAX, "1100 1500 ");
}

static void python_calls_match_only_if_nothing_else_does(void **state)
{
    assert_finds(*state, WINDOW_WHOLE, "*forward", SIZE_MAX, "1100 2300 ");
    assert_finds(*state, WINDOW_WHOLE, "*: forward", SIZE_MAX, "1050 ");
}

static void no_pattern_finds_the_steps(void **state)
{
    assert_finds(*state, WINDOW_WHOLE, NULL, SIZE_MAX, "900 2000 ");
    assert_finds(*state, WINDOW_WHOLE, NULL, 1, "900 ");
    assert_finds(*state, (struct window){.from = 901, .to = 2000}, NULL, SIZE_MAX, "2000 ");
    assert_finds(*state, (struct window){.from = 900, .to = 1999}, NULL, SIZE_MAX, "900 ");
}

static const struct sample_span unnamed_passes[] = {
    SAMPLE_OPERATOR("aten::mm", 1000, 1100), SAMPLE_NODE(1200, 1250, .thread = 1),
    SAMPLE_NODE(1300, 1400, .thread = 1),    SAMPLE_ANNOTATION("## Call CompiledFxGraph f62a ##", 1500, 1600),
    SAMPLE_OPERATOR("aten::mm", 1700, 1800), SAMPLE_ANNOTATION("## Call CompiledFxGraph 3ybw ##", 1900, 2000),
    SAMPLE_NODE(2100, 2200, .thread = 1),
};

static void a_phase_is_found_by_the_name_that_tables_give_it(void **state)
{
    struct sample sample;
    sample_make(&sample, events, COUNT_OF(events), unnamed_passes, COUNT_OF(unnamed_passes));
    assert_finds(&sample, WINDOW_WHOLE, "(forward and other)", SIZE_MAX, "1000 1700 ");
    assert_finds(&sample, WINDOW_WHOLE, "## Call CompiledFxGraph", SIZE_MAX, "1500 1900 ");
    assert_finds(&sample, WINDOW_WHOLE, "(backward)", SIZE_MAX, "1200 2100 ");
    assert_finds(&sample, WINDOW_WHOLE, "(backward)", 1, "1200 ");
    assert_finds(&sample, (struct window){.from = 1201, .to = 2100}, "(backward)", SIZE_MAX, "2100 ");
    assert_finds(&sample, (struct window){.from = 1200, .to = 2099}, "(backward)", SIZE_MAX, "1200 ");
    sample_free(&sample);
}

static void a_pass_that_is_no_span_has_its_name_and_all_its_nodes(void **state)
{
    struct sample sample;
    sample_make(&sample, events, COUNT_OF(events), unnamed_passes, COUNT_OF(unnamed_passes));
    struct window_request request = nothing;
    request.within = "(backward)";
    assert_resolves(&sample, request, 1200, 1399);
    record_list found = {0};
    window_find_spans(&sample.trace, WINDOW_WHOLE, "(backward)", 1, &found);
    assert_string_equal(trace_span_name(&sample.trace, &found.items[0]), "(backward)");
    free(found.items);
    sample_free(&sample);
}

UNIT_SUITE(window)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_request_is_the_whole_run_and_needs_no_spans),
        cmocka_unit_test(times_count_from_the_first_memory_event),
        cmocka_unit_test(a_step_ends_before_the_next_starts),
        cmocka_unit_test(a_pattern_chooses_its_first_span),
        cmocka_unit_test(the_parts_of_a_request_narrow_one_another),
        cmocka_unit_test(a_missing_step_is_refused_with_the_steps_there_are),
        cmocka_unit_test(a_span_outside_the_step_is_refused),
        cmocka_unit_test(times_must_meet_the_memory_events_or_the_work),
        cmocka_unit_test(times_outside_the_step_are_refused_with_its_own),
        cmocka_unit_test(a_window_narrows_to_the_memory_events),
        cmocka_unit_test(spans_are_found_by_their_start_up_to_a_limit),
        cmocka_unit_test(python_calls_match_only_if_nothing_else_does),
        cmocka_unit_test(no_pattern_finds_the_steps),
        cmocka_unit_test(a_phase_is_found_by_the_name_that_tables_give_it),
        cmocka_unit_test(a_pass_that_is_no_span_has_its_name_and_all_its_nodes),
    };
    return cmocka_run_group_tests(tests, make_sample, free_sample);
}
