#include "cli/figure.h"

#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>

enum { MOST_LISTED_LINES = 16 };

/* One device of one run. */
struct member {
    const struct job *job;
    size_t run;
    const struct device_summary *device;
    const struct curve *curve;
};

typedef ARRAY(struct member) member_list;

struct composer {
    const struct args *args;
    const struct group *group;
    struct timeline *figure;
    ARRAY(member_list) panels;
};

void figure_head(const struct session *session, const struct group *group, const char *subject,
                 struct timeline *figure)
{
    const struct args *args = session->args;
    const struct window_request *window = &args->input.window;
    struct buffer text = {0};
    buffer_add(&text, subject);
    if (window->step != UNKNOWN)
        buffer_printf(&text, ", during ProfilerStep#%" PRId64, window->step);
    if (window->within)
        buffer_printf(&text, ", within %s", window->within);
    if (window->from != UNKNOWN)
        buffer_printf(&text, ", from %s", units_time(window->from).text);
    if (window->to != UNKNOWN)
        buffer_printf(&text, ", up to %s", units_time(window->to).text);
    figure->heading = (struct heading){args->chart.title ? args->chart.title : group->experiment->name,
                                       buffer_text(&text), group_caveat(group)};
    *ARRAY_PUSH(figure->texts) = text.data;
    *ARRAY_PUSH(figure->texts) = (char *)figure->heading.warning;
}

static bool share_panel(int split, const struct member *a, const struct member *b)
{
    if (split == SPLIT_DEVICE)
        return strcmp(a->device->name, b->device->name) == 0;
    return !a->device->key.type == !b->device->key.type && (split != SPLIT_RUN || a->run == b->run);
}

static void place(struct composer *composer, struct member member)
{
    /* A minor CPU stays one strip however the rest is split. */
    int split =
        composer->group->minor_cpu && !member.device->key.type ? SPLIT_NONE : composer->args->chart.split;
    ARRAY_EACH (members, composer->panels) {
        if (share_panel(split, members->items, &member)) {
            *ARRAY_PUSH(*members) = member;
            return;
        }
    }
    member_list fresh = {0};
    *ARRAY_PUSH(fresh) = member;
    *ARRAY_PUSH(composer->panels) = fresh;
}

static void gather(struct composer *composer, bool accelerators)
{
    for (size_t run = 0; run < composer->group->runs.count; run++) {
        const struct job *job = composer->group->runs.items[run];
        const struct curves *curves = job->result;
        for (size_t i = 0; i < job->summary.devices.count; i++)
            if ((job->summary.devices.items[i].key.type != 0) == accelerators)
                place(composer,
                      (struct member){job, run, &job->summary.devices.items[i], &curves->devices.items[i]});
    }
}

static int64_t shown_peak(const struct composer *composer, const struct device_summary *device)
{
    return composer->args->relative ? summary_rise(device) : device->peak;
}

static const char *title_of(const struct composer *composer, const member_list *members, bool thin)
{
    const struct member *first = members->items;
    if (composer->args->chart.split == SPLIT_DEVICE && first->device->key.type)
        return first->device->name;
    char kind[sizeof first->device->name] = {0};
    for (size_t i = 0; first->device->name[i] && first->device->name[i] != ':'; i++)
        kind[i] = (char)toupper((unsigned char)first->device->name[i]);
    ARRAY_EACH (member, *members)
        if (member->device->key.type != first->device->key.type)
            memcpy(kind, "GPU", sizeof "GPU");
    bool by_run = composer->args->chart.split == SPLIT_RUN && !thin;
    return timeline_text(composer->figure, "%s%s%s", kind, by_run ? ": " : "",
                         by_run ? first->job->label : "");
}

static const char *describe_peak(const struct composer *composer, const struct member *member,
                                 bool against_first)
{
    const struct job *first = composer->group->runs.items[0];
    const struct device_summary *reference =
        against_first && member->run
            ? summary_counterpart(&first->summary, &member->job->summary, member->device)
            : NULL;
    int64_t peak = shown_peak(composer, member->device),
            before = reference ? shown_peak(composer, reference) : 0;
    struct buffer text = {0};
    buffer_printf(&text, "%s %s", composer->args->relative ? "rise" : "peak", units_bytes(peak).text);
    if (composer->args->relative)
        buffer_printf(&text, " on %s", units_bytes(member->device->baseline).text);
    if (reference && peak == before)
        buffer_add(&text, " (same)");
    else if (reference && before > 0 && peak / 10 >= before)
        buffer_printf(&text, " (%s, %.0f×)", units_change(peak - before).text, (double)peak / (double)before);
    else if (reference && before > 0)
        buffer_printf(&text, " (%s, %+.1f%%)", units_change(peak - before).text,
                      100 * (double)(peak - before) / (double)before);
    else if (reference)
        buffer_printf(&text, " (%s)", units_change(peak - before).text);
    return *ARRAY_PUSH(composer->figure->texts) = buffer_text(&text);
}

static void add_line(const struct composer *composer, struct panel *panel, const struct member *member,
                     enum line_role role, struct pen pen)
{
    *ARRAY_PUSH(panel->lines) =
        (struct line){role, member->curve, composer->args->relative ? member->device->baseline : 0, pen};
    if (role == LINE_LEVEL && member->curve->reserved.count) {
        struct line reserved = ARRAY_LAST(panel->lines);
        reserved.role = LINE_RESERVED;
        reserved.pen = (struct pen){style_tint(pen.colour, 0.2), 1, DASH_LONG};
        *ARRAY_PUSH(panel->lines) = reserved;
    }
}

static void add_runs(const struct composer *composer, struct panel *panel, const member_list *members)
{
    bool mixed = false;
    ARRAY_EACH (member, *members)
        mixed |= strcmp(member->device->name, members->items->device->name) != 0;
    size_t sibling = 0;
    ARRAY_EACH (member, *members) {
        /* A run's further devices keep its colour, lighter and dashed. */
        sibling = member > members->items && member[-1].run == member->run ? sibling + 1 : 0;
        struct pen pen = {style_tint(style_colour(member->run), 0.3 * (double)(sibling / 2 % 3)), 1.15,
                          sibling % 2 ? DASH_SHORT : DASH_SOLID};
        bool listed =
            members->count <= MOST_LISTED_LINES || member->device == summary_leader(&member->job->summary);
        add_line(composer, panel, member, LINE_LEVEL, pen);
        if (listed && !panel->thin) {
            const char *label =
                mixed ? timeline_text(composer->figure, "%s, %s", member->job->label, member->device->name)
                      : member->job->label;
            *ARRAY_PUSH(panel->entries) = (struct legend_entry){
                SWATCH_LINE, {pen.colour, 2.2, pen.dash}, label, describe_peak(composer, member, true)};
        }
    }
    if (members->count > MOST_LISTED_LINES)
        panel->remark = "the legend names each run's highest device; try --device or --split device";
}

static void add_band(const struct composer *composer, struct panel *panel, const member_list *members)
{
    const struct member *worst = members->items, *best = worst;
    ARRAY_EACH (member, *members) {
        add_line(composer, panel, member, LINE_IN_BAND, (struct pen){0});
        worst = shown_peak(composer, member->device) > shown_peak(composer, worst->device) ? member : worst;
        best = shown_peak(composer, member->device) < shown_peak(composer, best->device) ? member : best;
    }
    struct pen pen = {style_colour(1), 1.15, DASH_SOLID};
    add_line(composer, panel, worst, LINE_LEVEL, pen);
    if (panel->thin)
        return;
    *ARRAY_PUSH(panel->entries) =
        (struct legend_entry){SWATCH_LINE,
                              {pen.colour, 2.2, pen.dash},
                              timeline_text(composer->figure, "highest: %s", worst->job->label),
                              describe_peak(composer, worst, false)};
    *ARRAY_PUSH(panel->entries) = (struct legend_entry){
        SWATCH_AREA,
        {.colour = BAND_COLOUR},
        timeline_text(composer->figure, "all %zu runs, lowest to highest", composer->group->runs.count),
        timeline_text(composer->figure, "the lowest %s", describe_peak(composer, best, false))};
}

/* Of the devices that come near their capacity, the fullest. */
static void choose_capacity(const struct composer *composer, const member_list *members, struct panel *panel)
{
    const struct member *fullest = NULL;
    double most = NEAR_CAPACITY;
    ARRAY_EACH (member, *members) {
        const struct device_summary *device = member->device;
        int64_t shown =
            composer->args->chart.reserved ? MAXIMUM(device->peak, device->peak_reserved) : device->peak;
        double fullness = unknown_ratio(shown, device->capacity) + (device->failures > 0);
        if (fullness >= most) {
            most = fullness;
            fullest = member;
        }
    }
    if (!fullest)
        return;
    panel->capacity = fullest->device->capacity;
    ARRAY_EACH (member, *members)
        if (member->device->capacity != panel->capacity)
            panel->capacity_of =
                timeline_text(composer->figure, "%s, %s", fullest->job->label, fullest->device->name);
}

static void add_panel(struct composer *composer, const member_list *members)
{
    struct panel panel = {.thin = composer->group->minor_cpu && !members->items->device->key.type};
    bool reserved = false, failures = false, summed = false;
    panel.title = title_of(composer, members, panel.thin);
    ARRAY_EACH (member, *members) {
        reserved |= member->curve->reserved.count > 0;
        failures |= member->device->failures > 0;
        summed |= !member->device->absolute;
    }
    if (!composer->args->relative)
        choose_capacity(composer, members, &panel);
    if (summed)
        panel.remark = "the trace has no totals: levels are sums from 0";
    if (panel.thin)
        panel.remark =
            timeline_text(composer->figure, "never above %s", units_bytes(composer->group->cpu_peak).text);
    if (ARRAY_LAST(*members).run != members->items->run && composer->group->runs.count > MANY_RUNS)
        add_band(composer, &panel, members);
    else
        add_runs(composer, &panel, members);
    if (reserved)
        *ARRAY_PUSH(panel.entries) =
            (struct legend_entry){SWATCH_LINE, {COLOUR_MUTED, 1, DASH_LONG}, "reserved", NULL};
    if (failures)
        *ARRAY_PUSH(panel.entries) =
            (struct legend_entry){SWATCH_CROSS, {.colour = COLOUR_ALARM}, "out of memory", NULL};
    *ARRAY_PUSH(composer->figure->panels) = panel;
}

static void advise(const struct composer *composer, finding_list *notes)
{
    bool flat = false, uneven = false, same_run = true, kinds[2] = {false, false}, reserved = false;
    ARRAY_EACH (members, composer->panels) {
        const struct member *lowest = members->items, *highest = lowest;
        kinds[members->items->device->key.type != 0] = true;
        if (composer->group->minor_cpu && !lowest->device->key.type)
            continue;
        ARRAY_EACH (member, *members) {
            flat |= summary_rise(member->device) < member->device->peak / 20;
            reserved |= member->curve->reserved.count > 0;
            lowest =
                shown_peak(composer, member->device) < shown_peak(composer, lowest->device) ? member : lowest;
            highest = shown_peak(composer, member->device) > shown_peak(composer, highest->device) ? member
                                                                                                   : highest;
        }
        if (lowest != highest &&
            shown_peak(composer, highest->device) / 20 >= shown_peak(composer, lowest->device)) {
            uneven = true;
            same_run = lowest->run == highest->run;
        }
    }
    if (kinds[false] != kinds[true] && !composer->args->input.devices)
        findings_add_joined(notes, SEVERITY_NOTE, "there are no %s memory events, so that axis is left out",
                            kinds[true] ? "CPU" : "GPU");
    if (uneven && composer->group->runs.count <= MANY_RUNS)
        findings_add_joined(notes, SEVERITY_NOTE,
                            "the peaks differ twentyfold or more; --split %s gives each its own scale",
                            same_run ? "device" : "run");
    if (flat && !composer->args->relative)
        findings_add_joined(
            notes, SEVERITY_NOTE,
            "the rise is under 5%% of the peak; --relative subtracts the baseline to show it");
    if (composer->args->chart.reserved && !reserved)
        findings_add_joined(notes, SEVERITY_NOTE,
                            "--reserved adds nothing, since no device here reports Total Reserved");
}

bool figure_compose(const struct session *session, const struct group *group, struct timeline *figure,
                    finding_list *notes, struct error *error)
{
    const struct args *args = session->args;
    struct composer composer = {.args = args, .group = group, .figure = figure};
    figure->axis = (enum axis_kind)args->chart.axis;
    figure->level_name = args->relative         ? "Above the baseline"
                         : args->chart.reserved ? "Memory"
                                                : "Allocated";
    figure->from = INFINITY;
    ARRAY_EACH (job, group->runs) {
        const struct curves *curves = (*job)->result;
        if (curves->marks.count)
            figure->marked = curves;
        figure->from = MINIMUM(figure->from, curves->from);
        figure->to = MAXIMUM(figure->to, curves->to);
    }
    if (figure->axis == AXIS_STEP) {
        figure->from = floor(figure->from);
        figure->to = ceil(figure->to);
    }
    figure_head(session, group,
                args->relative ? "Memory allocated by PyTorch, less each device's baseline"
                               : "Memory allocated by PyTorch",
                figure);
    gather(&composer, true);
    gather(&composer, false);
    bool ok = composer.panels.count <= MOST_PANELS ||
              error_set_joined(
                  error, "--split would make %zu axes, and %d is the most; choose fewer runs or devices",
                  composer.panels.count, MOST_PANELS);
    if (ok)
        advise(&composer, notes);
    ARRAY_EACH (members, composer.panels) {
        if (ok)
            add_panel(&composer, members);
        free(members->items);
    }
    free(composer.panels.items);
    return ok;
}
