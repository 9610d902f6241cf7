/* export_plan.h - what `export` writes, and where, from its options. */
#ifndef TRACEPEAK_CLI_EXPORT_PLAN_H
#define TRACEPEAK_CLI_EXPORT_PLAN_H

#include "base/error.h"
#include "cli/session.h"
#include "jobs/run_result.h"

enum export_form {
    EXPORT_CSV,
    EXPORT_SLIM_TRACE,   /* the memory events, steps and annotations of the whole run */
    EXPORT_WINDOW_TRACE, /* every event of a window */
};

struct export_plan {
    enum export_form form;
    bool gzip;
};

/* Returns false and fills `error` if the options disagree, or give no place for each of the session's runs.
 */
bool export_plan_make(const struct session *session, struct export_plan *plan, struct error *error);

/* The path of the run's export, or "-". Call it once for each run, in order. The caller frees it. */
char *export_plan_choose_path(const struct export_plan *plan, struct session *session,
                              const struct run_result *result);

#endif
