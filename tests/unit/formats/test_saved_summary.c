#include "formats/saved_summary.h"

#include "base/unknown.h"
#include "unit/json/sample.h"
#include "unit/suite.h"

#include <stdlib.h>

#define SAVE_ONE "save one with `tracepeak summary RUNS --format json`"

/* Each ' stands for a double quote. */
static bool parse(const char *written, saved_summary *saved, struct error *error)
{
    struct sample sample;
    sample_write(&sample, written);
    return saved_parse(sample.text, saved, error);
}

static void rows_are_read_in_order_with_exact_sizes(void **state)
{
    saved_summary saved = {0};
    struct error error;
    assert_true(parse("\n{'schema':1,'later':[],'devices':["
                      "{'experiment':'net','run':'base','device':'cuda:0','baseline_bytes':-5,"
                      "'peak_bytes':4611686018427387903,'complete':true},"
                      "{'device':'cpu','baseline_bytes':0,'peak_bytes':1e3,'complete':false}]}\n",
                      &saved, &error));
    assert_int_equal(saved.count, 2);
    const struct saved_device *gpu = &saved.items[0];
    assert_string_equal(gpu->experiment, "net");
    assert_string_equal(gpu->run, "base");
    assert_string_equal(gpu->device, "cuda:0");
    assert_int_equal(gpu->baseline, -5);
    assert_int_equal(gpu->peak, INT64_C(4611686018427387903));
    assert_true(gpu->complete);
    assert_int_equal(saved.items[1].peak, 1000);
    assert_false(saved.items[1].complete);
    saved_free(&saved);
}

static void a_row_needs_only_its_device_and_sizes(void **state)
{
    saved_summary saved = {0};
    struct error error;
    assert_true(
        parse("{'schema':1,'devices':[{'device':'cpu','baseline_bytes':0,'peak_bytes':1}]}", &saved, &error));
    assert_string_equal(saved.items[0].experiment, "");
    assert_string_equal(saved.items[0].run, "");
    assert_true(saved.items[0].complete);
    assert_int_equal(saved.items[0].cycles, UNKNOWN);
    assert_string_equal(saved.items[0].job, "");
    saved_free(&saved);
}

static void assert_refused(const char *written, const char *cause, const char *remedy)
{
    saved_summary saved = {0};
    struct error error;
    assert_false(parse(written, &saved, &error));
    assert_string_equal(error.cause, cause);
    assert_string_equal(error.remedy, remedy);
    saved_free(&saved);
}

static void another_kind_of_document_is_refused(void **state)
{
    assert_refused("", "it is not valid JSON", SAVE_ONE);
    assert_refused("{'schema':1,'devices':[", "it is not valid JSON", SAVE_ONE);
    assert_refused("[]", "it is not a saved summary", SAVE_ONE);
    assert_refused("{'traceEvents':[]}", "it is not a saved summary", SAVE_ONE);
    assert_refused("{'schema':0}", "it is not a saved summary", SAVE_ONE);
    assert_refused("{'schema':1}", "it has no rows of devices", SAVE_ONE);
    assert_refused("{'schema':1,'devices':[]}", "it has no rows of devices", SAVE_ONE);
}

static void a_newer_schema_asks_for_a_newer_version(void **state)
{
    assert_refused("{'schema':2}", "it has schema 2, and this version reads up to 1",
                   "use a newer tracepeak");
}

static void a_bad_row_is_refused_by_its_number(void **state)
{
    static const char *const rows[] = {
        "null",
        "{'baseline_bytes':0,'peak_bytes':1}",
        "{'device':'cpu','peak_bytes':1}",
        "{'device':'cpu','baseline_bytes':0,'peak_bytes':null}",
        "{'device':'cpu','baseline_bytes':0,'peak_bytes':1.5}",
        "{'device':'cpu','baseline_bytes':0,'peak_bytes':4611686018427387904}",
        "{'device':'cpu','baseline_bytes':-4611686018427387904,'peak_bytes':1}",
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *text = alloc_printf(
            "{'schema':1,'devices':[{'device':'cpu','baseline_bytes':0,'peak_bytes':1},%s]}", rows[i]);
        assert_refused(text, "row 2 of its devices lacks device, baseline_bytes or peak_bytes", SAVE_ONE);
        free(text);
    }
}

static void a_row_tells_of_its_job_its_reserved_memory_and_its_failures(void **state)
{
    saved_summary saved = {0};
    struct error error;
    assert_true(parse("{'schema':1,'devices':[{'device':'cuda:0','baseline_bytes':0,'peak_bytes':1,"
                      "'oom_events':2,'peak_reserved_bytes':50,'reserved_rise_bytes':20,'rank':3,'cycles':4,"
                      "'world_size':8,'job':'base','worker':'w3','device_name':'H100','rerun':true}]}",
                      &saved, &error));
    const struct saved_device *row = &saved.items[0];
    assert_int_equal(row->failures, 2);
    assert_int_equal(row->peak_reserved, 50);
    assert_int_equal(row->first_reserved, 30);
    assert_int_equal(row->rank, 3);
    assert_int_equal(row->cycles, 4);
    assert_int_equal(row->world_size, 8);
    assert_string_equal(row->job, "base");
    assert_string_equal(row->worker, "w3");
    assert_string_equal(row->product, "H100");
    assert_true(row->is_rerun);
    saved_free(&saved);
}

static void an_optional_column_that_is_null_or_absurd_says_nothing(void **state)
{
    saved_summary saved = {0};
    struct error error;
    assert_true(parse("{'schema':1,'devices':[{'device':'cuda:0','baseline_bytes':0,'peak_bytes':1,"
                      "'oom_events':-2,'peak_reserved_bytes':50,'reserved_rise_bytes':null,'rank':null,"
                      "'cycles':1.5,'world_size':[],'worker':null,'rerun':null}]}",
                      &saved, &error));
    const struct saved_device *row = &saved.items[0];
    assert_int_equal(row->failures, 0);
    assert_int_equal(row->first_reserved, UNKNOWN);
    assert_int_equal(row->rank, UNKNOWN);
    assert_int_equal(row->cycles, UNKNOWN);
    assert_int_equal(row->world_size, UNKNOWN);
    assert_string_equal(row->worker, "");
    assert_false(row->is_rerun);
    saved_free(&saved);
}

UNIT_SUITE(saved_summary)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_read_in_order_with_exact_sizes),
        cmocka_unit_test(a_row_needs_only_its_device_and_sizes),
        cmocka_unit_test(another_kind_of_document_is_refused),
        cmocka_unit_test(a_newer_schema_asks_for_a_newer_version),
        cmocka_unit_test(a_bad_row_is_refused_by_its_number),
        cmocka_unit_test(a_row_tells_of_its_job_its_reserved_memory_and_its_failures),
        cmocka_unit_test(an_optional_column_that_is_null_or_absurd_says_nothing),
    };
    return cmocka_run_group_tests_name("saved_summary", tests, NULL, NULL);
}
