#include "unit/suite.h"

#include "store/store.h"

#include <unistd.h>

enum { BATCHES = 60, BATCH_RECORDS = 700 };
enum order { RISING, FALLING, SHUFFLED };

static struct store_limits usual;

static int save_limits(void **state)
{
    usual = store_limits;
    return 0;
}

static int restore_limits(void **state)
{
    store_limits = usual;
    return 0;
}

/* Each record's size is its place in the input. */
static void fill(struct store *store, enum order order)
{
    record_list batch = {0}, spare = {0};
    uint64_t seed = 3;
    for (int64_t place = 0; place < (int64_t)BATCHES * BATCH_RECORDS; place++) {
        int64_t time = order == RISING ? place / 3 : order == FALLING ? -place / 3 : random_below(&seed, 500);
        *ARRAY_PUSH(batch) = (struct record){.time = time, .memory.bytes = place};
        if (batch.count == BATCH_RECORDS) {
            record_sort(&batch, &spare);
            store_add(store, batch.items, batch.count);
            batch.count = 0;
        }
    }
    store_seal(store);
    free(batch.items);
    free(spare.items);
}

static void assert_in_order(struct store *store)
{
    struct record last = {.time = INT64_MIN};
    struct error error;
    int count = 0;
    struct cursor *cursor = cursor_open(store);
    for (const struct record *record; (record = cursor_next(cursor)); count++) {
        assert_true(record->time > last.time ||
                    (record->time == last.time && record->memory.bytes > last.memory.bytes));
        last = *record;
    }
    cursor_close(cursor);
    assert_int_equal(count, BATCHES * BATCH_RECORDS);
    assert_true(store_check(store, &error));
}

static void records_come_back_by_time_and_ties_keep_their_order(void **state)
{
    const struct store_limits limits[] = {usual, {100000, 512}, {0, 512}, {100000, 3}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        for (enum order order = RISING; order <= SHUFFLED; order++) {
            struct store store = {0};
            store_limits = limits[i];
            fill(&store, order);
            assert_int_equal(store.file.is_open, i > 0);
            assert_in_order(&store);
            assert_in_order(&store);
            store_free(&store);
        }
    }
}

static void a_scratch_file_that_loses_data_is_an_error(void **state)
{
    struct store store = {0};
    struct error error;
    store_limits.memory_bytes = 0;
    fill(&store, RISING);
    assert_int_equal(ftruncate(store.file.descriptor, 100000), 0);
    struct cursor *cursor = cursor_open(&store);
    while (cursor_next(cursor))
        continue;
    cursor_close(cursor);
    assert_false(store_check(&store, &error));
    assert_non_null(strstr(error.remedy, "TMPDIR"));
    store_free(&store);
}

UNIT_SUITE(store)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_back_by_time_and_ties_keep_their_order),
        cmocka_unit_test(a_scratch_file_that_loses_data_is_an_error),
    };
    return cmocka_run_group_tests_name("store", tests, save_limits, restore_limits);
}
