#include "views/figures/segment_bars.h"

#include "base/units.h"
#include "chart/palette.h"

static uint32_t colour_of(const struct piece *piece)
{
    switch (piece->kind) {
    case PIECE_FREE:
        return COLOUR_GAP;
    case PIECE_PENDING:
        return COLOUR_PENDING;
    case PIECE_OLDER:
        return COLOUR_NEUTRAL;
    case PIECE_OF_ROLE:
        break;
    }
    return palette_role_colour(piece->role);
}

static void add_segment(struct bars *bars, const struct heap_layout *layout,
                        const struct laid_segment *segment)
{
    struct bar bar = {.size = segment->size, .first_part = bars->parts.count};
    for (size_t i = 0; i < segment->piece_count; i++) {
        const struct piece *piece = &layout->pieces.items[segment->first_piece + i];
        uint32_t colour = colour_of(piece);
        if (bar.part_count > 0 && ARRAY_LAST(bars->parts).colour == colour) {
            ARRAY_LAST(bars->parts).size += piece->size;
            continue;
        }
        *ARRAY_PUSH(bars->parts) = (struct bar_part){.size = piece->size, .colour = colour};
        bar.part_count++;
    }
    *ARRAY_PUSH(bars->list) = bar;
}

static void list_colour(struct timeline *figure, struct panel *panel, uint32_t colour, const char *label,
                        int64_t bytes)
{
    if (bytes == 0)
        return;
    *ARRAY_PUSH(panel->entries) = (struct legend_entry){
        .swatch = SWATCH_AREA,
        .pen = {.colour = colour},
        .label = label,
        .detail = timeline_text(figure, "%s", units_bytes(bytes).text),
    };
}

static void add_request(struct timeline *figure, struct panel *panel, int64_t bytes, int64_t reserved)
{
    /* A request many times the size of the device would leave no room for the segments. */
    int64_t shown = MINIMUM(bytes, reserved);
    struct bars *bars = &panel->bars;
    *ARRAY_PUSH(bars->list) =
        (struct bar){.size = shown, .first_part = bars->parts.count, .part_count = 1, .ends_row = true};
    *ARRAY_PUSH(bars->parts) = (struct bar_part){.size = shown, .colour = COLOUR_ALARM};
    list_colour(figure, panel, COLOUR_ALARM,
                shown < bytes ? "the failed request, cut short" : "the failed request", bytes);
}

void segment_bars_fill(struct timeline *figure, struct panel *panel, const struct explanation *explanation)
{
    const struct heap_layout *layout = &explanation->layout;
    panel->shows_bars = true;
    panel->remark =
        timeline_text(figure, "%s; %s reserved in %s", panel->remark, units_bytes(layout->reserved).text,
                      units_amount((int64_t)layout->segments.count, "segment").text);
    if (explanation->cause.kind == RECORD_FAILURE)
        add_request(figure, panel, explanation->cause.memory.bytes, layout->reserved);
    ARRAY_EACH (segment, layout->segments)
        add_segment(&panel->bars, layout, segment);

    if (layout->free > 0) {
        list_colour(figure, panel, COLOUR_GAP, "free", layout->free);
        ARRAY_LAST(panel->entries).detail = timeline_text(
            figure, "%s, largest %s", units_bytes(layout->free).text, units_bytes(layout->largest_free).text);
    }
    list_colour(figure, panel, COLOUR_PENDING, "freed, waiting for a stream", layout->pending);
    ARRAY_EACH (row, explanation->roles.rows) {
        enum role role = roles_find(row->name);
        list_colour(figure, panel, role == ROLE_COUNT ? COLOUR_NEUTRAL : palette_role_colour(role), row->name,
                    row->bytes);
    }
}
