/* The bars and pies of `tracepeak time --charts`. */
#include "cli/time.h"

#include "base/units.h"
#include "chart/ranking.h"

enum { DEFAULT_BARS = 15, MOST_BARS = 60 };

struct painter {
    struct session *session;
    const struct group *group;
    const struct job *job;
    const struct timing *timing;
    struct picture picture;
    struct ranking ranking;
    struct names colours;       /* categories, so that each looks the same in every chart */
    struct short_text rests[2]; /* the labels of the rows for the rest */
};

static size_t most_bars(const struct painter *painter)
{
    int64_t top = painter->session->args->output.top;
    return top == UNKNOWN ? DEFAULT_BARS : top ? (size_t)MINIMUM(top, MOST_BARS) : MOST_BARS;
}

/* The items from `first + most` on become one. */
static void fold(struct ranking *ranking, size_t first, size_t most, struct short_text *label)
{
    if (ranking->items.count <= first + most + 1)
        return;
    struct ranked *rest = &ranking->items.items[first + most];
    for (const struct ranked *item = rest + 1; item <= &ARRAY_LAST(ranking->items); item++) {
        rest->time += item->time;
        rest->share += item->share;
    }
    *label = units_others(ranking->items.count - first - most);
    rest->label = label->text;
    rest->colour = COLOUR_GRID;
    ranking->items.count = first + most + 1;
}

static bool draw(struct painter *painter, const char *chart, const char *subtitle, bool pie,
                 struct error *error)
{
    struct session *session = painter->session;
    const struct job *job = painter->job;
    if (!painter->ranking.items.count)
        return true;
    bool several_runs = painter->group->runs.count > 1, several = session->experiments.count > 1,
         labelled = strcmp(job->label, job->experiment->name) != 0;
    char *name = alloc_printf("%s%s%s%s%s", several ? job->experiment->name : "", several ? "." : "",
                              several_runs ? job->label : "", several_runs ? "." : "", chart);
    char *path = session_output_path(session, session->args->time.charts, name,
                                     session_picture_ending(&painter->picture));
    char *title =
        alloc_printf("%s%s%s", labelled ? job->experiment->name : "", labelled ? ": " : "", job->label);
    painter->ranking.heading =
        (struct heading){session->args->chart.title ? session->args->chart.title : title, subtitle,
                         job->facts.complete ? NULL : "Incomplete, so the true figures may be higher"};
    struct buffer bytes = {0};
    bool ok =
        (pie ? ranking_draw_pie : ranking_draw_bars)(&painter->ranking, painter->picture, &bytes, error) &&
        outfile_finish(session_begin_output(session, path, error), buffer_slice(&bytes), error);
    if (ok)
        session_wrote(session, path);
    painter->ranking.items.count = 0;
    buffer_free(&bytes);
    free(title);
    free(path);
    free(name);
    return ok;
}

static bool draw_phases(struct painter *painter, enum timing_state state, bool pie, struct error *error)
{
    const struct timing *timing = painter->timing;
    /* Without rules every phase is Other, so a pie of the phases themselves says more. */
    bool by_category = pie && painter->session->args->time.rules;
    const struct phase_time *rows = by_category ? timing->categories.items : timing->phases.items;
    size_t count = by_category ? timing->categories.count : timing->phases.count;
    int64_t record = UNKNOWN, whole = 0;
    for (size_t i = 0; i < count; i++)
        record = rows[i].state == state ? rows[i].record : record;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].state != state || rows[i].record != record)
            continue;
        struct slice key =
            names_slice(&timing->names, painter->session->args->time.rules ? rows[i].category : rows[i].name);
        uint32_t colour = slice_is(key, PHASE_UNACCOUNTED) ? COLOUR_NEUTRAL
                                                           : style_colour(names_add(&painter->colours, key));
        *ARRAY_PUSH(painter->ranking.items) = (struct ranked){names_text(&timing->names, rows[i].name), NULL,
                                                              rows[i].total, rows[i].share, colour};
        whole += rows[i].total;
    }
    fold(&painter->ranking, 0, pie ? PALETTE_SIZE : most_bars(painter), &painter->rests[0]);
    char *chart = alloc_printf("%s_%s", pie ? "category" : "phases", time_state_name(state));
    char *subtitle = alloc_printf("Wall time by %s, %s: %s in all", by_category ? "category" : "phase",
                                  time_state_name(state), units_time(whole).text);
    bool ok = draw(painter, chart, subtitle, pie, error);
    free(chart);
    free(subtitle);
    return ok;
}

static bool draw_operators(struct painter *painter, struct error *error)
{
    struct ranking *ranking = &painter->ranking;
    for (size_t gpu = 0; gpu < 2; gpu++) {
        size_t first = ranking->items.count;
        ARRAY_EACH (row, painter->timing->operators)
            if (row->section == SECTION_ALL && row->gpu == gpu &&
                time_keeps(painter->session->args, painter->timing, row))
                *ARRAY_PUSH(ranking->items) = (struct ranked){names_text(&painter->timing->names, row->name),
                                                              NULL, row->self, row->share, style_colour(gpu)};
        if (ranking->items.count > first)
            ranking->items.items[first].group = gpu ? "GPU" : "CPU";
        fold(ranking, first, most_bars(painter), &painter->rests[gpu]);
    }
    return draw(painter, "operators", "Self time by operator; shares are of the CPU's or the GPU's own sum",
                false, error);
}

bool time_draw_charts(struct session *session, const struct group *group, const struct job *job,
                      struct picture picture, struct error *error)
{
    struct painter painter = {
        .session = session, .group = group, .job = job, .timing = job->result, .picture = picture};
    bool ok = true;
    for (enum timing_state state = STATE_COLD; ok && state <= STATE_WARM; state++)
        ok = draw_phases(&painter, state, false, error) && draw_phases(&painter, state, true, error);
    ok = ok && draw_operators(&painter, error);
    free(painter.ranking.items.items);
    names_free(&painter.colours);
    return ok;
}
