/* gaps.h - the sentences on what the allocator's layout leaves free, and on why a request failed. */
#ifndef TRACEPEAK_VIEWS_MEMORY_GAPS_H
#define TRACEPEAK_VIEWS_MEMORY_GAPS_H

#include "memory/moment.h"
#include "report/document.h"

/* The verdict on the request that the explanation is about; NULL if it is about none, or the file does not
 * tell. */
const struct failure_verdict *gaps_view_verdict(const struct explanation *explanation);

/* For a device whose layout is not known, it tells only whether expandable segments would have helped. */
void gaps_view_add(struct document *document, const struct explanation *explanation,
                   struct device_key device);

#endif
