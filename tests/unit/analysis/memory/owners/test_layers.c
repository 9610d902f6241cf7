#include "analysis/memory/owners/explain.h"
#include "analysis/memory/owners/layers.h"
#include "base/order.h"
#include "unit/analysis/memory/brute_force.h"
#include "unit/analysis/memory/sample.h"
#include "unit/suite.h"

#include <stdlib.h>

static const enum grouping groupings[] = {BY_OP, BY_OUTER_OP, BY_PHASE, BY_MODULE, BY_FRAME, BY_STACK};

/* One device of a sample, and the layers that were measured for it. */
struct subject {
    const struct sample *sample;
    const struct brute_fate *fates;
    enum sample_device device;
    enum grouping by;
    const struct layers *layers;
};

static struct layer_column column_at(const struct subject *subject, size_t position)
{
    const struct sample *sample = subject->sample;
    size_t rest = subject->layers->count - 1;
    struct layer_column column = {.level = brute_level(sample, subject->device, position)};
    column.bytes[0] = brute_older(sample, subject->fates, subject->device, position);
    column.bytes[rest] = column.level - column.bytes[0];
    for (size_t event = 0; event < position; event++) {
        if (!brute_is_live(subject->fates, event, subject->device, position))
            continue;
        char *owner = brute_owner(sample, event, subject->by);
        for (size_t layer = 1; layer < rest; layer++) {
            if (strcmp(owner, subject->layers->names[layer]) != 0)
                continue;
            column.bytes[layer] += sample->events.items[event].bytes;
            column.bytes[rest] -= sample->events.items[event].bytes;
        }
        free(owner);
    }
    return column;
}

static void check_columns(const struct subject *subject, size_t column_count)
{
    const struct sample *sample = subject->sample;
    const struct layers *layers = subject->layers;
    struct window extent = brute_extent(sample);
    int64_t start = MAXIMUM(sample->window.from, extent.from);
    int64_t end = MAXIMUM(start, MINIMUM(sample->window.to, extent.to));
    int64_t width = (end - start) / (int64_t)column_count + 1;
    assert_true(layers->to == (double)(end + width - extent.from));
    assert_in_range(layers->columns.count, 1, column_count);

    size_t kept = 0;
    struct layer_column previous = {0};
    for (int64_t time = start; time <= end; time += width) {
        size_t first = brute_position(sample, time);
        size_t last = brute_position(sample, MINIMUM(time + width, end + 1));
        struct layer_column expected =
            column_at(subject, brute_peak_position(sample, subject->device, first, last));
        if (kept > 0 && memcmp(expected.bytes, previous.bytes, sizeof expected.bytes) == 0)
            continue;
        assert_true(kept < layers->columns.count);
        const struct layer_column *actual = &layers->columns.items[kept];
        assert_true(actual->x == (double)(time - extent.from));
        assert_int_equal(actual->level, expected.level);
        assert_memory_equal(actual->bytes, expected.bytes, sizeof expected.bytes);
        previous = expected;
        kept++;
    }
    assert_int_equal(layers->columns.count, kept);
}

static void check_layers(struct sample *sample)
{
    enum grouping by = groupings[random_below(&sample->random, COUNT_OF(groupings))];
    size_t column_count = 1 + random_below(&sample->random, 60);
    struct explain_request request = {.at = {.kind = AT_PEAK}, .by = by};
    struct explanation explanations[SAMPLE_DEVICE_COUNT];
    finding_list findings = {0};
    explain_devices(&sample->trace, sample->window, &sample->summary, &request, explanations, &findings);
    findings_free(&findings);

    struct brute_fate *fates = brute_fates(sample);
    for (size_t i = 0; i < sample->summary.devices.count; i++) {
        const struct device_summary *device = &sample->summary.devices.items[i];
        struct layers layers;
        layers_measure(&sample->trace, sample->window, device->number, by, &explanations[i].owners,
                       column_count, &layers);
        struct subject subject = {
            .sample = sample,
            .fates = fates,
            .device = sample_device_named(device->name),
            .by = by,
            .layers = &layers,
        };
        check_columns(&subject, column_count);
        layers_free(&layers);
        explain_free(&explanations[i]);
    }
    free(fates);
}

static void columns_match_brute_force(void **state)
{
    sample_check_random(check_layers);
}

static void the_seven_largest_owners_lie_between_older_memory_and_the_rest(void **state)
{
    const struct owner rows[] = {
        {.name = "a", .bytes = 900}, {.name = OWNER_UNACCOUNTED, .bytes = 850},
        {.name = "b", .bytes = 800}, {.name = "c", .bytes = 700},
        {.name = "d", .bytes = 600}, {.name = "e", .bytes = 500},
        {.name = "f", .bytes = 400}, {.name = "g", .bytes = 300},
        {.name = "h", .bytes = 20},  {.name = OWNER_OLDER, .bytes = 5},
    };
    const char *const names[] = {"(before the trace)", "a", "b", "c", "d", "e", "f", "g", "(all others)"};
    const int64_t sizes[] = {5, 900, 800, 700, 600, 500, 400, 300, 870};
    struct owners owners = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        owners_row(&owners, slice_of(rows[i].name))->bytes = rows[i].bytes;
    owners_rank(&owners);
    const struct sample_event event = {.time = 1000, .bytes = 512, .total = 512};
    struct sample sample;
    sample_make(&sample, &event, 1, NULL, 0);

    struct layers layers;
    layers_measure(&sample.trace, WINDOW_WHOLE, 0, BY_OP, &owners, 10, &layers);
    assert_int_equal(layers.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(layers.names[i], names[i]);
        assert_int_equal(layers.at_moment[i], sizes[i]);
    }
    layers_free(&layers);
    owners_free(&owners);
    sample_free(&sample);
}

UNIT_SUITE(layers)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(columns_match_brute_force),
        cmocka_unit_test(the_seven_largest_owners_lie_between_older_memory_and_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
