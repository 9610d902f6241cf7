/* scene.h - short traces for the tests of time, written by hand or drawn from a seed, and what brute force
 * says of them. It works on the scene's own list of spans, instant by instant, and never on the trace that
 * was read. */
#ifndef TRACEPEAK_TESTS_UNIT_TIME_SCENE_H
#define TRACEPEAK_TESTS_UNIT_TIME_SCENE_H

#include "base/alloc.h"
#include "model/trace.h"
#include "model/window.h"
#include "time/timing.h"

#include <stdbool.h>
#include <stdint.h>

#define SCENE_ALL "all"
#define SCENE_FORWARD "(forward and other)"
#define SCENE_BACKWARD "(backward)"
#define SCENE_BACKWARD_OPERATOR "autograd::engine::evaluate_function: MmBackward0"
#define SCENE_QUERY "cudaStreamQuery"

enum { SCENE_THREADS = 3 };

/* The names that a random scene may have. Each list ends with NULL. */
extern const char *const scene_phase_names[];
extern const char *const scene_operator_names[];
extern const char *const scene_kernel_names[];
extern const char *const scene_shapes[];
extern const char *const scene_section_names[]; /* without SCENE_ALL */

enum scene_kind { SCENE_STEP, SCENE_PHASE, SCENE_OPERATOR, SCENE_FRAME, SCENE_LAUNCH, SCENE_KERNEL };

/* Times are nanoseconds, and above 0. The end is excluded. */
struct scene_span {
    enum scene_kind kind;
    int thread; /* below SCENE_THREADS */
    int64_t start;
    int64_t end;
    const char *name;
    const char *shapes;  /* or NULL */
    int64_t correlation; /* 0 leaves it out */

    /* Set by scene_make. */
    size_t place_in_file;
    const struct scene_span *launch; /* of a kernel, or NULL */
    const char *section;
    enum timing_state state;
    bool outermost; /* a phase that started in no other of its thread */
};

struct scene {
    ARRAY(struct scene_span) spans; /* by start, the longer first, then as in the file */
    struct window window;
    int64_t from; /* the window's part of the work; `to` is excluded */
    int64_t to;
    int main_thread;
    bool has_steps;
    bool has_kernels;
    struct trace trace;
    struct timing timing; /* ranked, with GPU time by operator */
};

/* Writes the spans as JSON in the order given, reads that, and times it. Takes quadratic time. */
void scene_make(struct scene *scene, const struct scene_span *spans, size_t count, struct window window);
void scene_free(struct scene *scene);

/* Only the writing and reading of scene_make, for a long trace. The caller frees the trace. */
void scene_load(struct trace *trace, const struct scene_span *spans, size_t count);

/* Fills and ranks `timing`, without rules. The caller frees it. */
void scene_time_by_operator(struct trace *trace, struct window window, struct timing *timing);
void scene_time_by_kernel(struct trace *trace, struct window window, struct timing *timing);

/* Calls `check` with some hundreds of random scenes, the same each time: with and without steps, kernels and
 * a window, on several threads, with spans that nest, cross, tie or are empty. */
void scene_check_random(void (*check)(struct scene *scene));

/* In place of cmocka_unit_test, for a test that calls scene_check_random: a failure then gives the seed. */
#define SCENE_TEST(test) cmocka_unit_test_teardown(test, scene_report_seed)
int scene_report_seed(void **state);

/* Brute force */

bool scene_covers(const struct scene_span *span, int64_t time);

/* Whether it is a step, a phase or an operator. */
bool scene_is_call(const struct scene_span *span);

/* Whether it counts as a call in the window. */
bool scene_counts(const struct scene *scene, const struct scene_span *span);

/* The number of its instants in the window. */
int64_t scene_length(const struct scene *scene, const struct scene_span *span);

/* Whether the span is in that section. All spans are in SCENE_ALL. */
bool scene_is_in(const struct scene_span *span, const char *section);

/* The call whose self time the instant is, or NULL. */
const struct scene_span *scene_innermost_call(const struct scene *scene, int thread, int64_t time);

/* The span whose section gets this instant of the wall time, or NULL. */
const struct scene_span *scene_wall_owner(const struct scene *scene, int64_t time);

enum timing_state scene_state_at(const struct scene *scene, int64_t time);

/* The instants of the window in that state. */
int64_t scene_wall_time(const struct scene *scene, enum timing_state state);

/* Whether the tables are to have rows of that state. */
bool scene_has_state(const struct scene *scene, enum timing_state state);

#endif
