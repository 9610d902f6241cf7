#include "jobs/sweep.h"

#include "base/decimal.h"
#include "base/short_list.h"
#include "base/units.h"
#include "model/limits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* One run */

unsigned sweep_wants(void)
{
    return WANT_MEMORY | WANT_LAYOUT | WANT_GPU | grouping_wants(BY_STACK);
}

/* A total can be higher than the blocks that the trace shows, as when a thread's frees are missing. */
static bool check_blocks_add_up(const struct recorded_device *recorded, const struct device_summary *device,
                                struct error *error)
{
    enum { MOST_MISSING_PART = 100 };
    int64_t *sizes = history_sizes(&recorded->history);
    int64_t peak = history_find_peak(&recorded->history, sizes).bytes;
    free(sizes);
    if (llabs(peak - device->peak) <= llabs(device->peak) / MOST_MISSING_PART)
        return true;
    error_set(error, "the blocks of %s add up to %s, but its peak is %s, so events are missing", device->name,
              units_bytes(peak).text, units_bytes(device->peak).text);
    error_advise(error, "record it with `tracepeak record`, or take a memory snapshot");
    return false;
}

static bool check_run(const struct run_result *result, const struct trace *trace, struct error *error)
{
    if (!trace_require_blocks(trace, "a prediction needs", error))
        return false;
    if (result->lacks & LACK_HISTORY) {
        error_set(error, "it has no history to predict from");
        error_advise(error, "call torch.cuda.memory._record_memory_history() before the work");
        return false;
    }
    if (summary_count_failures(&result->summary) > 0) {
        error_set(error, "it ran out of memory, so it does not show a whole step");
        error_advise(error, "record two smaller sizes, or see `tracepeak explain --at oom`");
        return false;
    }
    return true;
}

static bool read_histories(struct block_log *log, const struct recorded_request *request,
                           struct recorded_device *devices, struct error *error)
{
    if (recorded_read(log, request, devices))
        return true;
    error_set(error, "it allocates more than %s on one device, which is the limit for a prediction",
              units_amount((int64_t)request->most_blocks, "block").text);
    error_advise(error, "choose one step with --step, or record fewer");
    return false;
}

bool sweep_read_run(struct run_result *result, struct trace *trace, struct window window, size_t threads,
                    struct error *error)
{
    if (!check_run(result, trace, error))
        return false;
    /* These come first in a summary. */
    ARRAY(uint32_t) numbers = {0};
    ARRAY_EACH (device, result->summary.devices)
        if (device_is_accelerator(device->key) || (device_is_cpu(device->key) && numbers.count == 0))
            *ARRAY_PUSH(numbers) = device->number;
    for (size_t i = 0; i < numbers.count; i++)
        *ARRAY_PUSH(result->recorded) = (struct recorded_device){0};

    struct block_log log;
    struct log_options options = {.calls = {.from = window.from, .to = window.to + 1}, .threads = threads};
    struct recorded_request request = {
        .window = window,
        .by = grouping_settle(trace, BY_DEFAULT, options.skips, &result->findings),
        .numbers = numbers.items,
        .count = numbers.count,
        .most_blocks = run_limits.history_blocks,
    };
    bool is_read = summary_log_blocks(&result->summary, trace, options, &log, error) &&
                   run_result_look_at_blocks(result, trace, &log, false, error) &&
                   read_histories(&log, &request, result->recorded.items, error) &&
                   block_log_check(&log, error);
    block_log_free(&log);
    summary_warn_of_guesses(&result->summary, trace, &result->findings);
    for (size_t i = 0; i < numbers.count && is_read; i++)
        is_read = check_blocks_add_up(&result->recorded.items[i], &result->summary.devices.items[i], error);
    free(numbers.items);
    return is_read;
}

/* The sizes */

/* Returns the digits, or the other characters, that the text starts with. */
static struct slice next_part(const char *text)
{
    const char *digits = "0123456789";
    size_t length = strspn(text, digits);
    return (struct slice){.data = text, .length = length > 0 ? length : strcspn(text, digits)};
}

/* The number that `label` has wherever it differs from `other`; UNKNOWN if there is none. */
static int64_t find_differing_number(const char *label, const char *other)
{
    int64_t size = UNKNOWN;
    while (*label || *other) {
        struct slice own = next_part(label);
        struct slice others = next_part(other);
        label += own.length;
        other += others.length;
        if (slice_equals(own, others))
            continue;
        while (own.length > 1 && own.data[0] == '0')
            own = slice_after(own, 1);
        int64_t number;
        if (!decimal_integer(own, &number) || (size != UNKNOWN && number != size))
            return UNKNOWN;
        size = number;
    }
    return size;
}

bool sweep_sizes_of_labels(const char *const *labels, size_t count, size_list *sizes)
{
    for (size_t i = 0; i < count; i++) {
        int64_t size = find_differing_number(labels[i], labels[i == 0 ? 1 : 0]);
        /* With three labels, each must differ from the first in the same place. */
        bool agrees = i == 0 || find_differing_number(labels[0], labels[i]) == sizes->items[0];
        if (size < 1 || size > MOST_GIVEN_SIZE || !agrees)
            return false;
        *ARRAY_PUSH(*sizes) = size;
    }
    return true;
}

/* The runs of one operand, which follow one another among those that are shown. */
struct sized_job {
    const char *label;
    int64_t size;
    const struct run_result *const *workers;
    size_t worker_count;
};

typedef ARRAY(struct sized_job) job_list;

static int compare_jobs(const void *a, const void *b)
{
    const struct sized_job *first = a;
    const struct sized_job *second = b;
    return ORDER(first->size, second->size);
}

static job_list list_jobs(const struct experiment_result *result)
{
    job_list jobs = {0};
    ARRAY_EACH (run, result->shown) {
        if (jobs.count == 0 || ARRAY_LAST(jobs).workers[0]->run->folder != (*run)->run->folder)
            *ARRAY_PUSH(jobs) =
                (struct sized_job){.label = (*run)->run->job, .size = UNKNOWN, .workers = run};
        ARRAY_LAST(jobs).worker_count++;
    }
    return jobs;
}

static bool set_sizes(job_list *jobs, const size_list *given, struct error *error)
{
    if (given->count > 0 && given->count != jobs->count) {
        error_set(error, "--sizes has %s for %s", units_amount((int64_t)given->count, "size").text,
                  units_amount((int64_t)jobs->count, "run").text);
        error_advise(error, "give one for each, in their order");
        return false;
    }
    size_list found = {0};
    bool has_sizes = true;
    if (given->count == 0 && jobs->count > 1) {
        ARRAY(const char *) labels = {0};
        ARRAY_EACH (job, *jobs)
            *ARRAY_PUSH(labels) = job->label;
        has_sizes = sweep_sizes_of_labels(labels.items, labels.count, &found);
        free(labels.items);
        given = &found;
    }
    for (size_t i = 0; i < given->count; i++)
        jobs->items[i].size = given->items[i];
    free(found.items);
    if (has_sizes)
        return true;
    struct short_list names = {.most = 4};
    ARRAY_EACH (job, *jobs)
        short_list_add(&names, job->label);
    error_set(error, "cannot read the runs' sizes from the names %s", short_list_finish(&names));
    error_advise(error, "give each run's batch size or sequence length with --sizes, separated by commas");
    short_list_free(&names);
    return false;
}

/* The devices */

static bool check_jobs_alike(const struct sized_job *job, const struct sized_job *next, struct error *error)
{
    if (job->size == next->size) {
        error_set(error, "%s and %s both have the size %" PRId64, job->label, next->label, job->size);
        error_advise(error, "name one run of each size");
        return false;
    }
    bool is_alike = job->worker_count == next->worker_count;
    for (size_t i = 0; i < job->worker_count && is_alike; i++) {
        const struct run_result *worker = job->workers[i];
        const struct run_result *other = next->workers[i];
        is_alike = worker->recorded.count == other->recorded.count && worker->rank == other->rank &&
                   worker->world_size == other->world_size &&
                   worker->uses_accelerator == other->uses_accelerator;
    }
    if (!is_alike) {
        error_set(error, "%s and %s do not have the same ranks and devices", job->label, next->label);
        error_advise(error, "launch both in the same way, each into a folder of its own");
    }
    return is_alike;
}

/* Whether the label gives the job's size as a batch size, as batch4 and llama-batch_size_4 do. */
static bool is_named_for_batch(const struct sized_job *job)
{
    static const char separators[] = "-_=";
    const char *next = strcasestr(job->label, "batch");
    if (!next)
        return false;
    next += strlen("batch");
    next += strspn(next, separators);
    if (strncasecmp(next, "size", strlen("size")) == 0)
        next += strlen("size");
    next += strspn(next, separators);
    return decimal_is_digit(*next) && strtoll(next, NULL, 10) == job->size;
}

static void list_devices(const job_list *jobs, struct sweep *sweep)
{
    /* A rank often keeps a few bytes on another's GPU, and a job on GPUs may have workers without one. */
    enum { NEGLIGIBLE_PART = 100 };
    const struct sized_job *largest = &ARRAY_LAST(*jobs);
    const struct device_summary *fullest = NULL;
    for (size_t worker = 0; worker < largest->worker_count; worker++) {
        if (largest->workers[worker]->recorded.count == 0)
            continue;
        const struct device_summary *leader = summary_leader(&largest->workers[worker]->summary);
        if (!fullest || (device_is_cpu(fullest->key) && !device_is_cpu(leader->key)) ||
            (device_is_cpu(fullest->key) == device_is_cpu(leader->key) && leader->peak > fullest->peak))
            fullest = leader;
    }
    for (size_t worker = 0; fullest && worker < largest->worker_count; worker++) {
        for (size_t place = 0; place < largest->workers[worker]->recorded.count; place++) {
            const struct device_summary *device = &largest->workers[worker]->summary.devices.items[place];
            if (device_is_cpu(device->key) != device_is_cpu(fullest->key) ||
                device->peak < fullest->peak / NEGLIGIBLE_PART)
                continue;
            swept_device runs = {0};
            ARRAY_EACH (job, *jobs) {
                const struct run_result *result = job->workers[worker];
                *ARRAY_PUSH(runs) = (struct swept_run){.size = job->size,
                                                       .label = job->label,
                                                       .result = result,
                                                       .summary = &result->summary.devices.items[place],
                                                       .recorded = &result->recorded.items[place]};
            }
            *ARRAY_PUSH(sweep->devices) = runs;
        }
    }
}

bool sweep_arrange(const struct experiment_result *result, const size_list *given, struct sweep *sweep,
                   struct error *error)
{
    job_list jobs = list_jobs(result);
    sweep->run_count = jobs.count;
    bool is_sweep = set_sizes(&jobs, given, error);
    ARRAY_SORT(jobs, compare_jobs);
    for (size_t i = 1; i < jobs.count && is_sweep; i++)
        is_sweep = check_jobs_alike(&jobs.items[i - 1], &jobs.items[i], error);
    /* A single label could agree by chance, as batch4-length4 does. */
    size_t named_for_batch = 0;
    ARRAY_EACH (job, jobs)
        if (is_named_for_batch(job))
            named_for_batch++;
    sweep->varies_batch = named_for_batch >= 2;
    if (is_sweep && jobs.count > 0)
        list_devices(&jobs, sweep);
    free(jobs.items);
    if (!is_sweep || sweep->devices.count > 0)
        return is_sweep;
    error_set(error, "only a GPU or the CPU can be predicted, and neither is chosen");
    error_advise(error, "leave out --device");
    return false;
}

const struct swept_run *sweep_find_partial(const struct sweep *sweep)
{
    const unsigned lost_events = LACK_START | LACK_END | LACK_FINISH;
    ARRAY_EACH (device, sweep->devices)
        ARRAY_EACH (run, *device)
            if (!run->result->complete || (run->result->lacks & lost_events))
                return run;
    return NULL;
}

const struct swept_run *sweep_find_low_levels(const struct sweep *sweep)
{
    const unsigned low_levels = LACK_WEIGHTS | LACK_CPU_TOTALS | LACK_GPU_TOTALS | LACK_GPU_MEMORY;
    ARRAY_EACH (device, sweep->devices)
        ARRAY_EACH (run, *device)
            if (run->result->lacks & low_levels)
                return run;
    return NULL;
}

void sweep_free(struct sweep *sweep)
{
    ARRAY_EACH (device, sweep->devices)
        free(device->items);
    free(sweep->devices.items);
    *sweep = (struct sweep){0};
}
