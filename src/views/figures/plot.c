#include "views/figures/plot.h"

#include "base/names.h"
#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "chart/palette.h"
#include "views/figures/run_rows.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_LISTED_LINES = 16 };

/* These widths are in points. A legend's sample is thicker than its line, so that its colour can be told. */
#define LEVEL_WIDTH 1.15
#define RESERVED_WIDTH 1.0
#define SAMPLE_WIDTH 2.2

/* A run's colour is lightened this much for what it has reserved, and for each further pair of its
 * devices. */
#define RESERVED_TINT 0.2
#define TINT_OF_A_SHADE 0.3

/* More annotations than these would hide the curves that they explain. */
enum { MOST_SPIKES_OF_A_CURVE = 5, SPIKES_OF_ALL_RUNS = 6, MOST_POINTERS = 8, MOST_STRIPS = 4 };

/* The palette's first colours are left to the first runs. */
enum { FIRST_PHASE_COLOUR = 2, MOST_COLOURED_PHASES = PALETTE_SIZE - FIRST_PHASE_COLOUR };

/* Phases are pale, so that names can be read on them, and so that a phase is not taken for a run. */
#define PHASE_TINT 0.6

/* The builder holds all that is needed to fill one panel. */
struct panel_builder {
    const struct experiment_result *result;
    const struct plot_options *options;
    const struct plot_axis *axis;
    struct timeline *figure;
    struct panel *panel;
};

/* What a plot needs of each run */

static const struct run *first_present_run(const struct experiment *experiment)
{
    ARRAY_EACH (run, experiment->runs)
        if (run->path)
            return run;
    return NULL;
}

struct curve_request plot_figure_request(const struct run_result *run, const struct plot_options *options,
                                         const struct picture *picture, const char *mark)
{
    /* With hundreds of runs, fewer columns each keep the memory flat. Extremes are kept all the same. */
    enum { COLUMNS_PER_PIXEL = 2, COLUMNS_OF_ALL_RUNS = 300000, FEWEST_COLUMNS = 64 };
    size_t finest = (size_t)(COLUMNS_PER_PIXEL * picture->width * picture->dpi);
    size_t fair_share = MAXIMUM(COLUMNS_OF_ALL_RUNS / run->experiment->runs.count, FEWEST_COLUMNS);
    struct curve_request request = {
        .axis = options->axis,
        .columns = MINIMUM(finest, fair_share),
        .reserved = options->reserved,
    };
    if (run->run == first_present_run(run->experiment))
        request.mark = mark;
    if (options->annotate) {
        request.phases = true;
        size_t spikes = MAXIMUM(SPIKES_OF_ALL_RUNS / run->experiment->runs.count, 1);
        request.spikes = MINIMUM(spikes, MOST_SPIKES_OF_A_CURVE);
        request.skips = options->skips;
    }
    return request;
}

/* The title of a panel */

/* Writes "CUDA" if all devices are cuda:N, and "GPU" for accelerators of several types. */
static void write_device_type(const struct plot_axis *axis, struct buffer *out)
{
    const struct device_summary *first = axis->members.items[0].device;
    ARRAY_EACH (member, axis->members) {
        if (member->device->key.type != first->key.type) {
            buffer_add(out, "GPU");
            return;
        }
    }
    for (const char *letter = first->name; *letter && *letter != ':'; letter++)
        buffer_printf(out, "%c", toupper((unsigned char)*letter));
}

static void write_counter_title(const struct plot_axis *axis, struct buffer *out)
{
    const char *name = axis->members.items[0].device->name;
    ARRAY_EACH (member, axis->members)
        if (strcmp(member->device->name, name) != 0)
            name = "Counters";
    buffer_add(out, name);
}

static void set_title(const struct panel_builder *builder)
{
    const struct plot_member *first = &builder->axis->members.items[0];
    if (builder->options->split == SPLIT_DEVICE && device_is_accelerator(first->device->key)) {
        builder->panel->title = first->device->name;
        return;
    }
    struct buffer title = {0};
    if (device_is_shared(first->device->key))
        buffer_add(&title, "Shared and mapped");
    else if (device_is_pinned(first->device->key))
        buffer_add(&title, "Pinned host");
    else if (device_is_counter(first->device->key))
        write_counter_title(builder->axis, &title);
    else
        write_device_type(builder->axis, &title);
    if (builder->options->split == SPLIT_RUN && !builder->axis->minor)
        buffer_printf(&title, ": %s", first->run->label);
    builder->panel->title = timeline_text(builder->figure, "%s", buffer_text(&title));
    buffer_free(&title);
}

/* Lines and their legend */

/* Returns a text such as "peak 1.50 GiB", which the figure owns. */
static const char *describe_height(const struct panel_builder *builder, const struct plot_member *member)
{
    const struct device_summary *device = member->device;
    if (builder->options->relative)
        return timeline_text(builder->figure, "rise %s on %s", units_bytes(summary_rise(device)).text,
                             units_bytes(device->baseline).text);
    return timeline_text(builder->figure, "peak %s", units_bytes(device->peak).text);
}

/* Returns a legend's entry without its label and pen. Its detail has the change from the run's reference, if
 * there is one: "peak 1.50 GiB (+512.0 MiB, +50.0%)". */
static struct legend_entry describe_with_change(const struct panel_builder *builder,
                                                const struct plot_member *member)
{
    struct timeline *figure = builder->figure;
    const char *own = describe_height(builder, member);
    struct legend_entry entry = {.swatch = SWATCH_LINE, .detail = own};
    const struct run_result *reference = member->run->reference;
    if (!reference)
        return entry;
    struct plot_member counterpart = {
        .device = summary_counterpart(&reference->summary, &member->run->summary, member->device),
    };
    if (!counterpart.device)
        return entry;

    int64_t now = plot_member_height(member, builder->options);
    int64_t before = plot_member_height(&counterpart, builder->options);
    struct short_text relative = units_relative_change(now, before);
    entry.short_detail = timeline_text(figure, "%s (%s)", own, relative.text);
    entry.detail = entry.short_detail;
    if (now != before && before > 0)
        entry.detail =
            timeline_text(figure, "%s (%s, %s)", own, units_change(now - before).text, relative.text);
    return entry;
}

static void add_line(const struct panel_builder *builder, const struct plot_member *member,
                     enum line_role role, struct pen pen)
{
    *ARRAY_PUSH(builder->panel->lines) = (struct line){
        .role = role,
        .run = member->run_number,
        .curve = member->curve,
        .gaps = &member->run->curves.gaps,
        .offset = builder->options->relative ? member->device->baseline : 0,
        .pen = pen,
    };
}

/* Adds a line for the member's level, and one for what it has reserved if that was measured. */
static void add_lines(const struct panel_builder *builder, const struct plot_member *member, struct pen pen)
{
    add_line(builder, member, LINE_LEVEL, pen);
    if (member->curve->reserved.count == 0)
        return;
    struct pen lighter = {
        .colour = palette_tint(pen.colour, RESERVED_TINT), .width = RESERVED_WIDTH, .dash = DASH_LONG};
    add_line(builder, member, LINE_RESERVED, lighter);
}

static void list_line(const struct panel_builder *builder, struct pen pen, const char *label,
                      struct legend_entry entry)
{
    entry.label = label;
    entry.pen = pen;
    entry.pen.width = SAMPLE_WIDTH;
    *ARRAY_PUSH(builder->panel->entries) = entry;
}

/* A run's devices keep its colour: every second is dashed, and each pair is lighter than the one before. */
static struct pen pen_for(const struct experiment_result *result, size_t run_number, size_t device_number)
{
    uint32_t colour = palette_colour(run_number);
    if (plot_layout_is_sweep(result))
        colour = palette_ramp(run_number, result->shown.count);
    enum { SHADES = 3 };
    size_t shade = device_number / 2 % SHADES;
    return (struct pen){
        .colour = palette_tint(colour, TINT_OF_A_SHADE * (double)shade),
        .width = LEVEL_WIDTH,
        .dash = device_number % 2 == 0 ? DASH_SOLID : DASH_SHORT,
    };
}

static bool has_several_device_names(const struct plot_axis *axis)
{
    ARRAY_EACH (member, axis->members)
        if (strcmp(member->device->name, axis->members.items[0].device->name) != 0)
            return true;
    return false;
}

static void add_each_run(const struct panel_builder *builder)
{
    const struct plot_axis *axis = builder->axis;
    bool names_devices = has_several_device_names(axis);

    bool crowded = axis->members.count > MOST_LISTED_LINES;
    if (crowded)
        builder->panel->remark = "the legend names each run's highest device; try --device or --split device";

    const struct run_result *current_run = axis->members.items[0].run;
    size_t device_number = 0;
    ARRAY_EACH (member, axis->members) {
        if (member->run != current_run)
            device_number = 0;
        current_run = member->run;
        struct pen pen = pen_for(builder->result, member->run_number, device_number);
        device_number++;
        add_lines(builder, member, pen);

        if (axis->minor || (crowded && member->device != summary_leader(&member->run->summary)))
            continue;
        char *name = view_short_label(builder->result, member->run);
        const char *label = names_devices
                                ? timeline_text(builder->figure, "%s, %s", name, member->device->name)
                                : timeline_text(builder->figure, "%s", name);
        free(name);
        list_line(builder, pen, label, describe_with_change(builder, member));
    }
}

/* `number` picks the line's colour. */
static void add_highest(const struct panel_builder *builder, const struct plot_member *highest, size_t number,
                        struct legend_entry entry)
{
    /* The palette's first colour is too near the band's. */
    struct pen pen = {.colour = palette_colour(number + 1), .width = LEVEL_WIDTH, .dash = DASH_SOLID};
    add_lines(builder, highest, pen);
    if (!builder->axis->minor)
        list_line(builder, pen, timeline_text(builder->figure, "highest: %s", highest->run->label), entry);
}

static void add_highest_of_each_job(const struct panel_builder *builder)
{
    size_t folder_count = ARRAY_LAST(builder->result->experiment->runs).folder + 1;
    for (size_t folder = 0; folder < folder_count; folder++) {
        const struct plot_member *highest = plot_axis_highest_of_job(builder->axis, builder->options, folder);
        if (!highest)
            continue;
        /* The change is not from the line before it in the legend, so the entry names its reference. */
        struct legend_entry entry = describe_with_change(builder, highest);
        if (highest->run->reference) {
            entry.detail =
                timeline_text(builder->figure, "%s against %s", entry.detail, highest->run->reference->label);
            entry.short_detail = describe_height(builder, highest);
        }
        add_highest(builder, highest, folder, entry);
    }
}

/* Many runs make one band, with only the highest, or that of each of a few jobs, as a line. */
static void add_band(const struct panel_builder *builder)
{
    struct timeline *figure = builder->figure;
    const struct plot_member *highest = plot_axis_highest(builder->axis, builder->options);
    const struct plot_member *lowest = plot_axis_lowest(builder->axis, builder->options);
    ARRAY_EACH (member, builder->axis->members)
        add_line(builder, member, LINE_IN_BAND, (struct pen){0});
    if (experiment_result_pairs_workers(builder->result) && builder->result->job_count < MANY_RUNS)
        add_highest_of_each_job(builder);
    else
        add_highest(
            builder, highest, 0,
            (struct legend_entry){.swatch = SWATCH_LINE, .detail = describe_height(builder, highest)});
    if (builder->axis->minor)
        return;

    struct legend_entry band = {.swatch = SWATCH_AREA, .pen = {.colour = COLOUR_BAND}};
    band.label = timeline_text(figure, "all %zu runs, lowest to highest", builder->result->shown.count);
    band.detail = timeline_text(figure, "the lowest %s", describe_height(builder, lowest));
    *ARRAY_PUSH(builder->panel->entries) = band;
}

/* The names that `--annotate` gives to spikes. A run that is only part of a band gets none. */

static int compare_pointers(const void *a, const void *b)
{
    const struct pointer *first = a;
    const struct pointer *second = b;
    if (first->point.y != second->point.y)
        return ORDER(second->point.y, first->point.y);
    if (first->point.x != second->point.x)
        return ORDER(first->point.x, second->point.x);
    return ORDER(first->colour, second->colour);
}

static void add_pointers(struct panel *panel)
{
    ARRAY_EACH (line, panel->lines) {
        if (line->role != LINE_LEVEL)
            continue;
        ARRAY_EACH (spike, line->curve->spikes)
            *ARRAY_PUSH(panel->pointers) = (struct pointer){
                .point = {.x = spike->x, .y = spike->level - line->offset},
                .colour = line->pen.colour,
                .lead = spike->phase,
                .label = strcmp(spike->owner, spike->phase) == 0 ? "" : spike->owner,
            };
    }
    ARRAY_SORT(panel->pointers, compare_pointers);
    panel->pointers.count = MINIMUM(panel->pointers.count, MOST_POINTERS);
}

/* The strips of phases that `--annotate` adds */

struct phase_width {
    const char *name;
    double width;
    size_t first_seen;
};

typedef ARRAY(struct phase_width) phase_widths;

static int compare_widths(const void *a, const void *b)
{
    const struct phase_width *first = a;
    const struct phase_width *second = b;
    if (first->width != second->width)
        return ORDER(second->width, first->width);
    return strcmp(first->name, second->name);
}

static int compare_first_seen(const void *a, const void *b)
{
    const struct phase_width *first = a;
    const struct phase_width *second = b;
    return ORDER(first->first_seen, second->first_seen);
}

/* Chooses the phases that get a colour, which is the same in every panel. They are the widest of all runs,
 * in the order of the loop. The caller frees the items. */
static phase_widths choose_coloured_phases(const struct experiment_result *result)
{
    struct names names = {0};
    phase_widths phases = {0};
    ARRAY_EACH (run, result->shown) {
        ARRAY_EACH (phase, (*run)->curves.phases) {
            uint32_t number = names_add(&names, slice_of(phase->name));
            if (number >= phases.count)
                *ARRAY_PUSH(phases) = (struct phase_width){.name = phase->name, .first_seen = number};
            phases.items[number].width += phase->to - phase->from;
        }
    }
    names_free(&names);
    ARRAY_SORT(phases, compare_widths);
    phases.count = MINIMUM(phases.count, MOST_COLOURED_PHASES);
    ARRAY_SORT(phases, compare_first_seen);
    return phases;
}

static void list_phase(struct panel *panel, const struct strip_part *part)
{
    ARRAY_EACH (entry, panel->entries)
        if (entry->swatch == SWATCH_AREA && entry->pen.colour == part->colour)
            return;
    *ARRAY_PUSH(panel->entries) = (struct legend_entry){
        .swatch = SWATCH_AREA,
        .pen = {.colour = part->colour},
        .label = part->colour == COLOUR_REST ? "other phases" : part->name,
    };
}

static void add_strip(struct panel *panel, const struct run_result *run, uint32_t colour,
                      const phase_widths *coloured)
{
    struct strip strip = {.label = run->label, .label_colour = colour};
    ARRAY_EACH (phase, run->curves.phases) {
        struct strip_part part = {
            .from = phase->from, .to = phase->to, .name = phase->name, .colour = COLOUR_REST};
        for (size_t i = 0; i < coloured->count; i++)
            if (strcmp(coloured->items[i].name, phase->name) == 0)
                part.colour = palette_tint(palette_colour(FIRST_PHASE_COLOUR + i), PHASE_TINT);
        *ARRAY_PUSH(strip.parts) = part;
        list_phase(panel, &part);
    }
    *ARRAY_PUSH(panel->strips) = strip;
}

/* Returns NULL if the member is only part of a band. */
static const struct line *find_line(const struct panel *panel, const struct plot_member *member)
{
    ARRAY_EACH (line, panel->lines)
        if (line->role == LINE_LEVEL && line->curve == member->curve)
            return line;
    return NULL;
}

static void add_strips(struct panel *panel, const struct plot_axis *axis,
                       const struct experiment_result *result)
{
    phase_widths coloured = choose_coloured_phases(result);
    const struct run_result *previous = NULL;
    ARRAY_EACH (member, axis->members) {
        const struct line *line = find_line(panel, member);
        if (!line || member->run == previous || member->run->curves.phases.count == 0)
            continue;
        if (panel->strips.count < MOST_STRIPS)
            add_strip(panel, member->run, line->pen.colour, &coloured);
        previous = member->run;
    }
    if (result->shown.count == 1 && panel->strips.count == 1)
        panel->strips.items[0].label = "phases";
    free(coloured.items);
}

/* A whole panel */

/* Returns the part of its capacity that the device used, or NaN if that is not known. */
static double fullness_of(const struct device_summary *device, const struct plot_options *options)
{
    int64_t highest = device->peak;
    if (options->reserved)
        highest = MAXIMUM(highest, device->peak_reserved);
    double fullness = unknown_ratio(highest, device->capacity);
    /* A device that ran out of memory is fuller than any that did not. */
    if (device->failures > 0)
        fullness += 1;
    return fullness;
}

/* Of the devices that come near their capacity, the fullest has it drawn. */
static void set_capacity(const struct panel_builder *builder)
{
    const struct plot_member *fullest = NULL;
    double most = NEAR_CAPACITY;
    ARRAY_EACH (member, builder->axis->members) {
        double fullness = fullness_of(member->device, builder->options);
        if (fullness >= most) {
            most = fullness;
            fullest = member;
        }
    }
    if (!fullest)
        return;

    struct panel *panel = builder->panel;
    panel->capacity = fullest->device->capacity;
    ARRAY_EACH (member, builder->axis->members) {
        if (member->device->capacity != panel->capacity) {
            panel->capacity_of =
                timeline_text(builder->figure, "%s, %s", fullest->run->label, fullest->device->name);
            return;
        }
    }
}

static void set_remark(const struct panel_builder *builder)
{
    if (builder->axis->minor) {
        builder->panel->remark =
            timeline_text(builder->figure, "never above %s", units_bytes(builder->result->cpu_peak).text);
        return;
    }
    ARRAY_EACH (member, builder->axis->members)
        if (summary_lacks_totals(member->device))
            builder->panel->remark = "the trace has no totals: levels are sums from 0";
}

static bool has_failures(const struct plot_axis *axis)
{
    ARRAY_EACH (member, axis->members)
        if (member->device->failures > 0)
            return true;
    return false;
}

static void list_symbols(const struct panel_builder *builder)
{
    if (plot_axis_has_reserved(builder->axis))
        *ARRAY_PUSH(builder->panel->entries) = (struct legend_entry){
            .swatch = SWATCH_LINE,
            .pen = {.colour = COLOUR_MUTED, .width = RESERVED_WIDTH, .dash = DASH_LONG},
            .label = "reserved",
        };
    if (has_failures(builder->axis))
        *ARRAY_PUSH(builder->panel->entries) = (struct legend_entry){
            .swatch = SWATCH_CROSS,
            .pen = {.colour = COLOUR_ALARM},
            .label = "out of memory",
        };
}

/* Rows have no axis, so the remark says what their figures are. */
static void add_rows(const struct panel_builder *builder)
{
    struct panel *panel = builder->panel;
    run_rows_of_timelines(builder->result, builder->axis, builder->options, builder->figure, panel);
    list_symbols(builder);
    struct buffer remark = {0};
    buffer_add(&remark, builder->options->relative ? "rise above the baseline" : "peak memory");
    if (builder->axis->members.count > panel->rows.count)
        buffer_add(&remark, " of each run's fullest device");
    if (panel->capacity > 0 && !panel->capacity_of)
        buffer_printf(&remark, "; capacity %s", units_bytes(panel->capacity).text);
    if (panel->remark)
        buffer_printf(&remark, "; %s", panel->remark);
    panel->remark = timeline_text(builder->figure, "%s", buffer_text(&remark));
    buffer_free(&remark);
}

static void compose_panel(const struct panel_builder *builder)
{
    const struct plot_axis *axis = builder->axis;
    builder->panel->thin = axis->minor;
    /* On a scale of their own, a few bytes would be the busiest thing in the picture. */
    if (axis->minor)
        builder->panel->top = MINOR_DEVICE_BYTES;
    set_title(builder);
    set_remark(builder);
    /* Above a baseline, the capacity would stand at another height for each run. */
    if (!builder->options->relative)
        set_capacity(builder);
    if (plot_layout_has_rows(builder->result, builder->options)) {
        add_rows(builder);
        return;
    }

    bool has_several_runs = axis->members.items[0].run != ARRAY_LAST(axis->members).run;
    bool has_many_runs = has_several_runs && builder->result->shown.count > MANY_RUNS;
    if (has_many_runs && !plot_layout_is_sweep(builder->result))
        add_band(builder);
    else
        add_each_run(builder);
    list_symbols(builder);
    if (builder->options->annotate && !axis->minor) {
        add_pointers(builder->panel);
        add_strips(builder->panel, axis, builder->result);
    }
}

/* The whole figure */

static struct axis_range range_of_all(const struct experiment_result *result, enum axis_kind axis)
{
    struct axis_range range = {.from = INFINITY};
    ARRAY_EACH (run, result->shown) {
        range.from = MINIMUM(range.from, (*run)->curves.from);
        range.to = MAXIMUM(range.to, (*run)->curves.to);
    }
    if (axis == AXIS_STEP)
        return (struct axis_range){.from = floor(range.from), .to = ceil(range.to)};
    return range;
}

static const struct curves *find_marked(const struct experiment_result *result)
{
    ARRAY_EACH (run, result->shown)
        if ((*run)->curves.marks.count > 0)
            return &(*run)->curves;
    return NULL;
}

static void set_titles(struct timeline *figure, const struct experiment_result *result,
                       const struct plot_options *options)
{
    bool has_counters = experiment_result_has_counters(result);
    const char *subject =
        has_counters ? "Memory as the traces' counters report it" : "Memory allocated by PyTorch";
    if (options->relative) {
        figure->level_name = "Above the baseline";
        subject = timeline_text(figure, "%s, less each device's baseline", subject);
    } else {
        figure->level_name = options->reserved || has_counters ? "Memory" : "Allocated";
    }
    timeline_heading_set(figure, result, options->heading, subject);
}

bool plot_figure_compose(const struct experiment_result *result, const struct plot_options *options,
                         struct timeline *figure, finding_list *findings, struct error *error)
{
    /* Rows share no axis. */
    figure->axis = options->axis;
    if (!plot_layout_has_rows(result, options) &&
        !timeline_heading_choose_axis(figure, result, options->axis, error))
        return false;
    plot_layout layout = plot_layout_make(result, options);
    if (layout.count > MOST_PANELS) {
        error_set(error, "--split would make %zu axes, and %d is the most", layout.count, MOST_PANELS);
        error_advise(error, "choose fewer runs or devices");
        plot_layout_free(&layout);
        return false;
    }

    figure->marked = find_marked(result);
    set_titles(figure, result, options);
    ARRAY_EACH (axis, layout) {
        if (axis->minor && plot_layout_has_rows(result, options))
            continue;
        struct panel panel = {.range = range_of_all(result, options->axis)};
        struct panel_builder builder = {
            .result = result,
            .options = options,
            .axis = axis,
            .figure = figure,
            .panel = &panel,
        };
        compose_panel(&builder);
        *ARRAY_PUSH(figure->panels) = panel;
    }
    plot_layout_advise(&layout, result, options, findings);
    plot_layout_free(&layout);
    return true;
}
