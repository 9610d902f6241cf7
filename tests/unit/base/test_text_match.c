#include "unit/suite.h"

#include "base/text_match.h"

static int sign_of(int number)
{
    return ORDER(number, 0);
}

static void numbers_in_names_sort_by_value(void **state)
{
    static const char *const rising[] = {
        "",        "000",
        "00",      "01",
        "010",     "09",
        "0",       "0a",
        "1",       "1a",
        "9",       "10",
        "Rank",    "rank",
        "rank-1",  "rank2",
        "rank2.9", "rank2.10",
        "rank10",  "rank12",
        "rank100", "rank99999999999999999999",
        "ranks",   "é",
    };
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++)
            assert_int_equal(sign_of(text_compare_natural(rising[i], rising[j])), ORDER(i, j));
}

#ifdef __GLIBC__
/* Few kinds of bytes, so that names often share a start. */
static void append_random_bytes(char *name, uint64_t *seed)
{
    static const char bytes[] = {'0', '0', '0', '1', '2', '9', 'a', '.', '\xc3'};
    size_t length = strlen(name);
    size_t end = length + random_below(seed, 5);
    for (size_t i = length; i < end; i++)
        name[i] = bytes[random_below(seed, COUNT_OF(bytes))];
    name[end] = '\0';
}
#endif

static void the_natural_order_is_that_of_glibc(void **state)
{
#ifdef __GLIBC__
    uint64_t seed = 4;
    for (int round = 0; round < 100000; round++) {
        char first[16] = "";
        char second[16];
        append_random_bytes(first, &seed);
        memcpy(second, first, sizeof second);
        append_random_bytes(first, &seed);
        append_random_bytes(second, &seed);
        assert_int_equal(sign_of(text_compare_natural(first, second)), sign_of(strverscmp(first, second)));
    }
#else
    skip();
#endif
}

static void a_suffix_matches_in_capitals_too(void **state)
{
    assert_true(text_ends("trace.JSON", ".json"));
    assert_false(text_ends("trace.json.gz", ".json"));
    assert_false(text_ends("json", ".json"));
}

static void a_name_matches_a_pattern_or_itself(void **state)
{
    assert_true(text_matches("aten::*mm", "aten::addmm"));
    assert_true(text_matches("[memory]", "[memory]"));
    assert_false(text_matches("aten::mm", "aten::mm_out"));
}

static void distance_counts_a_swap_as_one_edit(void **state)
{
    assert_int_equal(text_distance("plot", "plot"), 0);
    assert_int_equal(text_distance("sumary", "summary"), 1);
    assert_int_equal(text_distance("topp", "top"), 1);
    assert_int_equal(text_distance("polt", "plot"), 1);
    assert_int_equal(text_distance("kitten", "sitting"), 3);
    assert_int_equal(text_distance("", "time"), 4);
}

static void trimming_takes_white_space_from_the_ends_only(void **state)
{
    assert_true(slice_is(text_trim(slice_of(" \ta b\r\n")), "a b"));
    assert_int_equal(text_trim(slice_of(" \n")).length, 0);
}

UNIT_SUITE(text_match)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_in_names_sort_by_value),
        cmocka_unit_test(the_natural_order_is_that_of_glibc),
        cmocka_unit_test(a_suffix_matches_in_capitals_too),
        cmocka_unit_test(a_name_matches_a_pattern_or_itself),
        cmocka_unit_test(distance_counts_a_swap_as_one_edit),
        cmocka_unit_test(trimming_takes_white_space_from_the_ends_only),
    };
    return cmocka_run_group_tests_name("text_match", tests, NULL, NULL);
}
