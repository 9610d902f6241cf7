/* sections.h - follows the phases of a trace, to say which section each span belongs to, and to share the
 * wall time out among them. Each instant goes to one phase at most, the first of:
 *
 *   1. the main thread's outermost phase, or else the innermost of Lightning's loops around it;
 *   2. another thread's, the one that started first;
 *   3. (backward), if an operator runs that started in no phase, but in the backward pass of its thread;
 *   4. (forward and other), if any other operator runs that started in no phase.
 *
 * Memory follows the number of threads. */
#ifndef TRACEPEAK_TIME_SECTIONS_H
#define TRACEPEAK_TIME_SECTIONS_H

#include "model/time_range.h"
#include "model/trace.h"
#include "time/timing.h"

/* Where a span's time is counted. */
struct placement {
    uint32_t section;
    /* In the cold step, or without steps in the first call of its phase. That is not yet "cold": only the end
     * of the trace shows whether the phase has a second call. */
    bool early;
};

/* The sums of one placement, within the range. */
struct placement_sums {
    int64_t calls;          /* of the section's phase */
    int64_t wall_share;     /* the wall time that went to this phase and to no other */
    int64_t cpu;            /* the self time of its spans */
    int64_t gpu_share;      /* the GPU's busy time that no earlier work of any section had covered */
    struct time_union host; /* of its spans on all threads */
    struct time_union gpu;  /* of the work that it launched */
};

struct section_sums {
    struct placement_sums early;
    struct placement_sums later;
    int64_t calls_in_trace; /* also outside the range */
};

struct section_times {
    struct timing *timing;
    struct time_range range;     /* the part of the trace's work that is measured */
    struct time_range cold_step; /* empty if the trace has none */
    int64_t unrecorded;          /* the part of the range that lies between cycles */
    bool has_steps;
    bool has_gpu_work;
    ARRAY(struct section_sums) sections; /* by the timing's section numbers */
    struct time_union gpu;               /* of all work */
};

/* `timing` must outlive `times`. */
void section_times_open(struct section_times *times, struct timing *timing, const struct trace *trace,
                        struct time_range range);

/* The number of the section with this name, new if need be. */
uint32_t section_times_section(struct section_times *times, const char *name);

/* The placement, in that section, of something that starts at `time`: early if that is in the cold step. */
static inline struct placement section_times_place(const struct section_times *times, uint32_t section,
                                                   int64_t time)
{
    return (struct placement){.section = section, .early = time_range_holds(times->cold_step, time)};
}

/* Valid until the next section is added. */
static inline struct placement_sums *section_times_sums(struct section_times *times,
                                                        struct placement placement)
{
    struct section_sums *section = &times->sections.items[placement.section];
    return placement.early ? &section->early : &section->later;
}

/* Counts a call of an outermost phase in the section of that name, and returns the call's placement. */
struct placement section_times_add_call(struct section_times *times, const char *name,
                                        const struct record *phase);

/* Each adds a span to the unions of its placement. Each must get its spans in order of their starts. */
void section_times_add_host_span(struct section_times *times, struct placement placement,
                                 const struct record *span);
void section_times_add_gpu_work(struct section_times *times, struct placement placement,
                                const struct record *work);

/* Adds the totals and the phases to the timing, and frees what `times` holds. */
void section_times_close(struct section_times *times);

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
