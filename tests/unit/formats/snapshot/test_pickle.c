/* Pickles that are written byte by byte, as Python's pickletools documents them. */
#include "unit/suite.h"

#include "formats/snapshot/pickle.h"
#include "unit/formats/digest.h"
#include "unit/formats/snapshot/pickled.h"
#include "unit/input/feed.h"

#include <inttypes.h>

#define PICKLE(opcodes) FEED_BYTES("\x80\x04" opcodes ".")

/* The number of a container is how many items it was given. */
enum { TAG_LIST = PICKLE_FIRST_SHAREABLE_TAG, TAG_DICT = PICKLE_FIRST_UNSHARED_TAG };

struct outcome {
    bool is_read;
    struct pickle_result result;
    struct error error;
    struct names texts;
    struct buffer shown; /* each filling in turn, and then the root */
    uint64_t most_bytes;
    bool refuses_dicts;
};

static void show_value(struct outcome *outcome, const struct pickle_value *value)
{
    static const char *const names[] = {[PICKLE_OTHER] = "other",
                                        [PICKLE_EMPTY_LIST] = "[]",
                                        [PICKLE_EMPTY_DICT] = "{}",
                                        [PICKLE_LOST] = "lost"};
    if (value->tag == PICKLE_INTEGER)
        buffer_printf(&outcome->shown, "%" PRId64, value->number);
    else if (value->tag == PICKLE_TEXT)
        buffer_printf(&outcome->shown, "'%s'", names_text(&outcome->texts, (uint32_t)value->number));
    else if (value->tag == TAG_LIST || value->tag == TAG_DICT)
        buffer_printf(&outcome->shown, "%s%" PRId64, value->tag == TAG_LIST ? "list" : "dict", value->number);
    else
        buffer_add(&outcome->shown, names[value->tag]);
}

static void show_items(struct outcome *outcome, const struct pickle_value *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        show_value(outcome, &items[i]);
        buffer_add(&outcome->shown, i + 1 < count ? " " : "; ");
    }
}

static bool fill_list(void *context, struct pickle_value *list, const struct pickle_value *items,
                      size_t count, struct error *error)
{
    show_items(context, items, count);
    list->tag = TAG_LIST;
    list->number += (int64_t)count;
    return true;
}

static bool fill_dict(void *context, struct pickle_value *dict, const struct pickle_value *items,
                      size_t count, struct error *error)
{
    struct outcome *outcome = context;
    if (outcome->refuses_dicts) {
        error_set(error, "no dicts");
        return false;
    }
    show_items(outcome, items, count);
    dict->tag = TAG_DICT;
    dict->number += (int64_t)count;
    return true;
}

static void read_pickle(struct slice bytes, struct outcome *outcome)
{
    struct source *source = digest_open(bytes, &(struct read_options){.threads = 1}, &outcome->error);
    assert_non_null(source);
    struct pickle_reader reader = {
        .fill_list = fill_list,
        .fill_dict = fill_dict,
        .context = outcome,
        .texts = &outcome->texts,
        .most_bytes = outcome->most_bytes,
    };
    outcome->is_read = pickle_read(source, &reader, &outcome->result, &outcome->error);
    if (outcome->is_read)
        show_value(outcome, &outcome->result.root);
    source_close(source);
}

static void free_outcome(struct outcome *outcome)
{
    names_free(&outcome->texts);
    buffer_free(&outcome->shown);
}

static void assert_shows(struct slice bytes, const char *expected)
{
    struct outcome outcome = {0};
    read_pickle(bytes, &outcome);
    assert_string_equal(outcome.error.cause, "");
    assert_string_equal(buffer_text(&outcome.shown), expected);
    assert_false(outcome.result.has_more);
    free_outcome(&outcome);
}

static void assert_refused(struct slice bytes, const char *words)
{
    struct outcome outcome = {0};
    read_pickle(bytes, &outcome);
    assert_false(outcome.is_read);
    pickled_assert_holds(outcome.error.cause, words);
    assert_true(strlen(outcome.error.remedy) > 0);
    free_outcome(&outcome);
}

static void only_protocols_2_to_5_are_probed_as_pickles(void **state)
{
    for (int protocol = 0; protocol < 256; protocol++) {
        char head[] = {'\x80', (char)protocol};
        assert_int_equal(pickle_probe((struct slice){.data = head, .length = 2}),
                         protocol >= 2 && protocol <= 5);
    }
    assert_false(pickle_probe(FEED_BYTES("\x80")));
    assert_false(pickle_probe(FEED_BYTES("\x81\x04")));
}

static void short_integers_are_unsigned_but_for_that_of_four_bytes(void **state)
{
    assert_shows(PICKLE("K\xff"), "255");
    assert_shows(PICKLE("M\x01\xff"), "65281");
    assert_shows(PICKLE("J\xff\xff\xff\x7f"), "2147483647");
    assert_shows(PICKLE("J\xfe\xff\xff\xff"), "-2");
    assert_shows(PICKLE("\x88\x89\x86"), "1 0; list2");
}

static void long_integers_are_in_twos_complement(void **state)
{
    assert_shows(PICKLE("\x8a\x00"), "0");
    assert_shows(PICKLE("\x8a\x02\xff\x00"), "255");
    assert_shows(PICKLE("\x8a\x02\x00\xff"), "-256");
    assert_shows(PICKLE("\x8a\x06\x00\x00\x00\x00\x00\x01"), "1099511627776");
    assert_shows(PICKLE("\x8a\x08\xff\xff\xff\xff\xff\xff\xff\x7f"), "9223372036854775807");
}

static void an_integer_of_nine_bytes_wraps_if_it_fits_64_bits(void **state)
{
    assert_shows(PICKLE("\x8a\x09\xff\xff\xff\xff\xff\xff\xff\xff\x00"), "-1");
    assert_shows(PICKLE("\x8a\x09\x01\x00\x00\x00\x00\x00\x00\x80\x00"), "-9223372036854775807");
    assert_shows(PICKLE("\x8a\x09\x00\x00\x00\x00\x00\x00\x00\x00\x01"), "other");
    assert_shows(PICKLE("\x8a\x0a\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01"), "other");
}

static void equal_texts_of_any_opcode_are_kept_once(void **state)
{
    struct outcome outcome = {0};
    read_pickle(PICKLE("(\x8c\x02hiX\x02\0\0\0hi\x8d\x02\0\0\0\0\0\0\0hi\x8c\0t"), &outcome);
    assert_string_equal(buffer_text(&outcome.shown), "'hi' 'hi' 'hi' ''; list4");
    assert_int_equal(names_count(&outcome.texts), 2);
    free_outcome(&outcome);
}

static void none_floats_bytes_and_sets_are_passed_over(void **state)
{
    assert_shows(PICKLE("N"), "other");
    assert_shows(PICKLE("GRRRRRRRR"), "other");
    assert_shows(PICKLE("C\x01RB\x01\0\0\0R\x8e\x01\0\0\0\0\0\0\0R\x87"), "other other other; list3");
    assert_shows(PICKLE("\x8f(K\x01K\x02\x90"), "other");
    assert_shows(PICKLE("(K\x01K\x02\x91"), "other");
}

static void frames_are_ignored_whatever_size_they_claim(void **state)
{
    assert_shows(PICKLE("\x95\xff\xff\xff\xff\xff\xff\xff\xffK\x01\x95\0\0\0\0\0\0\0\0\x85"), "1; list1");
}

static void a_container_is_shown_each_batch_of_its_items(void **state)
{
    assert_shows(PICKLE("]K\1a(K\2K\3e(e"), "1; 2 3; list3");
    assert_shows(PICKLE("}K\1K\2s(K\3K\4K\5K\6u"), "1 2; 3 4 5 6; dict6");
    assert_shows(PICKLE("](}(K\1]K\2auK\3e"), "2; 1 list1; dict2 3; list2");
}

static void an_empty_container_is_never_filled(void **state)
{
    assert_shows(PICKLE("(](e}(u)(tt"), "[] {} [] []; list4");
}

static void a_container_is_recalled_whole_whether_remembered_before_or_after_filling(void **state)
{
    assert_shows(PICKLE("]\x94(K\1K\2eK\3ah\0\x86"), "1 2; 3; list3 list3; list2");
    assert_shows(PICKLE("](K\1K\2eq\0h\0\x86"), "1 2; list2 list2; list2");
}

static void memos_may_count_from_1_and_be_overwritten(void **state)
{
    assert_shows(PICKLE("(K\7q\1\x8c\1xr\2\0\0\0j\1\0\0\0h\2K\5q\1h\1t"), "7 'x' 7 'x' 5 5; list6");
}

static void what_a_memo_cannot_hold_is_recalled_as_lost(void **state)
{
    assert_shows(PICKLE("}\x94K\1K\2sh\0\x86"), "1 2; dict2 lost; list2");
    assert_shows(PICKLE("J\0\0\0\x10\x94h\0\x86"), "268435456 lost; list2");
    assert_shows(PICKLE("J\xff\xff\xff\xff\x94h\0\x86"), "-1 lost; list2");
}

static void a_container_that_holds_itself_is_shown_as_it_was_then(void **state)
{
    assert_shows(PICKLE("]\x94h\0a"), "[]; list1");
    assert_shows(PICKLE("}\x94K\1h\0s"), "1 {}; dict2");
}

static void a_tree_of_shared_references_is_not_expanded(void **state)
{
    struct buffer bytes = {0};
    struct buffer expected = {0};
    buffer_add(&bytes, "\x80\x04NN\x86");
    buffer_add(&expected, "other other; ");
    /* Each tuple holds the one before twice, which makes 2^100 leaves. */
    for (int level = 1; level < 100; level++) {
        buffer_printf(&bytes, "q%ch%c\x86", level, level);
        buffer_add(&expected, "list2 list2; ");
    }
    buffer_add(&bytes, ".");
    buffer_add(&expected, "list2");
    assert_shows(buffer_slice(&bytes), buffer_text(&expected));
    buffer_free(&bytes);
    buffer_free(&expected);
}

static void each_opcode_that_runs_code_is_refused_by_name(void **state)
{
    static const char *const opcodes[][2] = {
        {"c", "GLOBAL"},  {"\x93", "STACK_GLOBAL"}, {"R", "REDUCE"},       {"b", "BUILD"},   {"i", "INST"},
        {"o", "OBJ"},     {"\x81", "NEWOBJ"},       {"\x92", "NEWOBJ_EX"}, {"\x82", "EXT1"}, {"\x83", "EXT2"},
        {"\x84", "EXT4"}, {"P", "PERSID"},          {"Q", "BINPERSID"},
    };
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        char *bytes = alloc_printf("\x80\x04N%s.", opcodes[i][0]);
        char *words = alloc_printf("the opcode %s at byte 3 would import or run code", opcodes[i][1]);
        assert_refused(slice_of(bytes), words);
        free(bytes);
        free(words);
    }
}

static void each_kind_of_damage_is_named(void **state)
{
    assert_refused(PICKLE("\xff"), "no opcode of plain data, before byte 3");
    assert_refused(PICKLE("]e"), "a mark is missing");
    assert_refused(PICKLE("\x94"), "no object to remember");
    assert_refused(PICKLE("N(\x94"), "no object to remember");
    assert_refused(PICKLE("N\x94h\1"), "an object that it does not have");
    assert_refused(PICKLE("Na"), "items have no container");
    assert_refused(PICKLE("](Na"), "items have no container");
    assert_refused(PICKLE("}Na"), "do not fit their container");
    assert_refused(PICKLE("}(Nu"), "do not fit their container");
    assert_refused(PICKLE("]\x94h\0Na"), "do not fit their container");
    assert_refused(PICKLE("N(N\x86"), "a tuple lacks items");
    assert_refused(PICKLE(""), "without its one object");
    assert_refused(PICKLE("NN"), "without its one object");
    assert_refused(PICKLE("(N"), "without its one object");
}

static void marks_nest_64_deep_and_no_deeper(void **state)
{
    struct buffer bytes = {0};
    buffer_repeat(&bytes, "(", 64);
    buffer_repeat(&bytes, "\x91", 64);
    buffer_add(&bytes, ".");
    assert_shows(buffer_slice(&bytes), "other");
    bytes.length = 64;
    buffer_add(&bytes, "(");
    assert_refused(buffer_slice(&bytes), "more than 64 levels of nesting");
    buffer_free(&bytes);
}

static void a_text_over_16_mib_is_refused_by_its_count_alone(void **state)
{
    assert_refused(PICKLE("X\0\0\0\1"), "cut short");
    assert_refused(PICKLE("X\1\0\0\1"), "more than 16,777,216 bytes in one text");
    assert_refused(PICKLE("\x8d\xff\xff\xff\xff\xff\xff\xff\xff"), "bytes in one text");
    assert_refused(PICKLE("B\xff\xff\xff\xff"), "bytes in one text");
}

static void a_memo_far_ahead_is_refused_before_room_is_made_for_it(void **state)
{
    assert_refused(PICKLE("Nq\2"), "leap");
    assert_refused(PICKLE("Nr\xff\xff\xff\x0f"), "leap");
    assert_refused(PICKLE("Nr\xff\xff\xff\xff"), "leap");
}

static void too_many_objects_outside_containers_are_refused(void **state)
{
    enum { RUN_LENGTH = 1 << 10 };
    char run[RUN_LENGTH + 1] = {0};
    memset(run, 'N', RUN_LENGTH);
    struct buffer bytes = {0};
    buffer_repeat(&bytes, run, (1 << 25) / RUN_LENGTH);
    buffer_add(&bytes, "N");
    assert_refused(buffer_slice(&bytes), "more than 33,554,432 objects outside any container");

    /* References take the shortcut, which must stop at the limit too. */
    bytes.length = 0;
    buffer_add(&bytes, "Nq\1");
    buffer_repeat(&bytes, "h\1h\1h\1h\1h\1h\1h\1h\1", (1 << 25) / 8 + 10);
    assert_refused(buffer_slice(&bytes), "more than 33,554,432 objects outside any container");
    buffer_free(&bytes);
}

static void a_pickle_that_is_cut_at_any_byte_says_where(void **state)
{
    struct slice whole =
        PICKLE("\x95\1\0\0\0\0\0\0\0}\x94(\x8c\1x](J\1\0\0\0M\2\0\x8a\1\3eq\1X\1\0\0\0yj\1\0\0\0u");
    assert_shows(whole, "1 2 3; 'x' list3 'y' list3; dict4");
    for (size_t length = 2; length < whole.length; length++) {
        char *words = alloc_printf("cut short after %zu bytes", length);
        assert_refused((struct slice){.data = whole.data, .length = length}, words);
        free(words);
    }
}

/* Such runs take a shortcut. This one is longer than a read, and than the stack's room at first. */
static void a_long_run_of_references_and_integers_gives_each_item(void **state)
{
    const struct {
        struct slice bytes;
        const char *shown;
    } items[] = {
        {FEED_BYTES("h\0"), "'x'"},
        {FEED_BYTES("j\1\0\0\0"), "7"},
        {FEED_BYTES("K\xff"), "255"},
        {FEED_BYTES("M\x01\xff"), "65281"},
        {FEED_BYTES("J\xfe\xff\xff\xff"), "-2"},
        {FEED_BYTES("\x8a\x00"), "0"},
        {FEED_BYTES("\x8a\x01\x80"), "-128"},
        {FEED_BYTES("\x8a\x06\x00\x00\x00\x00\x00\x01"), "1099511627776"},
        {FEED_BYTES("\x8a\x08\xff\xff\xff\xff\xff\xff\xff\x7f"), "9223372036854775807"},
        {FEED_BYTES("\x8a\x09\x00\x00\x00\x00\x00\x00\x00\x00\x01"), "other"},
    };
    struct buffer bytes = {0};
    struct buffer expected = {0};
    buffer_add(&bytes, "\x80\x04(\x8c\1x\x94K\7\x94");
    buffer_add(&expected, "'x' 7");
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        size_t choice = random_below(&seed, COUNT_OF(items));
        buffer_add_slice(&bytes, items[choice].bytes);
        buffer_printf(&expected, " %s", items[choice].shown);
    }
    buffer_add(&bytes, "t.");
    buffer_add(&expected, "; list200002");
    assert_shows(buffer_slice(&bytes), buffer_text(&expected));
    buffer_free(&bytes);
    buffer_free(&expected);
}

static void a_wrong_reference_within_a_run_is_named_where_it_stands(void **state)
{
    enum { ROOM = 100 };
    const struct slice runs[] = {FEED_BYTES("h\0K\0K\0K\0h\1"), FEED_BYTES("h\0M\0\0j\1\0\0\0")};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        struct buffer bytes = {0};
        buffer_add(&bytes, "N\x94(");
        buffer_repeat(&bytes, "N", ROOM);
        buffer_add(&bytes, "\x91");
        buffer_add_slice(&bytes, runs[i]);
        buffer_repeat(&bytes, "N", ROOM);
        assert_refused(buffer_slice(&bytes), "an object that it does not have, before byte 114");
        buffer_free(&bytes);
    }
}

static void a_long_text_is_read_whole_through_compression(void **state)
{
    struct slice text = feed_text(1 << 20);
    struct buffer plain = {0};
    buffer_add_slice(&plain, FEED_BYTES("\x80\x04X\0\0\x10\0"));
    buffer_add_slice(&plain, text);
    buffer_add(&plain, ".");
    struct buffer packed = {0};
    feed_add_gzip(&packed, buffer_slice(&plain));
    struct outcome outcome = {0};
    read_pickle(buffer_slice(&packed), &outcome);
    assert_true(outcome.is_read);
    feed_assert_equal(names_slice(&outcome.texts, 0), text);
    free_outcome(&outcome);
    buffer_free(&plain);
    buffer_free(&packed);
}

static void bytes_after_the_end_are_noted_and_not_read(void **state)
{
    struct outcome outcome = {0};
    read_pickle(PICKLE("K\1.R"), &outcome);
    assert_string_equal(buffer_text(&outcome.shown), "1");
    assert_true(outcome.result.has_more);
    free_outcome(&outcome);
}

static void the_caller_can_stop_the_reading_with_its_own_error(void **state)
{
    struct outcome outcome = {.refuses_dicts = true};
    read_pickle(PICKLE("}NNsN\x86"), &outcome);
    assert_false(outcome.is_read);
    assert_string_equal(outcome.error.cause, "no dicts");
    free_outcome(&outcome);
}

static void what_lies_far_beyond_the_most_bytes_is_left_unread(void **state)
{
    struct buffer bytes = {0};
    buffer_repeat(&bytes, "\x80\x04", 1 << 20);
    buffer_add(&bytes, "R");
    struct outcome outcome = {.most_bytes = 100};
    read_pickle(buffer_slice(&bytes), &outcome);
    assert_false(outcome.is_read);
    assert_true(outcome.result.is_left_unread);
    assert_string_equal(outcome.error.cause, "");
    free_outcome(&outcome);
    buffer_free(&bytes);
}

UNIT_SUITE(pickle)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_protocols_2_to_5_are_probed_as_pickles),
        cmocka_unit_test(short_integers_are_unsigned_but_for_that_of_four_bytes),
        cmocka_unit_test(long_integers_are_in_twos_complement),
        cmocka_unit_test(an_integer_of_nine_bytes_wraps_if_it_fits_64_bits),
        cmocka_unit_test(equal_texts_of_any_opcode_are_kept_once),
        cmocka_unit_test(none_floats_bytes_and_sets_are_passed_over),
        cmocka_unit_test(frames_are_ignored_whatever_size_they_claim),
        cmocka_unit_test(a_container_is_shown_each_batch_of_its_items),
        cmocka_unit_test(an_empty_container_is_never_filled),
        cmocka_unit_test(a_container_is_recalled_whole_whether_remembered_before_or_after_filling),
        cmocka_unit_test(memos_may_count_from_1_and_be_overwritten),
        cmocka_unit_test(what_a_memo_cannot_hold_is_recalled_as_lost),
        cmocka_unit_test(a_container_that_holds_itself_is_shown_as_it_was_then),
        cmocka_unit_test(a_tree_of_shared_references_is_not_expanded),
        cmocka_unit_test(each_opcode_that_runs_code_is_refused_by_name),
        cmocka_unit_test(each_kind_of_damage_is_named),
        cmocka_unit_test(marks_nest_64_deep_and_no_deeper),
        cmocka_unit_test(a_text_over_16_mib_is_refused_by_its_count_alone),
        cmocka_unit_test(a_memo_far_ahead_is_refused_before_room_is_made_for_it),
        cmocka_unit_test(too_many_objects_outside_containers_are_refused),
        cmocka_unit_test(a_pickle_that_is_cut_at_any_byte_says_where),
        cmocka_unit_test(a_long_run_of_references_and_integers_gives_each_item),
        cmocka_unit_test(a_wrong_reference_within_a_run_is_named_where_it_stands),
        cmocka_unit_test(a_long_text_is_read_whole_through_compression),
        cmocka_unit_test(bytes_after_the_end_are_noted_and_not_read),
        cmocka_unit_test(the_caller_can_stop_the_reading_with_its_own_error),
        cmocka_unit_test(what_lies_far_beyond_the_most_bytes_is_left_unread),
    };
    return cmocka_run_group_tests_name("pickle", tests, NULL, NULL);
}
