#include "time/from_log.h"

#include "unit/formats/digest.h"
#include "unit/suite.h"
#include "unit/time/timing_rows.h"

struct timed_log {
    struct timing timing;
    finding_list notes;
};

static void time_log(struct timed_log *result, const char *text, const char *rules_text,
                     struct timing_request request)
{
    *result = (struct timed_log){0};
    struct error error;
    rule_list rules = {0};
    assert_true(rules_parse(slice_of(rules_text), &rules, &error));
    request.rules = &rules;
    struct source *source = digest_open(slice_of(text), &(struct read_options){.threads = 1}, &error);
    assert_non_null(source);

    timing_open(&result->timing);
    struct timing_log log = {.timing = &result->timing, .request = &request};
    struct log_sink sink = {.take = timing_add_entry, .context = &log};
    struct log_damage damage;
    assert_true(logs_read(source, sink, &damage, &result->notes, &error));
    assert_false(damage.has_bad_lines);
    timing_end_log(&log, &result->notes);
    timing_rank(&result->timing, &rules);

    source_close(source);
    rules_free(&rules);
}

static void free_timed_log(struct timed_log *result)
{
    timing_free(&result->timing);
    findings_free(&result->notes);
}

static const char three_records[] =
    "{\"kind\":\"warm\",\"total_s\":9,\"phases\":[{\"name\":\"old\",\"secs\":9}]}\n"
    "{\"kind\":\"cold\",\"total_s\":20,\"phases\":[{\"name\":\"load\",\"secs\":20}]}\n"
    "{\"kind\":\"warm\",\"total_s\":10,\"steps\":4,\"phases\":[{\"name\":\"sample\",\"secs\":1},"
    "{\"name\":\"save\",\"secs\":2},{\"name\":\"sample\",\"secs\":3}]}\n";

static void only_the_last_record_of_each_state_is_kept(void **state)
{
    (void)state;
    struct timed_log result;
    time_log(&result, three_records, "", (struct timing_request){0});
    const struct timing *timing = &result.timing;
    assert_int_equal(timing->totals.count, 2);
    assert_null(timing_rows_phase(timing, "old", STATE_WARM));
    assert_non_null(timing_rows_phase(timing, "load", STATE_COLD));

    const struct total_time *cold = timing_rows_total(timing, "all", STATE_COLD);
    assert_int_equal(cold->record, 2);
    assert_int_equal(cold->details, NAME_NONE);
    const struct total_time *warm = timing_rows_total(timing, "all", STATE_WARM);
    assert_int_equal(warm->record, 3);
    assert_int_equal(warm->wall, 10 * SECOND);
    assert_int_equal(warm->cpu, UNKNOWN);
    assert_int_equal(warm->gpu_busy, UNKNOWN);
    assert_string_equal(names_text(&timing->names, warm->details), "steps=4");
    assert_int_equal(result.notes.count, 0);
    free_timed_log(&result);
}

static void every_record_is_kept_on_request(void **state)
{
    (void)state;
    struct timed_log result;
    time_log(&result, three_records, "", (struct timing_request){.all_records = true});
    assert_int_equal(result.timing.totals.count, 3);
    assert_int_equal(timing_rows_phase(&result.timing, "old", STATE_WARM)->record, 1);
    assert_int_equal(timing_rows_phase(&result.timing, "save", STATE_WARM)->record, 3);
    free_timed_log(&result);
}

static void phases_of_one_name_add_up(void **state)
{
    (void)state;
    struct timed_log result;
    time_log(&result, three_records, "", (struct timing_request){0});
    const struct phase_time *sample = timing_rows_phase(&result.timing, "sample", STATE_WARM);
    assert_int_equal(sample->count, 2);
    assert_int_equal(sample->total, 4 * SECOND);
    assert_int_equal(timing_rows_phase(&result.timing, "(unaccounted)", STATE_WARM)->total, 4 * SECOND);
    free_timed_log(&result);
}

static void phases_that_outlast_their_record_get_a_warning(void **state)
{
    (void)state;
    struct timed_log result;
    time_log(&result, "{\"kind\":\"warm\",\"total_s\":1,\"phases\":[{\"name\":\"a\",\"secs\":3.5}]}", "",
             (struct timing_request){0});
    assert_int_equal(result.notes.count, 1);
    const struct finding *warning = &result.notes.items[0];
    assert_int_equal(warning->severity, SEVERITY_WARNING);
    assert_string_equal(warning->cause, "the phases of record 1 add up to 2.50 s more than its total_s");
    assert_string_equal(warning->remedy, "they may overlap");
    free_timed_log(&result);
}

static const char three_blocks[] = "Vulkan Timings:\nADD: 2 x 1 us\nMUL: 1 x 10 us\n"
                                   "Vulkan Timings:\nADD: 1 x 100 us\n"
                                   "Vulkan Timings:\nMUL: 3 x 1 ms\n";

static void a_block_takes_the_earliest_rule_that_matches_any_row_or_else_its_number(void **state)
{
    (void)state;
    struct timed_log result;
    time_log(&result, three_blocks, "none = unused\nmul = products\n", (struct timing_request){0});
    assert_int_equal(result.timing.totals.count, 3);
    assert_int_equal(timing_rows_total(&result.timing, "products", STATE_NONE)->gpu_busy, 3012000);
    assert_int_equal(timing_rows_total(&result.timing, "block 2", STATE_NONE)->gpu_busy, 100000);
    free_timed_log(&result);

    time_log(&result, three_blocks, "mul = products\nadd = sums\n", (struct timing_request){0});
    assert_int_equal(timing_rows_total(&result.timing, "sums", STATE_NONE)->gpu_busy, 100000);
    free_timed_log(&result);

    time_log(&result, three_blocks, "add = sums\nmul = products\n", (struct timing_request){0});
    assert_int_equal(timing_rows_total(&result.timing, "sums", STATE_NONE)->gpu_busy, 112000);
    free_timed_log(&result);
}

static void the_rows_of_all_blocks_add_up_as_gpu_time(void **state)
{
    (void)state;
    struct timed_log result;
    time_log(&result, three_blocks, "", (struct timing_request){0});
    const struct operator_time *add = timing_rows_gpu(&result.timing, "all", "ADD");
    assert_int_equal(add->count, 3);
    assert_int_equal(add->self, 102000);
    assert_int_equal(add->total, 102000);
    const struct total_time *all = timing_rows_total(&result.timing, "all", STATE_NONE);
    assert_int_equal(all->gpu_busy, 3112000);
    assert_int_equal(all->wall, UNKNOWN);
    free_timed_log(&result);
}

UNIT_SUITE(from_log)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_last_record_of_each_state_is_kept),
        cmocka_unit_test(every_record_is_kept_on_request),
        cmocka_unit_test(phases_of_one_name_add_up),
        cmocka_unit_test(phases_that_outlast_their_record_get_a_warning),
        cmocka_unit_test(a_block_takes_the_earliest_rule_that_matches_any_row_or_else_its_number),
        cmocka_unit_test(the_rows_of_all_blocks_add_up_as_gpu_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
