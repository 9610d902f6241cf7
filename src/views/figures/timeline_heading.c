#include "views/figures/timeline_heading.h"

#include "base/unknown.h"
#include "views/view.h"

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
    buffer_free(&subtitle);

    char *caveat = view_caveat(result);
    if (caveat)
        figure->heading.warning = timeline_text(figure, "%s", caveat);
    free(caveat);
}
