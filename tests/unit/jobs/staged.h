/* staged.h - experiments whose results are set by hand or taken from a small synthetic trace. */
#ifndef TRACEPEAK_TESTS_UNIT_JOBS_STAGED_H
#define TRACEPEAK_TESTS_UNIT_JOBS_STAGED_H

#include "base/buffer.h"
#include "base/finding.h"
#include "jobs/experiment_result.h"

enum { MOST_STAGED_RUNS = 16, STAGED_NAME_SIZE = 32, FIRST_STAGED_PROCESS = 100 };

/* An experiment named "model". It must not move once it has a run. */
struct staged {
    struct run runs[MOST_STAGED_RUNS];
    struct cycle_file files[MOST_STAGED_RUNS];
    char names[MOST_STAGED_RUNS][STAGED_NAME_SIZE];
    struct experiment experiment;
    struct experiment_result result;
};

/* Appends a complete run without devices, whose path and label are `label`. `folder` is its operand's place.
 */
struct run_result *staged_add_run(struct staged *staged, const char *label, size_t folder);

/* Appends a worker of that job, without devices, whose one file has the path `name`. It is a process of its
 * own, numbered from FIRST_STAGED_PROCESS on, and runs in the clock's first second. */
struct run_result *staged_add_worker(struct staged *staged, const char *job, size_t folder, const char *name,
                                     int64_t rank);

/* Appends a worker named "rankN" with one device, cuda:0. */
struct run_result *staged_add_rank(struct staged *staged, const char *job, size_t folder, int64_t rank,
                                   int64_t peak);

/* Appends a device named "cpu", "shared" or "cuda:N" with that peak. */
struct device_summary *staged_add_device(struct run_result *run, const char *name, int64_t peak);

/* Appends a run with one device, cuda:0. */
struct run_result *staged_add_peak(struct staged *staged, const char *label, size_t folder, int64_t peak);

/* Arranges the runs in their given order. That moves their results, but not their devices. */
const struct experiment_result *staged_arrange(struct staged *staged);

void staged_free(struct staged *staged);

/* Each appends an event to a JSON Lines trace. Times are microseconds, and memory is that of cuda:0. */
void staged_write_memory(struct buffer *trace, int time, int address, int64_t bytes, int64_t total);
void staged_write_span(struct buffer *trace, const char *category, const char *name, int time, int duration);

/* Reads the text, which it frees, and gives the run its facts and summary. The caller frees the trace. */
void staged_load(struct buffer *text, struct trace *trace, struct run_result *run);

/* The findings must be exactly these lines of "SEVERITY: CAUSE\n". It empties the list. */
void staged_expect_findings(finding_list *findings, const char *expected);

#endif
