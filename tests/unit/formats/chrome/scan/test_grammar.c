/* The worked example of grammar.h, row by row, and the masks under it. The primitives here are the plainest
 * that meet their contract; test_scan.c tries the real ones. */
#include "unit/suite.h"

#include "unit/json/sample.h"

#define SCAN_TARGET
#define SCAN_VECTOR_BYTES 16

struct block {
    const char *text;
};

#include "formats/chrome/scan/grammar.h"
#include "formats/chrome/scan/outline.h"

SCAN_INLINE struct block block_load(const char *text)
{
    return (struct block){.text = text};
}

SCAN_INLINE uint64_t block_between(struct block block, char first, char last)
{
    uint64_t mask = 0;
    for (int i = 0; i < BLOCK_BYTES; i++) {
        if (block.text[i] >= first && block.text[i] <= last)
            mask |= UINT64_C(1) << i;
    }
    return mask;
}

SCAN_INLINE uint64_t block_equal(struct block block, char byte)
{
    return block_between(block, byte, byte);
}

SCAN_INLINE uint64_t block_spaces(struct block block)
{
    return block_equal(block, ' ') | block_between(block, '\t', '\n') | block_equal(block, '\r');
}

SCAN_INLINE uint64_t prefix_xor(uint64_t mask)
{
    uint64_t result = 0;
    for (int i = 0; i < BLOCK_BYTES; i++)
        result ^= mask << i;
    return result;
}

static const char example[] = "{'ts': 10 , 'args':{'a':[1,'}']}}, {'x'";

/* Compares as many bits as are drawn. */
static void assert_mask_is(const char *drawing, uint64_t mask)
{
    char actual[BLOCK_BYTES + 1] = {0};
    for (size_t i = 0; drawing[i]; i++)
        actual[i] = (mask >> i & 1) ? '1' : '.';
    assert_string_equal(actual, drawing);
}

static struct checked_block check_first_block(const char *written)
{
    struct sample sample;
    struct grammar_carries carries = {0};
    sample_write(&sample, written);
    return grammar_check_block(sample.text.data, &carries);
}

static void a_skip_is_as_drawn(void **state)
{
    struct sample sample;
    sample_write(&sample, "a,   b  c,d");
    struct block block = block_load(sample.text.data);
    uint64_t carry = 0;
    struct skip skip = mask_skip(block_equal(block, ','), block_spaces(block), &carry);
    assert_mask_is("..111......", skip.passed);
    assert_mask_is(".....1....1", skip.reached);
}

static void the_tokens_of_the_example_are_as_drawn(void **state)
{
    struct tokens tokens = check_first_block(example).tokens;
    assert_mask_is(".1..1.......1....1..1.1....1.1......1.1", tokens.quotes);
    assert_mask_is(".111........11111...11.....11.......11.", prefix_xor(tokens.quotes));
    assert_mask_is(".1111.......111111..111....111......111", tokens.strings);
    assert_mask_is("......1..1.1......................1....", tokens.spaces);
    assert_mask_is(".......11................1.............", tokens.scalars);
}

static void the_nesting_of_the_example_is_as_drawn(void **state)
{
    struct nesting nesting = check_first_block(example).nesting;
    assert_mask_is("1111111111111111111............1...1111", nesting.braces.ones);
    assert_mask_is("...................111111111111........", nesting.braces.twos);
    assert_mask_is("........................111111.........", nesting.in_arrays);
    assert_mask_is("111111111111111111111111111111111......", nesting.in_event);
}

static void the_order_of_the_example_is_as_drawn(void **state)
{
    struct checked_block block = check_first_block(example);
    struct tokens tokens = block.tokens;
    assert_mask_is(".....1..1.1.......1....1..1...1111.....", block.order.after_value);
    assert_mask_is("11.....1....1......11...11.1.......11..", block.order.value_starts);
    assert_mask_is(".....1....1.......1....1..1......1.....", tokens.colons | tokens.commas);
    assert_mask_is(".......1....1......1....1..1.......1...", block.order.after_separator);
    assert_mask_is("..............................111......", tokens.close_braces | tokens.close_brackets);
    assert_mask_is(".1111......1111111..111...........1.111", block.order.in_keys);
    assert_mask_is(".....1............1....1...........1...", block.order.after_key);
    assert_mask_is(".....1............1....1...............", tokens.colons);
    assert_int_equal(block.declined, 0);
}

static void the_example_without_a_comma_is_declined_as_drawn(void **state)
{
    struct checked_block block = check_first_block("{'ts': 10   'args':{'a':[1,'}']}}, {'x'");
    assert_mask_is(".....1..1...1.....1....1..1...1111.....", block.order.after_value);
    assert_mask_is("11.....1....1......11...11.1.......11..", block.order.value_starts);
    assert_mask_is("............1..........................",
                   block.order.after_value & block.order.value_starts);
    assert_int_equal(mask_first(block.declined), 12);
}

static void the_outline_of_the_example_is_as_drawn(void **state)
{
    struct sample sample;
    struct outline outline = {0};
    sample_write(&sample, example);
    assert_int_equal(outline_event(sample.text.data, &outline), 33);
    assert_mask_is(".....1............1....................", outline.event_colons[0]);
    assert_mask_is(".......................1...............", outline.inner_colons[0]);
    assert_mask_is("11..111..1111....1111.111.11.11111111.1", outline.stops[0]);
}

static void each_rule_declines_its_sample_at_the_marked_byte(void **state)
{
    static const char *const samples[] = {
        "{'missing_digit': -^x}",
        "{'missing_digit': 1.^}",
        "{'inner_minus': 1^-2}",
        "{'bare_point': ^.5}",
        "{'second_point': 1.2^.3}",
        "{'letter_in_number': 0^x1f}",
        "{'letter_in_number': 1^e5}",
        "{'leading_zero': 0^07}",
        "{'unknown_word': ^N/A}",
        "{'unknown_word': ^nullx}",
        "{'missing_comma': [1 ^2]}",
        "{'stray_separator': [1,^,2]}",
        "{^:1}",
        "{'missing_value': 1,^}",
        "{'missing_value':^}",
        "{'missing_colon'^}",
        "{^1:2}",
        "{'stray_colon': 1^:2}",
        "{'stray_colon': ['a'^:1]}",
        "{'brace_in_array': [1^}",
        "{'brace_in_array': [^{}]}",
        "{'escape_in_key^\\u0073': 1}",
        "{'out_of_range': [[[^[]]]]}",
        "{'out_of_range': {'a': {'b': ^{}}}}",
        "{'out_of_range': 1^]}",
        "{'bad_strings': 'a^\\x'}",
        "{'bad_strings': 'a^\\u12x4'}",
        "{'bad_strings': 'a^\n'}",
        "{'bad_strings': 'é^\xa9'}",
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        uint64_t declined = check_first_block(samples[i]).declined;
        if (!declined || mask_first(declined) != strcspn(samples[i], "^"))
            fail_msg("%s is not declined there", samples[i]);
    }
}

UNIT_SUITE(scan_grammar)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_skip_is_as_drawn),
        cmocka_unit_test(the_tokens_of_the_example_are_as_drawn),
        cmocka_unit_test(the_nesting_of_the_example_is_as_drawn),
        cmocka_unit_test(the_order_of_the_example_is_as_drawn),
        cmocka_unit_test(the_example_without_a_comma_is_declined_as_drawn),
        cmocka_unit_test(the_outline_of_the_example_is_as_drawn),
        cmocka_unit_test(each_rule_declines_its_sample_at_the_marked_byte),
    };
    return cmocka_run_group_tests_name("scan_grammar", tests, NULL, NULL);
}
