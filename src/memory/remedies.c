#include "memory/remedies.h"

#include "fit/predictor.h"

#include <stdlib.h>

/* More than a step of the largest models has. They take about 100 MiB. */
enum { MOST_BLOCKS = 500000 };

/* The caller frees `recorded` in either case. */
static bool read_device(struct block_log *log, struct window window, const struct device_summary *device,
                        struct recorded_device *recorded)
{
    struct recorded_request request = {.window = window,
                                       .by = BY_DEFAULT,
                                       .numbers = &device->number,
                                       .count = 1,
                                       .most_blocks = MOST_BLOCKS};
    return recorded_read(log, &request, recorded);
}

struct time_range remedies_choose_step(const struct trace *trace, struct window window,
                                       const struct summary *summary)
{
    struct time_range range = {.from = window.from, .to = window.to + 1};
    const struct device_summary *leader = summary_leader(summary);
    if (!leader || trace->steps.count < 2)
        return range;
    ARRAY_EACH (step, trace->steps)
        if (time_range_holds(time_range_of_span(step), trace_origin(trace) + leader->peak_time))
            return (struct time_range){.from = MAXIMUM(range.from, step->time),
                                       .to = MINIMUM(range.to, step->span.end)};
    return range;
}

struct checkpoint_remedy remedies_try_checkpointing(struct block_log *log, struct window window,
                                                    struct time_range step,
                                                    const struct device_summary *device,
                                                    const struct holdings *holdings)
{
    struct checkpoint_remedy remedy = {0};
    int64_t most_saved = holdings->roles[ROLE_ACTIVATIONS].saving;
    if (log->sites.calls.count == 0 || holdings->roles[ROLE_ACTIVATIONS].highest == 0 ||
        !time_range_holds(step, trace_origin(log->trace) + device->peak_time))
        return remedy;
    struct recorded_device recorded = {0};
    uint32_t best = NAME_NONE;
    if (read_device(log, (struct window){.from = step.from, .to = step.to - 1}, device, &recorded)) {
        /* A window's peak is its own, and must not be compared with that of the step after it. */
        if (window_cuts_memory(log->trace, window))
            recorded.lone_step.is_present = false;
        best = predictor_choose_checkpoint(&recorded, NULL, 0, &remedy.peak);
    }
    if (best != NAME_NONE) {
        remedy.module_class = alloc_text(names_text(&recorded.classes, best));
        /* The rest of the run, such as a validation, reaches this much without any activations. */
        remedy.peak = MAXIMUM(remedy.peak, device->peak - most_saved);
        remedy.saving = device->peak - remedy.peak;
        if (recorded.lone_step.is_present)
            remedy.saving += log->roles.next_step_adds[device->number];
    }
    recorded_free(&recorded);
    return remedy;
}

/* Whether the run, with that request on that stream after it, stays within the limit. */
static bool fits_expanded(struct recorded_device *recorded, const struct record *failure, uint64_t stream,
                          int64_t limit)
{
    uint16_t pool = 0;
    ARRAY_EACH (known, recorded->allocator.pools)
        if (known->stream == stream && !known->is_private)
            pool = (uint16_t)(known - recorded->allocator.pools.items);
    struct history *history = &recorded->history;
    struct history_block request = {.requested = failure->memory.bytes, .pool = pool};
    *ARRAY_PUSH(history->events) = (struct history_event){
        .time = failure->time, .block = (uint32_t)history->blocks.count, .kind = EVENT_ALLOCATE};
    *ARRAY_PUSH(history->blocks) = request;
    return predictor_fits_expanded(recorded, limit);
}

enum expanding remedies_try_expanding(struct block_log *log, struct window window,
                                      const struct device_summary *device,
                                      const struct explanation *explanation)
{
    const struct record *failure = &explanation->cause;
    const struct failure_verdict *verdict = &explanation->layout.failure;
    if (failure->kind != RECORD_FAILURE || device->peak_reserved == UNKNOWN)
        return EXPANDING_UNTRIED;
    /* Unless a trace says what the device had free, only what the run did reserve is sure to be there. */
    int64_t room =
        device->room == UNKNOWN ? device->peak_reserved : MAXIMUM(device->room, device->peak_reserved);
    if (explanation->layout.is_known) {
        if (verdict->cause != FAILURE_FRAGMENTATION && verdict->cause != FAILURE_NO_WHOLE_PAGE)
            return EXPANDING_UNTRIED;
        if (!pool_id_is_default(verdict->pool.id))
            return EXPANDING_UNTRIED;
        room = explanation->layout.reserved;
        if (failure->memory.device_free < failure->memory.bytes)
            room += failure->memory.device_free;
    }
    if (failure->memory.bytes > room - explanation->level)
        return EXPANDING_UNTRIED;

    struct recorded_device recorded = {0};
    bool is_read =
        read_device(log, (struct window){.from = window.from, .to = failure->time}, device, &recorded);
    enum expanding outcome = EXPANDING_UNTRIED;
    if (is_read && recorded.is_cached && !recorded.allocator.is_expandable &&
        predictor_calibrate(&recorded).is_near)
        outcome =
            fits_expanded(&recorded, failure, verdict->pool.stream, room) ? EXPANDING_HELPS : EXPANDING_FAILS;
    recorded_free(&recorded);
    return outcome;
}
