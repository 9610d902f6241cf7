#include "views/figures/plot_annotations.h"

#include "base/names.h"
#include "base/order.h"
#include "chart/palette.h"

#include <stdlib.h>

/* More would hide the curves that they explain. */
enum { MOST_SPIKES_OF_A_CURVE = 5, SPIKES_OF_ALL_RUNS = 6, MOST_POINTERS = 8, MOST_STRIPS = 4 };

/* The palette's first colours are left to the first runs. */
enum { FIRST_PHASE_COLOUR = 2, MOST_COLOURED_PHASES = PALETTE_SIZE - FIRST_PHASE_COLOUR };

/* Pale, so that names can be read on it, and a phase is not taken for a run. */
#define PHASE_TINT 0.6

size_t plot_annotations_spikes_wanted(size_t run_count)
{
    size_t share = MAXIMUM(SPIKES_OF_ALL_RUNS / run_count, 1);
    return MINIMUM(share, MOST_SPIKES_OF_A_CURVE);
}

/* Spikes */

static int compare_pointers(const void *a, const void *b)
{
    const struct pointer *first = a;
    const struct pointer *second = b;
    if (first->point.y != second->point.y)
        return ORDER(second->point.y, first->point.y);
    if (first->point.x != second->point.x)
        return ORDER(first->point.x, second->point.x);
    return ORDER(first->colour, second->colour);
}

static void add_pointers(struct panel *panel)
{
    ARRAY_EACH (line, panel->lines) {
        if (line->role != LINE_LEVEL)
            continue;
        ARRAY_EACH (spike, line->curve->spikes)
            *ARRAY_PUSH(panel->pointers) = (struct pointer){
                .point = {.x = spike->x, .y = spike->level - line->offset},
                .colour = line->pen.colour,
                .lead = spike->phase,
                .label = spike->owner,
            };
    }
    ARRAY_SORT(panel->pointers, compare_pointers);
    panel->pointers.count = MINIMUM(panel->pointers.count, MOST_POINTERS);
}

/* Phases */

struct phase_width {
    const char *name;
    double width;
    size_t first_seen;
};

typedef ARRAY(struct phase_width) phase_widths;

static int compare_widths(const void *a, const void *b)
{
    const struct phase_width *first = a;
    const struct phase_width *second = b;
    if (first->width != second->width)
        return ORDER(second->width, first->width);
    return strcmp(first->name, second->name);
}

static int compare_first_sights(const void *a, const void *b)
{
    const struct phase_width *first = a;
    const struct phase_width *second = b;
    return ORDER(first->first_seen, second->first_seen);
}

/* The phases that get a colour, which is the same in every panel: the widest of all runs, in the order of the
 * loop. The caller frees the items. */
static phase_widths choose_coloured_phases(const struct experiment_result *result)
{
    struct names names = {0};
    phase_widths phases = {0};
    ARRAY_EACH (run, result->shown) {
        ARRAY_EACH (phase, (*run)->curves.phases) {
            uint32_t number = names_add(&names, slice_of(phase->name));
            if (number >= phases.count)
                *ARRAY_PUSH(phases) = (struct phase_width){.name = phase->name, .first_seen = number};
            phases.items[number].width += phase->to - phase->from;
        }
    }
    names_free(&names);
    ARRAY_SORT(phases, compare_widths);
    phases.count = MINIMUM(phases.count, MOST_COLOURED_PHASES);
    ARRAY_SORT(phases, compare_first_sights);
    return phases;
}

static void list_phase(struct panel *panel, const struct strip_part *part)
{
    ARRAY_EACH (entry, panel->entries)
        if (entry->swatch == SWATCH_AREA && entry->pen.colour == part->colour)
            return;
    *ARRAY_PUSH(panel->entries) = (struct legend_entry){
        .swatch = SWATCH_AREA,
        .pen = {.colour = part->colour},
        .label = part->colour == COLOUR_REST ? "other phases" : part->name,
    };
}

static void add_strip(struct panel *panel, const struct run_result *run, uint32_t colour,
                      const phase_widths *coloured)
{
    struct strip strip = {.label = run->label, .label_colour = colour};
    ARRAY_EACH (phase, run->curves.phases) {
        struct strip_part part = {
            .from = phase->from, .to = phase->to, .name = phase->name, .colour = COLOUR_REST};
        for (size_t i = 0; i < coloured->count; i++)
            if (strcmp(coloured->items[i].name, phase->name) == 0)
                part.colour = palette_tint(palette_colour(FIRST_PHASE_COLOUR + i), PHASE_TINT);
        *ARRAY_PUSH(strip.parts) = part;
        list_phase(panel, &part);
    }
    *ARRAY_PUSH(panel->strips) = strip;
}

/* NULL if the member is only part of a band. */
static const struct line *find_line(const struct panel *panel, const struct plot_member *member)
{
    ARRAY_EACH (line, panel->lines)
        if (line->role == LINE_LEVEL && line->curve == member->curve)
            return line;
    return NULL;
}

static void add_strips(struct panel *panel, const struct plot_axis *axis,
                       const struct experiment_result *result)
{
    phase_widths coloured = choose_coloured_phases(result);
    const struct run_result *previous = NULL;
    ARRAY_EACH (member, axis->members) {
        const struct line *line = find_line(panel, member);
        if (!line || member->run == previous || member->run->curves.phases.count == 0)
            continue;
        if (panel->strips.count < MOST_STRIPS)
            add_strip(panel, member->run, line->pen.colour, &coloured);
        previous = member->run;
    }
    if (result->shown.count == 1 && panel->strips.count == 1)
        panel->strips.items[0].label = "phases";
    free(coloured.items);
}

void plot_annotations_add(struct panel *panel, const struct plot_axis *axis,
                          const struct experiment_result *result)
{
    add_pointers(panel);
    add_strips(panel, axis, result);
}
