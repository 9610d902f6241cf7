#include "unit/suite.h"

#include "unit/json/sample.h"
#include "json/parser.h"
#include "json/writer.h"

#define REPLACEMENT "\xef\xbf\xbd"

static void write_one_string(struct slice text, struct buffer *out)
{
    struct json_writer *writer = json_writer_new(out, JSON_COMPACT);
    json_write_slice(writer, text);
    json_writer_free(writer);
}

static void assert_written_as(const char *text, const char *expected)
{
    struct buffer out = {0};
    write_one_string(slice_of(text), &out);
    assert_slice_is(buffer_slice(&out), expected);
    buffer_free(&out);
}

static void quotes_backslashes_and_control_bytes_are_escaped(void **state)
{
    assert_written_as("a\"b\\c/d", "'a\\'b\\\\c/d'");
    assert_written_as("\n\t\r", "'\\n\\t\\r'");
    assert_written_as("\x01[2J", "'\\u0001[2J'");
}

static void characters_that_steer_a_terminal_are_escaped(void **state)
{
    assert_written_as("\x7f", "'\\u007f'");
    assert_written_as("\xc2\x9b", "'\\u009b'");
    assert_written_as("x\xe2\x80\xa8y", "'x\\u2028y'");
}

static void other_characters_stay_as_they_are(void **state)
{
    assert_written_as("é模😀", "'é模😀'");
}

static void bytes_that_are_not_utf8_are_replaced(void **state)
{
    assert_written_as("x\xffy", "'x" REPLACEMENT "y'");
    assert_written_as("cut\xc3", "'cut" REPLACEMENT "'");
    assert_written_as("\xc0\xaf", "'" REPLACEMENT REPLACEMENT "'");                 /* an overlong slash */
    assert_written_as("\xed\xa0\x80", "'" REPLACEMENT REPLACEMENT REPLACEMENT "'"); /* a surrogate */
}

static void a_string_cannot_end_a_script_or_open_a_comment(void **state)
{
    assert_written_as("</script>", "'\\u003c/script>'");
    assert_written_as("\n<</SCRIPT <!--", "'\\n<\\u003c/SCRIPT \\u003c!--'");
    assert_written_as("vector<int> <!- <", "'vector<int> <!- <'");
}

static void json_that_is_passed_through_is_made_harmless_too(void **state)
{
    struct buffer out = {0};
    struct json_writer *writer = json_writer_new(&out, JSON_COMPACT);
    json_write_valid(writer, slice_of("[\"</script>\", 1.50]"));
    assert_slice_is(buffer_slice(&out), "['\\u003c/script>', 1.50]");
    json_writer_free(writer);
    buffer_free(&out);
}

static void any_valid_text_reads_back_as_it_was(void **state)
{
    static const char *const pieces[] = {"a", ",",  ":",  "\"",   "\\",   "<",        "/",
                                         "!", "--", "\n", "\x1b", "\x7f", "\xc2\x85", "模"};
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        struct buffer text = {0};
        struct buffer out = {0};
        struct buffer read = {0};
        for (uint32_t count = random_below(&seed, 7); count > 0; count--)
            buffer_add(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        write_one_string(buffer_slice(&text), &out);
        assert_null(strstr(buffer_text(&out), "</"));
        assert_null(strstr(buffer_text(&out), "<!--"));
        assert_true(json_unquote(buffer_slice(&out), &read));
        assert_string_equal(buffer_text(&read), buffer_text(&text));
        buffer_free(&text);
        buffer_free(&out);
        buffer_free(&read);
    }
}

static void assert_document_is(enum json_spacing spacing, const char *expected)
{
    struct buffer out = {0};
    struct json_writer *writer = json_writer_new(&out, spacing);
    json_begin_object(writer);
    json_write_text(writer, ",");
    json_write_text(writer, ":");
    json_write_text(writer, "list");
    json_begin_array(writer);
    json_write_integer(writer, INT64_MIN);
    json_write_flag(writer, true);
    json_write_null(writer);
    json_write_valid(writer, slice_of("0.10"));
    json_end_array(writer);
    json_end_object(writer);
    assert_slice_is(buffer_slice(&out), expected);
    json_writer_free(writer);
    buffer_free(&out);
}

static void spaces_follow_separators_but_not_strings_that_look_like_them(void **state)
{
    assert_document_is(JSON_COMPACT, "{',':':','list':[-9223372036854775808,true,null,0.10]}");
    assert_document_is(JSON_SPACED, "{',': ':', 'list': [-9223372036854775808, true, null, 0.10]}");
}

static void a_line_breaks_after_its_comma_with_no_space_at_its_end(void **state)
{
    struct buffer out = {0};
    struct json_writer *writer = json_writer_new(&out, JSON_SPACED);
    json_begin_array(writer);
    for (int row = 1; row <= 2; row++) {
        json_break_line(writer, 2);
        json_write_integer(writer, row);
    }
    json_break_line(writer, 0);
    json_end_array(writer);
    assert_slice_is(buffer_slice(&out), "[\n  1,\n  2\n]");
    json_writer_free(writer);
    buffer_free(&out);
}

static void the_output_may_be_emptied_between_calls(void **state)
{
    struct buffer out = {0};
    struct json_writer *writer = json_writer_new(&out, JSON_COMPACT);
    json_begin_array(writer);
    json_write_integer(writer, 1);
    out.length = 0;
    json_write_integer(writer, 2);
    json_end_array(writer);
    assert_slice_is(buffer_slice(&out), ",2]");
    json_writer_free(writer);
    buffer_free(&out);
}

UNIT_SUITE(json_writer)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_backslashes_and_control_bytes_are_escaped),
        cmocka_unit_test(characters_that_steer_a_terminal_are_escaped),
        cmocka_unit_test(other_characters_stay_as_they_are),
        cmocka_unit_test(bytes_that_are_not_utf8_are_replaced),
        cmocka_unit_test(a_string_cannot_end_a_script_or_open_a_comment),
        cmocka_unit_test(json_that_is_passed_through_is_made_harmless_too),
        cmocka_unit_test(any_valid_text_reads_back_as_it_was),
        cmocka_unit_test(spaces_follow_separators_but_not_strings_that_look_like_them),
        cmocka_unit_test(a_line_breaks_after_its_comma_with_no_space_at_its_end),
        cmocka_unit_test(the_output_may_be_emptied_between_calls),
    };
    return cmocka_run_group_tests_name("json_writer", tests, NULL, NULL);
}
