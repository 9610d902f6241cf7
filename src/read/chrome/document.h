/* document.h - reads a whole trace: the keys around its events, and through events.h the events. */
#ifndef TRACEPEAK_READ_CHROME_DOCUMENT_H
#define TRACEPEAK_READ_CHROME_DOCUMENT_H

#include "read/chrome/events.h"
#include "read/chrome/header.h"

struct document {
    struct header header;
    struct tally tally; /* of the whole file */
    uint64_t size;      /* of the text */
    bool cut;           /* it ends before its events do */
    bool unclosed;      /* a bare array without its last bracket */
};

/* `document` must be zeroed; the caller frees its header, also after a failure. */
bool document_read(struct source *source, const struct read_options *options, struct batch_sink sink,
                   struct document *document, struct error *error);

#endif
