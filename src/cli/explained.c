#include "cli/explained.h"

#include "base/units.h"
#include "cli/figure.h"
#include "cli/owner_rows.h"

const char *explained_moment(const struct moment *at)
{
    static const char *const names[] = {
        [AT_PEAK] = "peak", [AT_END] = "end", [AT_FAILURE] = "out of memory", [AT_TIME] = "level"};
    return names[at->kind];
}

/* `known` numbers the owners of all panels, so that each keeps its colour. */
static void add_panel(const struct session *session, const struct job *job, size_t index, struct names *known,
                      struct timeline *figure)
{
    const struct explained *result = job->result;
    const struct explanation *explanation = &result->devices[index];
    const struct device_summary *device = &job->summary.devices.items[index];
    struct layers *layers = &result->layers[index];
    struct panel panel = {
        .title = timeline_text(figure, "%s, %s", job->label, device->name),
        .remark = timeline_text(figure, "%s: %s at %s", explained_moment(&session->args->at),
                                units_bytes(explanation->level).text, units_time(explanation->time).text),
        .capacity = unknown_ratio(device->peak, device->capacity) >= NEAR_CAPACITY ? device->capacity : 0,
        .layers = layers,
        .moment = {(double)explanation->time, explanation->level},
        .scale = !device->key.type,
    };
    for (size_t i = 0; i < layers->count; i++) {
        bool named = i && i + 1 < layers->count, present = false;
        size_t owner_number = named ? names_add(known, slice_of(layers->names[i])) : 0;
        panel.layer_colours[i] = palette_layer_colour(i, layers->count, owner_number);
        ARRAY_EACH (column, layers->columns)
            present |= column->bytes[i] != 0;
        if (present)
            *ARRAY_PUSH(panel.entries) =
                (struct legend_entry){SWATCH_AREA,
                                      {.colour = panel.layer_colours[i]},
                                      layers->names[i],
                                      timeline_text(figure, "%s", units_bytes(layers->at_moment[i]).text)};
    }
    figure->from =
        figure->panels.count ? MINIMUM(figure->from, layers->columns.items[0].x) : layers->columns.items[0].x;
    figure->to = MAXIMUM(figure->to, layers->to);
    *ARRAY_PUSH(figure->panels) = panel;
}

bool explained_draw(const struct session *session, const struct group *group, struct picture picture,
                    struct buffer *bytes, struct error *error)
{
    struct timeline figure = {.level_name = "Allocated"};
    struct names known = {0};
    const struct explained *first = group->runs.items[0]->result;
    figure_head(session, group,
                timeline_text(&figure,
                              "Memory by the %s that allocated it; the legend gives sizes at the dot",
                              owner_rows_grouping(first->by)),
                &figure);
    ARRAY_EACH (job, group->runs) {
        const struct explained *result = (*job)->result;
        for (size_t i = 0; i < (*job)->summary.devices.count; i++)
            if (result->devices[i].found && !(group->minor_cpu && !(*job)->summary.devices.items[i].key.type))
                add_panel(session, *job, i, &known, &figure);
    }
    bool ok =
        figure.panels.count <= MOST_PANELS
            ? timeline_draw(&figure, picture, bytes, error)
            : error_set_joined(
                  error, "the picture would have %zu axes, and %d is the most; choose fewer runs or devices",
                  figure.panels.count, MOST_PANELS);
    timeline_free(&figure);
    names_free(&known);
    return ok;
}
