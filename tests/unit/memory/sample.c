#include "unit/memory/sample.h"

#include "base/buffer.h"
#include "base/order.h"
#include "base/unknown.h"
#include "unit/formats/digest.h"
#include "unit/suite.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SAMPLE_COUNT = 300,
    MOST_EVENTS = 90,
    MOST_SPANS = 120,
    THREAD_COUNT = 3,
    ADDRESS_COUNT = 12, /* few, so that they are used again */
    FIRST_TIME = 5000,
    RUN_LENGTH = 120, /* short, so that times tie */
    MARGIN = 10,
    DEVICES_IN_FILES = SAMPLE_SHARED,
};

const char *const sample_device_names[SAMPLE_DEVICE_COUNT] = {
    [SAMPLE_CUDA_0] = "cuda:0", [SAMPLE_CUDA_1] = "cuda:1", [SAMPLE_HIP_0] = "hip:0",
    [SAMPLE_CPU] = "cpu",       [SAMPLE_SHARED] = "shared",
};

static const struct device_key device_keys[DEVICES_IN_FILES] = {
    [SAMPLE_CUDA_0] = {.type = 1, .id = 0},
    [SAMPLE_CUDA_1] = {.type = 1, .id = 1},
    [SAMPLE_HIP_0] = {.type = 6, .id = 0},
    [SAMPLE_CPU] = {.type = 0, .id = -1},
};

static const struct sample_span native_spans[] = {
    {.category = "cpu_op", .name = "aten::mm", .shapes = "[[2,3],[3,4]]", .traits = TRAIT_OPERATOR},
    {.category = "cpu_op", .name = "aten::linear", .shapes = "[[8]]", .traits = TRAIT_OPERATOR},
    {.category = "cpu_op", .name = "aten::add", .traits = TRAIT_OPERATOR},
    {.category = "cpu_op", .name = "odd;name;", .traits = TRAIT_OPERATOR},
    {.category = "cpu_op", .name = "aten::empty", .shapes = "[[]]", .traits = TRAIT_OPERATOR | TRAIT_HELPER},
    {.category = "cpu_op", .name = "aten::empty_like", .traits = TRAIT_OPERATOR | TRAIT_HELPER},
    {.category = "cpu_op", .name = "aten::resize_", .traits = TRAIT_OPERATOR | TRAIT_HELPER},
    {.category = "cpu_op",
     .name = "autograd::engine::evaluate_function: MmBackward0",
     .traits = TRAIT_OPERATOR | TRAIT_BACKWARD},
    {.category = "cpu_op",
     .name = "Optimizer.step#SGD.step",
     .traits = TRAIT_OPERATOR | TRAIT_PHASE | TRAIT_OPTIMIZER},
    {.category = "user_annotation", .name = "forward", .traits = TRAIT_PHASE},
    {.category = "user_annotation",
     .name = "## Call CompiledFxGraph f62a3ybw ##",
     .lasting_name = "## Call CompiledFxGraph",
     .traits = TRAIT_WRAPPER},
    {.category = "user_annotation",
     .name = "[pl][module]torch.nn.Conv2d: net.0",
     .module_class = "Conv2d",
     .traits = TRAIT_MODULE},
    {.category = "cuda_runtime", .name = "cudaMalloc", .traits = TRAIT_LAUNCH},
    {.category = "elsewhere", .name = "no operator"},
};

static const struct sample_span python_spans[] = {
    {.category = "python_function", .name = "train.py(41): step", .traits = TRAIT_USER_CALL},
    {.category = "python_function", .name = "torchvision/ops.py(7): nms", .traits = TRAIT_USER_CALL},
    {.category = "python_function", .name = "torch/_tensor.py(9): backward", .traits = TRAIT_INTERNAL_CALL},
    {.category = "python_function", .name = "<eval_with_key>.3(4): forward", .traits = TRAIT_GENERATED_CALL},
    {.category = "python_function", .name = "<built-in function linear>", .traits = TRAIT_INTERNAL_CALL},
    {.category = "python_function",
     .name = "nn.Module: Linear_0",
     .module_class = "Linear",
     .traits = TRAIT_MODULE},
    {.category = "python_function",
     .name = "nn.Module: Linear_1",
     .module_class = "Linear",
     .traits = TRAIT_MODULE},
    {.category = "python_function",
     .name = "nn.Module: My_net",
     .module_class = "My_net",
     .traits = TRAIT_MODULE},
};

static const char *const step_names[] = {"ProfilerStep#3", "ProfilerStep#4", "ProfilerStep#5",
                                         "ProfilerStep#6"};

/* The seed of the sample that is being checked, or 0 between checks. */
static uint64_t current_seed;

static void write_microseconds(struct buffer *json, const char *key, int64_t nanoseconds)
{
    buffer_printf(json, ",\"%s\":%" PRId64 ".%03" PRId64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void write_event(struct buffer *json, const struct sample_event *event)
{
    const char *name = event->failed ? "[OutOfMemory]" : "[memory]";
    struct device_key key = device_keys[event->device];
    buffer_printf(json, "{\"ph\":\"i\",\"name\":\"%s\",\"pid\":1,\"tid\":%" PRIu32, name, event->thread);
    write_microseconds(json, "ts", event->time);
    buffer_printf(json, ",\"args\":{\"Device Type\":%d,\"Device Id\":%d", key.type, key.id);
    buffer_printf(json, ",\"Bytes\":%" PRId64, event->bytes);
    if (event->total != UNKNOWN)
        buffer_printf(json, ",\"Total Allocated\":%" PRId64, event->total);
    if (event->total != UNKNOWN && event->reserved != UNKNOWN)
        buffer_printf(json, ",\"Total Reserved\":%" PRId64, event->reserved);
    if (event->address != 0)
        buffer_printf(json, ",\"Addr\":%" PRIu64, event->address);
    buffer_add(json, "}},\n");
}

static void write_span(struct buffer *json, const struct sample_span *span)
{
    buffer_printf(json, "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":1,\"tid\":%" PRIu32,
                  span->category, span->name, span->thread);
    write_microseconds(json, "ts", span->start);
    write_microseconds(json, "dur", span->end - span->start);
    if (span->sequence != 0)
        buffer_printf(json, ",\"args\":{\"Sequence number\":%" PRId64 "}", span->sequence);
    else if (span->shapes)
        buffer_printf(json, ",\"args\":{\"Input Dims\":%s}", span->shapes);
    buffer_add(json, "},\n");
}

static void read_sample(struct sample *sample)
{
    struct buffer json = {0};
    buffer_add(&json, "{\"traceEvents\":[\n");
    ARRAY_EACH (event, sample->events)
        write_event(&json, event);
    ARRAY_EACH (span, sample->spans)
        write_span(&json, span);
    /* Something must follow the last comma. */
    buffer_add(&json, "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1}]}");

    struct read_options options = {.wants = WANT_EVERYTHING, .threads = 1};
    struct error error;
    if (!digest_load(buffer_slice(&json), &options, &sample->trace, &error))
        fail_msg("%s", error.cause);
    assert_true(trace_is_complete(&sample->trace));
    buffer_free(&json);
}

void sample_make(struct sample *sample, const struct sample_event *events, size_t event_count,
                 const struct sample_span *spans, size_t span_count)
{
    *sample = (struct sample){0};
    for (size_t i = 0; i < event_count; i++)
        *ARRAY_PUSH(sample->events) = events[i];
    for (size_t i = 0; i < span_count; i++)
        *ARRAY_PUSH(sample->spans) = spans[i];
    read_sample(sample);
}

void sample_free(struct sample *sample)
{
    free(sample->events.items);
    free(sample->spans.items);
    summary_free(&sample->summary);
    trace_free(&sample->trace);
}

static uint32_t draw(struct sample *sample, uint32_t bound)
{
    return random_below(&sample->random, bound);
}

static bool one_in(struct sample *sample, uint32_t odds)
{
    return draw(sample, odds) == 0;
}

/* Few, so that blocks share a size. */
static int64_t draw_size(struct sample *sample)
{
    return 512 * (1 + (int64_t)draw(sample, 5));
}

int64_t sample_random_time(struct sample *sample)
{
    return FIRST_TIME - MARGIN + draw(sample, RUN_LENGTH + 2 * MARGIN);
}

/* The truth about one device, of which the trace shows a part. */
struct allocator {
    bool gives_totals;
    bool gives_addresses;
    int64_t allocated;
    int64_t reserved;
    int64_t sizes[ADDRESS_COUNT]; /* of the block at each address, or 0 */
};

static struct allocator draw_allocator(struct sample *sample)
{
    struct allocator allocator = {0};
    allocator.gives_totals = !one_in(sample, 5);
    allocator.gives_addresses = !one_in(sample, 4);
    bool has_older_memory = one_in(sample, 2);
    for (size_t i = 0; i < ADDRESS_COUNT; i++) {
        if (has_older_memory && one_in(sample, 3))
            allocator.sizes[i] = draw_size(sample);
        allocator.allocated += allocator.sizes[i];
    }
    return allocator;
}

/* Frees the block at a random address, or allocates one there. */
static void use_allocator(struct sample *sample, struct allocator *allocator, struct sample_event *event)
{
    uint32_t place = draw(sample, ADDRESS_COUNT);
    int64_t held = allocator->sizes[place];
    event->bytes = held > 0 ? -held : draw_size(sample);
    allocator->sizes[place] += event->bytes;
    allocator->allocated += event->bytes;
    if (allocator->gives_addresses && !one_in(sample, 30))
        event->address = 4096 * (1 + (uint64_t)place);
}

static void write_totals(struct sample *sample, struct allocator *allocator, struct sample_event *event)
{
    event->total = UNKNOWN;
    event->reserved = UNKNOWN;
    if (!allocator->gives_totals)
        return;
    if (allocator->allocated > allocator->reserved)
        allocator->reserved = allocator->allocated + draw_size(sample);
    else if (one_in(sample, 15))
        allocator->reserved = allocator->allocated;
    event->total = allocator->allocated;
    if (event->device == SAMPLE_CPU)
        event->reserved = 0;
    else if (!one_in(sample, 10))
        event->reserved = allocator->reserved;
}

static void draw_event(struct sample *sample, struct allocator *allocator, struct sample_event *event)
{
    if (one_in(sample, 20)) {
        event->failed = true;
        event->bytes = draw_size(sample);
        write_totals(sample, allocator, event);
    } else if (event->device == SAMPLE_CPU && allocator->gives_totals && one_in(sample, 8)) {
        /* Of the second allocator: both totals stay 0. */
        event->bytes = one_in(sample, 3) ? -8 : 8;
        event->address = allocator->gives_addresses ? 8 * (1 + draw(sample, 3)) : 0;
    } else {
        /* An event that the profiler missed. */
        if (one_in(sample, 12)) {
            struct sample_event missed = {0};
            use_allocator(sample, allocator, &missed);
        }
        use_allocator(sample, allocator, event);
        write_totals(sample, allocator, event);
    }
}

static void draw_events(struct sample *sample)
{
    struct allocator allocators[DEVICES_IN_FILES];
    for (size_t i = 0; i < DEVICES_IN_FILES; i++)
        allocators[i] = draw_allocator(sample);
    uint32_t first_device = draw(sample, DEVICES_IN_FILES);
    uint32_t device_count = 1 + draw(sample, DEVICES_IN_FILES);
    /* With only a few events, a device may have nothing but a failed request. */
    uint32_t most_events = one_in(sample, 5) ? 5 : MOST_EVENTS;
    uint32_t event_count = 1 + draw(sample, most_events);

    int64_t time = FIRST_TIME;
    for (uint32_t i = 0; i < event_count; i++) {
        time += draw(sample, 3);
        struct sample_event event = {.time = time};
        event.device = (first_device + draw(sample, device_count)) % DEVICES_IN_FILES;
        event.thread = draw(sample, THREAD_COUNT);
        draw_event(sample, &allocators[event.device], &event);
        *ARRAY_PUSH(sample->events) = event;
    }
}

static bool comes_before(const struct sample_span *first, const struct sample_span *second)
{
    if (first->start != second->start)
        return first->start < second->start;
    return first->end > second->end;
}

static void insert_span(struct sample *sample, struct sample_span span)
{
    size_t place = sample->spans.count;
    *ARRAY_PUSH(sample->spans) = span;
    struct sample_span *spans = sample->spans.items;
    while (place > 0 && comes_before(&span, &spans[place - 1])) {
        spans[place] = spans[place - 1];
        place--;
    }
    spans[place] = span;
}

/* They follow one another, some with a gap between them, and some of no length. */
static void draw_steps(struct sample *sample)
{
    uint32_t count = draw(sample, COUNT_OF(step_names) + 1);
    int64_t time = FIRST_TIME - MARGIN + draw(sample, 2 * MARGIN);
    for (uint32_t i = 0; i < count; i++) {
        struct sample_span step = {
            .start = time,
            .end = time + draw(sample, 30),
            .thread = sample->main_thread,
            .category = "user_annotation",
            .name = step_names[i],
            .lasting_name = "ProfilerStep",
            .traits = TRAIT_STEP,
        };
        insert_span(sample, step);
        time = MAXIMUM(step.end, step.start + 1) + draw(sample, 3);
    }
}

static void draw_spans(struct sample *sample)
{
    /* Without steps, the thread of the first operator is the main one. */
    sample->main_thread = draw(sample, THREAD_COUNT);
    struct sample_span first = native_spans[0];
    first.start = FIRST_TIME - 2 * MARGIN;
    first.end = first.start + 1;
    first.thread = sample->main_thread;
    insert_span(sample, first);
    draw_steps(sample);

    bool has_python = !one_in(sample, 3);
    uint32_t longest = one_in(sample, 4) ? RUN_LENGTH : RUN_LENGTH / 6;
    uint32_t count = draw(sample, MOST_SPANS);
    for (uint32_t i = 0; i < count; i++) {
        struct sample_span span;
        if (has_python && one_in(sample, 3))
            span = python_spans[draw(sample, COUNT_OF(python_spans))];
        else
            span = native_spans[draw(sample, COUNT_OF(native_spans))];
        span.start = sample_random_time(sample);
        span.end = span.start + draw(sample, longest);
        span.thread = draw(sample, THREAD_COUNT);
        insert_span(sample, span);
    }
}

static void draw_request(struct sample *sample)
{
    sample->window = WINDOW_WHOLE;
    if (one_in(sample, 2)) {
        sample->window.from = sample_random_time(sample);
        sample->window.to = sample->window.from + draw(sample, RUN_LENGTH);
    }
    if (one_in(sample, 4))
        sample->device_choice = "cuda:1,cpu";
}

void sample_check_random(void (*check)(struct sample *sample))
{
    for (current_seed = 1; current_seed <= SAMPLE_COUNT; current_seed++) {
        struct sample sample = {.random = current_seed};
        draw_events(&sample);
        draw_spans(&sample);
        draw_request(&sample);
        read_sample(&sample);
        summary_measure(&sample.trace, sample.window, sample.device_choice, &sample.summary);
        check(&sample);
        sample_free(&sample);
    }
    current_seed = 0;
}

int sample_report_seed(void **state)
{
    (void)state;
    if (current_seed != 0)
        print_error("It failed on the sample of seed %" PRIu64 ".\n", current_seed);
    current_seed = 0;
    return 0;
}

const char *sample_lasting_name(const struct sample_span *span)
{
    return span->lasting_name ? span->lasting_name : span->name;
}

enum sample_device sample_device_named(const char *name)
{
    for (enum sample_device device = 0; device < SAMPLE_DEVICE_COUNT; device++)
        if (strcmp(name, sample_device_names[device]) == 0)
            return device;
    fail_msg("a sample has no device %s", name);
    return SAMPLE_CPU;
}

uint32_t sample_thread(const struct sample *sample, uint32_t trace_thread)
{
    /* A sample's thread has an id of one digit. */
    struct slice id = trace_thread_name(&sample->trace, trace_thread).thread;
    return (uint32_t)(id.data[0] - '0');
}

void sample_assert_finding(const struct finding *finding, enum severity severity, const char *text)
{
    struct buffer written = {0};
    finding_write(finding, &written);
    assert_string_equal(buffer_text(&written), text);
    assert_int_equal(finding->severity, severity);
    buffer_free(&written);
}

struct block_log sample_log(struct trace *trace, const struct summary *summary, struct log_options options)
{
    struct summary whole = {0};
    if (!summary)
        summary_measure(trace, WINDOW_WHOLE, NULL, &whole);
    struct block_log log;
    struct error error;
    assert_true(summary_log_blocks(summary ? summary : &whole, trace, options, &log, &error));
    summary_free(&whole);
    return log;
}
