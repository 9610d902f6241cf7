#include "views/figures/run_rows.h"

#include "base/units.h"

#include <stdlib.h>

/* The caller adds the row's lines or parts. `device` is NULL if it needs no name. `before` is UNKNOWN if
 * there is nothing to compare with. */
static struct run_row start_row(struct timeline *figure, const struct panel *panel,
                                const struct experiment_result *result, const struct run_result *run,
                                const char *device, int64_t bytes, int64_t before)
{
    char *label = view_short_label(result, run);
    struct run_row row = {
        .name = timeline_text(figure, "%s%s%s", label, device ? ", " : "", device ? device : ""),
        .value = timeline_text(figure, "%s", units_bytes(bytes).text),
        .change =
            before == UNKNOWN ? "" : timeline_text(figure, "%s", units_relative_change(bytes, before).text),
        .first_line = panel->lines.count,
        .first_part = panel->bars.parts.count,
    };
    free(label);
    return row;
}

static void mark_shortfall(struct run_row *row, const struct run_result *run,
                           const struct device_summary *device)
{
    const char *shortfall = view_shortfall(run, device);
    if (shortfall) {
        row->change = shortfall;
        row->is_alarming = true;
    }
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
    size_t first_folder = result->shown.items[0]->run->folder;
    int64_t before = UNKNOWN;
    for (size_t folder = 0; folder <= ARRAY_LAST(result->experiment->runs).folder; folder++) {
        const struct plot_member *member = plot_axis_highest_of_job(axis, options, folder);
        if (!member)
            continue;
        bool has_other_devices =
            member->run->summary.devices.count > 1 && axis->members.count > result->shown.count;
        int64_t height = plot_member_height(member, options);
        struct run_row row = start_row(figure, panel, result, member->run,
                                       has_other_devices ? member->device->name : NULL, height, before);
        ARRAY_EACH (other, axis->members)
            if (other->run->run->folder == folder)
                mark_shortfall(&row, other->run, other->device);
        if (folder == first_folder && !row.is_alarming)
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
    ARRAY_EACH (part, panel->bars.parts) {
        if (part->colour == colour && part->size > panel->top / LEAST_VISIBLE_PART) {
            *ARRAY_PUSH(panel->entries) =
                (struct legend_entry){.swatch = SWATCH_AREA, .pen = {.colour = colour}, .label = label};
            return;
        }
    }
}

void run_rows_of_roles(const struct runs_by_role *rows, struct timeline *figure, struct panel *panel)
{
    ARRAY_EACH (device, rows->devices) {
        const struct explanation *explanation = device->explanation;
        struct run_row row = start_row(figure, panel, rows->result, device->run,
                                       rows->names_devices ? device->summary->name : NULL, explanation->level,
                                       runs_by_role_reference_level(*device));
        mark_shortfall(&row, device->run, device->summary);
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
