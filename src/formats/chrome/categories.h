/* categories.h - what PyTorch's categories and names make of a span. The first two run for every span. */
#ifndef TRACEPEAK_FORMATS_CHROME_CATEGORIES_H
#define TRACEPEAK_FORMATS_CHROME_CATEGORIES_H

#include "base/buffer.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

/* How the name of each node of a backward pass starts, as in "...: AddmmBackward0". */
#define CATEGORIES_BACKWARD_NAME "autograd::engine::evaluate_function"

/* The kind of a span with that "cat", in any case of letters; RECORD_OTHER if it is not a known one. */
enum record_kind categories_kind(struct slice category);

/* RECORD_STEP, RECORD_PHASE or 0, for a span of that kind and name. */
uint8_t categories_flags(enum record_kind kind, struct slice name);

/* Whether only PyTorch writes that category, or that name. Its other categories are common words, which mean
 * nothing of the kind in another producer's trace. */
bool categories_is_pytorchs_own(struct slice category);
static inline bool categories_is_pytorchs_name(struct slice name)
{
    return slice_starts(name, "aten::") || slice_starts(name, "ProfilerStep#");
}

/* Makes a whole span what it would be without a category. */
void categories_forget(struct record *span, struct slice name);

/* The "cat" under which the span is written, so that it is read back as a step or phase if it is one, and
 * else as its kind. NULL if it is to have none. */
const char *categories_name(const struct record *span);

#endif
