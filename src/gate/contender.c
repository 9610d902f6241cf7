#include "gate/contender.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/unknown.h"

#include <stdlib.h>
#include <string.h>

static const struct contender_measures no_measures = {
    .peak = UNKNOWN,
    .rise = UNKNOWN,
    .time = UNKNOWN,
    .gpu_busy = UNKNOWN,
};

bool contender_is_job(const struct contender *contender)
{
    return contender->workers.items[0].name != NULL;
}

const struct contender_worker *contender_find_rank(const struct contender *contender, int64_t rank)
{
    ARRAY_EACH (worker, contender->workers)
        if (worker->rank == rank)
            return worker;
    return NULL;
}

bool contender_stands_for_rank(const struct contender *contender, const struct contender_worker *worker)
{
    return worker->rank != UNKNOWN && contender_find_rank(contender, worker->rank) == worker;
}

/* The place of that slot among the contender's, or their count. */
static size_t place_of_slot(const struct contender *contender, size_t slot)
{
    size_t place = 0;
    while (place < contender->slots.count && contender->slots.items[place].slot != slot)
        place++;
    return place;
}

const struct contender_slot *contender_find_slot(const struct contender *contender, size_t slot)
{
    size_t place = place_of_slot(contender, slot);
    return place < contender->slots.count ? &contender->slots.items[place] : NULL;
}

/* Valid until the next call. */
static struct contender_slot *find_or_add_slot(struct contender *contender, size_t slot)
{
    size_t place = place_of_slot(contender, slot);
    if (place == contender->slots.count)
        *ARRAY_PUSH(contender->slots) = (struct contender_slot){.slot = slot};
    return &contender->slots.items[place];
}

static void fill_slots(struct contender *contender, const struct contender_worker *worker,
                       const struct limits *limits)
{
    ARRAY_EACH (device, worker->summary->devices) {
        struct contender_slot *slot = find_or_add_slot(contender, summary_slot(worker->summary, device));
        struct worker_device own = {.worker = worker, .device = device};
        if (slot->worker_count == 0 ||
            limits_subject(limits, device) > limits_subject(limits, slot->highest.device))
            slot->highest = own;
        if (slot->worker_count == 0 ||
            limits_next_subject(limits, device) > limits_next_subject(limits, slot->next_highest.device))
            slot->next_highest = own;
        if (device->failures > 0 && slot->failures == 0)
            slot->failing = own;
        slot->failures += device->failures;
        slot->worker_count++;
    }
}

static int compare_slots(const void *a, const void *b)
{
    const struct contender_slot *first = a;
    const struct contender_slot *second = b;
    if (first->slot >= FIRST_SLOT_OF_COUNTERS && second->slot >= FIRST_SLOT_OF_COUNTERS)
        return text_compare_natural(first->highest.device->name, second->highest.device->name);
    return ORDER(first->slot, second->slot);
}

void contender_settle(struct contender *contender, const struct limits *limits)
{
    int64_t highest_peak = INT64_MIN;
    contender->profile = contender->workers.items[0].profile;
    ARRAY_EACH (worker, contender->workers) {
        fill_slots(contender, worker, limits);
        const struct device_summary *leader = summary_leader(worker->summary);
        if (leader && leader->peak > highest_peak) {
            highest_peak = leader->peak;
            contender->profile = worker->profile;
        }
    }
    ARRAY_SORT(contender->slots, compare_slots);
}

static void add_worker(struct contender *contender, const struct run_result *run)
{
    *ARRAY_PUSH(contender->workers) = (struct contender_worker){
        .name = run->worker,
        .rank = run->rank,
        .world_size = run->world_size,
        .cycle_count = run->cycle_count,
        .chosen_cycle = experiment_chosen_cycle(run->run),
        .lacks = run->lacks,
        .uses_accelerator = run->uses_accelerator,
        .source = run_result_source(run),
        .summary = &run->summary,
        .profile = &run->profile,
        .run = run,
    };
    if (!run->complete)
        contender->complete = false;
    if (findings_have(&run->findings, SEVERITY_ERROR))
        contender->lacks_files = true;
}

static bool has_failed_run(const struct experiment_result *result, size_t folder)
{
    if (result->failed_count == 0)
        return false;
    ARRAY_EACH (run, result->all)
        if (run->run->folder == folder && run->state == RUN_FAILED)
            return true;
    return false;
}

void contenders_add_runs(contender_list *contenders, const struct experiment_result *result,
                         const struct limits *limits)
{
    size_t next = 0;
    while (next < result->shown.count) {
        const struct run *first = result->shown.items[next]->run;
        struct contender contender = {
            .label = first->job,
            .folder = first->folder,
            .complete = true,
            .lacks_files = has_failed_run(result, first->folder),
        };
        for (; next < result->shown.count && result->shown.items[next]->run->folder == first->folder; next++)
            add_worker(&contender, result->shown.items[next]);
        contender_settle(&contender, limits);
        *ARRAY_PUSH(*contenders) = contender;
    }
}

void contenders_free(contender_list *contenders)
{
    ARRAY_EACH (contender, *contenders) {
        ARRAY_EACH (summary, contender->owned) {
            summary_free(*summary);
            free(*summary);
        }
        free(contender->owned.items);
        free(contender->workers.items);
        free(contender->slots.items);
    }
    free(contenders->items);
    *contenders = (contender_list){0};
}

struct contender_measures contender_whole(const struct contender *contender,
                                          const struct device_summary *device)
{
    struct contender_measures measures = no_measures;
    if (contender && contender->profile) {
        measures.time = contender->profile->whole.time;
        measures.gpu_busy = contender->profile->whole.gpu_busy;
    }
    if (device) {
        measures.peak = device->peak;
        measures.rise = summary_rise(device);
    }
    return measures;
}

struct contender_measures contender_phase(const struct contender *contender, size_t slot, const char *phase)
{
    struct contender_measures measures = no_measures;
    if (!contender || !contender->profile)
        return measures;
    ARRAY_EACH (worker, contender->workers) {
        const struct stretch *stretch = profile_find_phase(worker->profile, phase);
        if (!stretch)
            continue;
        /* The times are those of the same worker as the whole run's, if it has the phase. */
        if (measures.time == UNKNOWN || worker->profile == contender->profile) {
            measures.time = stretch->time;
            measures.gpu_busy = stretch->gpu_busy;
        }
        const struct device_summary *device = summary_find_slot(worker->summary, slot);
        if (!device)
            continue;
        /* UNKNOWN is below every size. */
        size_t place = (size_t)(device - worker->summary->devices.items);
        measures.peak = MAXIMUM(measures.peak, stretch->peaks[place]);
        measures.rise = MAXIMUM(measures.rise, stretch->rises[place]);
    }
    return measures;
}

void contender_list_phases(const struct contender *contender, struct names *phases)
{
    ARRAY_EACH (worker, contender->workers)
        for (uint32_t i = 0; i < names_count(&worker->profile->phase_names); i++)
            names_add(phases, names_slice(&worker->profile->phase_names, i));
}
