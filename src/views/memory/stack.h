/* stack.h - an explanation's stack as lines under a sentence. */
#ifndef TRACEPEAK_VIEWS_MEMORY_STACK_H
#define TRACEPEAK_VIEWS_MEMORY_STACK_H

#include "memory/explain.h"
#include "report/document.h"

/* Adds a detail for each frame, but only one for all by which the interpreter came to run the program. */
void stack_view_add(struct document *document, const struct explanation *explanation);

#endif
