#include "views/memory/roles.h"

#include "base/units.h"
#include "base/unknown.h"
#include "fit/checkpoint.h"

enum {
    ROLES_DEVICE = RUN_COLUMN_COUNT,
    ROLES_NAME,
    ROLES_BYTES,
    ROLES_SHARE,
    ROLES_HIGHEST,
    ROLES_SAVING,
    ROLES_COMPLETE,
};

static const struct table_column columns[] = {
    RUN_COLUMNS,
    [ROLES_DEVICE] = DEVICE_COLUMN,
    [ROLES_NAME] = {.key = "role", .heading = "role", .type = COLUMN_TEXT},
    [ROLES_BYTES] = {.key = "bytes", .heading = "size", .type = COLUMN_BYTES},
    [ROLES_SHARE] = {.key = "share", .heading = "share", .type = COLUMN_SHARE},
    [ROLES_HIGHEST] = {.key = "highest_bytes", .heading = "highest", .type = COLUMN_BYTES},
    [ROLES_SAVING] = {.key = "saving_bytes", .heading = "saving", .type = COLUMN_BYTES},
    [ROLES_COMPLETE] = COMPLETE_COLUMN,
};

struct table *roles_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "roles", columns, COUNT_OF(columns));
}

/* The sentences */

static int64_t bytes_of(struct explained_device device, enum role role)
{
    return owners_bytes(&device.explanation->roles, roles_name(role));
}

static struct short_text share_of(struct explained_device device, int64_t bytes)
{
    return units_percent(unknown_ratio(bytes, device.explanation->level));
}

/* Returns ROLE_COUNT if no role holds anything at the moment. */
static enum role largest_role(struct explained_device device)
{
    ARRAY_EACH (row, device.explanation->roles.rows) {
        enum role role = roles_find(row->name);
        if (role != ROLE_COUNT)
            return role;
    }
    return ROLE_COUNT;
}

/* If `preferred` ties with other roles, it wins. */
static enum role role_that_saves_most(const struct holdings *holdings, enum role preferred)
{
    enum role best = preferred;
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (holdings->roles[role].saving > holdings->roles[best].saving)
            best = (enum role)role;
    return best;
}

/* A saving below this part of the peak is lost in its rounding, and is not worth a sentence. */
enum { SMALLEST_PART_TO_MENTION = 200 };

static void describe_checkpointing(struct document *document, struct explained_device device)
{
    const struct checkpoint_remedy *remedy = &device.explanation->checkpoint;
    bool is_of_later_steps = remedy->peak + remedy->saving > device.summary->peak;
    document_sentence(document,
                      "With each %s checkpointed " CHECKPOINT_MODE ", the peak%s would fall by %s, to %s.",
                      remedy->module_class, is_of_later_steps ? " of later steps" : "",
                      units_bytes(remedy->saving).text, units_bytes(remedy->peak).text);
}

/* Appends where the peak would be without the holding, unless that is in the same phase as now. */
static void write_next_peak(struct buffer *out, struct explained_device device, const struct holding *holding)
{
    if (holding->next_phase == NAME_NONE) {
        buffer_add(out, ". Memory is already that high where the run, its window or a cycle starts");
        return;
    }
    const struct explanation *now = device.explanation;
    const char *phase = names_text(&device.holdings->phase_names, holding->next_phase);
    if (now->phase != NAME_NONE && strcmp(phase, names_text(&now->texts, now->phase)) == 0)
        return;
    buffer_add(out, ". The peak would then be ");
    view_write_in_phase(out, phase, holding->next_has_activations);
}

/* Adds a sentence such as "Shrinking the gradients can lower the peak by up to 1.0 MiB, to 50.0 MiB."
 * `is_better` says that it follows a sentence on a role that saves less. */
static void describe_saving(struct document *document, struct explained_device device, enum role role,
                            bool is_better)
{
    const struct checkpoint_remedy *remedy = &device.explanation->checkpoint;
    if (role == ROLE_ACTIVATIONS && remedy->module_class &&
        remedy->saving > remedy->peak / SMALLEST_PART_TO_MENTION) {
        describe_checkpointing(document, device);
        return;
    }
    const struct holding *holding = &device.holdings->roles[role];
    int64_t size = bytes_of(device, role);
    struct short_text saving = units_bytes(holding->saving);
    struct short_text peak_without = units_bytes(device.summary->peak - holding->saving);
    struct buffer text = {0};
    buffer_printf(&text, "Shrinking the %s ",
                  role == ROLE_PERSISTENT ? "persistent memory" : roles_name(role));
    if (holding->saving == 0)
        buffer_add(&text, "cannot lower the peak");
    else if (is_better)
        buffer_printf(&text, "can save more: up to %s, for a peak of %s", saving.text, peak_without.text);
    else
        buffer_printf(&text, "can lower the peak by up to %s, to %s", saving.text, peak_without.text);

    /* A difference that the figures do not show needs no reason. */
    bool saves_its_size = holding->saving >= size || strcmp(saving.text, units_bytes(size).text) == 0;
    if (!saves_its_size)
        write_next_peak(&text, device, holding);
    document_sentence(document, "%s.", buffer_text(&text));
    buffer_free(&text);
}

static void describe_largest(struct document *document, struct explained_device device, enum moment_kind kind)
{
    enum role largest = largest_role(device);
    if (largest == ROLE_COUNT)
        return;
    int64_t size = bytes_of(device, largest);
    document_sentence(document, "The largest role is %s: %s (%s).", roles_name(largest),
                      units_bytes(size).text, share_of(device, size).text);
    /* A saving refers to the peak, and would be misread beside another level. */
    if (kind != AT_PEAK || size < device.explanation->level / SMALLEST_PART_TO_MENTION)
        return;
    describe_saving(document, device, largest, false);
    enum role best = role_that_saves_most(device.holdings, largest);
    if (best != largest)
        describe_saving(document, device, best, true);
}

static void describe_older(struct document *document, struct explained_device device)
{
    int64_t older = owners_bytes(&device.explanation->roles, OWNER_OLDER);
    int64_t gradients = device.holdings->roles[ROLE_GRADIENTS].highest;
    if (older <= 0)
        return;
    struct buffer text = {0};
    buffer_printf(&text, "%s (%s) is from before the trace.", units_bytes(older).text,
                  share_of(device, older).text);
    if (gradients > 0 && !device.run->explanation.is_cut_in_backward)
        buffer_printf(&text, " The gradients reach %s, normally the size of the trainable weights.",
                      units_bytes(gradients).text);
    document_sentence(document, "%s", buffer_text(&text));
    buffer_free(&text);
}

/* The rows */

/* `holding` is NULL for bytes that nothing is known to hold. */
static void add_row(struct table *table, struct explained_device device, const char *name, int64_t bytes,
                    const struct holding *holding)
{
    view_add_run_row(table, device.run, ROLES_COMPLETE);
    table_set_text(table, ROLES_DEVICE, device.summary->name);
    table_set_text(table, ROLES_NAME, name);
    table_set_integer(table, ROLES_BYTES, bytes);
    table_set_real(table, ROLES_SHARE, unknown_ratio(bytes, device.explanation->level));
    if (!holding)
        return;
    table_set_integer(table, ROLES_HIGHEST, holding->highest);
    table_set_integer(table, ROLES_SAVING, holding->saving);
}

static const struct holding *holding_of_row(const struct holdings *holdings, const char *name)
{
    enum role role = roles_find(name);
    if (role != ROLE_COUNT)
        return &holdings->roles[role];
    return strcmp(name, OWNER_OLDER) == 0 ? &holdings->older : NULL;
}

void roles_view_add(const struct view *view, struct table *table, struct explained_device device,
                    enum moment_kind kind)
{
    describe_largest(view->document, device, kind);
    describe_older(view->document, device);

    size_t first_row = table->row_count;
    const struct holdings *holdings = device.holdings;
    const struct owners *at_moment = &device.explanation->roles;
    bool lists_all = !view_is_brief(view);
    ARRAY_EACH (row, at_moment->rows)
        if (lists_all || !view_is_negligible(row->bytes, device.explanation->level))
            add_row(table, device, row->name, row->bytes, holding_of_row(holdings, row->name));
    for (size_t i = 0; i < ROLE_COUNT && lists_all; i++) {
        enum role role = (enum role)i;
        if (holdings->roles[role].highest > 0 && bytes_of(device, role) == 0)
            add_row(table, device, roles_name(role), 0, &holdings->roles[role]);
    }
    if (lists_all && holdings->older.highest > 0 && owners_bytes(at_moment, OWNER_OLDER) == 0)
        add_row(table, device, OWNER_OLDER, 0, &holdings->older);

    struct display *display = document_display(view->document, table, first_row);
    display_add(display, ROLES_NAME);
    display_add(display, ROLES_BYTES);
    display_add(display, ROLES_HIGHEST);
    if (explained_device_is_at_peak(device))
        display_add(display, ROLES_SAVING);
    display_add_with_bar(display, ROLES_SHARE);
}
