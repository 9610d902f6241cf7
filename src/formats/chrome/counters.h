/* counters.h - reads memory from counter events, for traces that PyTorch did not write and for --counter.
 * The scanner does not know their keys, so each such event is walked again. The samples are collected until
 * the end of the file shows whether they are needed. Memory follows the number of series. */
#ifndef TRACEPEAK_FORMATS_CHROME_COUNTERS_H
#define TRACEPEAK_FORMATS_CHROME_COUNTERS_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/names.h"
#include "formats/chrome/batch.h"
#include "formats/chrome/fields.h"
#include "formats/options.h"
#include "model/builder.h"
#include "store/store.h"

#include <stdbool.h>
#include <stdint.h>

/* The counters of known producers */

/* Under this category, an export writes the counters that its source was read through. */
#define COUNTERS_EXPORT_CATEGORY "tracepeak.counter"

#define COUNTERS_DEVTOOLS_EVENT "UpdateCounters"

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
extern const struct counter_rule *const counters_export_rule;

/* The rule that matches the event, or NULL. A counter event needs its category among the fields. */
const struct counter_rule *counters_find_rule(const struct fields *fields);

/* A quick test that every event passes for which there is a rule, and nearly none of PyTorch's. */
static inline bool counters_may_have_rule(const struct fields *fields)
{
    if (fields_type(fields) == 'C')
        return true;
    struct slice name = fields_get(fields, FIELD_NAME);
    if (name.length == strlen("[memory]"))
        return !fields_have(fields, FIELD_DEVICE_TYPE) && slice_is(name, "[memory]");
    return slice_is(name, COUNTERS_DEVTOOLS_EVENT);
}

/* Finding the samples in an event */

/* Whether counters_read_event has any use for the event. */
static inline bool counters_may_be_in(const struct counter_choice *choice, const struct fields *fields)
{
    return choice->count > 0 || counters_may_have_rule(fields);
}

/* Adds the event's samples to the batch: those of the chosen counters, or else those of a known producer. The
 * keys of other counters are only listed. `text` must be valid JSON. Returns whether the event is a known
 * producer's. */
bool counters_read_event(struct batch *batch, const struct read_options *options, const struct fields *fields,
                         struct slice text, uint64_t offset);

/* Counts a sample as lost if the damaged event, of which those fields were salvaged, may have been one. */
void counters_note_damaged_event(struct batch *batch, const struct counter_choice *choice,
                                 const struct fields *fields, uint64_t offset);

/* Making devices of a file's samples */

struct counter_samples {
    struct store samples; /* each has the number of its series as its address */
    struct names series;  /* as keys that counters.c makes */
    struct names listed;  /* NAME:KEY of the file's counters, whether or not they are memory */
};

/* Stores the batch's samples, and renumbers their series. A failure of the store sticks. */
void counters_collect(struct counter_samples *collected, struct batch *batch);

/* Gives the builder the samples as memory events. With `zero_is_unknown`, those at time 0 are left out.
 * Returns false and fills `error` if a chosen counter has no samples, if there are too many series, or if the
 * store has failed. */
bool counters_finish(struct counter_samples *collected, const struct counter_choice *choice,
                     bool zero_is_unknown, struct builder *builder, struct error *error);

/* Frees the samples, and leaves the struct empty. */
void counters_free(struct counter_samples *collected);

#endif
