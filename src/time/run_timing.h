/* run_timing.h - which traces `time` can use, and which of their operators the user wants to see. */
#ifndef TRACEPEAK_TIME_RUN_TIMING_H
#define TRACEPEAK_TIME_RUN_TIMING_H

#include "base/error.h"
#include "base/finding.h"
#include "model/trace.h"
#include "model/window.h"
#include "time/timing.h"

/* The arguments of --name and --device, which the filter borrows. */
struct operator_filter {
    char *const *patterns;
    size_t pattern_count; /* with none, every name is kept */
    const char *device_choice;
};

/* The WANT_ flags with which a trace must be read. */
unsigned run_timing_wants(const struct window_request *window);

/* Notes which spans will not be ranked, and if `shapes_asked`, that there are no shapes. Returns false and
 * fills `error` if the trace has no work at all. */
bool run_timing_check_trace(const struct trace *trace, bool shapes_asked, finding_list *findings,
                            struct error *error);

/* Whether the filter keeps the CPU's time, or with `gpu` the GPU's, under that name. */
bool run_timing_keeps(const struct operator_filter *filter, const char *name, bool gpu);

/* Warns if there are patterns and the filter keeps no operator of the ranked timing. */
void run_timing_check_filter(const struct timing *timing, const struct operator_filter *filter,
                             finding_list *findings);

/* Adds a note for each rule that matches nothing and has a bracket, which is then the likely cause. */
void run_timing_check_rules(const struct timing *timing, const rule_list *rules, finding_list *findings);

/* Adds a note for each row of a trace's ranked timing that hides what the time went to. */
void run_timing_note_blind_spots(const struct timing *timing, const struct trace *trace,
                                 finding_list *findings);

#endif
