#include "views/memory/owners.h"

#include "base/unknown.h"
#include "model/pytorch.h"
#include "report/top_rows.h"

enum {
    OWNERS_DEVICE = RUN_COLUMN_COUNT,
    OWNERS_NAME,
    OWNERS_BYTES,
    OWNERS_BLOCKS,
    OWNERS_SHARE,
    OWNERS_COMPLETE,
    OWNERS_SAVING,
};

static const struct table_column columns[] = {
    RUN_COLUMNS,
    [OWNERS_DEVICE] = DEVICE_COLUMN,
    [OWNERS_NAME] = {.key = "owner", .heading = "owner", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [OWNERS_BYTES] = {.key = "bytes", .heading = "size", .type = COLUMN_BYTES, .rest = REST_SUM},
    [OWNERS_BLOCKS] = {.key = "blocks", .heading = "allocations", .type = COLUMN_COUNT, .rest = REST_SUM},
    [OWNERS_SHARE] = {.key = "share", .heading = "share", .type = COLUMN_SHARE},
    [OWNERS_COMPLETE] = COMPLETE_COLUMN,
    [OWNERS_SAVING] = {.key = "saving_bytes", .heading = "saving", .type = COLUMN_BYTES},
};

struct table *owners_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "owners", columns, COUNT_OF(columns));
}

struct table *owners_view_add_steps_table(const struct view *view, const char *name)
{
    struct table *table = document_add_table(view->document, name, columns, COUNT_OF(columns));
    table->columns.items[OWNERS_SAVING].key = NULL;
    return table;
}

/* A frame's file, line and function are worth more than a bar. */
static bool leaves_room_for_bars(const struct table *table, size_t first_row)
{
    enum { LONGEST_NAME_BESIDE_BAR = 40 };
    for (size_t row = first_row; row < table->row_count; row++)
        if (strlen(table_text(table, row, OWNERS_NAME)) > LONGEST_NAME_BESIDE_BAR)
            return false;
    return true;
}

void owners_view_add(const struct view *view, struct table *table, struct owner_listing listing)
{
    size_t first_row = table->row_count;
    struct top_rows top = top_rows_begin(table, view_top(view, listing.owners->rows.count));
    ARRAY_EACH (owner, listing.owners->rows) {
        view_add_run_row(table, listing.run, OWNERS_COMPLETE);
        table_set_text(table, OWNERS_DEVICE, listing.device);
        table_set_text(table, OWNERS_NAME, owner->name);
        table_set_integer(table, OWNERS_BYTES, owner->bytes);
        table_set_integer(table, OWNERS_BLOCKS, owner->blocks);
        table_set_real(table, OWNERS_SHARE, unknown_ratio(owner->bytes, listing.whole));
        const struct holding *holding =
            listing.holdings ? holdings_find(listing.holdings, owner->name) : NULL;
        if (holding)
            table_set_integer(table, OWNERS_SAVING, holding->saving);
        top_rows_add(&top);
    }
    if (top_rows_end(&top)) {
        int64_t rest = table_integer(table, table->row_count - 1, OWNERS_BYTES);
        table_set_real(table, OWNERS_SHARE, unknown_ratio(rest, listing.whole));
    }

    struct display *display = document_display(view->document, table, first_row);
    display_add(display, OWNERS_NAME);
    display_add(display, OWNERS_BYTES);
    if (listing.displays_savings)
        display_add(display, OWNERS_SAVING);
    display_add(display, OWNERS_BLOCKS);
    if (leaves_room_for_bars(table, first_row))
        display_add_with_bar(display, OWNERS_SHARE);
    else
        display_add(display, OWNERS_SHARE);
}

void owners_view_add_explained(const struct view *view, struct table *table, struct explained_device device)
{
    if (device.run->explanation.by == BY_ROLE && !view->for_scripts)
        return;
    struct owner_listing listing = {
        .run = device.run,
        .device = device.summary->name,
        .owners = &device.explanation->owners,
        .whole = device.explanation->level,
        .holdings = device.holdings,
        .displays_savings = explained_device_is_at_peak(device),
    };
    owners_view_add(view, table, listing);
}

const char *owners_view_grouping_name(enum grouping by)
{
    static const char *const names[] = {
        [BY_OP] = "operator",        [BY_OUTER_OP] = "outermost operator",
        [BY_PHASE] = "phase",        [BY_MODULE] = "module",
        [BY_FRAME] = "Python frame", [BY_STACK] = "stack",
        [BY_ROLE] = "role",          [BY_LAYER] = "layer",
    };
    return names[by];
}

explained_device_list owners_view_list_devices(const struct experiment_result *result, bool with_minor)
{
    explained_device_list devices = {0};
    ARRAY_EACH (run, result->shown) {
        for (size_t i = 0; i < (*run)->summary.devices.count; i++) {
            struct explained_device device = explained_device_at(*run, i);
            if (device.explanation->found &&
                (with_minor || !experiment_result_is_minor(result, device.summary)))
                *ARRAY_PUSH(devices) = device;
        }
    }
    return devices;
}
