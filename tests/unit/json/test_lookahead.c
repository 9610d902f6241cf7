#include "unit/suite.h"

#include "input/source.h"
#include "unit/json/sample.h"
#include "json/lookahead.h"

#include <stdio.h>
#include <unistd.h>

/* A file with this text, which is gone once it is closed. */
static struct source *open_text(const char *text)
{
    const char *folder = getenv("TMPDIR");
    char *path = alloc_printf("%s/lookahead-XXXXXX", folder ? folder : "/tmp");
    int descriptor = mkstemp(path);
    assert_true(descriptor >= 0);
    assert_int_equal(write(descriptor, text, strlen(text)), strlen(text));
    close(descriptor);
    struct error error;
    struct source *source = source_open(path, &(struct source_options){0}, &error);
    unlink(path);
    free(path);
    assert_non_null(source);
    return source;
}

static void only_a_look_past_the_end_starves(void **state)
{
    struct sample sample;
    sample_write(&sample, "ab");
    sample.ahead.end--;
    assert_int_equal(lookahead_peek(&sample.ahead, sample.text.data), 'a');
    assert_false(sample.ahead.starved);
    assert_int_equal(lookahead_peek(&sample.ahead, sample.text.data + 1), '\0');
    assert_true(sample.ahead.starved);
}

static void commas_are_separators_but_not_space(void **state)
{
    struct sample sample;
    sample_write(&sample, " \t\r\n^, ,1");
    assert_ptr_equal(lookahead_skip_space(&sample.ahead, sample.text.data), sample.mark);
    sample_write(&sample, " \t\r\n, ,^1");
    assert_ptr_equal(lookahead_skip_separators(&sample.ahead, sample.text.data), sample.mark);
}

static void no_other_byte_is_a_separator(void **state)
{
    for (int byte = 1; byte <= UINT8_MAX; byte++)
        assert_int_equal(lookahead_is_separator((char)byte), strchr(" \t\r\n,", byte) != NULL);
    assert_false(lookahead_is_separator('\0'));
}

static void a_key_keeps_its_escapes_and_ends_at_its_colon(void **state)
{
    struct sample sample;
    struct slice key;
    sample_write(&sample, "'a\\'b' \n:^ 1");
    assert_ptr_equal(lookahead_key(&sample.ahead, sample.text.data, &key), sample.mark);
    assert_slice_is(key, "a\\'b");
}

static void other_text_is_no_key(void **state)
{
    static const char *const texts[] = {"a': 1", "'a', 1", "'a\nb': 1", "'a'", "'a\\"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct sample sample;
        struct slice key;
        sample_write(&sample, texts[i]);
        assert_null(lookahead_key(&sample.ahead, sample.text.data, &key));
    }
}

static bool is_key_of_length(int length)
{
    char *text = alloc_printf("\"%*s\":", length, "");
    struct lookahead ahead = lookahead_of_whole(slice_of(text));
    struct slice key;
    bool found = lookahead_key(&ahead, text, &key) != NULL;
    free(text);
    return found;
}

static void a_key_has_at_most_4_kib(void **state)
{
    assert_true(is_key_of_length(4096));
    assert_false(is_key_of_length(4097));
}

static void the_answer_does_not_depend_on_the_size_of_a_read(void **state)
{
    for (size_t chunk = 1; chunk <= 40; chunk++) {
        struct source *source = open_text(" ,\n,  , \"traceEvents\"  : []");
        struct read_buffer input;
        read_buffer_open(&input, source, chunk);
        assert_int_equal(lookahead_pass_separators(&input), 3);

        struct lookahead ahead = lookahead_of(&input);
        struct slice key;
        const char *value;
        do {
            value = lookahead_key(&ahead, ahead.start, &key);
        } while (lookahead_widen(&ahead, &input));
        assert_non_null(value);
        assert_slice_is(key, "traceEvents");
        assert_int_equal(read_buffer_offset(&input, value), 24);
        read_buffer_close(&input);
        source_close(source);
    }
}

static void widening_stops_at_the_end_of_the_text(void **state)
{
    struct source *source = open_text("          ");
    struct read_buffer input;
    read_buffer_open(&input, source, 3);
    struct lookahead ahead = lookahead_of(&input);
    assert_false(ahead.whole);
    do {
        lookahead_skip_space(&ahead, ahead.start);
    } while (lookahead_widen(&ahead, &input));
    assert_true(ahead.whole);
    assert_int_equal(ahead.end - ahead.start, 10);
    read_buffer_close(&input);
    source_close(source);
}

UNIT_SUITE(json_lookahead)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_look_past_the_end_starves),
        cmocka_unit_test(commas_are_separators_but_not_space),
        cmocka_unit_test(no_other_byte_is_a_separator),
        cmocka_unit_test(a_key_keeps_its_escapes_and_ends_at_its_colon),
        cmocka_unit_test(other_text_is_no_key),
        cmocka_unit_test(a_key_has_at_most_4_kib),
        cmocka_unit_test(the_answer_does_not_depend_on_the_size_of_a_read),
        cmocka_unit_test(widening_stops_at_the_end_of_the_text),
    };
    return cmocka_run_group_tests_name("json_lookahead", tests, NULL, NULL);
}
