/* timing.h - where a run's time went: the one result that traces and both kinds of log fill, and its ranking.
 *
 *     timing_open, then from_trace.h or from_log.h, then timing_rank; at last timing_free
 *
 * Times are nanoseconds. Memory follows the number of distinct pairs of a section and a name. */
#ifndef TRACEPEAK_TIME_TIMING_H
#define TRACEPEAK_TIME_TIMING_H

#include "base/alloc.h"
#include "base/map.h"
#include "base/names.h"
#include "base/unknown.h"
#include "formats/logs/rules.h"

#include <stdbool.h>
#include <stdint.h>

/* The phase, and the category, of wall time that no other phase has. */
#define PHASE_UNACCOUNTED "(unaccounted)"

enum timing_state {
    STATE_COLD, /* ProfilerStep#0, or without steps the first call of a phase that has several */
    STATE_WARM, /* all other time */
    STATE_NONE, /* a Vulkan log does not tell them apart */
};

/* A section is an outermost phase of a trace, or a group of blocks of a Vulkan log. This one is the whole
 * run. Time that belongs to no other section is added to it directly, and timing_rank adds that of the
 * others. */
enum { SECTION_ALL = 0 };

/* All calls of one name in one section, on the CPU or on the GPU. */
struct operator_time {
    uint32_t section; /* in the timing's `sections` */
    uint32_t name;    /* in the timing's `names` */
    bool gpu;         /* the time is that of the GPU's work, not of the host's calls */
    int64_t count;    /* of calls, or of pieces of GPU work */
    int64_t self;     /* without the spans inside; on the GPU, the same as `total` */
    int64_t total;    /* with them; a recursive call counts once */
    double share;     /* of the self time of its section on the same processor, from 0 to 1 */
};

/* One section in one state. */
struct total_time {
    uint32_t section; /* in the timing's `sections` */
    enum timing_state state;
    int64_t record;   /* of a timings log, from 1; else UNKNOWN */
    int64_t wall;     /* UNKNOWN for a Vulkan log */
    int64_t cpu;      /* the self times of all threads, so it can exceed `wall`; UNKNOWN for a log */
    int64_t gpu_busy; /* the time in which any GPU work ran; UNKNOWN if the input has none */
    uint32_t details; /* the record's other keys, in the timing's `names`; else NAME_NONE */
};

/* One phase's part of the wall time of one state and record. Also a category, which sums phases. */
struct phase_time {
    enum timing_state state; /* never STATE_NONE */
    int64_t record;          /* of a timings log, from 1; else UNKNOWN, as for every category */
    uint32_t name;           /* in the timing's `names` */
    uint32_t category;       /* likewise; a category's is its own name */
    int64_t count;           /* of calls; UNKNOWN for a category, and for a phase that has no calls */
    int64_t total;           /* below 0 for PHASE_UNACCOUNTED, if a record's phases overlap */
    double share;            /* of that wall time */
};

/* One operator's calls, split by whether it had been called with the same input shapes before. */
struct shape_time {
    uint32_t name;        /* in the timing's `names` */
    int64_t shapes;       /* distinct input shapes among its calls */
    int64_t first_calls;  /* calls with shapes that were new to the trace, not just to the window */
    int64_t first;        /* their time in all */
    int64_t steady_calls; /* the other calls */
    int64_t steady;       /* their time in all */
};

typedef ARRAY(struct operator_time) operator_time_list;
typedef ARRAY(struct total_time) total_time_list;
typedef ARRAY(struct phase_time) phase_time_list;
typedef ARRAY(struct shape_time) shape_time_list;

/* A timing owns all that it holds. The orders are those after timing_rank, with the longest time first. */
struct timing {
    struct names sections;
    struct names names;           /* of operators, phases and categories, and records' details */
    operator_time_list operators; /* by section, the CPU's before the GPU's, then by self time */
    total_time_list totals;       /* SECTION_ALL first; by state and record, then by timing_leading */
    phase_time_list phases;       /* cold before warm, by record, then by time */
    phase_time_list categories;   /* cold before warm, then by time */
    shape_time_list shapes;       /* by the time of all calls */
    struct map operator_rows;     /* finds a row of `operators`, until timing_rank */
};

/* What the user asked for. */
struct timing_request {
    const rule_list *rules; /* name the sections of a Vulkan log; may be empty, but not NULL */
    bool kernels;           /* GPU time goes to the kernel's own name, not to the operator that launched it */
    bool all_records;       /* every record of a timings log is kept, not just the last of each state */
};

/* Starts a timing that has SECTION_ALL and nothing else. */
void timing_open(struct timing *timing);

/* Completes a filled timing, once: sums the sections' operators in SECTION_ALL, drops rows without calls,
 * gives each phase the category of the first rule that matches it, and sorts every table. */
void timing_rank(struct timing *timing, const rule_list *rules);

/* The time by which totals are ranked and compared: the wall's, or else the GPU's. */
int64_t timing_leading(const struct total_time *total);

/* Frees what the timing holds. It also accepts one that is only zeroed. */
void timing_free(struct timing *timing);

/* The rest is for the code that fills a timing. */

/* The number of the section with this name, new if need be. It is never SECTION_ALL. */
uint32_t timing_section(struct timing *timing, const char *name);

/* Both return the place of a row in `operators`, new and empty if need be. Places hold until timing_rank. */
uint32_t timing_cpu_row(struct timing *timing, uint32_t section, uint32_t name);
uint32_t timing_gpu_row(struct timing *timing, uint32_t section, uint32_t name);

/* Ends the phases from the place `first` on, which share out the wall time of `whole`: adds what they leave
 * of it as PHASE_UNACCOUNTED, and gives each its share. */
void timing_close_phases(struct timing *timing, size_t first, const struct total_time *whole);

#endif
