#include "unit/suite.h"

#include "store/record.h"

static void every_kind_but_the_two_of_memory_is_a_span(void **state)
{
    static const uint8_t spans[] = {RECORD_OPERATOR, RECORD_ANNOTATION, RECORD_FRAME,  RECORD_LAUNCH,
                                    RECORD_GPU,      RECORD_OTHER,      RECORD_IGNORED};
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        assert_true(record_is_span(&(struct record){.kind = spans[i]}));
    assert_false(record_is_span(&(struct record){.kind = RECORD_MEMORY}));
    assert_false(record_is_span(&(struct record){.kind = RECORD_FAILURE}));
}

static void at_one_time_a_span_comes_before_what_lies_inside_it(void **state)
{
    static const struct record rising[] = {
        {.time = 4, .kind = RECORD_MEMORY},
        {.time = 5, .kind = RECORD_FRAME, .span = {.end = 9, .depth = 7}},
        {.time = 5, .kind = RECORD_OPERATOR, .span = {.end = 8, .depth = 1}},
        {.time = 5, .kind = RECORD_OPERATOR, .span = {.end = 8, .depth = 2}},
        {.time = 5, .kind = RECORD_MEMORY, .memory.bytes = 100},
        {.time = 6, .kind = RECORD_OPERATOR, .span = {.end = 99}},
    };
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++)
            assert_int_equal(record_before(&rising[i], &rising[j]), i < j);
}

static void sorting_keeps_ties_in_their_order(void **state)
{
    enum { TIMES = 6, MOST_RECORDS = 70 };
    record_list list = {0};
    record_list spare = {0};
    uint64_t seed = 8;
    for (uint32_t count = 0; count <= MOST_RECORDS; count++) {
        int64_t times[MOST_RECORDS];
        list.count = 0;
        for (uint32_t place = 0; place < count; place++) {
            times[place] = random_below(&seed, TIMES);
            *ARRAY_PUSH(list) = (struct record){.time = times[place], .memory.bytes = place};
        }
        record_sort(&list, &spare);
        assert_int_equal(list.count, count);

        size_t next = 0;
        for (int64_t time = 0; time < TIMES; time++) {
            for (uint32_t place = 0; place < count; place++) {
                if (times[place] != time)
                    continue;
                assert_int_equal(list.items[next].memory.bytes, place);
                next++;
            }
        }
    }
    free(list.items);
    free(spare.items);
}

UNIT_SUITE(record)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_but_the_two_of_memory_is_a_span),
        cmocka_unit_test(at_one_time_a_span_comes_before_what_lies_inside_it),
        cmocka_unit_test(sorting_keeps_ties_in_their_order),
    };
    return cmocka_run_group_tests_name("record", tests, NULL, NULL);
}
