#include "views/time/time.h"

#include "views/time/operators.h"
#include "views/time/phases.h"
#include "views/time/shapes.h"
#include "views/time/side_by_side.h"
#include "views/time/totals.h"

struct time_view time_view_open(const struct view *view, struct time_view_options options)
{
    struct time_view time = {.view = view, .options = options};
    time.operators = operators_view_add_table(view);
    time.totals = totals_view_add_table(view);
    time.phases = phases_view_add_table(view);
    time.categories = categories_view_add_table(view);
    time.shapes = shapes_view_add_table(view);
    return time;
}

static const struct timing *reference_timing(const struct experiment_result *result,
                                             const struct run_result *run)
{
    static const struct timing none = {0};
    if (run->reference)
        return &run->reference->timing;
    bool is_of_first_job = run->run->folder == result->shown.items[0]->run->folder;
    return is_of_first_job ? &run->timing : &none;
}

void time_view_add(const struct time_view *time, const struct experiment_result *result)
{
    bool is_brief = time_view_is_brief(time->view, &time->options);
    bool asks_for_shapes = time->options.table && time_view_shows(&time->options, "shapes");
    bool side_by_side = result->shown.count > 1 && result->shown.count <= MANY_RUNS && !asks_for_shapes;
    bool only_totals = result->shown.count > MANY_RUNS && is_brief;
    size_t first_total = time->totals->row_count;
    ARRAY_EACH (run, result->shown) {
        struct timed_run timed = {
            .view = time->view,
            .options = &time->options,
            .run = *run,
            .timing = &(*run)->timing,
            .reference = reference_timing(result, *run),
            .displayed = !side_by_side && !only_totals,
        };
        if (timed.displayed)
            view_run_heading(time->view, *run, NULL);
        totals_view_add(&timed, time->totals);
        phases_view_add(&timed, time->phases);
        categories_view_add(&timed, time->categories);
        operators_view_add(&timed, time->operators);
        shapes_view_add(&timed, time->shapes);
    }
    if (side_by_side)
        side_by_side_view_add(time->view, &time->options, result);
    if (only_totals) {
        document_heading(time->view->document, "%s", result->experiment->name);
        totals_view_display_runs(time->view, time->totals, first_total);
    }
    /* A log has nothing more. */
    if (is_brief && (result->shown.items[0]->event_count > 0 || only_totals)) {
        document_break(time->view->document);
        document_sentence(time->view->document,
                          "--table totals, phases, operators or shapes shows more of each.");
    }
}
