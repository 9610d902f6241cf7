/* gate.h - the policy of `compare`: what is set against what, and whether the limits hold.
 * What cannot be checked must not pass: with a limit, a missing run, experiment or device is an error, where
 * without one it is a warning. */
#ifndef TRACEPEAK_ANALYSIS_COMPARE_GATE_H
#define TRACEPEAK_ANALYSIS_COMPARE_GATE_H

#include "analysis/compare/contender.h"
#include "analysis/compare/limits.h"
#include "analysis/results/experiment_result.h"
#include "base/error.h"
#include "base/finding.h"
#include "read/saved_summary.h"

/* All is borrowed. */
struct gate {
    struct limits limits;
    const char *device_choice;  /* the argument of --device, or NULL */
    const char *phase_pattern;  /* the argument of --span, or NULL */
    const char *saved_path;     /* the argument of --reference; NULL if the first run is the reference */
    const saved_summary *saved; /* what that file holds */
};

enum gate_verdict {
    GATE_UNJUDGED, /* there is no limit */
    GATE_OK,
    GATE_FAILED,
};

/* One device of a contender against its counterpart in the reference. */
struct device_comparison {
    const struct contender *contender;
    const struct device_summary *device;
    const struct device_summary *reference_device; /* NULL if there is none */
    enum gate_verdict verdict;
};

/* It borrows from the experiment's result and from the saved summary. Empty when zeroed. */
struct comparison {
    contender_list contenders;         /* the reference among them */
    const struct contender *reference; /* NULL for a lone run that is only held to --max-peak */
    ARRAY(struct device_comparison) devices;
    finding_list breaches; /* one for each limit that a device went over */
};

/* Before anything is read. Returns false and fills `error` if the experiment's runs and the options leave
 * nothing to compare. */
bool gate_check_operands(const struct gate *gate, const struct experiment *experiment, struct error *error);

/* The WANT_ flags with which each trace must be read. */
unsigned gate_wants(const struct gate *gate);

/* Fills the profile of a run that has its summary. Returns false and fills `error` if the trace lacks the
 * memory events that a limit would be about. Without a limit that is a warning, and `error` is of no use. */
bool gate_measure_run(const struct gate *gate, struct trace *trace, struct window window,
                      struct run_result *run, struct error *error);

/* Judges an experiment that has runs to show. What could not be checked, and then each breach, is appended to
 * `findings`. Returns false if there was nothing to set the runs against. The caller calls comparison_free in
 * either case. */
bool gate_judge(const struct gate *gate, const struct experiment_result *result,
                struct comparison *comparison, finding_list *findings);

/* After all experiments: reports those of the saved summary that were not run again. */
void gate_check_all_were_run(const struct gate *gate, const experiment_list *experiments,
                             finding_list *findings);

/* Whether every contender was read whole, or saved from traces that were. */
bool comparison_is_complete(const struct comparison *comparison);

/* Leaves the comparison empty. */
void comparison_free(struct comparison *comparison);

#endif
