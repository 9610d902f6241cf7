#include "views/memory/explain.h"

#include "base/short_list.h"
#include "base/units.h"
#include "base/unknown.h"
#include "report/folded.h"
#include "report/formats.h"
#include "report/top_rows.h"
#include "views/memory/gaps.h"
#include "views/memory/owners.h"
#include "views/memory/roles.h"
#include "views/memory/runs_by_role.h"
#include "views/memory/stack.h"

#include <inttypes.h>

/* The table `moments`: when the moment was, and what brought it about */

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

static const struct table_column moment_columns[] = {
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

/* Returns NULL if no single event brought the moment about. */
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

static void add_moment_row(struct table *table, struct explained_device device, enum moment_kind kind)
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
    const struct heap_layout *layout = &explanation->layout;
    if (layout->is_known) {
        table_set_integer(table, MOMENTS_LARGEST_FREE, layout->largest_free);
        table_set_integer(table, MOMENTS_INACTIVE_SPLIT, layout->inactive_split);
        const struct failure_verdict *verdict = gaps_view_verdict(explanation);
        if (verdict)
            table_set_flag(table, MOMENTS_FRAGMENTED, verdict->cause == FAILURE_FRAGMENTATION);
    }
    table_set_integer(table, MOMENTS_CAPACITY, device.summary->capacity);
    if (kind == AT_PEAK)
        table_set_integer(table, MOMENTS_HELD, run_result_time(device.run, device.summary->peak_held));
    if (kind == AT_FAILURE) {
        table_set_integer(table, MOMENTS_REQUESTED, explanation->cause.memory.bytes);
        if (explanation->cause.memory.reserved > 0)
            table_set_integer(table, MOMENTS_UNUSED, explanation->cause.memory.reserved - allocated);
    }
}

static void describe_next_step(struct document *document, struct explained_device device)
{
    struct short_text next_peak = units_bytes(device.summary->peak + device.explanation->next_step_adds);
    if (strcmp(next_peak.text, units_bytes(device.summary->peak).text) == 0)
        return;
    document_sentence(document,
                      "Later steps will reach %s. Only the first step was recorded, and it leaves memory "
                      "behind, such as the optimizer's state.",
                      next_peak.text);
}

static void describe_level(struct document *document, struct explained_device device, enum moment_kind kind)
{
    static const char *const openings[] = {
        [AT_PEAK] = "The peak is",
        [AT_END] = "The memory in use is",
        [AT_FAILURE] = "Out of memory with",
        [AT_TIME] = "The memory in use is",
    };
    const struct explanation *explanation = device.explanation;
    const char *phase = phase_of(explanation);
    if (kind == AT_PEAK)
        describe_next_step(document, device);
    struct buffer text = {0};
    buffer_printf(&text, "%s %s", openings[kind], units_bytes(allocated_at(explanation, kind)).text);
    if (!device.run->lacks_clock)
        buffer_printf(&text, " at %s", units_time(explanation->time).text);
    if (explanation->cycle != UNKNOWN)
        buffer_printf(&text, ", in cycle %" PRId64, explanation->cycle);
    if (phase) {
        buffer_add(&text, ", ");
        view_write_in_phase(&text, phase, explanation_has_activations(explanation));
    }
    if (kind == AT_PEAK) {
        if ((device.run->lacks & LACK_HISTORY) && device.summary->events == 0)
            buffer_add(&text, ": the file has only this level, and no history");
        else if (!phase)
            buffer_add(&text, ": the baseline, which nothing exceeds");
        else if (device.summary->peak_held == UNKNOWN)
            buffer_add(&text, ", and lasts to the end");
        else if (!device.run->lacks_clock)
            buffer_printf(&text, ", and lasts %s", units_time(device.summary->peak_held).text);
    }
    document_sentence(document, "%s.", buffer_text(&text));
    buffer_free(&text);
}

/* Adds a paragraph on the event that brought the moment about, with its stack, if there is such an event. */
static void describe_cause(const struct view *view, struct explained_device device)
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
        document_sentence(view->document, "The last allocation before the peak, of %s, was made %s",
                          size.text, ending);
    stack_view_add(view, explanation);
}

static void describe_room(struct document *document, const struct device_summary *device)
{
    if (device->room == UNKNOWN || device->capacity == UNKNOWN)
        return;
    /* The CUDA context and NCCL seldom take more than this. */
    bool is_shared = device->capacity - device->room > 4 * GIB;
    document_sentence(
        document, "Only %s of the GPU's %s was available to PyTorch.%s", units_bytes(device->room).text,
        units_bytes(device->capacity).text,
        is_shared ? " Look for other processes with nvidia-smi, or for set_per_process_memory_fraction."
                  : "");
}

/* The device's row is displayed only for a request that ran out of memory. */
static void describe_free_memory(const struct view *view, const struct table *table, size_t row,
                                 struct explained_device device, enum moment_kind kind)
{
    gaps_view_add(view->document, device.explanation, device.summary->key);
    /* If the layout is known, the sentences about it have already said all that the row would. */
    if (kind != AT_FAILURE || device.explanation->layout.is_known)
        return;
    describe_room(view->document, device.summary);
    struct display *display = document_display(view->document, table, row);
    display_add(display, MOMENTS_REQUESTED);
    display_add(display, MOMENTS_ALLOCATED);
    display_add(display, MOMENTS_UNUSED);
    display_add(display, MOMENTS_CAPACITY);
}

/* Adds the device's row and sentences. */
static void add_moment(const struct view *view, struct table *table, struct explained_device device,
                       enum moment_kind kind)
{
    size_t row = table->row_count;
    add_moment_row(table, device, kind);
    describe_level(view->document, device, kind);
    if (kind != AT_FAILURE && device.summary->failures > 0)
        document_sentence(view->document, "%s ran out of memory; --at oom explains the first.",
                          units_amount(device.summary->failures, "request").text);
    describe_free_memory(view, table, row, device, kind);
}

/* The table `peaks`: each phase's highest level, which takes over once the peak is lowered */

enum { PEAKS_DEVICE = RUN_COLUMN_COUNT, PEAKS_PHASE, PEAKS_BYTES, PEAKS_TIME, PEAKS_OWNER, PEAKS_COMPLETE };

static const struct table_column peak_columns[] = {
    RUN_COLUMNS,
    [PEAKS_DEVICE] = DEVICE_COLUMN,
    [PEAKS_PHASE] = {.key = "phase", .heading = "phase", .type = COLUMN_TEXT},
    [PEAKS_BYTES] = {.key = "peak_bytes", .heading = "peak", .type = COLUMN_BYTES},
    [PEAKS_TIME] = {.key = "time_ns", .heading = "at", .type = COLUMN_TIME},
    [PEAKS_OWNER] = {.key = "owner", .heading = "set by", .type = COLUMN_TEXT},
    [PEAKS_COMPLETE] = COMPLETE_COLUMN,
};

/* Adds a sentence on the two highest phases but that of the peak. */
static void describe_other_phases(struct document *document, struct explained_device device)
{
    enum { MOST_NAMED = 2 };
    const struct holdings *holdings = device.holdings;
    struct buffer text = {0};
    size_t first = phase_of(device.explanation) ? 1 : 0;
    for (size_t i = first; i < MINIMUM(holdings->peaks.count, first + MOST_NAMED); i++) {
        const char *phase = names_text(&holdings->phase_names, holdings->peaks.items[i].phase);
        buffer_printf(&text, "%s%s ", i == first ? "" : ", and ",
                      units_bytes(holdings->peaks.items[i].level).text);
        view_write_in_phase(&text, phase, holdings->peaks.items[i].has_activations);
    }
    if (text.length > 0)
        document_sentence(document, "Other phases peak at %s.", buffer_text(&text));
    buffer_free(&text);
}

/* Adds the device's rows, and displays them unless there is only one. */
static void add_phase_peaks(const struct view *view, struct table *table, struct explained_device device)
{
    const struct holdings *holdings = device.holdings;
    size_t count = view_top(view, holdings->peaks.count);
    size_t first_row = table->row_count;
    for (size_t i = 0; i < count; i++) {
        const struct phase_peak *peak = &holdings->peaks.items[i];
        view_add_run_row(table, device.run, PEAKS_COMPLETE);
        table_set_text(table, PEAKS_DEVICE, device.summary->name);
        table_set_text(table, PEAKS_PHASE, names_text(&holdings->phase_names, peak->phase));
        table_set_integer(table, PEAKS_BYTES, peak->level);
        table_set_integer(table, PEAKS_TIME, run_result_time(device.run, peak->time));
        table_set_text(table, PEAKS_OWNER, names_text(&holdings->peak_owner_names, peak->owner));
    }
    if (holdings->peaks.count < 2)
        return;
    struct display *display = document_display(view->document, table, first_row);
    display_add(display, PEAKS_PHASE);
    display_add(display, PEAKS_BYTES);
    display_add_optional(display, PEAKS_TIME);
    display_add(display, PEAKS_OWNER);
}

/* The table `blocks`: what is live at the moment, block by block */

enum {
    BLOCKS_DEVICE = RUN_COLUMN_COUNT,
    BLOCKS_BYTES,
    BLOCKS_AGE,
    BLOCKS_OPERATOR,
    BLOCKS_SHAPES,
    BLOCKS_OWNER,
    BLOCKS_ADDRESS,
    BLOCKS_COMPLETE,
};

static const struct table_column block_columns[] = {
    RUN_COLUMNS,
    [BLOCKS_DEVICE] = DEVICE_COLUMN,
    [BLOCKS_BYTES] = {.key = "bytes", .heading = "size", .type = COLUMN_BYTES, .rest = REST_SUM},
    [BLOCKS_AGE] = {.key = "age_ns", .heading = "age", .type = COLUMN_TIME},
    [BLOCKS_OPERATOR] = {.key = "operator", .heading = "operator", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [BLOCKS_SHAPES] = {.key = "shapes", .heading = "input shapes", .type = COLUMN_TEXT},
    [BLOCKS_OWNER] = {.key = "owner", .heading = "owner", .type = COLUMN_TEXT},
    [BLOCKS_ADDRESS] = {.key = "address", .heading = "address", .type = COLUMN_PLAIN},
    [BLOCKS_COMPLETE] = COMPLETE_COLUMN,
};

/* Adds and displays the device's blocks. It has none unless the user asked for them. */
static void add_blocks(const struct view *view, struct table *table, struct explained_device device)
{
    const struct explanation *explanation = device.explanation;
    size_t first_row = table->row_count;
    struct top_rows top = top_rows_begin(table, view_top(view, explanation->blocks.count));
    ARRAY_EACH (block, explanation->blocks) {
        view_add_run_row(table, device.run, BLOCKS_COMPLETE);
        table_set_text(table, BLOCKS_DEVICE, device.summary->name);
        table_set_integer(table, BLOCKS_BYTES, block->size);
        table_set_integer(table, BLOCKS_AGE,
                          run_result_time(device.run, unknown_difference(explanation->time, block->time)));
        table_set_text(table, BLOCKS_OPERATOR, names_text(&explanation->texts, block->op));
        table_set_text(table, BLOCKS_OWNER, names_text(&explanation->texts, block->owner));
        if (block->shapes != NAME_NONE)
            table_set_text(table, BLOCKS_SHAPES, names_text(&explanation->texts, block->shapes));
        if (explanation->addressed)
            table_set_integer(table, BLOCKS_ADDRESS, (int64_t)block->address);
        top_rows_add(&top);
    }
    top_rows_end(&top);

    struct display *display = document_display(view->document, table, first_row);
    display_add(display, BLOCKS_BYTES);
    display_add(display, BLOCKS_AGE);
    display_add(display, BLOCKS_OPERATOR);
    display_add(display, BLOCKS_SHAPES);
    /* If the owners are operators, they would only repeat that column. */
    if (device.run->explanation.by != BY_OP)
        display_add(display, BLOCKS_OWNER);
}

/* The whole explanation */

struct explain_view explain_view_open(const struct view *view, struct explain_view_options options)
{
    struct explain_view explain = {.view = view, .options = options};
    explain.owners = owners_view_add_table(view);
    explain.differences = differences_view_open(view);
    explain.blocks = document_add_table(view->document, "blocks", block_columns, COUNT_OF(block_columns));
    explain.moments = document_add_table(view->document, "moments", moment_columns, COUNT_OF(moment_columns));
    explain.roles = roles_view_add_table(view);
    explain.peaks = document_add_table(view->document, "peaks", peak_columns, COUNT_OF(peak_columns));
    if (options.folded)
        explain.folded = folded_add_table(view->document);
    return explain;
}

void explain_view_add_failure(const struct explain_view *explain, struct explained_device device)
{
    size_t row = explain->moments->row_count;
    add_moment_row(explain->moments, device, AT_FAILURE);
    describe_free_memory(explain->view, explain->moments, row, device, AT_FAILURE);
    describe_cause(explain->view, device);
}

static void add_folded_stacks(const struct explain_view *explain, const struct experiment_result *result,
                              struct explained_device device)
{
    /* Experiments, runs and devices are told apart only where there are several. */
    struct buffer stack = {0};
    if (explain->options.several_experiments)
        buffer_printf(&stack, "%s;", result->experiment->name);
    if (result->shown.count > 1)
        buffer_printf(&stack, "%s;", device.run->label);
    if (device.run->summary.devices.count > 1)
        buffer_printf(&stack, "%s;", device.summary->name);
    size_t root_length = stack.length;

    ARRAY_EACH (owner, device.explanation->owners.rows) {
        /* Flame graph tools take no negative sizes. */
        if (owner->bytes < 0) {
            findings_add(&explain->view->document->findings, SEVERITY_WARNING,
                         "%s, %s: the row %s of %" PRId64
                         " bytes is negative, and left out of the folded stacks",
                         device.run->label, device.summary->name, owner->name, owner->bytes);
            continue;
        }
        stack.length = root_length;
        buffer_add(&stack, owner->name);
        table_add_row(explain->folded);
        table_set_text(explain->folded, FOLDED_STACK, buffer_text(&stack));
        table_set_integer(explain->folded, FOLDED_BYTES, owner->bytes);
    }
    buffer_free(&stack);
}

/* Frames say little when, for example, all of a model is called from one line of the user's. */
static bool frames_say_little(struct explained_device device)
{
    enum { FEWEST_USEFUL_FRAMES = 3 };
    size_t owner_count = device.explanation->owners.rows.count;
    /* A run with a layout has exact lines, which say more than any other grouping. */
    if (device.explanation->layout.is_known)
        return false;
    return device.run->explanation.by == BY_FRAME && owner_count < FEWEST_USEFUL_FRAMES &&
           device.explanation->operators.rows.count > owner_count;
}

/* In the short form, the owners get the lines that everything else leaves of one screen. */
static void add_owners(const struct explain_view *explain, struct explained_device device, size_t first_part)
{
    enum { LINES_OF_A_RUN = 30, FEWEST = 3, MOST = 8 };
    enum { LINES_AROUND_OWNERS = 3, LINES_AROUND_STACK = 3, LINES_ON_OTHER_DEVICES = 2 };
    struct view view = *explain->view;
    if (view_is_brief(&view)) {
        size_t used = report_count_lines(view.document, first_part) + LINES_AROUND_OWNERS +
                      LINES_AROUND_STACK + MINIMUM(device.explanation->stack.count, STACK_LINES);
        if (device.run->summary.devices.count > 1)
            used += LINES_ON_OTHER_DEVICES;
        int64_t left = LINES_OF_A_RUN - (int64_t)used;
        int64_t notable = 0;
        ARRAY_EACH (owner, device.explanation->owners.rows)
            if (!view_is_negligible(owner->bytes, device.explanation->level))
                notable++;
        view.top = MINIMUM(MAXIMUM(left, FEWEST), MAXIMUM(MINIMUM(notable, MOST), 1));
    }
    owners_view_add_explained(&view, explain->owners, device);
}

/* `picture` may be NULL. */
static void add_device(const struct explain_view *explain, const struct experiment_result *result,
                       struct explained_device device, const char *picture)
{
    const struct view *view = explain->view;
    size_t first_part = view->document->parts.count;
    view_run_heading(view, device.run, device.summary->name);
    add_moment(view, explain->moments, device, explain->options.moment);
    if (view_is_brief(view) && explain->options.moment == AT_PEAK)
        describe_other_phases(view->document, device);
    roles_view_add(view, explain->roles, device, explain->options.moment);
    if (picture)
        document_picture(view->document, picture);
    if (!view_is_brief(view))
        add_phase_peaks(view, explain->peaks, device);
    add_owners(explain, device, first_part);
    if (frames_say_little(device))
        document_sentence(view->document,
                          "Few frames of your own allocate here; --by module or --by op says more.");
    describe_cause(view, device);
    add_blocks(view, explain->blocks, device);
    if (explain->folded)
        add_folded_stacks(explain, result, device);
}

/* Beside a run's fullest device, any other gets one line unless the user asks for it or it failed. */
static bool is_only_mentioned(const struct explain_view *explain, struct explained_device device)
{
    return view_is_brief(explain->view) && !explain->options.wants_every_device &&
           device.summary->failures == 0 && device.summary != summary_leader(&device.run->summary);
}

/* Adds the run whose devices start at that place of the list, and returns the place after them. `picture` may
 * be NULL. */
static size_t add_run(const struct explain_view *explain, const struct experiment_result *result,
                      const explained_device_list *devices, size_t first, const char *picture)
{
    struct short_list names = {.most = 3};
    size_t end = first;
    for (; end < devices->count && devices->items[end].run == devices->items[first].run; end++) {
        const struct explained_device *device = &devices->items[end];
        if (!is_only_mentioned(explain, *device)) {
            add_device(explain, result, *device, picture);
            picture = NULL;
            continue;
        }
        char *name =
            alloc_printf("%s (%s)", device->summary->name, units_bytes(device->explanation->level).text);
        short_list_add(&names, name);
        free(name);
    }
    if (names.count > 0)
        document_sentence(explain->view->document, "--device also explains %s.", short_list_finish(&names));
    short_list_free(&names);
    return end;
}

/* Returns whether the device has a counterpart to be compared with. */
static bool add_differences(const struct explain_view *explain, const struct experiment_result *result,
                            struct explained_device device)
{
    const struct run_result *run = device.run;
    const struct run *first = result->shown.items[0]->run;
    finding_list *findings = &explain->view->document->findings;
    struct explained_device counterpart;
    if (!run->reference) {
        if (run->run->folder != first->folder)
            findings_add(findings, SEVERITY_NOTE, "%s has no worker to compare with %s of %s", first->job,
                         device.summary->name, run->label);
    } else if (differences_find_counterpart(device, run->reference, &counterpart)) {
        differences_view_add(&explain->differences, device, counterpart, explain->options.moment);
        return true;
    } else {
        findings_add(findings, SEVERITY_NOTE, "%s has nothing to compare with %s of %s",
                     run->reference->label, device.summary->name, run->label);
    }
    return false;
}

static void add_runs_at_once(const struct explain_view *explain, const struct experiment_result *result,
                             const explained_device_list *devices, const char *picture)
{
    struct runs_by_role rows =
        runs_by_role_list(result, explain->options.moment, explain->options.wants_every_device);
    runs_by_role_add(explain->view, &rows);
    if (picture)
        document_picture(explain->view->document, picture);
    const struct run_result *chosen = runs_by_role_choose(explain->view->document, &rows);
    ARRAY_EACH (device, rows.devices)
        if (device->run == chosen)
            add_differences(explain, result, *device);
    size_t first = 0;
    while (first < devices->count && devices->items[first].run != chosen)
        first++;
    add_run(explain, result, devices, first, NULL);
    free(rows.devices.items);
}

static void add_runs_in_turn(const struct explain_view *explain, const struct experiment_result *result,
                             const explained_device_list *devices, const char *picture)
{
    bool is_compared = false;
    bool has_failures = false;
    ARRAY_EACH (device, *devices) {
        if (add_differences(explain, result, *device))
            is_compared = true;
        if (device->summary->failures > 0)
            has_failures = true;
    }
    /* The differences have the reference's figures, so the short form gives details only of the new run. */
    size_t first = 0;
    if (view_is_brief(explain->view) && is_compared && !has_failures && result->job_count > 1)
        while (!devices->items[first].run->reference)
            first++;
    while (first < devices->count) {
        first = add_run(explain, result, devices, first, picture);
        picture = NULL;
    }
}

void explain_view_add(const struct explain_view *explain, const struct experiment_result *result,
                      const char *picture)
{
    const struct view *view = explain->view;
    const struct run_result *first = result->shown.items[0];
    explained_device_list devices = owners_view_list_devices(result, view->for_scripts);
    /* Only --at oom can find no device, since each device has every other moment. */
    if (devices.count == 0) {
        findings_add(&view->document->findings, SEVERITY_ERROR, "%s: it has no out-of-memory event%s",
                     run_result_source(first), explain->options.windowed ? " in that window" : "");
        findings_advise(&view->document->findings, "use --at peak or --at end");
        return;
    }

    if (runs_by_role_suits(result, explain->options.moment) && !view->for_scripts)
        add_runs_at_once(explain, result, &devices, picture);
    else
        add_runs_in_turn(explain, result, &devices, picture);
    view_mention_minor_devices(view, result);
    free(devices.items);
}
