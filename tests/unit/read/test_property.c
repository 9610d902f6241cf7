/* Generated traces against their known figures, through every reader. */
#include "unit/suite.h"

#include "analysis/memory/summary.h"
#include "unit/read/digest.h"
#include "unit/read/generate.h"

#include <inttypes.h>
#include <stdio.h>

struct expected {
    int64_t events, baseline, peak, end;
};

/* The figures of the events that are whole within `length`, worked out without sorting them. */
static struct expected expect(const struct made_trace *made, size_t length, int device)
{
    struct expected figures = {0};
    int64_t first = INT64_MAX, last = 0;
    ARRAY_EACH (event, made->events) {
        if (!event->memory || event->lost || event->device != device || event->end > length)
            continue;
        figures.events++;
        figures.peak = MAXIMUM(figures.peak, event->total);
        if (event->time < first)
            figures.baseline = MAXIMUM(event->total - event->bytes, 0);
        if (event->time >= last)
            figures.end = event->total;
        first = MINIMUM(first, event->time);
        last = MAXIMUM(last, event->time);
    }
    figures.peak = MAXIMUM(figures.peak, figures.baseline);
    return figures;
}

static bool expect_complete(const struct made_trace *made, size_t length)
{
    ARRAY_EACH (event, made->events)
        if (event->start < length && (event->end > length || event->lost))
            return false;
    return made->form != FORM_OBJECT || length >= made->closed;
}

static void check(const struct made_trace *made, size_t length, struct read_options options)
{
    struct slice text = {made->text.data, length};
    struct trace trace;
    struct error error;
    struct summary summary;
    if (!digest_load(text, &options, &trace, &error))
        fail_msg("%s: %.*s", error.cause, (int)length, text.data);
    summary_measure(&trace, (struct window){-LATEST_TIME, LATEST_TIME}, NULL, &summary);
    struct expected actual[2] = {{0}}, expected[2] = {expect(made, length, 0), expect(made, length, 1)};
    ARRAY_EACH (device, summary.devices)
        actual[device->key.id] =
            (struct expected){device->events, device->baseline, device->peak, device->end};
    uint64_t spans = 0;
    ARRAY_EACH (event, made->events)
        spans += !event->memory && event->end <= length;
    if (memcmp(actual, expected, sizeof actual) != 0 ||
        trace_is_complete(&trace) != expect_complete(made, length) || trace.kinds[RECORD_OPERATOR] != spans) {
        fprintf(stderr, "%.*s\n%s", (int)length, text.data, digest_of(text, options));
        fail_msg("expected %" PRId64 " memory events and %" PRIu64 " spans, complete %d",
                 expected[0].events + expected[1].events, spans, expect_complete(made, length));
    }
    free(summary.devices.items);
    trace_free(&trace);
}

/* In turn: yajl alone and each scanner, with one to four threads and odd sizes of read and range. */
static struct read_options reader_number(size_t number)
{
    size_t scanners = 0;
    while (scan_available()[scanners].name)
        scanners++;
    return (struct read_options){WANT_EVERYTHING,
                                 scan_available()[number % (scanners + 1)].scan,
                                 NULL,
                                 1 + number / 3 % 4,
                                 1 + number * 7 % 200,
                                 30 + number * 53 % 900};
}

static void check_seeds(struct harm harm)
{
    for (uint64_t seed = 0; seed < 150; seed++) {
        struct made_trace made = generate(seed, 25, harm);
        for (size_t reader = 0; reader < 3; reader++)
            check(&made, made.text.length, reader_number(3 * seed + reader));
        generate_free(&made);
    }
}

static void every_layout_gives_the_known_figures(void **state)
{
    check_seeds((struct harm){0, 0});
}

static void damage_outside_the_figures_costs_no_event(void **state)
{
    check_seeds((struct harm){20, 0});
    check_seeds((struct harm){100, 0});
}

static void a_garbled_figure_loses_its_event_and_no_other(void **state)
{
    check_seeds((struct harm){20, 20});
}

static void a_cut_at_any_byte_leaves_the_events_before_it(void **state)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct made_trace made = generate(seed, 6, (struct harm){0, 0});
        for (size_t length = made.events.items[0].end; length <= made.text.length; length++)
            check(&made, length, reader_number(length));
        generate_free(&made);
    }
}

static void readers_agree_at_every_chunk_size_and_thread_count(void **state)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        struct made_trace made = generate(seed, 30, (struct harm){15, 5});
        char *expected = digest_of(buffer_slice(&made.text),
                                   (struct read_options){.wants = WANT_EVERYTHING, .threads = 1});
        assert_non_null(strstr(expected, "30 events"));
        for (size_t i = 0; i < (size_t)130 * 4; i++) {
            struct read_options options = reader_number(i);
            options.chunk_bytes = 1 + i / 4;
            options.threads = 1 + i % 4;
            char *actual = digest_of(buffer_slice(&made.text), options);
            assert_string_equal(actual, expected);
            free(actual);
        }
        free(expected);
        generate_free(&made);
    }
}

static void readers_agree_on_random_wreckage(void **state)
{
    uint64_t random = 5;
    for (uint64_t seed = 0; seed < 600; seed++) {
        struct made_trace made = generate(seed, 12, (struct harm){10, 0});
        for (int hits = 0; hits < 6; hits++)
            made.text.data[random_below(&random, (uint32_t)made.text.length)] =
                "\"{}[],:\\\n x"[random_below(&random, 12)];
        char *expected = digest_of(buffer_slice(&made.text),
                                   (struct read_options){.wants = WANT_EVERYTHING, .threads = 1});
        char *actual = digest_of(buffer_slice(&made.text), reader_number(seed));
        assert_string_equal(actual, expected);
        free(actual);
        free(expected);
        generate_free(&made);
    }
}

UNIT_SUITE(property)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_known_figures),
        cmocka_unit_test(damage_outside_the_figures_costs_no_event),
        cmocka_unit_test(a_garbled_figure_loses_its_event_and_no_other),
        cmocka_unit_test(a_cut_at_any_byte_leaves_the_events_before_it),
        cmocka_unit_test(readers_agree_at_every_chunk_size_and_thread_count),
        cmocka_unit_test(readers_agree_on_random_wreckage),
    };
    return cmocka_run_group_tests_name("properties", tests, NULL, NULL);
}
