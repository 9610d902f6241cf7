/* brute_force.h - slow and obvious answers about a sample, from its own lists and with none of the code under
 * test. A position counts the events of all devices from the start: at position 2, events 0 and 1 have
 * happened. */
#ifndef TRACEPEAK_TESTS_UNIT_MEMORY_BRUTE_FORCE_H
#define TRACEPEAK_TESTS_UNIT_MEMORY_BRUTE_FORCE_H

#include "blocks/owners.h"
#include "unit/memory/sample.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BRUTE_NO_EVENT SIZE_MAX

extern const char *const brute_role_names[ROLE_COUNT];

/* The position after all events earlier than `time`. */
size_t brute_position(const struct sample *sample, int64_t time);

/* From the first allocation or free to the last; without any, over each device's first failed request. */
struct window brute_extent(const struct sample *sample);

/* The part of that extent in the sample's window; if they do not meet, the later start. */
struct window brute_drawn(const struct sample *sample);

size_t brute_step_count(const struct sample *sample);

/* The time's place on an axis on which the n-th step runs from n to n + 1. */
double brute_place_among_steps(const struct sample *sample, int64_t time);

/* Time zero. */
int64_t brute_origin(const struct sample *sample);

bool brute_has_totals(const struct sample *sample, enum sample_device device);
bool brute_has_addresses(const struct sample *sample, enum sample_device device);

/* The device whose level the event belongs to, which for one of the CPU's may be SAMPLE_SHARED. */
enum sample_device brute_device(const struct sample *sample, size_t event);

/* Whether the event is an allocation or a free of that device. */
bool brute_moves(const struct sample *sample, size_t event, enum sample_device device);

int64_t brute_level(const struct sample *sample, enum sample_device device, size_t position);

/* UNKNOWN if no event so far gave it. */
int64_t brute_reserved(const struct sample *sample, enum sample_device device, size_t position);

/* The first of the positions from `first` to `last`, both included, at which the level is highest. */
size_t brute_peak_position(const struct sample *sample, enum sample_device device, size_t first, size_t last);

/* What one event did to the blocks. */
struct brute_fate {
    enum sample_device device;
    bool allocates;
    bool frees_older;
    size_t ends;     /* the event whose block it ended, or BRUTE_NO_EVENT */
    size_t ended_by; /* the event that ended its block, or BRUTE_NO_EVENT */
    enum role role;  /* of its block, if it had one */
};

/* One for each event; the caller frees them. */
struct brute_fate *brute_fates(const struct sample *sample);

/* Whether the event allocated a block on that device that is live at the position. */
bool brute_is_live(const struct brute_fate *fates, size_t event, enum sample_device device, size_t position);

/* What is left at the position of the memory from before the trace. */
int64_t brute_older(const struct sample *sample, const struct brute_fate *fates, enum sample_device device,
                    size_t position);

/* Whether the span is open on that thread at that time. */
bool brute_is_open(const struct sample_span *span, uint32_t thread, int64_t time);

/* The span that owns the event under BY_OP, or NULL. */
const struct sample_span *brute_operator(const struct sample *sample, size_t event);

/* The name of the event's owner; the caller frees it. */
char *brute_owner(const struct sample *sample, const struct brute_fate *fates, size_t event,
                  enum grouping by);

/* The owner of each event, and then NULL. The caller calls brute_free_owners. */
char **brute_owners(const struct sample *sample, const struct brute_fate *fates, enum grouping by);
void brute_free_owners(char **owners);

/* The bytes of that owner's blocks that are live on the device at the position. */
int64_t brute_held(const struct sample *sample, const struct brute_fate *fates, char *const *owners,
                   const char *owner, enum sample_device device, size_t position);

#endif
