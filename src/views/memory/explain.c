#include "views/memory/explain.h"

#include "report/folded.h"
#include "views/memory/blocks.h"
#include "views/memory/explained_device.h"
#include "views/memory/moments.h"
#include "views/memory/owners.h"
#include "views/memory/peaks.h"
#include "views/memory/roles.h"

#include <inttypes.h>

typedef ARRAY(struct explained_device) explained_device_list;

struct explain_view explain_view_open(const struct view *view, struct explain_view_options options)
{
    struct explain_view explain = {.view = view, .options = options};
    explain.owners = owners_view_add_table(view);
    explain.differences = differences_view_open(view);
    explain.blocks = blocks_view_add_table(view);
    explain.moments = moments_view_add_table(view);
    explain.roles = roles_view_add_table(view);
    explain.peaks = peaks_view_add_table(view);
    if (options.folded)
        explain.folded = folded_add_table(view->document);
    return explain;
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

/* As when all of a model is called from one line of the user's. */
static bool frames_say_little(struct explained_device device)
{
    enum { FEWEST_TELLING_FRAMES = 3 };
    size_t owner_count = device.explanation->owners.rows.count;
    /* Exact lines say more than any other grouping. */
    if (device.explanation->layout.is_known)
        return false;
    return device.run->explanation.by == BY_FRAME && owner_count < FEWEST_TELLING_FRAMES &&
           device.explanation->operators.rows.count > owner_count;
}

static void add_owners(const struct explain_view *explain, struct explained_device device)
{
    const struct view *view = explain->view;
    owners_view_add_explained(view, explain->owners, device);
    if (frames_say_little(device))
        document_sentence(view->document,
                          "Few frames of your own allocate here; --by module or --by op says more.");
}

/* `picture` may be NULL. */
static void add_device(const struct explain_view *explain, const struct experiment_result *result,
                       struct explained_device device, const char *picture)
{
    const struct view *view = explain->view;
    view_run_heading(view, device.run, device.summary->name);
    moments_view_add(view, explain->moments, device, explain->options.moment);
    roles_view_add(view, explain->roles, device, explain->options.moment);
    if (picture)
        document_picture(view->document, picture);
    peaks_view_add(view, explain->peaks, device);
    add_owners(explain, device);
    moments_view_add_cause(view, device);
    blocks_view_add(view, explain->blocks, device);
    if (explain->folded)
        add_folded_stacks(explain, result, device);
}

static explained_device_list list_shown_devices(const struct view *view,
                                                const struct experiment_result *result)
{
    explained_device_list devices = {0};
    ARRAY_EACH (run, result->shown) {
        for (size_t i = 0; i < (*run)->summary.devices.count; i++) {
            struct explained_device device = explained_device_at(*run, i);
            if (device.explanation->found && !view_hides(view, result, device.summary))
                *ARRAY_PUSH(devices) = device;
        }
    }
    return devices;
}

static void add_differences(const struct explain_view *explain, const struct experiment_result *result,
                            struct explained_device device)
{
    const struct run_result *run = device.run;
    const struct run *first = result->shown.items[0]->run;
    finding_list *findings = &explain->view->document->findings;
    struct explained_device counterpart;
    if (!run->reference) {
        if (run->run->folder != first->folder)
            findings_add(findings, SEVERITY_NOTE, "%s has no worker to set beside %s of %s", first->job,
                         device.summary->name, run->label);
    } else if (differences_find_counterpart(device, run->reference, &counterpart)) {
        differences_view_add(&explain->differences, device, counterpart, explain->options.moment);
    } else {
        findings_add(findings, SEVERITY_NOTE, "%s has nothing to set beside %s of %s", run->reference->label,
                     device.summary->name, run->label);
    }
}

void explain_view_add(const struct explain_view *explain, const struct experiment_result *result,
                      const char *picture)
{
    const struct view *view = explain->view;
    const struct run_result *first = result->shown.items[0];
    explained_device_list devices = list_shown_devices(view, result);
    /* Every other moment is one that each device has. */
    if (devices.count == 0) {
        findings_add(&view->document->findings, SEVERITY_ERROR, "%s: it has no out-of-memory event%s",
                     run_result_source(first), explain->options.windowed ? " in that window" : "");
        findings_advise(&view->document->findings, "use --at peak or --at end");
        return;
    }

    ARRAY_EACH (device, devices)
        add_differences(explain, result, *device);
    ARRAY_EACH (device, devices)
        add_device(explain, result, *device, device == devices.items ? picture : NULL);
    view_mention_minor_devices(view, result);
    free(devices.items);
}
