#include "views/figures/timeline_heading.h"

#include "base/units.h"
#include "base/unknown.h"
#include "views/view.h"

#include <inttypes.h>

void timeline_heading_set(struct timeline *figure, const struct experiment_result *result,
                          struct heading_options options, const char *subject)
{
    figure->heading.title = options.title ? options.title : result->experiment->name;

    const struct window_request *window = options.window;
    struct buffer subtitle = {0};
    buffer_add(&subtitle, subject);
    if (window->step != UNKNOWN)
        buffer_printf(&subtitle, ", during ProfilerStep#%" PRId64, window->step);
    if (window->within)
        buffer_printf(&subtitle, ", within %s", window->within);
    if (window->from != UNKNOWN)
        buffer_printf(&subtitle, ", from %s", units_time(window->from).text);
    if (window->to != UNKNOWN)
        buffer_printf(&subtitle, ", up to %s", units_time(window->to).text);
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
