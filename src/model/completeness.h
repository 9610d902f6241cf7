/* completeness.h - lets a trace's totals say what its damage cost. A reader sees only the marks that a lost
 * memory event leaves in the text, and a hole can take them all.
 * One sweep over the memory events. A trace without damage seldom needs more than the first few. */
#ifndef TRACEPEAK_MODEL_COMPLETENESS_H
#define TRACEPEAK_MODEL_COMPLETENESS_H

#include "model/trace.h"

/* Makes the trace incomplete if a total jumps across damaged text, or an event's time is astray. If instead
 * every total follows from the one before, its warnings say that nothing was lost. The trace must have been
 * read with WANT_MEMORY. */
void completeness_check(struct trace *trace);

#endif
