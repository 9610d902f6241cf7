#include "unit/suite.h"

#include "unit/json/sample.h"
#include "json/parser.h"

static enum json_status check_sample(struct sample *sample, const char *written, const char **stop)
{
    sample_write(sample, written);
    return json_check(&sample->ahead, stop);
}

static void a_value_ends_before_whatever_follows(void **state)
{
    static const char *const texts[] = {"{'a': [1, {}]}^, junk", " [[]]^]", "'a\\'b'^:", "-1.5e3^,",
                                        "null^ 1"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct sample sample;
        const char *stop;
        assert_int_equal(check_sample(&sample, texts[i], &stop), JSON_VALID);
        assert_ptr_equal(stop, sample.mark);
        assert_false(sample.ahead.starved);
    }
}

static void a_value_that_might_go_on_starves_the_lookahead(void **state)
{
    static const char *const texts[] = {"", "{'a': [1", "'abc", "tr", "12"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct sample sample;
        const char *stop;
        assert_int_equal(check_sample(&sample, texts[i], &stop), JSON_SHORT);
        assert_true(sample.ahead.starved);
    }
}

static void invalid_text_is_refused_without_asking_for_more(void **state)
{
    static const char *const texts[] = {"[1,]", "{'a' 1}", "[007]", "'\xff'", "'a\nb'", "[/* no */ 1]"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct sample sample;
        const char *stop;
        assert_int_equal(check_sample(&sample, texts[i], &stop), JSON_INVALID);
        assert_false(sample.ahead.starved);
    }
}

static enum json_status check_nested_arrays(size_t depth)
{
    struct buffer text = {0};
    buffer_repeat(&text, "[", depth);
    buffer_repeat(&text, "]", depth);
    struct lookahead ahead = lookahead_of_whole(buffer_slice(&text));
    const char *stop;
    enum json_status status = json_check(&ahead, &stop);
    buffer_free(&text);
    return status;
}

static void nesting_stops_at_a_thousand_levels(void **state)
{
    assert_int_equal(check_nested_arrays(1000), JSON_VALID);
    assert_int_equal(check_nested_arrays(1001), JSON_TOO_DEEP);

    struct error error;
    json_refuse_depth(77, &error);
    assert_string_equal(error.cause,
                        "the JSON nests more than 1000 levels deep at byte 77, which is the limit");
    assert_string_equal(error.remedy, "remove that value from the trace");
}

static void log_key(void *log, int depth, struct slice text)
{
    buffer_printf(log, "%d:%.*s= ", depth, (int)text.length, text.data);
}

static void log_scalar(void *log, int depth, struct slice text)
{
    buffer_printf(log, "%d:%.*s ", depth, (int)text.length, text.data);
}

static void log_bracket(void *log, int depth, const char *bracket)
{
    buffer_printf(log, "%d:%c ", depth, *bracket);
}

static void a_visitor_gets_the_parts_in_order_down_to_its_depth(void **state)
{
    struct buffer log = {0};
    const struct json_visitor visitor = {
        .key = log_key,
        .scalar = log_scalar,
        .open = log_bracket,
        .close = log_bracket,
        .context = &log,
        .deepest = 2,
    };
    struct sample sample;
    const char *stop;
    sample_write(&sample, "{'\\u0061': [1.50, 'x\\'', true, false, {'deep': 3}], 'b': null}");
    assert_int_equal(json_parse(&sample.ahead, &visitor, &stop), JSON_VALID);
    assert_slice_is(buffer_slice(&log),
                    "0:{ 1:a= 1:[ 2:1.50 2:x' 2:true 2:false 2:{ 2:} 1:] 1:b= 1:null 0:} ");
    buffer_free(&log);
}

static void unquoting_takes_exactly_one_string(void **state)
{
    struct buffer out = {0};
    buffer_add(&out, "earlier");
    assert_true(json_unquote(slice_of("\"a\\n\\u00e9\\\\\""), &out));
    assert_slice_is(buffer_slice(&out), "a\né\\");
    assert_false(json_unquote(slice_of("\"a\"b\""), &out));
    assert_false(json_unquote(slice_of("\"C:\\work\""), &out));
    assert_false(json_unquote(slice_of("\"a\\\""), &out));
    buffer_free(&out);
}

UNIT_SUITE(json_parser)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_ends_before_whatever_follows),
        cmocka_unit_test(a_value_that_might_go_on_starves_the_lookahead),
        cmocka_unit_test(invalid_text_is_refused_without_asking_for_more),
        cmocka_unit_test(nesting_stops_at_a_thousand_levels),
        cmocka_unit_test(a_visitor_gets_the_parts_in_order_down_to_its_depth),
        cmocka_unit_test(unquoting_takes_exactly_one_string),
    };
    return cmocka_run_group_tests_name("json_parser", tests, NULL, NULL);
}
