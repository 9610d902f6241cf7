/* The list of segments, against a table with an owner for each address. */
#include "unit/suite.h"

#include "model/segments.h"

/* An ordinary segment's addresses are marked with its start, counted from FIRST_ORDINARY. */
enum { ADDRESSES = 40, UNRESERVED = 0, MAPPED = 1, FIRST_ORDINARY = 2 };

static bool are_all(const uint64_t *table, struct segment range, uint64_t mark)
{
    for (uint64_t address = range.start; address < range.end; address++)
        if (table[address] != mark)
            return false;
    return true;
}

static void mark_all(uint64_t *table, struct segment range, uint64_t mark)
{
    for (uint64_t address = range.start; address < range.end; address++)
        table[address] = mark;
}

static struct segment run_around(const uint64_t *table, uint64_t address)
{
    struct segment run = {.start = address, .end = address, .is_expandable = table[address] == MAPPED};
    while (run.start > 0 && table[run.start - 1] == table[address])
        run.start--;
    while (run.end < ADDRESSES && table[run.end] == table[address])
        run.end++;
    return run;
}

static void assert_same(const struct segments *segments, const uint64_t *table)
{
    size_t count = 0;
    for (uint64_t address = 0; address < ADDRESSES; address++) {
        const struct segment *found = segments_find(segments, address);
        assert_int_equal(found != NULL, table[address] != UNRESERVED);
        if (!found)
            continue;
        struct segment run = run_around(table, address);
        assert_int_equal(found->start, run.start);
        assert_int_equal(found->end, run.end);
        assert_int_equal(found->is_expandable, run.is_expandable);
        if (run.start == address)
            count++;
    }
    assert_int_equal(segments->count, count);
}

static void add_to_both(struct segments *segments, uint64_t *table, struct segment range)
{
    bool fits = are_all(table, range, UNRESERVED);
    assert_int_equal(segments_add(segments, range), fits);
    if (fits)
        mark_all(table, range, range.is_expandable ? MAPPED : FIRST_ORDINARY + range.start);
}

static void remove_from_both(struct segments *segments, uint64_t *table, struct segment range)
{
    bool is_whole =
        table[range.start] == FIRST_ORDINARY + range.start && run_around(table, range.start).end == range.end;
    bool fits = is_whole || are_all(table, range, MAPPED);
    assert_int_equal(segments_remove(segments, range), fits);
    if (fits)
        mark_all(table, range, UNRESERVED);
}

static void only_expandable_segments_join_and_split_and_none_overlap(void **state)
{
    enum { LONGEST = 5 };
    uint64_t table[ADDRESSES] = {0};
    struct segments segments = {0};
    uint64_t seed = 3;
    for (int turn = 0; turn < 10000; turn++) {
        struct segment range = {.start = random_below(&seed, ADDRESSES - LONGEST + 1)};
        range.end = range.start + 1 + random_below(&seed, LONGEST);
        range.is_expandable = random_below(&seed, 4) > 0;
        if (random_below(&seed, 3) == 0)
            add_to_both(&segments, table, range);
        else
            remove_from_both(&segments, table, range);
        assert_same(&segments, table);
    }
    segments_free(&segments);
}

UNIT_SUITE(segments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_expandable_segments_join_and_split_and_none_overlap),
    };
    return cmocka_run_group_tests_name("segments", tests, NULL, NULL);
}
