/* sample.h - small traces for the tests of the sweeps over memory, written by hand or drawn from a seed.
 * A sample keeps what went into its JSON, so that brute_force.h can work on that and not on the trace. */
#ifndef TRACEPEAK_TESTS_UNIT_ANALYSIS_MEMORY_SAMPLE_H
#define TRACEPEAK_TESTS_UNIT_ANALYSIS_MEMORY_SAMPLE_H

#include "analysis/memory/summary.h"
#include "analysis/window.h"
#include "base/alloc.h"
#include "base/finding.h"
#include "model/trace.h"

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
};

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

/* A time from a little before the first event of a random sample to a little after its last. */
int64_t sample_random_time(struct sample *sample);

/* Which of the sample's devices has this name. */
enum sample_device sample_device_named(const char *name);

/* The sample's number for one of the trace's threads. */
uint32_t sample_thread(const struct sample *sample, uint32_t trace_thread);

/* Asserts that the finding reads "CAUSE; REMEDY" as `text` does, and has that severity. */
void sample_assert_finding(const struct finding *finding, enum severity severity, const char *text);

#endif
