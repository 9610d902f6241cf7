#include "views/figures/timeline_heading.h"

#include "base/unknown.h"
#include "views/view.h"

bool timeline_heading_choose_axis(struct timeline *figure, const struct experiment_result *result,
                                  enum axis_kind asked, struct error *error)
{
    figure->axis = asked;
    if (asked != AXIS_TIME)
        return true;
    const struct run_result *first = result->shown.items[0];
    ARRAY_EACH (run, result->shown) {
        if ((*run)->lacks_clock == first->lacks_clock)
            continue;
        error_set(error, "%s has no times, and so cannot share an axis of time with the other runs",
                  run_result_source(first->lacks_clock ? first : *run));
        error_advise(error, "give --x events");
        return false;
    }
    if (first->lacks_clock)
        figure->axis = AXIS_EVENTS;
    return true;
}

void timeline_heading_set(struct timeline *figure, const struct experiment_result *result,
                          struct heading_options options, const char *subject)
{
    char *title = view_title(result);
    figure->heading.title = timeline_text(figure, "%s", options.title ? options.title : title);
    free(title);

    const struct window_request *window = options.window;
    struct buffer subtitle = {0};
    buffer_add(&subtitle, subject);
    view_write_window(&subtitle, window);
    if (figure->axis == AXIS_TIME && experiment_result_has_cycles(result) && window->step == UNKNOWN &&
        !window->within)
        buffer_add(&subtitle, "; nothing was recorded between cycles");
    figure->heading.subtitle = timeline_text(figure, "%s", buffer_text(&subtitle));
    figure->heading.needs_subtitle = window_is_requested(window);
    buffer_free(&subtitle);

    char *caveat = view_caveat(result);
    if (caveat)
        figure->heading.warning = timeline_text(figure, "%s", caveat);
    free(caveat);
}
