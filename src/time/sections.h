/* sections.h - says which section each span of a trace belongs to, and sums each section's wall, CPU and GPU
 * time, with cold apart from warm. The sums become the timing's tables of totals and phases.
 *
 * A section is an outermost phase. Each instant of wall time goes to one phase at most, the first of:
 *
 *   1. the main thread's outermost phase, or else the innermost of Lightning's loops around it;
 *   2. another thread's, the one that started first;
 *   3. (backward), if an operator runs that started in no phase, but in the backward pass of its thread;
 *   4. (forward and other), if any other operator runs that started in no phase.
 *
 * Times are nanoseconds. Memory follows the number of sections and threads. */
#ifndef TRACEPEAK_TIME_SECTIONS_H
#define TRACEPEAK_TIME_SECTIONS_H

#include "model/time_range.h"
#include "model/trace.h"
#include "time/timing.h"

/* Where a span's time is counted. */
struct placement {
    uint32_t section;
    /* The span lies in the cold step, or without steps in the first call of its phase. That is not yet
     * "cold": only the end of the trace shows whether the phase has a second call. */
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

/* A phase that runs until `end`, and so may get the wall time up to there. */
struct running_phase {
    struct placement placement;
    int64_t end;
};

struct thread_phases {
    struct running_phase outermost; /* the latest, which may have ended */
    int64_t backward_end;           /* of the spans that start a backward pass */
};

struct sections {
    const struct trace *trace;
    struct timing *timing;
    struct time_range range;     /* the part of the trace's work that is measured */
    struct time_range cold_step; /* empty if the trace has none */
    bool has_steps;
    bool uses_lightning; /* the trace has Lightning's annotations */

    /* The sums so far. */
    ARRAY(struct section_sums) sums; /* by the timing's section numbers */
    struct time_union gpu;           /* of all work */

    /* The phases that compete for the wall time. */
    int64_t clock;                          /* the wall time is shared out up to here */
    struct thread_phases *threads;          /* by the trace's thread numbers */
    struct thread_phases *main_thread;      /* one of them */
    ARRAY(struct running_phase) loops;      /* the main thread's, by start; some may have ended */
    ARRAY(struct running_phase) off_main;   /* the other threads' outermost phases, by start */
    size_t first_running;                   /* those before this place have ended */
    size_t crowded_count;                   /* the length at which that list is cleared of ended ones */
    struct running_phase backward;          /* rule 3 */
    struct running_phase forward_and_other; /* rule 4 */
};

/* Starts to sum the time in `range`. The trace and the timing must outlive `sections`. */
void sections_open(struct sections *sections, const struct trace *trace, struct timing *timing,
                   struct time_range range);

/* Adds a step, a phase or an operator, and returns its placement. Calls of this function and the next must
 * come in order of time. */
struct placement sections_add_span(struct sections *sections, const struct record *span);

/* Returns the placement of something on that thread which gets no wall time of its own, such as a launch. */
struct placement sections_place_instant(struct sections *sections, uint32_t thread, int64_t time);

/* Adds a piece of GPU work. The pieces must come in order of their starts. */
void sections_add_gpu_work(struct sections *sections, struct placement placement, const struct record *work);

/* Adds the totals and the phases to the timing, and frees what `sections` holds. */
void sections_close(struct sections *sections);

/* The placement, in that section, of something that starts at `time`: early if that is in the cold step. */
static inline struct placement sections_place(const struct sections *sections, uint32_t section, int64_t time)
{
    return (struct placement){.section = section, .early = time_range_holds(sections->cold_step, time)};
}

/* Returns the placement's sums, which are valid until the next section is added. */
static inline struct placement_sums *sections_sums(struct sections *sections, struct placement placement)
{
    struct section_sums *section = &sections->sums.items[placement.section];
    return placement.early ? &section->early : &section->later;
}

#endif
