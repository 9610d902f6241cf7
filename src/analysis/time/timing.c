#include "analysis/time/timing.h"

void timing_open(struct timing *timing)
{
    *timing = (struct timing){0};
    names_add(&timing->sections, slice_of("all"));
}

uint32_t timing_section(struct timing *timing, const char *name)
{
    return names_add(&timing->sections, slice_of(strcmp(name, "all") == 0 ? "all (phase)" : name));
}

uint32_t timing_operator(struct timing *timing, uint32_t section, uint32_t name, bool gpu)
{
    uint64_t key = map_pair(section << 1 | gpu, name);
    uint32_t row = map_get(&timing->operator_rows, key);
    if (row == MAP_NONE) {
        row = (uint32_t)timing->operators.count;
        map_put(&timing->operator_rows, key, row);
        *ARRAY_PUSH(timing->operators) = (struct operator_time){.section = section, .name = name, .gpu = gpu};
    }
    return row;
}

static double share_of(int64_t part, double whole)
{
    return whole > 0 ? (double)part / whole : 0;
}

void timing_close_phases(struct timing *timing, size_t first, enum timing_state state, int64_t record,
                         int64_t wall)
{
    int64_t rest = wall;
    for (size_t i = first; i < timing->phases.count; i++)
        rest -= timing->phases.items[i].total;
    if (rest)
        *ARRAY_PUSH(timing->phases) =
            (struct phase_time){state, record, names_add(&timing->names, slice_of(PHASE_UNACCOUNTED)),
                                .count = UNKNOWN, .total = rest};
    for (size_t i = first; i < timing->phases.count; i++)
        timing->phases.items[i].share = share_of(timing->phases.items[i].total, (double)wall);
}

static int compare_operators(const void *a, const void *b)
{
    const struct operator_time *first = a, *second = b;
    if (first->section != second->section)
        return ORDER(first->section, second->section);
    if (first->gpu != second->gpu)
        return ORDER(first->gpu, second->gpu);
    return first->self != second->self ? ORDER(second->self, first->self) : ORDER(first->name, second->name);
}

static void rank_operators(struct timing *timing)
{
    for (size_t i = 0, count = timing->operators.count; i < count; i++) {
        struct operator_time row = timing->operators.items[i];
        if (row.section == SECTION_ALL)
            continue;
        uint32_t place = timing_operator(timing, SECTION_ALL, row.name, row.gpu);
        struct operator_time *all = &timing->operators.items[place];
        all->count += row.count;
        all->self += row.self;
        all->total += row.total;
    }
    map_free(&timing->operator_rows);
    double(*sums)[2] = alloc_zeroed(names_count(&timing->sections), sizeof *sums);
    size_t kept = 0;
    ARRAY_EACH (row, timing->operators) {
        sums[row->section][row->gpu] += (double)row->self;
        if (row->count)
            timing->operators.items[kept++] = *row;
    }
    timing->operators.count = kept;
    ARRAY_EACH (row, timing->operators)
        row->share = share_of(row->self, sums[row->section][row->gpu]);
    free(sums);
    ARRAY_SORT(timing->operators, compare_operators);
}

static int compare_phases(const void *a, const void *b)
{
    const struct phase_time *first = a, *second = b;
    if (first->state != second->state)
        return ORDER(first->state, second->state);
    if (first->record != second->record)
        return ORDER(first->record, second->record);
    return first->total != second->total ? ORDER(second->total, first->total)
                                         : ORDER(first->name, second->name);
}

static void rank_phases(struct timing *timing, const rule_list *rules)
{
    double walls[STATE_NONE] = {0};
    struct map rows = {0};
    ARRAY_EACH (phase, timing->phases) {
        const char *name = names_text(&timing->names, phase->name);
        size_t rule = rules_match(rules, name);
        const char *label = strcmp(name, PHASE_UNACCOUNTED) == 0 ? PHASE_UNACCOUNTED
                            : rule < rules->count                ? rules->items[rule].label
                                                                 : "Other";
        phase->category = names_add(&timing->names, slice_of(label));
        uint64_t key = map_pair(phase->state, phase->category);
        if (map_get(&rows, key) == MAP_NONE) {
            map_put(&rows, key, (uint32_t)timing->categories.count);
            *ARRAY_PUSH(timing->categories) =
                (struct phase_time){phase->state, UNKNOWN, phase->category, phase->category, UNKNOWN, 0, 0};
        }
        timing->categories.items[map_get(&rows, key)].total += phase->total;
        walls[phase->state] += (double)phase->total;
    }
    map_free(&rows);
    ARRAY_EACH (category, timing->categories)
        category->share = share_of(category->total, walls[category->state]);
    ARRAY_SORT(timing->phases, compare_phases);
    ARRAY_SORT(timing->categories, compare_phases);
}

static int compare_shapes(const void *a, const void *b)
{
    const struct shape_time *first = a, *second = b;
    int order = ORDER(second->first + second->steady, first->first + first->steady);
    return order ? order : ORDER(first->name, second->name);
}

int64_t timing_leading(const struct total_time *total)
{
    return total->wall == UNKNOWN ? total->gpu_busy : total->wall;
}

static int compare_totals(const void *a, const void *b)
{
    const struct total_time *first = a, *second = b;
    if ((first->section == SECTION_ALL) != (second->section == SECTION_ALL))
        return first->section == SECTION_ALL ? -1 : 1;
    if (first->state != second->state)
        return ORDER(first->state, second->state);
    if (first->record != second->record)
        return ORDER(first->record, second->record);
    int order = ORDER(timing_leading(second), timing_leading(first));
    return order ? order : ORDER(first->section, second->section);
}

void timing_rank(struct timing *timing, const rule_list *rules)
{
    rank_operators(timing);
    rank_phases(timing, rules);
    ARRAY_SORT(timing->totals, compare_totals);
    ARRAY_SORT(timing->shapes, compare_shapes);
}

void timing_free(struct timing *timing)
{
    names_free(&timing->sections);
    names_free(&timing->names);
    map_free(&timing->operator_rows);
    free(timing->operators.items);
    free(timing->totals.items);
    free(timing->phases.items);
    free(timing->categories.items);
    free(timing->shapes.items);
}
