/* Reading on several threads, against the generator's own list of events. These are the tests for TSan. */
#include "unit/suite.h"

#include "base/deflate.h"
#include "base/threads.h"
#include "formats/chrome/scan/scan.h"
#include "store/store.h"
#include "unit/formats/digest.h"
#include "unit/formats/generate.h"

#include <stdlib.h>

static const struct harm some_harm = {.spans = 3, .memory = 1};

/* Of memory events. It depends on each one's figures, and on their order. */
struct checksum {
    uint64_t events;
    uint64_t hash;
};

static void add_to_checksum(struct checksum *checksum, int64_t time, int device, int64_t bytes)
{
    const uint64_t odd = 1000003;
    checksum->events++;
    checksum->hash = checksum->hash * odd + (uint64_t)time;
    checksum->hash = checksum->hash * odd + (uint64_t)device;
    checksum->hash = checksum->hash * odd + (uint64_t)bytes;
}

static int compare_events(const void *first_item, const void *second_item)
{
    const struct made_event *first = first_item;
    const struct made_event *second = second_item;
    if (first->time != second->time)
        return ORDER(first->time, second->time);
    return ORDER(first->start, second->start);
}

/* Sorts the trace's list of events. */
static struct checksum expected_checksum(struct made_trace *made)
{
    struct checksum checksum = {0};
    ARRAY_SORT(made->events, compare_events);
    ARRAY_EACH (event, made->events)
        if (event->memory && !event->lost)
            add_to_checksum(&checksum, event->time, event->device, event->bytes);
    return checksum;
}

/* Empty after any failure, since cmocka's assertions work only on the main thread. */
static struct checksum read_checksum(struct slice text, size_t threads, size_t range_bytes)
{
    struct read_options options = {
        .wants = WANT_EVERYTHING,
        .scan = scan_available()[0].scan,
        .threads = threads,
        .range_bytes = range_bytes,
    };
    struct checksum checksum = {0};
    struct trace trace;
    struct error error;
    if (digest_load(text, &options, &trace, &error)) {
        struct cursor *cursor = trace_open_memory_events(&trace);
        const struct record *event;
        while ((event = cursor_next(cursor)))
            add_to_checksum(&checksum, event->time, trace.devices.items[event->device].key.id,
                            event->memory.bytes);
        cursor_close(cursor);
    }
    trace_free(&trace);
    return checksum;
}

static void check_checksum(struct checksum actual, struct checksum expected)
{
    assert_true(expected.events > 0);
    assert_int_equal(actual.events, expected.events);
    assert_int_equal(actual.hash, expected.hash);
}

/* The caller frees the result. */
static struct buffer gzip_of(struct slice text)
{
    struct buffer compressed = {0};
    struct deflater *deflater = deflate_new(DEFLATE_GZIP);
    deflate_add(deflater, text, true, &compressed);
    deflate_free(deflater);
    return compressed;
}

static void ranges_on_several_threads_give_each_event_once_and_in_order(void **state)
{
    /* The first is less than an event, so that some ranges hold none. */
    static const size_t range_sizes[] = {100, 3000, 50000};
    for (uint64_t seed = 0; seed < 3; seed++) {
        struct made_trace made = generate(seed, 1500, some_harm);
        struct checksum expected = expected_checksum(&made);
        for (size_t i = 0; i < COUNT_OF(range_sizes); i++) {
            check_checksum(read_checksum(buffer_slice(&made.text), 2, range_sizes[i]), expected);
            check_checksum(read_checksum(buffer_slice(&made.text), 5, range_sizes[i]), expected);
        }
        generate_free(&made);
    }
}

static void gzip_that_inflates_on_a_second_thread_gives_each_event(void **state)
{
    /* About 5 MB, so that the buffers between the two threads are used again and again. */
    struct made_trace made = generate(0, 30000, some_harm);
    struct buffer compressed = gzip_of(buffer_slice(&made.text));
    check_checksum(read_checksum(buffer_slice(&compressed), 2, 0), expected_checksum(&made));
    buffer_free(&compressed);
    generate_free(&made);
}

/* A trace that is refused early on, with much more to read. The caller frees the result. */
static struct buffer text_with_too_many_devices(void)
{
    struct buffer text = {0};
    for (int id = 0; id < 20000; id++)
        buffer_printf(&text,
                      "{\"name\": \"[memory]\", \"ts\": 1, \"args\": "
                      "{\"Device Type\": 1, \"Device Id\": %d, \"Bytes\": 8}}\n",
                      id);
    return text;
}

static void check_too_many_devices(struct slice text)
{
    char *digest =
        digest_of(text, (struct read_options){.wants = WANT_MEMORY, .threads = 4, .range_bytes = 5000});
    assert_non_null(strstr(digest, "refused: it has more than 1,024 devices"));
    free(digest);
}

static void a_refusal_in_mid_file_stops_all_threads(void **state)
{
    struct buffer text = text_with_too_many_devices();
    struct buffer compressed = gzip_of(buffer_slice(&text));
    check_too_many_devices(buffer_slice(&text));
    check_too_many_devices(buffer_slice(&compressed));
    buffer_free(&compressed);
    buffer_free(&text);
}

struct task {
    struct buffer file;
    struct checksum expected;
    struct checksum actual;
};

static void run_task(void *context, size_t index)
{
    struct task *tasks = context;
    tasks[index].actual = read_checksum(buffer_slice(&tasks[index].file), 2, 8000);
}

static struct store_limits usual_limits;

/* Each trace alone has more records than that, and more batches that overlap. */
static int shrink_stores(void **state)
{
    usual_limits = store_limits;
    store_limits = (struct store_limits){.memory_bytes = 500 * sizeof(struct record), .fan_in = 4};
    return 0;
}

static int restore_stores(void **state)
{
    store_limits = usual_limits;
    return 0;
}

static void traces_that_are_read_at_once_keep_apart_while_their_stores_spill(void **state)
{
    enum { TASKS = 8, THREADS = 4 };
    struct task tasks[TASKS] = {0};
    for (size_t i = 0; i < TASKS; i++) {
        struct made_trace made = generate(i, 2000, some_harm);
        tasks[i].expected = expected_checksum(&made);
        if (i % 2 == 0)
            tasks[i].file = gzip_of(buffer_slice(&made.text));
        else
            buffer_append(&tasks[i].file, made.text.data, made.text.length);
        generate_free(&made);
    }

    threads_for_each(TASKS, THREADS, run_task, tasks);

    for (size_t i = 0; i < TASKS; i++) {
        check_checksum(tasks[i].actual, tasks[i].expected);
        buffer_free(&tasks[i].file);
    }
}

UNIT_SUITE(threaded_reading)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_on_several_threads_give_each_event_once_and_in_order),
        cmocka_unit_test(gzip_that_inflates_on_a_second_thread_gives_each_event),
        cmocka_unit_test(a_refusal_in_mid_file_stops_all_threads),
        cmocka_unit_test_setup_teardown(traces_that_are_read_at_once_keep_apart_while_their_stores_spill,
                                        shrink_stores, restore_stores),
    };
    return cmocka_run_group_tests_name("threaded_reading", tests, NULL, NULL);
}
