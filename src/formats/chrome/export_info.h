/* export_info.h - the member of the header by which an export says what its events cannot:
 *
 *     "tracepeak": {"schema": 1, "complete": true, "lacks": "start", "cycles": [...], "openings": [...]}
 *
 * Empty when zeroed. */
#ifndef TRACEPEAK_FORMATS_CHROME_EXPORT_INFO_H
#define TRACEPEAK_FORMATS_CHROME_EXPORT_INFO_H

#include "base/alloc.h"
#include "model/cycle.h"
#include "model/device.h"
#include "json/tree.h"
#include "json/writer.h"

#include <stdbool.h>
#include <stdint.h>

#define EXPORT_INFO_KEY "tracepeak"

/* What one device of one process held when a window started. */
struct opening_level {
    struct device_key device;
    char *process; /* owned */
    int64_t time;  /* that of the window's first memory event, or without one its start */
    int64_t allocated;
    int64_t reserved; /* may be UNKNOWN */
    bool is_sum;      /* of the events so far, since they have no totals */
};

struct export_info {
    bool is_incomplete;  /* its source was */
    bool is_of_counters; /* its source was read through counters, whatever memory events it has */
    unsigned lacks;      /* those of its source that its own events would not show */
    bool has_cut_spans;
    int64_t cut_until; /* if so, as in struct trace */
    cycle_list cycles;
    ARRAY(struct opening_level) openings;
};

/* Whether the text starts as an export does, with this member. */
bool export_info_starts(struct slice text);

/* Reads the member's value. If a part of it cannot be read, the export counts as incomplete. */
void export_info_parse(struct export_info *info, yajl_val value);

/* Writes the member into an open object, on a line of its own. A single cycle is left out. */
void export_info_write(const struct export_info *info, struct json_writer *writer);

/* Frees what the struct holds, and leaves it empty. */
void export_info_free(struct export_info *info);

#endif
