/* fx_traces.h - the user's own frames behind a frame of compiled code. With augment_with_fx_traces=True, such
 * a frame has an `fx_original_trace` in the form of Python's tracebacks, outermost first:
 *
 *       File "/job/model.py", line 7, in forward
 *         return self.attend(x) + 1
 *       File "/job/model.py", line 5, in attend
 *
 * Each distinct text is parsed once. Empty when zeroed. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_FX_TRACES_H
#define TRACEPEAK_FORMATS_SNAPSHOT_FX_TRACES_H

#include "base/map.h"
#include "formats/snapshot/call_stacks.h"

/* A trace can stand in any number of stacks, so only this many of its frames are kept: the innermost. */
enum { MOST_FX_FRAMES = 16 };

struct fx_trace {
    uint32_t frames[MOST_FX_FRAMES]; /* innermost first, and then IGNORED_FRAME */
};

struct fx_traces {
    ARRAY(struct fx_trace) list;
    struct map places; /* from the number of a text */
};

/* Parses the text with that number, and adds its frames to `stacks` and their names to `texts`. Returns its
 * place in the list, or MAP_NONE if it has no frame. */
uint32_t fx_traces_add(struct fx_traces *traces, struct call_stacks *stacks, struct names *texts,
                       uint32_t text);

void fx_traces_free(struct fx_traces *traces);

#endif
