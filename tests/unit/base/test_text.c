#include "unit/suite.h"

#include "base/text.h"

#define BAD "\xef\xbf\xbd"

/* Frees the buffer. */
static void assert_gave(struct buffer *out, const char *expected)
{
    assert_string_equal(buffer_text(out), expected);
    buffer_free(out);
}

static void assert_repairs(const char *text, const char *expected)
{
    struct buffer out = {0};
    text_repair(&out, slice_of(text));
    assert_gave(&out, expected);
}

static void assert_shortens(const char *text, size_t width, const char *expected)
{
    struct buffer out = {0};
    text_shorten(&out, text, width);
    assert_gave(&out, expected);
}

static void assert_file_name(const char *text, const char *expected)
{
    struct buffer out = {0};
    text_file_name(&out, text);
    assert_gave(&out, expected);
}

static void assert_decodes(struct slice text, size_t length, uint32_t expected)
{
    uint32_t character;
    assert_int_equal(text_decode(text, &character), length);
    assert_int_equal(character, expected);
}

static void characters_of_each_length_are_decoded(void **state)
{
    assert_decodes((struct slice){.data = "\0", .length = 1}, 1, 0);
    assert_decodes(slice_of("ab"), 1, 'a');
    assert_decodes(slice_of("\xc3\xa9z"), 2, 0xe9);
    assert_decodes(slice_of("\xef\xbf\xbf"), 3, 0xffff);
    assert_decodes(slice_of("\xf4\x8f\xbf\xbf"), 4, 0x10ffff);
}

static void decoding_refuses_what_is_not_utf8(void **state)
{
    assert_decodes((struct slice){.data = "\xc3\xa9", .length = 1}, 0, 0xfffd);
    assert_decodes(slice_of("\xc0\xaf"), 0, 0xfffd);
    assert_decodes(slice_of("\xed\xa0\x80"), 0, 0xfffd);
    assert_decodes(slice_of("\xf4\x90\x80\x80"), 0, 0xfffd);
}

static void each_bad_byte_becomes_one_replacement(void **state)
{
    assert_repairs("naïve 模型 😀", "naïve 模型 😀");
    assert_repairs("x\x80y", "x" BAD "y");
    assert_repairs("\xc0\xaf", BAD BAD);                              /* a longer form of '/' */
    assert_repairs("\xed\xa0\x80", BAD BAD BAD);                      /* a surrogate */
    assert_repairs("\xf4\x90\x80\x80", BAD BAD BAD BAD);              /* past U+10FFFF */
    assert_repairs("\xf0\x9f\x98z\xe6\xa8", BAD BAD BAD "z" BAD BAD); /* cut short, twice */
}

static void repair_replaces_nul(void **state)
{
    struct buffer out = {0};
    text_repair(&out, (struct slice){.data = "a\0b", .length = 3});
    assert_gave(&out, "a" BAD "b");
}

static void controls_are_told_from_their_neighbours(void **state)
{
    static const uint32_t controls[] = {0,      0x1f,   0x7f,   0x9f,   0x2028, 0x2029, 0x202a,
                                        0x202e, 0x2066, 0x2069, 0xfdd0, 0xfdef, 0xfffe, 0x1ffff};
    static const uint32_t others[] = {' ',    '~',    0xa0,   0x2027, 0x202f, 0x2065,
                                      0x206a, 0xfdcf, 0xfdf0, 0xfffd, 0x10000};
    for (size_t i = 0; i < COUNT_OF(controls); i++)
        assert_true(text_is_control(controls[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(text_is_control(others[i]));
}

static void printable_text_is_one_harmless_line(void **state)
{
    struct buffer out = {0};
    text_printable(&out, "é\x1b[2J\nb\xff\xc2\x9b\xe2\x80\xa8", false);
    assert_gave(&out, "é?[2J b" BAD "??");
    text_printable(&out, "é\t模\xff", true);
    assert_gave(&out, "? ??");
}

static void width_counts_terminal_columns(void **state)
{
    assert_int_equal(text_width("aten::mm"), 8);
    assert_int_equal(text_width("模型"), 4);
    assert_int_equal(text_width("e\xcc\x81"), 1); /* with a combining accent */
    assert_int_equal(text_width("\xff"), 1);
}

static void emoji_are_wide_and_thai_marks_take_no_room(void **state)
{
    assert_int_equal(text_width("😀"), 2);
    assert_int_equal(text_width("⚡✅⭐"), 6);
    assert_int_equal(text_width("🜁"), 1); /* a narrow symbol that lies among the emoji */
    assert_int_equal(text_width("สวัสดี"), 4);
    assert_int_equal(text_width("ที่"), 1);
}

static void long_text_loses_its_middle(void **state)
{
    assert_shortens("abcdefghij", 10, "abcdefghij");
    assert_shortens("abcdefghij", 8, "ab...hij");
    assert_shortens("abcdefghij", 2, "...");
    assert_shortens("模型模型模型模型", 11, "模型...模型");
    assert_shortens("⚡⚡⚡⚡⚡⚡", 9, "⚡...⚡");
}

static void a_python_frame_loses_its_start(void **state)
{
    assert_shortens("some/long/path/model.py(12): forward", 24, "...model.py(12): forward");
}

static void a_file_name_is_one_visible_part_of_a_path(void **state)
{
    assert_file_name("../a/b\n", "_._a_b_");
    assert_file_name("-o\\é\xff", "_o_é_");
    assert_file_name("", "_");
}

static void a_long_file_name_ends_after_a_whole_character(void **state)
{
    struct buffer name = {0};
    struct buffer expected = {0};
    buffer_repeat(&name, "模", 100);
    buffer_repeat(&expected, "模", 67);
    assert_file_name(buffer_text(&name), buffer_text(&expected));
    buffer_free(&name);
    buffer_free(&expected);
}

static void the_path_of_a_frame_is_cut_at_a_slash(void **state)
{
    assert_shortens("transformers/loss/utils.py(32): f", 30, ".../loss/utils.py(32): f");
    assert_shortens("transformers/loss/utils.py(32): f", 24, ".../loss/utils.py(32): f");
    assert_shortens("transformers/loss/utils.py(32): f", 23, ".../utils.py(32): f");
    assert_shortens("transformers/loss/utils.py: f", 18, ".../utils.py: f");
    assert_shortens("模型模型/模型/a.py(1): f", 20, ".../模型/a.py(1): f");
}

static void a_slash_after_the_file_is_no_place_to_cut(void **state)
{
    assert_shortens("long_name.py(1): in/out", 16, "...py(1): in/out");
}

static void an_address_keeps_only_slashes_and_plain_characters(void **state)
{
    struct buffer out = {0};
    text_link_address(&out, "../my runs/a_b-1~(2)#é?%:.png");
    assert_gave(&out, "../my%20runs/a_b-1~%282%29%23%C3%A9%3F%25%3A.png");
}

UNIT_SUITE(text)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(characters_of_each_length_are_decoded),
        cmocka_unit_test(decoding_refuses_what_is_not_utf8),
        cmocka_unit_test(each_bad_byte_becomes_one_replacement),
        cmocka_unit_test(repair_replaces_nul),
        cmocka_unit_test(controls_are_told_from_their_neighbours),
        cmocka_unit_test(printable_text_is_one_harmless_line),
        cmocka_unit_test(width_counts_terminal_columns),
        cmocka_unit_test(emoji_are_wide_and_thai_marks_take_no_room),
        cmocka_unit_test(long_text_loses_its_middle),
        cmocka_unit_test(a_python_frame_loses_its_start),
        cmocka_unit_test(a_file_name_is_one_visible_part_of_a_path),
        cmocka_unit_test(a_long_file_name_ends_after_a_whole_character),
        cmocka_unit_test(the_path_of_a_frame_is_cut_at_a_slash),
        cmocka_unit_test(a_slash_after_the_file_is_no_place_to_cut),
        cmocka_unit_test(an_address_keeps_only_slashes_and_plain_characters),
    };
    return cmocka_run_group_tests_name("text", tests, NULL, NULL);
}
