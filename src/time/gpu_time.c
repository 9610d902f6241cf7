#include "time/gpu_time.h"

#include "base/units.h"
#include "model/pytorch.h"

/* The GPU's clock may run behind the host's, so that work seems to start before its launch. Work whose launch
 * is not yet seen therefore waits, and all later work with it, until the host is this much further on. The
 * bound in launches is far below LAUNCHES_REMEMBERED, so the later work's launches are not forgotten
 * meanwhile. */
#define LONGEST_WAIT SECOND
enum { MOST_LAUNCHES_WAITED = 1 << 13 };

void gpu_time_open(struct gpu_time *gpu, struct trace *trace, struct timing *timing,
                   struct section_times *times, struct span_names *names, enum gpu_naming naming)
{
    *gpu = (struct gpu_time){.timing = timing, .times = times, .names = names, .naming = naming};
    gpu->no_operator_name = names_add(&timing->names, slice_of(OUTSIDE_OPERATORS));
    gpu->no_launch_name = names_add(&timing->names, slice_of(GPU_TIME_NO_LAUNCH));
    gpu->cursor = trace_open_gpu_spans(trace);
    gpu->next_work = cursor_next(gpu->cursor);
}

void gpu_time_take_launch(struct gpu_time *gpu, const struct record *launch, uint32_t operator_name,
                          struct placement placement)
{
    if (operator_name == NAME_NONE)
        operator_name = gpu->no_operator_name;
    uint32_t row = timing_gpu_row(gpu->timing, placement.section, operator_name);
    launches_add(&gpu->launches, launch->span.correlation,
                 (struct launch){.row = row, .early = placement.early});
    gpu->launches_waited++;
}

/* Stands in for a launch that is not found. Nothing tells its section, and the work's own start its state. */
static struct launch unknown_launch(struct gpu_time *gpu, const struct record *work)
{
    struct placement placement = section_times_place(gpu->times, SECTION_ALL, work->time);
    uint32_t row = timing_gpu_row(gpu->timing, SECTION_ALL, gpu->no_launch_name);
    return (struct launch){.row = row, .early = placement.early};
}

static void take_work(struct gpu_time *gpu, const struct record *work, struct launch launch)
{
    struct timing *timing = gpu->timing;
    uint32_t section = timing->operators.items[launch.row].section;
    section_times_add_gpu_work(gpu->times, (struct placement){.section = section, .early = launch.early},
                               work);

    uint32_t place = launch.row;
    if (gpu->naming == GPU_BY_KERNEL) {
        const struct span_name *kernel = span_names_of(gpu->names, work);
        place = timing_gpu_row(timing, section, kernel->number);
    }
    struct operator_time *row = &timing->operators.items[place];
    if (time_range_meets(gpu->times->range, work))
        row->count++;
    int64_t time = time_range_overlap(gpu->times->range, work->time, work->span.end);
    row->self += time;
    row->total += time;
}

static bool launch_may_yet_come(const struct gpu_time *gpu, const struct record *work, int64_t host_time)
{
    return host_time < work->time + LONGEST_WAIT && gpu->launches_waited < MOST_LAUNCHES_WAITED;
}

void gpu_time_advance(struct gpu_time *gpu, int64_t time)
{
    while (gpu->next_work && gpu->next_work->time < time) {
        const struct record *work = gpu->next_work;
        struct launch launch;
        bool found = launches_find(&gpu->launches, work->span.correlation, &launch);
        if (found) {
            gpu->launches_waited = 0;
        } else {
            if (launch_may_yet_come(gpu, work, time))
                return;
            /* The count is not reset, so that a series of work without launches waits only once. */
            launch = unknown_launch(gpu, work);
        }
        take_work(gpu, work, launch);
        gpu->next_work = cursor_next(gpu->cursor);
    }
    gpu->launches_waited = 0;
}

void gpu_time_close(struct gpu_time *gpu)
{
    /* This is more than LONGEST_WAIT after LATEST_TIME, so no work waits. */
    gpu_time_advance(gpu, INT64_MAX);
    cursor_close(gpu->cursor);
    launches_free(&gpu->launches);
}
