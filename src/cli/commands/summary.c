/* `tracepeak summary` prints the figures of each device, and needs no analysis beyond the summary that every
 * run gets. */
#include "cli/command.h"

#include "cli/runner.h"
#include "model/wants.h"
#include "views/memory/devices.h"

static bool run(struct session *session, struct error *error)
{
    (void)error;
    session->is_saved_summary = true;
    struct devices_view view = devices_view_open(&session->view);
    struct command_ops ops = {.order = RUNS_BY_RANK, .wants = WANT_MEMORY};
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));)
        devices_view_add(&view, result);
    runner_close(&runner);
    return true;
}

static const char *const tables[] = {"devices", "spread", NULL};

const struct command command_summary = {
    .name = "summary",
    .bit = FOR_SUMMARY,
    .summary = "print the peak, baseline and headroom of each device",
    .tables = tables,
    .examples = "  tracepeak summary transformer baseline checkpointed\n"
                "  tracepeak summary transformer baseline --step 2\n"
                "  tracepeak summary transformer baseline --format json > reference.json\n",
    .run = run,
};
