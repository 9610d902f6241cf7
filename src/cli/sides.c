#include "cli/sides.h"

#include <stdio.h>

/* Returns whether the worker is the side's highest so far. */
static bool absorb(struct side *side, const struct summary *worker, const struct limits *limits)
{
    struct summary before = side->summary;
    const struct summary *fuller = worker->devices.count > before.devices.count ? worker : &before;
    side->summary = (struct summary){0};
    ARRAY_EACH (device, fuller->devices) {
        const struct device_summary *other =
            summary_counterpart(fuller == worker ? &before : worker, fuller, device);
        *ARRAY_PUSH(side->summary.devices) =
            other && compare_limited(limits, other) > compare_limited(limits, device) ? *other : *device;
    }
    free(before.devices.items);
    const struct device_summary *leader = summary_leader(worker);
    bool highest = !side->workers++ || (leader && leader->peak > side->highest);
    if (highest && leader)
        side->highest = leader->peak;
    return highest;
}

void sides_from_group(const struct group *group, const struct limits *limits, side_list *sides)
{
    size_t first = sides->count;
    ARRAY_EACH (place, group->runs) {
        const struct job *job = *place;
        if (sides->count == first || ARRAY_LAST(*sides).folder != job->run->folder)
            *ARRAY_PUSH(*sides) =
                (struct side){.label = job->run->label, .complete = true, .folder = job->run->folder};
        struct side *side = &ARRAY_LAST(*sides);
        side->complete &= job->facts.complete;
        if (absorb(side, &job->summary, limits))
            side->profile = job->result;
    }
}

/* The length of "FOLDER/rank " in the label of a worker, or 0. */
static size_t worker_prefix(const char *label)
{
    const char *slash = strrchr(label, '/'), *last = slash ? slash + 1 : label;
    return strncmp(last, "rank ", 5) == 0 ? (size_t)(last + 5 - label) : 0;
}

static void add_saved_device(const struct saved_device *row, const char *devices, struct summary *summary)
{
    struct device device = {.key.type = strcmp(row->device, "cpu") != 0};
    struct device_summary figures = {.key = device.key, .baseline = row->baseline, .peak = row->peak};
    snprintf(device.name, sizeof device.name, "%s", row->device);
    memcpy(figures.name, device.name, sizeof figures.name);
    if (!window_selects_device(devices, &device))
        return;
    /* The CPU stands last, whatever order the file has been given. */
    *ARRAY_PUSH(summary->devices) = figures;
    struct device_summary *last = &ARRAY_LAST(summary->devices);
    if (summary->devices.count > 1 && !last[-1].key.type) {
        *last = last[-1];
        last[-1] = figures;
    }
}

bool sides_from_saved(const saved_summary *saved, const char *experiment, const char *devices,
                      const struct limits *limits, side_list *sides)
{
    const struct saved_device *first = NULL;
    bool several = false;
    ARRAY_EACH (row, *saved) {
        several |= strcmp(row->experiment, saved->items->experiment) != 0;
        first = !first && strcmp(row->experiment, experiment) == 0 ? row : first;
    }
    if (!first && several)
        return false;
    first = first ? first : saved->items;
    size_t prefix = worker_prefix(first->run);
    struct side side = {.label = first->run, .complete = true};
    struct summary worker = {0};
    ARRAY_EACH (row, *saved) {
        if (strcmp(row->experiment, first->experiment) != 0 ||
            (prefix ? strncmp(row->run, first->run, prefix) : strcmp(row->run, first->run)) != 0)
            continue;
        side.complete &= row->complete;
        add_saved_device(row, devices, &worker);
        if (row == &ARRAY_LAST(*saved) || strcmp(row[1].run, row->run) != 0 ||
            strcmp(row[1].experiment, row->experiment) != 0) {
            if (absorb(&side, &worker, limits))
                side.label = row->run;
            worker.devices.count = 0;
        }
    }
    free(worker.devices.items);
    *ARRAY_PUSH(*sides) = side;
    return true;
}

void sides_free(side_list *sides)
{
    ARRAY_EACH (side, *sides)
        free(side->summary.devices.items);
    free(sides->items);
}
