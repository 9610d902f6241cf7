#include "views/memory/causes.h"

#include "views/memory/owners.h"
#include "views/memory/roles.h"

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

/* Returns false if the reference is a saved summary or lacks the device, or if there is none. */
static bool find_highest_of_reference(const struct device_comparison *row, struct explained_device *highest)
{
    if (!row->reference)
        return false;
    const struct compared_slot *found = compared_job_find_slot(row->reference, row->slot->slot);
    if (!found || !found->highest.worker->run)
        return false;
    *highest = explained_device_of(found->highest.worker->run, found->highest.device);
    return true;
}

static void add_alone(const struct causes_view *causes, struct explained_device device)
{
    view_run_heading(causes->view, device.run, device.summary->name);
    roles_view_add(causes->view, causes->roles, device, AT_PEAK);
    owners_view_add_explained(causes->view, causes->owners, device);
}

static void note_saved_reference(finding_list *findings, const struct compared_job *reference)
{
    if (!reference || reference->workers.items[0].run)
        return;
    findings_add(findings, SEVERITY_NOTE, "a saved summary has no roles or owners to set these against");
    findings_advise(findings, "keep a small export as the reference to see what grew");
}

void causes_view_add(const struct causes_view *causes, const struct experiment_result *result,
                     const struct comparison *comparison, const struct limits *limits)
{
    bool any_alone = false;
    ARRAY_EACH (row, comparison->devices) {
        if (!needs_explaining(result, row, limits))
            continue;
        struct worker_device highest = row->slot->highest;
        struct explained_device now = explained_device_of(highest.worker->run, highest.device);
        struct explained_device before;
        if (find_highest_of_reference(row, &before)) {
            differences_view_add(&causes->differences, now, before, AT_PEAK);
        } else {
            add_alone(causes, now);
            any_alone = true;
        }
    }
    if (any_alone)
        note_saved_reference(&causes->view->document->findings, comparison->reference);
}
