#include "views/memory/runs_by_role.h"

#include "base/units.h"
#include "views/memory/differences.h"

#include <stdlib.h>

enum {
    RUNS_NAME,
    RUNS_DEVICE,
    RUNS_LEVEL,
    RUNS_RATIO,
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

static void add_row(struct table *table, struct explained_device device, size_t prefix)
{
    const struct explanation *explanation = device.explanation;
    table_add_row(table);
    table_set_text(table, RUNS_NAME, device.run->label + prefix);
    table_set_text(table, RUNS_DEVICE, device.summary->name);
    table_set_integer(table, RUNS_LEVEL, explanation->level);
    table_set_real(table, RUNS_RATIO, unknown_ratio(explanation->level, differences_reference_level(device)));
    int64_t bytes[RUNS_COLUMN_COUNT] = {0};
    ARRAY_EACH (role, explanation->roles.rows)
        bytes[column_of(role->name)] += role->bytes;
    for (size_t column = RUNS_OLDER; column < RUNS_COLUMN_COUNT; column++)
        if (!view_is_negligible(bytes[column], explanation->level))
            table_set_integer(table, column, bytes[column]);
}

/* The details of one run cannot tell these of the others. */
static void describe_exceptions(struct document *document, struct explained_device device,
                                enum moment_kind kind)
{
    if (kind != AT_FAILURE && device.summary->failures > 0)
        document_sentence(document, "%s ran out of memory, so its peak is not all that it needs.",
                          device.run->label);
    int64_t adds = device.explanation->next_step_adds;
    if (kind == AT_PEAK && !view_is_negligible(adds, device.summary->peak))
        document_sentence(document, "%s is a first step alone, and later steps will reach %s.",
                          device.run->label, units_bytes(device.summary->peak + adds).text);
}

void runs_by_role_add(const struct view *view, const struct experiment_result *result,
                      const explained_device_list *devices, enum moment_kind kind)
{
    const struct table_column columns[] = {
        [RUNS_NAME] = {.heading = "run", .type = COLUMN_TEXT},
        [RUNS_DEVICE] = {.heading = "device", .type = COLUMN_TEXT},
        [RUNS_LEVEL] = {.heading = kind == AT_PEAK ? "peak" : "level", .type = COLUMN_BYTES},
        [RUNS_RATIO] = {.heading = "ratio", .type = COLUMN_RATIO},
        [RUNS_OLDER] = {.heading = "before", .type = COLUMN_BYTES},
        [RUNS_WEIGHTS] = {.heading = "weights", .type = COLUMN_BYTES},
        [RUNS_PERSISTENT] = {.heading = "persistent", .type = COLUMN_BYTES},
        [RUNS_STATE] = {.heading = "optimizer", .type = COLUMN_BYTES},
        [RUNS_CACHE] = {.heading = "cache", .type = COLUMN_BYTES},
        [RUNS_GRADIENTS] = {.heading = "gradients", .type = COLUMN_BYTES},
        [RUNS_ACTIVATIONS] = {.heading = "activations", .type = COLUMN_BYTES},
        [RUNS_TEMPORARIES] = {.heading = "temporaries", .type = COLUMN_BYTES},
        [RUNS_UNACCOUNTED] = {.heading = "unaccounted", .type = COLUMN_BYTES},
    };
    struct document *document = view->document;
    struct table *table = document_add_private_table(document, "runs by role", columns, COUNT_OF(columns));
    size_t prefix = view_common_prefix(result, LONGEST_NAME_IN_ROW);
    bool names_devices = false;
    ARRAY_EACH (device, *devices) {
        add_row(table, *device, prefix);
        if (strcmp(device->summary->name, devices->items[0].summary->name) != 0)
            names_devices = true;
    }

    struct buffer heading = {0};
    char *title = view_title(result);
    buffer_add(&heading, title);
    free(title);
    if (!names_devices)
        buffer_printf(&heading, ", %s", devices->items[0].summary->name);
    view_write_window(&heading, view->window);
    document_heading(document, "%s", buffer_text(&heading));
    buffer_free(&heading);
    struct display *display = document_display(document, table, 0);
    for (size_t column = 0; column < RUNS_COLUMN_COUNT; column++)
        if (column != RUNS_DEVICE || names_devices)
            display_add(display, column);

    ARRAY_EACH (device, *devices)
        describe_exceptions(document, *device, kind);
    char *caveat = view_caveat(result);
    if (caveat)
        document_sentence(document, "%s", caveat);
    free(caveat);
}

struct explained_device runs_by_role_choose(const struct experiment_result *result,
                                            const explained_device_list *devices)
{
    struct explained_device chosen = devices->items[0];
    int64_t most = 0;
    ARRAY_EACH (device, *devices) {
        int64_t before = result->job_count == 1 ? 0 : differences_reference_level(*device);
        if (before != UNKNOWN && llabs(device->explanation->level - before) > most) {
            most = llabs(device->explanation->level - before);
            chosen = *device;
        }
    }
    return chosen;
}
