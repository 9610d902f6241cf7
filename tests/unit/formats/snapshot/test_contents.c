/* What is taken from a snapshot's dicts and lists, and which are refused. */
#include "unit/suite.h"

#include "formats/snapshot/contents.h"
#include "unit/formats/digest.h"
#include "unit/formats/snapshot/pickled.h"

#define ANY_SEGMENT SEGMENT(0, 2M, GAP(2M))

static bool read_contents(const char *literal, bool keeps_stacks, struct snapshot_contents *contents,
                          struct error *error)
{
    struct buffer bytes = {0};
    pickled_write(&bytes, literal);
    struct source *source = digest_open(buffer_slice(&bytes), &(struct read_options){.threads = 1}, error);
    assert_non_null(source);
    bool is_read = contents_read(source, keeps_stacks, contents, error);
    source_close(source);
    buffer_free(&bytes);
    return is_read;
}

static struct snapshot_contents contents_of(const char *literal)
{
    struct snapshot_contents contents = {0};
    struct error error = {0};
    if (!read_contents(literal, true, &contents, &error))
        fail_msg("it was refused: %s", error.cause);
    return contents;
}

static struct error refusal_of(const char *literal)
{
    struct snapshot_contents contents = {0};
    struct error error = {0};
    assert_false(read_contents(literal, true, &contents, &error));
    contents_free(&contents);
    return error;
}

static void assert_faulty(const char *literal, const char *part)
{
    struct error error = refusal_of(literal);
    pickled_assert_holds(error.cause, part);
    assert_false(error.foreign);
}

/* `expected` has a digit for each frame's line, outermost first. */
static void assert_lines(const struct snapshot_contents *contents, uint32_t stack, const char *expected)
{
    frame_number_list frames = {0};
    call_stacks_list(&contents->stacks, stack, &frames);
    assert_int_equal(frames.count, strlen(expected));
    for (size_t i = 0; i < frames.count; i++)
        assert_int_equal(call_stacks_frame(&contents->stacks, frames.items[i]).line, expected[i] - '0');
    free(frames.items);
}

static void a_segment_gives_its_place_and_its_blocks(void **state)
{
    struct snapshot_contents contents =
        contents_of(SNAPSHOT(ANY_SEGMENT SEGMENT_WITH("device:3 is_expandable:1", 8M, 2K,
                                                      BLOCK(active_allocated, 512, 4, "") PENDING(512)
                                                          BLOCK(active_awaiting_free, 512, 9, "") GAP(512)),
                             ""));
    assert_int_equal(contents.segments.count, 2);
    assert_false(contents.all_segments.items[0].segment.is_expandable);
    const struct dumped_segment *second = &contents.all_segments.items[1];
    assert_int_equal(second->device, 3);
    assert_int_equal(second->segment.start, 8 * MIB);
    assert_int_equal(second->segment.end, 8 * MIB + 2 * KIB);
    assert_true(second->segment.is_expandable);
    assert_int_equal(second->blocks.count, 4);
    const struct dumped_block *blocks = &contents.blocks.items[second->blocks.first];
    assert_int_equal(blocks[0].size, 512);
    assert_int_equal(blocks[0].requested, 4);
    enum block_state expected[] = {BLOCK_ALLOCATED, BLOCK_PENDING, BLOCK_PENDING, BLOCK_FREE};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(blocks[i].state, expected[i]);
    contents_free(&contents);
}

static void an_entry_gives_nanoseconds_and_a_failure_the_free_memory(void **state)
{
    struct snapshot_contents contents = contents_of(SNAPSHOT(
        ANY_SEGMENT,
        ENTRY_AT(17, alloc, 1K, 5, "") "{action:oom size:99999999M device_free:3M} {action:user_defined}"));
    struct entry entry = *entry_list_get(&contents.entries, 0);
    assert_int_equal(entry.action, ACTION_ALLOC);
    assert_int_equal(entry.time, 17000);
    assert_int_equal(entry.address, KIB);
    assert_int_equal(entry.size, 5);
    assert_int_equal(entry.stack, NO_STACK);
    entry = *entry_list_get(&contents.entries, 1);
    assert_int_equal(entry.action, ACTION_OOM);
    assert_int_equal(entry.time, UNKNOWN);
    assert_int_equal(entry.size, 99999999 * MIB);
    assert_int_equal(entry.address, 3 * MIB);
    assert_int_equal(entry_list_get(&contents.entries, 2)->action, ACTION_OTHER);
    contents_free(&contents);
}

static void a_bare_list_of_old_segments_has_owners_in_its_blocks_histories(void **state)
{
    struct snapshot_contents contents =
        contents_of("[{device:0 address:0 total_size:512 blocks:[{size:512 state:active_allocated history:["
                    "{addr:0 real_size:4 frames:[{filename:a.py name:f line:1}]}"
                    "{addr:0 real_size:8 frames:[{filename:a.py name:f line:2}]}]}]}]");
    assert_int_equal(contents.segments.count, 1);
    assert_int_equal(contents.histories.count, 0);
    assert_int_equal(contents.blocks.items[0].requested, UNKNOWN);
    assert_lines(&contents, contents.blocks.items[0].stack, "1");
    contents_free(&contents);
}

static void lists_that_come_in_several_parts_are_joined(void **state)
{
    struct snapshot_contents contents =
        contents_of(SNAPSHOT(SEGMENT(0, 1K,
                                     OWNED(512, FRAME("a.py", 1, "f") "|" FRAME("a.py", 2, "f")
                                                    FRAME("a.py", 3, "f")) "|" GAP(512)) "|" ANY_SEGMENT,
                             FREE(0, 1) "|" FREE(0, 2) "|" ENTRY(alloc, 0, 3) "] | [] [" FREE(0, 4)));
    assert_int_equal(contents.segments.count, 2);
    assert_int_equal(contents.all_segments.items[0].blocks.count, 2);
    assert_lines(&contents, contents.blocks.items[0].stack, "321");
    assert_int_equal(contents.histories.count, 3);
    const struct item_range *histories = &contents.all_histories.items[contents.histories.first];
    assert_int_equal(histories[0].count, 5);
    assert_int_equal(histories[1].count, 0);
    assert_int_equal(histories[2].first, 5);
    assert_int_equal(histories[2].count, 2);
    contents_free(&contents);
}

#define SHARING_SNAPSHOT                                                                                     \
    SNAPSHOT(SEGMENT(0, 512, "{state:active_allocated size:512 frames:[" IN_FORWARD "=0]=1}"),               \
             "{action:alloc addr:0 size:1 frames:@1} {action:alloc addr:0 size:1 frames:[@0 @0]}")

static void an_entry_may_share_the_frames_or_the_stack_of_a_block(void **state)
{
    struct snapshot_contents contents = contents_of(SHARING_SNAPSHOT);
    assert_lines(&contents, entry_list_get(&contents.entries, 0)->stack, "7");
    assert_lines(&contents, entry_list_get(&contents.entries, 1)->stack, "77");
    contents_free(&contents);
}

static void stacks_are_dropped_unless_they_are_wanted(void **state)
{
    struct snapshot_contents contents = {0};
    struct error error;
    assert_true(read_contents(SHARING_SNAPSHOT, false, &contents, &error));
    assert_int_equal(contents.blocks.items[0].stack, NO_STACK);
    assert_int_equal(entry_list_get(&contents.entries, 1)->stack, NO_STACK);
    assert_int_equal(call_stacks_frame_count(&contents.stacks), 0);
    contents_free(&contents);
}

static void the_hosts_segments_and_entries_are_kept_apart(void **state)
{
    struct snapshot_contents contents = contents_of(SNAPSHOT_WITH(
        ANY_SEGMENT, FREE(0, 1), "host_segments:[" ANY_SEGMENT ANY_SEGMENT "] host_traces:[" FREE(0, 2) "]"));
    assert_int_equal(contents.segments.first, 0);
    assert_int_equal(contents.segments.count, 1);
    assert_int_equal(contents.host_segments.count, 2);
    assert_int_equal(contents.host_history.first, 2);
    assert_int_equal(contents.histories.count, 1);
    assert_int_equal(contents.all_histories.items[contents.histories.first].count, 2);
    contents_free(&contents);
}

static void pools_that_differ_in_anything_get_their_own_numbers(void **state)
{
    const struct pool different[] = {
        {.id = {0, 1}},
        {.id = {0, 2}},
        {.id = {1, 2}},
        {.id = {1, 2}, .stream = 7},
        {.id = {1, 2}, .stream = 7, .is_small = true},
    };
    struct pools pools = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(different); i++) {
        size_t place = i % COUNT_OF(different);
        assert_int_equal(pools_add(&pools, different[place]), place);
        assert_int_equal(pools_add(&pools, different[place]), place);
    }
    pools_free(&pools);
}

static void the_allocators_settings_give_the_rounding(void **state)
{
    struct snapshot_contents contents = contents_of(SNAPSHOT_WITH(
        ANY_SEGMENT, "", "allocator_settings:{max_split_size:64M roundup_power2_divisions:{'1':2 '8':4}}"));
    assert_int_equal(contents.settings.rounding.max_split_size, 64 * MIB);
    assert_int_equal(contents.settings.rounding.divisions[0], 2);
    assert_int_equal(contents.settings.rounding.divisions[3], 4);
    contents_free(&contents);

    contents = contents_of(SNAPSHOT_WITH(ANY_SEGMENT, "", "allocator_settings:{max_split_size:-1}"));
    assert_int_equal(contents.settings.rounding.max_split_size, 0);
    contents_free(&contents);
}

static void an_entry_or_a_segment_that_stands_there_twice_is_refused(void **state)
{
    assert_faulty(SNAPSHOT(ANY_SEGMENT, ENTRY(alloc, 0, 1) "=0 @0"), "its device_traces are not");
    assert_faulty(SNAPSHOT(ANY_SEGMENT, ENTRY(alloc, 0, 1) "] =0 @0 ["), "its device_traces are not");
    assert_faulty(SNAPSHOT(ANY_SEGMENT "=0 @0", ""), "its segments are not");
}

static void an_item_that_lacks_a_key_or_has_an_impossible_value_is_refused(void **state)
{
    assert_faulty(SNAPSHOT(ANY_SEGMENT, "{action:alloc size:1}"), "its device_traces");
    assert_faulty(SNAPSHOT(ANY_SEGMENT, ENTRY(alloc, 0, -1)), "its device_traces");
    assert_faulty(SNAPSHOT(ANY_SEGMENT, ENTRY(alloc, 0, 16777217M)), "its device_traces");
    assert_faulty(SNAPSHOT(ANY_SEGMENT, ENTRY(alloc, -512, 1K)), "its device_traces");
    assert_faulty(SNAPSHOT(ANY_SEGMENT, "1 |" ENTRY(alloc, 0, 1)), "its device_traces");
    assert_faulty(SNAPSHOT(SEGMENT(0, 0, ""), ""), "its segments");
    assert_faulty(SNAPSHOT(SEGMENT(0, 512, USED(0)), ""), "its segments");
    assert_faulty(SNAPSHOT(SEGMENT_WITH("device:-1", 0, 512, GAP(512)), ""), "its segments");
    assert_faulty(SNAPSHOT_WITH(ANY_SEGMENT, "", "external_annotations:[{stage:END}]"),
                  "its external_annotations");
}

static void a_pickle_of_other_data_is_foreign(void **state)
{
    struct error error = refusal_of("{losses:[3 2 1]}");
    pickled_assert_holds(error.cause, "not of a CUDA memory snapshot");
    assert_true(error.foreign);
    assert_true(refusal_of("{text:'a transcript of speech, in parts' parts:{segments:[1]}}").foreign);
}

UNIT_SUITE(snapshot_contents)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_segment_gives_its_place_and_its_blocks),
        cmocka_unit_test(an_entry_gives_nanoseconds_and_a_failure_the_free_memory),
        cmocka_unit_test(a_bare_list_of_old_segments_has_owners_in_its_blocks_histories),
        cmocka_unit_test(lists_that_come_in_several_parts_are_joined),
        cmocka_unit_test(an_entry_may_share_the_frames_or_the_stack_of_a_block),
        cmocka_unit_test(stacks_are_dropped_unless_they_are_wanted),
        cmocka_unit_test(the_hosts_segments_and_entries_are_kept_apart),
        cmocka_unit_test(pools_that_differ_in_anything_get_their_own_numbers),
        cmocka_unit_test(the_allocators_settings_give_the_rounding),
        cmocka_unit_test(an_entry_or_a_segment_that_stands_there_twice_is_refused),
        cmocka_unit_test(an_item_that_lacks_a_key_or_has_an_impossible_value_is_refused),
        cmocka_unit_test(a_pickle_of_other_data_is_foreign),
    };
    return cmocka_run_group_tests_name("snapshot_contents", tests, NULL, NULL);
}
