/* generate.h - synthetic traces with known figures, in random layouts and with random damage. */
#ifndef TRACEPEAK_TESTS_UNIT_READ_GENERATE_H
#define TRACEPEAK_TESTS_UNIT_READ_GENERATE_H

#include "base/alloc.h"
#include "base/buffer.h"

#include <stdint.h>

enum form { FORM_OBJECT, FORM_ARRAY, FORM_LINES };

/* Each is the chance in a hundred that an event is hit. */
struct harm {
    uint32_t spans, memory;
};

struct made_event {
    size_t start, end; /* in the text */
    bool memory, lost;
    int device; /* cuda:0 or cuda:1 */
    int64_t time, bytes, total;
};

struct made_trace {
    enum form form;
    struct buffer text;
    size_t opened, closed; /* the offsets just after the list's brackets */
    ARRAY(struct made_event) events;
};

struct made_trace generate(uint64_t seed, size_t events, struct harm harm);
void generate_free(struct made_trace *made);

#endif
