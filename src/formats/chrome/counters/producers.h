/* producers.h - the counters that hold memory in the traces of known producers. */
#ifndef TRACEPEAK_FORMATS_CHROME_COUNTERS_PRODUCERS_H
#define TRACEPEAK_FORMATS_CHROME_COUNTERS_PRODUCERS_H

#include "base/buffer.h"
#include "formats/chrome/fields.h"

#include <stdbool.h>
#include <stdint.h>

/* Under this category, an export writes the counters that its source was read through. */
#define PRODUCERS_EXPORT_CATEGORY "tracepeak.counter"

#define PRODUCERS_DEVTOOLS_EVENT "UpdateCounters"

/* Which events are samples of a counter, and where their figures are. A key is one into "args", with dots
 * between its parts. */
struct counter_rule {
    const char *category; /* NULL for any */
    const char *name;     /* likewise */

    const char *key;          /* of the level; NULL if it is the event's name */
    const char *reserved_key; /* may be NULL */
    const char *change_key;   /* of how far the event moved the level; may be NULL */
    int64_t unit;             /* the bytes that 1 stands for; 0 for bytes */

    const char *device;     /* its name; NULL if that is the event's, or the text at `device_key` */
    const char *device_key; /* may be NULL */

    bool is_of_type_c;  /* only events with "ph": "C" */
    bool is_per_thread; /* otherwise a process has one level, whichever thread reports it */
};

/* The rule for an export's own counters. A file that has those is read through no others. */
extern const struct counter_rule *const producers_export_rule;

/* The rule that takes the event, or NULL. A counter event needs its category among the fields. */
const struct counter_rule *producers_find_rule(const struct fields *fields);

/* A quick test that every event passes for which there is a rule, and nearly none of PyTorch's. */
static inline bool producers_may_have_rule(const struct fields *fields)
{
    if (fields_type(fields) == 'C')
        return true;
    struct slice name = fields_get(fields, FIELD_NAME);
    if (name.length == strlen("[memory]"))
        return !fields_have(fields, FIELD_DEVICE_TYPE) && slice_is(name, "[memory]");
    return slice_is(name, PRODUCERS_DEVTOOLS_EVENT);
}

#endif
