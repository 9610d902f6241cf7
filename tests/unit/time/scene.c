#include "unit/time/scene.h"

#include "base/buffer.h"
#include "base/order.h"
#include "time/from_trace.h"
#include "unit/formats/digest.h"
#include "unit/suite.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const scene_phase_names[] = {"load", "train", "save", NULL};
const char *const scene_operator_names[] = {"aten::mm", "aten::add", "aten::relu", SCENE_BACKWARD_OPERATOR,
                                            NULL};
const char *const scene_kernel_names[] = {"gemm", "fill", NULL};
const char *const scene_shapes[] = {"[[2,3]]", "[[4]]", "[]", NULL};
const char *const scene_section_names[] = {"load", "train", "save", SCENE_FORWARD, SCENE_BACKWARD, NULL};

/* Writing and reading */

static void write_span(struct buffer *text, const struct scene_span *span)
{
    static const char *const categories[] = {
        [SCENE_STEP] = "user_annotation",  [SCENE_PHASE] = "user_annotation", [SCENE_OPERATOR] = "cpu_op",
        [SCENE_FRAME] = "python_function", [SCENE_LAUNCH] = "cuda_runtime",   [SCENE_KERNEL] = "kernel",
    };
    buffer_printf(text, "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,",
                  categories[span->kind], span->name, span->thread);
    /* The file's times are microseconds. */
    buffer_printf(text, "\"ts\":%" PRId64 "e-3,\"dur\":%" PRId64 "e-3", span->start, span->end - span->start);
    if (span->shapes)
        buffer_printf(text, ",\"args\":{\"Input Dims\":%s}", span->shapes);
    else if (span->correlation != 0)
        buffer_printf(text, ",\"args\":{\"correlation\":%" PRId64 "}", span->correlation);
    buffer_add(text, "}");
}

void scene_load(struct trace *trace, const struct scene_span *spans, size_t count)
{
    struct buffer text = {0};
    buffer_add(&text, "{\"schemaVersion\":1,\"traceEvents\":[");
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_add(&text, ",\n");
        write_span(&text, &spans[i]);
    }
    buffer_add(&text, "]}");

    struct read_options options = {.wants = WANT_EVERYTHING, .threads = 1};
    struct error error;
    if (!digest_load(buffer_slice(&text), &options, trace, &error))
        fail_msg("%s", error.cause);
    buffer_free(&text);
}

static void time_trace(struct trace *trace, struct window window, struct timing_request request,
                       struct timing *timing)
{
    rule_list no_rules = {0};
    request.rules = &no_rules;
    timing_open(timing);
    timing_from_trace(timing, trace, window, &request);
    timing_rank(timing, &no_rules);
}

void scene_time_by_operator(struct trace *trace, struct window window, struct timing *timing)
{
    time_trace(trace, window, (struct timing_request){.kernels = false}, timing);
}

void scene_time_by_kernel(struct trace *trace, struct window window, struct timing *timing)
{
    time_trace(trace, window, (struct timing_request){.kernels = true}, timing);
}

/* Spans */

bool scene_covers(const struct scene_span *span, int64_t time)
{
    return span->start <= time && time < span->end;
}

bool scene_is_call(const struct scene_span *span)
{
    return span->kind == SCENE_STEP || span->kind == SCENE_PHASE || span->kind == SCENE_OPERATOR;
}

int64_t scene_length(const struct scene *scene, const struct scene_span *span)
{
    int64_t length = 0;
    for (int64_t time = scene->from; time < scene->to; time++) {
        if (scene_covers(span, time))
            length++;
    }
    return length;
}

bool scene_counts(const struct scene *scene, const struct scene_span *span)
{
    if (span->start == span->end)
        return scene->from <= span->start && span->start <= scene->to;
    return scene_length(scene, span) > 0;
}

bool scene_is_in(const struct scene_span *span, const char *section)
{
    return strcmp(section, SCENE_ALL) == 0 || strcmp(section, span->section) == 0;
}

/* Sections and states */

static enum timing_state state_by_step(const struct scene *scene, int64_t time)
{
    ARRAY_EACH (span, scene->spans) {
        if (strcmp(span->name, "ProfilerStep#0") == 0 && scene_covers(span, time))
            return STATE_COLD;
    }
    return STATE_WARM;
}

static enum timing_state state_by_call(const struct scene *scene, const struct scene_span *phase)
{
    size_t earlier = 0;
    size_t later = 0;
    ARRAY_EACH (other, scene->spans) {
        if (!other->outermost || strcmp(other->name, phase->name) != 0)
            continue;
        if (other < phase)
            earlier++;
        if (other > phase)
            later++;
    }
    if (earlier == 0 && later > 0)
        return STATE_COLD;
    return STATE_WARM;
}

/* The outermost phase of the thread in which `span` starts, or NULL. */
static const struct scene_span *phase_around(const struct scene *scene, const struct scene_span *span,
                                             int thread)
{
    for (const struct scene_span *other = scene->spans.items; other < span; other++) {
        if (other->outermost && other->thread == thread && scene_covers(other, span->start))
            return other;
    }
    return NULL;
}

static bool starts_in_backward(const struct scene *scene, const struct scene_span *span)
{
    for (const struct scene_span *other = scene->spans.items; other <= span; other++) {
        bool is_backward = strcmp(other->name, SCENE_BACKWARD_OPERATOR) == 0;
        if (is_backward && other->thread == span->thread && scene_covers(other, span->start))
            return true;
    }
    return false;
}

static void place_host_span(const struct scene *scene, struct scene_span *span)
{
    span->state = state_by_step(scene, span->start);
    if (span->kind == SCENE_STEP) {
        span->section = SCENE_ALL;
        return;
    }
    const struct scene_span *phase = span;
    if (!span->outermost)
        phase = phase_around(scene, span, span->thread);
    if (!phase)
        phase = phase_around(scene, span, scene->main_thread);
    if (!phase) {
        span->section = starts_in_backward(scene, span) ? SCENE_BACKWARD : SCENE_FORWARD;
        return;
    }
    span->section = phase->name;
    if (!scene->has_steps)
        span->state = state_by_call(scene, phase);
}

static void place_kernel(const struct scene *scene, struct scene_span *kernel)
{
    kernel->section = SCENE_ALL;
    kernel->state = state_by_step(scene, kernel->start);
    if (kernel->correlation == 0)
        return;
    ARRAY_EACH (span, scene->spans) {
        if (span->kind != SCENE_LAUNCH || strcmp(span->name, SCENE_QUERY) == 0)
            continue;
        if (span->correlation == kernel->correlation) {
            kernel->launch = span;
            kernel->section = span->section;
            kernel->state = span->state;
        }
    }
}

static void place_spans(struct scene *scene)
{
    ARRAY_EACH (span, scene->spans)
        span->outermost = span->kind == SCENE_PHASE && !phase_around(scene, span, span->thread);
    ARRAY_EACH (span, scene->spans) {
        if (span->kind != SCENE_KERNEL)
            place_host_span(scene, span);
    }
    ARRAY_EACH (span, scene->spans) {
        if (span->kind == SCENE_KERNEL)
            place_kernel(scene, span);
    }
}

/* Instants */

const struct scene_span *scene_innermost_call(const struct scene *scene, int thread, int64_t time)
{
    const struct scene_span *innermost = NULL;
    ARRAY_EACH (span, scene->spans) {
        if (scene_is_call(span) && span->thread == thread && scene_covers(span, time))
            innermost = span;
    }
    return innermost;
}

/* 0 for a span that never gets wall time. */
static int strength_of(const struct scene *scene, const struct scene_span *span)
{
    enum { NONE, FORWARD, BACKWARD, OTHER_THREAD, MAIN_THREAD };
    if (span->outermost)
        return span->thread == scene->main_thread ? MAIN_THREAD : OTHER_THREAD;
    if (span->kind != SCENE_OPERATOR)
        return NONE;
    if (strcmp(span->section, SCENE_BACKWARD) == 0)
        return BACKWARD;
    if (strcmp(span->section, SCENE_FORWARD) == 0)
        return FORWARD;
    return NONE;
}

const struct scene_span *scene_wall_owner(const struct scene *scene, int64_t time)
{
    const struct scene_span *owner = NULL;
    int strongest = 0;
    ARRAY_EACH (span, scene->spans) {
        if (scene_covers(span, time) && strength_of(scene, span) > strongest) {
            owner = span;
            strongest = strength_of(scene, span);
        }
    }
    return owner;
}

enum timing_state scene_state_at(const struct scene *scene, int64_t time)
{
    if (scene->has_steps)
        return state_by_step(scene, time);
    const struct scene_span *owner = scene_wall_owner(scene, time);
    return owner ? owner->state : STATE_WARM;
}

int64_t scene_wall_time(const struct scene *scene, enum timing_state state)
{
    int64_t wall = 0;
    for (int64_t time = scene->from; time < scene->to; time++) {
        if (scene_state_at(scene, time) == state)
            wall++;
    }
    return wall;
}

bool scene_has_state(const struct scene *scene, enum timing_state state)
{
    if (scene->from == scene->to)
        return state == STATE_WARM;
    return scene_wall_time(scene, state) > 0;
}

/* Making a scene */

static int compare_spans(const void *a, const void *b)
{
    const struct scene_span *first = a;
    const struct scene_span *second = b;
    if (first->start != second->start)
        return ORDER(first->start, second->start);
    if (first->end != second->end)
        return ORDER(second->end, first->end);
    return ORDER(first->place_in_file, second->place_in_file);
}

static int find_main_thread(const struct scene *scene)
{
    ARRAY_EACH (span, scene->spans) {
        if (span->kind == SCENE_STEP)
            return span->thread;
    }
    ARRAY_EACH (span, scene->spans) {
        if (scene_is_call(span))
            return span->thread;
    }
    return 0;
}

static void survey_spans(struct scene *scene)
{
    int64_t start = INT64_MAX;
    int64_t end = INT64_MIN;
    ARRAY_EACH (span, scene->spans) {
        if (span->kind == SCENE_FRAME)
            continue;
        if (span->kind == SCENE_STEP)
            scene->has_steps = true;
        if (span->kind == SCENE_KERNEL)
            scene->has_kernels = true;
        start = MINIMUM(start, span->start);
        end = MAXIMUM(end, span->end);
    }
    scene->from = MAXIMUM(start, scene->window.from);
    scene->to = MINIMUM(end, scene->window.to + 1);
    scene->to = MAXIMUM(scene->to, scene->from);
    scene->main_thread = find_main_thread(scene);
}

void scene_make(struct scene *scene, const struct scene_span *spans, size_t count, struct window window)
{
    *scene = (struct scene){.window = window};
    for (size_t i = 0; i < count; i++) {
        *ARRAY_PUSH(scene->spans) = spans[i];
        ARRAY_LAST(scene->spans).place_in_file = i;
    }
    ARRAY_SORT(scene->spans, compare_spans);
    survey_spans(scene);
    place_spans(scene);

    scene_load(&scene->trace, spans, count);
    scene_time_by_operator(&scene->trace, window, &scene->timing);
}

void scene_free(struct scene *scene)
{
    timing_free(&scene->timing);
    trace_free(&scene->trace);
    free(scene->spans.items);
}

/* Random scenes. They are short and crowded, so that ties are common. */

enum { RANDOM_SCENES = 300, LATEST_START = 48, LONGEST_SPAN = 16, MOST_OF_A_KIND = 12 };

typedef ARRAY(struct scene_span) scene_span_list;

static bool one_in(uint64_t *random, uint32_t chances)
{
    return random_below(random, chances) == 0;
}

static const char *draw_name(uint64_t *random, const char *const *names)
{
    uint32_t count = 1;
    while (names[count])
        count++;
    return names[random_below(random, count)];
}

static struct scene_span draw_span(uint64_t *random, enum scene_kind kind, const char *name)
{
    struct scene_span span = {.kind = kind, .name = name};
    span.thread = (int)random_below(random, SCENE_THREADS);
    span.start = 1 + random_below(random, LATEST_START);
    span.end = span.start + random_below(random, LONGEST_SPAN);
    return span;
}

/* One after another on one thread, from step 0 or step 1. */
static void draw_steps(uint64_t *random, scene_span_list *spans)
{
    static const char *const names[] = {"ProfilerStep#0", "ProfilerStep#1", "ProfilerStep#2",
                                        "ProfilerStep#3"};
    struct scene_span step = {.kind = SCENE_STEP, .end = 1};
    step.thread = (int)random_below(random, SCENE_THREADS);
    size_t first = one_in(random, 4) ? 1 : 0;
    for (size_t i = first; i < COUNT_OF(names); i++) {
        step.name = names[i];
        step.start = step.end + random_below(random, 4);
        step.end = step.start + random_below(random, LONGEST_SPAN);
        *ARRAY_PUSH(*spans) = step;
    }
}

static void draw_host_spans(uint64_t *random, scene_span_list *spans)
{
    uint32_t phases = random_below(random, MOST_OF_A_KIND);
    for (uint32_t i = 0; i < phases; i++)
        *ARRAY_PUSH(*spans) = draw_span(random, SCENE_PHASE, draw_name(random, scene_phase_names));

    uint32_t operators = 1 + random_below(random, 2 * MOST_OF_A_KIND);
    for (uint32_t i = 0; i < operators; i++) {
        struct scene_span span = draw_span(random, SCENE_OPERATOR, draw_name(random, scene_operator_names));
        if (!one_in(random, 4))
            span.shapes = draw_name(random, scene_shapes);
        *ARRAY_PUSH(*spans) = span;
    }
    *ARRAY_PUSH(*spans) = draw_span(random, SCENE_FRAME, "train.py(7): main");
}

/* A kernel may start before its launch, and its launch may be missing, or be a call that launches nothing. */
static void draw_gpu_work(uint64_t *random, scene_span_list *spans)
{
    uint32_t launches = 1 + random_below(random, MOST_OF_A_KIND);
    for (uint32_t correlation = 0; correlation < launches; correlation++) {
        const char *name = one_in(random, 8) ? SCENE_QUERY : "cudaLaunchKernel";
        struct scene_span launch = draw_span(random, SCENE_LAUNCH, name);
        launch.correlation = correlation;
        if (!one_in(random, 8))
            *ARRAY_PUSH(*spans) = launch;

        uint32_t kernels = random_below(random, 3);
        for (uint32_t i = 0; i < kernels; i++) {
            struct scene_span kernel = draw_span(random, SCENE_KERNEL, draw_name(random, scene_kernel_names));
            kernel.correlation = correlation;
            *ARRAY_PUSH(*spans) = kernel;
        }
    }
}

static struct window draw_window(uint64_t *random)
{
    if (one_in(random, 2))
        return WINDOW_WHOLE;
    int64_t from = random_below(random, LATEST_START);
    return (struct window){.from = from, .to = from + random_below(random, LATEST_START)};
}

/* 0 outside scene_check_random. A failed assertion jumps out of it, and so leaves the seed here. */
static uint64_t current_seed;

void scene_check_random(void (*check)(struct scene *scene))
{
    for (current_seed = 1; current_seed <= RANDOM_SCENES; current_seed++) {
        uint64_t random = current_seed;
        scene_span_list spans = {0};
        draw_host_spans(&random, &spans);
        if (one_in(&random, 2))
            draw_steps(&random, &spans);
        if (!one_in(&random, 4))
            draw_gpu_work(&random, &spans);

        struct scene scene;
        scene_make(&scene, spans.items, spans.count, draw_window(&random));
        check(&scene);
        scene_free(&scene);
        free(spans.items);
    }
    current_seed = 0;
}

int scene_report_seed(void **state)
{
    (void)state;
    if (current_seed != 0)
        print_error("in the scene of seed %" PRIu64 "\n", current_seed);
    current_seed = 0;
    return 0;
}
