/* section_times.h - sums a trace's wall, CPU and GPU time by section, and cold apart from warm. They become
 * the timing's tables of totals and phases. Times are nanoseconds; memory follows the number of sections. */
#ifndef TRACEPEAK_TIME_SECTION_TIMES_H
#define TRACEPEAK_TIME_SECTION_TIMES_H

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

#endif
