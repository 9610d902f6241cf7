/* The log, as a replay gives it back. */
#include "blocks/replay.h"

#include "base/order.h"
#include "unit/memory/brute_force.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <stdlib.h>

static const enum grouping groupings[] = {BY_OP,    BY_OUTER_OP, BY_PHASE, BY_MODULE,
                                          BY_FRAME, BY_STACK,    BY_ROLE};

/* Births and deaths */

/* How many of the sample's first steps have ended by then. */
static uint32_t steps_ended(const struct sample *sample, size_t event)
{
    uint32_t count = 0;
    ARRAY_EACH (step, sample->trace.steps) {
        if (step->span.end > sample->events.items[event].time)
            break;
        count++;
    }
    return count;
}

static void assert_is_block_of(const struct sample *sample, const struct brute_fate *fates,
                               const struct block *block, size_t event)
{
    assert_int_equal(block->size, sample->events.items[event].bytes);
    assert_int_equal(block->requested, block->size);
    assert_int_equal(block->address, sample->events.items[event].address);
    assert_int_equal(block->birth, sample->events.items[event].time);
    assert_int_equal(block->step, steps_ended(sample, event));
    assert_int_equal(block->role, fates[event].role);

    size_t ended_by = fates[event].ended_by;
    if (ended_by == BRUTE_NO_EVENT)
        assert_int_equal(block->death, DEATH_UNSEEN);
    else if (steps_ended(sample, ended_by) == block->step)
        assert_int_equal(block->death, DEATH_IN_ITS_STEP);
    else
        assert_int_equal(block->death, DEATH_IN_A_LATER_STEP);
}

static void check_live(const struct sample *sample, const struct brute_fate *fates, enum sample_device device,
                       size_t position, const struct device_totals *totals)
{
    assert_int_equal(totals->older, brute_older(sample, fates, device, position));
    int64_t expected = 0;
    for (size_t event = 0; event < position; event++)
        if (brute_is_live(fates, event, device, position))
            expected += sample->events.items[event].bytes;
    int64_t in_slots = 0;
    ARRAY_EACH (block, totals->slots)
        in_slots += block->size;
    assert_int_equal(in_slots, expected);
}

/* The log follows only the summary's devices, but has the levels of all. */
static void check_births_and_deaths(struct sample *sample)
{
    bool is_followed[SAMPLE_DEVICE_COUNT] = {false};
    ARRAY_EACH (device, sample->summary.devices)
        is_followed[sample_device_named(device->name)] = true;
    struct brute_fate *fates = brute_fates(sample);
    struct block_log log = sample_log(&sample->trace, &sample->summary, (struct log_options){0});
    struct replay replay;
    replay_open(&replay, &log, (struct replay_options){.by = BY_DEFAULT});

    for (size_t i = 0; i < sample->events.count; i++) {
        assert_true(replay_step(&replay, LATEST_TIME));
        enum sample_device device = fates[i].device;
        const struct change *change = &replay.change;
        assert_int_equal(replay.position, i + 1);
        assert_int_equal(change->event.time, sample->events.items[i].time);
        assert_int_equal(change->event.memory.bytes, sample->events.items[i].bytes);
        assert_int_equal(change->kind, sample->events.items[i].failed ? CHANGE_FAILED : CHANGE_REAL);
        assert_string_equal(sample->trace.devices.items[change->event.device].name,
                            sample_device_names[device]);
        assert_int_equal(change->before, brute_level(sample, device, i));
        assert_int_equal(change->after, brute_level(sample, device, i + 1));

        assert_int_equal(replay.born != NULL, is_followed[device] && fates[i].allocates);
        if (replay.born)
            assert_is_block_of(sample, fates, replay.born, i);
        assert_int_equal(replay.died.count, is_followed[device] && fates[i].ends != BRUTE_NO_EVENT);
        ARRAY_EACH (block, replay.died)
            assert_is_block_of(sample, fates, block, fates[i].ends);
        if (is_followed[device])
            check_live(sample, fates, device, i + 1, &replay.devices[change->event.device]);
    }
    assert_false(replay_step(&replay, LATEST_TIME));
    replay_close(&replay);
    block_log_free(&log);
    free(fates);
}

static void births_deaths_and_live_blocks_match_brute_force(void **state)
{
    sample_check_random(check_births_and_deaths);
}

/* Edits */

struct edit {
    const struct block_log *log;
    enum grouping by;
    const char *dropped; /* owners */
    const char *resized;
};

static int64_t edited_size(const struct edit *edit, struct slice owner, int64_t size)
{
    if (slice_is(owner, edit->dropped))
        return 0;
    return slice_is(owner, edit->resized) ? 3 * size + 1 : size;
}

static int64_t edit_block(const struct block *block, uint32_t device, void *context)
{
    const struct edit *edit = context;
    struct buffer scratch = {0};
    struct slice owner = grouping_owner(edit->by, &edit->log->sites, block->location, block->role, &scratch);
    int64_t size = edited_size(edit, owner, block->size);
    buffer_free(&scratch);
    return size;
}

static size_t blocks_dropped;
static size_t blocks_resized;

static void check_edited_totals(const struct sample *sample, const struct brute_fate *fates,
                                char *const *owners, const struct edit *edit, size_t position,
                                const struct device_totals *totals)
{
    enum sample_device device = fates[position - 1].device;
    int64_t level = brute_level(sample, device, position);
    int64_t roles[ROLE_COUNT] = {0};
    struct owners expected = {0};
    for (size_t event = 0; event < position; event++) {
        if (!brute_is_live(fates, event, device, position))
            continue;
        int64_t recorded = sample->events.items[event].bytes;
        int64_t size = edited_size(edit, slice_of(owners[event]), recorded);
        level += size - recorded;
        roles[fates[event].role] += size;
        owners_row(&expected, slice_of(owners[event]))->bytes += size;
        blocks_dropped += size == 0;
        blocks_resized += size > recorded;
    }
    owners_rank(&expected);

    assert_int_equal(totals->level, level);
    assert_int_equal(totals->older, brute_older(sample, fates, device, position));
    assert_memory_equal(totals->roles, roles, sizeof roles);
    for (uint32_t owner = 0; owner < totals->owners.count; owner++)
        assert_int_equal(totals->owners.items[owner],
                         owners_bytes(&expected, names_text(&totals->owner_names, owner)));
    ARRAY_EACH (row, expected.rows)
        assert_int_equal(names_find(&totals->owner_names, slice_of(row->name)) != NAME_NONE, row->bytes > 0);
    owners_free(&expected);
}

static void check_edit(struct sample *sample)
{
    enum grouping by = groupings[random_below(&sample->random, COUNT_OF(groupings))];
    struct brute_fate *fates = brute_fates(sample);
    char **owners = brute_owners(sample, fates, by);
    struct block_log log = sample_log(&sample->trace, NULL, sample_log_options(by));
    struct edit edit = {.log = &log, .by = by};
    edit.dropped = owners[random_below(&sample->random, (uint32_t)sample->events.count)];
    edit.resized = owners[random_below(&sample->random, (uint32_t)sample->events.count)];

    struct replay replay;
    replay_open(&replay, &log, (struct replay_options){.by = by, .edit = edit_block, .context = &edit});
    for (size_t position = 1; position <= sample->events.count; position++) {
        assert_true(replay_step(&replay, LATEST_TIME));
        const struct device_totals *totals = &replay.devices[replay.change.event.device];
        assert_int_equal(replay.change.after, totals->level);
        check_edited_totals(sample, fates, owners, &edit, position, totals);
    }
    replay_close(&replay);
    block_log_free(&log);
    brute_free_owners(owners);
    free(fates);
}

static void a_replay_with_one_owner_dropped_and_another_resized_matches_brute_force(void **state)
{
    sample_check_random(check_edit);
    assert_true(blocks_dropped > 1000 && blocks_resized > 1000);
}

static int64_t double_size(const struct block *block, uint32_t device, void *context)
{
    return 2 * block->size;
}

static void an_edit_ends_at_a_gap_with_its_blocks(void **state)
{
    struct trace trace = spelled_join(
        TEXTS(FILE_OF(STEP(1, 10, 5) ON_GPU(11, 50, 50)), FILE_OF(STEP(5, 20, 5) ON_GPU(21, 8, 58))));
    struct block_log log = sample_log(&trace, NULL, (struct log_options){0});
    struct replay replay;
    replay_open(&replay, &log, (struct replay_options){.by = BY_DEFAULT, .edit = double_size});
    const int64_t levels[] = {100, 50, 66};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        assert_true(replay_step(&replay, LATEST_TIME));
        assert_int_equal(replay.change.after, levels[i]);
    }
    replay_close(&replay);
    block_log_free(&log);
    trace_free(&trace);
}

/* Long logs */

/* Each block has an operator of its own size, and is freed after the next one is born. */
static void check_long_log(size_t threads)
{
    enum { BLOCK_COUNT = 12000 };
    static const char *const operators[] = {"one", "two", "three"};
    ARRAY(struct sample_event) events = {0};
    ARRAY(struct sample_span) spans = {0};
    for (int64_t i = 1; i <= BLOCK_COUNT; i++) {
        *ARRAY_PUSH(spans) = (struct sample_span)SAMPLE_OPERATOR(operators[i % 3], 10 * i, 10 * i + 2);
        *ARRAY_PUSH(events) = (struct sample_event){
            .time = 10 * i + 1, .bytes = 1 + i % 3, .total = UNKNOWN, .address = 512 * (uint64_t)i};
        if (i > 1)
            *ARRAY_PUSH(events) = (struct sample_event){.time = 10 * i + 5,
                                                        .bytes = -1 - (i - 1) % 3,
                                                        .total = UNKNOWN,
                                                        .address = 512 * (uint64_t)(i - 1)};
    }
    struct sample sample;
    sample_make(&sample, events.items, events.count, spans.items, spans.count);
    struct block_log log = sample_log(&sample.trace, NULL, (struct log_options){.threads = threads});
    struct replay replay;
    replay_open(&replay, &log, (struct replay_options){.by = BY_OP});
    while (replay_step(&replay, LATEST_TIME))
        if (replay.born)
            assert_string_equal(names_text(&replay.devices[0].owner_names, replay.born->owner),
                                operators[replay.born->size - 1]);

    assert_int_equal(replay.position, events.count);
    assert_int_equal(replay.devices[0].level, 1 + BLOCK_COUNT % 3);
    assert_int_equal(replay.devices[0].slots.count, 2);
    assert_int_equal(log.sites.list.count, 1 + COUNT_OF(operators));
    replay_close(&replay);
    block_log_free(&log);
    sample_free(&sample);
    free(events.items);
    free(spans.items);
}

static void a_log_of_many_batches_is_whole_on_any_threads_and_keeps_only_live_blocks(void **state)
{
    check_long_log(1);
    check_long_log(2);
}

UNIT_SUITE(log)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(births_deaths_and_live_blocks_match_brute_force),
        SAMPLE_TEST(a_replay_with_one_owner_dropped_and_another_resized_matches_brute_force),
        cmocka_unit_test(an_edit_ends_at_a_gap_with_its_blocks),
        cmocka_unit_test(a_log_of_many_batches_is_whole_on_any_threads_and_keeps_only_live_blocks),
    };
    return cmocka_run_group_tests_name("log", tests, NULL, NULL);
}
