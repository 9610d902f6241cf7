/* sniff.h - tells what a file is from its first bytes. */
#ifndef TRACEPEAK_READ_SNIFF_H
#define TRACEPEAK_READ_SNIFF_H

#include "base/buffer.h"
#include "base/error.h"

enum content {
    CONTENT_OBJECT, /* {"traceEvents": [...]} */
    CONTENT_ARRAY,  /* a bare array of events */
    CONTENT_LINES,  /* JSON Lines of events */
    CONTENT_TEXT,   /* other text, which may be a log */
    CONTENT_REFUSED,
};

/* For the last two, `error` says what the file is and what to do instead. */
enum content sniff_content(struct slice head, struct error *error);
/* Whether it is text for the log reader rather than a trace, or something to refuse. */
bool sniff_is_log(struct slice head);

#endif
