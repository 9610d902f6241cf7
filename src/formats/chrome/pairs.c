#include "formats/chrome/pairs.h"

#include "base/alloc.h"

#include <stdint.h>
#include <stdlib.h>

/* `open` holds one thread's open B events, outermost first. */
static void close_innermost(const struct pairs_request *request, record_list *open, int64_t end)
{
    struct record span = ARRAY_LAST(*open);
    open->count--;
    span.flags &= (uint8_t)~RECORD_BEGIN;
    span.flags |= RECORD_JOINED;
    span.span.end = end;
    span.span.depth = (uint32_t)open->count;
    request->visit(request->context, &span);
}

void pairs_join(const struct pairs_request *request)
{
    record_list *open_by_thread = alloc_zeroed(request->thread_count, sizeof *open_by_thread);
    struct extent recording = request->recording;

    struct cursor *cursor = store_open_cursor(request->edges);
    const struct record *edge;
    while ((edge = cursor_next(cursor))) {
        if (edge->time == 0 && request->zero_is_unknown)
            continue;
        extent_add(&recording, edge->time, edge->time);
        record_list *open = &open_by_thread[edge->thread];
        if (edge->flags & RECORD_BEGIN)
            *ARRAY_PUSH(*open) = *edge;
        else if (open->count > 0)
            close_innermost(request, open, edge->time);
    }
    cursor_close(cursor);

    for (size_t thread = 0; thread < request->thread_count; thread++) {
        record_list *open = &open_by_thread[thread];
        while (open->count > 0)
            close_innermost(request, open, recording.end);
        free(open->items);
    }
    free(open_by_thread);
}
