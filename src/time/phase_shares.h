/* phase_shares.h - follows the phases of a trace, to say which section each span belongs to, and to share the
 * wall time out among them. Each instant goes to one phase at most, the first of:
 *
 *   1. the main thread's outermost phase, or else the innermost of Lightning's loops around it;
 *   2. another thread's, the one that started first;
 *   3. (backward), if an operator runs that started in no phase, but in the backward pass of its thread;
 *   4. (forward and other), if any other operator runs that started in no phase.
 *
 * Memory follows the number of threads. */
#ifndef TRACEPEAK_TIME_PHASE_SHARES_H
#define TRACEPEAK_TIME_PHASE_SHARES_H

#include "model/trace.h"
#include "time/section_times.h"

/* A phase that runs until `end`, and so may get the wall time up to there. */
struct running_phase {
    struct placement placement;
    int64_t end;
};

struct thread_phases {
    struct running_phase outermost; /* the latest, which may have ended */
    int64_t backward_end;           /* of the spans that start a backward pass */
};

struct phase_shares {
    const struct trace *trace;
    struct section_times *times;
    struct thread_phases *threads;          /* by the trace's thread numbers */
    struct thread_phases *main_thread;      /* one of them */
    bool is_lightnings;                     /* the trace has Lightning's annotations */
    ARRAY(struct running_phase) loops;      /* the main thread's, by start; some may have ended */
    ARRAY(struct running_phase) off_main;   /* the other threads' outermost phases, by start */
    size_t first_running;                   /* those before this place have ended */
    size_t crowded_count;                   /* the length at which that list is cleared of ended ones */
    struct running_phase backward;          /* rule 3 */
    struct running_phase forward_and_other; /* rule 4 */
    int64_t clock;                          /* the wall time is shared out up to here */
};

/* The shares are added to `times`. It and the trace must outlive `shares`. */
void phase_shares_open(struct phase_shares *shares, const struct trace *trace, struct section_times *times);

/* This and the next two must be called in order of time. It comes before phase_shares_take_span for a span
 * that starts a backward pass: what starts on its thread while it runs is part of that pass. */
void phase_shares_start_backward(struct phase_shares *shares, const struct record *span);

/* Takes a step, a phase or an operator, and returns its placement. */
struct placement phase_shares_take_span(struct phase_shares *shares, const struct record *span);

/* The placement of something on that thread which gets no wall time of its own, such as a launch. */
struct placement phase_shares_place_instant(struct phase_shares *shares, uint32_t thread, int64_t time);

/* Shares out the rest of the range, and frees what `shares` holds. */
void phase_shares_close(struct phase_shares *shares);

#endif
