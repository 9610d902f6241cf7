/* logs.h - reads the records of a timings.jsonl and the blocks of ggml's Vulkan log, among any other output.
 * One pass, line by line; memory follows the longest line and the largest block. */
#ifndef TRACEPEAK_FORMATS_LOGS_LOGS_H
#define TRACEPEAK_FORMATS_LOGS_LOGS_H

#include "base/error.h"
#include "base/finding.h"
#include "formats/logs/entry.h"
#include "input/source.h"

#include <stdbool.h>

/* `take` gets each entry when it is whole, and only borrows it. */
struct log_sink {
    void (*take)(void *context, struct log_entry *entry);
    void *context;
};

struct log_damage {
    bool has_bad_lines;     /* they were meant as a record or a row, but are none, and are left out */
    bool is_cut;            /* it ends within a record, a block or its compressed data */
    bool lacks_last_record; /* the last cold or the last warm one is among the bad lines */
};

/* Reads the whole of an unread source, whose lines end in LF, CR or both. It always sets `damage`, and warns
 * of a cut and of the first few bad lines.
 *
 * Returns false and fills `error` if the source fails, a line is too long, the times cannot be added up, or
 * there is no entry at all; the last error is foreign. The sink may have had entries even then. */
bool logs_read(struct source *source, struct log_sink sink, struct log_damage *damage, finding_list *warnings,
               struct error *error);

#endif
