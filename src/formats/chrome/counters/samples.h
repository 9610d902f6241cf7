/* samples.h - takes the samples of counters out of events, and into a batch.
 * Their keys are not among the scanner's fields, so yajl reads each such event again. */
#ifndef TRACEPEAK_FORMATS_CHROME_COUNTERS_SAMPLES_H
#define TRACEPEAK_FORMATS_CHROME_COUNTERS_SAMPLES_H

#include "base/buffer.h"
#include "base/names.h"
#include "formats/chrome/batch.h"
#include "formats/chrome/counters/producers.h"
#include "formats/chrome/fields.h"
#include "formats/options.h"

#include <stdbool.h>
#include <stdint.h>

/* Of the counters that the user could choose. A message names far fewer. */
enum { MOST_LISTED_COUNTERS = 256 };

/* One level over time. The texts are borrowed, and each has a NUL after it. */
struct counter_series {
    const char *device;   /* the name that it asks for, from device_write_counter_name */
    const char *process;  /* the "pid" */
    const char *instance; /* what tells it from others of its process: a "tid" or an "id"; may be empty */
    bool is_exported;     /* it is one of an export's own */
};

/* The series with that number in a table such as a batch's `series`. It is valid until the table grows. */
struct counter_series samples_series(const struct names *table, uint32_t number);

/* Writes the name of the device that a NAME:KEY of --counter gives, into DEVICE_NAME_SIZE bytes. */
void samples_write_device_name(const char *choice, char *name);

/* Whether samples_take has any use for the event. */
static inline bool samples_may_be_in(const struct counter_choice *choice, const struct fields *fields)
{
    return choice->count > 0 || producers_may_have_rule(fields);
}

/* Takes the samples of an event at that offset, whose text is valid JSON: those of the chosen counters, or
 * else those of a known producer. It lists the keys of other counters. Returns whether the event is a known
 * producer's. */
bool samples_take(struct batch *batch, const struct read_options *options, const struct fields *fields,
                  struct slice text, uint64_t offset);

/* Counts a sample as lost if the damaged event, of which those fields were salvaged, may have been one. */
void samples_count_damaged(struct batch *batch, const struct counter_choice *choice,
                           const struct fields *fields, uint64_t offset);

#endif
