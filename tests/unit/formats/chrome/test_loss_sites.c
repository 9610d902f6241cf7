#include "formats/chrome/loss.h"
#include "unit/suite.h"

#include <inttypes.h>
#include <stdlib.h>

/* A file is spelled with a digit for a memory event at that time, 'r' for an event that was repaired and 'p'
 * for text that was passed over. */

static void append_part(struct loss_sites *whole, struct loss_sites *part, struct slice spelled)
{
    record_list events = {0};
    for (size_t i = 0; i < spelled.length; i++) {
        char letter = spelled.data[i];
        if (letter == 'r')
            loss_sites_add(part, events.count, DAMAGED_TEXT_REPAIRED);
        else if (letter == 'p')
            loss_sites_add(part, events.count, DAMAGED_TEXT_SKIPPED);
        else
            *ARRAY_PUSH(events) = (struct record){.time = letter - '0'};
    }
    loss_sites_finish(part, &events);
    loss_sites_append(whole, part);
    loss_sites_clear(part);
    free(events.items);
}

/* `expected` has "FROM-TO " for each doubt, with nothing for an open end. Frees the losses. */
static void assert_reported(struct loss_sites *losses, const char *expected)
{
    struct trace trace = {0};
    struct builder *builder = builder_new(&trace);
    loss_sites_report(losses, builder);
    struct buffer actual = {0};
    ARRAY_EACH (doubt, trace.damage.doubts) {
        if (doubt->start != -LATEST_TIME)
            buffer_printf(&actual, "%" PRId64, doubt->start);
        buffer_add(&actual, "-");
        if (doubt->end != LATEST_TIME)
            buffer_printf(&actual, "%" PRId64, doubt->end);
        buffer_add(&actual, " ");
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    builder_free(builder);
    trace_free(&trace);
    loss_sites_free(losses);
}

/* Tries every way of cutting the file into parts. */
static void assert_doubts(const char *spelled, const char *expected)
{
    size_t length = strlen(spelled);
    for (uint32_t cuts = 0; cuts < UINT32_C(1) << length; cuts++) {
        struct loss_sites whole = {0};
        struct loss_sites part = {0};
        size_t start = 0;
        for (size_t end = 0; end <= length; end++) {
            if (end < length && !(cuts & (UINT32_C(1) << end)))
                continue;
            append_part(&whole, &part, slice_between(spelled + start, spelled + end));
            start = end;
        }
        loss_sites_free(&part);
        assert_reported(&whole, expected);
    }
}

static void damage_is_in_doubt_from_the_event_before_it_to_the_one_after(void **state)
{
    assert_doubts("123", "");
    assert_doubts("12r45p78", "2-4 5-7 ");
    assert_doubts("3p3", "3-3 ");
}

static void all_damage_between_two_events_is_one_doubt(void **state)
{
    assert_doubts("1rprp5", "1-5 ");
    assert_doubts("1rpr", "1- ");
}

static void outside_the_events_only_text_that_was_passed_over_casts_doubt(void **state)
{
    assert_doubts("r15r", "");
    assert_doubts("p15p", "-1 5- ");
    assert_doubts("p", "");
}

static void where_time_goes_back_one_thread_has_ended_and_another_starts(void **state)
{
    assert_doubts("78r12", "");
    assert_doubts("78p12", "8- -1 ");
}

static void damage_between_parts_counts_as_passed_over(void **state)
{
    struct loss_sites whole = {0};
    struct loss_sites part = {0};
    append_part(&whole, &part, slice_of("12"));
    loss_sites_append_skipped(&whole);
    append_part(&whole, &part, slice_of("67"));
    loss_sites_append_skipped(&whole);
    loss_sites_free(&part);
    assert_reported(&whole, "2-6 7- ");
}

UNIT_SUITE(loss_sites)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_in_doubt_from_the_event_before_it_to_the_one_after),
        cmocka_unit_test(all_damage_between_two_events_is_one_doubt),
        cmocka_unit_test(outside_the_events_only_text_that_was_passed_over_casts_doubt),
        cmocka_unit_test(where_time_goes_back_one_thread_has_ended_and_another_starts),
        cmocka_unit_test(damage_between_parts_counts_as_passed_over),
    };
    return cmocka_run_group_tests_name("loss_sites", tests, NULL, NULL);
}
