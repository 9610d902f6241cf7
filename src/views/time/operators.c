#include "views/time/operators.h"

#include "base/map.h"
#include "base/units.h"
#include "base/unknown.h"
#include "report/top_rows.h"

#include <math.h>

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
static const struct table_column columns[] = {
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

/* What people get of the sections, unless --top says otherwise. */
enum { ROWS_OF_A_SECTION = 5, DISPLAYED_SECTIONS = 8, BRIEF_SECTIONS_OF_A_LOG = 4 };

/* The rows of one section and kind, which stand together in a ranked timing. */
struct operator_ranking {
    const struct operator_time *rows;
    size_t count;
};

struct lister {
    const struct timed_run *timed;
    struct table *table;
    /* From a section and a name of the reference's to the place of that row. */
    struct map reference_cpu_rows;
    struct map reference_gpu_rows;
};

struct table *operators_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "operators", columns, COUNT_OF(columns));
}

static void index_reference(struct lister *lister)
{
    const operator_time_list *rows = &lister->timed->reference->operators;
    for (size_t i = 0; i < rows->count; i++) {
        const struct operator_time *row = &rows->items[i];
        struct map *index = row->gpu ? &lister->reference_gpu_rows : &lister->reference_cpu_rows;
        map_put(index, map_pair(row->section, row->name), (uint32_t)i);
    }
}

static double ratio_to_reference(const struct lister *lister, const struct operator_time *row)
{
    const struct timed_run *timed = lister->timed;
    const struct map *index = row->gpu ? &lister->reference_gpu_rows : &lister->reference_cpu_rows;
    uint32_t section = timed_run_reference_section(timed, row->section);
    uint32_t name = timed_run_reference_name(timed, row->name);
    uint32_t place = map_get(index, map_pair(section, name));
    if (place == MAP_NONE)
        return NAN;
    return unknown_ratio(row->self, timed->reference->operators.items[place].self);
}

static void add_operator(const struct lister *lister, const struct operator_time *row)
{
    struct table *table = lister->table;
    const struct timing *timing = lister->timed->timing;
    view_add_run_row(table, lister->timed->run, OPERATORS_COMPLETE);
    table_set_text(table, OPERATORS_SECTION, names_text(&timing->sections, row->section));
    table_set_text(table, OPERATORS_NAME, names_text(&timing->names, row->name));
    table_set_text(table, OPERATORS_KIND, row->gpu ? "gpu" : "cpu");
    table_set_integer(table, OPERATORS_COUNT, row->count);
    table_set_integer(table, OPERATORS_SELF, row->self);
    table_set_integer(table, OPERATORS_TOTAL, row->total);
    table_set_integer(table, OPERATORS_MEAN, time_view_mean(row->total, row->count));
    table_set_real(table, OPERATORS_SHARE, row->share);
    table_set_real(table, OPERATORS_RATIO, ratio_to_reference(lister, row));
}

static size_t count_single_rows(const struct timed_run *timed, struct operator_ranking ranking)
{
    const struct view *view = timed->view;
    if (ranking.rows[0].section != SECTION_ALL && !view->for_scripts && view->top == UNKNOWN)
        return ROWS_OF_A_SECTION;
    return time_view_top(view, timed->options, ranking.count);
}

static void add_rows(const struct lister *lister, struct operator_ranking ranking, struct biggest *biggest)
{
    const struct timed_run *timed = lister->timed;
    struct top_rows top = top_rows_begin(lister->table, count_single_rows(timed, ranking));
    for (size_t i = 0; i < ranking.count; i++) {
        const struct operator_time *row = &ranking.rows[i];
        const char *name = names_text(&timed->timing->names, row->name);
        if (!run_timing_keeps(&timed->options->filter, name, row->gpu))
            continue;
        biggest_add(biggest, name, row->self, row->share);
        add_operator(lister, row);
        top_rows_take(&top);
    }
    top_rows_end(&top);
}

static const char *subject_of(const struct timed_run *timed, const struct operator_time *row)
{
    if (!row->gpu)
        return "CPU time by operator";
    if (timed->options->kernels)
        return "GPU time by kernel";
    return "GPU time by operator";
}

/* A user who sees one of those at the top wonders what work it did itself. */
static bool is_step_or_phase(const struct timing *timing, const struct operator_time *row)
{
    struct slice name = names_slice(&timing->names, row->name);
    return slice_is(name, "ProfilerStep*") || names_find(&timing->sections, name) != NAME_NONE;
}

static void introduce(const struct timed_run *timed, const struct operator_time *leader,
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

static void display_rows(const struct lister *lister, size_t first_row, const struct operator_time *leader)
{
    struct display *display = document_display(lister->timed->view->document, lister->table, first_row);
    display_add(display, OPERATORS_NAME);
    display_add(display, OPERATORS_COUNT);
    display_add(display, OPERATORS_SELF);
    /* GPU work does not nest, so its total is its self time. */
    if (!leader->gpu)
        display_add(display, OPERATORS_TOTAL);
    display_add(display, OPERATORS_MEAN);
    display_add_with_bar(display, OPERATORS_SHARE);
}

static void add_ranking(const struct lister *lister, struct operator_ranking ranking, bool displayed)
{
    size_t first_row = lister->table->row_count;
    struct biggest biggest = {0};
    add_rows(lister, ranking, &biggest);
    if (displayed && lister->table->row_count > first_row) {
        introduce(lister->timed, &ranking.rows[0], &biggest);
        display_rows(lister, first_row, &ranking.rows[0]);
    }
    biggest_free(&biggest);
}

static struct operator_ranking ranking_at(const operator_time_list *list, size_t start)
{
    const struct operator_time *first = &list->items[start];
    size_t count = 1;
    while (start + count < list->count && first[count].section == first->section &&
           first[count].gpu == first->gpu)
        count++;
    return (struct operator_ranking){.rows = first, .count = count};
}

/* Besides the whole run, whose rows come first. */
static size_t count_sections(const operator_time_list *list)
{
    size_t count = 0;
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i].section != list->items[i - 1].section)
            count++;
    return count;
}

/* Those of a log are all that it has. */
static bool hides_sections(const struct timed_run *timed)
{
    return time_view_is_brief(timed->view, timed->options) && timed->timing->phases.count > 0;
}

static size_t count_displayed_sections(const struct timed_run *timed, size_t section_count)
{
    /* A lone section would only repeat the whole. */
    if (section_count == 1 || hides_sections(timed))
        return 0;
    if (timed->view->top == 0)
        return section_count;
    if (time_view_is_brief(timed->view, timed->options))
        return MINIMUM(section_count, BRIEF_SECTIONS_OF_A_LOG);
    return MINIMUM(section_count, DISPLAYED_SECTIONS);
}

void operators_view_add(const struct timed_run *timed, struct table *table)
{
    const operator_time_list *rows = &timed->timing->operators;
    bool displayed = timed_run_displays(timed, table);
    size_t section_count = count_sections(rows);
    size_t displayed_sections = count_displayed_sections(timed, section_count);

    size_t first_row = table->row_count;
    struct lister lister = {.timed = timed, .table = table};
    index_reference(&lister);
    size_t section_number = 0; /* 0 is the whole run */
    size_t start = 0;
    while (start < rows->count) {
        if (start > 0 && rows->items[start].section != rows->items[start - 1].section)
            section_number++;
        struct operator_ranking ranking = ranking_at(rows, start);
        add_ranking(&lister, ranking, displayed && section_number <= displayed_sections);
        start += ranking.count;
    }
    map_free(&lister.reference_cpu_rows);
    map_free(&lister.reference_gpu_rows);

    if (displayed && table->row_count > first_row && displayed_sections > 0 &&
        section_count > displayed_sections) {
        document_break(timed->view->document);
        document_sentence(timed->view->document, "and %s; --top 0 shows them",
                          units_amount((int64_t)(section_count - displayed_sections), "more section").text);
    }
}
