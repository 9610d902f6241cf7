/* gpu_time.h - gives each piece of GPU work to the operator and the section that launched it: the GPU's rows
 * of a timing's operators. It sweeps the work once, in step with the caller's sweep of the host's spans, so
 * that only recent launches need to be remembered. */
#ifndef TRACEPEAK_TIME_GPU_TIME_H
#define TRACEPEAK_TIME_GPU_TIME_H

#include "model/trace.h"
#include "time/launches.h"
#include "time/section_times.h"
#include "time/span_names.h"
#include "time/timing.h"

/* Stands for the operator of work whose launch is not found. */
#define GPU_TIME_NO_LAUNCH "(launched before the trace)"

/* What the rows are named after. */
enum gpu_naming {
    GPU_BY_OPERATOR, /* the operator that launched the work */
    GPU_BY_KERNEL,   /* the work itself */
};

struct gpu_time {
    struct timing *timing;
    struct section_times *times;
    struct span_names *names;
    enum gpu_naming naming;
    uint32_t no_operator_name; /* in the timing's names, for a launch outside any operator */
    uint32_t no_launch_name;   /* likewise, for work whose launch is not found */
    struct launches launches;
    struct cursor *cursor;
    const struct record *next_work; /* NULL after the last */
    size_t launches_waited;         /* since work began to wait for its launch */
};

/* Rows go to `timing`, and busy time to the sections of `times`. All arguments must outlive `gpu`. */
void gpu_time_open(struct gpu_time *gpu, struct trace *trace, struct timing *timing,
                   struct section_times *times, struct span_names *names, enum gpu_naming naming);

/* Takes the work that starts before `time`, up to a piece whose launch may yet come. Call it with the start
 * of each host span, before that span is taken. */
void gpu_time_advance(struct gpu_time *gpu, int64_t time);

/* Only a hint that gpu_time_take_launch will follow, as launches_prefetch is. */
static inline void gpu_time_expect_launch(const struct gpu_time *gpu, const struct record *launch)
{
    launches_prefetch(&gpu->launches, launch->span.correlation);
}

/* Takes a call into the GPU's runtime that has a correlation. `operator_name` is the operator that made it,
 * in the timing's names, or NAME_NONE. */
void gpu_time_take_launch(struct gpu_time *gpu, const struct record *launch, uint32_t operator_name,
                          struct placement placement);

/* Takes the rest of the work, and frees what `gpu` holds. */
void gpu_time_close(struct gpu_time *gpu);

#endif
