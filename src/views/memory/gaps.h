/* gaps.h - says in words what the allocator's layout leaves free, and at a failed request whether that was
 * the cause. */
#ifndef TRACEPEAK_VIEWS_MEMORY_GAPS_H
#define TRACEPEAK_VIEWS_MEMORY_GAPS_H

#include "report/document.h"
#include "views/memory/explained_device.h"

/* Adds nothing for a device whose layout is not known. */
void gaps_view_describe(struct document *document, struct explained_device device);

#endif
