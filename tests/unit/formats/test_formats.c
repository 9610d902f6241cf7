/* Which files are taken for traces, which for logs, and how the rest are refused. */
#include "unit/suite.h"

#include "formats/chrome/chrome.h"
#include "formats/formats.h"
#include "unit/formats/digest.h"

#define BYTES(literal) ((struct slice){.data = (literal), .length = sizeof(literal) - 1})

static struct error refusal_of(struct slice text)
{
    struct read_options options = {.wants = WANT_MEMORY, .threads = 1};
    struct trace trace;
    struct error error = {0};
    bool accepted = digest_load(text, &options, &trace, &error);
    trace_free(&trace);
    assert_false(accepted);
    assert_true(strlen(error.remedy) > 0);
    return error;
}

static void check_passed_over(struct slice text, const char *words)
{
    struct error error = refusal_of(text);
    if (!strstr(error.cause, words) || !error.foreign)
        fail_msg("expected a foreign file and '%s', not '%s'", words, error.cause);
}

static void check_reported(struct slice text, const char *words)
{
    struct error error = refusal_of(text);
    if (!strstr(error.cause, words) || error.foreign)
        fail_msg("expected a file that stands for a trace and '%s', not '%s'", words, error.cause);
}

static void each_form_of_a_chrome_trace_finds_its_format(void **state)
{
    static const char *const heads[] = {
        "{\"traceEvents\": [", " \n[ {\"ph\"", "{\"ph\": \"X\"}\n", "{\"name\": \"[memory]\"}", "[]", "[", "",
    };
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        const struct trace_format *format = formats_find(slice_of(heads[i]));
        assert_non_null(format);
        assert_true(format->read == chrome_read);
    }
}

static void unrelated_files_are_named_and_passed_over(void **state)
{
    check_passed_over(BYTES("\x89PNG\r\n"), "a picture");
    check_passed_over(BYTES("SQLite format 3\0"), "SQLite");
    check_passed_over(BYTES("\x80\x04]K\x01\x61."), "Python pickle, but not of a CUDA memory snapshot");
    check_passed_over(BYTES("\x80\x04\x95\x10"), "pickle is cut short");
    check_passed_over(BYTES("\x80\x02\x63torch\nTensor\n."), "opcode GLOBAL");
    check_passed_over(BYTES("\x80\x06\x95\x10"), "binary data");
    check_passed_over(BYTES("\n\x12\x08\x01\x10"), "Perfetto");
    check_passed_over(BYTES("[[1, 2], [[0, 512]]]"), "export_memory_timeline");
    check_passed_over(BYTES("{\"kind\": \"warm\", \"total_s\": 1}\n"), "log of timings");
    check_passed_over(BYTES("----\nVulkan Timings:\n"), "Vulkan log");
    check_passed_over(BYTES("\x1b[1m[12:00] loading\n"), "not a JSON trace");
    check_passed_over(BYTES("{\"learning_rate\": 0.1}"), "has no traceEvents");
    check_passed_over(BYTES("[{\"loss\": 0.3}]"), "has no traceEvents");
}

static void files_that_stand_for_a_trace_are_named_and_not_passed_over(void **state)
{
    check_reported(BYTES("version https://git-lfs.github.com/spec/v1\n"), "Git LFS");
    check_reported(BYTES("\x80\x04}(\x8c\x08segments]"), "pickle is cut short");
    check_reported(BYTES("\x80\x04}(\x8c\x08segments]u."), "snapshot without segments");
    check_reported(BYTES("PK\x03\x04"), "zip archive");
    check_reported(BYTES("BZh91AY"), "bzip2");
    check_reported(BYTES("\3757zXZ\0"), "xz data");
    check_reported(BYTES("\x04\x22\x4d\x18"), "lz4");
    check_reported(BYTES("\0\0\0\0\0\0\0\0"), "zero bytes");
    check_reported(BYTES("Saving\n{\"traceEvents\": []}"), "other text stands before");
    check_reported(BYTES(" \n"), "it is empty");
    check_reported(BYTES("{\"schemaVersion\": 1}"), "has no traceEvents");
    check_reported(BYTES("{\"a\": 1, \"traceEv"), "ends at byte 17");
    check_reported(BYTES("{\"traceEvents\": []}{\"traceEvents\": []}"), "second list of events");
}

static void a_tar_archive_is_known_whatever_its_first_name(void **state)
{
    enum { MAGIC_OFFSET = 257 };
    char archive[512] = "[{}].json";
    memcpy(archive + MAGIC_OFFSET, "ustar", sizeof "ustar");
    check_reported((struct slice){.data = archive, .length = sizeof archive}, "tar archive");
}

static void logs_are_told_from_traces_and_from_binary_files(void **state)
{
    assert_true(sniff_is_log(BYTES("{\"kind\": \"warm\", \"total_s\": 1}\n")));
    assert_true(sniff_is_log(BYTES("loading the model\n")));
    assert_true(sniff_is_log(BYTES("{\"model\": \"llama\"}\nVulkan Timings:\n")));
    assert_false(sniff_is_log(BYTES("{\"model\": \"llama\"}\n")));
    assert_false(sniff_is_log(BYTES("{\"total_s\": 1, \"traceEvents\": []}")));
    assert_false(sniff_is_log(BYTES("[{\"ph\": \"X\", \"name\": \"Vulkan Timings:\"}]")));
    assert_false(sniff_is_log(BYTES("PK\x03\x04Vulkan Timings:")));
    assert_false(sniff_is_log(BYTES("")));
}

UNIT_SUITE(formats)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_of_a_chrome_trace_finds_its_format),
        cmocka_unit_test(unrelated_files_are_named_and_passed_over),
        cmocka_unit_test(files_that_stand_for_a_trace_are_named_and_not_passed_over),
        cmocka_unit_test(a_tar_archive_is_known_whatever_its_first_name),
        cmocka_unit_test(logs_are_told_from_traces_and_from_binary_files),
    };
    return cmocka_run_group_tests_name("formats", tests, NULL, NULL);
}
