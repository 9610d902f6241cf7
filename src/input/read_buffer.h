/* read_buffer.h - a sliding view of a source's text, for a parser that needs each item in one piece. */
#ifndef TRACEPEAK_INPUT_READ_BUFFER_H
#define TRACEPEAK_INPUT_READ_BUFFER_H

#include "input/source.h"

/* So many bytes before the text can be read, and so many after it are NUL. */
enum { READ_BUFFER_MARGIN = 128 };

struct read_buffer {
    const char *next, *end; /* the text in view; the parser moves `next` */
    bool ended;             /* nothing follows `end` */
    bool failed;            /* it ended because of `failure` */
    struct error failure;
    uint64_t wanted_until; /* a hint: little is needed past this offset */
    uint64_t end_offset;
    struct source *source;
    char *storage;
    size_t capacity, chunk;
};

/* `chunk` is the size of a read. The view starts empty. */
void read_buffer_open(struct read_buffer *tape, struct source *source, size_t chunk);
/* Keeps the text from `next` and at least doubles it, so that parsing an item again and again until it
 * is whole takes linear time. Pointers into the old view go stale. */
void read_buffer_more(struct read_buffer *tape);
/* Only for a plain file. */
void read_buffer_seek(struct read_buffer *tape, uint64_t offset);
void read_buffer_close(struct read_buffer *tape);

static inline uint64_t read_buffer_offset(const struct read_buffer *tape, const char *at)
{
    return tape->end_offset - (uint64_t)(tape->end - at);
}

static inline size_t read_buffer_held(const struct read_buffer *tape)
{
    return (size_t)(tape->end - tape->next);
}

#endif
