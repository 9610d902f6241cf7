#include "time/profile.h"

#include "base/buffer.h"
#include "base/order.h"
#include "unit/formats/digest.h"
#include "unit/suite.h"
#include "unit/time/gpu_scene.h"

#include <stdlib.h>

static void measure(struct trace *trace, struct window window, const char *pattern, struct profile *profile)
{
    struct summary summary;
    summary_measure(trace, window, NULL, &summary);
    struct error error;
    assert_true(profile_measure(trace, window, &summary, pattern, profile, &error));
    summary_free(&summary);
}

/* Times, against brute force */

/* A span of the host, and how long it is taken to last. */
struct timed {
    const struct scene_span *span;
    int64_t time;
};

typedef ARRAY(struct timed) timed_list;

/* Counts off half of the spans, which are in order of their starts, from the shortest up. */
static struct timed find_median(const timed_list *spans)
{
    size_t to_pass = (spans->count - 1) / 2;
    for (int64_t time = 0;; time++) {
        ARRAY_EACH (timed, *spans) {
            if (timed->time != time)
                continue;
            if (to_pass == 0)
                return *timed;
            to_pass--;
        }
    }
}

static void assert_part(const struct scene *scene, const struct profile_part *part, struct timed median)
{
    struct gpu_work work = gpu_scene_launched_in(scene, median.span->start, median.span->end);
    assert_int_equal(part->time, median.time);
    assert_int_equal(part->gpu_busy, scene->has_kernels ? work.busy : UNKNOWN);
}

static bool starts_in_window(const struct scene *scene, const struct scene_span *span)
{
    return span->start >= scene->window.from && span->start <= scene->window.to;
}

/* The first instant by which the steps before `limit`, and all that they launched, have ended. */
static int64_t end_of_steps_before(const struct scene *scene, const struct scene_span *limit)
{
    int64_t end = 0;
    for (const struct scene_span *span = scene->spans.items; span < limit; span++) {
        if (span->kind != SCENE_STEP)
            continue;
        int64_t end_of_work = gpu_scene_launched_in(scene, span->start, span->end).end;
        end = MAXIMUM(end, span->end);
        end = MAXIMUM(end, end_of_work);
    }
    return end;
}

static bool is_empty(const struct scene *scene, const struct scene_span *step)
{
    return step->start > scene->trace.memory.end &&
           gpu_scene_launched_in(scene, step->start, step->end).end == 0;
}

static timed_list find_whole_steps(const struct scene *scene)
{
    timed_list steps = {0};
    ARRAY_EACH (span, scene->spans) {
        int64_t last_instant = span->end - 1;
        if (span->kind != SCENE_STEP || !starts_in_window(scene, span) || last_instant > scene->window.to)
            continue;
        int64_t end_before = end_of_steps_before(scene, span);
        int64_t time = end_of_steps_before(scene, span + 1) - MAXIMUM(span->start, end_before);
        *ARRAY_PUSH(steps) = (struct timed){.span = span, .time = time};
    }
    if (steps.count > 1 && is_empty(scene, ARRAY_LAST(steps).span))
        steps.count--;
    return steps;
}

static void check_steps(const struct scene *scene, const timed_list *steps, const struct profile *profile)
{
    assert_part(scene, &profile->whole, find_median(steps));
    int64_t shortest = INT64_MAX;
    int64_t longest = 0;
    ARRAY_EACH (step, *steps) {
        shortest = MINIMUM(shortest, step->time);
        longest = MAXIMUM(longest, step->time);
    }
    assert_int_equal(profile->shortest_step, shortest);
    assert_int_equal(profile->longest_step, longest);
}

static int64_t count_busy_time(const struct scene *scene)
{
    if (!scene->has_kernels)
        return UNKNOWN;
    int64_t busy = 0;
    for (int64_t time = scene->from; time < scene->to; time++) {
        ARRAY_EACH (span, scene->spans) {
            if (span->kind == SCENE_KERNEL && scene_covers(span, time)) {
                busy++;
                break;
            }
        }
    }
    return busy;
}

static void check_whole_run(struct scene *scene)
{
    timed_list steps = find_whole_steps(scene);
    struct profile profile;
    measure(&scene->trace, scene->window, NULL, &profile);
    assert_int_equal(profile.phases.count, 0);

    if (steps.count > 0) {
        assert_true(profile.per_step);
        check_steps(scene, &steps, &profile);
    } else {
        assert_false(profile.per_step);
        assert_int_equal(profile.whole.time, scene->to - scene->from);
        assert_int_equal(profile.whole.gpu_busy, count_busy_time(scene));
    }
    profile_free(&profile);
    free(steps.items);
}

static void the_run_is_its_median_whole_step_or_else_all_its_work(void **state)
{
    (void)state;
    scene_check_random(check_whole_run);
}

static void steps_follow_their_work_when_the_host_runs_ahead_or_the_gpus_clock_lags(void **state)
{
    (void)state;
    gpu_scene_check_random(check_whole_run);
}

static void steps_that_the_host_only_queues_last_as_long_as_their_kernels(void **state)
{
    (void)state;
    const struct scene_span spans[] = {
        {.kind = SCENE_STEP, .start = 10, .end = 20, .name = "ProfilerStep#1"},
        {.kind = SCENE_STEP, .start = 20, .end = 30, .name = "ProfilerStep#2"},
        {.kind = SCENE_STEP, .start = 30, .end = 40, .name = "ProfilerStep#3"},
        {.kind = SCENE_LAUNCH, .start = 11, .end = 12, .name = "cudaLaunchKernel", .correlation = 1},
        {.kind = SCENE_LAUNCH, .start = 21, .end = 22, .name = "cudaLaunchKernel", .correlation = 2},
        {.kind = SCENE_LAUNCH, .start = 31, .end = 32, .name = "cudaLaunchKernel", .correlation = 3},
        {.kind = SCENE_KERNEL, .start = 15, .end = 115, .name = "gemm", .correlation = 1},
        {.kind = SCENE_KERNEL, .start = 115, .end = 415, .name = "gemm", .correlation = 2},
        {.kind = SCENE_KERNEL, .start = 420, .end = 620, .name = "gemm", .correlation = 3},
    };
    struct trace trace;
    struct profile profile;
    scene_load(&trace, spans, COUNT_OF(spans));
    measure(&trace, WINDOW_WHOLE, NULL, &profile);
    assert_int_equal(profile.shortest_step, 115 - 10);
    assert_int_equal(profile.longest_step, 415 - 115);
    assert_int_equal(profile.whole.time, 620 - 415);
    assert_int_equal(profile.whole.gpu_busy, 620 - 420);
    profile_free(&profile);
    trace_free(&trace);
}

static bool is_measured_per_step(struct window window)
{
    const struct scene_span step = {.kind = SCENE_STEP, .start = 10, .end = 20, .name = "ProfilerStep#1"};
    struct trace trace;
    struct profile profile;
    scene_load(&trace, &step, 1);
    measure(&trace, window, NULL, &profile);
    bool per_step = profile.per_step;
    profile_free(&profile);
    trace_free(&trace);
    return per_step;
}

static void a_step_is_whole_if_the_window_has_its_last_instant(void **state)
{
    (void)state;
    assert_true(is_measured_per_step((struct window){.from = 10, .to = 19}));
    assert_false(is_measured_per_step((struct window){.from = 10, .to = 18}));
}

static timed_list find_calls(const struct scene *scene, const char *name)
{
    timed_list calls = {0};
    ARRAY_EACH (span, scene->spans) {
        if (strcmp(span->name, name) == 0 && starts_in_window(scene, span))
            *ARRAY_PUSH(calls) = (struct timed){.span = span, .time = span->end - span->start};
    }
    return calls;
}

static void check_phases(struct scene *scene)
{
    struct profile profile;
    measure(&scene->trace, scene->window, "aten::*", &profile);
    size_t phases = 0;
    ARRAY_EACH (span, scene->spans) {
        if (!slice_starts(slice_of(span->name), "aten::") || !starts_in_window(scene, span))
            continue;
        timed_list calls = find_calls(scene, span->name);
        bool is_first_call = calls.count > 0 && calls.items[0].span == span;
        if (is_first_call) {
            assert_true(phases < profile.phases.count);
            const struct profile_part *phase = &profile.phases.items[phases];
            assert_ptr_equal(phase, profile_find_phase(&profile, span->name));
            assert_part(scene, phase, find_median(&calls));
            phases++;
        }
        free(calls.items);
    }
    assert_int_equal(profile.phases.count, phases);
    profile_free(&profile);
}

static void each_phase_is_its_median_span_in_order_of_first_appearance(void **state)
{
    (void)state;
    scene_check_random(check_phases);
}

/* Memory. The times that are written here are microseconds. */

enum device_type { CPU = 0, CUDA = 1 };

static void write_change(struct buffer *events, int time, enum device_type type, int bytes)
{
    buffer_printf(events, "{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":1,\"tid\":1,\"ts\":%d,", time);
    buffer_printf(events, "\"args\":{\"Device Type\":%d,\"Device Id\":0,\"Bytes\":%d}},", (int)type, bytes);
}

static void write_phase(struct buffer *events, const char *name, int start, int end)
{
    buffer_printf(events, "{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"%s\",", name);
    buffer_printf(events, "\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d},", start, end - start);
}

/* Frees `events`. */
static void measure_events(struct buffer *events, const char *pattern, struct profile *profile)
{
    /* The empty event stands after the last comma. */
    char *text = alloc_printf("{\"traceEvents\":[%s{}]}", buffer_text(events));
    struct read_options options = {.wants = WANT_EVERYTHING, .threads = 1};
    struct trace trace;
    struct error error;
    assert_true(digest_load(slice_of(text), &options, &trace, &error));
    measure(&trace, WINDOW_WHOLE, pattern, profile);
    trace_free(&trace);
    free(text);
    buffer_free(events);
}

static void a_phase_has_the_highest_peak_and_rise_of_its_spans_on_each_device(void **state)
{
    (void)state;
    struct buffer events = {0};
    write_phase(&events, "train", 10, 20);
    write_change(&events, 11, CUDA, 500);
    write_change(&events, 12, CUDA, -100);
    write_change(&events, 13, CPU, 8);
    write_phase(&events, "save", 20, 30);
    write_change(&events, 21, CPU, 30);
    write_phase(&events, "train", 30, 40);
    write_change(&events, 31, CUDA, 200);
    struct profile profile;
    measure_events(&events, "*", &profile);

    enum { ON_GPU, ON_CPU };
    assert_int_equal(profile.device_count, 2);
    assert_int_equal(profile.phases.count, 2);
    const struct profile_part *train = &profile.phases.items[0];
    assert_int_equal(train->peaks[ON_GPU], 600);
    assert_int_equal(train->rises[ON_GPU], 500);
    assert_int_equal(train->peaks[ON_CPU], 38);
    assert_int_equal(train->rises[ON_CPU], 8);
    const struct profile_part *save = &profile.phases.items[1];
    assert_int_equal(save->peaks[ON_GPU], 400);
    assert_int_equal(save->rises[ON_GPU], 0);
    assert_int_equal(save->rises[ON_CPU], 30);
    profile_free(&profile);
}

static void a_peak_may_lie_below_zero(void **state)
{
    (void)state;
    struct buffer events = {0};
    write_change(&events, 5, CUDA, -500);
    write_phase(&events, "train", 10, 20);
    write_change(&events, 11, CUDA, 100);
    struct profile profile;
    measure_events(&events, "train", &profile);
    assert_int_equal(profile.phases.items[0].peaks[0], -400);
    assert_int_equal(profile.phases.items[0].rises[0], 100);
    profile_free(&profile);
}

static void a_run_without_work_lasts_from_its_first_memory_event_to_its_last(void **state)
{
    (void)state;
    struct buffer events = {0};
    write_change(&events, 5, CUDA, 1);
    write_change(&events, 12, CUDA, 1);
    struct profile profile;
    measure_events(&events, "train", &profile);
    assert_int_equal(profile.whole.time, 7000);
    assert_int_equal(profile.whole.gpu_busy, UNKNOWN);
    assert_int_equal(profile.phases.count, 0);
    profile_free(&profile);
}

UNIT_SUITE(profile)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_run_is_its_median_whole_step_or_else_all_its_work),
        GPU_SCENE_TEST(steps_follow_their_work_when_the_host_runs_ahead_or_the_gpus_clock_lags),
        cmocka_unit_test(steps_that_the_host_only_queues_last_as_long_as_their_kernels),
        cmocka_unit_test(a_step_is_whole_if_the_window_has_its_last_instant),
        SCENE_TEST(each_phase_is_its_median_span_in_order_of_first_appearance),
        cmocka_unit_test(a_phase_has_the_highest_peak_and_rise_of_its_spans_on_each_device),
        cmocka_unit_test(a_peak_may_lie_below_zero),
        cmocka_unit_test(a_run_without_work_lasts_from_its_first_memory_event_to_its_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
