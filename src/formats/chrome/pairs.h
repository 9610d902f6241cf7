/* pairs.h - joins B and E events into spans. An E ends the latest open B of its thread, whatever their names.
 * One sweep; memory follows the number of threads and of spans that are open at once. */
#ifndef TRACEPEAK_FORMATS_CHROME_PAIRS_H
#define TRACEPEAK_FORMATS_CHROME_PAIRS_H

#include "model/extent.h"
#include "store/record.h"
#include "store/store.h"

#include <stdbool.h>
#include <stddef.h>

struct pairs_request {
    struct store *edges;     /* sealed; each record has RECORD_BEGIN or RECORD_END */
    size_t thread_count;     /* above the thread of every edge */
    bool zero_is_unknown;    /* edges at time 0 are to be left out */
    struct extent recording; /* of the trace's other events */

    /* Borrows each span, in no useful order. It has the B's name and category, and RECORD_JOINED. */
    void (*visit)(void *context, const struct record *span);
    void *context;
};

/* An E without a B is dropped. A B without an E runs to the end of the recording, or to the last edge if that
 * is later. A failure of the store sticks, for the caller to check. */
void pairs_join(const struct pairs_request *request);

#endif
