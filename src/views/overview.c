#include "views/overview.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/unknown.h"

#include <math.h>

enum {
    OVERVIEW_EXPERIMENT,
    OVERVIEW_RUN,
    OVERVIEW_DEVICE,
    OVERVIEW_SIZE,
    OVERVIEW_BEFORE,
    OVERVIEW_CHANGE,
    OVERVIEW_RATIO,
    OVERVIEW_FAILURES,
    OVERVIEW_VERDICT,
};

static const struct {
    const char *name;
    int place; /* in the table */
} outcomes[] = {
    [OUTCOME_FAILED] = {.name = "failed", .place = 0},
    [OUTCOME_UNCHECKED] = {.name = "not checked", .place = 1},
    [OUTCOME_INCOMPLETE] = {.name = "incomplete", .place = 2},
    [OUTCOME_PASSED] = {.name = "ok", .place = 3},
};

/* Returns the factor by which the row grew. What grew from nothing is worst, and all rows without a
 * reference are alike. */
static double growth_of(const struct overview_row *row)
{
    if (row->before == UNKNOWN)
        return 0;
    if (row->before <= 0)
        return row->size > row->before ? INFINITY : 1;
    return unknown_ratio(row->size, row->before);
}

/* Returns less than 0 if the first row is worse. */
static int compare_figures(const struct overview_row *first, const struct overview_row *second)
{
    if (first->outcome != second->outcome)
        return ORDER(outcomes[first->outcome].place, outcomes[second->outcome].place);
    if (first->failures != second->failures)
        return ORDER(second->failures, first->failures);
    if (growth_of(first) != growth_of(second))
        return ORDER(growth_of(second), growth_of(first));
    return ORDER(second->size, first->size);
}

int overview_compare_rows(const void *a, const void *b)
{
    const struct overview_row *first = a;
    const struct overview_row *second = b;
    int order = compare_figures(first, second);
    return order != 0 ? order : text_compare_natural(first->experiment, second->experiment);
}

static enum outcome outcome_of(const struct comparison *comparison, const struct device_comparison *row)
{
    if (row->verdict == GATE_FAILED)
        return OUTCOME_FAILED;
    if (comparison->is_unchecked)
        return OUTCOME_UNCHECKED;
    return comparison_is_complete(comparison) ? OUTCOME_PASSED : OUTCOME_INCOMPLETE;
}

/* A few bytes on the CPU that double are not the news of a run on a GPU. */
static bool can_stand_for_experiment(const struct experiment_result *result,
                                     const struct device_comparison *row)
{
    if (row->verdict == GATE_FAILED)
        return true;
    bool may_be_exempt = row->slot->slot == SLOT_OF_SHARED || row->slot->slot == SLOT_OF_PINNED;
    if (may_be_exempt && row->verdict == GATE_UNJUDGED)
        return row->job->slots.count == 1;
    return !experiment_result_is_minor(result, row->slot->highest.device);
}

void overview_add(struct overview *overview, const struct experiment_result *result,
                  const struct comparison *comparison)
{
    const struct device_comparison *worst_device = NULL;
    struct overview_row worst = {0};
    int64_t failures = 0;
    ARRAY_EACH (device, comparison->devices) {
        failures += device->slot->failures;
        if (!can_stand_for_experiment(result, device))
            continue;
        struct overview_row row = {
            .outcome = outcome_of(comparison, device),
            .size = limits_subject(overview->limits, device->slot->highest.device),
            .before = UNKNOWN,
            .failures = device->slot->failures,
        };
        if (device->reference_device)
            row.before = limits_subject(overview->limits, device->reference_device);
        if (!worst_device || compare_figures(&row, &worst) < 0) {
            worst_device = device;
            worst = row;
        }
    }
    if (!worst_device) {
        overview_add_unchecked(overview, result->experiment->name);
        return;
    }
    worst.experiment = alloc_text(result->experiment->name);
    worst.run = alloc_text(worst_device->job->label);
    worst.device = alloc_text(worst_device->slot->highest.device->name);
    worst.failures = failures;
    *ARRAY_PUSH(overview->rows) = worst;
}

void overview_add_unchecked(struct overview *overview, const char *experiment)
{
    *ARRAY_PUSH(overview->rows) = (struct overview_row){
        .experiment = alloc_text(experiment),
        .outcome = OUTCOME_UNCHECKED,
        .size = UNKNOWN,
        .before = UNKNOWN,
    };
}

/* The verdict */

/* Appends a count such as "2 failed", after a comma if it follows another. A count of 0 appends nothing. */
static void write_count(struct buffer *out, size_t count, const char *predicate)
{
    if (count > 0)
        buffer_printf(out, out->length == 0 ? "%zu %s" : ", %zu %s", count, predicate);
}

static const char *verdict_word(const size_t counts[OUTCOME_COUNT])
{
    if (counts[OUTCOME_FAILED] > 0)
        return "Failed";
    if (counts[OUTCOME_UNCHECKED] > 0 || counts[OUTCOME_INCOMPLETE] > 0)
        return "Not passed";
    return "Passed";
}

static void add_verdict(const struct overview *overview)
{
    size_t counts[OUTCOME_COUNT] = {0};
    ARRAY_EACH (row, overview->rows)
        counts[row->outcome]++;
    struct buffer parts = {0};
    write_count(&parts, counts[OUTCOME_FAILED], "failed");
    write_count(&parts, counts[OUTCOME_UNCHECKED], "not checked");
    write_count(&parts, counts[OUTCOME_INCOMPLETE], "incomplete");
    write_count(&parts, counts[OUTCOME_PASSED], "within the limits");
    document_heading(overview->view->document, "%s: of %zu experiments, %s", verdict_word(counts),
                     overview->rows.count, buffer_text(&parts));
    buffer_free(&parts);
}

/* Where there is no limit, these counts stand in place of a verdict. */
static void add_counts(const struct overview *overview)
{
    size_t out_of_memory = 0;
    size_t higher = 0;
    size_t lower = 0;
    size_t same = 0;
    size_t not_compared = 0;
    ARRAY_EACH (row, overview->rows) {
        if (row->failures > 0)
            out_of_memory++;
        else if (row->before == UNKNOWN)
            not_compared++;
        else if (row->size > row->before)
            higher++;
        else if (row->size < row->before)
            lower++;
        else
            same++;
    }
    struct buffer parts = {0};
    write_count(&parts, out_of_memory, "out of memory");
    write_count(&parts, higher, "higher");
    write_count(&parts, lower, "lower");
    write_count(&parts, same, "the same");
    write_count(&parts, not_compared, "not compared");
    document_heading(overview->view->document, "Of %zu experiments, %s", overview->rows.count,
                     buffer_text(&parts));
    buffer_free(&parts);
}

/* The table */

static void add_table(const struct overview *overview)
{
    const char *subject = overview->limits->relative ? "rise" : "peak";
    const struct table_column columns[] = {
        [OVERVIEW_EXPERIMENT] = {.heading = "experiment", .type = COLUMN_TEXT},
        [OVERVIEW_RUN] = {.heading = "run", .type = COLUMN_TEXT},
        [OVERVIEW_DEVICE] = {.heading = "device", .type = COLUMN_TEXT},
        [OVERVIEW_SIZE] = {.heading = overview->limits->reserved ? "reserved" : subject,
                           .type = COLUMN_BYTES},
        [OVERVIEW_BEFORE] = {.heading = "was", .type = COLUMN_BYTES},
        [OVERVIEW_CHANGE] = {.heading = "change", .type = COLUMN_CHANGE},
        [OVERVIEW_RATIO] = {.heading = "ratio", .type = COLUMN_RATIO},
        [OVERVIEW_FAILURES] = {.heading = "OOM", .type = COLUMN_COUNT},
        [OVERVIEW_VERDICT] = {.heading = "verdict", .type = COLUMN_TEXT},
    };
    struct table *table =
        document_add_private_table(overview->view->document, "overview", columns, COUNT_OF(columns));
    ARRAY_EACH (row, overview->rows) {
        table_add_row(table);
        table_set_text(table, OVERVIEW_EXPERIMENT, row->experiment);
        table_set_text(table, OVERVIEW_RUN, row->run);
        table_set_text(table, OVERVIEW_DEVICE, row->device);
        table_set_integer(table, OVERVIEW_SIZE, row->size);
        table_set_integer(table, OVERVIEW_BEFORE, row->before);
        table_set_integer(table, OVERVIEW_CHANGE, unknown_difference(row->size, row->before));
        table_set_real(table, OVERVIEW_RATIO, unknown_ratio(row->size, row->before));
        if (row->failures > 0)
            table_set_integer(table, OVERVIEW_FAILURES, row->failures);
        if (limits_have_any(overview->limits) || row->outcome != OUTCOME_PASSED)
            table_set_text(table, OVERVIEW_VERDICT, outcomes[row->outcome].name);
    }
    struct display *display = document_display(overview->view->document, table, 0);
    for (size_t column = 0; column < table->columns.count; column++)
        display_add(display, column);
}

void overview_close(struct overview *overview)
{
    struct document *document = overview->view->document;
    if (overview->rows.count > 1) {
        size_t first_part = document->parts.count;
        ARRAY_SORT(overview->rows, overview_compare_rows);
        if (limits_have_any(overview->limits))
            add_verdict(overview);
        else
            add_counts(overview);
        add_table(overview);
        document_lead_with(document, first_part);
    }
    overview_free(overview);
}

void overview_free(struct overview *overview)
{
    ARRAY_EACH (row, overview->rows) {
        free(row->experiment);
        free(row->run);
        free(row->device);
    }
    free(overview->rows.items);
}
