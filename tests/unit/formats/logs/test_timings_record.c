#include "formats/logs/entry.h"

#include "unit/json/sample.h"
#include "unit/suite.h"

/* Each ' stands for a double quote. */
static const char *parse(const char *written, struct log_entry *entry)
{
    struct sample sample;
    sample_write(&sample, written);
    return timings_record_parse(sample.text, entry);
}

static void a_record_gives_its_kind_total_and_phases_in_nanoseconds(void **state)
{
    struct log_entry entry = {0};
    assert_null(parse("{'kind':'COLD','total_s':12.000000001,"
                      "'phases':[{'name':'load','secs':'1.5'},{'name':'load','secs':2e-9}]}",
                      &entry));
    assert_int_equal(entry.format, LOG_TIMINGS);
    assert_true(entry.cold);
    assert_int_equal(entry.total, 12000000001);
    assert_int_equal(names_count(&entry.names), 1);
    assert_string_equal(names_text(&entry.names, 0), "load");
    assert_int_equal(entry.rows.count, 2);
    assert_int_equal(entry.rows.items[0].count, 1);
    assert_int_equal(entry.rows.items[0].total, 1500000000);
    assert_int_equal(entry.rows.items[1].total, 2);
    log_entry_free(&entry);
}

static void other_keys_with_plain_values_become_details(void **state)
{
    struct log_entry entry = {0};
    assert_null(parse("{'model':'small','kind':'warm','scale':1.50,'total_s':1,'on':true,'off':false,"
                      "'none':null,'empty':'','list':[1],'phases':[]}",
                      &entry));
    assert_string_equal(buffer_text(&entry.details), "model=small, scale=1.50, on=true, off=false");
    log_entry_free(&entry);
}

static void nothing_of_the_record_before_is_left(void **state)
{
    struct log_entry entry = {0};
    assert_null(parse("{'kind':'cold','total_s':1,'n':1,'phases':[{'name':'a','secs':1}]}", &entry));
    assert_null(parse("{'kind':'warm','total_s':0,'phases':[]}", &entry));
    assert_false(entry.cold);
    assert_int_equal(entry.rows.count, 0);
    assert_int_equal(names_count(&entry.names), 0);
    assert_int_equal(entry.details.length, 0);
    log_entry_free(&entry);
}

static void assert_fault(const char *written, const char *expected)
{
    struct log_entry entry = {0};
    const char *fault = parse(written, &entry);
    assert_non_null(fault);
    assert_string_equal(fault, expected);
    log_entry_free(&entry);
}

static void a_damaged_record_says_what_is_wrong(void **state)
{
    assert_fault("{'kind':'warm','total_s':1,'pha", "it is not valid JSON");
    assert_fault("{'kind':'warm','total_s':1,'phases':[]} done", "it is not valid JSON");

    const char *bad_kind = "its \"kind\" is not cold or warm";
    assert_fault("{'kind':'hot','total_s':1,'phases':[]}", bad_kind);
    assert_fault("[]", bad_kind);

    const char *bad_total = "its \"total_s\" is not a number of seconds";
    assert_fault("{'kind':'warm','phases':[]}", bad_total);
    assert_fault("{'kind':'warm','total_s':-1,'phases':[]}", bad_total);
    assert_fault("{'kind':'warm','total_s':31622401,'phases':[]}", bad_total); /* 366 days and a second */

    assert_fault("{'kind':'warm','total_s':1,'phases':{}}", "it has no list of \"phases\"");

    const char *bad_phase = "a phase lacks its \"name\" or its \"secs\"";
    assert_fault("{'kind':'warm','total_s':1,'phases':[{'secs':1}]}", bad_phase);
    assert_fault("{'kind':'warm','total_s':1,'phases':[{'name':'a','secs':'soon'}]}", bad_phase);
    assert_fault("{'kind':'warm','total_s':1,'phases':[3]}", bad_phase);
}

UNIT_SUITE(timings_record)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_gives_its_kind_total_and_phases_in_nanoseconds),
        cmocka_unit_test(other_keys_with_plain_values_become_details),
        cmocka_unit_test(nothing_of_the_record_before_is_left),
        cmocka_unit_test(a_damaged_record_says_what_is_wrong),
    };
    return cmocka_run_group_tests_name("timings_record", tests, NULL, NULL);
}
