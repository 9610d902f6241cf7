/* header.h - what a trace says of itself outside its events. Empty when zeroed. */
#ifndef TRACEPEAK_READ_CHROME_HEADER_H
#define TRACEPEAK_READ_CHROME_HEADER_H

#include "base/alloc.h"
#include "base/buffer.h"

#include <stdint.h>

/* The version of the "tracepeak" key that exports carry. */
enum { HEADER_EXPORT_SCHEMA = 1 };

struct capacity {
    int64_t id, bytes;
};

struct header {
    ARRAY(struct capacity) capacities;
    bool has_rank;
    int64_t rank;
    bool from_incomplete; /* it is the export of an incomplete trace */
    struct buffer text;   /* `"key":value,\n` for each small, valid key, if they were asked for */
};

/* Whether the key is worth finding again after damage. */
bool header_knows(struct slice key);
void header_take(struct header *header, struct slice key, struct slice valid, bool keep_text);
/* Picks what figures it can out of a value that is not valid JSON. */
void header_salvage(struct header *header, struct slice key, struct slice damaged, bool keep_text);
/* Of the accelerator with that id; UNKNOWN if the trace does not say. */
int64_t header_capacity(const struct header *header, int64_t id);
void header_free(struct header *header);

#endif
