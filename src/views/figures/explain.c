#include "views/figures/explain.h"

#include "base/units.h"
#include "base/unknown.h"
#include "chart/palette.h"
#include "views/memory/explained_device.h"
#include "views/memory/owners.h"

/* All accelerators share one scale, so that their areas compare by eye, and all CPUs another. */
enum { SCALE_OF_ACCELERATORS, SCALE_OF_CPUS };

struct composer {
    struct timeline *figure;
    enum moment_kind moment;
    struct names owners; /* of all panels, so that each keeps its colour */
};

static bool is_ever_present(const struct layers *layers, size_t layer)
{
    ARRAY_EACH (column, layers->columns)
        if (column->bytes[layer] != 0)
            return true;
    return false;
}

static void add_layers(struct composer *composer, struct panel *panel)
{
    const struct layers *layers = panel->layers;
    for (size_t i = 0; i < layers->count; i++) {
        /* The first is the memory from before the trace, and the last is all the rest. */
        bool is_owner = i > 0 && i + 1 < layers->count;
        size_t owner_number = is_owner ? names_add(&composer->owners, slice_of(layers->names[i])) : 0;
        panel->layer_colours[i] = palette_layer_colour(i, layers->count, owner_number);
        if (!is_ever_present(layers, i))
            continue;
        *ARRAY_PUSH(panel->entries) = (struct legend_entry){
            .swatch = SWATCH_AREA,
            .pen = {.colour = panel->layer_colours[i]},
            .label = layers->names[i],
            .detail = timeline_text(composer->figure, "%s", units_bytes(layers->at_moment[i]).text),
        };
    }
}

static void add_panel(struct composer *composer, struct explained_device device, const struct layers *layers)
{
    static const char *const moment_names[] = {
        [AT_PEAK] = "peak",
        [AT_END] = "end",
        [AT_FAILURE] = "out of memory",
        [AT_TIME] = "level",
    };
    struct timeline *figure = composer->figure;
    const struct explanation *explanation = device.explanation;
    struct panel panel = {
        .layers = layers,
        .moment = {.x = (double)explanation->time, .y = explanation->level},
        .scale = device_is_accelerator(device.summary->key) ? SCALE_OF_ACCELERATORS : SCALE_OF_CPUS,
    };
    panel.title = timeline_text(figure, "%s, %s", device.run->label, device.summary->name);
    panel.remark = timeline_text(figure, "%s: %s at %s", moment_names[composer->moment],
                                 units_bytes(explanation->level).text, units_time(explanation->time).text);
    if (unknown_ratio(device.summary->peak, device.summary->capacity) >= NEAR_CAPACITY)
        panel.capacity = device.summary->capacity;
    add_layers(composer, &panel);

    double start = layers->columns.items[0].x;
    if (figure->panels.count == 0 || start < figure->from)
        figure->from = start;
    figure->to = MAXIMUM(figure->to, layers->to);
    *ARRAY_PUSH(figure->panels) = panel;
}

bool explain_figure_compose(const struct experiment_result *result, struct heading_options heading,
                            enum moment_kind moment, struct timeline *figure, struct error *error)
{
    const char *grouping = owners_view_grouping_name(result->shown.items[0]->explanation.by);
    const char *subject = timeline_text(
        figure, "Memory by the %s that allocated it; the legend gives sizes at the dot", grouping);
    timeline_heading_set(figure, result, heading, subject);
    figure->level_name = "Allocated";

    struct composer composer = {.figure = figure, .moment = moment};
    ARRAY_EACH (run, result->shown) {
        for (size_t i = 0; i < (*run)->summary.devices.count; i++) {
            struct explained_device device = explained_device_at(*run, i);
            if (device.explanation->found && !experiment_result_is_minor(result, device.summary))
                add_panel(&composer, device, &(*run)->explanation.layers[i]);
        }
    }
    names_free(&composer.owners);

    if (figure->panels.count > MOST_PANELS) {
        error_set(error, "the picture would have %zu axes, and %d is the most", figure->panels.count,
                  MOST_PANELS);
        error_advise(error, "choose fewer runs or devices");
        return false;
    }
    return true;
}
