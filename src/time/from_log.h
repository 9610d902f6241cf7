/* from_log.h - fills a timing from the entries of a log, as they are read.
 *
 *     struct timing_log log = {.timing = &timing, .request = &request};
 *     logs_read(source, (struct log_sink){.take = timing_add_entry, .context = &log}, ...);
 *     timing_end_log(&log, &findings);
 *
 * Memory follows the number of rows that the result has. */
#ifndef TRACEPEAK_TIME_FROM_LOG_H
#define TRACEPEAK_TIME_FROM_LOG_H

#include "base/finding.h"
#include "formats/logs/logs.h"
#include "time/timing.h"

/* The caller sets the first two fields, and leaves the others zero. */
struct timing_log {
    struct timing *timing; /* fresh from timing_open */
    const struct timing_request *request;
    int64_t records;              /* of a timings log, so far */
    int64_t blocks;               /* of a Vulkan log, so far */
    ARRAY(int64_t) section_times; /* the GPU's time in each section */
};

/* Adds one entry, which is only borrowed. `log` is a struct timing_log. */
void timing_add_entry(void *log, struct log_entry *entry);

/* Adds the sections' totals, warns of each record whose phases outlast it, and frees what `log` holds.
 * Call it also when the reading failed. Call timing_rank next. */
void timing_end_log(struct timing_log *log, finding_list *findings);

#endif
