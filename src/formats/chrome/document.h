/* document.h - walks the whole text of a Chrome trace: the header's members, and the list of events between
 * them. It reads on after damage, and counts it. Time is linear, and no more than one member is held. */
#ifndef TRACEPEAK_FORMATS_CHROME_DOCUMENT_H
#define TRACEPEAK_FORMATS_CHROME_DOCUMENT_H

#include "base/buffer.h"
#include "base/error.h"
#include "formats/chrome/batch.h"
#include "formats/chrome/events.h"
#include "formats/chrome/header.h"
#include "input/source.h"

#include <stdbool.h>
#include <stdint.h>

/* The three forms of a trace */

enum chrome_form {
    CHROME_OBJECT, /* {"traceEvents": [{"ph": ...}, {"ph": ...}]} */
    CHROME_ARRAY,  /* [{"ph": ...}, {"ph": ...}] */
    CHROME_LINES,  /* {"ph": ...} on each line */
    CHROME_NONE,   /* it is not a Chrome trace */
};

/* `head` is the start of the text. Any other JSON object counts as CHROME_OBJECT, since "traceEvents" may
 * come late; so does a blank head. Only reading it all shows whether those are traces. */
enum chrome_form chrome_document_form(struct slice head);

/* The walk through the text */

/* All that a text holds besides its batches. Empty when zeroed. */
struct chrome_document {
    struct header header;
    struct event_counts counts; /* of all batches, and the damage around them */
    struct loss_sites losses;   /* likewise */
    struct incidents reopened;  /* events that follow the end of the document */
    uint64_t size;              /* of the text, in bytes */
    bool cut;                   /* it ends before its events do */
    bool unclosed;              /* a bare array without its last bracket */
};

/* Reads `source` from its start, gives its batches to `sink`, and fills `document`, which must be empty.
 * Returns false and fills `error` if the source or the sink fails, or if the text is no trace, is two of them
 * or passes a limit. The caller calls chrome_document_free, also after a failure. */
bool chrome_document_read(struct source *source, const struct event_request *request, struct batch_sink sink,
                          struct chrome_document *document, struct error *error);

/* Frees what the document holds, and leaves it empty. */
void chrome_document_free(struct chrome_document *document);

#endif
