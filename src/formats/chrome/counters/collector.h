/* collector.h - holds a file's samples until its end shows whether they are its memory, and then makes a
 * device of each series. Memory follows the number of series. Empty when zeroed. */
#ifndef TRACEPEAK_FORMATS_CHROME_COUNTERS_COLLECTOR_H
#define TRACEPEAK_FORMATS_CHROME_COUNTERS_COLLECTOR_H

#include "base/error.h"
#include "base/names.h"
#include "formats/chrome/batch.h"
#include "formats/options.h"
#include "model/builder.h"
#include "store/store.h"

#include <stdbool.h>

struct collector {
    struct store samples; /* each has the number of its series as its address */
    struct names series;  /* for samples_series */
    struct names listed;  /* NAME:KEY of the file's counters, whether or not they are memory */
};

/* Takes the batch's samples, and renumbers them. A failure of the store sticks. */
void collector_take(struct collector *collector, struct batch *batch);

/* Gives the builder the samples as memory events; with `zero_is_unknown`, not those at time 0. Returns false
 * and fills `error` if a chosen counter has none, if there are too many series, or if the store has failed.
 */
bool collector_finish(struct collector *collector, const struct counter_choice *choice, bool zero_is_unknown,
                      struct builder *builder, struct error *error);

/* Leaves it empty. */
void collector_free(struct collector *collector);

#endif
