/* folded.h - folded stacks, as flame graph tools read them: "outer;inner 4096", a line each. */
#ifndef TRACEPEAK_REPORT_FOLDED_H
#define TRACEPEAK_REPORT_FOLDED_H

#include "report/document.h"

enum folded_column { FOLDED_STACK, FOLDED_BYTES };

/* Gives the document the private table that holds its stacks. */
struct table *folded_add_table(struct document *document);

#endif
