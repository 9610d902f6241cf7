/* span_names.h - what the timing of a trace needs to know of each span's name.
 * Millions of spans share a few hundred names, so each name is looked at once, when it is first asked for. */
#ifndef TRACEPEAK_TIME_SPAN_NAMES_H
#define TRACEPEAK_TIME_SPAN_NAMES_H

#include "model/trace.h"
#include "time/timing.h"

struct span_name {
    bool known;            /* the other fields are set */
    bool launches_nothing; /* a call of this name into the GPU's runtime only asks or waits */
    uint32_t number;       /* in the timing's names, where all steps share one */
};

struct span_names {
    const struct trace *trace;
    struct timing *timing;
    struct span_name *by_number; /* by the trace's name numbers */
};

/* The trace and the timing must outlive `names`. */
void span_names_open(struct span_names *names, const struct trace *trace, struct timing *timing);

/* Adds the name to the timing's if it is new there. The result is valid until span_names_close. */
const struct span_name *span_names_of(struct span_names *names, const struct record *span);

/* Frees what `names` holds. The texts are the timing's. */
void span_names_close(struct span_names *names);

#endif
