/* stack.h - the stack of an allocation, as people read it: the user's own frames, and where it ends. */
#ifndef TRACEPEAK_VIEWS_MEMORY_STACK_H
#define TRACEPEAK_VIEWS_MEMORY_STACK_H

#include "memory/moment.h"
#include "views/view.h"

/* The most lines that a stack takes without --top. */
enum { STACK_LINES = 5 };

/* Lists the explanation's stack under the last sentence, a frame to a line. Each line also counts the frames
 * after it that are left out. With --top, only the middle of a deep recursion is left out. */
void stack_view_add(const struct view *view, const struct explanation *explanation);

#endif
