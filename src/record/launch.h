/* launch.h - runs the user's command with the recorder, which is the Python beside this file.
 *
 * The recorder's files go into a new folder in TMPDIR, which comes first on the command's PYTHONPATH and is
 * removed afterwards. Variables of the environment tell it what to record. */
#ifndef TRACEPEAK_RECORD_LAUNCH_H
#define TRACEPEAK_RECORD_LAUNCH_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

struct launch_request {
    char *const *words; /* the program and its arguments, ended by NULL */
    const char *folder; /* for the traces; it must exist */
    int64_t steps;      /* 0 for the recorder's default */
    bool ends_program;  /* once they are recorded */
};

struct launch_result {
    int exit_status; /* if no signal ended it */
    int signal;      /* that did, or 0 */
    bool has_imported_torch;
    bool has_told_user; /* the recorder has said why it could not record */
};

/* Waits for the command, and passes on to it the signals that other processes send to this one. Returns false
 * and fills `error` if it cannot be started. */
bool launch_run(const struct launch_request *request, struct launch_result *result, struct error *error);

#endif
