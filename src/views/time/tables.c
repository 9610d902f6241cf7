#include "views/time/tables.h"

#include "base/map.h"
#include "base/text.h"
#include "base/units.h"
#include "base/unknown.h"
#include "report/top_rows.h"

#include <inttypes.h>
#include <math.h>

/* What the tables share */

#define RATIO_COLUMN                                                                                         \
    {                                                                                                        \
        .key = "ratio", .heading = "ratio", .type = COLUMN_RATIO                                             \
    }

enum { BIGGEST_ROWS = 3, WIDEST_NAME = 48, BRIEF_ROWS = 8 };

bool time_view_is_brief(const struct view *view, const struct time_view_options *options)
{
    return !view->for_scripts && !options->table && view->top == UNKNOWN;
}

size_t time_view_top(const struct view *view, const struct time_view_options *options, size_t row_count)
{
    /* One more row takes no more room than the row of the rest. */
    if (time_view_is_brief(view, options) && row_count > BRIEF_ROWS + 1)
        return BRIEF_ROWS;
    return view_top(view, row_count);
}

bool time_view_shows(const struct time_view_options *options, const char *table)
{
    return !options->table || strcmp(options->table, table) == 0;
}

bool time_view_shows_categories(const struct time_view_options *options)
{
    if (options->table)
        return time_view_shows(options, "categories");
    return options->has_rules;
}

/* Returns whether people get this run's rows of the table. */
static bool timed_run_displays(const struct timed_run *timed, const struct table *table)
{
    return timed->displayed && time_view_shows(timed->options, table->name);
}

/* Returns the reference's number for a name of this run's, or NAME_NONE if it lacks that name. */
static uint32_t timed_run_reference_name(const struct timed_run *timed, uint32_t name)
{
    return names_find(&timed->reference->names, names_slice(&timed->timing->names, name));
}

/* Does the same for a section. */
static uint32_t timed_run_reference_section(const struct timed_run *timed, uint32_t section)
{
    return names_find(&timed->reference->sections, names_slice(&timed->timing->sections, section));
}

const char *time_view_state_name(enum timing_state state)
{
    static const char *const names[] = {[STATE_COLD] = "cold", [STATE_WARM] = "warm", [STATE_NONE] = NULL};
    return names[state];
}

/* Returns the nanoseconds for each call, or UNKNOWN without a total or without calls. */
static int64_t time_view_mean(int64_t total, int64_t count)
{
    if (total == UNKNOWN || count <= 0)
        return UNKNOWN;
    return total / count;
}

/* This collects the sentence "Biggest: ..." that stands above a ranking. It is empty when zeroed. */
struct biggest {
    size_t count; /* of all rows so far */
    struct buffer text;
};

/* The caller gives it every row of the ranking, in order. */
static void biggest_add(struct biggest *biggest, const char *name, int64_t time, double share)
{
    biggest->count++;
    if (biggest->count > BIGGEST_ROWS)
        return;
    if (biggest->count > 1)
        buffer_add(&biggest->text, ", ");
    text_shorten(&biggest->text, name, WIDEST_NAME);
    buffer_printf(&biggest->text, " (%s, %s)", units_time(time).text, units_percent(share).text);
}

/* Adds the sentence, unless the ranking is so short that the sentence would only repeat it. */
static void biggest_write(struct biggest *biggest, struct document *document)
{
    if (biggest->count > BIGGEST_ROWS)
        document_sentence(document, "Biggest: %s.", buffer_text(&biggest->text));
}

static void biggest_free(struct biggest *biggest)
{
    buffer_free(&biggest->text);
}

/* The table `totals`: wall, CPU and GPU time of the run and of each section */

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

static const struct table_column total_columns[] = {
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

/* The totals of the whole run come before those of its sections. */
static size_t count_rows_of_whole_run(const total_time_list *totals)
{
    size_t count = 0;
    while (count < totals->count && totals->items[count].section == SECTION_ALL)
        count++;
    return count;
}

static void display_total_columns(struct display *display)
{
    display_add(display, TOTALS_STATE);
    display_add(display, TOTALS_RECORD);
    display_add(display, TOTALS_WALL);
    display_add(display, TOTALS_CPU);
    display_add(display, TOTALS_GPU_BUSY);
}

void time_tables_display_totals(const struct view *view, const struct table *table, size_t first_row)
{
    struct display *display = document_display(view->document, table, first_row);
    display_add(display, RUN_COLUMN_RUN);
    display_total_columns(display);
    display_add(display, TOTALS_RATIO);
}

static void add_totals(const struct timed_run *timed, struct table *table)
{
    /* Sections overlap the whole, so there is no row for the rest, and scripts get them all. */
    const total_time_list *totals = &timed->timing->totals;
    size_t wanted = totals->count;
    /* A trace's sections would mostly repeat its phases. */
    bool has_phases = timed->timing->phases.count > 0;
    if (time_view_is_brief(timed->view, timed->options) && (has_phases || !timed->displayed))
        wanted = count_rows_of_whole_run(totals);
    size_t listed = timed->view->for_scripts ? wanted : time_view_top(timed->view, timed->options, wanted);
    size_t first_row = table->row_count;
    for (size_t i = 0; i < listed; i++)
        add_total(timed, table, &totals->items[i]);
    if (!timed_run_displays(timed, table))
        return;

    struct display *display = document_display(timed->view->document, table, first_row);
    display_add(display, TOTALS_SECTION);
    display_total_columns(display);
    display_add(display, TOTALS_DETAILS);
    if (listed < wanted)
        document_sentence(timed->view->document, "and %zu more; --top 0 shows them", wanted - listed);
}

/* The tables `phases` and `categories`: how the wall time is shared out. Each has a ranking for each
 * state, and in a log for each record. */

enum {
    PHASES_STATE = RUN_COLUMN_COUNT,
    PHASES_RECORD,
    PHASES_NAME,
    PHASES_CATEGORY,
    PHASES_COUNT,
    PHASES_TIME,
    PHASES_SHARE,
    PHASES_RATIO,
    PHASES_COMPLETE,
};

static const struct table_column phase_columns[] = {
    RUN_COLUMNS,
    [PHASES_STATE] = {.key = "state", .heading = "state", .type = COLUMN_TEXT, .rest = REST_SAME},
    [PHASES_RECORD] = {.key = "record", .heading = "record", .type = COLUMN_PLAIN, .rest = REST_SAME},
    [PHASES_NAME] = {.key = "name", .heading = "phase", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [PHASES_CATEGORY] = {.key = "category", .heading = "category", .type = COLUMN_TEXT},
    [PHASES_COUNT] = {.key = "count", .heading = "count", .type = COLUMN_COUNT},
    [PHASES_TIME] = {.key = "total_ns", .heading = "time", .type = COLUMN_TIME, .rest = REST_SUM},
    [PHASES_SHARE] = {.key = "share", .heading = "share", .type = COLUMN_SHARE, .rest = REST_SUM},
    [PHASES_RATIO] = RATIO_COLUMN,
    [PHASES_COMPLETE] = COMPLETE_COLUMN,
};

enum {
    CATEGORIES_STATE = RUN_COLUMN_COUNT,
    CATEGORIES_NAME,
    CATEGORIES_TIME,
    CATEGORIES_SHARE,
    CATEGORIES_RATIO,
    CATEGORIES_COMPLETE,
};

static const struct table_column category_columns[] = {
    RUN_COLUMNS,
    [CATEGORIES_STATE] = {.key = "state", .heading = "state", .type = COLUMN_TEXT, .rest = REST_SAME},
    [CATEGORIES_NAME] = {.key = "category", .heading = "category", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [CATEGORIES_TIME] = {.key = "total_ns", .heading = "time", .type = COLUMN_TIME, .rest = REST_SUM},
    [CATEGORIES_SHARE] = {.key = "share", .heading = "share", .type = COLUMN_SHARE, .rest = REST_SUM},
    [CATEGORIES_RATIO] = RATIO_COLUMN,
    [CATEGORIES_COMPLETE] = COMPLETE_COLUMN,
};

/* The rows of one state and record, which stand together in a ranked timing. */
struct phase_ranking {
    const struct phase_time *rows;
    size_t count;
};

static struct phase_ranking phase_ranking_at(const phase_time_list *list, size_t start)
{
    const struct phase_time *first = &list->items[start];
    size_t count = 1;
    while (start + count < list->count && first[count].state == first->state &&
           first[count].record == first->record)
        count++;
    return (struct phase_ranking){.rows = first, .count = count};
}

/* `candidates` are the reference's phases or categories. Of a log's several records in one state, the last is
 * the reference. */
static double phase_ratio(const struct timed_run *timed, const struct phase_time *row,
                          const phase_time_list *candidates)
{
    if (timed->timing == timed->reference)
        return unknown_ratio(row->total, row->total);
    uint32_t name = timed_run_reference_name(timed, row->name);
    for (size_t after = candidates->count; after > 0; after--) {
        const struct phase_time *candidate = &candidates->items[after - 1];
        if (candidate->name == name && candidate->state == row->state)
            return unknown_ratio(row->total, candidate->total);
    }
    return NAN;
}

static void add_state_heading(struct document *document, const char *subject, const struct phase_time *first)
{
    const char *state = time_view_state_name(first->state);
    if (first->record == UNKNOWN)
        document_heading(document, "%s, %s", subject, state);
    else
        document_heading(document, "%s, %s (record %" PRId64 ")", subject, state, first->record);
}

static void introduce_phases(const struct timed_run *timed, struct phase_ranking ranking)
{
    struct document *document = timed->view->document;
    const struct names *names = &timed->timing->names;
    add_state_heading(document, "Phases", ranking.rows);

    struct biggest biggest = {0};
    for (size_t i = 0; i < ranking.count; i++)
        biggest_add(&biggest, names_text(names, ranking.rows[i].name), ranking.rows[i].total,
                    ranking.rows[i].share);
    biggest_write(&biggest, document);
    biggest_free(&biggest);

    bool of_trace = ranking.rows[0].record == UNKNOWN;
    if (of_trace && strcmp(names_text(names, ranking.rows[0].name), PHASE_UNACCOUNTED) == 0)
        document_sentence(
            document,
            "Unaccounted time lies in no phase or operator: Python, or waiting. record_function names it.");
}

static void add_phase_ranking(const struct timed_run *timed, struct table *table,
                              struct phase_ranking ranking)
{
    size_t first_row = table->row_count;
    const struct names *names = &timed->timing->names;
    struct top_rows top = top_rows_begin(table, time_view_top(timed->view, timed->options, ranking.count));
    for (size_t i = 0; i < ranking.count; i++) {
        const struct phase_time *phase = &ranking.rows[i];
        view_add_run_row(table, timed->run, PHASES_COMPLETE);
        table_set_text(table, PHASES_STATE, time_view_state_name(phase->state));
        table_set_integer(table, PHASES_RECORD, phase->record);
        table_set_text(table, PHASES_NAME, names_text(names, phase->name));
        if (phase->category != NAME_NONE)
            table_set_text(table, PHASES_CATEGORY, names_text(names, phase->category));
        table_set_integer(table, PHASES_COUNT, phase->count);
        table_set_integer(table, PHASES_TIME, phase->total);
        table_set_real(table, PHASES_SHARE, phase->share);
        /* The search for the reference is linear, so it is skipped for the rest, which has no ratio. */
        if (i < top.limit)
            table_set_real(table, PHASES_RATIO, phase_ratio(timed, phase, &timed->reference->phases));
        top_rows_add(&top);
    }
    top_rows_end(&top);
    if (!timed_run_displays(timed, table))
        return;

    introduce_phases(timed, ranking);
    struct display *display = document_display(timed->view->document, table, first_row);
    display_add(display, PHASES_NAME);
    if (timed->options->has_rules)
        display_add(display, PHASES_CATEGORY);
    display_add(display, PHASES_COUNT);
    display_add(display, PHASES_TIME);
    display_add_with_bar(display, PHASES_SHARE);
}

static void add_phases(const struct timed_run *timed, struct table *table)
{
    size_t start = 0;
    while (start < timed->timing->phases.count) {
        struct phase_ranking ranking = phase_ranking_at(&timed->timing->phases, start);
        add_phase_ranking(timed, table, ranking);
        start += ranking.count;
    }
}

static void add_category_ranking(const struct timed_run *timed, struct table *table,
                                 struct phase_ranking ranking)
{
    size_t first_row = table->row_count;
    struct top_rows top = top_rows_begin(table, time_view_top(timed->view, timed->options, ranking.count));
    for (size_t i = 0; i < ranking.count; i++) {
        const struct phase_time *category = &ranking.rows[i];
        view_add_run_row(table, timed->run, CATEGORIES_COMPLETE);
        table_set_text(table, CATEGORIES_STATE, time_view_state_name(category->state));
        table_set_text(table, CATEGORIES_NAME, names_text(&timed->timing->names, category->name));
        table_set_integer(table, CATEGORIES_TIME, category->total);
        table_set_real(table, CATEGORIES_SHARE, category->share);
        table_set_real(table, CATEGORIES_RATIO, phase_ratio(timed, category, &timed->reference->categories));
        top_rows_add(&top);
    }
    top_rows_end(&top);
    if (!timed->displayed || !time_view_shows_categories(timed->options))
        return;

    add_state_heading(timed->view->document, "Categories", ranking.rows);
    struct display *display = document_display(timed->view->document, table, first_row);
    display_add(display, CATEGORIES_NAME);
    display_add(display, CATEGORIES_TIME);
    display_add_with_bar(display, CATEGORIES_SHARE);
}

static void add_categories(const struct timed_run *timed, struct table *table)
{
    size_t start = 0;
    while (start < timed->timing->categories.count) {
        struct phase_ranking ranking = phase_ranking_at(&timed->timing->categories, start);
        add_category_ranking(timed, table, ranking);
        start += ranking.count;
    }
}

/* The table `operators`: a ranking of the CPU's time and one of the GPU's, for the whole run and for each
 * section */

enum {
    OPERATORS_SECTION = RUN_COLUMN_COUNT,
    OPERATORS_NAME,
    OPERATORS_KIND,
    OPERATORS_COUNT,
    OPERATORS_SELF,
    OPERATORS_TOTAL,
    OPERATORS_MEAN,
    OPERATORS_SHARE,
    OPERATORS_RATIO,
    OPERATORS_COMPLETE,
};

/* The total times of nested operators overlap, so the rest has no sum of them. */
static const struct table_column operator_columns[] = {
    RUN_COLUMNS,
    [OPERATORS_SECTION] = {.key = "section", .heading = "section", .type = COLUMN_TEXT, .rest = REST_SAME},
    [OPERATORS_NAME] = {.key = "name", .heading = "operator", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [OPERATORS_KIND] = {.key = "kind", .heading = "kind", .type = COLUMN_TEXT, .rest = REST_SAME},
    [OPERATORS_COUNT] = {.key = "count", .heading = "count", .type = COLUMN_COUNT, .rest = REST_SUM},
    [OPERATORS_SELF] = {.key = "self_ns", .heading = "self", .type = COLUMN_TIME, .rest = REST_SUM},
    [OPERATORS_TOTAL] = {.key = "total_ns", .heading = "total", .type = COLUMN_TIME},
    [OPERATORS_MEAN] = {.key = "mean_ns", .heading = "mean", .type = COLUMN_TIME},
    [OPERATORS_SHARE] = {.key = "share", .heading = "share", .type = COLUMN_SHARE, .rest = REST_SUM},
    [OPERATORS_RATIO] = RATIO_COLUMN,
    [OPERATORS_COMPLETE] = COMPLETE_COLUMN,
};

/* People get this much of the sections, unless --top says otherwise. */
enum { ROWS_OF_A_SECTION = 5, DISPLAYED_SECTIONS = 8, BRIEF_SECTIONS_OF_A_LOG = 4 };

/* The rows of one section and kind, which stand together in a ranked timing. */
struct operator_ranking {
    const struct operator_time *rows;
    size_t count;
};

struct operator_table {
    const struct timed_run *timed;
    struct table *table;
    /* These map a section and a name of the reference's to the index of that row. */
    struct map reference_cpu_rows;
    struct map reference_gpu_rows;
};

static double operator_ratio(const struct operator_table *operators, const struct operator_time *row)
{
    const struct timed_run *timed = operators->timed;
    const struct map *index = row->gpu ? &operators->reference_gpu_rows : &operators->reference_cpu_rows;
    uint32_t section = timed_run_reference_section(timed, row->section);
    uint32_t name = timed_run_reference_name(timed, row->name);
    uint32_t place = map_get(index, map_pair(section, name));
    if (place == MAP_NONE)
        return NAN;
    return unknown_ratio(row->self, timed->reference->operators.items[place].self);
}

static void add_operator(const struct operator_table *operators, const struct operator_time *row)
{
    struct table *table = operators->table;
    const struct timing *timing = operators->timed->timing;
    view_add_run_row(table, operators->timed->run, OPERATORS_COMPLETE);
    table_set_text(table, OPERATORS_SECTION, names_text(&timing->sections, row->section));
    table_set_text(table, OPERATORS_NAME, names_text(&timing->names, row->name));
    table_set_text(table, OPERATORS_KIND, row->gpu ? "gpu" : "cpu");
    table_set_integer(table, OPERATORS_COUNT, row->count);
    table_set_integer(table, OPERATORS_SELF, row->self);
    table_set_integer(table, OPERATORS_TOTAL, row->total);
    table_set_integer(table, OPERATORS_MEAN, time_view_mean(row->total, row->count));
    table_set_real(table, OPERATORS_SHARE, row->share);
    table_set_real(table, OPERATORS_RATIO, operator_ratio(operators, row));
}

static size_t count_single_rows(const struct timed_run *timed, struct operator_ranking ranking)
{
    const struct view *view = timed->view;
    if (ranking.rows[0].section != SECTION_ALL && !view->for_scripts && view->top == UNKNOWN)
        return ROWS_OF_A_SECTION;
    return time_view_top(view, timed->options, ranking.count);
}

static const char *subject_of(const struct timed_run *timed, const struct operator_time *row)
{
    if (!row->gpu)
        return "CPU time by operator";
    if (timed->options->kernels)
        return "GPU time by kernel";
    return "GPU time by operator";
}

/* A user who sees a step or a phase at the top wonders what work it did itself. */
static bool is_step_or_phase(const struct timing *timing, const struct operator_time *row)
{
    struct slice name = names_slice(&timing->names, row->name);
    return slice_is(name, "ProfilerStep*") || names_find(&timing->sections, name) != NAME_NONE;
}

static void introduce_operators(const struct timed_run *timed, const struct operator_time *leader,
                                struct biggest *biggest)
{
    struct document *document = timed->view->document;
    if (leader->section != SECTION_ALL) {
        document_heading(document, "%s in %s", subject_of(timed, leader),
                         names_text(&timed->timing->sections, leader->section));
        return;
    }
    document_heading(document, "%s", subject_of(timed, leader));
    biggest_write(biggest, document);
    if (!leader->gpu && is_step_or_phase(timed->timing, leader))
        document_sentence(
            document,
            "The self time of a step or a phase is Python, and waiting for the GPU or for other threads.");
}

static void add_operator_ranking(const struct operator_table *operators, struct operator_ranking ranking,
                                 bool displayed)
{
    const struct timed_run *timed = operators->timed;
    size_t first_row = operators->table->row_count;
    struct biggest biggest = {0};
    struct top_rows top = top_rows_begin(operators->table, count_single_rows(timed, ranking));
    for (size_t i = 0; i < ranking.count; i++) {
        const struct operator_time *row = &ranking.rows[i];
        const char *name = names_text(&timed->timing->names, row->name);
        if (!run_timing_keeps(&timed->options->filter, name, row->gpu))
            continue;
        biggest_add(&biggest, name, row->self, row->share);
        add_operator(operators, row);
        top_rows_add(&top);
    }
    top_rows_end(&top);

    if (displayed && operators->table->row_count > first_row) {
        const struct operator_time *leader = &ranking.rows[0];
        introduce_operators(timed, leader, &biggest);
        struct display *display = document_display(timed->view->document, operators->table, first_row);
        display_add(display, OPERATORS_NAME);
        display_add(display, OPERATORS_COUNT);
        display_add(display, OPERATORS_SELF);
        /* GPU work does not nest, so its total is its self time. */
        if (!leader->gpu)
            display_add(display, OPERATORS_TOTAL);
        display_add(display, OPERATORS_MEAN);
        display_add_with_bar(display, OPERATORS_SHARE);
    }
    biggest_free(&biggest);
}

static struct operator_ranking operator_ranking_at(const operator_time_list *list, size_t start)
{
    const struct operator_time *first = &list->items[start];
    size_t count = 1;
    while (start + count < list->count && first[count].section == first->section &&
           first[count].gpu == first->gpu)
        count++;
    return (struct operator_ranking){.rows = first, .count = count};
}

/* Counts the sections besides the whole run, whose rows come first. */
static size_t count_sections(const operator_time_list *list)
{
    size_t count = 0;
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i].section != list->items[i - 1].section)
            count++;
    return count;
}

static size_t count_displayed_sections(const struct timed_run *timed, size_t section_count)
{
    bool is_brief = time_view_is_brief(timed->view, timed->options);
    /* A lone section would only repeat the whole. */
    if (section_count == 1)
        return 0;
    /* A brief view hides sections, unless they are all that there is, as in a log. */
    if (is_brief && timed->timing->phases.count > 0)
        return 0;
    if (timed->view->top == 0)
        return section_count;
    if (is_brief)
        return MINIMUM(section_count, BRIEF_SECTIONS_OF_A_LOG);
    return MINIMUM(section_count, DISPLAYED_SECTIONS);
}

/* Adds those of the run's rows that the filter keeps. */
static void add_operators(const struct timed_run *timed, struct table *table)
{
    const operator_time_list *rows = &timed->timing->operators;
    bool displayed = timed_run_displays(timed, table);
    size_t section_count = count_sections(rows);
    size_t displayed_sections = count_displayed_sections(timed, section_count);

    size_t first_row = table->row_count;
    struct operator_table operators = {.timed = timed, .table = table};
    /* Each ratio needs the same row of the reference, so those are indexed first. */
    const operator_time_list *reference_rows = &timed->reference->operators;
    for (size_t i = 0; i < reference_rows->count; i++) {
        const struct operator_time *row = &reference_rows->items[i];
        struct map *index = row->gpu ? &operators.reference_gpu_rows : &operators.reference_cpu_rows;
        map_put(index, map_pair(row->section, row->name), (uint32_t)i);
    }

    size_t section_number = 0; /* 0 is the whole run */
    size_t start = 0;
    while (start < rows->count) {
        if (start > 0 && rows->items[start].section != rows->items[start - 1].section)
            section_number++;
        struct operator_ranking ranking = operator_ranking_at(rows, start);
        add_operator_ranking(&operators, ranking, displayed && section_number <= displayed_sections);
        start += ranking.count;
    }
    map_free(&operators.reference_cpu_rows);
    map_free(&operators.reference_gpu_rows);

    if (displayed && table->row_count > first_row && displayed_sections > 0 &&
        section_count > displayed_sections) {
        document_break(timed->view->document);
        document_sentence(timed->view->document, "and %s; --top 0 shows them",
                          units_amount((int64_t)(section_count - displayed_sections), "more section").text);
    }
}

/* The table `shapes`: each operator's first call at an input shape against its repeats, which shows the
 * cost of compiling and tuning */

enum {
    SHAPES_NAME = RUN_COLUMN_COUNT,
    SHAPES_COUNT,
    SHAPES_FIRST_CALLS,
    SHAPES_FIRST,
    SHAPES_REPEATS,
    SHAPES_STEADY,
    SHAPES_COMPLETE,
    SHAPES_FIRST_MEAN,
    SHAPES_STEADY_MEAN,
};

/* The times of nested operators overlap, so the rest has no sum of them. */
static const struct table_column shape_columns[] = {
    RUN_COLUMNS,
    [SHAPES_NAME] = {.key = "name", .heading = "operator", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [SHAPES_COUNT] = {.key = "shapes", .heading = "shapes", .type = COLUMN_COUNT, .rest = REST_SUM},
    [SHAPES_FIRST_CALLS] = {.key = "first_calls",
                            .heading = "first calls",
                            .type = COLUMN_COUNT,
                            .rest = REST_SUM},
    [SHAPES_FIRST] = {.key = "first_ns", .heading = "first", .type = COLUMN_TIME},
    [SHAPES_REPEATS] = {.key = "steady_calls", .heading = "repeats", .type = COLUMN_COUNT, .rest = REST_SUM},
    [SHAPES_STEADY] = {.key = "steady_ns", .heading = "steady", .type = COLUMN_TIME},
    [SHAPES_COMPLETE] = COMPLETE_COLUMN,
    [SHAPES_FIRST_MEAN] = {.heading = "mean", .type = COLUMN_TIME},
    [SHAPES_STEADY_MEAN] = {.heading = "mean", .type = COLUMN_TIME},
};

/* Adds those of the run's rows that the filter keeps. */
static void add_shapes(const struct timed_run *timed, struct table *table)
{
    const bool on_gpu = false; /* only the host's operators have input shapes */
    size_t first_row = table->row_count;
    struct top_rows top = top_rows_begin(table, view_top(timed->view, timed->timing->shapes.count));
    ARRAY_EACH (row, timed->timing->shapes) {
        const char *name = names_text(&timed->timing->names, row->name);
        if (!run_timing_keeps(&timed->options->filter, name, on_gpu))
            continue;
        view_add_run_row(table, timed->run, SHAPES_COMPLETE);
        table_set_text(table, SHAPES_NAME, name);
        table_set_integer(table, SHAPES_COUNT, row->shapes);
        table_set_integer(table, SHAPES_FIRST_CALLS, row->first_calls);
        table_set_integer(table, SHAPES_FIRST, row->first);
        table_set_integer(table, SHAPES_FIRST_MEAN, time_view_mean(row->first, row->first_calls));
        table_set_integer(table, SHAPES_REPEATS, row->steady_calls);
        table_set_integer(table, SHAPES_STEADY, row->steady);
        table_set_integer(table, SHAPES_STEADY_MEAN, time_view_mean(row->steady, row->steady_calls));
        top_rows_add(&top);
    }
    top_rows_end(&top);
    if (table->row_count == first_row || !timed_run_displays(timed, table))
        return;
    if (time_view_is_brief(timed->view, timed->options))
        return;

    document_heading(timed->view->document, "The first call at each input shape against its repeats");
    struct display *display = document_display(timed->view->document, table, first_row);
    display_add(display, SHAPES_NAME);
    display_add(display, SHAPES_COUNT);
    display_add(display, SHAPES_FIRST);
    display_add(display, SHAPES_FIRST_MEAN);
    display_add(display, SHAPES_REPEATS);
    display_add(display, SHAPES_STEADY);
    display_add(display, SHAPES_STEADY_MEAN);
}

/* All five */

struct time_tables time_tables_open(struct document *document)
{
    struct time_tables tables = {0};
    tables.operators =
        document_add_table(document, "operators", operator_columns, COUNT_OF(operator_columns));
    tables.totals = document_add_table(document, "totals", total_columns, COUNT_OF(total_columns));
    tables.phases = document_add_table(document, "phases", phase_columns, COUNT_OF(phase_columns));
    tables.categories =
        document_add_table(document, "categories", category_columns, COUNT_OF(category_columns));
    tables.shapes = document_add_table(document, "shapes", shape_columns, COUNT_OF(shape_columns));
    return tables;
}

void time_tables_add_run(const struct time_tables *tables, const struct timed_run *timed)
{
    add_totals(timed, tables->totals);
    add_phases(timed, tables->phases);
    add_categories(timed, tables->categories);
    add_operators(timed, tables->operators);
    add_shapes(timed, tables->shapes);
}
