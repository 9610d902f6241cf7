#include "blocks/match.h"

#include "base/map.h"
#include "base/text_match.h"
#include "blocks/alignment.h"
#include "model/pytorch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE_COUNT = 2 };

/* One name of a source file. */
struct source_file {
    struct source_lines lines[SIDE_COUNT];
    bool is_paired; /* with a file of another name */

    /* Of the other run's files whose names end with this one's, the one that aligns best. */
    struct source_file *longer;
    int64_t score;
    bool has_rival; /* another one aligns as well */
    size_t offers;
};

struct match {
    const struct functions *functions[SIDE_COUNT];
    uint32_t *common_numbers[SIDE_COUNT]; /* in `common_names`, by the number of the frame */
    struct names common_names;
    struct buffer scratch;
};

/* What is needed only to make a match. */
struct matcher {
    struct match *match;
    struct names files;
    struct names texts;                    /* of functions and classes */
    struct source_lines lines[SIDE_COUNT]; /* by file */
    struct source_file *by_file;
    size_t reach;
};

/* Lines by file */

static int compare_lines(const void *a, const void *b)
{
    const struct source_line *first = a;
    const struct source_line *second = b;
    if (first->function.file != second->function.file)
        return ORDER(first->function.file, second->function.file);
    if (first->function.line != second->function.line)
        return ORDER(first->function.line, second->function.line);
    if (first->function.name != second->function.name)
        return ORDER(first->function.name, second->function.name);
    return ORDER(first->frame, second->frame);
}

static struct source_lines sort_lines(struct matcher *matcher, const struct functions *functions)
{
    struct source_lines lines = {.count = functions->list.count};
    lines.items = alloc_zeroed(lines.count, sizeof *lines.items);
    for (uint32_t i = 0; i < lines.count; i++) {
        struct function function = functions->list.items[i];
        function.file = names_add(&matcher->files, names_slice(&functions->texts, function.file));
        function.name = names_add(&matcher->texts, names_slice(&functions->texts, function.name));
        if (function.module_class != NAME_NONE)
            function.module_class =
                names_add(&matcher->texts, names_slice(&functions->texts, function.module_class));
        lines.items[i] = (struct source_line){.function = function, .frame = i};
    }
    ARRAY_SORT(lines, compare_lines);
    return lines;
}

static void group_by_file(struct matcher *matcher, enum side side)
{
    ARRAY_EACH (line, matcher->lines[side]) {
        struct source_lines *of_file = &matcher->by_file[line->function.file].lines[side];
        if (of_file->count == 0)
            of_file->items = line;
        of_file->count++;
    }
}

/* Files that one run names with more folders */

static bool is_only_in(const struct source_file *file, enum side side)
{
    return file->lines[side == SIDE_NOW ? SIDE_BEFORE : SIDE_NOW].count == 0;
}

/* Offers a file to the one that the other run has under the longest end of its name. */
static void offer_longer_name(struct matcher *matcher, uint32_t number)
{
    /* Each offer costs an alignment, and a file with this many is not known from any of them. */
    enum { MOST_OFFERS = 16 };
    struct source_file *file = &matcher->by_file[number];
    enum side side = is_only_in(file, SIDE_NOW) ? SIDE_NOW : SIDE_BEFORE;
    enum side other_side = side == SIDE_NOW ? SIDE_BEFORE : SIDE_NOW;
    if (!is_only_in(file, side))
        return;
    const char *name = names_text(&matcher->files, number);
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        uint32_t found = names_find(&matcher->files, slice_of(slash + 1));
        if (found == NAME_NONE || !is_only_in(&matcher->by_file[found], other_side))
            continue;
        struct source_file *shorter = &matcher->by_file[found];
        shorter->offers++;
        if (shorter->offers > MOST_OFFERS) {
            shorter->has_rival = true;
            return;
        }
        int64_t score = alignment_pair(file->lines[side], shorter->lines[other_side], matcher->reach);
        if (!shorter->longer || score > shorter->score) {
            shorter->longer = file;
            shorter->score = score;
            shorter->has_rival = false;
        } else if (score == shorter->score) {
            shorter->has_rival = true;
        }
        return;
    }
}

/* Moves the lines of each such file to its longer name. */
static void use_longer_names(struct matcher *matcher)
{
    for (uint32_t i = 0; i < names_count(&matcher->files); i++)
        offer_longer_name(matcher, i);
    for (uint32_t i = 0; i < names_count(&matcher->files); i++) {
        struct source_file *file = &matcher->by_file[i];
        if (!file->longer || file->has_rival || file->is_paired || file->longer->is_paired)
            continue;
        enum side side = is_only_in(file, SIDE_NOW) ? SIDE_NOW : SIDE_BEFORE;
        file->longer->lines[side] = file->lines[side];
        file->lines[side] = (struct source_lines){0};
        file->is_paired = true;
        file->longer->is_paired = true;
    }
}

/* Common names */

/* `line_text` is "(62)", or empty for a name that needs no line. */
static uint32_t add_common_name(struct matcher *matcher, uint32_t file, const struct source_line *line,
                                const char *line_text)
{
    uint32_t module_class = line->function.module_class;
    if (module_class == NAME_NONE && line->partner)
        module_class = line->partner->function.module_class;

    struct buffer *name = &matcher->match->scratch;
    name->length = 0;
    buffer_printf(name, "%s%s: ", names_text(&matcher->files, file), line_text);
    if (module_class != NAME_NONE)
        buffer_printf(name, "%s.", names_text(&matcher->texts, module_class));
    buffer_add(name, names_text(&matcher->texts, line->function.name));
    return names_add(&matcher->match->common_names, buffer_slice(name));
}

static void name_lines(struct matcher *matcher, uint32_t file)
{
    const struct source_lines *lines = matcher->by_file[file].lines;
    struct match *match = matcher->match;
    struct map namesakes = {0}; /* how many functions of each name the two runs have together */
    ARRAY_EACH (line, lines[SIDE_NOW])
        map_increment(&namesakes, line->function.name);
    ARRAY_EACH (line, lines[SIDE_BEFORE])
        if (!line->partner)
            map_increment(&namesakes, line->function.name);

    struct buffer line_text = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        ARRAY_EACH (line, lines[side]) {
            uint32_t *number = &match->common_numbers[side][line->frame];
            if (side == SIDE_BEFORE && line->partner) {
                *number = match->common_numbers[SIDE_NOW][line->partner->frame];
                continue;
            }
            line_text.length = 0;
            if (map_get(&namesakes, line->function.name) > 1)
                buffer_printf(&line_text, "(%" PRId64 ")", line->function.line);
            uint32_t known = names_count(&match->common_names);
            *number = add_common_name(matcher, file, line, buffer_text(&line_text));
            if (side == SIDE_NOW || *number >= known)
                continue;
            /* This line is gone, and a namesake has moved onto its number. */
            line_text.length = 0;
            buffer_printf(&line_text, "(was %" PRId64 ")", line->function.line);
            *number = add_common_name(matcher, file, line, buffer_text(&line_text));
        }
    }
    buffer_free(&line_text);
    map_free(&namesakes);
}

struct match *match_new(const struct functions *now, const struct functions *before)
{
    /* The reach keeps the pairs that are tried to about a million, or to a few for each line. */
    enum { RANKS_TO_TRY = 1 << 18, LEAST_REACH = 2 };
    struct match *match = alloc_zeroed(1, sizeof *match);
    match->functions[SIDE_NOW] = now;
    match->functions[SIDE_BEFORE] = before;
    struct matcher matcher = {.match = match};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        matcher.lines[side] = sort_lines(&matcher, match->functions[side]);
        match->common_numbers[side] = alloc_zeroed(matcher.lines[side].count, sizeof(uint32_t));
    }
    matcher.reach = LEAST_REACH + RANKS_TO_TRY / (1 + MAXIMUM(now->list.count, before->list.count));
    matcher.by_file = alloc_zeroed(names_count(&matcher.files), sizeof *matcher.by_file);
    group_by_file(&matcher, SIDE_NOW);
    group_by_file(&matcher, SIDE_BEFORE);
    use_longer_names(&matcher);

    for (uint32_t i = 0; i < names_count(&matcher.files); i++) {
        const struct source_lines *lines = matcher.by_file[i].lines;
        alignment_pair(lines[SIDE_NOW], lines[SIDE_BEFORE], matcher.reach);
        name_lines(&matcher, i);
    }
    free(matcher.lines[SIDE_NOW].items);
    free(matcher.lines[SIDE_BEFORE].items);
    free(matcher.by_file);
    names_free(&matcher.files);
    names_free(&matcher.texts);
    return match;
}

static void write_common_frame(struct match *match, enum side side, struct slice frame)
{
    uint32_t number = names_find(&match->functions[side]->frames, frame);
    if (number != NAME_NONE) {
        buffer_add_slice(&match->scratch,
                         names_slice(&match->common_names, match->common_numbers[side][number]));
        return;
    }
    char *name = alloc_printf("%.*s", (int)frame.length, frame.data);
    pytorch_strip_numbers(&match->scratch, name);
    free(name);
}

struct slice match_common_name(struct match *match, enum side side, const char *owner)
{
    /* An owner is one function, or a stack of them, and may have a suffix. */
    const char *end = owner + strlen(owner);
    if (text_ends(owner, BACKWARD_SUFFIX))
        end -= strlen(BACKWARD_SUFFIX);

    match->scratch.length = 0;
    while (owner < end) {
        size_t length = MINIMUM(strcspn(owner, ";"), (size_t)(end - owner));
        write_common_frame(match, side, (struct slice){.data = owner, .length = length});
        owner += length;
        if (owner < end) {
            buffer_add(&match->scratch, ";");
            owner++;
        }
    }
    buffer_add(&match->scratch, end);
    return buffer_slice(&match->scratch);
}

void match_free(struct match *match)
{
    free(match->common_numbers[SIDE_NOW]);
    free(match->common_numbers[SIDE_BEFORE]);
    names_free(&match->common_names);
    buffer_free(&match->scratch);
    free(match);
}
