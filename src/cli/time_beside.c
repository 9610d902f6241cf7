/* The times of several runs side by side, for text and Markdown. */
#include "cli/time.h"

#include "base/units.h"

struct beside_row {
    uint32_t name;
    int64_t largest, times[MANY_RUNS];
};

/* Rows by name, filled run by run. */
struct beside {
    struct names names;
    ARRAY(struct beside_row) rows;
};

static void put(struct beside *beside, size_t run, const char *name, const char *qualifier, int64_t time)
{
    if (time == UNKNOWN)
        return;
    char *label = alloc_printf("%s%s%s", name, qualifier ? ", " : "", qualifier ? qualifier : "");
    uint32_t number = names_add(&beside->names, slice_of(label));
    free(label);
    if (number == beside->rows.count) {
        struct beside_row *fresh = ARRAY_PUSH(beside->rows);
        *fresh = (struct beside_row){.name = number};
        for (size_t i = 0; i < MANY_RUNS; i++)
            fresh->times[i] = UNKNOWN;
    }
    struct beside_row *row = &beside->rows.items[number];
    row->times[run] = time;
    row->largest = MAXIMUM(row->largest, time);
}

static int compare_rows(const void *a, const void *b)
{
    const struct beside_row *first = a, *second = b;
    return first->largest != second->largest ? ORDER(second->largest, first->largest)
                                             : ORDER(first->name, second->name);
}

static void add_row(struct table *table, const char *name, const int64_t *times, size_t runs)
{
    union cell cells[2 * MANY_RUNS] = {TEXT(name), INTEGER(times[0])};
    for (size_t run = 1; run < runs; run++) {
        cells[2 * run] = INTEGER(times[run]);
        cells[2 * run + 1] = REAL(unknown_ratio(times[run], times[0]));
    }
    table_add(table, cells, 2 * runs);
}

static void show(struct session *session, const struct group *group, const char *title, struct beside *beside,
                 bool ranked)
{
    size_t runs = group->runs.count,
           top = ranked ? session_top(session, beside->rows.count) : beside->rows.count;
    struct table_column columns[2 * MANY_RUNS] = {{"", title, COLUMN_TEXT},
                                                  {"", group->runs.items[0]->label, COLUMN_TIME}};
    for (size_t run = 1; run < runs; run++) {
        columns[2 * run] = (struct table_column){"", group->runs.items[run]->label, COLUMN_TIME};
        columns[2 * run + 1] = (struct table_column){"", "ratio", COLUMN_RATIO};
    }
    struct table table = {.columns = columns, .column_count = 2 * runs};
    int64_t rest[MANY_RUNS] = {0};
    if (ranked)
        ARRAY_SORT(beside->rows, compare_rows);
    for (size_t i = 0; i < beside->rows.count; i++) {
        const struct beside_row *row = &beside->rows.items[i];
        if (i < top)
            add_row(&table, names_text(&beside->names, row->name), row->times, runs);
        for (size_t run = 0; i >= top && run < runs; run++)
            rest[run] += row->times[run] == UNKNOWN ? 0 : row->times[run];
    }
    if (top < beside->rows.count)
        add_row(&table, units_others(beside->rows.count - top).text, rest, runs);
    page_table(&session->page, &table, 0, NULL);
    table_free(&table);
}

enum { TOTALS, SECTIONS, PHASES, CATEGORIES, CPU_OPERATORS, GPU_OPERATORS, PART_COUNT };

static void gather(const struct args *args, const struct timing *timing, size_t run, struct beside *parts)
{
    ARRAY_EACH (total, timing->totals) {
        const char *state = time_state_name(total->state);
        if (total->section != SECTION_ALL) {
            put(&parts[SECTIONS], run, names_text(&timing->sections, total->section), state, total->gpu_busy);
            continue;
        }
        put(&parts[TOTALS], run, "wall", state, total->wall);
        put(&parts[TOTALS], run, "CPU", state, total->cpu);
        put(&parts[TOTALS], run, "GPU busy", state, total->gpu_busy);
    }
    ARRAY_EACH (phase, timing->phases)
        put(&parts[PHASES], run, names_text(&timing->names, phase->name), time_state_name(phase->state),
            phase->total);
    ARRAY_EACH (category, timing->categories)
        if (args->time.rules || args->output.table)
            put(&parts[CATEGORIES], run, names_text(&timing->names, category->name),
                time_state_name(category->state), category->total);
    ARRAY_EACH (row, timing->operators)
        if (row->section == SECTION_ALL && time_keeps(args, timing, row))
            put(&parts[row->gpu ? GPU_OPERATORS : CPU_OPERATORS], run, names_text(&timing->names, row->name),
                NULL, row->self);
}

void time_present_side_by_side(struct session *session, const struct group *group)
{
    static const char *const titles[PART_COUNT][2] = {
        {"totals", "total"},        {"totals", "GPU busy by section"}, {"phases", "phase"},
        {"categories", "category"}, {"operators", "CPU self time"},    {"operators", "GPU time"},
    };
    struct beside parts[PART_COUNT] = {0};
    char *caveat = group_caveat(group);
    for (size_t run = 0; run < group->runs.count; run++)
        gather(session->args, group->runs.items[run]->result, run, parts);
    page_heading(&session->page, "%s, against %s", group->experiment->name, group->runs.items[0]->label);
    if (caveat)
        page_line(&session->page, "%s", caveat);
    free(caveat);
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (time_shows(session, titles[i][0]))
            show(session, group, titles[i][1], &parts[i], i != TOTALS);
        names_free(&parts[i].names);
        free(parts[i].rows.items);
    }
}
