#include "base/units.h"
#include "base/unknown.h"
#include "report/folded.h"
#include "report/formats.h"
#include "unit/suite.h"

enum { NAME, BYTES, SHARE, FLAG, SPARK };

static const struct table_column columns[] = {
    [NAME] = {.key = "name", .heading = "owner", .type = COLUMN_TEXT},
    [BYTES] = {.key = "bytes", .heading = "size", .type = COLUMN_BYTES},
    [SHARE] = {.key = "share", .heading = "share", .type = COLUMN_SHARE},
    [FLAG] = {.key = "complete", .heading = "whole", .type = COLUMN_FLAG},
    [SPARK] = {.heading = "timeline", .type = COLUMN_SPARK},
};

static const struct writer_settings plain = {0};

static struct table *add_table(struct document *document)
{
    return document_add_table(document, "owners", columns, COUNT_OF(columns));
}

static void add_row(struct table *table, const char *name, int64_t bytes, double share)
{
    table_add_row(table);
    table_set_text(table, NAME, name);
    table_set_integer(table, BYTES, bytes);
    table_set_real(table, SHARE, share);
}

static void expect_written(const struct document *document, enum report_format format,
                           struct writer_settings settings, const char *expected)
{
    struct buffer out = {0};
    report_write(format, document, &settings, &out);
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

/* The sample has one part of each kind, and a finding of each of two severities. */
static struct document make_sample(void)
{
    struct document document = {0};
    struct table *table = add_table(&document);
    document_heading(&document, "Run %d", 1);
    document_sentence(&document, "It peaks in:");
    document_detail(&document, "step");
    document_break(&document);
    document_sentence(&document, "Then:");
    add_row(table, "mm", 3 * MIB, 0.25);
    table_set_text(table, SPARK, "07");
    add_row(table, "softmax", UNKNOWN, 1);

    struct display *display = document_display(&document, table, 0);
    display_add(display, NAME);
    display_add(display, BYTES);
    display_add(display, FLAG);
    display_add(display, SPARK);
    display_add_with_bar(display, SHARE);
    /* This display has no rows, so nothing of it is written. */
    display_add(document_display(&document, table, 2), NAME);

    findings_add(&document.findings, SEVERITY_NOTE, "a hint");
    findings_add(&document.findings, SEVERITY_WARNING, "it is cut");
    findings_advise(&document.findings, "copy it again");
    return document;
}

static void text_aligns_columns_and_leaves_out_empty_ones(void **state)
{
    (void)state;
    struct document document = make_sample();
    expect_written(&document, FORMAT_TEXT, (struct writer_settings){.ascii = true},
                   "Run 1\n"
                   "It peaks in:\n"
                   "  step\n"
                   "\n"
                   "Then:\n"
                   "\n"
                   "owner        size  timeline   share\n"
                   "mm       3.00 MiB  _#         25.0%  ####\n"
                   "softmax         -  -         100.0%  ################\n");
    expect_written(&document, FORMAT_TEXT, (struct writer_settings){.colour = true},
                   "\x1b[1mRun 1\x1b[0m\n"
                   "It peaks in:\n"
                   "  step\n"
                   "\n"
                   "Then:\n"
                   "\n"
                   "\x1b[2mowner        size  timeline   share\x1b[0m\n"
                   "mm       3.00 MiB  ▁█         25.0%  ████\n"
                   "softmax         -  -         100.0%  ████████████████\n");
    document_free(&document);
}

static void markdown_has_lists_and_tables_but_no_bars(void **state)
{
    (void)state;
    struct document document = make_sample();
    expect_written(&document, FORMAT_MARKDOWN, plain,
                   "### Run 1\n"
                   "\n"
                   "- It peaks in:\n"
                   "  - step\n"
                   "\n"
                   "- Then:\n"
                   "\n"
                   "| owner | size | timeline | share |\n"
                   "| --- | ---: | --- | ---: |\n"
                   "| mm | 3.00 MiB | ▁█ | 25.0% |\n"
                   "| softmax | - | - | 100.0% |\n");
    document_free(&document);
}

static void scripts_get_exact_numbers_and_every_column_with_a_key(void **state)
{
    (void)state;
    struct document document = make_sample();
    struct table *second = document_add_table(&document, "second", columns, COUNT_OF(columns));
    expect_written(&document, FORMAT_CSV, plain,
                   "name,bytes,share,complete\nmm,3145728,0.25,\nsoftmax,,1.0,\n");
    expect_written(&document, FORMAT_JSON, plain,
                   "{\n"
                   "  \"schema\": 1,\n"
                   "  \"warnings\": [\n"
                   "    \"it is cut; copy it again\"\n"
                   "  ],\n"
                   "  \"owners\": [\n"
                   "    {\"name\": \"mm\", \"bytes\": 3145728, \"share\": 0.25, \"complete\": null},\n"
                   "    {\"name\": \"softmax\", \"bytes\": null, \"share\": 1.0, \"complete\": null}\n"
                   "  ],\n"
                   "  \"second\": []\n"
                   "}\n");

    add_row(second, NULL, INT64_MAX, 0.1 + 0.2);
    table_set_flag(second, FLAG, false);
    expect_written(&document, FORMAT_CSV, (struct writer_settings){.table = "second"},
                   "name,bytes,share,complete\n,9223372036854775807,0.30000000000000004,false\n");
    document_free(&document);
}

static void a_name_stays_text_in_every_format(void **state)
{
    (void)state;
    const char *name = "=a,\"b\"|<i>*c_d*_\x1b\n";
    struct document document = {0};
    struct table *table = document_add_table(&document, "t", columns, 1);
    struct table *folded = folded_add_table(&document);
    table_add_row(table);
    table_set_text(table, NAME, name);
    display_add(document_display(&document, table, 0), NAME);
    table_add_row(folded);
    table_set_text(folded, FOLDED_STACK, name);
    table_set_integer(folded, FOLDED_BYTES, 8);

    expect_written(&document, FORMAT_TEXT, plain, "owner\n=a,\"b\"|<i>*c_d*_? \n");
    expect_written(&document, FORMAT_MARKDOWN, plain,
                   "| owner |\n| --- |\n| =a,\"b\"\\|&lt;i&gt;\\*c_d\\*\\_?  |\n");
    expect_written(&document, FORMAT_CSV, plain, "name\n\"'=a,\"\"b\"\"|<i>*c_d*_? \"\n");
    expect_written(&document, FORMAT_FOLDED, plain, "=a,\"b\"|<i>*c_d*_?  8\n");
    expect_written(&document, FORMAT_JSON, plain,
                   "{\n  \"schema\": 1,\n  \"warnings\": [],\n  \"t\": [\n"
                   "    {\"name\": \"=a,\\\"b\\\"|<i>*c_d*_\\u001B\\n\"}\n  ]\n}\n");
    document_free(&document);
}

static void a_long_sentence_is_broken_between_words(void **state)
{
    (void)state;
    struct document document = {0};
    struct buffer words = {0};
    /* Ten words and nine spaces fill the line exactly. */
    buffer_repeat(&words, "123456789 ", 9);
    buffer_add(&words, "1234567890");
    document_sentence(&document, "%s end", buffer_text(&words));
    buffer_add(&words, "\n  end\n");
    expect_written(&document, FORMAT_TEXT, plain, buffer_text(&words));
    buffer_free(&words);
    document_free(&document);
}

/* Returns the line of headings of a table with a long name and that many optional columns, each 8 wide. */
static char *write_wide_headings(size_t optional_count)
{
    struct document document = {0};
    struct buffer text = {0};
    struct table *table = add_table(&document);
    buffer_repeat(&text, "n", 200);
    add_row(table, buffer_text(&text), 3 * MIB, 1);
    struct display *display = document_display(&document, table, 0);
    display_add(display, NAME);
    for (size_t i = 0; i < optional_count; i++)
        display_add_optional(display, BYTES);

    text.length = 0;
    report_write(FORMAT_TEXT, &document, &plain, &text);
    document_free(&document);
    char *headings = buffer_text(&text);
    *strchr(headings, '\n') = '\0';
    return headings;
}

static void a_wide_table_narrows_its_text_before_it_drops_columns(void **state)
{
    (void)state;
    char *two = write_wide_headings(2);
    assert_int_equal(strlen(two), 100);
    /* The name gives way down to 36, which leaves room for six columns of 2 + 8. */
    char *nine = write_wide_headings(9);
    assert_int_equal(strlen(nine), 36 + 6 * 10);
    free(two);
    free(nine);
}

static void a_display_keeps_its_own_rows_and_can_drop_repeats(void **state)
{
    (void)state;
    struct document document = {0};
    struct table *table = add_table(&document);
    add_row(table, "before", 0, 0);
    add_row(table, "a", 1, 0);
    add_row(table, "b", 2, 0);
    add_row(table, "a", 3, 0);
    struct display *display = document_display(&document, table, 1);
    display->without_repeats = true;
    display_add(display, NAME);
    add_row(table, "after", 4, 0);
    expect_written(&document, FORMAT_TEXT, plain, "owner\na\nb\n");
    expect_written(&document, FORMAT_MARKDOWN, plain, "| owner |\n| --- |\n| a |\n| b |\n");
    document_free(&document);
}

static void markdown_shows_a_picture_or_links_a_pdf_and_text_does_neither(void **state)
{
    struct document document = {0};
    document_sentence(&document, "Before");
    document_picture(&document, "my runs/a(1).png");
    document_picture(&document, "b.PDF");
    document_sentence(&document, "After");
    expect_written(&document, FORMAT_MARKDOWN, plain,
                   "- Before\n"
                   "\n"
                   "![Memory over time](my%20runs/a%281%29.png)\n"
                   "\n"
                   "[Memory over time](b.PDF)\n"
                   "\n"
                   "- After\n");
    expect_written(&document, FORMAT_TEXT, plain, "Before\n\nAfter\n");
    document_free(&document);
}

static void a_frame_that_is_cut_at_a_slash_keeps_the_columns_in_line(void **state)
{
    struct document document = {0};
    struct table *table = add_table(&document);
    struct buffer text = {0};
    buffer_repeat(&text, "n", 200);
    buffer_add(&text, "/a.py(1): f");
    add_row(table, buffer_text(&text), 3 * MIB, 1);
    struct display *display = document_display(&document, table, 0);
    display_add(display, NAME);
    display_add(display, BYTES);

    text.length = 0;
    report_write(FORMAT_TEXT, &document, &plain, &text);
    const char *headings = buffer_text(&text);
    const char *row = strchr(headings, '\n') + 1;
    assert_true(slice_starts(slice_of(row), ".../a.py(1): f "));
    assert_int_equal(strcspn(row, "\n"), strcspn(headings, "\n"));
    buffer_free(&text);
    document_free(&document);
}

UNIT_SUITE(writers)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_aligns_columns_and_leaves_out_empty_ones),
        cmocka_unit_test(markdown_has_lists_and_tables_but_no_bars),
        cmocka_unit_test(scripts_get_exact_numbers_and_every_column_with_a_key),
        cmocka_unit_test(a_name_stays_text_in_every_format),
        cmocka_unit_test(a_long_sentence_is_broken_between_words),
        cmocka_unit_test(a_wide_table_narrows_its_text_before_it_drops_columns),
        cmocka_unit_test(a_display_keeps_its_own_rows_and_can_drop_repeats),
        cmocka_unit_test(markdown_shows_a_picture_or_links_a_pdf_and_text_does_neither),
        cmocka_unit_test(a_frame_that_is_cut_at_a_slash_keeps_the_columns_in_line),
    };
    return cmocka_run_group_tests_name("writers", tests, NULL, NULL);
}
