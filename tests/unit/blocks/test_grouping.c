#include "blocks/owners.h"
#include "blocks/sites.h"
#include "model/wants.h"
#include "store/cursor.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

#include <stdlib.h>

static const enum grouping groupings[] = {BY_OP,    BY_OUTER_OP, BY_PHASE, BY_MODULE,
                                          BY_FRAME, BY_STACK,    BY_ROLE};

static const struct frame_skips no_skips = {0};

static void assert_has_open_spans(const struct sample *sample, const struct sites *sites,
                                  struct location location, const struct sample_event *event)
{
    frame_list frames = {0};
    sites_list_frames(sites, location, &frames);
    size_t depth = 0;
    ARRAY_EACH (span, sample->spans) {
        if (!brute_is_open(span, event->thread, event->time) || (span->traits & TRAIT_GENERATED_CALL))
            continue;
        assert_true(depth < frames.count);
        assert_true(slice_is(frames.items[depth].name, sample_lasting_name(span)));
        depth++;
    }
    assert_int_equal(frames.count, depth);
    free(frames.items);
}

static void check_owner(const struct sample *sample, const struct brute_fate *fates, size_t event,
                        const struct sites *sites, struct location location, enum grouping by)
{
    struct buffer scratch = {0};
    struct slice owner = grouping_owner(by, sites, location, fates[event].role, &scratch);
    char *actual = alloc_printf("%.*s", (int)owner.length, owner.data);
    char *expected = brute_owner(sample, fates, event, by);
    assert_string_equal(actual, expected);
    free(actual);
    free(expected);
    buffer_free(&scratch);
}

static void check_frames(struct sample *sample)
{
    /* With few questions, many spans start and end between two of them. */
    uint32_t odds = 1 + random_below(&sample->random, 8);
    struct brute_fate *fates = brute_fates(sample);
    struct sites sites = {0};
    struct site_finder *finder = site_finder_open(&sample->trace, no_skips, true, &sites);
    struct cursor *cursor = trace_open_memory_events(&sample->trace);
    for (size_t i = 0; i < sample->events.count; i++) {
        const struct record *record = cursor_next(cursor);
        if (random_below(&sample->random, odds) > 0)
            continue;
        if (random_below(&sample->random, 2) == 0) {
            check_owner(sample, fates, i, &sites, site_finder_phase(finder, record), BY_PHASE);
            continue;
        }
        struct location location = site_finder_location(finder, record);
        assert_has_open_spans(sample, &sites, location, &sample->events.items[i]);
        for (size_t by = 0; by < COUNT_OF(groupings); by++)
            check_owner(sample, fates, i, &sites, location, groupings[by]);
    }
    cursor_close(cursor);
    site_finder_close(finder);
    sites_free(&sites);
    free(fates);
}

static void frames_and_owners_match_brute_force(void **state)
{
    sample_check_random(check_frames);
}

static void python_calls_are_read_only_for_groupings_that_show_them(void **state)
{
    const unsigned always = WANT_BLOCKS | WANT_STEPS | WANT_PHASES | WANT_OPERATORS | WANT_BACKWARD;
    assert_int_equal(grouping_wants(BY_OP), always);
    assert_int_equal(grouping_wants(BY_OUTER_OP), always);
    assert_int_equal(grouping_wants(BY_PHASE), always);
    assert_int_equal(grouping_wants(BY_ROLE), always);
    assert_int_equal(grouping_wants(BY_DEFAULT), always | WANT_FRAMES | WANT_SEQUENCES);
    assert_int_equal(grouping_wants(BY_MODULE), always | WANT_FRAMES | WANT_SEQUENCES);
    assert_int_equal(grouping_wants(BY_FRAME), always | WANT_FRAMES | WANT_SEQUENCES);
    assert_int_equal(grouping_wants(BY_STACK), always | WANT_FRAMES | WANT_SEQUENCES);
}

static void assert_settles_quietly(struct trace_contents has, enum grouping chosen, enum grouping expected)
{
    struct trace trace = {.has = has};
    finding_list findings = {0};
    assert_int_equal(grouping_settle(&trace, chosen, no_skips, &findings), expected);
    assert_int_equal(findings.count, 0);
}

static void assert_settles_saying(struct trace_contents has, enum grouping chosen, enum grouping expected,
                                  enum severity severity, const char *text)
{
    struct trace trace = {.has = has};
    finding_list findings = {0};
    assert_int_equal(grouping_settle(&trace, chosen, no_skips, &findings), expected);
    assert_int_equal(findings.count, 1);
    sample_assert_finding(&findings.items[0], severity, text);
    findings_free(&findings);
}

static void with_python_calls_every_grouping_stands_and_frame_is_the_default(void **state)
{
    const struct trace_contents has = {.frames = true};
    assert_settles_quietly(has, BY_DEFAULT, BY_FRAME);
    for (size_t i = 0; i < COUNT_OF(groupings); i++)
        assert_settles_quietly(has, groupings[i], groupings[i]);
}

static void without_python_calls_owners_are_operators(void **state)
{
    const struct trace_contents has = {.operators = true};
    assert_settles_quietly(has, BY_DEFAULT, BY_OP);
    assert_settles_quietly(has, BY_OUTER_OP, BY_OUTER_OP);
    assert_settles_saying(
        has, BY_MODULE, BY_OP, SEVERITY_WARNING,
        "it has no Python frames, so owners are operators; record with with_stack=True for --by module");
    assert_settles_saying(
        has, BY_FRAME, BY_OP, SEVERITY_WARNING,
        "it has no Python frames, so owners are operators; record with with_stack=True for --by frame");
    assert_settles_saying(has, BY_STACK, BY_STACK, SEVERITY_NOTE,
                          "its stacks have no Python frames; record with with_stack=True to add them");
}

static void without_operators_phases_are_suggested(void **state)
{
    const struct trace_contents has = {0};
    assert_settles_quietly(has, BY_DEFAULT, BY_PHASE);
    assert_settles_quietly(has, BY_PHASE, BY_PHASE);
    assert_settles_quietly(has, BY_ROLE, BY_ROLE);
    assert_settles_saying(
        has, BY_OP, BY_OP, SEVERITY_NOTE,
        "it has no operators, as after a small export; try --by phase, or record with ProfilerActivity.CPU");
}

static void the_modules_that_lightning_annotates_need_no_python_calls(void **state)
{
    struct trace trace = {.has.operators = true};
    names_add(&trace.names, slice_of("[pl][module]torch.nn.Linear: net.0"));
    finding_list findings = {0};
    assert_int_equal(grouping_settle(&trace, BY_MODULE, no_skips, &findings), BY_MODULE);
    assert_int_equal(findings.count, 0);
    names_free(&trace.names);
}

static void a_pattern_that_skips_nothing_gets_a_warning(void **state)
{
    struct trace trace = {.has.frames = true};
    names_add(&trace.names, slice_of("transformers/llama.py(7): forward"));
    char *patterns[] = {"transformers/*", "transformers"};
    struct frame_skips skips = {.patterns = patterns, .count = COUNT_OF(patterns)};
    finding_list findings = {0};
    assert_int_equal(grouping_settle(&trace, BY_FRAME, skips, &findings), BY_FRAME);
    assert_int_equal(findings.count, 1);
    sample_assert_finding(&findings.items[0], SEVERITY_WARNING,
                          "no Python frame matches --skip 'transformers'; a pattern must match a whole frame "
                          "or file, as 'transformers/*' does");
    findings_free(&findings);
    names_free(&trace.names);
}

UNIT_SUITE(grouping)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(frames_and_owners_match_brute_force),
        cmocka_unit_test(python_calls_are_read_only_for_groupings_that_show_them),
        cmocka_unit_test(with_python_calls_every_grouping_stands_and_frame_is_the_default),
        cmocka_unit_test(without_python_calls_owners_are_operators),
        cmocka_unit_test(without_operators_phases_are_suggested),
        cmocka_unit_test(the_modules_that_lightning_annotates_need_no_python_calls),
        cmocka_unit_test(a_pattern_that_skips_nothing_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
