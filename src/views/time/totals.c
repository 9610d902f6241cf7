#include "views/time/totals.h"

#include "base/unknown.h"

enum {
    TOTALS_SECTION = RUN_COLUMN_COUNT,
    TOTALS_STATE,
    TOTALS_WALL,
    TOTALS_CPU,
    TOTALS_GPU_BUSY,
    TOTALS_RECORD,
    TOTALS_RATIO,
    TOTALS_COMPLETE,
    TOTALS_DETAILS,
};

static const struct table_column columns[] = {
    RUN_COLUMNS,
    [TOTALS_SECTION] = {.key = "section", .heading = "section", .type = COLUMN_TEXT},
    [TOTALS_STATE] = {.key = "state", .heading = "state", .type = COLUMN_TEXT},
    [TOTALS_WALL] = {.key = "wall_ns", .heading = "wall", .type = COLUMN_TIME},
    [TOTALS_CPU] = {.key = "cpu_ns", .heading = "CPU", .type = COLUMN_TIME},
    [TOTALS_GPU_BUSY] = {.key = "gpu_busy_ns", .heading = "GPU busy", .type = COLUMN_TIME},
    [TOTALS_RECORD] = {.key = "record", .heading = "record", .type = COLUMN_PLAIN},
    [TOTALS_RATIO] = RATIO_COLUMN,
    [TOTALS_COMPLETE] = COMPLETE_COLUMN,
    [TOTALS_DETAILS] = {.heading = "other keys", .type = COLUMN_TEXT},
};

struct table *totals_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "totals", columns, COUNT_OF(columns));
}

/* Of a log's several records in one state, the last is the reference. */
static int64_t reference_time(const struct timed_run *timed, const struct total_time *total)
{
    if (timed->timing == timed->reference)
        return timing_leading(total);
    uint32_t section = timed_run_reference_section(timed, total->section);
    int64_t time = UNKNOWN;
    ARRAY_EACH (candidate, timed->reference->totals)
        if (candidate->section == section && candidate->state == total->state)
            time = timing_leading(candidate);
    return time;
}

static void add_total(const struct timed_run *timed, struct table *table, const struct total_time *total)
{
    view_add_run_row(table, timed->run, TOTALS_COMPLETE);
    table_set_text(table, TOTALS_SECTION, names_text(&timed->timing->sections, total->section));
    table_set_text(table, TOTALS_STATE, time_view_state_name(total->state));
    table_set_integer(table, TOTALS_WALL, total->wall);
    table_set_integer(table, TOTALS_CPU, total->cpu);
    table_set_integer(table, TOTALS_GPU_BUSY, total->gpu_busy);
    table_set_integer(table, TOTALS_RECORD, total->record);
    table_set_real(table, TOTALS_RATIO, unknown_ratio(timing_leading(total), reference_time(timed, total)));
    if (total->details != NAME_NONE)
        table_set_text(table, TOTALS_DETAILS, names_text(&timed->timing->names, total->details));
}

/* Those of the whole run come first. */
static size_t count_whole_runs_rows(const total_time_list *totals)
{
    size_t count = 0;
    while (count < totals->count && totals->items[count].section == SECTION_ALL)
        count++;
    return count;
}

static void add_columns(struct display *display)
{
    display_add(display, TOTALS_STATE);
    display_add(display, TOTALS_RECORD);
    display_add(display, TOTALS_WALL);
    display_add(display, TOTALS_CPU);
    display_add(display, TOTALS_GPU_BUSY);
}

void totals_view_display_runs(const struct view *view, const struct table *table, size_t first_row)
{
    struct display *display = document_display(view->document, table, first_row);
    display_add(display, RUN_COLUMN_RUN);
    add_columns(display);
    display_add(display, TOTALS_RATIO);
}

void totals_view_add(const struct timed_run *timed, struct table *table)
{
    /* Sections overlap the whole, so there is no row for the rest, and scripts get them all. */
    const total_time_list *totals = &timed->timing->totals;
    size_t wanted = totals->count;
    /* A trace's sections would mostly repeat its phases. */
    bool has_phases = timed->timing->phases.count > 0;
    if (time_view_is_brief(timed->view, timed->options) && (has_phases || !timed->displayed))
        wanted = count_whole_runs_rows(totals);
    size_t listed = timed->view->for_scripts ? wanted : time_view_top(timed->view, timed->options, wanted);
    size_t first_row = table->row_count;
    for (size_t i = 0; i < listed; i++)
        add_total(timed, table, &totals->items[i]);
    if (!timed_run_displays(timed, table))
        return;

    struct display *display = document_display(timed->view->document, table, first_row);
    display_add(display, TOTALS_SECTION);
    add_columns(display);
    display_add(display, TOTALS_DETAILS);
    if (listed < wanted)
        document_sentence(timed->view->document, "and %zu more; --top 0 shows them", wanted - listed);
}
