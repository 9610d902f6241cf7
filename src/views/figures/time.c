#include "views/figures/time.h"

#include "base/units.h"
#include "base/unknown.h"
#include "chart/palette.h"
#include "report/top_rows.h"
#include "views/time/tables.h"

enum { DEFAULT_BARS = 15, MOST_BARS = 60 };

/* Bars go through a table, which folds the rest of them into one. */
enum { BARS_LABEL, BARS_GROUP, BARS_TIME, BARS_SHARE, BARS_COLOUR };

static const struct table_column bar_columns[] = {
    [BARS_LABEL] = {.heading = "label", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [BARS_GROUP] = {.heading = "group", .type = COLUMN_TEXT},
    [BARS_TIME] = {.heading = "time", .type = COLUMN_TIME, .rest = REST_SUM},
    [BARS_SHARE] = {.heading = "share", .type = COLUMN_SHARE, .rest = REST_SUM},
    [BARS_COLOUR] = {.heading = "colour", .type = COLUMN_PLAIN},
};

typedef ARRAY(struct ranked) ranked_list;

struct figure_builder {
    const struct experiment_result *result;
    const struct run_result *run;
    const struct time_figure_options *options;
    struct names coloured; /* phases or categories, so that each looks the same in every figure */
    time_figure_list figures;
};

static size_t most_bars(const struct time_figure_options *options)
{
    if (options->top == UNKNOWN)
        return DEFAULT_BARS;
    if (options->top == 0)
        return MOST_BARS;
    return (size_t)MINIMUM(options->top, MOST_BARS);
}

/* Appends the first `most` bars and one for the rest, and frees `bars`. */
static void add_rows(struct table *rows, ranked_list bars, size_t most)
{
    /* A rest of one would hide a name and save no room. */
    size_t limit = bars.count == most + 1 ? bars.count : most;
    struct top_rows top = top_rows_begin(rows, limit);
    ARRAY_EACH (bar, bars) {
        table_add_row(rows);
        table_set_text(rows, BARS_LABEL, bar->label);
        table_set_text(rows, BARS_GROUP, bar->group);
        table_set_integer(rows, BARS_TIME, bar->time);
        table_set_real(rows, BARS_SHARE, bar->share);
        table_set_integer(rows, BARS_COLOUR, bar->colour);
        top_rows_add(&top);
    }
    if (top_rows_end(&top))
        table_set_integer(rows, BARS_COLOUR, COLOUR_GRID);
    free(bars.items);
}

static struct time_figure start_figure(const struct figure_builder *builder, const char *subject,
                                       enum ranking_form form)
{
    const char *experiment = builder->result->experiment->name;
    const char *label = builder->run->label;
    struct buffer name = {0};
    if (builder->options->several_experiments)
        buffer_printf(&name, "%s.", experiment);
    if (builder->result->shown.count > 1)
        buffer_printf(&name, "%s.", label);
    buffer_add(&name, subject);

    struct time_figure figure = {
        .name = buffer_text(&name),
        .form = form,
        .rows = table_new("bars", bar_columns, COUNT_OF(bar_columns)),
    };
    if (builder->options->title)
        figure.title = alloc_text(builder->options->title);
    else if (strcmp(label, experiment) == 0)
        figure.title = alloc_text(label);
    else
        figure.title = alloc_printf("%s: %s", experiment, label);
    return figure;
}

static void free_figure(struct time_figure *figure)
{
    free(figure->ranking.items.items);
    table_free(figure->rows);
    free(figure->subtitle);
    free(figure->title);
    free(figure->name);
}

/* Keeps the figure, or frees it if it has no rows. */
static void finish_figure(struct figure_builder *builder, struct time_figure figure)
{
    const struct table *rows = figure.rows;
    if (rows->row_count == 0) {
        free_figure(&figure);
        return;
    }
    figure.ranking.heading = (struct heading){.title = figure.title, .subtitle = figure.subtitle};
    if (!builder->run->complete)
        figure.ranking.heading.warning = "Incomplete, so the true figures may be higher";
    for (size_t row = 0; row < rows->row_count; row++) {
        *ARRAY_PUSH(figure.ranking.items) = (struct ranked){
            .label = top_rows_readable(table_text(rows, row, BARS_LABEL)),
            .group = table_text(rows, row, BARS_GROUP),
            .time = table_integer(rows, row, BARS_TIME),
            .share = table_real(rows, row, BARS_SHARE),
            .colour = (uint32_t)table_integer(rows, row, BARS_COLOUR),
        };
    }
    *ARRAY_PUSH(builder->figures) = figure;
}

/* With rules, a phase has the colour of its category. */
static uint32_t colour_of(struct figure_builder *builder, const struct phase_time *phase)
{
    uint32_t name = builder->options->has_rules ? phase->category : phase->name;
    struct slice text = names_slice(&builder->run->timing.names, name);
    if (slice_is(text, PHASE_UNACCOUNTED))
        return COLOUR_NEUTRAL;
    return palette_colour(names_add(&builder->coloured, text));
}

/* Lists the phases in that state. If a log has several records in that state, only the last counts. */
static ranked_list list_phases(struct figure_builder *builder, const phase_time_list *phases,
                               enum timing_state state)
{
    int64_t last_record = UNKNOWN;
    ARRAY_EACH (phase, *phases)
        if (phase->state == state)
            last_record = phase->record;

    ranked_list bars = {0};
    ARRAY_EACH (phase, *phases) {
        if (phase->state != state || phase->record != last_record)
            continue;
        *ARRAY_PUSH(bars) = (struct ranked){
            .label = names_text(&builder->run->timing.names, phase->name),
            .time = phase->total,
            .share = phase->share,
            .colour = colour_of(builder, phase),
        };
    }
    return bars;
}

static void compose_phases(struct figure_builder *builder, enum timing_state state, enum ranking_form form)
{
    const struct timing *timing = &builder->run->timing;
    const char *state_name = time_view_state_name(state);
    bool is_pie = form == RANKING_PIE;
    /* Without rules every phase is in one category, so a pie of the phases themselves says more. */
    bool by_category = is_pie && builder->options->has_rules;
    ranked_list bars = list_phases(builder, by_category ? &timing->categories : &timing->phases, state);
    int64_t whole = 0;
    ARRAY_EACH (bar, bars)
        whole += bar->time;

    char *subject = alloc_printf("%s_%s", is_pie ? "category" : "phases", state_name);
    struct time_figure figure = start_figure(builder, subject, form);
    free(subject);
    figure.subtitle = alloc_printf("Wall time by %s, %s: %s in all", by_category ? "category" : "phase",
                                   state_name, units_time(whole).text);
    add_rows(figure.rows, bars, is_pie ? PALETTE_SIZE : most_bars(builder->options));
    finish_figure(builder, figure);
}

/* The bars of the CPU's or the GPU's operators. */
struct operator_group {
    const char *title;
    bool gpu;
    uint32_t colour;
};

/* Lists the group's operators over the whole run. */
static ranked_list list_operators(const struct figure_builder *builder, struct operator_group group)
{
    const struct timing *timing = &builder->run->timing;
    ranked_list bars = {0};
    ARRAY_EACH (row, timing->operators) {
        const char *name = names_text(&timing->names, row->name);
        if (row->section != SECTION_ALL || row->gpu != group.gpu)
            continue;
        if (!run_timing_keeps(&builder->options->filter, name, row->gpu))
            continue;
        *ARRAY_PUSH(bars) = (struct ranked){
            .label = name,
            .time = row->self,
            .share = row->share,
            .colour = group.colour,
        };
    }
    if (bars.count > 0)
        bars.items[0].group = group.title;
    return bars;
}

static void compose_operators(struct figure_builder *builder)
{
    struct time_figure figure = start_figure(builder, "operators", RANKING_BARS);
    figure.subtitle = alloc_text("Self time by operator; shares are of the CPU's or the GPU's own sum");
    struct operator_group on_cpu = {.title = "CPU", .gpu = false, .colour = palette_colour(0)};
    struct operator_group on_gpu = {.title = "GPU", .gpu = true, .colour = palette_colour(1)};
    add_rows(figure.rows, list_operators(builder, on_cpu), most_bars(builder->options));
    add_rows(figure.rows, list_operators(builder, on_gpu), most_bars(builder->options));
    finish_figure(builder, figure);
}

time_figure_list time_figures_compose(const struct experiment_result *result, const struct run_result *run,
                                      const struct time_figure_options *options)
{
    struct figure_builder builder = {.result = result, .run = run, .options = options};
    compose_phases(&builder, STATE_COLD, RANKING_BARS);
    compose_phases(&builder, STATE_COLD, RANKING_PIE);
    compose_phases(&builder, STATE_WARM, RANKING_BARS);
    compose_phases(&builder, STATE_WARM, RANKING_PIE);
    compose_operators(&builder);
    names_free(&builder.coloured);
    return builder.figures;
}

void time_figures_free(time_figure_list *figures)
{
    ARRAY_EACH (figure, *figures)
        free_figure(figure);
    free(figures->items);
    *figures = (time_figure_list){0};
}
