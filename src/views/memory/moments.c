#include "views/memory/moments.h"

#include "base/units.h"
#include "base/unknown.h"
#include "views/memory/gaps.h"
#include "views/memory/owners.h"
#include "views/memory/stack.h"

#include <inttypes.h>

enum {
    MOMENTS_DEVICE = RUN_COLUMN_COUNT,
    MOMENTS_BY,
    MOMENTS_TIME,
    MOMENTS_ALLOCATED,
    MOMENTS_HELD,
    MOMENTS_PHASE,
    MOMENTS_STACK,
    MOMENTS_REQUESTED,
    MOMENTS_UNUSED,
    MOMENTS_CAPACITY,
    MOMENTS_COMPLETE,
    MOMENTS_LARGEST_FREE,
    MOMENTS_INACTIVE_SPLIT,
    MOMENTS_FRAGMENTED,
};

static const struct table_column columns[] = {
    RUN_COLUMNS,
    [MOMENTS_DEVICE] = DEVICE_COLUMN,
    [MOMENTS_BY] = {.key = "by", .heading = "by", .type = COLUMN_TEXT},
    [MOMENTS_TIME] = {.key = "time_ns", .heading = "time", .type = COLUMN_TIME},
    [MOMENTS_ALLOCATED] = {.key = "allocated_bytes", .heading = "allocated", .type = COLUMN_BYTES},
    [MOMENTS_HELD] = {.key = "held_ns", .heading = "held", .type = COLUMN_TIME},
    [MOMENTS_PHASE] = {.key = "phase", .heading = "phase", .type = COLUMN_TEXT},
    [MOMENTS_STACK] = {.key = "stack", .heading = "stack", .type = COLUMN_TEXT},
    [MOMENTS_REQUESTED] = {.key = "requested_bytes", .heading = "asked for", .type = COLUMN_BYTES},
    [MOMENTS_UNUSED] = {.key = "reserved_unused_bytes",
                        .heading = "reserved but unused",
                        .type = COLUMN_BYTES},
    [MOMENTS_CAPACITY] = {.key = "capacity_bytes", .heading = "capacity", .type = COLUMN_BYTES},
    [MOMENTS_COMPLETE] = COMPLETE_COLUMN,
    [MOMENTS_LARGEST_FREE] = {.key = "largest_free_bytes", .heading = "largest gap", .type = COLUMN_BYTES},
    [MOMENTS_INACTIVE_SPLIT] = {.key = "inactive_split_bytes", .heading = "split", .type = COLUMN_BYTES},
    [MOMENTS_FRAGMENTED] = {.key = "fragmented", .heading = "fragmented", .type = COLUMN_FLAG},
};

struct table *moments_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "moments", columns, COUNT_OF(columns));
}

/* NULL if no single event brought the moment about. */
static const char *phase_of(const struct explanation *explanation)
{
    if (explanation->phase == NAME_NONE)
        return NULL;
    return names_text(&explanation->texts, explanation->phase);
}

/* A failed request states the allocator's total itself, which holds even if events before it were missed. */
static int64_t allocated_at(const struct explanation *explanation, enum moment_kind kind)
{
    if (kind == AT_FAILURE && explanation->cause.memory.total != UNKNOWN)
        return explanation->cause.memory.total;
    return explanation->level;
}

static void set_stack(struct table *table, const struct explanation *explanation)
{
    struct buffer stack = {0};
    ARRAY_EACH (name, explanation->stack) {
        if (stack.length > 0)
            buffer_add(&stack, ";");
        buffer_add(&stack, names_text(&explanation->texts, *name));
    }
    if (stack.length > 0)
        table_set_text(table, MOMENTS_STACK, buffer_text(&stack));
    buffer_free(&stack);
}

static void set_layout(struct table *table, const struct explanation *explanation)
{
    const struct heap_layout *layout = &explanation->layout;
    if (!layout->is_known)
        return;
    table_set_integer(table, MOMENTS_LARGEST_FREE, layout->largest_free);
    table_set_integer(table, MOMENTS_INACTIVE_SPLIT, layout->inactive_split);
    bool is_fragmented;
    if (layout_judge_failure(layout, &explanation->cause, &is_fragmented))
        table_set_flag(table, MOMENTS_FRAGMENTED, is_fragmented);
}

static void add_row(struct table *table, struct explained_device device, enum moment_kind kind)
{
    const struct explanation *explanation = device.explanation;
    int64_t allocated = allocated_at(explanation, kind);
    view_add_run_row(table, device.run, MOMENTS_COMPLETE);
    table_set_text(table, MOMENTS_DEVICE, device.summary->name);
    table_set_text(table, MOMENTS_BY, owners_view_grouping_name(device.run->explanation.by));
    table_set_integer(table, MOMENTS_TIME, run_result_time(device.run, explanation->time));
    table_set_integer(table, MOMENTS_ALLOCATED, allocated);
    table_set_text(table, MOMENTS_PHASE, phase_of(explanation));
    set_stack(table, explanation);
    set_layout(table, explanation);
    table_set_integer(table, MOMENTS_CAPACITY, device.summary->capacity);
    if (kind == AT_PEAK)
        table_set_integer(table, MOMENTS_HELD, run_result_time(device.run, device.summary->peak_held));
    if (kind == AT_FAILURE) {
        table_set_integer(table, MOMENTS_REQUESTED, explanation->cause.memory.bytes);
        if (explanation->cause.memory.reserved > 0)
            table_set_integer(table, MOMENTS_UNUSED, explanation->cause.memory.reserved - allocated);
    }
}

static void describe_level(struct document *document, struct explained_device device, enum moment_kind kind)
{
    static const char *const openings[] = {
        [AT_PEAK] = "The peak is",
        [AT_END] = "The level is",
        [AT_FAILURE] = "Out of memory with",
        [AT_TIME] = "The level is",
    };
    const struct explanation *explanation = device.explanation;
    const char *phase = phase_of(explanation);
    struct buffer text = {0};
    buffer_printf(&text, "%s %s", openings[kind], units_bytes(allocated_at(explanation, kind)).text);
    if (!device.run->lacks_clock)
        buffer_printf(&text, " at %s", units_time(explanation->time).text);
    if (explanation->cycle != UNKNOWN)
        buffer_printf(&text, ", in cycle %" PRId64, explanation->cycle);
    if (phase)
        buffer_printf(&text, ", in the phase %s", phase);
    if (kind == AT_PEAK) {
        if (device.run->lacks & LACK_HISTORY)
            buffer_add(&text, ": its one level, since no history changes it");
        else if (!phase)
            buffer_add(&text, ": the baseline, which nothing exceeds");
        else if (device.summary->peak_held == UNKNOWN)
            buffer_add(&text, ", and held to the end");
        else if (!device.run->lacks_clock)
            buffer_printf(&text, ", and held for %s", units_time(device.summary->peak_held).text);
    }
    document_sentence(document, "%s.", buffer_text(&text));
    buffer_free(&text);
}

void moments_view_add_cause(const struct view *view, struct explained_device device)
{
    const struct explanation *explanation = device.explanation;
    if (!phase_of(explanation))
        return;
    struct short_text size = units_bytes(explanation->cause.memory.bytes);
    const char *ending = explanation->stack.count > 0 ? "in:" : "outside any span.";
    document_break(view->document);
    if (explanation->cause.kind == RECORD_FAILURE)
        document_sentence(view->document, "The request for %s came %s", size.text, ending);
    else
        document_sentence(view->document, "The peak was set by an allocation of %s %s", size.text, ending);
    stack_view_add(view->document, explanation);
}

void moments_view_add(const struct view *view, struct table *table, struct explained_device device,
                      enum moment_kind kind)
{
    size_t row = table->row_count;
    add_row(table, device, kind);
    describe_level(view->document, device, kind);
    if (kind != AT_FAILURE && device.summary->failures > 0)
        document_sentence(view->document, "%s ran out of memory; --at oom explains the first.",
                          units_amount(device.summary->failures, "request").text);
    gaps_view_describe(view->document, device);
    /* Those words have said it all. */
    if (kind != AT_FAILURE || device.explanation->layout.is_known)
        return;
    struct display *display = document_display(view->document, table, row);
    display_add(display, MOMENTS_REQUESTED);
    display_add(display, MOMENTS_ALLOCATED);
    display_add(display, MOMENTS_UNUSED);
    display_add(display, MOMENTS_CAPACITY);
}
