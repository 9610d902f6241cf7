#include "formats/logs/logs.h"

#include "unit/formats/digest.h"
#include "unit/suite.h"

#define RECORD "{\"kind\":\"warm\",\"total_s\":2,\"phases\":[{\"name\":\"load\",\"secs\":1}]}"

struct outcome {
    bool ok;
    struct log_damage damage;
    struct buffer entries; /* such as "record(load) block(ADD,MUL) " */
    finding_list warnings;
    struct error error;
};

static void describe_entry(void *context, struct log_entry *entry)
{
    struct buffer *out = context;
    buffer_add(out, entry->format == LOG_VULKAN ? "block(" : "record(");
    for (size_t i = 0; i < entry->rows.count; i++) {
        if (i > 0)
            buffer_add(out, ",");
        buffer_add(out, names_text(&entry->names, entry->rows.items[i].name));
    }
    buffer_add(out, ") ");
}

static void read_log(struct outcome *outcome, struct slice text)
{
    *outcome = (struct outcome){0};
    struct source *source = digest_open(text, &(struct read_options){.threads = 1}, &outcome->error);
    assert_non_null(source);
    struct log_sink sink = {.take = describe_entry, .context = &outcome->entries};
    outcome->ok = logs_read(source, sink, &outcome->damage, &outcome->warnings, &outcome->error);
    source_close(source);
}

static void free_outcome(struct outcome *outcome)
{
    buffer_free(&outcome->entries);
    findings_free(&outcome->warnings);
}

static void assert_sound_log(const char *text, const char *entries)
{
    struct outcome outcome;
    read_log(&outcome, slice_of(text));
    assert_true(outcome.ok);
    assert_false(outcome.damage.has_bad_lines);
    assert_int_equal(outcome.warnings.count, 0);
    assert_string_equal(buffer_text(&outcome.entries), entries);
    free_outcome(&outcome);
}

static void a_block_ends_at_its_total_at_the_next_heading_or_with_the_log(void **state)
{
    assert_sound_log("EARLY: 1 x 1 us\n"
                     "Vulkan Timings:\nA: 1 x 1 us\nB: 1 x 1 us\nTotal time: 2 us.\nLATE: 1 x 1 us\n"
                     "Vulkan Timings:\nC: 1 x 1 us\n"
                     "Vulkan Timings:\nD: 1 x 1 us",
                     "block(A,B) block(C) block(D) ");
}

static void records_are_found_among_other_output_and_inside_blocks(void **state)
{
    assert_sound_log("starting {1 of 2}\nINFO bench: " RECORD "\n"
                     "Vulkan Timings:\n{other output}\n" RECORD "\nA: 1 x 1 us\n",
                     "record(load) record(load) block(A) ");
}

static void each_block_has_its_own_prefix(void **state)
{
    assert_sound_log("[1] Vulkan Timings:\n[2] A: 1 x 1 us\nVulkan Timings:\n[3] B: 1 x 1 us\n",
                     "block(A) block([3] B) ");
}

static void crlf_progress_bars_and_a_byte_order_mark_do_no_harm(void **state)
{
    assert_sound_log("\xef\xbb\xbf"
                     "Vulkan Timings:\r\n10%\r50%\rA: 1 x 1 us\r\n  " RECORD "\r\n",
                     "record(load) block(A) ");
}

static void lines_that_straddle_reads_are_whole(void **state)
{
    enum { RECORDS = 5000 };
    struct buffer text = {0};
    struct buffer expected = {0};
    buffer_repeat(&text, RECORD "\n", RECORDS);
    buffer_repeat(&expected, "record(load) ", RECORDS);
    assert_sound_log(buffer_text(&text), buffer_text(&expected));
    buffer_free(&text);
    buffer_free(&expected);
}

static void a_bad_line_is_left_out_with_its_number(void **state)
{
    struct outcome outcome;
    read_log(&outcome, slice_of("\n{\"kind\": \"wa\n" RECORD "\nVulkan Timings:\nA: 1 x\nB: 1 x 1 us\n"));
    assert_true(outcome.ok);
    assert_true(outcome.damage.has_bad_lines);
    assert_string_equal(buffer_text(&outcome.entries), "record(load) block(B) ");
    assert_int_equal(outcome.warnings.count, 2);
    assert_int_equal(outcome.warnings.items[0].severity, SEVERITY_WARNING);
    assert_string_equal(outcome.warnings.items[0].cause, "line 2 is left out: it is not valid JSON");
    assert_string_equal(outcome.warnings.items[1].cause,
                        "line 5 is left out: a row should read NAME: COUNT x MEAN us");
    free_outcome(&outcome);
}

static void assert_last_warning(size_t bad_lines, size_t warnings, const char *last)
{
    struct buffer text = {0};
    buffer_repeat(&text, "{\n", bad_lines);
    buffer_add(&text, RECORD);
    struct outcome outcome;
    read_log(&outcome, buffer_slice(&text));
    assert_int_equal(outcome.warnings.count, warnings);
    assert_string_equal(ARRAY_LAST(outcome.warnings).cause, last);
    free_outcome(&outcome);
    buffer_free(&text);
}

static void bad_lines_after_the_tenth_are_only_counted(void **state)
{
    assert_last_warning(10, 10, "line 10 is left out: it is not valid JSON");
    assert_last_warning(11, 11, "1 more bad line left out");
    assert_last_warning(25, 11, "15 more bad lines left out");
}

static void a_text_without_entries_is_foreign(void **state)
{
    struct outcome outcome;
    read_log(&outcome, slice_of("hello\nA: 1 x 1 us\n"));
    assert_false(outcome.ok);
    assert_true(outcome.error.foreign);
    assert_string_equal(outcome.error.cause,
                        "it has no traceEvents, no usable timings record and no \"Vulkan Timings:\" block");
    free_outcome(&outcome);
}

static void a_line_over_16_mib_is_refused(void **state)
{
    struct buffer text = {0};
    buffer_add(&text, RECORD "\n");
    buffer_repeat(&text, "sixteen letters ", MIB + 1);
    struct outcome outcome;
    read_log(&outcome, buffer_slice(&text));
    assert_false(outcome.ok);
    assert_false(outcome.error.foreign);
    assert_string_equal(outcome.error.cause, "line 2 is longer than 16 MiB, which is the limit");
    assert_string_equal(outcome.error.remedy, "remove it from the log");
    free_outcome(&outcome);
    buffer_free(&text);
}

static void a_failure_to_read_is_an_error_even_after_good_entries(void **state)
{
    /* By RFC 1952 and RFC 1951. There are so many blocks that the fault lies well beyond the source's head.
     */
    enum { BLOCKS = 40, BLOCK_BYTES = 0x8000 };
    static const unsigned char gzip_header[] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3};
    static const unsigned char stored_block_header[] = {0, 0x00, 0x80, 0xff, 0x7f};
    struct buffer file = {0};
    buffer_append(&file, gzip_header, sizeof gzip_header);
    for (int i = 0; i < BLOCKS; i++) {
        buffer_append(&file, stored_block_header, sizeof stored_block_header);
        buffer_printf(&file, "%-*s\n", BLOCK_BYTES - 1, RECORD);
    }
    buffer_repeat(&file, "\xff", 16); /* starts a block of the reserved type */

    struct outcome outcome;
    read_log(&outcome, buffer_slice(&file));
    assert_false(outcome.ok);
    assert_false(outcome.error.foreign);
    assert_non_null(strstr(outcome.error.cause, "gzip"));
    assert_true(outcome.entries.length > 0);
    free_outcome(&outcome);
    buffer_free(&file);
}

UNIT_SUITE(logs)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_ends_at_its_total_at_the_next_heading_or_with_the_log),
        cmocka_unit_test(records_are_found_among_other_output_and_inside_blocks),
        cmocka_unit_test(each_block_has_its_own_prefix),
        cmocka_unit_test(crlf_progress_bars_and_a_byte_order_mark_do_no_harm),
        cmocka_unit_test(lines_that_straddle_reads_are_whole),
        cmocka_unit_test(a_bad_line_is_left_out_with_its_number),
        cmocka_unit_test(bad_lines_after_the_tenth_are_only_counted),
        cmocka_unit_test(a_text_without_entries_is_foreign),
        cmocka_unit_test(a_line_over_16_mib_is_refused),
        cmocka_unit_test(a_failure_to_read_is_an_error_even_after_good_entries),
    };
    return cmocka_run_group_tests_name("logs", tests, NULL, NULL);
}
