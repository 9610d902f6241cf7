#include "time/timing.h"

#include "base/order.h"

#include <stdlib.h>
#include <string.h>

#define WHOLE_RUN_NAME "all"
#define DEFAULT_CATEGORY "Other"

/* This bit is set in the section's half of a key of `operator_rows`, to keep the GPU's rows apart from the
 * CPU's. */
#define GPU_KEY_BIT (UINT32_C(1) << 31)

static double share_of(int64_t part, double whole)
{
    if (whole <= 0)
        return 0;
    return (double)part / whole;
}

/* Filling */

void timing_open(struct timing *timing)
{
    *timing = (struct timing){0};
    names_add(&timing->sections, slice_of(WHOLE_RUN_NAME));
}

uint32_t timing_section(struct timing *timing, const char *name)
{
    /* A user's phase of that name must not be taken for the whole run. */
    if (strcmp(name, WHOLE_RUN_NAME) == 0)
        name = WHOLE_RUN_NAME " (phase)";
    return names_add(&timing->sections, slice_of(name));
}

/* The place of the row with the section, name and processor of `empty`, which is added if there is none. */
static uint32_t find_operator_row(struct timing *timing, struct operator_time empty)
{
    uint32_t group = empty.section;
    if (empty.gpu)
        group |= GPU_KEY_BIT;
    uint64_t key = map_pair(group, empty.name);

    uint32_t place = map_get(&timing->operator_rows, key);
    if (place == MAP_NONE) {
        place = (uint32_t)timing->operators.count;
        map_put(&timing->operator_rows, key, place);
        *ARRAY_PUSH(timing->operators) = empty;
    }
    return place;
}

uint32_t timing_cpu_row(struct timing *timing, uint32_t section, uint32_t name)
{
    return find_operator_row(timing, (struct operator_time){.section = section, .name = name, .gpu = false});
}

uint32_t timing_gpu_row(struct timing *timing, uint32_t section, uint32_t name)
{
    return find_operator_row(timing, (struct operator_time){.section = section, .name = name, .gpu = true});
}

void timing_close_phases(struct timing *timing, size_t first, const struct total_time *whole)
{
    int64_t rest = whole->wall;
    for (size_t i = first; i < timing->phases.count; i++)
        rest -= timing->phases.items[i].total;

    if (rest != 0) {
        uint32_t name = names_add(&timing->names, slice_of(PHASE_UNACCOUNTED));
        *ARRAY_PUSH(timing->phases) = (struct phase_time){
            .state = whole->state,
            .record = whole->record,
            .name = name,
            .count = UNKNOWN,
            .total = rest,
        };
    }

    for (size_t i = first; i < timing->phases.count; i++) {
        struct phase_time *phase = &timing->phases.items[i];
        phase->share = share_of(phase->total, (double)whole->wall);
    }
}

/* Operators */

static void sum_operators_of_sections(struct timing *timing)
{
    /* The loop adds rows, which may move the others, so it works on copies and leaves the new ones out. */
    size_t count = timing->operators.count;
    for (size_t i = 0; i < count; i++) {
        struct operator_time part = timing->operators.items[i];
        if (part.section == SECTION_ALL)
            continue;
        struct operator_time empty = {.section = SECTION_ALL, .name = part.name, .gpu = part.gpu};
        uint32_t place = find_operator_row(timing, empty);
        struct operator_time *sum = &timing->operators.items[place];
        sum->count += part.count;
        sum->self += part.self;
        sum->total += part.total;
    }
}

struct self_sums {
    double cpu;
    double gpu;
};

static double *self_sum_of(struct self_sums *by_section, const struct operator_time *row)
{
    struct self_sums *sums = &by_section[row->section];
    return row->gpu ? &sums->gpu : &sums->cpu;
}

static void give_operators_shares(struct timing *timing)
{
    struct self_sums *by_section = alloc_zeroed(names_count(&timing->sections), sizeof *by_section);
    ARRAY_EACH (row, timing->operators)
        *self_sum_of(by_section, row) += (double)row->self;
    ARRAY_EACH (row, timing->operators)
        row->share = share_of(row->self, *self_sum_of(by_section, row));
    free(by_section);
}

/* Rows without calls come from calls outside the window, and from launches that led to no work. */
static void drop_uncalled_operators(operator_time_list *operators)
{
    size_t kept = 0;
    ARRAY_EACH (row, *operators) {
        if (row->count == 0)
            continue;
        operators->items[kept] = *row;
        kept++;
    }
    operators->count = kept;
}

/* Categories */

static void give_phases_categories(struct timing *timing, const rule_list *rules)
{
    ARRAY_EACH (phase, timing->phases) {
        const char *name = names_text(&timing->names, phase->name);
        /* Not even the pattern * may hide that some time is not accounted for. */
        const char *category = PHASE_UNACCOUNTED;
        if (strcmp(name, PHASE_UNACCOUNTED) != 0) {
            size_t rule = rules_match(rules, name);
            category = rule == RULE_NONE ? DEFAULT_CATEGORY : rules->items[rule].label;
        }
        phase->category = names_add(&timing->names, slice_of(category));
    }
}

/* Adds a row for each category that the phases of this state have, over all records. */
static void sum_categories(struct timing *timing, enum timing_state state)
{
    phase_time_list *categories = &timing->categories;
    size_t first = categories->count;
    struct map places = {0};
    double wall = 0;

    ARRAY_EACH (phase, timing->phases) {
        if (phase->state != state)
            continue;
        uint32_t place = map_get(&places, phase->category);
        if (place == MAP_NONE) {
            place = (uint32_t)categories->count;
            map_put(&places, phase->category, place);
            *ARRAY_PUSH(*categories) = (struct phase_time){
                .state = state,
                .record = UNKNOWN,
                .name = phase->category,
                .category = phase->category,
                .count = UNKNOWN,
            };
        }
        categories->items[place].total += phase->total;
        wall += (double)phase->total;
    }
    map_free(&places);

    for (size_t i = first; i < categories->count; i++)
        categories->items[i].share = share_of(categories->items[i].total, wall);
}

/* Orders. Each ends with a name's or a section's number, so that of equal rows the one seen first leads. */

static int compare_states(enum timing_state first, enum timing_state second)
{
    static const int places[] = {[STATE_COLD] = 1, [STATE_WARM] = 2, [STATE_NONE] = 3};
    return ORDER(places[first], places[second]);
}

static int longest_first(int64_t first, int64_t second)
{
    return ORDER(second, first);
}

static int compare_operators(const void *a, const void *b)
{
    const struct operator_time *first = a;
    const struct operator_time *second = b;
    if (first->section != second->section)
        return ORDER(first->section, second->section);
    if (first->gpu != second->gpu)
        return first->gpu ? 1 : -1;
    if (first->self != second->self)
        return longest_first(first->self, second->self);
    return ORDER(first->name, second->name);
}

static int compare_phases(const void *a, const void *b)
{
    const struct phase_time *first = a;
    const struct phase_time *second = b;
    if (first->state != second->state)
        return compare_states(first->state, second->state);
    if (first->record != second->record)
        return ORDER(first->record, second->record);
    if (first->total != second->total)
        return longest_first(first->total, second->total);
    return ORDER(first->name, second->name);
}

static int compare_totals(const void *a, const void *b)
{
    const struct total_time *first = a;
    const struct total_time *second = b;
    if (first->section == SECTION_ALL && second->section != SECTION_ALL)
        return -1;
    if (first->section != SECTION_ALL && second->section == SECTION_ALL)
        return 1;
    if (first->state != second->state)
        return compare_states(first->state, second->state);
    if (first->record != second->record)
        return ORDER(first->record, second->record);
    if (timing_leading(first) != timing_leading(second))
        return longest_first(timing_leading(first), timing_leading(second));
    return ORDER(first->section, second->section);
}

static int compare_shapes(const void *a, const void *b)
{
    const struct shape_time *first = a;
    const struct shape_time *second = b;
    int64_t first_time = first->first + first->steady;
    int64_t second_time = second->first + second->steady;
    if (first_time != second_time)
        return longest_first(first_time, second_time);
    return ORDER(first->name, second->name);
}

void timing_rank(struct timing *timing, const rule_list *rules)
{
    sum_operators_of_sections(timing);
    map_free(&timing->operator_rows);
    give_operators_shares(timing);
    drop_uncalled_operators(&timing->operators);

    give_phases_categories(timing, rules);
    sum_categories(timing, STATE_COLD);
    sum_categories(timing, STATE_WARM);

    ARRAY_SORT(timing->operators, compare_operators);
    ARRAY_SORT(timing->totals, compare_totals);
    ARRAY_SORT(timing->phases, compare_phases);
    ARRAY_SORT(timing->categories, compare_phases);
    ARRAY_SORT(timing->shapes, compare_shapes);
}

int64_t timing_leading(const struct total_time *total)
{
    if (total->wall == UNKNOWN)
        return total->gpu_busy;
    return total->wall;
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
