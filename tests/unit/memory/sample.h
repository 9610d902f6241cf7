/* sample.h - small traces for the tests of the sweeps over memory, written by hand or drawn from a seed.
 * A sample keeps what went into its JSON, so that brute_force.h can work on that and not on the trace. */
#ifndef TRACEPEAK_TESTS_UNIT_MEMORY_SAMPLE_H
#define TRACEPEAK_TESTS_UNIT_MEMORY_SAMPLE_H

#include "base/alloc.h"
#include "base/finding.h"
#include "blocks/log.h"
#include "blocks/owners.h"
#include "memory/summary.h"
#include "model/trace.h"
#include "model/window.h"

#include <stdbool.h>
#include <stdint.h>

/* In the order in which a summary must list them. No event has SAMPLE_SHARED: see brute_device. */
enum sample_device {
    SAMPLE_CUDA_0,
    SAMPLE_CUDA_1,
    SAMPLE_HIP_0,
    SAMPLE_CPU,
    SAMPLE_SHARED,
    SAMPLE_DEVICE_COUNT
};

extern const char *const sample_device_names[SAMPLE_DEVICE_COUNT];

/* Times are nanoseconds on the trace's clock, and above 0. */
struct sample_event {
    int64_t time;
    enum sample_device device;
    uint32_t thread;
    int64_t bytes;
    int64_t total;    /* UNKNOWN leaves out both totals */
    int64_t reserved; /* UNKNOWN leaves it out */
    uint64_t address; /* 0 leaves it out */
    bool failed;
};

/* What a span's category and name mean, stated by hand. */
enum sample_trait {
    TRAIT_OPERATOR = 1 << 0,
    TRAIT_HELPER = 1 << 1,
    TRAIT_BACKWARD = 1 << 2,
    TRAIT_PHASE = 1 << 3,
    TRAIT_STEP = 1 << 4,
    TRAIT_LAUNCH = 1 << 5,
    TRAIT_USER_CALL = 1 << 6,
    TRAIT_INTERNAL_CALL = 1 << 7,
    TRAIT_MODULE = 1 << 8,
    TRAIT_OPTIMIZER = 1 << 9, /* its step */
    TRAIT_WRAPPER = 1 << 10,  /* a phase only outside any other */
    TRAIT_GENERATED_CALL = 1 << 11,
};

struct sample_span {
    int64_t start;
    int64_t end;
    uint32_t thread;
    unsigned traits;
    const char *category;
    const char *name;
    const char *shapes;       /* JSON without spaces, or NULL */
    const char *module_class; /* with TRAIT_MODULE */
    const char *lasting_name; /* without a step's number or a hash; NULL if that is the name */
    int64_t sequence;         /* its "Sequence number", in place of any shapes; 0 leaves it out */
};

/* Spans for samples that are written by hand, each with its start, its end, and any other members. */
#define SAMPLE_SPAN(its_category, its_name, from, to, ...)                                                   \
    {                                                                                                        \
        .category = its_category, .name = its_name, .start = from, .end = to, __VA_ARGS__                    \
    }
#define SAMPLE_OPERATOR(name, ...) SAMPLE_SPAN("cpu_op", name, __VA_ARGS__, .traits = TRAIT_OPERATOR)
#define SAMPLE_ANNOTATION(name, ...) SAMPLE_SPAN("user_annotation", name, __VA_ARGS__, .traits = TRAIT_PHASE)
#define SAMPLE_STEP(number, ...)                                                                             \
    SAMPLE_SPAN("user_annotation", "ProfilerStep#" #number, __VA_ARGS__, .traits = TRAIT_STEP)
#define SAMPLE_CALL(name, ...) SAMPLE_SPAN("python_function", name, __VA_ARGS__, .traits = TRAIT_USER_CALL)
#define SAMPLE_NODE(...)                                                                                     \
    SAMPLE_SPAN("cpu_op", SAMPLE_NODE_NAME, __VA_ARGS__, .traits = TRAIT_OPERATOR | TRAIT_BACKWARD)
#define SAMPLE_OPTIMIZER(...)                                                                                \
    SAMPLE_SPAN("user_annotation", "Optimizer.step#SGD.step", __VA_ARGS__,                                   \
                .traits = TRAIT_PHASE | TRAIT_OPTIMIZER)
#define SAMPLE_NODE_NAME "autograd::engine::evaluate_function: MmBackward0"

struct sample {
    ARRAY(struct sample_event) events; /* by time */
    ARRAY(struct sample_span) spans;   /* by start, and the longer first */
    uint32_t main_thread;
    struct trace trace;

    /* Only in a sample that sample_check_random made. */
    uint64_t random; /* for random_below */
    struct window window;
    const char *device_choice;
    struct summary summary; /* of that window and choice */
};

/* Makes a sample of copies of the events and spans, which must be in order, and reads its trace. */
void sample_make(struct sample *sample, const struct sample_event *events, size_t event_count,
                 const struct sample_span *spans, size_t span_count);

void sample_free(struct sample *sample);

/* Calls `check` with a few hundred random samples, the same each time. Among them are several devices and
 * threads, ties in time, spans that overlap, addresses that are used again, missed frees, frees of older
 * memory, devices without addresses or totals, shared memory, and failed requests. */
void sample_check_random(void (*check)(struct sample *sample));

/* In place of cmocka_unit_test, for a test that calls sample_check_random: a failure then gives the seed. */
#define SAMPLE_TEST(test) cmocka_unit_test_teardown(test, sample_report_seed)
int sample_report_seed(void **state);

/* The log of the summary's devices, or without one of all devices. It must be whole. */
struct block_log sample_log(struct trace *trace, const struct summary *summary, struct log_options options);

/* The least that a log needs for that grouping. */
static inline struct log_options sample_log_options(enum grouping by)
{
    return (struct log_options){.detail = by == BY_STACK ? LOG_WHOLE_STACKS : LOG_SITES};
}

/* A time from a little before the first event of a random sample to a little after its last. */
int64_t sample_random_time(struct sample *sample);

/* The span's name without what tells one step or one build from the next. */
const char *sample_lasting_name(const struct sample_span *span);

/* Which of the sample's devices has this name. */
enum sample_device sample_device_named(const char *name);

/* The sample's number for one of the trace's threads. */
uint32_t sample_thread(const struct sample *sample, uint32_t trace_thread);

/* Asserts that the finding reads "CAUSE; REMEDY" as `text` does, and has that severity. */
void sample_assert_finding(const struct finding *finding, enum severity severity, const char *text);

#endif
