#include "fit/checkpoint.h"

#include "unit/fit/written.h"
#include "unit/suite.h"

enum { LAYERS = 3, HIDDEN = 100, WEIGHT = 60, LOSS = 5000 };

struct layer_traits {
    bool saves_input;
    bool saves_output;
    bool casts_weight;
    bool returns_inner; /* as a skip connection */
    bool returns_mask;
    bool fills_cache; /* with a further block, which outlives the step */
};

static int64_t now(const struct history *history)
{
    return (int64_t)history->events.count;
}

static void add_tensor(call_tensor_list *tensors, struct module_call call, enum tensor_kind kind,
                       uint32_t block)
{
    *ARRAY_PUSH(*tensors) = (struct call_tensor){.call = call.forward, .kind = kind, .block = block};
}

/* Returns the level at the loss, which is a large temporary after the last layer. */
static int64_t level_at_loss(struct layer_traits traits)
{
    struct history history = {0};
    module_call_list calls = {0};
    call_tensor_list tensors = {0};
    uint32_t states[LAYERS + 1] = {written_block(&history, 1, HIDDEN, ROLE_ACTIVATIONS)};
    uint32_t inner[LAYERS];
    for (size_t i = 0; i < LAYERS; i++) {
        struct module_call call = {.forward.from = now(&history)};
        inner[i] = written_block(&history, 2, WEIGHT / 2, ROLE_ACTIVATIONS);
        ARRAY_LAST(history.blocks).may_be_cast_weight = traits.casts_weight;
        states[i + 1] = written_block(&history, 3, HIDDEN, ROLE_ACTIVATIONS);
        if (traits.fills_cache) {
            written_block(&history, 9, WEIGHT, ROLE_FORWARD_TEMPORARIES);
            ARRAY_LAST(history.blocks).is_of_cache = true;
        }
        call.forward.to = now(&history);
        *ARRAY_PUSH(calls) = call;
        if (traits.returns_mask) {
            add_tensor(&tensors, call, TENSOR_INPUT, states[i]);
            add_tensor(&tensors, call, TENSOR_OUTPUT, states[i + 1]);
            add_tensor(&tensors, call, TENSOR_OUTPUT_SAVED_LATER, inner[i]);
        }
        if (!traits.saves_input && (!traits.saves_output || i == 0))
            written_event(&history, EVENT_FREE, states[i]);
    }
    written_event(&history, EVENT_FREE, written_block(&history, 4, LOSS, ROLE_FORWARD_TEMPORARIES));
    if (!traits.saves_output)
        written_event(&history, EVENT_FREE, states[LAYERS]);

    uint32_t flowing = written_block(&history, 5, HIDDEN, ROLE_BACKWARD_TEMPORARIES);
    for (size_t i = LAYERS; i > 0; i--) {
        uint32_t of_skip = 0;
        if (traits.returns_inner)
            of_skip = written_block(&history, 8, WEIGHT, ROLE_BACKWARD_TEMPORARIES);
        calls.items[i - 1].backward.from = now(&history);
        written_block(&history, 6, WEIGHT, ROLE_GRADIENTS);
        uint32_t next = written_block(&history, 7, HIDDEN, ROLE_BACKWARD_TEMPORARIES);
        written_event(&history, EVENT_FREE, flowing);
        flowing = next;
        if (traits.saves_output)
            written_event(&history, EVENT_FREE, states[i]);
        if (traits.returns_inner)
            written_event(&history, EVENT_FREE, of_skip);
        written_event(&history, EVENT_FREE, inner[i - 1]);
        if (traits.saves_input)
            written_event(&history, EVENT_FREE, states[i - 1]);
        calls.items[i - 1].backward.to = now(&history);
    }

    struct history edited =
        checkpoint_apply(&history, &(struct recorded_device){.calls = calls, .tensors = tensors}, 0);
    int64_t *sizes = history_sizes(&edited);
    int64_t peak = history_find_peak(&edited, sizes).bytes;
    free(sizes);
    free(calls.items);
    free(tensors.items);
    history_free(&edited);
    history_free(&history);
    return peak - LOSS;
}

static void each_layer_keeps_just_its_input_whoever_saved_that(void **state)
{
    assert_int_equal(level_at_loss((struct layer_traits){.saves_input = true}), (LAYERS + 1) * HIDDEN);
    assert_int_equal(level_at_loss((struct layer_traits){.saves_output = true}), (LAYERS + 1) * HIDDEN);
    assert_int_equal(level_at_loss((struct layer_traits){0}), (LAYERS + 1) * HIDDEN);
}

static void autocast_keeps_its_copies_of_the_weights_until_backward(void **state)
{
    assert_int_equal(level_at_loss((struct layer_traits){.saves_input = true, .casts_weight = true}),
                     (LAYERS + 1) * HIDDEN + LAYERS * WEIGHT / 2);
}

static void a_saved_block_that_gets_a_gradient_from_outside_stays(void **state)
{
    assert_int_equal(level_at_loss((struct layer_traits){.saves_input = true, .returns_inner = true}),
                     (LAYERS + 1) * HIDDEN + LAYERS * WEIGHT / 2);
}

static void a_saved_mask_stays_if_a_recording_says_that_a_later_node_needs_it(void **state)
{
    assert_int_equal(level_at_loss((struct layer_traits){.saves_input = true, .returns_mask = true}),
                     (LAYERS + 1) * HIDDEN + LAYERS * WEIGHT / 2);
}

static void a_cache_of_keys_and_values_is_turned_off(void **state)
{
    assert_int_equal(level_at_loss((struct layer_traits){.saves_input = true, .fills_cache = true}),
                     (LAYERS + 1) * HIDDEN);
}

static void a_call_whose_result_is_detached_saves_as_little_as_its_twin(void **state)
{
    struct history history = {0};
    struct module_call calls[2] = {0};
    uint32_t saved[2];
    for (size_t i = 0; i < 2; i++) {
        calls[i].forward.from = now(&history);
        saved[i] = written_block(&history, 1, WEIGHT, ROLE_ACTIVATIONS);
        written_block(&history, 2, HIDDEN, ROLE_FORWARD_TEMPORARIES);
        calls[i].forward.to = now(&history);
    }
    written_event(&history, EVENT_FREE, written_block(&history, 3, LOSS, ROLE_FORWARD_TEMPORARIES));
    written_event(&history, EVENT_FREE, saved[1]);
    calls[0].backward = (struct time_range){.from = now(&history), .to = now(&history) + 1};
    written_event(&history, EVENT_FREE, saved[0]);

    struct history edited =
        checkpoint_apply(&history, &(struct recorded_device){.calls = {.items = calls, .count = 2}}, 0);
    int64_t *sizes = history_sizes(&edited);
    assert_int_equal(history_find_peak(&edited, sizes).bytes, LOSS + 2 * HIDDEN);
    free(sizes);
    history_free(&edited);
    history_free(&history);
}

UNIT_SUITE(checkpoint)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layer_keeps_just_its_input_whoever_saved_that),
        cmocka_unit_test(autocast_keeps_its_copies_of_the_weights_until_backward),
        cmocka_unit_test(a_saved_block_that_gets_a_gradient_from_outside_stays),
        cmocka_unit_test(a_saved_mask_stays_if_a_recording_says_that_a_later_node_needs_it),
        cmocka_unit_test(a_cache_of_keys_and_values_is_turned_off),
        cmocka_unit_test(a_call_whose_result_is_detached_saves_as_little_as_its_twin),
    };
    return cmocka_run_group_tests_name("checkpoint", tests, NULL, NULL);
}
