#include "time/span_names.h"

#include "model/pytorch.h"

#include <stdlib.h>

/* Steps stand together under this name, or each would have a row of its own. */
#define ALL_STEPS_NAME "ProfilerStep*"

/* Out of line, so that the usual way through span_names_of saves no registers. */
__attribute__((noinline)) static const struct span_name *learn_name(struct span_names *names,
                                                                    const struct record *span)
{
    const char *text = trace_span_name(names->trace, span);
    if (span->flags & RECORD_STEP)
        text = ALL_STEPS_NAME;

    struct span_name *name = &names->by_number[span->span.name];
    name->known = true;
    /* Programs make such calls by the million, and they would push the true launches out of memory. */
    name->launches_nothing = pytorch_launches_nothing(text);
    name->number = names_add(&names->timing->names, slice_of(text));
    return name;
}

void span_names_open(struct span_names *names, const struct trace *trace, struct timing *timing)
{
    *names = (struct span_names){.trace = trace, .timing = timing};
    names->by_number = alloc_zeroed(names_count(&trace->names), sizeof *names->by_number);
}

const struct span_name *span_names_of(struct span_names *names, const struct record *span)
{
    const struct span_name *name = &names->by_number[span->span.name];
    if (name->known)
        return name;
    return learn_name(names, span);
}

void span_names_close(struct span_names *names)
{
    free(names->by_number);
}
