/* generate.h - synthetic traces with known figures, in random layouts and with random damage. */
#ifndef TRACEPEAK_TESTS_UNIT_FORMATS_GENERATE_H
#define TRACEPEAK_TESTS_UNIT_FORMATS_GENERATE_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "formats/chrome/document.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Memory events are on cuda:0 or cuda:1. */
enum { GENERATED_DEVICES = 2 };

/* Each is a chance in a hundred. */
struct harm {
    uint32_t spans;  /* that an event is invalid JSON, outside any figure */
    uint32_t memory; /* that one figure of a memory event is garbled */
};

/* A memory event, or else an operator. */
struct made_event {
    size_t start; /* the offsets of its text */
    size_t end;
    bool memory;
    bool lost; /* one of its figures is garbled */
    int device;
    int64_t time;
    int64_t bytes;
    int64_t total;
};

struct made_trace {
    enum chrome_form form;
    struct buffer text;
    size_t closed;                   /* the offset just after the list's last bracket */
    ARRAY(struct made_event) events; /* in the order of the text, which is not that of time */
};

/* The same arguments give the same trace, and any three seeds in a row give the three forms. */
struct made_trace generate(uint64_t seed, size_t events, struct harm harm);

/* Frees what the trace holds. */
void generate_free(struct made_trace *made);

#endif
