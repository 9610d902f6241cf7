#include "base/order.h"
#include "memory/samples.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <stdlib.h>

/* One device of a sample, and its part of the atlas. */
struct subject {
    bool keeps_all_blocks;
    const struct sample *sample;
    const struct brute_fate *fates;
    char **owners; /* for each event, as are the roles */
    char **roles;
    enum sample_device device;
    const struct atlas *atlas;
    const struct device_atlas *result;
};

static int64_t held_by(const struct subject *subject, char *const *names, const char *name, size_t position)
{
    return brute_held(subject->sample, subject->fates, names, name, subject->device, position);
}

static void check_census(const struct subject *subject, const struct census *census, size_t position)
{
    assert_int_equal(census->older, brute_older(subject->sample, subject->fates, subject->device, position));
    int64_t in_roles = 0;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        assert_int_equal(census->roles[role],
                         held_by(subject, subject->roles, brute_role_names[role], position));
        in_roles += census->roles[role];
    }

    int64_t in_owners = 0;
    for (size_t i = 0; i < MINIMUM(census->owner_count, MOST_OWNERS_OF_A_MOMENT); i++) {
        const struct owner_share *share = &census->owners[i];
        const char *name = names_text(&subject->atlas->texts, share->owner);
        assert_int_equal(share->bytes, held_by(subject, subject->owners, name, position));
        assert_true(i == 0 || share->bytes <= census->owners[i - 1].bytes);
        in_owners += share->bytes;
    }
    if (census->owner_count <= MOST_OWNERS_OF_A_MOMENT)
        assert_int_equal(in_owners, in_roles);
}

/* The blocks that are kept as live hold no more than their owner does. */
static void check_blocks(const struct subject *subject, const struct census *census, size_t position)
{
    for (size_t i = 0; i < MINIMUM(census->owner_count, MOST_OWNERS_OF_A_MOMENT); i++) {
        int64_t kept = 0;
        ARRAY_EACH (block, subject->result->blocks)
            if (block->owner == census->owners[i].owner && block->serial < census->next_serial &&
                block->death > position)
                kept += block->size;
        if (subject->keeps_all_blocks)
            assert_int_equal(kept, census->owners[i].bytes);
        else
            assert_true(kept <= census->owners[i].bytes);
    }
}

static void check_device(const struct subject *subject)
{
    const struct sample *sample = subject->sample;
    size_t first = brute_position(sample, sample->window.from);
    size_t last = brute_position(sample, sample->window.to + 1);
    size_t peak = brute_peak_position(sample, subject->device, first, last);
    int64_t lowest = INT64_MAX;
    for (size_t position = first; position <= last; position++)
        lowest = MINIMUM(lowest, brute_level(sample, subject->device, position));

    bool has_peak = false;
    int64_t kept_lowest = INT64_MAX;
    for (size_t i = 0; i < subject->result->stretches.count; i++) {
        const struct event_stretch *stretch = &subject->result->stretches.items[i];
        assert_int_equal(stretch->level, brute_level(sample, subject->device, stretch->position));
        check_census(subject, &subject->result->censuses.items[i], stretch->position);
        check_blocks(subject, &subject->result->censuses.items[i], stretch->position);
        kept_lowest = MINIMUM(kept_lowest, stretch->lowest);
        if (stretch->position == peak)
            has_peak = true;
    }
    assert_true(has_peak);
    assert_int_equal(kept_lowest, lowest);
    assert_int_equal(ARRAY_LAST(subject->result->stretches).last, brute_level(sample, subject->device, last));
}

static void check_sample(struct sample *sample)
{
    struct atlas atlas = {0};
    finding_list findings = {0};
    bool is_ample = random_below(&sample->random, 4) == 0;
    struct atlas_request request = {.moments = is_ample ? 100000 : 1 + random_below(&sample->random, 100)};
    atlas_measure(&sample->trace, sample->window, &sample->summary, &request, &atlas, &findings);
    struct brute_fate *fates = brute_fates(sample);
    struct subject subject = {
        .sample = sample,
        .fates = fates,
        .owners = brute_owners(sample, fates, atlas.by),
        .roles = brute_owners(sample, fates, BY_ROLE),
        .atlas = &atlas,
        .keeps_all_blocks = is_ample,
    };
    do {
        for (size_t i = 0; i < sample->summary.devices.count; i++) {
            subject.device = sample_device_named(sample->summary.devices.items[i].name);
            subject.result = &atlas.devices.items[i];
            check_device(&subject);
        }
        subject.keeps_all_blocks = false;
    } while (atlas_coarsen(&atlas));
    brute_free_owners(subject.owners);
    brute_free_owners(subject.roles);
    free(fates);
    findings_free(&findings);
    atlas_free(&atlas);
}

static void every_moment_matches_brute_force_however_coarse(void **state)
{
    sample_check_random(check_sample);
}

#define OPERATOR(name, ts) SPAN_OF(7, "cpu_op", name, ts, 2)

static void after_a_gap_an_owners_blocks_are_older_memory(void **state)
{
    struct trace trace = spelled_join(TEXTS(FILE_OF(STEP(1, 10, 5) OPERATOR("a", 10) ON_GPU(11, 50, 50)),
                                            FILE_OF(STEP(5, 20, 5) OPERATOR("b", 20) ON_GPU(21, 8, 58))));
    struct summary summary;
    summary_measure(&trace, WINDOW_WHOLE, NULL, &summary);
    struct atlas atlas = {0};
    finding_list findings = {0};
    atlas_measure(&trace, WINDOW_WHOLE, &summary, &(struct atlas_request){.moments = 100}, &atlas, &findings);

    const struct device_atlas *device = &atlas.devices.items[0];
    const struct census *last = &ARRAY_LAST(device->censuses);
    assert_int_equal(last->older, 50);
    assert_int_equal(last->owner_count, 1);
    assert_string_equal(names_text(&atlas.texts, last->owners[0].owner), "b");
    assert_int_equal(device->blocks.count, 2);
    assert_int_equal(device->blocks.items[0].size, 8);
    assert_true(device->blocks.items[1].death < ARRAY_LAST(device->stretches).position);

    findings_free(&findings);
    atlas_free(&atlas);
    summary_free(&summary);
    trace_free(&trace);
}

UNIT_SUITE(atlas)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(every_moment_matches_brute_force_however_coarse),
        cmocka_unit_test(after_a_gap_an_owners_blocks_are_older_memory),
    };
    return cmocka_run_group_tests_name("atlas", tests, NULL, NULL);
}
