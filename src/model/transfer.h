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

    /* These give the records to copy, and are closed afterwards. The last may be NULL. */
    struct cursor *memory_events;
    struct cursor *host_spans;
    struct cursor *gpu_spans;
};

struct transfer_request transfer_everything(struct trace *from, int64_t shift);

/* Copies the records, and what the trace says of their devices and of its own work and events. Returns false
 * and fills `error` if a store has failed, or if there are too many devices. */
bool transfer_records(struct builder *builder, struct trace *from, struct transfer_request request,
                      struct error *error);

#endif
