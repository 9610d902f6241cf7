#include "views/figures/plot_layout.h"

/* A curve under a twentieth of its axis, or one that moves by less, is hard to read. */
enum { HARD_TO_SEE = 20 };

enum device_class { CLASS_ACCELERATOR, CLASS_COUNTER, CLASS_PINNED, CLASS_CPU, CLASS_SHARED };

/* Counters measure different things, so each name gets an axis, unless a run has more than so many. */
enum { MOST_AXES_OF_COUNTERS = 4 };

/* Which devices share an axis */

static enum device_class class_of(const struct device_summary *device)
{
    if (device_is_accelerator(device->key))
        return CLASS_ACCELERATOR;
    if (device_is_counter(device->key))
        return CLASS_COUNTER;
    if (device_is_pinned(device->key))
        return CLASS_PINNED;
    return device_is_cpu(device->key) ? CLASS_CPU : CLASS_SHARED;
}

static bool share_axis(enum plot_split split, const struct plot_member *first,
                       const struct plot_member *second)
{
    if (split == SPLIT_DEVICE)
        return strcmp(first->device->name, second->device->name) == 0;
    if (class_of(first->device) != class_of(second->device))
        return false;
    return split != SPLIT_RUN || first->run == second->run;
}

static struct plot_axis *find_axis(plot_layout *layout, enum plot_split split,
                                   const struct plot_member *member)
{
    ARRAY_EACH (axis, *layout)
        if (share_axis(split, &axis->members.items[0], member))
            return axis;
    struct plot_axis *axis = ARRAY_PUSH(*layout);
    *axis = (struct plot_axis){0};
    return axis;
}

static void place_devices(plot_layout *layout, const struct experiment_result *result, enum plot_split split,
                          enum device_class wanted)
{
    for (size_t number = 0; number < result->shown.count; number++) {
        const struct run_result *run = result->shown.items[number];
        for (size_t i = 0; i < run->summary.devices.count; i++) {
            struct plot_member member = {
                .run = run,
                .run_number = number,
                .device = &run->summary.devices.items[i],
                .curve = &run->curves.devices.items[i],
            };
            if (class_of(member.device) != wanted)
                continue;
            /* A minor CPU stays one strip however the rest is split. */
            bool minor = experiment_result_is_minor(result, member.device);
            if (minor && wanted == CLASS_SHARED)
                continue;
            struct plot_axis *axis = find_axis(layout, minor ? SPLIT_NONE : split, &member);
            axis->minor = minor;
            *ARRAY_PUSH(axis->members) = member;
        }
    }
}

static enum plot_split split_of_counters(const struct experiment_result *result, enum plot_split asked)
{
    ARRAY_EACH (run, result->shown)
        if ((*run)->has_counters && (*run)->summary.devices.count > MOST_AXES_OF_COUNTERS)
            return asked;
    return asked == SPLIT_NONE ? SPLIT_DEVICE : asked;
}

plot_layout plot_layout_make(const struct experiment_result *result, const struct plot_options *options)
{
    plot_layout layout = {0};
    place_devices(&layout, result, options->split, CLASS_ACCELERATOR);
    place_devices(&layout, result, split_of_counters(result, options->split), CLASS_COUNTER);
    place_devices(&layout, result, options->split, CLASS_PINNED);
    place_devices(&layout, result, options->split, CLASS_CPU);
    place_devices(&layout, result, options->split, CLASS_SHARED);
    return layout;
}

static bool has_variants(const struct experiment_result *result)
{
    if (result->job_count <= MANY_RUNS || result->job_count > MOST_VARIANTS)
        return false;
    /* Files that are named one by one may be ranks all the same. */
    ARRAY_EACH (run, result->shown)
        if (result->job_count == result->shown.count && (*run)->rank > 0 &&
            (*run)->rank != result->shown.items[0]->rank)
            return false;
    return true;
}

bool plot_layout_has_rows(const struct experiment_result *result, const struct plot_options *options)
{
    return has_variants(result) && !options->needs_axes && options->split == SPLIT_NONE && !options->annotate;
}

bool plot_layout_is_sweep(const struct experiment_result *result)
{
    enum { MOST_LINES = 16 };
    return has_variants(result) && result->shown.count == result->job_count &&
           result->shown.count <= MOST_LINES;
}

void plot_layout_free(plot_layout *layout)
{
    ARRAY_EACH (axis, *layout)
        free(axis->members.items);
    free(layout->items);
    *layout = (plot_layout){0};
}

/* The members of an axis */

int64_t plot_member_height(const struct plot_member *member, const struct plot_options *options)
{
    if (options->relative)
        return summary_rise(member->device);
    return member->device->peak;
}

const struct plot_member *plot_axis_lowest(const struct plot_axis *axis, const struct plot_options *options)
{
    const struct plot_member *lowest = &axis->members.items[0];
    ARRAY_EACH (member, axis->members)
        if (plot_member_height(member, options) < plot_member_height(lowest, options))
            lowest = member;
    return lowest;
}

const struct plot_member *plot_axis_highest(const struct plot_axis *axis, const struct plot_options *options)
{
    const struct plot_member *highest = &axis->members.items[0];
    ARRAY_EACH (member, axis->members)
        if (plot_member_height(member, options) > plot_member_height(highest, options))
            highest = member;
    return highest;
}

const struct plot_member *plot_axis_highest_of_job(const struct plot_axis *axis,
                                                   const struct plot_options *options, size_t folder)
{
    const struct plot_member *highest = NULL;
    ARRAY_EACH (member, axis->members) {
        if (member->run->run->folder != folder)
            continue;
        if (!highest || plot_member_height(member, options) > plot_member_height(highest, options))
            highest = member;
    }
    return highest;
}

bool plot_axis_has_reserved(const struct plot_axis *axis)
{
    ARRAY_EACH (member, axis->members)
        if (member->curve->reserved.count > 0)
            return true;
    return false;
}

/* Advice on what the picture hides or lacks */

static void note_uneven_peaks(const plot_layout *layout, const struct plot_options *options,
                              finding_list *findings)
{
    const char *better_split = NULL;
    ARRAY_EACH (axis, *layout) {
        const struct plot_member *lowest = plot_axis_lowest(axis, options);
        const struct plot_member *highest = plot_axis_highest(axis, options);
        if (axis->minor || lowest == highest)
            continue;
        if (plot_member_height(highest, options) / HARD_TO_SEE >= plot_member_height(lowest, options))
            better_split = lowest->run == highest->run ? "device" : "run";
    }
    if (!better_split)
        return;
    findings_add(findings, SEVERITY_NOTE, "the peaks differ twentyfold or more");
    findings_advise(findings, "--split %s gives each its own scale", better_split);
}

static bool has_flat_curve(const plot_layout *layout)
{
    ARRAY_EACH (axis, *layout) {
        if (axis->minor)
            continue;
        ARRAY_EACH (member, axis->members)
            if (member->device->events > 0 &&
                summary_rise(member->device) < member->device->peak / HARD_TO_SEE)
                return true;
    }
    return false;
}

static bool has_reserved(const plot_layout *layout)
{
    ARRAY_EACH (axis, *layout)
        if (!axis->minor && plot_axis_has_reserved(axis))
            return true;
    return false;
}

/* A schedule often records a few steps in each thousand. */
static bool is_mostly_gaps(const struct curves *curves)
{
    double gaps = 0;
    ARRAY_EACH (gap, curves->gaps)
        gaps += gap->to - gap->from;
    double whole = curves->to - curves->from;
    return whole - gaps < whole / HARD_TO_SEE;
}

void plot_layout_advise(const plot_layout *layout, const struct experiment_result *result,
                        const struct plot_options *options, finding_list *findings)
{
    /* Many runs would need too many axes. */
    if (result->shown.count <= MANY_RUNS)
        note_uneven_peaks(layout, options, findings);
    if (!options->relative && has_flat_curve(layout)) {
        findings_add(findings, SEVERITY_NOTE, "the rise is under 5%% of the peak");
        findings_advise(findings, "--relative subtracts the baseline to show it");
    }
    if (is_mostly_gaps(&result->shown.items[0]->curves)) {
        findings_add(findings, SEVERITY_NOTE, "the cycles take under 5%% of the time");
        findings_advise(findings, "--x step leaves out the gaps, and --cycle draws one");
    }
    if (options->reserved && !has_reserved(layout))
        findings_add(findings, SEVERITY_NOTE,
                     "--reserved adds nothing, since no device here reports Total Reserved");
}
