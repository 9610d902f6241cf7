/* read_buffer.h - a sliding view of a source's text, for a parser that needs each item in one piece. */
#ifndef TRACEPEAK_INPUT_READ_BUFFER_H
#define TRACEPEAK_INPUT_READ_BUFFER_H

#include "input/source.h"

/* So many bytes before the text can be read, and so many after it are NUL. */
enum { TAPE_MARGIN = 128 };

struct tape {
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
void tape_open(struct tape *tape, struct source *source, size_t chunk);
/* Keeps the text from `next` and at least doubles it, so that parsing an item again and again until it
 * is whole takes linear time. Pointers into the old view go stale. */
void tape_more(struct tape *tape);
/* Only for a plain file. */
void tape_seek(struct tape *tape, uint64_t offset);
void tape_close(struct tape *tape);

static inline uint64_t tape_offset(const struct tape *tape, const char *at)
{
    return tape->end_offset - (uint64_t)(tape->end - at);
}

static inline size_t tape_held(const struct tape *tape)
{
    return (size_t)(tape->end - tape->next);
}

#endif
