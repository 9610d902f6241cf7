/* sniff.h - tells a log from a trace by its first bytes, for a command that reads both. */
#ifndef TRACEPEAK_FORMATS_SNIFF_H
#define TRACEPEAK_FORMATS_SNIFF_H

#include "base/buffer.h"

#include <stdbool.h>

/* Whether a text that starts with `head` (source_head) is for the reader of logs. If not, it is for
 * formats_read_trace, which also words the refusal of a file that is neither. */
bool sniff_is_log(struct slice head);

#endif
