/* sample.h - lets tests write JSON without a thicket of backslashes, and point at a byte in it. */
#ifndef TRACEPEAK_TESTS_UNIT_JSON_SAMPLE_H
#define TRACEPEAK_TESTS_UNIT_JSON_SAMPLE_H

#include "base/buffer.h"
#include "input/read_buffer.h"
#include "json/lookahead.h"

enum { SAMPLE_LONGEST = 1024 };

/* Needs no freeing. It points into itself, so it must not be copied. */
struct sample {
    struct slice text;      /* with a NUL after it, and the margins of a read buffer */
    struct lookahead ahead; /* over the whole text */
    const char *mark;       /* NULL if there is none */
    char storage[READ_BUFFER_MARGIN + SAMPLE_LONGEST + READ_BUFFER_MARGIN];
};

/* In `written`, each ' stands for a double quote. A ^ is left out, and marks the byte after it. */
void sample_write(struct sample *sample, const char *written);

/* Takes the bytes as they are. */
void sample_copy(struct sample *sample, struct slice bytes);

/* Fails the test unless `actual` is the text that is `written` in that way. */
void assert_slice_is(struct slice actual, const char *written);

#endif
