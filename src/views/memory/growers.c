#include "views/memory/growers.h"

#include "base/unknown.h"
#include "report/top_rows.h"

enum { GROWERS_DEVICE = RUN_COLUMN_COUNT, GROWERS_OWNER, GROWERS_MEDIAN, GROWERS_NET, GROWERS_COMPLETE };

static const struct table_column columns[] = {
    RUN_COLUMNS,
    [GROWERS_DEVICE] = DEVICE_COLUMN,
    [GROWERS_OWNER] = {.key = "owner", .heading = "grower", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [GROWERS_MEDIAN] = {.key = "median_growth_bytes", .heading = "median", .type = COLUMN_CHANGE},
    [GROWERS_NET] = {.key = "net_growth_bytes", .heading = "in all", .type = COLUMN_CHANGE, .rest = REST_SUM},
    [GROWERS_COMPLETE] = COMPLETE_COLUMN,
};

struct table *growers_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "growers", columns, COUNT_OF(columns));
}

void growers_view_add(const struct view *view, struct table *table, const struct run_result *run,
                      const char *device, const struct growers *growers)
{
    size_t first_row = table->row_count;
    /* The survivors follow, and mostly have the same owners. */
    enum { DEFAULT_TEXT_ROWS = 5 };
    size_t limit = view_top(view, growers->rows.count);
    if (view->top == UNKNOWN && !view->for_scripts)
        limit = MINIMUM(limit, DEFAULT_TEXT_ROWS);
    struct top_rows top = top_rows_begin(table, limit);
    ARRAY_EACH (grower, growers->rows) {
        view_add_run_row(table, run, GROWERS_COMPLETE);
        table_set_text(table, GROWERS_DEVICE, device);
        table_set_text(table, GROWERS_OWNER, names_text(&growers->names, grower->name));
        table_set_integer(table, GROWERS_MEDIAN, grower->median);
        table_set_integer(table, GROWERS_NET, grower->net);
        top_rows_take(&top);
    }
    top_rows_end(&top);

    struct display *display = document_display(view->document, table, first_row);
    display_add(display, GROWERS_OWNER);
    display_add(display, GROWERS_MEDIAN);
    display_add(display, GROWERS_NET);
}
