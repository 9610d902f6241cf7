/* gate.h - the policy of `compare`: what is compared with what, and whether the limits hold.
 * What cannot be checked must not pass; see unknowns.h. */
#ifndef TRACEPEAK_GATE_GATE_H
#define TRACEPEAK_GATE_GATE_H

#include "base/error.h"
#include "base/finding.h"
#include "formats/saved_summary.h"
#include "gate/comparison.h"
#include "gate/limits.h"
#include "jobs/experiment_result.h"
#include "jobs/runs.h"

/* What the user asked of the gate. It borrows all that it points to. */
struct gate {
    struct limits limits;
    const experiment_list *experiments;
    const struct window_request *window;
    struct cycle_choice cycle;
    const char *device_choice;  /* the argument of --device, or NULL */
    const char *phase_pattern;  /* the argument of --span, or NULL */
    const char *saved_path;     /* the argument of --reference; NULL if the first job is the reference */
    const saved_summary *saved; /* what that file holds */
    bool has_one_experiment;    /* but for those whose files turned out to be no traces */
};

/* Call this before anything is read. Returns false and fills `error` if the experiment's runs and the options
 * leave nothing to compare. */
bool gate_check_operands(const struct gate *gate, const struct experiment *experiment, struct error *error);

/* Whether limits skip the job's device of that name, as device_choice_exempts says. If a job has nothing but
 * pinned memory, its limits can mean nothing else, so they apply. */
bool gate_exempts(const struct gate *gate, const struct compared_job *job, const char *device_name);

/* Judges an experiment that has runs to show. Warnings, what could not be checked, and then each breach are
 * appended to `findings`. Returns false if there was nothing to compare the runs with. The caller calls
 * comparison_free in either case. */
bool gate_judge(const struct gate *gate, const struct experiment_result *result,
                struct comparison *comparison, finding_list *findings);

/* Call this after all experiments. It reports those of the saved summary that were not run again, and adds
 * their names to `not_run`. `traceless` names the gate's experiments whose files turned out to be no
 * traces. */
void gate_check_all_were_run(const struct gate *gate, const struct names *traceless, struct names *not_run,
                             finding_list *findings);

/* A gate measures each run while its trace is open, on any thread. */

/* The WANT_ flags with which each trace must be read. */
unsigned gate_run_wants(const struct gate *gate);

/* Fills the profile of a run that has its summary, and under a limit looks for what else it lacks. Returns
 * false and fills `error` if it has no reserved memory for --reserved, or too many phases or blocks. `log` is
 * as for run_result_look_at_blocks. */
bool gate_run_measure(const struct gate *gate, struct trace *trace, const struct block_log *log,
                      struct window window, struct run_result *run, struct error *error);

#endif
