/* timing.h - where a run's time went: the one model that traces and both logs feed.
 * Times are nanoseconds, and UNKNOWN where the input does not say. */
#ifndef TRACEPEAK_ANALYSIS_TIME_TIMING_H
#define TRACEPEAK_ANALYSIS_TIME_TIMING_H

#include "analysis/window.h"
#include "base/map.h"
#include "read/logs/rules.h"

#define PHASE_UNACCOUNTED "(unaccounted)"

enum timing_state { STATE_COLD, STATE_WARM, STATE_NONE };
/* Time that belongs to no section of its own counts in SECTION_ALL directly. */
enum { SECTION_ALL = 0 };

struct operator_time {
    uint32_t section, name;
    bool gpu;
    int64_t count, self, total;
    double share; /* of the self time of its kind in its section */
};

struct total_time {
    uint32_t section;
    enum timing_state state;
    int64_t record; /* of a timings log, from 1 */
    int64_t wall, cpu, gpu_busy;
    uint32_t details; /* the record's other keys, or NAME_NONE */
};

/* Also a category, which has no record or count. */
struct phase_time {
    enum timing_state state;
    int64_t record;
    uint32_t name, category;
    int64_t count, total;
    double share;
};

struct shape_time {
    uint32_t name;
    int64_t shapes, first_calls, first, steady_calls, steady;
};

typedef ARRAY(struct operator_time) operator_time_list;
typedef ARRAY(struct total_time) total_time_list;
typedef ARRAY(struct phase_time) phase_time_list;
typedef ARRAY(struct shape_time) shape_time_list;

struct timing {
    struct names sections, names;
    operator_time_list operators;
    total_time_list totals;
    phase_time_list phases, categories;
    shape_time_list shapes;
    struct map operator_rows;
};

struct timing_request {
    const rule_list *rules;
    bool kernels, all_records;
};

void timing_open(struct timing *timing);
uint32_t timing_section(struct timing *timing, const char *name);
/* The place of a row in `operators`, new if need be. */
uint32_t timing_operator(struct timing *timing, uint32_t section, uint32_t name, bool gpu);
/* Adds what is left of `wall` as a phase, after the phases from `first` on, and gives each its share. */
void timing_close_phases(struct timing *timing, size_t first, enum timing_state state, int64_t record,
                         int64_t wall);
/* Adds the section `all` and the categories, and ranks every table. Operators then stand section by
 * section, the CPU's before the GPU's. */
void timing_rank(struct timing *timing, const rule_list *rules);
/* The time by which totals are ranked and compared: the wall's, or else the GPU's. */
int64_t timing_leading(const struct total_time *total);
void timing_free(struct timing *timing);

#endif
