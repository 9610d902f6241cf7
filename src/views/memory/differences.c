#include "views/memory/differences.h"

#include "base/units.h"
#include "report/top_rows.h"

enum {
    CHANGES_DEVICE = RUN_COLUMN_COUNT,
    CHANGES_OWNER,
    CHANGES_BYTES,
    CHANGES_REFERENCE,
    CHANGES_CHANGE,
    CHANGES_COMPLETE,
};

static const struct table_column columns[] = {
    RUN_COLUMNS,
    [CHANGES_DEVICE] = DEVICE_COLUMN,
    [CHANGES_OWNER] = {.key = "owner", .heading = "owner", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [CHANGES_BYTES] = {.key = "bytes", .heading = "this run", .type = COLUMN_BYTES, .rest = REST_SUM},
    [CHANGES_REFERENCE] = {.key = "reference_bytes",
                           .heading = "reference",
                           .type = COLUMN_BYTES,
                           .rest = REST_SUM},
    [CHANGES_CHANGE] = {.key = "change_bytes", .heading = "change", .type = COLUMN_CHANGE, .rest = REST_SUM},
    [CHANGES_COMPLETE] = COMPLETE_COLUMN,
};

struct table *differences_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "differences", columns, COUNT_OF(columns));
}

/* Returns false if `reference` has no such device, or that device has no such moment. Where `shared` is
 * absent, it holds nothing. */
static bool find_counterpart(struct explained_device device, const struct run_result *reference,
                             struct explained_device *counterpart)
{
    const struct device_summary *summary =
        summary_counterpart(&reference->summary, &device.run->summary, device.summary);
    static const struct explanation nothing = {.found = true};
    if (!summary && device_is_shared(device.summary->key)) {
        *counterpart = (struct explained_device){.run = reference, .explanation = &nothing};
        return true;
    }
    if (!summary)
        return false;
    *counterpart = explained_device_at(reference, (size_t)(summary - reference->summary.devices.items));
    return counterpart->explanation->found;
}

/* People are spared the owners that did not change, which rank last: they join the rest. */
static size_t count_single_rows(const struct view *view, const struct owners *changes)
{
    if (view->for_scripts)
        return view_top(view, changes->rows.count);
    size_t changed = 0;
    ARRAY_EACH (owner, changes->rows)
        if (owner->bytes != owner->reference_bytes)
            changed++;
    return view_top(view, changed);
}

static void add_rows(const struct view *view, struct table *table, struct explained_device device,
                     const struct owners *changes, bool complete)
{
    size_t first_row = table->row_count;
    struct top_rows top = top_rows_begin(table, count_single_rows(view, changes));
    ARRAY_EACH (owner, changes->rows) {
        view_add_run_row(table, device.run, CHANGES_COMPLETE);
        table_set_flag(table, CHANGES_COMPLETE, complete);
        table_set_text(table, CHANGES_DEVICE, device.summary->name);
        table_set_text(table, CHANGES_OWNER, owner->name);
        table_set_integer(table, CHANGES_BYTES, owner->bytes);
        table_set_integer(table, CHANGES_REFERENCE, owner->reference_bytes);
        table_set_integer(table, CHANGES_CHANGE, owner->bytes - owner->reference_bytes);
        top_rows_take(&top);
    }
    top_rows_end(&top);

    struct display *display = document_display(view->document, table, first_row);
    display_add(display, CHANGES_OWNER);
    display_add(display, CHANGES_REFERENCE);
    display_add(display, CHANGES_BYTES);
    display_add(display, CHANGES_CHANGE);
}

void differences_view_add(const struct view *view, struct table *table, struct explained_device device,
                          const struct run_result *reference, enum moment_kind kind)
{
    struct explained_device counterpart;
    if (!find_counterpart(device, reference, &counterpart)) {
        findings_add(&view->document->findings, SEVERITY_NOTE, "%s has nothing to set beside %s of %s",
                     reference->label, device.summary->name, device.run->label);
        return;
    }
    const struct explanation *now = device.explanation;
    const struct explanation *before = counterpart.explanation;
    struct owners changes = {0};
    const char *remark = "";
    if (device.run->explanation.by == reference->explanation.by) {
        owners_subtract(&now->owners, &before->owners, &changes);
    } else {
        owners_subtract(&now->operators, &before->operators, &changes);
        remark = " Only one run has Python frames, so the owners are operators.";
    }

    int64_t change = now->level - before->level;
    document_heading(view->document, "%s against %s, %s", device.run->label, reference->label,
                     device.summary->name);
    document_sentence(view->document, "The %s changed by %s (%s), from %s to %s.%s",
                      kind == AT_PEAK ? "peak" : "level", units_change(change).text,
                      units_amount(llabs(change), "byte").text, units_bytes(before->level).text,
                      units_bytes(now->level).text, remark);
    add_rows(view, table, device, &changes, device.run->complete && reference->complete);
    owners_free(&changes);
}
