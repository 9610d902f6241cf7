/* wants.h - which parts of a trace are to be kept. */
#ifndef TRACEPEAK_MODEL_WANTS_H
#define TRACEPEAK_MODEL_WANTS_H

/* What a command needs. Other events are checked and counted, but not decoded. */
enum want {
    WANT_MEMORY = 1 << 0,
    WANT_STEPS = 1 << 1,
    WANT_PHASES = 1 << 2,
    WANT_OPERATORS = 1 << 3,
    WANT_FRAMES = 1 << 4,
    WANT_LAUNCHES = 1 << 5,
    WANT_GPU = 1 << 6,
    WANT_SHAPES = 1 << 7,
    WANT_PAIRS = 1 << 8, /* every span that is written as a B and an E event */
    WANT_HEADER = 1 << 9,
    WANT_BLOCKS = 1 << 10, /* the address and thread of each memory event */
    WANT_HOST = WANT_STEPS | WANT_PHASES | WANT_OPERATORS | WANT_FRAMES | WANT_LAUNCHES,
    WANT_SPANS = WANT_HOST | WANT_GPU | WANT_PAIRS,
};

#endif
