#include "base/unknown.h"
#include "report/document.h"
#include "report/top_rows.h"
#include "unit/suite.h"

enum { KIND, NAME, BYTES, SHARE, AGE, FLAG };

static const struct table_column columns[] = {
    [KIND] = {.heading = "kind", .type = COLUMN_TEXT, .rest = REST_SAME},
    [NAME] = {.heading = "name", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [BYTES] = {.heading = "size", .type = COLUMN_BYTES, .rest = REST_SUM},
    [SHARE] = {.heading = "share", .type = COLUMN_SHARE, .rest = REST_SUM},
    [AGE] = {.heading = "age", .type = COLUMN_TIME},
    [FLAG] = {.heading = "flag", .type = COLUMN_FLAG},
};

static void a_new_row_is_empty_and_zero_is_a_value(void **state)
{
    (void)state;
    struct table *table = table_new("test", columns, COUNT_OF(columns));
    table_add_row(table);
    table_add_row(table);
    table_set_text(table, KIND, "");
    table_set_text(table, NAME, "name");
    table_set_integer(table, BYTES, 0);
    table_set_real(table, SHARE, 0);
    table_set_integer(table, AGE, 0);
    table_set_flag(table, FLAG, false);
    for (size_t column = 0; column < COUNT_OF(columns); column++) {
        assert_true(table_is_empty(table, 0, column));
        assert_false(table_is_empty(table, 1, column));
    }
    table_set_real(table, SHARE, INFINITY);
    assert_true(table_is_empty(table, 1, SHARE));
    table_free(table);
}

static void a_table_keeps_its_own_copy_of_texts_and_headings(void **state)
{
    (void)state;
    char text[] = "first";
    struct table *table = table_new("test", &(struct table_column){.heading = text, .type = COLUMN_TEXT}, 1);
    table_add_row(table);
    table_set_text(table, 0, text);
    text[0] = 'w';
    assert_string_equal(table_text(table, 0, 0), "first");
    assert_string_equal(table->columns.items[0].heading, "first");
    table_free(table);
}

/* Row N has 10^N bytes, but for row 2, which has none. */
static bool rank_four_rows(struct table *table, size_t limit)
{
    const int64_t sizes[] = {1, 10, UNKNOWN, 1000};
    struct top_rows top = top_rows_begin(table, limit);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        table_add_row(table);
        table_set_text(table, KIND, "cpu");
        table_set_text(table, NAME, "single");
        table_set_integer(table, BYTES, sizes[i]);
        table_set_real(table, SHARE, 0.25);
        table_set_integer(table, AGE, 7);
        top_rows_add(&top);
    }
    return top_rows_end(&top);
}

static void the_rest_of_a_ranking_adds_up_at_every_limit(void **state)
{
    (void)state;
    const int64_t rest_bytes[] = {1011, 1010, 1000, 1000};
    const char *const rest_labels[] = {"(4 others)", "(3 others)", "(2 others)", "(1 others)"};
    /* All rankings share one table, since each must leave earlier rows alone. */
    struct table *table = table_new("test", columns, COUNT_OF(columns));
    for (size_t limit = 0; limit < 4; limit++) {
        size_t rest = table->row_count + limit;
        assert_true(rank_four_rows(table, limit));
        assert_int_equal(table->row_count, rest + 1);
        assert_string_equal(table_text(table, rest, KIND), "cpu");
        assert_string_equal(table_text(table, rest, NAME), rest_labels[limit]);
        assert_int_equal(table_integer(table, rest, BYTES), rest_bytes[limit]);
        assert_true(table_real(table, rest, SHARE) == 0.25 * (double)(4 - limit));
        assert_true(table_is_empty(table, rest, AGE));
    }
    assert_false(rank_four_rows(table, 4));
    assert_int_equal(table_integer(table, table->row_count - 1, AGE), 7);
    assert_int_equal(table_integer(table, 0, BYTES), 1011);
    table_free(table);
}

static void a_document_takes_any_number_of_tables(void **state)
{
    (void)state;
    struct document document = {0};
    struct table *first = document_add_table(&document, "first", columns, COUNT_OF(columns));
    for (int i = 0; i < 100; i++)
        document_add_table(&document, "later", columns, COUNT_OF(columns));
    table_add_row(document_add_private_table(&document, "private", columns, COUNT_OF(columns)));
    assert_ptr_equal(document_find_table(&document.tables, "first"), first);
    assert_null(document_find_table(&document.tables, "private"));
    assert_false(document_has_rows(&document));
    table_add_row(first);
    assert_true(document_has_rows(&document));
    document_free(&document);
}

UNIT_SUITE(table)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_row_is_empty_and_zero_is_a_value),
        cmocka_unit_test(a_table_keeps_its_own_copy_of_texts_and_headings),
        cmocka_unit_test(the_rest_of_a_ranking_adds_up_at_every_limit),
        cmocka_unit_test(a_document_takes_any_number_of_tables),
    };
    return cmocka_run_group_tests_name("table", tests, NULL, NULL);
}
