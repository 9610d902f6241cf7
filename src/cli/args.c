#include "cli/args.h"

#include "base/unknown.h"

struct args args_defaults(void)
{
    struct window_request whole_run = {.from = UNKNOWN, .to = UNKNOWN, .step = UNKNOWN};
    return (struct args){
        .input = {.traces_folder = "traces", .window = whole_run, .threads = UNKNOWN, .reader = READER_FAST},
        .output = {.format = FORMAT_DEFAULT, .top = UNKNOWN},
        .chart = {.image = {.format = IMAGE_PNG},
                  .picture = {.width = 12, .dpi = 150},
                  .axis = AXIS_TIME,
                  .split = SPLIT_NONE},
        .fit = {.budget = UNKNOWN},
        .by = BY_DEFAULT,
        .at = {.kind = AT_PEAK},
        .limits = limits_none(),
        .around_peak = UNKNOWN,
    };
}

struct frame_skips args_skips(const struct args *args)
{
    return (struct frame_skips){.patterns = args->skips.items, .count = args->skips.count};
}

struct counter_choice args_counters(const struct args *args)
{
    return (struct counter_choice){.texts = args->input.counters.items, .count = args->input.counters.count};
}

void args_free(struct args *args)
{
    free(args->skips.items);
    free(args->operands.items);
    names_free(&args->given);
    findings_free(&args->warnings);
    free(args->input.labels.items);
    free(args->input.counters.items);
    free(args->time.names.items);
    free(args->fit.sizes.items);
    free(args->fit.predict.items);
}
