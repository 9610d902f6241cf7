/* Generated traces against their known figures, through every reader. */
#include "unit/suite.h"

#include "formats/chrome/scan/scan.h"
#include "memory/summary.h"
#include "model/window.h"
#include "store/store.h"
#include "unit/formats/digest.h"
#include "unit/formats/generate.h"

#include <stdio.h>
#include <stdlib.h>

struct device_figures {
    int64_t events;
    int64_t baseline;
    int64_t peak;
    int64_t end;
};

struct figures {
    struct device_figures devices[GENERATED_DEVICES];
    size_t operators;
    bool complete;
};

/* Of the events that are whole within `length`, worked out without sorting them. */
static struct device_figures expect_device(const struct made_trace *made, size_t length, int device)
{
    struct device_figures figures = {0};
    int64_t first_time = INT64_MAX;
    int64_t last_time = 0;
    ARRAY_EACH (event, made->events) {
        if (!event->memory || event->lost || event->device != device || event->end > length)
            continue;
        figures.events++;
        figures.peak = MAXIMUM(figures.peak, event->total);
        if (event->time < first_time) {
            first_time = event->time;
            figures.baseline = MAXIMUM(event->total - event->bytes, 0);
        }
        if (event->time >= last_time) {
            last_time = event->time;
            figures.end = event->total;
        }
    }
    figures.peak = MAXIMUM(figures.peak, figures.baseline);
    return figures;
}

static struct figures expect(const struct made_trace *made, size_t length)
{
    struct figures figures = {.complete = made->form != CHROME_OBJECT || length >= made->closed};
    for (int device = 0; device < GENERATED_DEVICES; device++)
        figures.devices[device] = expect_device(made, length, device);
    ARRAY_EACH (event, made->events) {
        if (event->start >= length)
            break;
        if (event->end > length || event->lost)
            figures.complete = false;
        else if (!event->memory)
            figures.operators++;
    }
    return figures;
}

static struct figures measure(struct trace *trace)
{
    struct figures figures = {.complete = trace_is_complete(trace)};
    struct summary summary;
    summary_measure(trace, (struct window){.from = -LATEST_TIME, .to = LATEST_TIME}, NULL, &summary);
    ARRAY_EACH (device, summary.devices) {
        assert_in_range(device->key.id, 0, GENERATED_DEVICES - 1);
        figures.devices[device->key.id] = (struct device_figures){
            .events = device->events,
            .baseline = device->baseline,
            .peak = device->peak,
            .end = device->end,
        };
    }
    summary_free(&summary);

    struct cursor *cursor = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor)))
        if (span->kind == RECORD_OPERATOR)
            figures.operators++;
    cursor_close(cursor);
    return figures;
}

static bool are_equal(const struct figures *first, const struct figures *second)
{
    if (first->operators != second->operators || first->complete != second->complete)
        return false;
    return memcmp(first->devices, second->devices, sizeof first->devices) == 0;
}

/* Reads the first `length` bytes of the text. */
static void check_figures(const struct made_trace *made, size_t length, struct read_options options)
{
    struct slice text = {.data = made->text.data, .length = length};
    struct trace trace;
    struct error error;
    if (!digest_load(text, &options, &trace, &error))
        fail_msg("%s: %.*s", error.cause, (int)length, text.data);
    struct figures actual = measure(&trace);
    struct figures expected = expect(made, length);
    trace_free(&trace);
    if (are_equal(&actual, &expected))
        return;
    char *digest = digest_of(text, options);
    fprintf(stderr, "%.*s\n%s", (int)length, text.data, digest);
    free(digest);
    fail_msg("the text above did not give its known figures");
}

/* In turn: each scanner and yajl alone, with one to four threads and odd sizes of read and range. */
static struct read_options reader_number(size_t number)
{
    const struct scanner *scanners = scan_available();
    size_t scanner_count = 0;
    while (scanners[scanner_count].name)
        scanner_count++;
    return (struct read_options){
        .wants = WANT_EVERYTHING,
        .scan = scanners[number % (scanner_count + 1)].scan, /* the entry that ends the list has none */
        .threads = 1 + number / 3 % 4,
        .chunk_bytes = 1 + number * 7 % 200,
        .range_bytes = 30 + number * 53 % 900,
    };
}

static void check_seeds(struct harm harm)
{
    enum { SEEDS = 100, EVENTS = 25, READERS_PER_SEED = 3 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct made_trace made = generate(seed, EVENTS, harm);
        for (size_t reader = 0; reader < READERS_PER_SEED; reader++)
            check_figures(&made, made.text.length, reader_number(READERS_PER_SEED * seed + reader));
        generate_free(&made);
    }
}

static void every_layout_gives_the_known_figures(void **state)
{
    check_seeds((struct harm){0});
}

static void damage_outside_the_figures_costs_no_event(void **state)
{
    check_seeds((struct harm){.spans = 20});
    check_seeds((struct harm){.spans = 100});
}

static void a_garbled_figure_loses_its_event_and_no_other(void **state)
{
    check_seeds((struct harm){.spans = 20, .memory = 20});
}

static void a_cut_at_any_byte_leaves_the_events_before_it(void **state)
{
    enum { SEEDS = 6, EVENTS = 4 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct made_trace made = generate(seed, EVENTS, (struct harm){0});
        for (size_t length = made.events.items[0].end; length <= made.text.length; length++)
            check_figures(&made, length, reader_number(length));
        generate_free(&made);
    }
}

static char *digest_by_yajl_alone(struct slice text)
{
    return digest_of(text, (struct read_options){.wants = WANT_EVERYTHING, .threads = 1});
}

static void check_digest(struct slice text, struct read_options options, const char *expected)
{
    char *actual = digest_of(text, options);
    assert_string_equal(actual, expected);
    free(actual);
}

static void readers_agree_at_every_chunk_size_and_thread_count(void **state)
{
    /* The largest read is more than two of a scanner's blocks. */
    enum { SEEDS = 3, LARGEST_CHUNK = 130, MOST_THREADS = 4 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct made_trace made = generate(seed, 30, (struct harm){.spans = 15, .memory = 5});
        struct slice text = buffer_slice(&made.text);
        char *expected = digest_by_yajl_alone(text);
        assert_non_null(strstr(expected, "30 events"));
        for (size_t chunk_bytes = 1; chunk_bytes <= LARGEST_CHUNK; chunk_bytes++) {
            for (size_t threads = 1; threads <= MOST_THREADS; threads++) {
                struct read_options options = reader_number(chunk_bytes * MOST_THREADS + threads);
                options.chunk_bytes = chunk_bytes;
                options.threads = threads;
                check_digest(text, options, expected);
            }
        }
        free(expected);
        generate_free(&made);
    }
}

static void readers_agree_when_random_bytes_are_overwritten(void **state)
{
    enum { SEEDS = 600, EVENTS = 12, HITS = 6 };
    static const char harmful[] = "\"{}[],:\\\n x"; /* and its NUL */
    uint64_t random = 5;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct made_trace made = generate(seed, EVENTS, (struct harm){.spans = 10});
        for (int hit = 0; hit < HITS; hit++) {
            size_t offset = random_below(&random, (uint32_t)made.text.length);
            made.text.data[offset] = harmful[random_below(&random, sizeof harmful)];
        }
        struct slice text = buffer_slice(&made.text);
        char *expected = digest_by_yajl_alone(text);
        check_digest(text, reader_number(seed), expected);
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
        cmocka_unit_test(readers_agree_when_random_bytes_are_overwritten),
    };
    return cmocka_run_group_tests_name("property", tests, NULL, NULL);
}
