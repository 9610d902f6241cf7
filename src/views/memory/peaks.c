#include "views/memory/peaks.h"

#include "base/unknown.h"

enum { PEAKS_DEVICE = RUN_COLUMN_COUNT, PEAKS_PHASE, PEAKS_BYTES, PEAKS_TIME, PEAKS_OWNER, PEAKS_COMPLETE };

static const struct table_column columns[] = {
    RUN_COLUMNS,
    [PEAKS_DEVICE] = DEVICE_COLUMN,
    [PEAKS_PHASE] = {.key = "phase", .heading = "phase", .type = COLUMN_TEXT},
    [PEAKS_BYTES] = {.key = "peak_bytes", .heading = "peak", .type = COLUMN_BYTES},
    [PEAKS_TIME] = {.key = "time_ns", .heading = "at", .type = COLUMN_TIME},
    [PEAKS_OWNER] = {.key = "owner", .heading = "set by", .type = COLUMN_TEXT},
    [PEAKS_COMPLETE] = COMPLETE_COLUMN,
};

/* These stand among the first lines, which must stay few. */
enum { DEFAULT_PHASES = 5 };

struct table *peaks_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "peaks", columns, COUNT_OF(columns));
}

void peaks_view_add(const struct view *view, struct table *table, struct explained_device device)
{
    const struct holdings *holdings = device.holdings;
    size_t count = view_top(view, holdings->peaks.count);
    if (view->top == UNKNOWN && !view->for_scripts)
        count = MINIMUM(count, DEFAULT_PHASES);

    size_t first_row = table->row_count;
    for (size_t i = 0; i < count; i++) {
        const struct phase_peak *peak = &holdings->peaks.items[i];
        view_add_run_row(table, device.run, PEAKS_COMPLETE);
        table_set_text(table, PEAKS_DEVICE, device.summary->name);
        table_set_text(table, PEAKS_PHASE, names_text(&holdings->phase_names, peak->phase));
        table_set_integer(table, PEAKS_BYTES, peak->level);
        table_set_integer(table, PEAKS_TIME, run_result_time(device.run, peak->time));
        table_set_text(table, PEAKS_OWNER, names_text(&holdings->peak_owner_names, peak->owner));
    }
    if (holdings->peaks.count < 2)
        return;
    struct display *display = document_display(view->document, table, first_row);
    display_add(display, PEAKS_PHASE);
    display_add(display, PEAKS_BYTES);
    display_add_optional(display, PEAKS_TIME);
    display_add(display, PEAKS_OWNER);
}
