#include "base/buffer.h"
#include "jobs/file_name.h"
#include "unit/suite.h"

static void assert_named_like(const char *name, enum named_like kind, const char *stem)
{
    struct file_name parsed = file_name_parse(name);
    assert_int_equal(parsed.kind, kind);
    assert_true(slice_is(parsed.stem, stem));
}

static void the_stem_is_the_name_without_its_endings(void **state)
{
    (void)state;
    assert_named_like("net.v2.json", NAMED_LIKE_TRACE, "net.v2");
    assert_named_like("net.pt.trace.json.gz", NAMED_LIKE_TRACE, "net");
    assert_named_like("net.jsonl.zst", NAMED_LIKE_TRACE, "net");
    assert_named_like("Net.JSON.GZ", NAMED_LIKE_TRACE, "Net");
    assert_named_like("run.log", NAMED_LIKE_LOG, "run");
    assert_named_like("run.txt.gz", NAMED_LIKE_LOG, "run");
    assert_named_like("dump.pickle", NAMED_LIKE_SNAPSHOT, "dump");
    assert_named_like("dump.pkl.zst", NAMED_LIKE_SNAPSHOT, "dump");
}

static void only_one_ending_of_each_sort_is_taken_off(void **state)
{
    (void)state;
    assert_named_like("run.log.json", NAMED_LIKE_TRACE, "run.log");
    assert_named_like("net.json.zst.gz", NAMED_LIKE_OTHER, "net.json.zst");
}

static void an_unknown_ending_stays_and_so_does_an_ending_alone(void **state)
{
    (void)state;
    assert_named_like("weights.pt", NAMED_LIKE_OTHER, "weights.pt");
    assert_named_like(".json", NAMED_LIKE_OTHER, ".json");
}

static void a_worker_is_what_stands_before_the_time(void **state)
{
    (void)state;
    struct file_name parsed = file_name_parse("node3.lab_4711.1700000000000.pt.trace.json.gz");
    assert_true(slice_is(parsed.worker, "node3.lab_4711"));
}

static void a_worker_needs_both_a_time_and_the_handlers_ending(void **state)
{
    (void)state;
    assert_null(file_name_parse("node.1700000000.json").worker.data);
    assert_null(file_name_parse("node.pt.trace.json").worker.data);
    assert_null(file_name_parse("node..pt.trace.json").worker.data);
    assert_null(file_name_parse("node.170000000a.pt.trace.json").worker.data);
    assert_null(file_name_parse("1700000000.pt.trace.json").worker.data);
}

static void a_time_has_ten_digits_or_more(void **state)
{
    assert_null(file_name_parse("resnet.123456789.pt.trace.json").worker.data);
    assert_true(slice_is(file_name_parse("resnet.1234567890.pt.trace.json").worker, "resnet"));
}

static void a_rank_is_a_number_in_one_of_the_known_places(void **state)
{
    assert_true(file_name_has_rank("rank0_trace"));
    assert_true(file_name_has_rank("job-Rank_12"));
    assert_true(file_name_has_rank("profile_0"));
    assert_true(file_name_has_rank("1766.5-TP-0.trace"));
    assert_false(file_name_has_rank("ranking"));
    assert_false(file_name_has_rank("resnet_50"));
}

static void a_worker_ends_in_its_process_only_with_the_whole_number(void **state)
{
    assert_true(file_name_ends_in_process("node_3_4711", "4711"));
    assert_false(file_name_ends_in_process("node_4711", "711"));
    assert_false(file_name_ends_in_process("4711", "4711"));
}

UNIT_SUITE(file_name)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stem_is_the_name_without_its_endings),
        cmocka_unit_test(only_one_ending_of_each_sort_is_taken_off),
        cmocka_unit_test(an_unknown_ending_stays_and_so_does_an_ending_alone),
        cmocka_unit_test(a_worker_is_what_stands_before_the_time),
        cmocka_unit_test(a_worker_needs_both_a_time_and_the_handlers_ending),
        cmocka_unit_test(a_time_has_ten_digits_or_more),
        cmocka_unit_test(a_rank_is_a_number_in_one_of_the_known_places),
        cmocka_unit_test(a_worker_ends_in_its_process_only_with_the_whole_number),
    };
    return cmocka_run_group_tests_name("file_name", tests, NULL, NULL);
}
