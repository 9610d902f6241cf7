/* unknowns.h - the rule of both gates: a run says what it does not know, and a limit that depends on that
 * cannot pass.
 *
 * What a run does not know is a set of lacks (model/lacks.h). Each hides some figures, and each limit depends
 * on some. Where a whole run, rank or device is missing, every figure is hidden. Such a finding is an error
 * under a limit, and without one a warning. */
#ifndef TRACEPEAK_GATE_UNKNOWNS_H
#define TRACEPEAK_GATE_UNKNOWNS_H

#include "base/finding.h"
#include "gate/comparison.h"
#include "gate/limits.h"
#include "model/window.h"

/* The kinds of figure that a limit can depend on. A set of them is an `unsigned`. */
enum figure_kind {
    FIGURE_PEAK = 1 << 0,     /* the highest level, with all that lay under it from the start */
    FIGURE_INCREASE = 1 << 1, /* how far that differs between two runs */
    FIGURE_RISE = 1 << 2,     /* the highest level less the first, and how far that differs */
    FIGURE_GROWTH = 1 << 3,
    FIGURE_WINDOW = 1 << 4, /* where the steps and spans lie that the user has chosen */
};

/* Returns the set of figures that the limits depend on. */
unsigned unknowns_needed(const struct limits *limits, const struct window_request *window);

/* Returns the severity of a finding that hides every figure. */
enum severity unknowns_severity(const struct limits *limits);

/* Moves the findings from `found` to `findings`, with "SUBJECT: " before each unless that is NULL, and says
 * of each error that the limit cannot be checked. Returns whether there was an error. */
bool unknowns_report(finding_list *found, const char *subject, finding_list *findings);

/* What a run does not know */

/* Appends one finding for each lack of the job's workers. It has that severity if the lack hides a figure
 * that is `needed`, and is else a warning. Returns whether any lack hides one. */
bool unknowns_check_lacks(const struct compared_job *job, unsigned needed, enum severity severity,
                          finding_list *findings);

/* Some gaps are so common that a verdict stands in spite of them, and says so: ranks that were not profiled,
 * the rest of a run whose window was exported, and what a CPU held before the recording. Appends a warning
 * for each, and to `covers` what the verdict is then about. `reference` may be NULL. */
void unknowns_narrow_verdict(const struct compared_job *job, const struct compared_job *reference,
                             unsigned needed, struct buffer *covers, finding_list *findings);

/* What is missing altogether, and would escape every limit. Time is quadratic in the number of workers. */

/* Appends an error for each operand that has no run of the experiment. */
void unknowns_check_runs(const struct experiment_result *result, finding_list *findings);

/* Appends an error if the job has none of the devices of `choice`, or lacks one that `choice` names by its
 * number. `choice` may be NULL. */
void unknowns_check_devices(const struct compared_job *job, const char *choice, finding_list *findings);

/* Checks that the job has every rank, cycle and device that its reference has. Appends a finding of that
 * severity, with a remedy, for each kind of thing that the job lacks. */
void unknowns_check_coverage(const struct compared_job *job, const struct compared_job *reference,
                             enum severity severity, finding_list *findings);

/* Appends an error if the job is the export of a window, and the reference is not. */
void unknowns_check_exported_window(const struct compared_job *job, const struct compared_job *reference,
                                    finding_list *findings);

/* Appends a finding of that severity if the job's workers have unequal numbers of cycles, unless those of the
 * reference, which may be NULL, have the same. */
void unknowns_check_uneven_cycles(const struct compared_job *job, const struct compared_job *reference,
                                  enum severity severity, finding_list *findings);

/* Appends a warning if the job has more workers or cycles than the reference, and so more chances of a high
 * peak. */
void unknowns_warn_of_smaller_reference(const struct compared_job *job, const struct compared_job *reference,
                                        finding_list *findings);

#endif
