/* logs.h - reads the records of a timings.jsonl and the blocks of ggml's Vulkan log, among any other output.
 * One pass, line by line; memory follows the longest line and the largest block. */
#ifndef TRACEPEAK_READ_LOGS_LOGS_H
#define TRACEPEAK_READ_LOGS_LOGS_H

#include "base/error.h"
#include "base/finding.h"
#include "input/source.h"
#include "read/logs/entry.h"

#include <stdbool.h>

/* `take` gets each entry when it is whole, and only borrows it. */
struct log_sink {
    void (*take)(void *context, struct log_entry *entry);
    void *context;
};

/* Reads the whole of an unread source. A line that is meant as a record or a row, but is none, is left out.
 * The first few of those get a warning with their number, and `damaged` always says whether there were any.
 *
 * Returns false and fills `error` if the source fails, a line is too long, or there is no entry at all; the
 * last error is foreign. The sink may have had entries even then. */
bool logs_read(struct source *source, struct log_sink sink, bool *damaged, finding_list *warnings,
               struct error *error);

#endif
