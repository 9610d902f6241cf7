#include "views/figures/explain.h"

#include "base/units.h"
#include "base/unknown.h"
#include "chart/palette.h"
#include "views/figures/run_rows.h"
#include "views/figures/stack_scales.h"
#include "views/memory/owners.h"

struct figure_builder {
    struct timeline *figure;
    const struct explain_figure_options *options;
    struct names owners;        /* of all panels, so that each keeps its colour */
    ARRAY(bool) on_accelerator; /* for each panel */
};

static struct panel start_panel(const struct figure_builder *builder, struct explained_device device)
{
    static const char *const moment_names[] = {
        [AT_PEAK] = "peak",
        [AT_END] = "end",
        [AT_FAILURE] = "out of memory",
        [AT_TIME] = "level",
    };
    struct timeline *figure = builder->figure;
    const struct explanation *explanation = device.explanation;
    struct panel panel = {0};
    panel.title = timeline_text(figure, "%s, %s", device.run->label, device.summary->name);
    panel.remark = timeline_text(figure, "%s: %s", moment_names[builder->options->moment],
                                 units_bytes(explanation->level).text);
    if (!device.run->lacks_clock)
        panel.remark = timeline_text(figure, "%s at %s", panel.remark, units_time(explanation->time).text);
    return panel;
}

/* A panel of `--segments`: a bar for each segment, with its blocks by role and its gaps */

static uint32_t colour_of_piece(const struct piece *piece)
{
    switch (piece->kind) {
    case PIECE_FREE:
        return COLOUR_GAP;
    case PIECE_PENDING:
        return COLOUR_PENDING;
    case PIECE_OLDER:
        return COLOUR_NEUTRAL;
    case PIECE_OF_ROLE:
        break;
    }
    return palette_role_colour(piece->role);
}

static void add_segment(struct bars *bars, const struct heap_layout *layout,
                        const struct laid_segment *segment)
{
    struct bar bar = {.size = segment->size, .first_part = bars->parts.count};
    for (size_t i = 0; i < segment->piece_count; i++) {
        const struct piece *piece = &layout->pieces.items[segment->first_piece + i];
        uint32_t colour = colour_of_piece(piece);
        if (bar.part_count > 0 && ARRAY_LAST(bars->parts).colour == colour) {
            ARRAY_LAST(bars->parts).size += piece->size;
            continue;
        }
        *ARRAY_PUSH(bars->parts) = (struct bar_part){.size = piece->size, .colour = colour};
        bar.part_count++;
    }
    *ARRAY_PUSH(bars->list) = bar;
}

static void list_colour(struct timeline *figure, struct panel *panel, uint32_t colour, const char *label,
                        int64_t bytes)
{
    if (bytes == 0)
        return;
    *ARRAY_PUSH(panel->entries) = (struct legend_entry){
        .swatch = SWATCH_AREA,
        .pen = {.colour = colour},
        .label = label,
        .detail = timeline_text(figure, "%s", units_bytes(bytes).text),
    };
}

static void add_request(struct timeline *figure, struct panel *panel, int64_t bytes, int64_t reserved)
{
    /* A request many times the size of the device would leave no room for the segments. */
    int64_t shown = MINIMUM(bytes, reserved);
    struct bars *bars = &panel->bars;
    *ARRAY_PUSH(bars->list) =
        (struct bar){.size = shown, .first_part = bars->parts.count, .part_count = 1, .ends_row = true};
    *ARRAY_PUSH(bars->parts) = (struct bar_part){.size = shown, .colour = COLOUR_ALARM};
    list_colour(figure, panel, COLOUR_ALARM,
                shown < bytes ? "the failed request, cut short" : "the failed request", bytes);
}

/* The explanation's layout must list its pieces. */
static void add_panel_of_segments(const struct figure_builder *builder, struct explained_device device)
{
    struct timeline *figure = builder->figure;
    const struct explanation *explanation = device.explanation;
    const struct heap_layout *layout = &explanation->layout;
    struct panel panel = start_panel(builder, device);
    panel.shows_bars = true;
    panel.remark =
        timeline_text(figure, "%s; %s reserved in %s", panel.remark, units_bytes(layout->reserved).text,
                      units_amount((int64_t)layout->segments.count, "segment").text);
    if (explanation->cause.kind == RECORD_FAILURE)
        add_request(figure, &panel, explanation->cause.memory.bytes, layout->reserved);
    ARRAY_EACH (segment, layout->segments)
        add_segment(&panel.bars, layout, segment);

    if (layout->free > 0) {
        list_colour(figure, &panel, COLOUR_GAP, "free", layout->free);
        ARRAY_LAST(panel.entries).detail = timeline_text(
            figure, "%s, largest %s", units_bytes(layout->free).text, units_bytes(layout->largest_free).text);
    }
    list_colour(figure, &panel, COLOUR_PENDING, "freed, waiting for a stream", layout->pending);
    ARRAY_EACH (row, explanation->roles.rows) {
        enum role role = roles_find(row->name);
        list_colour(figure, &panel, role == ROLE_COUNT ? COLOUR_NEUTRAL : palette_role_colour(role),
                    row->name, row->bytes);
    }
    *ARRAY_PUSH(figure->panels) = panel;
}

/* A panel of stacked areas */

static bool is_ever_present(const struct layers *layers, size_t layer)
{
    ARRAY_EACH (column, layers->columns)
        if (column->bytes[layer] != 0)
            return true;
    return layers->at_moment[layer] != 0;
}

static uint32_t colour_of_layer(struct figure_builder *builder, const struct layers *layers, size_t layer,
                                enum grouping by)
{
    /* The first layer is the memory from before the trace, and the last is all the rest. */
    if (layer == 0)
        return COLOUR_NEUTRAL;
    if (layer + 1 == layers->count)
        return COLOUR_REST;
    if (by == BY_ROLE)
        return palette_role_colour(roles_find(layers->names[layer]));
    return palette_colour(names_add(&builder->owners, slice_of(layers->names[layer])));
}

static void colour_layers(struct figure_builder *builder, struct panel *panel, enum grouping by)
{
    const struct layers *layers = panel->stack.layers;
    for (size_t i = 0; i < layers->count; i++) {
        panel->stack.colours[i] = colour_of_layer(builder, layers, i, by);
        if (!is_ever_present(layers, i))
            continue;
        *ARRAY_PUSH(panel->entries) = (struct legend_entry){
            .swatch = SWATCH_AREA,
            .pen = {.colour = panel->stack.colours[i]},
            .label = layers->names[i],
            .detail = timeline_text(builder->figure, "%s", units_bytes(layers->at_moment[i]).text),
        };
    }
}

static void add_panel_of_layers(struct figure_builder *builder, struct explained_device device,
                                const struct layers *layers)
{
    struct timeline *figure = builder->figure;
    bool relative = builder->options->relative;
    struct panel panel = start_panel(builder, device);
    panel.stack = (struct stack){.layers = layers, .offset = relative ? device.summary->baseline : 0};
    panel.stack.moment =
        (struct point){.x = layers->moment_x, .y = device.explanation->level - panel.stack.offset};
    if (panel.stack.offset != 0)
        panel.remark = timeline_text(figure, "%s; drawn less the baseline of %s", panel.remark,
                                     units_bytes(panel.stack.offset).text);
    if (!relative && unknown_ratio(device.summary->peak, device.summary->capacity) >= NEAR_CAPACITY)
        panel.capacity = device.summary->capacity;
    colour_layers(builder, &panel, device.run->explanation.layers_by);
    *ARRAY_PUSH(figure->panels) = panel;
    *ARRAY_PUSH(builder->on_accelerator) = device_is_accelerator(device.summary->key);
}

/* The whole figure */

static void set_titles(struct timeline *figure, const struct experiment_result *result,
                       const struct explain_figure_options *options)
{
    if (options->segments) {
        timeline_heading_set(figure, result, options->heading,
                             "A bar for each segment that the allocator has reserved, the largest first");
        return;
    }
    enum grouping by = result->shown.items[0]->explanation.layers_by;
    const char *subject = "Memory by what it is for";
    if (by != BY_ROLE)
        subject = timeline_text(figure, "Memory by the %s that allocated it", owners_view_grouping_name(by));
    timeline_heading_set(figure, result, options->heading, subject);
    figure->heading.subtitle =
        timeline_text(figure, "%s; the legend has the values at the %s", figure->heading.subtitle,
                      options->moment == AT_PEAK ? "peak" : "marked moment");
    figure->level_name = options->relative ? "Above the baseline" : "Allocated";
}

static void compose_bars(const struct experiment_result *result, const struct explain_figure_options *options,
                         struct timeline *figure)
{
    figure->axis = AXIS_EVENTS;
    timeline_heading_set(figure, result, options->heading, "Memory by what it is for");
    struct runs_by_role rows = runs_by_role_list(result, options->moment, options->wants_every_device);
    struct panel panel = {.title = options->moment == AT_PEAK ? "Peak memory" : "Memory at the end"};
    if (options->moment == AT_TIME)
        panel.title = timeline_text(figure, "Memory at %s", units_time(options->time).text);
    if (rows.left_out > 0)
        panel.remark = "only the highest";
    run_rows_of_roles(&rows, figure, &panel);
    if (panel.rows.count > 0)
        *ARRAY_PUSH(figure->panels) = panel;
    free(rows.devices.items);
}

bool explain_figure_compose(const struct experiment_result *result,
                            const struct explain_figure_options *options, struct timeline *figure,
                            struct error *error)
{
    if (runs_by_role_suits(result, options->moment) && !options->segments && !options->needs_timelines) {
        compose_bars(result, options, figure);
        return true;
    }
    if (!options->segments && !timeline_heading_choose_axis(figure, result, options->axis, error))
        return false;
    set_titles(figure, result, options);

    struct figure_builder builder = {.figure = figure, .options = options};
    ARRAY_EACH (run, result->shown) {
        for (size_t i = 0; i < (*run)->summary.devices.count; i++) {
            struct explained_device device = explained_device_at(*run, i);
            if (!device.explanation->found || experiment_result_is_minor(result, device.summary))
                continue;
            if (options->segments)
                add_panel_of_segments(&builder, device);
            else
                add_panel_of_layers(&builder, device, &(*run)->explanation.layers[i]);
        }
    }
    bool fits = figure->panels.count <= MOST_PANELS;
    if (fits && !options->segments)
        stack_scales_set(figure, builder.on_accelerator.items);
    if (!fits) {
        error_set(error, "the picture would have %zu axes, and %d is the most", figure->panels.count,
                  MOST_PANELS);
        error_advise(error, "choose fewer runs or devices");
    }
    names_free(&builder.owners);
    free(builder.on_accelerator.items);
    return fits;
}
