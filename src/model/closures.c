#include "model/closures.h"

#include "base/order.h"
#include "model/pytorch.h"
#include "store/cursor.h"

#include <stdlib.h>

struct open_step {
    int64_t end;
    size_t closure; /* its place in the list */
};

closure_list closures_find(struct trace *trace)
{
    closure_list closures = {0};
    ARRAY(struct open_step) open = {0}; /* an optimizer may wrap another */
    struct cursor *cursor = trace_open_loop_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        while (open.count > 0 && ARRAY_LAST(open).end <= span->time)
            open.count--;
        if (span->flags & RECORD_BACKWARD) {
            if (open.count > 0 && span->span.end <= ARRAY_LAST(open).end) {
                struct closure *closure = &closures.items[ARRAY_LAST(open).closure];
                closure->to = MAXIMUM(closure->to, span->span.end);
            }
        } else if (pytorch_is_optimizer_step(trace_span_name(trace, span))) {
            *ARRAY_PUSH(open) = (struct open_step){.end = span->span.end, .closure = closures.count};
            *ARRAY_PUSH(closures) = (struct closure){.from = span->time, .to = span->time};
        }
    }
    cursor_close(cursor);
    free(open.items);
    return closures;
}

int64_t closures_end(const closure_list *closures, int64_t step_start)
{
    size_t begun = 0;
    size_t too_late = closures->count;
    while (begun < too_late) {
        size_t middle = begun + (too_late - begun) / 2;
        if (closures->items[middle].from <= step_start)
            begun = middle + 1;
        else
            too_late = middle;
    }
    return begun > 0 ? MAXIMUM(closures->items[begun - 1].to, step_start) : step_start;
}
