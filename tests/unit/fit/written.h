/* written.h - histories that a test writes event by event. */
#ifndef TRACEPEAK_TESTS_UNIT_FIT_WRITTEN_H
#define TRACEPEAK_TESTS_UNIT_FIT_WRITTEN_H

#include "fit/recorded.h"

/* Each event's time is its place. */
static inline void written_event(struct history *history, enum event_kind kind, uint32_t block)
{
    struct history_event event = {.time = (int64_t)history->events.count, .block = block, .kind = kind};
    *ARRAY_PUSH(history->events) = event;
}

static inline uint32_t written_block(struct history *history, uint32_t site, int64_t size, enum role role)
{
    uint32_t number = (uint32_t)history->blocks.count;
    *ARRAY_PUSH(history->blocks) = (struct history_block){.size = size,
                                                          .requested = size,
                                                          .address = (uint64_t)number << 40,
                                                          .site = site,
                                                          .owner = NAME_NONE,
                                                          .role = (uint8_t)role};
    written_event(history, EVENT_ALLOCATE, number);
    return number;
}

#endif
