/* transfer.h - copies records from a finished trace into one that is being built, and renumbers them.
 * One sweep over each kind of record; memory follows the number of the first trace's names. */
#ifndef TRACEPEAK_MODEL_TRANSFER_H
#define TRACEPEAK_MODEL_TRANSFER_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/builder.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

struct transfer_request {
    int64_t shift; /* added to every time, all of which must then still be at most LATEST_TIME from 0 */

    /* One of the trace's `processes`, to copy only its records; NAME_NONE for all. Launches and GPU work are
     * then left out, since the numbers that tie them together are unique only within a process. */
    uint32_t process;
};

/* Copies the records, and what the trace says of their devices and of its own work and events. Returns false
 * and fills `error` if a store has failed, or if there are too many devices. */
bool transfer_records(struct builder *builder, struct trace *from, struct transfer_request request,
                      struct error *error);

/* Fills the empty `part` with one of the `processes` of `whole`, in the same cycles and with the same damage.
 * Returns false and fills `error` likewise. The caller calls trace_free in either case. */
bool transfer_process(struct trace *part, struct trace *whole, uint32_t process, struct error *error);

#endif
