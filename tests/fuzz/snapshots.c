/* A target for libFuzzer, which `make fuzz-snapshots` runs. Whatever the input, the reader of snapshots must
 * refuse it with a remedy, or give a trace whose summary, explanations and steps agree with one another. */
#include "fit/predictor.h"
#include "formats/snapshot/snapshot.h"
#include "memory/explain.h"
#include "memory/leaks.h"
#include "memory/summary.h"
#include "model/levels.h"
#include "unit/formats/digest.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LAYER_COLUMNS = 16 };

#define REQUIRE(invariant) require(invariant, #invariant)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds, const char *invariant)
{
    if (holds)
        return;
    fprintf(stderr, "this does not hold: %s\n", invariant);
    abort();
}

static void check_levels(struct trace *trace)
{
    struct levels levels;
    levels_open(&levels, trace);
    struct change change;
    while (levels_step(&levels, LATEST_TIME, &change)) {
        REQUIRE(change.after >= 0);
        REQUIRE(change.event.memory.reserved >= 0);
        REQUIRE(levels_jump(&change) == 0);
    }
    levels_close(&levels);
}

static void check_summary(const struct summary *summary)
{
    ARRAY_EACH (device, summary->devices) {
        REQUIRE(device->baseline >= 0 && device->baseline <= device->peak);
        REQUIRE(device->end >= 0 && device->end <= device->peak);
        /* A device that never has a segment has no peak of those. */
        int64_t most_reserved = device->peak_reserved == UNKNOWN ? 0 : device->peak_reserved;
        REQUIRE(device->end_reserved >= 0 && device->end_reserved <= most_reserved);
    }
}

static int64_t sum_owners(const struct owners *owners)
{
    int64_t sum = 0;
    ARRAY_EACH (owner, owners->rows) {
        REQUIRE(owner->bytes >= 0);
        sum += owner->bytes;
    }
    return sum;
}

static void check_layout(const struct heap_layout *layout)
{
    int64_t reserved = 0;
    int64_t gaps = 0;
    ARRAY_EACH (segment, layout->segments) {
        int64_t covered = 0;
        for (size_t i = 0; i < segment->piece_count; i++) {
            const struct piece *piece = &layout->pieces.items[segment->first_piece + i];
            REQUIRE(piece->size > 0);
            covered += piece->size;
            if (piece->kind == PIECE_FREE)
                gaps += piece->size;
        }
        REQUIRE(covered == segment->size);
        reserved += covered;
    }
    REQUIRE(reserved == layout->reserved);
    REQUIRE(gaps == layout->free);
    REQUIRE(layout->largest_free <= gaps && layout->inactive_split <= gaps);
}

static void check_layers(const struct layers *layers)
{
    ARRAY_EACH (column, layers->columns) {
        REQUIRE(column->level >= 0);
        REQUIRE(layers_top_of(column, layers->count - 1) == column->level);
    }
}

static void check_moment(const struct trace *trace, const struct device_summary *device,
                         enum moment_kind kind, const struct explanation *explanation)
{
    REQUIRE(explanation->found || kind == AT_FAILURE);
    if (!explanation->found)
        return;
    REQUIRE(sum_owners(&explanation->owners) == explanation->level);
    REQUIRE(sum_owners(&explanation->roles) == explanation->level);
    const struct heap_layout *layout = &explanation->layout;
    check_layout(layout);
    if (kind == AT_PEAK)
        REQUIRE(explanation->level == device->peak);
    if (kind == AT_FAILURE)
        REQUIRE(layout->reserved == explanation->cause.memory.reserved);
    if (kind != AT_END)
        return;
    REQUIRE(explanation->level == device->end);
    REQUIRE(layout->reserved == device->end_reserved);
    /* Only in a history that contradicts itself are blocks cut to fit their segments. */
    if (trace_is_complete(trace))
        REQUIRE(explanation->level + layout->pending + layout->free == layout->reserved);
}

static void check_explanation(struct trace *trace, const struct summary *summary, enum moment_kind kind,
                              enum grouping by)
{
    struct explain_request request = {
        .at.kind = kind,
        .by = by,
        .tries_remedies = true,
        .list_blocks = true,
        .list_pieces = true,
        .axis = AXIS_TIME,
        .layer_columns = LAYER_COLUMNS,
    };
    struct run_explanation result = {0};
    finding_list findings = {0};
    struct error error;
    REQUIRE(explain_run(trace, WINDOW_WHOLE, summary, &request, &result, &findings, &error));
    for (size_t i = 0; i < result.device_count; i++) {
        check_moment(trace, &summary->devices.items[i], kind, &result.devices[i]);
        check_layers(&result.layers[i]);
    }
    run_explanation_free(&result);
    findings_free(&findings);
}

static void check_steps(struct trace *trace, const struct summary *summary, enum grouping by)
{
    struct leaks_request request = {.by = by};
    struct step_history history = {0};
    finding_list findings = {0};
    struct error error;
    REQUIRE(leaks_measure(trace, WINDOW_WHOLE, summary, &request, &history, &findings, &error));
    for (size_t step = 0; step < history.steps.count; step++) {
        REQUIRE(history.steps.items[step].duration >= 0 || history.steps.items[step].is_cut);
        for (size_t device = 0; device < history.devices.count; device++) {
            const struct step_levels *levels = &history.devices.items[device].levels[step];
            REQUIRE(levels->start >= 0 && levels->end >= 0);
            REQUIRE(levels->peak <= summary->devices.items[device].peak);
        }
    }
    step_history_free(&history);
    findings_free(&findings);
}

/* Whatever the history, the allocator's model holds every block that it has given out. */
static void check_prediction(struct trace *trace, const struct summary *summary)
{
    struct block_log log;
    struct error error;
    REQUIRE(summary_log_blocks(summary, trace, (struct log_options){0}, &log, &error));
    ARRAY_EACH (device, summary->devices) {
        struct recorded_request request = {.window = WINDOW_WHOLE,
                                           .by = BY_OP,
                                           .numbers = &device->number,
                                           .count = 1,
                                           .most_blocks = SIZE_MAX};
        struct recorded_device recorded = {0};
        REQUIRE(recorded_read(&log, &request, &recorded));
        struct predictor predictor = predictor_open(&recorded, NULL, NAME_NONE, 0);
        struct prediction prediction;
        REQUIRE(predictor_predict(&predictor, 1, MAXIMUM(device->peak_reserved, 0), &prediction, &error));
        REQUIRE(!recorded.is_cached || prediction.reserved >= prediction.peak.bytes);
        predictor_close(&predictor);
        recorded_free(&recorded);
    }
    block_log_free(&log);
}

static void check_trace(struct trace *trace, enum grouping by)
{
    check_levels(trace);
    struct summary summary;
    summary_measure(trace, WINDOW_WHOLE, NULL, &summary);
    check_summary(&summary);
    check_explanation(trace, &summary, AT_PEAK, by);
    check_explanation(trace, &summary, AT_END, BY_DEFAULT);
    check_explanation(trace, &summary, AT_FAILURE, BY_DEFAULT);
    check_steps(trace, &summary, by);
    check_prediction(trace, &summary);
    summary_free(&summary);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The grouping follows from the input's size, so that a saved input always fails in the same way. */
    static const enum grouping groupings[] = {BY_OP,    BY_OUTER_OP, BY_PHASE, BY_MODULE,
                                              BY_FRAME, BY_STACK,    BY_ROLE};
    struct slice text = {.data = (const char *)data, .length = size};
    if (!snapshot_probe(text))
        return 0;

    struct read_options options = {.wants = WANT_EVERYTHING | WANT_LAYOUT, .threads = 1};
    struct trace trace;
    struct error error = {0};
    if (digest_load(text, &options, &trace, &error))
        check_trace(&trace, groupings[size % COUNT_OF(groupings)]);
    else
        REQUIRE(error.cause[0] != '\0' && error.remedy[0] != '\0');
    trace_free(&trace);
    return 0;
}
