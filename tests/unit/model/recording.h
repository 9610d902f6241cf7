/* recording.h - a synthetic worker that a profiler records in cycles, drawn from a seed. The simulation knows
 * each level from the blocks that it holds, and never works one out from the totals that it writes.
 * Times are nanoseconds on the first cycle's clock. */
#ifndef TRACEPEAK_TESTS_UNIT_MODEL_RECORDING_H
#define TRACEPEAK_TESTS_UNIT_MODEL_RECORDING_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "model/levels.h"
#include "model/trace.h"
#include "model/window.h"
#include "unit/base/sandbox.h"

#include <stdbool.h>
#include <stdint.h>

/* Every recording has all four. This is their order in its trace, and in a summary. */
enum recorded_device {
    RECORDED_GPU,
    RECORDED_SUMMED, /* an accelerator without totals */
    RECORDED_CPU,
    RECORDED_SHARED,
    RECORDED_DEVICE_COUNT,
};

/* An event, or what becomes of one device just before a later cycle. */
struct recorded_change {
    int64_t time;
    size_t cycle; /* its place among the cycles */
    enum recorded_device device;
    enum change_kind kind; /* never CHANGE_FAILED */
    int64_t level;         /* afterwards */
    int64_t reserved;      /* likewise; UNKNOWN but on the GPU */

    /* Of an event. */
    int64_t bytes;
    int64_t total; /* as it is written; UNKNOWN if it is not */
    uint64_t address;
    bool is_stale;
};

struct recorded_step {
    int64_t start;
    int64_t end;
    size_t cycle;
};

struct recorded_cycle {
    int64_t start; /* of its first step */
    int64_t end;   /* of its last */
    bool continues;
    int64_t shift;      /* what its file's times lack */
    struct buffer text; /* its file */
};

struct recording {
    uint64_t random; /* for random_below */
    bool has_one_clock;
    int64_t baselines[RECORDED_DEVICE_COUNT];
    ARRAY(struct recorded_change) changes; /* by time; the first is an event */
    ARRAY(struct recorded_step) steps;
    ARRAY(struct recorded_cycle) cycles; /* two or more */
    struct trace trace;                  /* all of them, joined */
};

/* Calls `check` with some hundreds of recordings, the same each time. Among them are cycles that go on from
 * the one before, that touch it, that have their own clock or that lack a device, empty steps, and stale
 * frees. */
void recording_check_random(void (*check)(struct recording *recording));

/* In place of cmocka_unit_test, for a test that calls recording_check_random: a failure then gives the seed.
 * The test runs in a sandbox. */
#define RECORDING_TEST(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, recording_report_seed)
int recording_report_seed(void **state);

/* After all changes before `time`. */
int64_t recording_level(const struct recording *recording, enum recorded_device device, int64_t time);

/* The time of the last event. */
int64_t recording_last_time(const struct recording *recording);

/* A window that starts somewhere among its cycles. */
struct window recording_random_window(struct recording *recording);

#endif
