/* The tables of `tracepeak time` for one run. */
#include "cli/time.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>

#define RATIO_COLUMN                                                                                         \
    {                                                                                                        \
        "ratio", "ratio", COLUMN_RATIO                                                                       \
    }

static const struct table_column operator_columns[] = {
    RUN_COLUMNS,
    {"section", "section", COLUMN_TEXT},
    {"name", "operator", COLUMN_TEXT},
    {"kind", "kind", COLUMN_TEXT},
    {"count", "count", COLUMN_COUNT},
    {"self_ns", "self", COLUMN_TIME},
    {"total_ns", "total", COLUMN_TIME},
    {"mean_ns", "mean", COLUMN_TIME},
    {"share", "share", COLUMN_SHARE},
    RATIO_COLUMN,
    COMPLETE_COLUMN,
};
static const struct table_column total_columns[] = {
    RUN_COLUMNS,
    {"section", "section", COLUMN_TEXT},
    {"state", "state", COLUMN_TEXT},
    {"wall_ns", "wall", COLUMN_TIME},
    {"cpu_ns", "CPU", COLUMN_TIME},
    {"gpu_busy_ns", "GPU busy", COLUMN_TIME},
    {"record", "record", COLUMN_PLAIN},
    RATIO_COLUMN,
    COMPLETE_COLUMN,
    {"_details", "other keys", COLUMN_TEXT},
};
static const struct table_column phase_columns[] = {
    RUN_COLUMNS,
    {"state", "state", COLUMN_TEXT},
    {"record", "record", COLUMN_PLAIN},
    {"name", "phase", COLUMN_TEXT},
    {"category", "category", COLUMN_TEXT},
    {"count", "count", COLUMN_COUNT},
    {"total_ns", "time", COLUMN_TIME},
    {"share", "share", COLUMN_SHARE},
    RATIO_COLUMN,
    COMPLETE_COLUMN,
};
static const struct table_column category_columns[] = {
    RUN_COLUMNS,
    {"state", "state", COLUMN_TEXT},
    {"category", "category", COLUMN_TEXT},
    {"total_ns", "time", COLUMN_TIME},
    {"share", "share", COLUMN_SHARE},
    RATIO_COLUMN,
    COMPLETE_COLUMN,
};
static const struct table_column shape_columns[] = {
    RUN_COLUMNS,
    {"name", "operator", COLUMN_TEXT},
    {"shapes", "shapes", COLUMN_COUNT},
    {"first_calls", "first calls", COLUMN_COUNT},
    {"first_ns", "first", COLUMN_TIME},
    {"steady_calls", "repeats", COLUMN_COUNT},
    {"steady_ns", "steady", COLUMN_TIME},
    COMPLETE_COLUMN,
    {"_first_mean", "mean", COLUMN_TIME},
    {"_steady_mean", "mean", COLUMN_TIME},
};

enum { TABLE_OPERATORS, TABLE_TOTALS, TABLE_PHASES, TABLE_CATEGORIES, TABLE_SHAPES };
enum { BIGGEST = 3, SECTION_ROWS = 5, SHOWN_SECTIONS = 8 };

struct lister {
    struct session *session;
    const struct job *job;
    const struct timing *timing, *first;
    struct page *page, hidden;
    struct map first_operators;
};

void time_add_tables(struct session *session)
{
    session_add_table(session, (struct table)TABLE_OF("operators", operator_columns));
    session_add_table(session, (struct table)TABLE_OF("totals", total_columns));
    session_add_table(session, (struct table)TABLE_OF("phases", phase_columns));
    session_add_table(session, (struct table)TABLE_OF("categories", category_columns));
    session_add_table(session, (struct table)TABLE_OF("shapes", shape_columns));
}

static struct page *page_for(struct lister *lister, size_t table)
{
    return time_shows(lister->session, lister->session->tables[table].name) ? lister->page : &lister->hidden;
}

static int64_t mean_of(int64_t total, int64_t count)
{
    return count > 0 && total != UNKNOWN ? total / count : UNKNOWN;
}

/* The first run's number for a name or a section of this one. */
static uint32_t in_first(const struct names *own, const struct names *first, uint32_t number)
{
    return names_find(first, names_slice(own, number));
}

static void list_totals(struct lister *lister)
{
    const struct timing *timing = lister->timing;
    struct table *table = &lister->session->tables[TABLE_TOTALS];
    size_t first_row = table->row_count, shown = timing->totals.count;
    if (lister->page->style != PAGE_HIDDEN)
        shown = session_top(lister->session, shown);
    for (const struct total_time *total = timing->totals.items; total && total < timing->totals.items + shown;
         total++) {
        uint32_t section = in_first(&timing->sections, &lister->first->sections, total->section);
        int64_t before = timing == lister->first ? timing_leading(total) : UNKNOWN;
        for (size_t i = 0; timing != lister->first && i < lister->first->totals.count; i++)
            if (lister->first->totals.items[i].section == section &&
                lister->first->totals.items[i].state == total->state)
                before = timing_leading(&lister->first->totals.items[i]);
        TABLE_ADD(table, RUN_CELLS(lister->job), TEXT(names_text(&timing->sections, total->section)),
                  TEXT(time_state_name(total->state)), INTEGER(total->wall), INTEGER(total->cpu),
                  INTEGER(total->gpu_busy), INTEGER(total->record),
                  REAL(unknown_ratio(timing_leading(total), before)), COMPLETE_CELL(lister->job),
                  TEXT(total->details == NAME_NONE ? NULL : names_text(&timing->names, total->details)));
    }
    page_table(page_for(lister, TABLE_TOTALS), table, first_row,
               "section state record wall_ns cpu_ns gpu_busy_ns _details");
    if (shown < timing->totals.count)
        page_line(page_for(lister, TABLE_TOTALS), "and %zu more; --top 0 shows them",
                  timing->totals.count - shown);
}

static void name_biggest(struct buffer *text, const char *name, int64_t time, double share)
{
    buffer_add(text, text->length ? ", " : "");
    text_shorten(text, name, 48);
    buffer_printf(text, " (%s, %s)", units_time(time).text, units_percent(share).text);
}

static double phase_ratio(const struct lister *lister, const struct phase_time *phase, bool category)
{
    const struct timing *first = lister->first;
    const struct phase_time *rows = category ? first->categories.items : first->phases.items;
    uint32_t name = in_first(&lister->timing->names, &first->names, phase->name);
    if (first == lister->timing)
        return unknown_ratio(phase->total, phase->total);
    for (size_t i = category ? first->categories.count : first->phases.count; i > 0; i--)
        if (rows[i - 1].name == name && rows[i - 1].state == phase->state)
            return unknown_ratio(phase->total, rows[i - 1].total);
    return NAN;
}

static void add_phase(struct lister *lister, const struct phase_time *phase, const char *name, double ratio,
                      bool category)
{
    struct table *tables = lister->session->tables;
    const char *state = time_state_name(phase->state),
               *label =
                   phase->category == NAME_NONE ? NULL : names_text(&lister->timing->names, phase->category);
    if (category)
        TABLE_ADD(&tables[TABLE_CATEGORIES], RUN_CELLS(lister->job), TEXT(state), TEXT(name),
                  INTEGER(phase->total), REAL(phase->share), REAL(ratio), COMPLETE_CELL(lister->job));
    else
        TABLE_ADD(&tables[TABLE_PHASES], RUN_CELLS(lister->job), TEXT(state), INTEGER(phase->record),
                  TEXT(name), TEXT(label), INTEGER(phase->count), INTEGER(phase->total), REAL(phase->share),
                  REAL(ratio), COMPLETE_CELL(lister->job));
}

/* The rows are those of one state and record. */
static void list_phase_block(struct lister *lister, const struct phase_time *rows, size_t count,
                             bool category)
{
    size_t index = category ? TABLE_CATEGORIES : TABLE_PHASES,
           first_row = lister->session->tables[index].row_count, top = session_top(lister->session, count);
    bool ruled = lister->session->args->time.rules;
    struct page *page = category && !ruled && !lister->session->args->output.table ? &lister->hidden
                                                                                   : page_for(lister, index);
    struct phase_time rest = {rows->state, rows->record, .category = NAME_NONE, .count = UNKNOWN};
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = names_text(&lister->timing->names, rows[i].name);
        if (i < BIGGEST)
            name_biggest(&text, name, rows[i].total, rows[i].share);
        if (i < top)
            add_phase(lister, &rows[i], name, phase_ratio(lister, &rows[i], category), category);
        rest.total += i < top ? 0 : rows[i].total;
        rest.share += i < top ? 0 : rows[i].share;
    }
    if (top < count)
        add_phase(lister, &rest, units_others(count - top).text, NAN, category);
    page_heading(page, rows->record == UNKNOWN ? "%s, %s" : "%s, %s (record %" PRId64 ")",
                 category ? "Categories" : "Phases", time_state_name(rows->state), rows->record);
    if (!category && count > BIGGEST)
        page_line(page, "Biggest: %s.", buffer_text(&text));
    if (!category && rows->record == UNKNOWN &&
        strcmp(names_text(&lister->timing->names, rows->name), PHASE_UNACCOUNTED) == 0)
        page_line(
            page,
            "Unaccounted time lies in no phase or operator: Python, or waiting. record_function names it.");
    page_table(page, &lister->session->tables[index], first_row,
               category ? "category total_ns share#"
               : ruled  ? "name category count total_ns share#"
                        : "name count total_ns share#");
    buffer_free(&text);
}

static void list_phases(struct lister *lister, const struct phase_time *rows, size_t count, bool category)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rows[end].state == rows[first].state && rows[end].record == rows[first].record)
            end++;
        list_phase_block(lister, rows + first, end - first, category);
    }
}

static void add_operator(struct lister *lister, const struct operator_time *row, const char *name,
                         int64_t mean, double ratio)
{
    TABLE_ADD(&lister->session->tables[TABLE_OPERATORS], RUN_CELLS(lister->job),
              TEXT(names_text(&lister->timing->sections, row->section)), TEXT(name),
              TEXT(row->gpu ? "gpu" : "cpu"), INTEGER(row->count), INTEGER(row->self), INTEGER(row->total),
              INTEGER(mean), REAL(row->share), REAL(ratio), COMPLETE_CELL(lister->job));
}

static double operator_ratio(const struct lister *lister, const struct operator_time *row)
{
    uint32_t section = in_first(&lister->timing->sections, &lister->first->sections, row->section);
    uint32_t place = map_get(&lister->first_operators,
                             map_pair(section << 1 | row->gpu,
                                      in_first(&lister->timing->names, &lister->first->names, row->name)));
    return place == MAP_NONE ? NAN : unknown_ratio(row->self, lister->first->operators.items[place].self);
}

/* The rows are those of one section and kind. */
static void list_operator_block(struct lister *lister, const struct operator_time *rows, size_t count,
                                struct page *page)
{
    struct session *session = lister->session;
    bool whole = rows->section == SECTION_ALL,
         brief = !whole && session->page.style != PAGE_HIDDEN && session->args->output.top == UNKNOWN;
    size_t first_row = session->tables[TABLE_OPERATORS].row_count,
           top = brief ? SECTION_ROWS : session_top(session, count), kept = 0;
    struct operator_time rest = {.section = rows->section, .gpu = rows->gpu, .total = UNKNOWN};
    struct buffer text = {0};
    for (const struct operator_time *row = rows; row < rows + count; row++) {
        const char *name = names_text(&lister->timing->names, row->name);
        if (!time_keeps(session->args, lister->timing, row))
            continue;
        if (kept < BIGGEST)
            name_biggest(&text, name, row->self, row->share);
        if (kept++ < top) {
            add_operator(lister, row, name, mean_of(row->total, row->count), operator_ratio(lister, row));
            continue;
        }
        rest.count += row->count;
        rest.self += row->self;
        rest.share += row->share;
    }
    if (kept > top)
        add_operator(lister, &rest, units_others(kept - top).text, UNKNOWN, NAN);
    if (kept)
        page_heading(page, "%s time by %s%s%s", rows->gpu ? "GPU" : "CPU",
                     rows->gpu && session->args->time.kernels ? "kernel" : "operator", whole ? "" : " in ",
                     whole ? "" : names_text(&lister->timing->sections, rows->section));
    if (whole && kept > BIGGEST)
        page_line(page, "Biggest: %s.", buffer_text(&text));
    struct slice leader = names_slice(&lister->timing->names, rows->name);
    if (whole && kept && !rows->gpu &&
        (slice_is(leader, "ProfilerStep*") || names_find(&lister->timing->sections, leader) != NAME_NONE))
        page_line(
            page,
            "The self time of a step or a phase is Python, and waiting for the GPU or for other threads.");
    page_table(page, &session->tables[TABLE_OPERATORS], first_row,
               rows->gpu ? "name count self_ns mean_ns share#"
                         : "name count self_ns total_ns mean_ns share#");
    buffer_free(&text);
}

static void list_operators(struct lister *lister)
{
    const struct operator_time *rows = lister->timing->operators.items;
    size_t count = lister->timing->operators.count, sections = 0,
           most = lister->session->args->output.top ? SHOWN_SECTIONS : SIZE_MAX, met = 0;
    for (size_t i = 1; i < count; i++)
        sections += rows[i].section != rows[i - 1].section;
    struct page *page = page_for(lister, TABLE_OPERATORS);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rows[end].section == rows[first].section && rows[end].gpu == rows[first].gpu)
            end++;
        met += first && rows[first].section != rows[first - 1].section;
        /* A lone section would only repeat the whole. */
        list_operator_block(lister, rows + first, end - first,
                            !met || (sections > 1 && met <= most) ? page : &lister->hidden);
    }
    page->in_lines = false;
    if (sections > most)
        page_line(page, "and %zu more sections; --top 0 shows them", sections - most);
}

static void add_shapes(struct lister *lister, const struct shape_time *row, const char *name)
{
    TABLE_ADD(&lister->session->tables[TABLE_SHAPES], RUN_CELLS(lister->job), TEXT(name),
              INTEGER(row->shapes), INTEGER(row->first_calls), INTEGER(row->first),
              INTEGER(row->steady_calls), INTEGER(row->steady), COMPLETE_CELL(lister->job),
              INTEGER(mean_of(row->first, row->first_calls)),
              INTEGER(mean_of(row->steady, row->steady_calls)));
}

static void list_shapes(struct lister *lister)
{
    struct table *table = &lister->session->tables[TABLE_SHAPES];
    size_t first_row = table->row_count, top = session_top(lister->session, lister->timing->shapes.count),
           kept = 0;
    /* The times of nested operators overlap, so the rest has no sum of them. */
    struct shape_time rest = {.first = UNKNOWN, .steady = UNKNOWN};
    ARRAY_EACH (row, lister->timing->shapes) {
        if (!time_keeps(lister->session->args, lister->timing, &(struct operator_time){.name = row->name}))
            continue;
        if (kept++ < top) {
            add_shapes(lister, row, names_text(&lister->timing->names, row->name));
            continue;
        }
        rest.shapes += row->shapes;
        rest.first_calls += row->first_calls;
        rest.steady_calls += row->steady_calls;
    }
    if (kept > top)
        add_shapes(lister, &rest, units_others(kept - top).text);
    if (kept)
        page_heading(page_for(lister, TABLE_SHAPES),
                     "The first call at each input shape against its repeats");
    page_table(page_for(lister, TABLE_SHAPES), table, first_row,
               "name shapes first_ns _first_mean steady_calls steady_ns _steady_mean");
}

void time_present_run(struct session *session, const struct job *job, const struct job *first, bool shown)
{
    struct lister lister = {.session = session, .job = job, .timing = job->result, .first = first->result};
    lister.page = shown ? &session->page : &lister.hidden;
    ARRAY_EACH (row, lister.first->operators)
        map_put(&lister.first_operators, map_pair(row->section << 1 | row->gpu, row->name),
                (uint32_t)(row - lister.first->operators.items));
    if (shown)
        group_heading(session, job, NULL);
    list_totals(&lister);
    list_phases(&lister, lister.timing->phases.items, lister.timing->phases.count, false);
    list_phases(&lister, lister.timing->categories.items, lister.timing->categories.count, true);
    list_operators(&lister);
    list_shapes(&lister);
    map_free(&lister.first_operators);
}
