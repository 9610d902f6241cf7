/* writer.h - what the writers of all formats have in common. */
#ifndef TRACEPEAK_REPORT_WRITER_H
#define TRACEPEAK_REPORT_WRITER_H

#include "base/buffer.h"
#include "report/document.h"

/* Each writer heeds those that mean something in its format. */
struct writer_settings {
    bool ascii;        /* the reader's terminal shows nothing else */
    bool colour;       /* it takes escape sequences */
    const char *table; /* the one to write, where a format holds only one; NULL for the first */
};

/* Appends the whole document to `out`. */
typedef void writer_function(const struct document *document, const struct writer_settings *settings,
                             struct buffer *out);

#endif
