#include "base/order.h"
#include "memory/layers.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/model/recording.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <math.h>
#include <stdlib.h>

static const enum grouping groupings[] = {BY_OP,    BY_OUTER_OP, BY_PHASE, BY_MODULE,
                                          BY_FRAME, BY_STACK,    BY_ROLE};

static const double ROUNDING = 1e-9;

/* One device of a sample, and the layers that were measured for it. */
struct subject {
    const struct sample *sample;
    const struct brute_fate *fates;
    char **owners;
    enum sample_device device;
    const struct layer_request *request;
    const struct layers *layers;
};

static struct layer_column column_at(const struct subject *subject, size_t position)
{
    const struct sample *sample = subject->sample;
    size_t rest = subject->layers->count - 1;
    struct layer_column column = {.level = brute_level(sample, subject->device, position)};
    column.bytes[0] = brute_older(sample, subject->fates, subject->device, position);
    column.bytes[rest] = column.level - column.bytes[0];
    for (size_t layer = 1; layer < rest; layer++) {
        column.bytes[layer] = brute_held(sample, subject->fates, subject->owners,
                                         subject->layers->names[layer], subject->device, position);
        column.bytes[rest] -= column.bytes[layer];
    }
    return column;
}

/* Of a time, at which the sweep has reached that position. */
static double place_of(const struct subject *subject, int64_t time, size_t position)
{
    const struct sample *sample = subject->sample;
    if (subject->request->axis == AXIS_TIME)
        return (double)(time - brute_origin(sample));
    if (subject->request->axis == AXIS_STEP)
        return brute_place_among_steps(sample, time);
    double allocations = 0;
    for (size_t i = brute_position(sample, brute_drawn(sample).from); i < position; i++)
        if (sample->events.items[i].bytes > 0 && !sample->events.items[i].failed)
            allocations++;
    return allocations;
}

static void check_columns(const struct subject *subject)
{
    const struct sample *sample = subject->sample;
    const struct layers *layers = subject->layers;
    struct window drawn = brute_drawn(sample);
    size_t position = brute_position(sample, drawn.from);
    size_t end = brute_position(sample, drawn.to + 1);
    double from = place_of(subject, drawn.from, position);
    double extent = place_of(subject, drawn.to, end) - from;
    double width = extent > 0 ? extent / (double)subject->request->columns : 1;
    /* The window's last instant starts one more. */
    size_t count = (size_t)(extent / width) + 1;
    assert_true(fabs(layers->to - (from + (double)count * width)) < ROUNDING);
    assert_in_range(layers->columns.count, 1, subject->request->columns + 1);

    size_t kept = 0;
    struct layer_column previous = {0};
    for (size_t column = 0; column < count; column++) {
        size_t first = position;
        while (position < end &&
               (size_t)((place_of(subject, sample->events.items[position].time, position + 1) - from) /
                        width) == column)
            position++;
        struct layer_column expected =
            column_at(subject, brute_peak_position(sample, subject->device, first, position));
        if (kept > 0 && memcmp(expected.bytes, previous.bytes, sizeof expected.bytes) == 0)
            continue;
        assert_true(kept < layers->columns.count);
        const struct layer_column *actual = &layers->columns.items[kept];
        assert_true(fabs(actual->x - (from + (double)column * width)) < ROUNDING);
        assert_int_equal(actual->level, expected.level);
        assert_memory_equal(actual->bytes, expected.bytes, sizeof expected.bytes);
        assert_false(actual->is_gap);
        previous = expected;
        kept++;
    }
    assert_int_equal(layers->columns.count, kept);
}

static void check_peak(const struct subject *subject)
{
    const struct sample *sample = subject->sample;
    size_t first = brute_position(sample, sample->window.from);
    size_t last = brute_position(sample, sample->window.to + 1);
    struct layer_column expected =
        column_at(subject, brute_peak_position(sample, subject->device, first, last));
    assert_memory_equal(subject->layers->at_moment, expected.bytes, sizeof expected.bytes);
}

static void check_layers(struct sample *sample, enum axis_kind axis)
{
    struct brute_fate *fates = brute_fates(sample);
    enum grouping by = groupings[random_below(&sample->random, COUNT_OF(groupings))];
    struct block_log log = sample_log(&sample->trace, &sample->summary, sample_log_options(by));
    struct moment_request question = {.at = {.kind = AT_PEAK}, .by = by};
    struct explanation explanations[SAMPLE_DEVICE_COUNT];
    struct holdings holdings[SAMPLE_DEVICE_COUNT];
    moment_explain(&log, sample->window, &sample->summary, &question, explanations);
    holdings_measure(&log, sample->window, &sample->summary, by, NULL, holdings);

    char **owners = brute_owners(sample, fates, by);
    for (size_t i = 0; i < sample->summary.devices.count; i++) {
        const struct device_summary *device = &sample->summary.devices.items[i];
        struct layer_request request = {
            .device = device->number,
            .by = by,
            .explanation = &explanations[i],
            .holdings = &holdings[i],
            .axis = axis,
            .columns = 1 + random_below(&sample->random, 60),
        };
        struct layers layers;
        layers_measure(&log, sample->window, &request, &layers);
        struct subject subject = {
            .sample = sample,
            .fates = fates,
            .owners = owners,
            .device = sample_device_named(device->name),
            .request = &request,
            .layers = &layers,
        };
        check_columns(&subject);
        check_peak(&subject);
        layers_free(&layers);
        explanation_free(&explanations[i]);
        holdings_free(&holdings[i]);
    }
    brute_free_owners(owners);
    block_log_free(&log);
    free(fates);
}

static void check_over_time(struct sample *sample)
{
    check_layers(sample, AXIS_TIME);
}

static void check_over_steps(struct sample *sample)
{
    if (brute_step_count(sample) > 0)
        check_layers(sample, AXIS_STEP);
}

static void check_over_events(struct sample *sample)
{
    check_layers(sample, AXIS_EVENTS);
}

static void columns_over_time_match_brute_force(void **state)
{
    sample_check_random(check_over_time);
}

static void columns_over_steps_match_brute_force(void **state)
{
    sample_check_random(check_over_steps);
}

static void columns_over_events_match_brute_force(void **state)
{
    sample_check_random(check_over_events);
}

struct staged_owner {
    const char *name;
    int64_t highest;
    int64_t duration; /* for which it holds that */
    int64_t at_moment;
};

/* The moment has a level of 5000, and 5 of that are older than the trace. */
static void assert_layers(enum grouping by, const struct staged_owner *owners, size_t count,
                          const char *expected)
{
    struct holdings holdings = {0};
    struct explanation explanation = {.level = 5000};
    owners_row(&explanation.roles, slice_of(OWNER_OLDER))->bytes = 5;
    for (size_t i = 0; i < count; i++) {
        names_add(&holdings.owner_names, slice_of(owners[i].name));
        *ARRAY_PUSH(holdings.owners) = (struct holding){
            .highest = owners[i].highest, .byte_time = (double)(owners[i].highest * owners[i].duration)};
        owners_row(by == BY_ROLE ? &explanation.roles : &explanation.owners, slice_of(owners[i].name))
            ->bytes = owners[i].at_moment;
    }
    owners_rank(&explanation.roles);
    owners_rank(&explanation.owners);

    struct trace trace = spelled_load(FILE_OF(ON_GPU(1, 8, 8)));
    struct block_log log = sample_log(&trace, NULL, sample_log_options(by));
    struct layer_request request = {
        .by = by, .explanation = &explanation, .holdings = &holdings, .columns = 10};
    struct layers layers;
    layers_measure(&log, WINDOW_WHOLE, &request, &layers);
    struct buffer actual = {0};
    for (size_t i = 0; i < layers.count; i++)
        buffer_printf(&actual, "%s=%d;", layers.names[i], (int)layers.at_moment[i]);
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    layers_free(&layers);
    block_log_free(&log);
    trace_free(&trace);
    explanation_free(&explanation);
    holdings_free(&holdings);
}

static void the_seven_owners_that_ever_hold_most_lie_between_older_memory_and_the_rest(void **state)
{
    const struct staged_owner owners[] = {
        {.name = "h", .highest = 200, .at_moment = 200},
        {.name = "b", .highest = 800, .at_moment = 80},
        {.name = "a", .highest = 900},
        {.name = "c", .highest = 700, .at_moment = 700},
        {.name = "d", .highest = 600},
        {.name = "e", .highest = 500},
        {.name = "g", .highest = 300, .at_moment = 15},
        {.name = "f", .highest = 400},
    };
    assert_layers(BY_OP, owners, COUNT_OF(owners),
                  "(before the trace)=5;a=0;b=80;c=700;d=0;e=0;f=0;g=15;(all others)=4200;");
}

static void the_long_lived_lie_lowest_and_the_tiny_have_no_layer(void **state)
{
    const struct staged_owner owners[] = {
        {.name = "brief", .highest = 1000, .duration = 2},
        {.name = "lasting", .highest = 10, .duration = 3},
        {.name = "tiny", .highest = 9, .duration = 4, .at_moment = 9},
    };
    assert_layers(BY_OP, owners, COUNT_OF(owners),
                  "(before the trace)=5;lasting=0;brief=0;(all others)=4995;");
}

static void all_roles_have_a_layer_in_a_fixed_order(void **state)
{
    const struct staged_owner roles[] = {
        {.name = "activations", .highest = 4000, .duration = 9, .at_moment = 4000},
        {.name = "gradients", .highest = 900, .duration = 1, .at_moment = 900},
    };
    assert_layers(BY_ROLE, roles, COUNT_OF(roles),
                  "(before the trace)=5;weights=0;persistent=0;optimizer "
                  "state=0;cache=0;gradients=900;activations=4000;"
                  "forward temporaries=0;backward temporaries=0;optimizer temporaries=0;(unaccounted)=95;");
}

/* The caller frees the layers. */
static struct layers measure_roles(struct trace *trace, uint32_t device, enum axis_kind axis, size_t columns)
{
    struct block_log log = sample_log(trace, NULL, sample_log_options(BY_ROLE));
    struct explanation explanation = {0};
    struct layer_request request = {
        .device = device,
        .by = BY_ROLE,
        .explanation = &explanation,
        .axis = axis,
        .columns = columns,
    };
    struct layers layers;
    layers_measure(&log, WINDOW_WHOLE, &request, &layers);
    block_log_free(&log);
    return layers;
}

/* `expected` has "X:OLDER+PERSISTENT " or "X:gap " for each column, with X in `unit`s. */
static void assert_columns_of_cycles(enum axis_kind axis, size_t columns, double unit, const char *expected)
{
    struct trace trace = spelled_join(TEXTS(FILE_OF(STEP(1, 10, 25) ON_GPU(10, 8, 8) ON_GPU(20, 16, 24)),
                                            FILE_OF(STEP(5, 85, 26) ON_GPU(100, 1, 5) ON_GPU(110, 2, 7))));
    struct layers layers = measure_roles(&trace, 0, axis, columns);
    struct buffer actual = {0};
    ARRAY_EACH (column, layers.columns) {
        buffer_printf(&actual, "%g:", column->x / unit);
        if (column->is_gap)
            buffer_add(&actual, "gap ");
        else
            buffer_printf(&actual, "%d+%d ", (int)column->bytes[0], (int)column->bytes[1 + ROLE_PERSISTENT]);
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    layers_free(&layers);
    trace_free(&trace);
}

static void the_time_between_cycles_is_a_gap_after_which_all_is_older(void **state)
{
    assert_columns_of_cycles(AXIS_TIME, 10, MICROSECOND, "0:0+8 10:0+24 30:gap 70:4+0 90:4+1 100:4+3 ");
}

static void a_gap_narrower_than_a_column_is_left_out(void **state)
{
    assert_columns_of_cycles(AXIS_TIME, 2, MICROSECOND, "0:0+24 100:4+3 ");
}

static void an_axis_of_events_has_no_gaps(void **state)
{
    assert_columns_of_cycles(AXIS_EVENTS, 4, 1, "0:0+0 1:0+8 2:0+24 3:4+1 4:4+3 ");
}

static void check_cycles(struct recording *recording)
{
    static const enum axis_kind axes[] = {AXIS_TIME, AXIS_STEP, AXIS_EVENTS};
    enum axis_kind axis = axes[random_below(&recording->random, COUNT_OF(axes))];
    for (uint32_t device = 0; device < RECORDED_DEVICE_COUNT; device++) {
        int64_t peak = recording->baselines[device];
        ARRAY_EACH (change, recording->changes)
            if (change->device == device && change->time <= recording_last_time(recording))
                peak = MAXIMUM(peak, change->level);

        struct layers layers =
            measure_roles(&recording->trace, device, axis, 1 + random_below(&recording->random, 60));
        int64_t highest = INT64_MIN;
        double x = -INFINITY;
        ARRAY_EACH (column, layers.columns) {
            assert_true(x < column->x && column->x < layers.to);
            assert_int_equal(layers_top_of(column, layers.count - 1), column->level);
            x = column->x;
            if (!column->is_gap)
                highest = MAXIMUM(highest, column->level);
        }
        assert_int_equal(highest, peak);
        layers_free(&layers);
    }
}

static void across_cycles_columns_are_in_order_add_up_and_keep_the_peak(void **state)
{
    recording_check_random(check_cycles);
}

UNIT_SUITE(layers)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(columns_over_time_match_brute_force),
        SAMPLE_TEST(columns_over_steps_match_brute_force),
        SAMPLE_TEST(columns_over_events_match_brute_force),
        cmocka_unit_test(the_seven_owners_that_ever_hold_most_lie_between_older_memory_and_the_rest),
        cmocka_unit_test(the_long_lived_lie_lowest_and_the_tiny_have_no_layer),
        cmocka_unit_test(all_roles_have_a_layer_in_a_fixed_order),
        cmocka_unit_test(the_time_between_cycles_is_a_gap_after_which_all_is_older),
        cmocka_unit_test(a_gap_narrower_than_a_column_is_left_out),
        cmocka_unit_test(an_axis_of_events_has_no_gaps),
        RECORDING_TEST(across_cycles_columns_are_in_order_add_up_and_keep_the_peak),
    };
    return cmocka_run_group_tests_name("layers", tests, NULL, NULL);
}
