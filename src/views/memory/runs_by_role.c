#include "views/memory/runs_by_role.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/units.h"
#include "jobs/order.h"
#include "views/memory/differences.h"

#include <stdlib.h>

/* Which devices get a row */

bool runs_by_role_suits(const struct experiment_result *result, enum moment_kind moment)
{
    enum { FEWEST_RUNS = 3 };
    /* Each failed request has a cause of its own, which no row could hold. */
    return result->shown.count >= FEWEST_RUNS && moment != AT_FAILURE;
}

int64_t runs_by_role_reference_level(struct explained_device device)
{
    struct explained_device before;
    if (!device.run->reference || !differences_find_counterpart(device, device.run->reference, &before))
        return UNKNOWN;
    if (view_shortfall(device.run, device.summary) || view_shortfall(before.run, before.summary))
        return UNKNOWN;
    return before.explanation->level;
}

/* 0 where there is nothing to compare with. */
static int64_t change_of(struct explained_device device)
{
    int64_t before = runs_by_role_reference_level(device);
    return before == UNKNOWN ? 0 : llabs(device.explanation->level - before);
}

static bool deserves_row(struct explained_device device)
{
    const struct device_summary *leader = summary_leader(&device.run->summary);
    return device.summary == leader || device.summary->failures > 0 ||
           !view_is_negligible(change_of(device), leader->peak);
}

/* Devices that failed come first, and then the fullest. */
static int compare_needs(const void *a, const void *b)
{
    const struct explained_device *first = a;
    const struct explained_device *second = b;
    if (first->summary->failures != second->summary->failures)
        return ORDER(second->summary->failures, first->summary->failures);
    if (first->explanation->level != second->explanation->level)
        return ORDER(second->explanation->level, first->explanation->level);
    return text_compare_natural(first->run->label, second->run->label);
}

struct runs_by_role runs_by_role_list(const struct experiment_result *result, enum moment_kind moment,
                                      bool wants_every_device)
{
    struct runs_by_role rows = {.result = result, .moment = moment};
    explained_device_list all = owners_view_list_devices(result, false);
    ARRAY_EACH (device, all)
        if (wants_every_device || deserves_row(*device))
            *ARRAY_PUSH(rows.devices) = *device;
    free(all.items);
    if (rows.devices.count > MOST_VARIANTS) {
        ARRAY_SORT(rows.devices, compare_needs);
        rows.left_out = rows.devices.count - MOST_VARIANTS;
        rows.devices.count = MOST_VARIANTS;
    }
    ARRAY_EACH (device, rows.devices)
        if (strcmp(device->summary->name, rows.devices.items[0].summary->name) != 0)
            rows.names_devices = true;
    return rows;
}

/* The table */

enum {
    RUNS_NAME,
    RUNS_DEVICE,
    RUNS_LEVEL,
    RUNS_RATIO,
    RUNS_SHORTFALL,
    RUNS_OLDER,
    RUNS_WEIGHTS,
    RUNS_PERSISTENT,
    RUNS_STATE,
    RUNS_CACHE,
    RUNS_GRADIENTS,
    RUNS_ACTIVATIONS,
    RUNS_TEMPORARIES,
    RUNS_UNACCOUNTED,
    RUNS_COLUMN_COUNT,
};

/* A run's peak has mostly one kind of temporaries, so all three share a column. */
static size_t column_of(const char *role_name)
{
    static const size_t columns[ROLE_COUNT] = {
        [ROLE_WEIGHTS] = RUNS_WEIGHTS,
        [ROLE_PERSISTENT] = RUNS_PERSISTENT,
        [ROLE_OPTIMIZER_STATE] = RUNS_STATE,
        [ROLE_CACHE] = RUNS_CACHE,
        [ROLE_GRADIENTS] = RUNS_GRADIENTS,
        [ROLE_ACTIVATIONS] = RUNS_ACTIVATIONS,
        [ROLE_FORWARD_TEMPORARIES] = RUNS_TEMPORARIES,
        [ROLE_BACKWARD_TEMPORARIES] = RUNS_TEMPORARIES,
        [ROLE_OPTIMIZER_TEMPORARIES] = RUNS_TEMPORARIES,
    };
    enum role role = roles_find(role_name);
    if (role != ROLE_COUNT)
        return columns[role];
    return strcmp(role_name, OWNER_OLDER) == 0 ? RUNS_OLDER : RUNS_UNACCOUNTED;
}

static void add_row(struct table *table, const struct experiment_result *result,
                    struct explained_device device)
{
    const struct explanation *explanation = device.explanation;
    table_add_row(table);
    char *name = view_short_label(result, device.run);
    table_set_text(table, RUNS_NAME, name);
    free(name);
    table_set_text(table, RUNS_SHORTFALL, view_shortfall(device.run, device.summary));
    table_set_text(table, RUNS_DEVICE, device.summary->name);
    table_set_integer(table, RUNS_LEVEL, explanation->level);
    table_set_real(table, RUNS_RATIO,
                   unknown_ratio(explanation->level, runs_by_role_reference_level(device)));
    int64_t bytes[RUNS_COLUMN_COUNT] = {0};
    ARRAY_EACH (role, explanation->roles.rows)
        bytes[column_of(role->name)] += role->bytes;
    for (size_t column = RUNS_OLDER; column < RUNS_COLUMN_COUNT; column++)
        if (!view_is_negligible(bytes[column], explanation->level))
            table_set_integer(table, column, bytes[column]);
}

static void mention_first_step(struct document *document, struct explained_device device,
                               enum moment_kind kind)
{
    int64_t adds = device.explanation->next_step_adds;
    if (kind == AT_PEAK && !view_is_negligible(adds, device.summary->peak))
        document_sentence(document, "%s has only the first step, and later steps will reach %s.",
                          device.run->label, units_bytes(device.summary->peak + adds).text);
}

void runs_by_role_add(const struct view *view, const struct runs_by_role *rows)
{
    const struct experiment_result *result = rows->result;
    const explained_device_list *devices = &rows->devices;
    enum moment_kind kind = rows->moment;
    const struct table_column columns[] = {
        [RUNS_NAME] = {.heading = "run", .type = COLUMN_TEXT},
        [RUNS_DEVICE] = {.heading = "device", .type = COLUMN_TEXT},
        [RUNS_LEVEL] = {.heading = kind == AT_PEAK ? "peak" : "level", .type = COLUMN_BYTES},
        [RUNS_RATIO] = {.heading = "ratio", .type = COLUMN_RATIO},
        [RUNS_SHORTFALL] = {.heading = "note", .type = COLUMN_TEXT},
        [RUNS_OLDER] = {.heading = "before", .type = COLUMN_BYTES},
        [RUNS_WEIGHTS] = {.heading = "weights", .type = COLUMN_BYTES},
        [RUNS_PERSISTENT] = {.heading = "persistent", .type = COLUMN_BYTES},
        [RUNS_STATE] = {.heading = "optimizer", .type = COLUMN_BYTES},
        [RUNS_CACHE] = {.heading = "cache", .type = COLUMN_BYTES},
        [RUNS_GRADIENTS] = {.heading = "gradients", .type = COLUMN_BYTES},
        [RUNS_ACTIVATIONS] = {.heading = "activations", .type = COLUMN_BYTES},
        [RUNS_TEMPORARIES] = {.heading = "all temporaries", .type = COLUMN_BYTES},
        [RUNS_UNACCOUNTED] = {.heading = "unaccounted", .type = COLUMN_BYTES},
    };
    struct document *document = view->document;
    struct table *table = document_add_private_table(document, "runs by role", columns, COUNT_OF(columns));
    ARRAY_EACH (device, *devices)
        add_row(table, result, *device);

    struct buffer heading = {0};
    char *title = view_title(result);
    buffer_add(&heading, title);
    free(title);
    if (!rows->names_devices)
        buffer_printf(&heading, ", %s", devices->items[0].summary->name);
    view_write_window(&heading, view->window);
    document_heading(document, "%s", buffer_text(&heading));
    buffer_free(&heading);
    struct display *display = document_display(document, table, 0);
    display->never_narrows = true;
    for (size_t column = 0; column < RUNS_COLUMN_COUNT; column++)
        if (column != RUNS_DEVICE || rows->names_devices)
            display_add(display, column);

    ARRAY_EACH (device, *devices)
        mention_first_step(document, *device, kind);
    if (rows->left_out > 0)
        document_sentence(document, "These are the highest, without %s.",
                          units_amount((int64_t)rows->left_out, "other row").text);
    char *caveat = view_caveat(result);
    if (caveat)
        document_sentence(document, "%s", caveat);
    free(caveat);
}

const struct run_result *runs_by_role_choose(struct document *document, const struct runs_by_role *rows)
{
    struct explained_device most_changed = rows->devices.items[0];
    struct explained_device fullest = rows->devices.items[0];
    ARRAY_EACH (device, rows->devices) {
        if (change_of(*device) > change_of(most_changed))
            most_changed = *device;
        if (compare_needs(device, &fullest) < 0)
            fullest = *device;
    }
    bool has_changes = change_of(most_changed) > 0 && rows->result->job_count > 1;
    const struct run_result *run = has_changes ? most_changed.run : fullest.run;
    const char *subject = rows->moment == AT_PEAK ? "peak" : "level";
    document_sentence(document, "Details follow for %s, whose %s %s.", run->label, subject,
                      has_changes ? "changed most" : "is the highest");
    return run;
}
