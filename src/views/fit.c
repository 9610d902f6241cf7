#include "views/fit.h"

#include "base/units.h"
#include "fit/checkpoint.h"

#include <inttypes.h>
#include <math.h>

enum {
    PREDICTIONS_DEVICE = RUN_COLUMN_COUNT,
    PREDICTIONS_SIZE,
    PREDICTIONS_CHECKPOINT,
    PREDICTIONS_PEAK,
    PREDICTIONS_PHASE,
    PREDICTIONS_RESERVED,
    PREDICTIONS_EXPANDABLE,
    PREDICTIONS_COMPLETE,
};

static const struct table_column prediction_columns[] = {
    RUN_COLUMNS,
    [PREDICTIONS_DEVICE] = DEVICE_COLUMN,
    [PREDICTIONS_SIZE] = {.key = "size", .heading = "size", .type = COLUMN_PLAIN},
    [PREDICTIONS_CHECKPOINT] = {.key = "checkpoint", .heading = "checkpoint", .type = COLUMN_TEXT},
    [PREDICTIONS_PEAK] = {.key = "peak_bytes", .heading = "peak", .type = COLUMN_BYTES},
    [PREDICTIONS_PHASE] = {.key = "phase", .heading = "phase", .type = COLUMN_TEXT},
    [PREDICTIONS_RESERVED] = {.key = "peak_reserved_bytes", .heading = "reserved", .type = COLUMN_BYTES},
    [PREDICTIONS_EXPANDABLE] = {.key = "peak_reserved_expandable_bytes",
                                .heading = "if expandable",
                                .type = COLUMN_BYTES},
    [PREDICTIONS_COMPLETE] = COMPLETE_COLUMN,
};

enum { FITS_DEVICE = RUN_COLUMN_COUNT, FITS_BUDGET, FITS_LARGEST, FITS_COMPLETE };

static const struct table_column fit_columns[] = {
    RUN_COLUMNS,
    [FITS_DEVICE] = DEVICE_COLUMN,
    [FITS_BUDGET] = {.key = "budget_bytes", .heading = "budget", .type = COLUMN_BYTES},
    [FITS_LARGEST] = {.key = "largest_size", .heading = "largest size", .type = COLUMN_PLAIN},
    [FITS_COMPLETE] = COMPLETE_COLUMN,
};

struct fit_view fit_view_open(const struct view *view, const struct fit_request *request, bool has_headings)
{
    struct fit_view fit = {.view = view, .request = request, .has_headings = has_headings};
    fit.predictions =
        document_add_table(view->document, "predictions", prediction_columns, COUNT_OF(prediction_columns));
    fit.fits = document_add_table(view->document, "fits", fit_columns, COUNT_OF(fit_columns));
    return fit;
}

/* Returns NULL if older memory alone sets the peak. */
static const char *phase_of(const struct fit_row *row)
{
    uint32_t phase = row->prediction.peak.phase;
    return phase == NAME_NONE ? NULL : names_text(&row->device->largest->recorded->phases, phase);
}

/* The sentences */

/* Whether the answer is held against a budget. */
static bool is_judged(const struct fit_result *fit)
{
    return fit->largest != UNKNOWN || (fit->sweep.run_count == 1 && fit->answer.device->budget != NO_LIMIT);
}

/* Appends "the run fits in 80.00 GiB" or the like. */
static void write_verdict(struct buffer *out, const struct fit_result *fit)
{
    struct short_text budget = units_bytes(fit->answer.device->budget);
    const char *size = sweep_word_for_size(&fit->sweep);
    if (fit->largest == UNKNOWN)
        buffer_printf(out, "the run %s in %s", fit->answer.prediction.fits ? "fits" : "does not fit",
                      budget.text);
    else if (fit->largest == 0)
        buffer_printf(out, "not even %s 1 fits in %s", size, budget.text);
    else
        buffer_printf(out, "the largest %s that fits in %s is %" PRId64, size, budget.text, fit->largest);
}

static void write_roles(struct buffer *out, const struct history_peak *peak)
{
    enum { MOST_ROLES = 4, LEAST_PART = 100, LEAST_PART_OF_REST = 1000 };
    struct owners roles = {0};
    for (size_t role = 0; role < HISTORY_ROLES; role++)
        if (peak->roles[role] > 0)
            owners_row(&roles, slice_of(history_role_name(role)))->bytes = peak->roles[role];
    owners_rank(&roles);
    int64_t rest = peak->bytes;
    size_t named = 0;
    for (; named < MINIMUM(roles.rows.count, MOST_ROLES); named++) {
        const struct owner *role = &roles.rows.items[named];
        if (role->bytes <= peak->bytes / LEAST_PART)
            break;
        buffer_printf(out, "%s%s %s", named == 0 ? ": " : ", ", role->name, units_bytes(role->bytes).text);
        rest -= role->bytes;
    }
    if (rest > peak->bytes / LEAST_PART_OF_REST) {
        /* If the next role is nearly all of the rest, it is named instead. */
        const struct owner *next = named < roles.rows.count ? &roles.rows.items[named] : NULL;
        if (next && rest - next->bytes <= peak->bytes / LEAST_PART_OF_REST)
            buffer_printf(out, ", %s %s", next->name, units_bytes(next->bytes).text);
        else
            buffer_printf(out, ", others %s", units_bytes(rest).text);
    }
    owners_free(&roles);
}

static void describe_answer(const struct fit_view *view, const struct fit_result *fit)
{
    const struct fit_row *answer = &fit->answer;
    struct buffer text = {0};
    if (view->request->checkpoint)
        buffer_printf(&text, "with each %s checkpointed " CHECKPOINT_MODE ", ", view->request->checkpoint);
    if (is_judged(fit)) {
        write_verdict(&text, fit);
        buffer_add(&text, answer->prediction.fits ? ", with a peak of " : "; it peaks at ");
    } else if (answer->size != UNKNOWN) {
        buffer_printf(&text, "%s %" PRId64 " peaks at ", sweep_word_for_size(&fit->sweep), answer->size);
    } else {
        buffer_add(&text, "the run peaks at ");
    }
    buffer_add(&text, units_bytes(answer->prediction.peak.bytes).text);
    if (phase_of(answer)) {
        buffer_add(&text, " ");
        view_write_in_phase(&text, phase_of(answer), answer->prediction.peak.roles[ROLE_ACTIVATIONS] > 0);
    }
    write_roles(&text, &answer->prediction.peak);
    text.data[0] = (char)(text.data[0] - 'a' + 'A');
    document_sentence(view->view->document, "%s.", buffer_text(&text));
    buffer_free(&text);
}

static void describe_advice(struct document *document, const struct fit_result *fit)
{
    const struct fit_advice *advice = &fit->advice;
    if (!advice->module_class)
        return;
    if (advice->largest != UNKNOWN)
        document_sentence(document, "Checkpointing each %s " CHECKPOINT_MODE " would allow %s %" PRId64 ".",
                          advice->module_class, sweep_word_for_size(&fit->sweep), advice->largest);
    else
        document_sentence(document, "Checkpointing each %s " CHECKPOINT_MODE " would lower the peak to %s.",
                          advice->module_class, units_bytes(advice->peak).text);
}

static void describe_allocator(struct document *document, const struct fit_result *fit)
{
    const struct prediction *prediction = &fit->answer.prediction;
    if (prediction->reserved == UNKNOWN)
        return;
    struct buffer text = {0};
    buffer_printf(&text, "To hold that peak, the allocator reserves %s",
                  units_bytes(prediction->reserved).text);
    if (fit->largest_expandable > fit->largest)
        buffer_printf(&text, ". With expandable segments, %s %" PRId64 " would fit",
                      sweep_word_for_size(&fit->sweep), fit->largest_expandable);
    else if (prediction->reserved_expandable != prediction->reserved)
        buffer_printf(&text, ", or %s with expandable segments",
                      units_bytes(prediction->reserved_expandable).text);
    document_sentence(document, "%s.", buffer_text(&text));
    buffer_free(&text);
}

static void describe_budget(const struct fit_view *view, const struct fit_result *fit)
{
    struct document *document = view->view->document;
    const struct swept_run *run = fit->answer.device->largest;
    bool is_chosen = view->request->budget != UNKNOWN;
    if (!is_judged(fit) || fit->answer.prediction.reserved == UNKNOWN ||
        (!is_chosen && fit->sweep.run_count == 1))
        return;
    if (is_chosen)
        document_sentence(document, "The budget is for PyTorch alone. The CUDA context, NCCL and other "
                                    "processes need memory on top of it.");
    else if (run->summary->room == UNKNOWN)
        document_sentence(
            document,
            "The budget is the GPU's %s, less %s for the CUDA context and %d%% to spare. NCCL and "
            "other processes may need more.",
            units_bytes(run->summary->capacity).text,
            units_bytes(fit_guess_context(run->summary->capacity)).text, 100 - PERCENT_OF_ROOM);
    else
        document_sentence(document,
                          "The budget is %d%% of the %s that PyTorch could use when %s was recorded.",
                          PERCENT_OF_ROOM, units_bytes(run->summary->room).text, run->label);
}

/* Adds what the figures rest on. */
static void describe_runs(struct document *document, const struct fit_result *fit)
{
    const struct swept_run *run = fit->answer.device->largest;
    if (fit->devices.count > 1)
        document_sentence(document, "The fullest device is %s, as in %s.", run->summary->name,
                          run->result->label);
    const struct lone_step *step = &run->recorded->lone_step;
    if (step->is_present)
        document_sentence(document, "%s has only one step, so the figures include the step after it%s.",
                          run->label,
                          step->keeps_gradients ? "" : ", assuming that zero_grad frees the gradients");
    if (fit->lacks_weights)
        document_sentence(document,
                          "The figures %sleave out the weights and all else that is older than the trace; "
                          "`tracepeak record` counts them.",
                          run->result->lacks & LACK_WEIGHTS ? "" : "may ");
    const struct fit_check *check = &fit->check;
    if (check->third)
        document_sentence(document, "As a check, %s and %s predict the peak of %s to within %.2f%%.",
                          check->smaller->label, check->larger->label, check->third->label,
                          floor(check->distance * 10000 + 1) / 100);
}

/* The tables */

static void add_predictions(const struct fit_view *view, const struct fit_result *fit)
{
    struct table *table = view->predictions;
    size_t first_row = table->row_count;
    ARRAY_EACH (row, fit->rows) {
        view_add_run_row(table, row->device->largest->result, PREDICTIONS_COMPLETE);
        table_set_text(table, PREDICTIONS_DEVICE, row->device->largest->summary->name);
        table_set_integer(table, PREDICTIONS_SIZE, row->size);
        table_set_text(table, PREDICTIONS_CHECKPOINT, view->request->checkpoint);
        table_set_integer(table, PREDICTIONS_PEAK, row->prediction.peak.bytes);
        table_set_text(table, PREDICTIONS_PHASE, phase_of(row));
        table_set_integer(table, PREDICTIONS_RESERVED, row->prediction.reserved);
        table_set_integer(table, PREDICTIONS_EXPANDABLE, row->prediction.reserved_expandable);
    }
    /* The sentences have said all that one row would. */
    if (fit->rows.count == 0 || (fit->rows.count == 1 && fit->rows.items[0].size == fit->answer.size))
        return;
    struct display *display = document_display(view->view->document, table, first_row);
    display_add(display, PREDICTIONS_SIZE);
    display_add(display, PREDICTIONS_PEAK);
    display_add(display, PREDICTIONS_RESERVED);
    display_add(display, PREDICTIONS_EXPANDABLE);
    display_add(display, PREDICTIONS_PHASE);
}

void fit_view_add(const struct fit_view *view, const struct fit_result *fit, const char *picture)
{
    struct document *document = view->view->document;
    const struct swept_run *run = fit->answer.device->largest;
    if (view->has_headings)
        document_heading(document, "%s", run->result->experiment->name);
    describe_answer(view, fit);
    describe_allocator(document, fit);
    describe_advice(document, fit);
    describe_budget(view, fit);
    describe_runs(document, fit);
    add_predictions(view, fit);
    if (picture)
        document_picture(document, picture);
    if (!is_judged(fit))
        return;

    view_add_run_row(view->fits, run->result, FITS_COMPLETE);
    table_set_text(view->fits, FITS_DEVICE, run->summary->name);
    table_set_integer(view->fits, FITS_BUDGET, fit->answer.device->budget);
    table_set_integer(view->fits, FITS_LARGEST, fit->largest);
    if (!fit->answer.prediction.fits) {
        struct buffer text = {0};
        write_verdict(&text, fit);
        findings_add(&document->findings, SEVERITY_EXCEEDED, "%s", buffer_text(&text));
        buffer_free(&text);
    }
}
