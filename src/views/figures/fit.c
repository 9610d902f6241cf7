#include "views/figures/fit.h"

#include "base/units.h"
#include "fit/checkpoint.h"
#include "views/view.h"

#include <inttypes.h>
#include <stdlib.h>

/* The layers are the older memory, and then the roles. */
static size_t layer_of(size_t role)
{
    return role == OLDER_ROLE ? 0 : role + 1;
}

static void add_column(struct layers *layers, double x, const int64_t roles[HISTORY_ROLES])
{
    struct layer_column column = {.x = x};
    for (size_t role = 0; role < HISTORY_ROLES; role++) {
        column.bytes[layer_of(role)] = roles[role];
        column.level += roles[role];
    }
    *ARRAY_PUSH(layers->columns) = column;
}

/* The legend lists each role that is ever thick enough to be seen, with its bytes at the peak. */
static struct panel start_panel(struct timeline *figure, struct layers *layers,
                                const struct history_peak *peak)
{
    layers->count = HISTORY_ROLES;
    struct panel panel = {
        .stack = {.layers = layers, .moment = {.x = layers->moment_x, .y = peak->bytes}},
        .range = {.from = layers->columns.items[0].x, .to = layers->to},
    };
    int64_t highest[HISTORY_ROLES] = {0};
    ARRAY_EACH (column, layers->columns) {
        panel.top = MAXIMUM(panel.top, column->level);
        for (size_t layer = 0; layer < HISTORY_ROLES; layer++)
            highest[layer] = MAXIMUM(highest[layer], column->bytes[layer]);
    }
    for (size_t layer = 0; layer < HISTORY_ROLES; layer++) {
        size_t role = layer == 0 ? OLDER_ROLE : layer - 1;
        panel.stack.colours[layer] = layer == 0 ? COLOUR_NEUTRAL : palette_role_colour((enum role)role);
        if (highest[layer] <= panel.top / LEAST_VISIBLE_PART)
            continue;
        *ARRAY_PUSH(panel.entries) = (struct legend_entry){
            .swatch = SWATCH_AREA,
            .pen = {.colour = panel.stack.colours[layer]},
            .label = history_role_name(role),
            .detail = timeline_text(figure, "%s", units_bytes(peak->roles[role]).text),
        };
    }
    return panel;
}

static void add_panel_by_size(struct fit_figure *figure, struct fit_result *fit)
{
    enum { MOST_COLUMNS = 200, PART_BEYOND = 10 };
    struct timeline *timeline = &figure->timeline;
    struct fitted_device *device = fit->answer.device;
    int64_t last = MAXIMUM(fit->answer.size, device->largest->size);
    ARRAY_EACH (row, fit->rows)
        last = MAXIMUM(last, row->size);
    last += last / PART_BEYOND + 1;

    struct layers *layers = &figure->by_size;
    int64_t stride = (last + MOST_COLUMNS - 1) / MOST_COLUMNS;
    for (int64_t size = stride; size <= last; size += stride) {
        struct history_peak peak = predictor_resize(&device->predictor, size);
        add_column(layers, (double)size - (double)stride / 2, peak.roles);
        layers->to = (double)size + (double)stride / 2;
    }
    layers->moment_x = (double)fit->answer.size;
    struct panel panel = start_panel(timeline, layers, &fit->answer.prediction.peak);
    panel.range.from = 0;
    const char *word = sweep_word_for_size(&fit->sweep);
    panel.title = timeline_text(timeline, "The peak at each %s", word);
    panel.axis_name = fit->sweep.varies_batch ? "Batch size" : "Size";
    panel.remark = timeline_text(timeline, "the dot is %s %" PRId64, word, fit->answer.size);
    if (fit->largest != UNKNOWN) {
        panel.capacity = device->budget;
        panel.capacity_name = "budget";
        if (fit->answer.prediction.reserved != UNKNOWN)
            panel.remark = timeline_text(timeline, "%s, which reserves %s", panel.remark,
                                         units_bytes(fit->answer.prediction.reserved).text);
    }
    ARRAY_EACH (run, *device->runs)
        *ARRAY_PUSH(panel.pointers) = (struct pointer){
            .point = {.x = (double)run->size, .y = run->summary->peak},
            .colour = COLOUR_INK,
            .lead = run->label,
            .label = timeline_text(timeline, "recorded, %s", units_bytes(run->summary->peak).text),
        };
    *ARRAY_PUSH(timeline->panels) = panel;
}

/* Nothing predicts how long a run takes, so the axis counts allocations. Each column shows its highest level.
 */
static struct panel make_timeline(struct timeline *figure, const struct history *history,
                                  const int64_t *bytes, size_t columns, struct layers *layers)
{
    struct history_peak peak = history_find_peak(history, bytes);
    size_t column_width = history->blocks.count / columns + 1;
    int64_t roles[HISTORY_ROLES] = {0};
    int64_t level = 0;
    size_t allocations = 0;
    for (size_t place = 0; place < history->events.count; place++) {
        const struct history_event *event = &history->events.items[place];
        int64_t change = history_change(event, bytes);
        if (change == 0)
            continue;
        const struct history_block *block = &history->blocks.items[event->block];
        roles[block->role] += change;
        level += change;
        if (change < 0)
            continue;
        if (block->origin == ORIGIN_RECORDED)
            allocations++;
        if (place < peak.place)
            layers->moment_x = (double)allocations;
        double x = (double)(allocations - allocations % column_width);
        if (layers->columns.count > 0 && ARRAY_LAST(layers->columns).x == x) {
            if (level <= ARRAY_LAST(layers->columns).level)
                continue;
            layers->columns.count--;
        }
        add_column(layers, x, roles);
    }
    if (layers->columns.count == 0)
        add_column(layers, 0, roles);
    layers->to = (double)(allocations + 1);
    return start_panel(figure, layers, &peak);
}

void fit_figure_compose(const struct experiment_result *result, struct fit_result *fit, const char *title,
                        struct picture picture, struct fit_figure *figure)
{
    struct timeline *timeline = &figure->timeline;
    struct fitted_device *device = fit->answer.device;
    const struct swept_run *run = device->largest;
    struct predictor *predictor = &device->predictor;
    char *default_title = view_title(result);
    *timeline = (struct timeline){.axis = AXIS_EVENTS, .level_name = "Allocated"};
    timeline->heading.title = timeline_text(timeline, "%s", title ? title : default_title);
    free(default_title);
    const char *subject = timeline_text(timeline, "Predicted %s memory", run->summary->name);
    if (predictor->checkpoint != NAME_NONE)
        subject = timeline_text(timeline, "%s with each %s checkpointed " CHECKPOINT_MODE, subject,
                                names_text(&run->recorded->classes, predictor->checkpoint));
    timeline->heading.subtitle =
        timeline_text(timeline, "%s; the legend has the values at the peak", subject);
    timeline->heading.needs_subtitle = predictor->checkpoint != NAME_NONE;
    if (predictor->scaling)
        add_panel_by_size(figure, fit);

    /* The answer has been predicted before, so this only brings its blocks back. */
    struct prediction prediction;
    struct error unused;
    predictor_predict(predictor, fit->answer.size, device->budget, &prediction, &unused);
    size_t columns = (size_t)(picture.width * POINTS_PER_INCH);
    struct panel predicted =
        make_timeline(timeline, &predictor->history, predictor->bytes, columns, &figure->predicted);
    predicted.title = "Predicted";
    if (fit->answer.size != UNKNOWN)
        predicted.title = timeline_text(timeline, "Predicted: %s %" PRId64, sweep_word_for_size(&fit->sweep),
                                        fit->answer.size);

    int64_t *bytes = history_sizes(&run->recorded->history);
    struct panel recorded =
        make_timeline(timeline, &run->recorded->history, bytes, columns, &figure->recorded);
    free(bytes);
    recorded.title = timeline_text(timeline, "Recorded: %s", run->result->label);
    /* A byte has the same height in both, unless one would then vanish. */
    enum { LEAST_PART_OF_SCALE = 4 };
    int64_t top = MAXIMUM(predicted.top, recorded.top);
    if (MINIMUM(predicted.top, recorded.top) >= top / LEAST_PART_OF_SCALE) {
        predicted.top = top;
        recorded.top = top;
    } else {
        recorded.remark = "on a scale of its own";
    }
    *ARRAY_PUSH(timeline->panels) = predicted;
    *ARRAY_PUSH(timeline->panels) = recorded;
}

void fit_figure_free(struct fit_figure *figure)
{
    timeline_free(&figure->timeline);
    layers_free(&figure->by_size);
    layers_free(&figure->predicted);
    layers_free(&figure->recorded);
}
