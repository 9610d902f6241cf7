#include "blocks/common_stack.h"
#include "unit/suite.h"

/* Each letter is a frame. */
static void add(struct common_stack *common, const char *letters, int64_t bytes)
{
    name_stack stack = {0};
    for (const char *letter = letters; *letter; letter++)
        *ARRAY_PUSH(stack) = (uint32_t)*letter;
    common_stack_add(common, &stack, bytes);
    free(stack.items);
}

static void assert_shared(const struct common_stack *common, const char *letters, int64_t bytes)
{
    name_stack stack = {0};
    assert_int_equal(common_stack_find(common, &stack), bytes);
    assert_int_equal(stack.count, strlen(letters));
    for (size_t i = 0; i < stack.count; i++)
        assert_int_equal(stack.items[i], letters[i]);
    free(stack.items);
}

static void the_stack_goes_as_deep_as_more_than_half_of_the_bytes_do(void **state)
{
    struct common_stack common = {0};
    add(&common, "abc", 10);
    assert_shared(&common, "abc", 10);
    add(&common, "abd", 10);
    assert_shared(&common, "ab", 20);
    add(&common, "abde", 1);
    assert_shared(&common, "abd", 11);
    add(&common, "x", 22);
    assert_shared(&common, "x", 22);
    common_stack_free(&common);
}

static void a_frame_under_two_callers_is_not_shared(void **state)
{
    struct common_stack common = {0};
    add(&common, "ac", 10);
    add(&common, "bc", 10);
    assert_shared(&common, "", 0);
    common_stack_free(&common);
}

static void bytes_without_frames_count_against_every_stack(void **state)
{
    struct common_stack common = {0};
    assert_shared(&common, "", 0);
    add(&common, "aa", 10);
    add(&common, "", 9);
    assert_shared(&common, "aa", 10);
    add(&common, "", 1);
    assert_shared(&common, "", 0);
    common_stack_free(&common);
}

UNIT_SUITE(common_stack)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stack_goes_as_deep_as_more_than_half_of_the_bytes_do),
        cmocka_unit_test(a_frame_under_two_callers_is_not_shared),
        cmocka_unit_test(bytes_without_frames_count_against_every_stack),
    };
    return cmocka_run_group_tests_name("common_stack", tests, NULL, NULL);
}
