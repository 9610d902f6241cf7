/* wants.h - which parts of a trace are to be kept. A reader checks and counts the rest, but does not decode
 * it, so time and scratch space follow what is wanted. */
#ifndef TRACEPEAK_MODEL_WANTS_H
#define TRACEPEAK_MODEL_WANTS_H

#include "store/record.h"

#include <stdbool.h>

/* Bits, which are combined in an `unsigned`. */
enum want {
    WANT_MEMORY = 1 << 0,     /* allocations, frees and failed requests */
    WANT_STEPS = 1 << 1,      /* the spans that mark the profiler's steps */
    WANT_PHASES = 1 << 2,     /* annotations, the optimizer and the data loader */
    WANT_OPERATORS = 1 << 3,  /* operators, and spans of no known category */
    WANT_FRAMES = 1 << 4,     /* Python calls */
    WANT_LAUNCHES = 1 << 5,   /* calls into the GPU's runtime */
    WANT_GPU = 1 << 6,        /* kernels, copies and fills */
    WANT_SHAPES = 1 << 7,     /* the input shapes of the spans that are kept */
    WANT_PAIRS = 1 << 8,      /* every span that was joined from a separate start and end */
    WANT_HEADER = 1 << 9,     /* what the file says of itself, for an export to repeat */
    WANT_BLOCKS = 1 << 10,    /* the address and thread of each memory event */
    WANT_BACKWARD = 1 << 11,  /* those operators that are the autograd engine at work */
    WANT_SEQUENCES = 1 << 12, /* the numbers that tie the operators that are kept to their backward nodes */
    WANT_LAYOUT = 1 << 13,    /* where the allocator's segments and blocks lie */
    WANT_THREAD_NAMES = 1 << 14, /* the events that name processes and threads, for an export to repeat */
    /* Where the profiler marked no steps, they follow from the optimizer's and from the backward passes. */
    WANT_LOOP = WANT_STEPS | WANT_PHASES | WANT_BACKWARD,
    WANT_HOST = WANT_LOOP | WANT_OPERATORS | WANT_FRAMES | WANT_LAUNCHES,
    WANT_SPANS = WANT_HOST | WANT_GPU | WANT_PAIRS,
};

/* Whether a reader is to keep this span, for its kind or for one of its flags. */
static inline bool wants_include_span(unsigned wants, const struct record *span)
{
    if ((span->flags & RECORD_STEP) && (wants & WANT_STEPS))
        return true;
    if ((span->flags & RECORD_PHASE) && (wants & WANT_PHASES))
        return true;
    if ((span->flags & RECORD_BACKWARD) && (wants & WANT_BACKWARD))
        return true;
    if ((span->flags & RECORD_JOINED) && (wants & WANT_PAIRS))
        return true;
    switch (span->kind) {
    case RECORD_OPERATOR:
    case RECORD_OTHER:
        return wants & WANT_OPERATORS;
    case RECORD_FRAME:
        return wants & WANT_FRAMES;
    case RECORD_LAUNCH:
        return wants & WANT_LAUNCHES;
    case RECORD_GPU:
        return wants & WANT_GPU;
    default:
        return false;
    }
}

#endif
