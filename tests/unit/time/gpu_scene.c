#include "unit/time/gpu_scene.h"

#include "base/order.h"
#include "base/unknown.h"
#include "unit/suite.h"

#include <inttypes.h>

static bool has_launches(const struct scene *scene)
{
    ARRAY_EACH (span, scene->spans)
        if (span->kind == SCENE_LAUNCH)
            return true;
    return false;
}

/* UNKNOWN if its launch was not recorded. */
static int64_t launch_time(const struct scene *scene, const struct scene_span *kernel)
{
    if (kernel->correlation == 0 || !has_launches(scene))
        return kernel->start;
    return kernel->launch ? kernel->launch->start : UNKNOWN;
}

struct gpu_work gpu_scene_launched_in(const struct scene *scene, int64_t from, int64_t to)
{
    struct gpu_work work = {0};
    ARRAY(struct scene_span) kernels = {0};
    ARRAY_EACH (span, scene->spans) {
        if (span->kind != SCENE_KERNEL || launch_time(scene, span) < from || launch_time(scene, span) >= to)
            continue;
        *ARRAY_PUSH(kernels) = *span;
        work.end = MAXIMUM(work.end, span->end);
    }
    for (int64_t time = 0; time < work.end; time++) {
        ARRAY_EACH (kernel, kernels) {
            if (scene_covers(kernel, time)) {
                work.busy++;
                break;
            }
        }
    }
    free(kernels.items);
    return work;
}

/* Random loops */

enum { RANDOM_LOOPS = 300, LONGEST_LAG = 40, LONGEST_KERNEL = 24, MOST_LAUNCHES_A_STEP = 6, STREAMS = 2 };

struct loop {
    uint64_t random;
    ARRAY(struct scene_span) spans;
    int64_t now; /* on the host */
    int64_t lag;
    int64_t free_from[STREAMS];
    int64_t correlation;
};

static void queue_kernel(struct loop *loop)
{
    int64_t *free_from = &loop->free_from[random_below(&loop->random, STREAMS)];
    int64_t start = MAXIMUM(*free_from, loop->now);
    *free_from = start + 1 + random_below(&loop->random, LONGEST_KERNEL);
    *ARRAY_PUSH(loop->spans) = (struct scene_span){
        .kind = SCENE_KERNEL,
        .name = "gemm",
        .start = start - loop->lag,
        .end = *free_from - loop->lag,
        .correlation = loop->correlation,
    };
}

/* Its kernel may be lost, and a graph has several. */
static void draw_launch(struct loop *loop)
{
    loop->correlation++;
    *ARRAY_PUSH(loop->spans) = (struct scene_span){
        .kind = SCENE_LAUNCH,
        .thread = (int)random_below(&loop->random, SCENE_THREADS),
        .name = "cudaLaunchKernel",
        .start = loop->now,
        .end = loop->now + 1,
        .correlation = loop->correlation,
    };
    uint32_t kernels = random_below(&loop->random, 3);
    for (uint32_t i = 0; i < kernels; i++)
        queue_kernel(loop);
    loop->now += 1 + random_below(&loop->random, 3);
}

static void draw_step(struct loop *loop, const char *name)
{
    int64_t start = loop->now;
    loop->now += random_below(&loop->random, 3);
    uint32_t launches = random_below(&loop->random, MOST_LAUNCHES_A_STEP + 1);
    for (uint32_t i = 0; i < launches; i++)
        draw_launch(loop);
    bool synchronises = random_below(&loop->random, 4) == 0;
    if (synchronises) {
        for (size_t stream = 0; stream < STREAMS; stream++)
            loop->now = MAXIMUM(loop->now, loop->free_from[stream]);
    }
    loop->now++;
    *ARRAY_PUSH(loop->spans) =
        (struct scene_span){.kind = SCENE_STEP, .name = name, .start = start, .end = loop->now};

    bool launches_between_steps = random_below(&loop->random, 4) == 0;
    if (launches_between_steps)
        draw_launch(loop);
}

static struct window draw_window(struct loop *loop)
{
    if (random_below(&loop->random, 3) != 0)
        return WINDOW_WHOLE;
    int64_t from = random_below(&loop->random, (uint32_t)loop->now);
    return (struct window){.from = from, .to = from + random_below(&loop->random, (uint32_t)loop->now)};
}

/* 0 outside gpu_scene_check_random. A failed assertion jumps out of it, and so leaves the seed here. */
static uint64_t current_seed;

void gpu_scene_check_random(void (*check)(struct scene *scene))
{
    static const char *const names[] = {"ProfilerStep#1", "ProfilerStep#2", "ProfilerStep#3",
                                        "ProfilerStep#4", "ProfilerStep#5", "ProfilerStep#6"};
    for (current_seed = 1; current_seed <= RANDOM_LOOPS; current_seed++) {
        struct loop loop = {.random = current_seed, .now = LONGEST_LAG + 1};
        if (current_seed % 2 == 0)
            loop.lag = 1 + random_below(&loop.random, LONGEST_LAG);
        uint32_t last_step = random_below(&loop.random, COUNT_OF(names));
        for (uint32_t i = 0; i <= last_step; i++)
            draw_step(&loop, names[i]);

        struct scene scene;
        scene_make(&scene, loop.spans.items, loop.spans.count, draw_window(&loop));
        check(&scene);
        scene_free(&scene);
        free(loop.spans.items);
    }
    current_seed = 0;
}

int gpu_scene_report_seed(void **state)
{
    (void)state;
    if (current_seed != 0)
        print_error("in the loop of seed %" PRIu64 "\n", current_seed);
    current_seed = 0;
    return 0;
}
