#include "unit/suite.h"

#include "store/store.h"
#include "unit/base/sandbox.h"

#include <unistd.h>

/* A batch is longer than a cursor's narrow read, and a merged run longer than its wide one. */
enum {
    BATCH_RECORDS = 700,
    RECORDS = 60 * BATCH_RECORDS,
    BATCH_BYTES = BATCH_RECORDS * sizeof(struct record)
};

enum arrival { RISING, FALLING, SHUFFLED };

static struct store_limits usual_limits;

static int set_up(void **state)
{
    usual_limits = store_limits;
    return sandbox_enter(state);
}

static int tear_down(void **state)
{
    store_limits = usual_limits;
    return sandbox_leave(state);
}

/* Times repeat, within batches and between them. */
static int64_t time_of(int64_t place, enum arrival arrival, uint64_t *seed)
{
    if (arrival == RISING)
        return place / 3;
    if (arrival == FALLING)
        return -place / 3;
    return random_below(seed, 500);
}

/* Each record's size is its place in the input. */
static void add_records(struct store *store, enum arrival arrival)
{
    record_list batch = {0};
    record_list spare = {0};
    uint64_t seed = 3;
    for (int64_t place = 0; place < RECORDS; place++) {
        *ARRAY_PUSH(batch) = (struct record){.time = time_of(place, arrival, &seed), .memory.bytes = place};
        if (batch.count == BATCH_RECORDS) {
            record_sort(&batch, &spare);
            store_add(store, batch.items, batch.count);
            batch.count = 0;
        }
    }
    free(batch.items);
    free(spare.items);
}

/* Checks the order of what a cursor gives, and returns how many records that is. */
static int count_in_order(struct store *store)
{
    struct record last = {.time = INT64_MIN};
    int count = 0;
    struct cursor *cursor = store_open_cursor(store);
    const struct record *record;
    while ((record = cursor_next(cursor))) {
        assert_true(record->time >= last.time);
        if (record->time == last.time)
            assert_true(record->memory.bytes > last.memory.bytes);
        last = *record;
        count++;
    }
    assert_null(cursor_next(cursor));
    cursor_close(cursor);
    return count;
}

/* Reads each kind of input twice. Returns whether all of them needed the file. */
static bool check_each_arrival(void)
{
    static const enum arrival arrivals[] = {RISING, FALLING, SHUFFLED};
    bool all_spilled = true;
    for (size_t i = 0; i < COUNT_OF(arrivals); i++) {
        struct store store = {0};
        struct error error;
        add_records(&store, arrivals[i]);
        store_seal(&store);
        assert_int_equal(count_in_order(&store), RECORDS);
        assert_int_equal(count_in_order(&store), RECORDS);
        assert_true(store_check(&store, &error));
        if (!store.file.is_open)
            all_spilled = false;
        store_free(&store);
    }
    return all_spilled;
}

static void assert_lost_records(const struct store *store)
{
    struct error error;
    assert_false(store_check(store, &error));
    assert_non_null(strstr(error.remedy, "TMPDIR"));
}

static void records_in_memory_come_back_by_time_and_ties_keep_their_order(void **state)
{
    /* A store that used the file would fail. Each store must also give its share of the budget back. */
    setenv("TMPDIR", "missing", 1);
    store_limits.memory_bytes = RECORDS * sizeof(struct record);
    assert_false(check_each_arrival());
}

static void records_in_the_file_come_back_in_order(void **state)
{
    store_limits.memory_bytes = 0;
    assert_true(check_each_arrival());
}

static void records_partly_in_memory_come_back_in_order(void **state)
{
    store_limits.memory_bytes = 3 * BATCH_BYTES;
    assert_true(check_each_arrival());
}

static void records_merged_in_groups_come_back_in_order(void **state)
{
    store_limits = (struct store_limits){.memory_bytes = 3 * BATCH_BYTES, .fan_in = 3};
    assert_true(check_each_arrival());
}

static void only_runs_that_overlap_are_merged(void **state)
{
    struct store store = {0};
    store_limits.fan_in = 3;
    add_records(&store, FALLING);
    store_seal(&store);
    assert_int_equal(store.runs.count, 60);
    store_free(&store);

    add_records(&store, SHUFFLED);
    store_seal(&store);
    assert_int_equal(store.runs.count, 3); /* by way of 20 and 7 */
    store_free(&store);
}

static void an_empty_store_gives_nothing(void **state)
{
    struct store store = {0};
    store_add(&store, NULL, 0);
    store_seal(&store);
    assert_int_equal(count_in_order(&store), 0);
    store_free(&store);
}

static void cursors_go_their_own_ways_and_can_stop_early(void **state)
{
    struct store store = {0};
    store_limits.memory_bytes = 0;
    add_records(&store, RISING);
    store_seal(&store);
    struct cursor *cursor = store_open_cursor(&store);
    assert_int_equal(cursor_next(cursor)->memory.bytes, 0);
    assert_int_equal(count_in_order(&store), RECORDS);
    assert_int_equal(cursor_next(cursor)->memory.bytes, 1);
    cursor_close(cursor);
    store_free(&store);
}

static void a_scratch_file_that_cannot_be_made_is_an_error(void **state)
{
    struct store store = {0};
    setenv("TMPDIR", "missing", 1);
    store_limits.memory_bytes = BATCH_BYTES;
    add_records(&store, RISING);
    store_seal(&store);
    assert_lost_records(&store);
    store_free(&store);
}

static void a_scratch_file_that_loses_data_is_an_error(void **state)
{
    struct store store = {0};
    store_limits.memory_bytes = 0;
    add_records(&store, RISING);
    store_seal(&store);
    assert_int_equal(ftruncate(store.file.descriptor, (off_t)store.runs.items[20].place_in_file), 0);
    assert_int_equal(count_in_order(&store), 20 * BATCH_RECORDS);
    assert_lost_records(&store);
    store_free(&store);
}

static void data_that_is_lost_before_a_merge_is_an_error(void **state)
{
    struct store store = {0};
    store_limits = (struct store_limits){.memory_bytes = 0, .fan_in = 3};
    add_records(&store, SHUFFLED);
    assert_int_equal(ftruncate(store.file.descriptor, (off_t)store.runs.items[4].place_in_file), 0);
    store_seal(&store);
    assert_lost_records(&store);
    store_free(&store);
}

/* Each word takes turns at being the same as before, slightly different, and anything at all. */
static void packing_keeps_every_bit_of_any_record(void **state)
{
    enum { COUNT = 20000, WORDS = sizeof(struct record) / sizeof(uint64_t) };
    struct record *records = alloc_zeroed(COUNT, sizeof *records);
    uint64_t words[WORDS] = {0};
    uint64_t seed = 5;
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t word = 0; word < WORDS; word++) {
            uint32_t bits = i > COUNT / 2 ? 63 : random_below(&seed, 65);
            uint64_t change = bits == 0 ? 0 : (seed | UINT64_C(1) << 63) >> (64 - bits);
            words[word] += random_below(&seed, 2) ? change : -change;
        }
        memcpy(&records[i], words, sizeof words);
    }
    struct spill_file file = {0};
    spill_file_append(&file, records, 7);
    struct spill_place place = {.offset = spill_file_start_run(&file)};
    spill_file_append(&file, records, 100);
    spill_file_append(&file, records + 100, COUNT - 100);
    place.end = file.size;

    struct record *read = alloc_zeroed(COUNT, sizeof *read);
    for (size_t done = 0; done < COUNT;) {
        size_t wanted = 1 + random_below(&seed, 6000);
        size_t count = spill_file_read(&file, &place, MINIMUM(wanted, COUNT - done), read + done);
        assert_true(count > 0);
        done += count;
    }
    assert_memory_equal(read, records, COUNT * sizeof *records);
    assert_int_equal(place.offset, file.size);
    spill_file_close(&file);
    free(read);
    free(records);
}

static void records_that_are_alike_take_little_of_the_file(void **state)
{
    store_limits.memory_bytes = 0;
    struct store store = {0};
    add_records(&store, RISING);
    assert_in_range(store.file.size, RECORDS, RECORDS * sizeof(struct record) / 8);
    store_free(&store);
}

UNIT_SUITE(store)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(records_in_memory_come_back_by_time_and_ties_keep_their_order, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(records_in_the_file_come_back_in_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(records_partly_in_memory_come_back_in_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(records_merged_in_groups_come_back_in_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(packing_keeps_every_bit_of_any_record, set_up, tear_down),
        cmocka_unit_test_setup_teardown(records_that_are_alike_take_little_of_the_file, set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_runs_that_overlap_are_merged, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_empty_store_gives_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(cursors_go_their_own_ways_and_can_stop_early, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_scratch_file_that_cannot_be_made_is_an_error, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_scratch_file_that_loses_data_is_an_error, set_up, tear_down),
        cmocka_unit_test_setup_teardown(data_that_is_lost_before_a_merge_is_an_error, set_up, tear_down),
    };
    return cmocka_run_group_tests_name("store", tests, NULL, NULL);
}
