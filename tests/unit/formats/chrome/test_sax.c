/* The fields that yajl gives. The scanners are held against these. */
#include "unit/suite.h"

#include "formats/chrome/sax.h"
#include "unit/json/sample.h"

struct event {
    struct sample sample;
    struct fields fields;
    struct field_space space;
};

static enum json_status read_event(struct event *event, const char *written)
{
    const char *stop;
    event->space = (struct field_space){0};
    sample_write(&event->sample, written);
    return sax_read_event(&event->sample.ahead, &event->fields, &event->space, &stop);
}

static void strings_lose_their_escapes_and_other_values_stay_as_written(void **state)
{
    struct event event;
    const char *text = "{'n\\u0061me': 'a\\tb', 'cat': 'c\\\\', 'ts': 1.50e3, 'pid': {'ts': 2}, "
                       "'args': {'Input Dims': [[8, 16], []], 'Bytes': null}}";
    assert_int_equal(read_event(&event, text), JSON_VALID);
    assert_slice_is(fields_get(&event.fields, FIELD_NAME), "a\tb");
    assert_slice_is(fields_get(&event.fields, FIELD_CAT), "c\\");
    assert_slice_is(fields_get(&event.fields, FIELD_TS), "1.50e3");
    assert_slice_is(fields_get(&event.fields, FIELD_PID), "{'ts': 2}");
    assert_slice_is(fields_get(&event.fields, FIELD_SHAPES), "[[8, 16], []]");
    assert_slice_is(fields_get(&event.fields, FIELD_BYTES), "null");
    field_space_free(&event.space);
}

static void a_key_counts_only_at_its_own_level(void **state)
{
    struct event event;
    const char *text = "{'Bytes': 1, 'args': {'ts': 2, 'in': {'Bytes': 3}}, 'other': {'Bytes': 4, 'ts': 5}}";
    assert_int_equal(read_event(&event, text), JSON_VALID);
    assert_int_equal(event.fields.present, 0);
    field_space_free(&event.space);
}

static void of_a_repeated_key_the_last_counts(void **state)
{
    struct event event;
    const char *text = "{'ts': 1, 'args': {'Bytes': 2}, 'ts': 3, 'args': {'Addr': 4}}";
    assert_int_equal(read_event(&event, text), JSON_VALID);
    assert_int_equal(event.fields.present, FIELD_BIT(FIELD_TS) | FIELD_BIT(FIELD_ADDRESS));
    assert_slice_is(fields_get(&event.fields, FIELD_TS), "3");
    field_space_free(&event.space);
}

static void an_invalid_event_gives_the_fields_before_its_fault(void **state)
{
    struct event event;
    assert_int_equal(read_event(&event, "{'ts': 1, 'dur': N/A, 'pid': 2}"), JSON_INVALID);
    assert_int_equal(event.fields.present, FIELD_BIT(FIELD_TS));
    field_space_free(&event.space);
}

UNIT_SUITE(sax)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_lose_their_escapes_and_other_values_stay_as_written),
        cmocka_unit_test(a_key_counts_only_at_its_own_level),
        cmocka_unit_test(of_a_repeated_key_the_last_counts),
        cmocka_unit_test(an_invalid_event_gives_the_fields_before_its_fault),
    };
    return cmocka_run_group_tests_name("sax", tests, NULL, NULL);
}
