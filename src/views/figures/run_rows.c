#include "views/figures/run_rows.h"

#include "base/units.h"
#include "views/memory/differences.h"

/* The caller adds the row's lines or parts. `before` is UNKNOWN for a run without a reference. */
static struct run_row start_row(struct timeline *figure, const struct panel *panel, const char *name,
                                int64_t bytes, int64_t before)
{
    return (struct run_row){
        .name = name,
        .value = timeline_text(figure, "%s", units_bytes(bytes).text),
        .change =
            before == UNKNOWN ? "" : timeline_text(figure, "%s", units_relative_change(bytes, before).text),
        .first_line = panel->lines.count,
        .first_part = panel->bars.parts.count,
    };
}

/* The peak of a run that failed or is cut is not all that it needs, and must not read as a saving. */
static void mark_failure(struct run_row *row, const struct run_result *run,
                         const struct device_summary *device)
{
    if (device->failures == 0 && run->complete)
        return;
    row->change = device->failures > 0 ? "out of memory" : "incomplete";
    row->is_alarming = true;
}

static void add_part(struct panel *panel, struct run_row *row, int64_t size, uint32_t colour)
{
    if (size <= 0)
        return;
    *ARRAY_PUSH(panel->bars.parts) = (struct bar_part){.size = size, .colour = colour};
    row->part_count++;
}

static void add_line(struct panel *panel, struct run_row *row, struct line line)
{
    *ARRAY_PUSH(panel->lines) = line;
    row->line_count++;
}

void run_rows_of_timelines(const struct experiment_result *result, const struct plot_axis *axis,
                           const struct plot_options *options, struct timeline *figure, struct panel *panel)
{
    size_t prefix = view_common_prefix(result, LONGEST_NAME_IN_ROW);
    size_t first_folder = result->shown.items[0]->run->folder;
    int64_t before = UNKNOWN;
    for (size_t folder = 0; folder <= ARRAY_LAST(result->experiment->runs).folder; folder++) {
        const struct plot_member *member = plot_axis_highest_of_job(axis, options, folder);
        if (!member)
            continue;
        const char *name = member->run->label + prefix;
        if (member->run->summary.devices.count > 1 && axis->members.count > result->shown.count)
            name = timeline_text(figure, "%s, %s", name, member->device->name);
        int64_t height = plot_member_height(member, options);
        struct run_row row = start_row(figure, panel, name, height, before);
        ARRAY_EACH (other, axis->members)
            if (other->run->run->folder == folder)
                mark_failure(&row, other->run, other->device);
        if (folder == first_folder)
            before = height;

        const struct curves *curves = &member->run->curves;
        row.range = (struct axis_range){.from = curves->from, .to = curves->to};
        struct line line = {
            .role = LINE_LEVEL,
            .run = member->run_number,
            .curve = member->curve,
            .gaps = &curves->gaps,
            .offset = options->relative ? member->device->baseline : 0,
            .pen = {.colour = palette_colour(0), .width = 0.9},
        };
        add_line(panel, &row, line);
        add_part(panel, &row, height, line.pen.colour);
        if (member->curve->reserved.count > 0) {
            line.role = LINE_RESERVED;
            line.pen.dash = DASH_SHORT;
            add_line(panel, &row, line);
        }
        *ARRAY_PUSH(panel->rows) = row;
    }
}

static void list_part(struct panel *panel, const char *label, uint32_t colour)
{
    /* A part below this much of the longest bar cannot be seen. */
    enum { LEAST_VISIBLE_PART = 500 };
    ARRAY_EACH (part, panel->bars.parts) {
        if (part->colour == colour && part->size > panel->top / LEAST_VISIBLE_PART) {
            *ARRAY_PUSH(panel->entries) =
                (struct legend_entry){.swatch = SWATCH_AREA, .pen = {.colour = colour}, .label = label};
            return;
        }
    }
}

void run_rows_of_roles(const struct experiment_result *result, const explained_device_list *devices,
                       struct timeline *figure, struct panel *panel)
{
    size_t prefix = view_common_prefix(result, LONGEST_NAME_IN_ROW);
    bool names_devices = false;
    ARRAY_EACH (device, *devices)
        if (device != devices->items && device[-1].run == device->run)
            names_devices = true;
    ARRAY_EACH (device, *devices) {
        const char *name = device->run->label + prefix;
        if (names_devices)
            name = timeline_text(figure, "%s, %s", name, device->summary->name);
        const struct explanation *explanation = device->explanation;
        struct run_row row =
            start_row(figure, panel, name, explanation->level, differences_reference_level(*device));
        mark_failure(&row, device->run, device->summary);
        add_part(panel, &row, owners_bytes(&explanation->roles, OWNER_OLDER), COLOUR_NEUTRAL);
        for (enum role role = 0; role < ROLE_COUNT; role++)
            add_part(panel, &row, owners_bytes(&explanation->roles, roles_name(role)),
                     palette_role_colour(role));
        add_part(panel, &row, owners_bytes(&explanation->roles, OWNER_UNACCOUNTED), COLOUR_REST);
        *ARRAY_PUSH(panel->rows) = row;
        panel->top = MAXIMUM(panel->top, explanation->level);
    }
    list_part(panel, OWNER_OLDER, COLOUR_NEUTRAL);
    for (enum role role = 0; role < ROLE_COUNT; role++)
        list_part(panel, roles_name(role), palette_role_colour(role));
    list_part(panel, OWNER_UNACCOUNTED, COLOUR_REST);
}
