/* runs_by_role.h - `explain` of several runs at once: which devices get a row, and the table of their roles.
 */
#ifndef TRACEPEAK_VIEWS_MEMORY_RUNS_BY_ROLE_H
#define TRACEPEAK_VIEWS_MEMORY_RUNS_BY_ROLE_H

#include "views/memory/owners.h"

/* The rows of the table, and of the picture's bars. */
struct runs_by_role {
    const struct experiment_result *result;
    enum moment_kind moment;
    explained_device_list devices; /* the caller frees the items */
    size_t left_out;               /* lower rows, beyond the most that can be read */
    bool names_devices;            /* they are not all of one name */
};

/* Whether people get one table or picture of all runs, and not each in turn. */
bool runs_by_role_suits(const struct experiment_result *result, enum moment_kind moment);

/* Lists each run's fullest device, and any other that changed from the reference, or else every device. */
struct runs_by_role runs_by_role_list(const struct experiment_result *result, enum moment_kind moment,
                                      bool wants_every_device);

/* The level that the device is compared with. It is UNKNOWN without a reference, or if either run's level is
 * not all that it needs. */
int64_t runs_by_role_reference_level(struct explained_device device);

/* Adds a heading and the table, which only people get. There must be a row. */
void runs_by_role_add(const struct view *view, const struct runs_by_role *rows);

/* Returns the run that changed most from its reference, or else the fullest, as among the ranks of one job.
 * Adds a sentence that says so. */
const struct run_result *runs_by_role_choose(struct document *document, const struct runs_by_role *rows);

#endif
