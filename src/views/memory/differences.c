#include "views/memory/differences.h"

#include "base/units.h"
#include "memory/explain.h"
#include "report/top_rows.h"
#include "views/memory/roles.h"

/* The differences between two runs */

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

struct differences_view differences_view_open(const struct view *view)
{
    struct table_column role_columns[COUNT_OF(columns)];
    memcpy(role_columns, columns, sizeof columns);
    role_columns[CHANGES_OWNER].key = "role";
    role_columns[CHANGES_OWNER].heading = "role";

    struct differences_view differences = {.view = view};
    differences.owners = document_add_table(view->document, "differences", columns, COUNT_OF(columns));
    differences.roles =
        document_add_table(view->document, "role_differences", role_columns, COUNT_OF(role_columns));
    return differences;
}

bool differences_find_counterpart(struct explained_device device, const struct run_result *reference,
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
    *counterpart = explained_device_of(reference, summary);
    return counterpart->explanation->found;
}

/* Returns how many owners get a row of their own. For people, the owners that did not change, which rank
 * last, join the rest. */
static size_t count_single_rows(const struct view *view, const struct owners *changes)
{
    if (view->for_scripts)
        return view_top(view, changes->rows.count);
    size_t changed = 0;
    ARRAY_EACH (owner, changes->rows)
        if (owner->bytes != owner->reference_bytes)
            changed++;
    enum { MOST_BY_DEFAULT = 8 };
    return view_top(view, view->top == UNKNOWN ? MINIMUM(changed, MOST_BY_DEFAULT) : changed);
}

/* `heading` is that of the names, or NULL for the table's own. */
static void add_rows(const struct view *view, struct table *table, struct explained_device device,
                     const struct owners *changes, const char *heading, bool complete)
{
    if (!view->for_scripts && count_single_rows(view, changes) == 0)
        return;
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
        top_rows_add(&top);
    }
    top_rows_end(&top);

    struct display *display = document_display(view->document, table, first_row);
    display->first_heading = heading;
    display_add(display, CHANGES_OWNER);
    display_add(display, CHANGES_REFERENCE);
    display_add(display, CHANGES_BYTES);
    display_add(display, CHANGES_CHANGE);
}

static void describe_change(struct document *document, const struct explanation *now,
                            const struct explanation *before, enum moment_kind kind)
{
    int64_t change = now->level - before->level;
    const char *subject = kind == AT_PEAK ? "peak" : "level";
    if (change == 0)
        document_sentence(document, "The %s is the same: %s.", subject, units_bytes(now->level).text);
    else
        document_sentence(document, "The %s %s by %s (%s), from %s to %s.", subject,
                          change > 0 ? "grew" : "fell", units_bytes(llabs(change)).text,
                          units_amount(llabs(change), "byte").text, units_bytes(before->level).text,
                          units_bytes(now->level).text);
    if (now->phase == NAME_NONE || before->phase == NAME_NONE || kind != AT_PEAK)
        return;
    /* If the peak moved to another phase, the rows compare two different places of the loop. */
    const char *phase = names_text(&now->texts, now->phase);
    const char *phase_before = names_text(&before->texts, before->phase);
    if (strcmp(phase, phase_before) == 0)
        return;
    struct buffer text = {0};
    view_write_in_phase(&text, phase_before, explanation_has_activations(before));
    buffer_add(&text, ", and is now ");
    view_write_in_phase(&text, phase, explanation_has_activations(now));
    document_sentence(document, "It was %s.", buffer_text(&text));
    buffer_free(&text);
}

static struct explained_side side_of(struct explained_device device)
{
    return (struct explained_side){.run = &device.run->explanation, .device = device.explanation};
}

void differences_view_add(const struct differences_view *differences, struct explained_device now,
                          struct explained_device before, enum moment_kind kind)
{
    const struct view *view = differences->view;
    bool complete = now.run->complete && before.run->complete;
    struct owners roles = {0};
    struct owners owners = {0};
    owner_changes_find_roles(side_of(now), side_of(before), &roles);
    enum grouping by = owner_changes_find(side_of(now), side_of(before), &owners);

    document_heading(view->document, "%s, %s (reference: %s)%s", now.run->label, now.summary->name,
                     before.run->label, view_incomplete_mark(complete));
    describe_change(view->document, now.explanation, before.explanation, kind);
    if (now.run->explanation.has_backward != before.run->explanation.has_backward)
        document_sentence(view->document,
                          "Only %s shows a backward pass, so their roles and phases do not compare.",
                          now.run->explanation.has_backward ? now.run->label : before.run->label);
    /* If the owners are roles, people would read the same rows twice. */
    if (by != BY_ROLE || view->for_scripts)
        add_rows(view, differences->roles, now, &roles, NULL, complete);
    const char *heading = NULL;
    if (now.run->explanation.by != before.run->explanation.by) {
        const struct run_result *poorer = now.run->explanation.by == by ? now.run : before.run;
        const struct run_result *richer = poorer == now.run ? before.run : now.run;
        heading = owners_view_grouping_name(by);
        document_sentence(
            view->document,
            "The trace of '%s' has no %s names, so the next table lists the %ss that allocated the memory.",
            poorer->label, owners_view_grouping_name(richer->explanation.by), heading);
    }
    add_rows(view, differences->owners, now, &owners, heading, complete);
    owners_free(&roles);
    owners_free(&owners);
}

/* What `compare --explain` adds */

struct causes_view causes_view_open(const struct view *view)
{
    struct causes_view causes = {.view = view};
    causes.differences = differences_view_open(view);
    causes.roles = roles_view_add_table(view);
    causes.owners = owners_view_add_table(view);
    return causes;
}

static bool needs_explaining(const struct experiment_result *result, const struct device_comparison *row,
                             const struct limits *limits)
{
    if (limits_have_any(limits))
        return row->verdict == GATE_FAILED;
    if (experiment_result_is_minor(result, row->slot->highest.device) || !row->reference_device)
        return false;
    return row->slot->highest.device->peak != row->reference_device->peak;
}

/* A saved summary has no run, and a run past the limits for finding owners keeps only its verdict. */
static bool is_explained(const struct run_result *run)
{
    return run && run->explanation.devices;
}

/* Returns false if the reference is not explained or lacks the device, or if there is none. */
static bool find_highest_of_reference(const struct device_comparison *row, struct explained_device *highest)
{
    if (!row->reference)
        return false;
    const struct compared_slot *found = compared_job_find_slot(row->reference, row->slot->slot);
    if (!found || !is_explained(found->highest.worker->run))
        return false;
    *highest = explained_device_of(found->highest.worker->run, found->highest.device);
    return true;
}

void causes_view_add(const struct causes_view *causes, const struct experiment_result *result,
                     const struct comparison *comparison, const struct limits *limits)
{
    const struct compared_job *reference = comparison->reference;
    ARRAY_EACH (row, comparison->devices) {
        struct worker_device highest = row->slot->highest;
        if (!needs_explaining(result, row, limits) || !is_explained(highest.worker->run))
            continue;
        struct explained_device now = explained_device_of(highest.worker->run, highest.device);
        struct explained_device before;
        if (find_highest_of_reference(row, &before)) {
            differences_view_add(&causes->differences, now, before, AT_PEAK);
        } else {
            view_run_heading(causes->view, now.run, now.summary->name);
            if (reference && !reference->workers.items[0].run)
                document_sentence(
                    causes->view->document,
                    "A saved summary cannot show what grew, so this report is of the whole peak. "
                    "To see what grew, leave out --reference, and pass the good run's folder first.");
            roles_view_add(causes->view, causes->roles, now, AT_PEAK);
            owners_view_add_explained(causes->view, causes->owners, now);
        }
    }
}
