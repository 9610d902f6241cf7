/* The builder and the trace that it fills, without any reader. */
#include "unit/suite.h"

#include "base/unknown.h"
#include "model/builder.h"
#include "model/trace.h"
#include "model/wants.h"
#include "store/store.h"

#include <stdlib.h>

static const struct device_key cpu = {.type = DEVICE_TYPE_CPU, .id = DEVICE_ID_OF_CPU};
static const struct device_key gpu = {.type = DEVICE_TYPE_CUDA, .id = 3};

struct fixture {
    struct trace trace;
    struct builder *builder;
};

static int start_trace(void **state)
{
    struct fixture *fixture = alloc_zeroed(1, sizeof *fixture);
    fixture->builder = builder_new(&fixture->trace);
    *state = fixture;
    return 0;
}

static int free_trace(void **state)
{
    struct fixture *fixture = *state;
    builder_free(fixture->builder);
    trace_free(&fixture->trace);
    free(fixture);
    return 0;
}

static struct trace *finish(struct fixture *fixture)
{
    struct error error;
    assert_true(builder_finish(fixture->builder, &error));
    return &fixture->trace;
}

static uint16_t add_device(struct fixture *fixture, struct device_key key)
{
    uint16_t number = 0;
    struct error error;
    assert_true(builder_add_device(fixture->builder, key, &number, &error));
    return number;
}

static struct record change_at(int64_t time, uint16_t device, int64_t bytes, int64_t total)
{
    return (struct record){
        .kind = RECORD_MEMORY,
        .time = time,
        .device = device,
        .thread = NAME_NONE,
        .memory = {.bytes = bytes, .total = total, .reserved = UNKNOWN},
    };
}

static void add_change(struct fixture *fixture, int64_t time, uint16_t device, int64_t bytes, int64_t total)
{
    struct record event = change_at(time, device, bytes, total);
    builder_add_record(fixture->builder, &event);
}

static void add_failure(struct fixture *fixture, int64_t time, uint16_t device, int64_t bytes)
{
    struct record event = change_at(time, device, bytes, UNKNOWN);
    event.kind = RECORD_FAILURE;
    builder_add_record(fixture->builder, &event);
}

static uint32_t thread_named(struct fixture *fixture, const char *name)
{
    return builder_add_thread(fixture->builder,
                              (struct thread_name){.process = slice_of("1"), .thread = slice_of(name)});
}

static struct record add_span(struct fixture *fixture, enum record_kind kind, uint8_t flags, int64_t time,
                              const char *thread)
{
    struct record span = {
        .kind = (uint8_t)kind,
        .flags = flags,
        .time = time,
        .span = {.end = time + 5, .correlation = UNKNOWN, .shapes = NAME_NONE},
    };
    span.thread = thread_named(fixture, thread);
    span.span.name = builder_add_name(fixture->builder, slice_of("span"));
    builder_add_record(fixture->builder, &span);
    return span;
}

/* Closes the cursor. */
static size_t count_records(struct cursor *cursor)
{
    size_t count = 0;
    while (cursor_next(cursor))
        count++;
    cursor_close(cursor);
    return count;
}

static void a_trace_without_anything_is_complete_and_has_nothing(void **state)
{
    struct trace *trace = finish(*state);
    assert_true(trace_is_complete(trace));
    assert_true(trace->rank == UNKNOWN);
    assert_false(trace->memory.any);
    assert_false(trace->work.any);
    assert_false(trace->has.operators || trace->has.frames || trace->has.shapes || trace->has.gpu_work);
    assert_int_equal(count_records(trace_open_memory_events(trace)), 0);
}

static void records_come_back_by_time_and_then_as_they_were_added(void **state)
{
    /* Several of the builder's own batches, and so few times that most records tie. */
    enum { RECORDS = 60000, TIMES = 50 };
    struct fixture *fixture = *state;
    uint16_t device = add_device(fixture, gpu);
    uint64_t seed = 1;
    int64_t added = 0;
    /* Each record's size is its place in the order of adding. */
    while (added < RECORDS) {
        int64_t time = random_below(&seed, TIMES);
        if (random_below(&seed, 20000) != 0) {
            add_change(fixture, time, device, added, 0);
            added++;
            continue;
        }
        struct record sorted[] = {change_at(time, device, added, 0),
                                  change_at(time + 1, device, added + 1, 0)};
        builder_add_batch(fixture->builder, &(record_list){.items = sorted, .count = COUNT_OF(sorted)});
        added += (int64_t)COUNT_OF(sorted);
    }

    struct cursor *cursor = trace_open_memory_events(finish(fixture));
    struct record previous = {.time = -1};
    int64_t seen = 0;
    const struct record *event;
    while ((event = cursor_next(cursor))) {
        assert_true(event->time >= previous.time);
        if (event->time == previous.time)
            assert_true(event->memory.bytes > previous.memory.bytes);
        previous = *event;
        seen++;
    }
    cursor_close(cursor);
    assert_int_equal(seen, added);
}

static void a_single_record_stays_before_a_later_batch_with_its_time(void **state)
{
    struct fixture *fixture = *state;
    uint16_t device = add_device(fixture, gpu);
    add_change(fixture, 10, device, 111, 111);
    struct record later = change_at(10, device, 222, 333);
    builder_add_batch(fixture->builder, &(record_list){.items = &later, .count = 1});

    struct cursor *cursor = trace_open_memory_events(finish(fixture));
    assert_int_equal(cursor_next(cursor)->memory.bytes, 111);
    assert_int_equal(cursor_next(cursor)->memory.bytes, 222);
    cursor_close(cursor);
}

static void each_record_goes_to_its_own_cursor_and_shows_in_the_contents(void **state)
{
    struct fixture *fixture = *state;
    add_change(fixture, 1, add_device(fixture, gpu), 512, 512);
    add_span(fixture, RECORD_FRAME, 0, 2, "main");
    add_span(fixture, RECORD_LAUNCH, 0, 3, "main");
    add_span(fixture, RECORD_GPU, 0, 4, "stream");
    add_span(fixture, RECORD_GPU, 0, 5, "stream");
    add_span(fixture, RECORD_GPU, 0, 6, "stream");

    struct trace *trace = finish(fixture);
    assert_int_equal(count_records(trace_open_memory_events(trace)), 1);
    assert_int_equal(count_records(trace_open_host_spans(trace)), 2);
    assert_int_equal(count_records(trace_open_gpu_spans(trace)), 3);
    assert_true(trace->has.frames);
    assert_true(trace->has.gpu_work);
    assert_false(trace->has.operators);
}

static void equal_texts_share_a_number_and_names_become_utf8(void **state)
{
    struct fixture *fixture = *state;
    struct builder *builder = fixture->builder;
    uint32_t name = builder_add_name(builder, slice_of("a\xff"));
    assert_int_not_equal(builder_add_name(builder, slice_of("b")), name);
    assert_int_equal(builder_add_name(builder, slice_of("a\xfe")), name);
    uint32_t shapes = builder_add_shapes(builder, slice_of("[[2,3]]"));
    struct thread_name first = {.process = slice_of("1"), .thread = slice_of("23")};
    struct thread_name second = {.process = slice_of("12"), .thread = slice_of("3")};
    uint32_t thread = builder_add_thread(builder, first);
    assert_int_not_equal(builder_add_thread(builder, second), thread);

    struct trace *trace = finish(fixture);
    assert_string_equal(names_text(&trace->names, name), "a\xef\xbf\xbd");
    assert_string_equal(names_text(&trace->shapes, shapes), "[[2,3]]");
    assert_true(trace->has.shapes);
    assert_true(slice_is(trace_thread_name(trace, thread).process, "1"));
    assert_true(slice_is(trace_thread_name(trace, thread).thread, "23"));
}

static void a_format_without_threads_has_one_without_a_name(void **state)
{
    struct fixture *fixture = *state;
    uint32_t thread = builder_add_thread(fixture->builder, (struct thread_name){0});
    const struct trace *trace = finish(fixture);
    assert_int_equal(trace_main_thread(trace), thread);
    assert_true(slice_is(trace_thread_name(trace, thread).process, ""));
    assert_true(slice_is(trace_thread_name(trace, thread).thread, ""));
}

static void devices_are_named_and_have_no_capacity_until_it_is_set(void **state)
{
    struct fixture *fixture = *state;
    assert_int_equal(add_device(fixture, cpu), 0);
    assert_int_equal(add_device(fixture, gpu), 1);
    assert_int_equal(add_device(fixture, cpu), 0);
    add_device(fixture, (struct device_key){.type = 20, .id = 0});
    add_device(fixture, (struct device_key){.type = 21, .id = 0});
    add_device(fixture, (struct device_key){.type = INT32_MIN + 1, .id = INT32_MIN});
    builder_set_capacity(fixture->builder, 1, 4096);

    const struct device *devices = finish(fixture)->devices.items;
    assert_string_equal(devices[0].name, "cpu");
    assert_string_equal(devices[1].name, "cuda:3");
    assert_string_equal(devices[2].name, "privateuse1:0");
    assert_string_equal(devices[3].name, "type21:0");
    assert_string_equal(devices[4].name, "type-2147483647:-2147483648");
    assert_true(devices[0].capacity == UNKNOWN);
    assert_int_equal(devices[1].capacity, 4096);
}

static void one_device_more_than_the_limit_is_refused(void **state)
{
    struct fixture *fixture = *state;
    for (int32_t id = 0; id < 1024; id++)
        add_device(fixture, (struct device_key){.type = DEVICE_TYPE_CUDA, .id = id});
    uint16_t number;
    struct error error;
    assert_false(builder_add_device(fixture->builder, cpu, &number, &error));
    assert_non_null(strstr(error.cause, "more than 1,024 devices"));
    assert_int_equal(add_device(fixture, gpu), 3);
}

static void a_device_knows_its_earliest_events_in_any_order(void **state)
{
    struct fixture *fixture = *state;
    uint16_t on_cpu = add_device(fixture, cpu);
    uint16_t on_gpu = add_device(fixture, gpu);
    struct record addressed = change_at(40, on_cpu, 4, 400);
    addressed.flags = RECORD_HAS_ADDRESS;
    builder_add_batch(fixture->builder, &(record_list){.items = &addressed, .count = 1});
    add_change(fixture, 30, on_cpu, 3, 300);
    add_change(fixture, 20, on_cpu, 2, 0);
    add_change(fixture, 10, on_cpu, 1, UNKNOWN);
    add_change(fixture, 25, on_gpu, -8, 0);
    add_failure(fixture, 90, on_gpu, 900);
    add_failure(fixture, 5, on_gpu, 500);

    struct trace *trace = finish(fixture);
    const struct device *devices = trace->devices.items;
    assert_int_equal(devices[on_cpu].events, 4);
    assert_int_equal(devices[on_cpu].addressed, 1);
    assert_int_equal(devices[on_cpu].first.time, 10);
    /* A total of 0 gives a baseline on a GPU, but not on the CPU. */
    assert_int_equal(devices[on_cpu].first_with_total.time, 30);
    assert_int_equal(devices[on_gpu].first_with_total.time, 25);
    assert_false(devices[on_cpu].has_failure);
    assert_int_equal(devices[on_gpu].events, 1);
    assert_int_equal(devices[on_gpu].first_failure.memory.bytes, 500);
    assert_int_equal(trace->memory.start, 10);
    assert_int_equal(trace->memory.end, 40);
}

static void a_failure_alone_gives_time_zero(void **state)
{
    struct fixture *fixture = *state;
    add_failure(fixture, 70, add_device(fixture, gpu), 500);
    builder_add_work(fixture->builder, (struct extent){.any = true, .start = 20, .end = 90});
    assert_int_equal(trace_origin(finish(fixture)), 70);
}

static void without_memory_events_the_work_gives_time_zero(void **state)
{
    struct fixture *fixture = *state;
    builder_add_work(fixture->builder, (struct extent){.any = true, .start = 50, .end = 90});
    builder_add_work(fixture->builder, (struct extent){0});
    builder_add_work(fixture->builder, (struct extent){.any = true, .start = 20, .end = 30});
    struct trace *trace = finish(fixture);
    assert_int_equal(trace_origin(trace), 20);
    assert_int_equal(trace->work.end, 90);
}

static void sizes_that_cannot_be_added_up_are_refused(void **state)
{
    struct fixture *fixture = *state;
    uint16_t device = add_device(fixture, gpu);
    add_change(fixture, 1, device, BUILDER_LARGEST_SIZE, UNKNOWN);
    add_change(fixture, 2, device, -BUILDER_LARGEST_SIZE, UNKNOWN);
    struct error error;
    assert_false(builder_finish(fixture->builder, &error));
    assert_non_null(strstr(error.cause, "4 EiB"));
}

static void steps_are_listed_by_start_and_give_the_main_thread(void **state)
{
    struct fixture *fixture = *state;
    add_span(fixture, RECORD_OPERATOR, 0, 1, "loader");
    add_span(fixture, RECORD_ANNOTATION, RECORD_STEP, 30, "late");
    struct record first_step = add_span(fixture, RECORD_OPERATOR, RECORD_STEP, 10, "main");

    struct trace *trace = finish(fixture);
    assert_int_equal(trace->steps.count, 2);
    assert_int_equal(trace->steps.items[0].time, 10);
    assert_int_equal(trace_main_thread(trace), first_step.thread);
    assert_false(trace_is_operator(trace, &first_step));
}

static void without_steps_the_first_known_span_gives_the_main_thread(void **state)
{
    struct fixture *fixture = *state;
    add_span(fixture, RECORD_FRAME, 0, 1, "python");
    add_span(fixture, RECORD_OTHER, 0, 2, "other");
    add_span(fixture, RECORD_OPERATOR, 0, 9, "backward");
    struct record annotation = add_span(fixture, RECORD_ANNOTATION, RECORD_PHASE, 8, "main");
    assert_int_equal(trace_main_thread(finish(fixture)), annotation.thread);
}

static void other_spans_stand_in_for_operators_where_there_are_none(void **state)
{
    struct fixture *fixture = *state;
    add_span(fixture, RECORD_OTHER, 0, 7, "late");
    struct record other = add_span(fixture, RECORD_OTHER, 0, 2, "early");
    struct trace *trace = finish(fixture);
    assert_true(trace->has.operators);
    assert_true(trace_is_operator(trace, &other));
    assert_int_equal(trace->unranked_spans, 0);
    assert_int_equal(trace_main_thread(trace), other.thread);
}

static void other_spans_are_unranked_beside_operators_that_were_not_kept(void **state)
{
    struct fixture *fixture = *state;
    struct record other = add_span(fixture, RECORD_OTHER, 0, 2, "main");
    builder_note_operators(fixture->builder);
    struct trace *trace = finish(fixture);
    assert_false(trace_is_operator(trace, &other));
    assert_int_equal(trace->unranked_spans, 1);
}

static void damage_costs_what_its_reader_says(void **state)
{
    struct fixture *fixture = *state;
    struct builder *builder = fixture->builder;
    finding_list findings = {0};

    builder_add_damage(builder, DAMAGE_SUSPECTED, "it looks odd", "check it");
    assert_false(trace_describe_damage(builder_peek(builder), &findings));
    assert_true(trace_is_complete(builder_peek(builder)));

    builder_add_damage(builder, DAMAGE_SPARES_MEMORY, "a name is 100% wrong", "it is kept");
    assert_true(trace_describe_damage(builder_peek(builder), &findings));
    assert_true(trace_is_complete(builder_peek(builder)));
    findings_free(&findings);

    builder_add_damage(builder, DAMAGE_LOSES_MEMORY, "it is cut", "copy it again");
    struct trace *trace = finish(fixture);
    assert_false(trace_is_complete(trace));
    trace_describe_damage(trace, &findings);
    assert_int_equal(findings.count, 3);
    assert_int_equal(findings.items[1].severity, SEVERITY_WARNING);
    assert_string_equal(findings.items[1].cause, "a name is 100% wrong");
    assert_string_equal(findings.items[1].remedy, "it is kept");
    findings_free(&findings);
}

struct counting_extras {
    struct trace_extras base;
    int releases;
};

static void count_release(struct trace_extras *base)
{
    struct counting_extras *extras = (struct counting_extras *)base;
    extras->releases++;
}

static void a_trace_keeps_what_was_stated_and_releases_its_extras_once(void **state)
{
    struct fixture *fixture = *state;
    static struct counting_extras extras = {.base = {.release = count_release}};
    builder_set_extras(fixture->builder, &extras.base);
    builder_set_rank(fixture->builder, 0, 8);
    builder_count_events(fixture->builder, 40);
    builder_count_events(fixture->builder, 2);

    struct trace *trace = finish(fixture);
    assert_int_equal(trace->rank, 0);
    assert_int_equal(trace->world_size, 8);
    assert_int_equal(trace->event_count, 42);
    trace_free(trace);
    trace_free(trace);
    assert_int_equal(extras.releases, 1);
}

static void a_span_is_wanted_for_its_kind_or_for_a_flag(void **state)
{
    struct record plain = {.kind = RECORD_OPERATOR};
    struct record phase = {.kind = RECORD_OPERATOR, .flags = RECORD_PHASE};
    struct record step = {.kind = RECORD_ANNOTATION, .flags = RECORD_STEP};
    struct record joined = {.kind = RECORD_IGNORED, .flags = RECORD_JOINED};
    assert_true(wants_include_span(WANT_OPERATORS, &plain));
    assert_false(wants_include_span(WANT_SPANS & ~WANT_OPERATORS, &plain));
    assert_true(wants_include_span(WANT_OPERATORS, &phase));
    assert_true(wants_include_span(WANT_PHASES, &phase));
    assert_true(wants_include_span(WANT_STEPS, &step));
    assert_false(wants_include_span(WANT_SPANS & ~WANT_STEPS, &step));
    assert_true(wants_include_span(WANT_PAIRS, &joined));
    assert_false(wants_include_span(WANT_SPANS & ~WANT_PAIRS, &joined));
}

#define BUILDER_TEST(test) cmocka_unit_test_setup_teardown(test, start_trace, free_trace)

UNIT_SUITE(builder)
{
    const struct CMUnitTest tests[] = {
        BUILDER_TEST(a_trace_without_anything_is_complete_and_has_nothing),
        BUILDER_TEST(records_come_back_by_time_and_then_as_they_were_added),
        BUILDER_TEST(a_single_record_stays_before_a_later_batch_with_its_time),
        BUILDER_TEST(each_record_goes_to_its_own_cursor_and_shows_in_the_contents),
        BUILDER_TEST(equal_texts_share_a_number_and_names_become_utf8),
        BUILDER_TEST(a_format_without_threads_has_one_without_a_name),
        BUILDER_TEST(devices_are_named_and_have_no_capacity_until_it_is_set),
        BUILDER_TEST(one_device_more_than_the_limit_is_refused),
        BUILDER_TEST(a_device_knows_its_earliest_events_in_any_order),
        BUILDER_TEST(a_failure_alone_gives_time_zero),
        BUILDER_TEST(without_memory_events_the_work_gives_time_zero),
        BUILDER_TEST(sizes_that_cannot_be_added_up_are_refused),
        BUILDER_TEST(steps_are_listed_by_start_and_give_the_main_thread),
        BUILDER_TEST(without_steps_the_first_known_span_gives_the_main_thread),
        BUILDER_TEST(other_spans_stand_in_for_operators_where_there_are_none),
        BUILDER_TEST(other_spans_are_unranked_beside_operators_that_were_not_kept),
        BUILDER_TEST(damage_costs_what_its_reader_says),
        BUILDER_TEST(a_trace_keeps_what_was_stated_and_releases_its_extras_once),
        cmocka_unit_test(a_span_is_wanted_for_its_kind_or_for_a_flag),
    };
    return cmocka_run_group_tests_name("builder", tests, NULL, NULL);
}
