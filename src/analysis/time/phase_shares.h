/* phase_shares.h - shares a run's wall time out among its phases, and sums CPU and GPU time by section.
 * Each instant goes to one phase: the main thread's outermost annotation, else another thread's, else
 * (backward), else (forward and other) if any operator runs, else to none. */
#ifndef TRACEPEAK_ANALYSIS_TIME_PHASE_SHARES_H
#define TRACEPEAK_ANALYSIS_TIME_PHASE_SHARES_H

#include "analysis/time/timing.h"

/* A section, and whether the time is early: in ProfilerStep#0, or without steps in a phase's first call. */
struct context {
    uint32_t section;
    bool early;
};

/* The length of a union of intervals that arrive in order of their starts. Zeroed, it is empty. */
struct coverage {
    bool any;
    int64_t until, length;
};

struct account {
    struct coverage host, gpu;
    int64_t calls, wall_share, cpu, gpu_share;
};

struct section_account {
    struct account by_earliness[2];
    int64_t calls_ever; /* also outside the window */
};

struct claim {
    struct context context;
    int64_t until;
    bool main;
};

struct wall {
    struct timing *timing;
    int64_t from, to; /* the window's part of the work; `to` is excluded */
    bool has_steps;
    int64_t cold_from, cold_to;
    ARRAY(struct section_account) sections;
    ARRAY(struct claim) claims;
    struct claim backward, forward;
    int64_t clock;
    struct coverage gpu;
};

void wall_open(struct wall *wall, struct timing *timing, const struct trace *trace, struct window window);
/* The length of the interval's part in the window. */
static inline int64_t wall_clip(const struct wall *wall, int64_t from, int64_t to)
{
    from = MAXIMUM(from, wall->from);
    to = MINIMUM(to, wall->to);
    return to > from ? to - from : 0;
}

static inline bool wall_sees(const struct wall *wall, const struct record *span)
{
    return span->span.end > span->time ? wall_clip(wall, span->time, span->span.end) > 0
                                       : span->time >= wall->from && span->time <= wall->to;
}

static inline struct account *wall_account(struct wall *wall, struct context context)
{
    return &wall->sections.items[context.section].by_earliness[context.early];
}

/* The context of a span that no annotation covers. `claim` is `backward` or `forward`, or NULL for a step. */
struct context wall_claim_unnamed(struct wall *wall, struct claim *claim, const struct record *span);
/* Starts a call of an outermost phase. Spans must come in order of their starts. */
struct context wall_claim_phase(struct wall *wall, const char *name, const struct record *span, bool main);
void wall_cover_host(struct wall *wall, struct context context, const struct record *span);
void wall_cover_gpu(struct wall *wall, struct context context, const struct record *work);
/* Writes the tables of totals and phases, and frees the wall. */
void wall_close(struct wall *wall, bool has_gpu);

#endif
