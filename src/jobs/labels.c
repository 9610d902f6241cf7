#include "jobs/labels.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/names.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* No path has this many parts. */
static const size_t ALL_PARTS = SIZE_MAX;

/* The root keeps its slash. */
static struct slice without_final_slashes(const char *path)
{
    struct slice kept = slice_of(path);
    while (kept.length > 1 && kept.data[kept.length - 1] == '/')
        kept.length--;
    return kept;
}

/* The last two parts of "a/b/c" are "b/c". A path with fewer parts is given whole. */
static struct slice last_parts(struct slice path, size_t parts)
{
    const char *end = path.data + path.length;
    const char *start = end;
    for (size_t taken = 0; taken < parts && start > path.data; taken++) {
        /* Step over the slash before the parts that are taken, and on to the start of one more. */
        start--;
        while (start > path.data && start[-1] != '/')
            start--;
    }
    return slice_between(start, end);
}

/* How many different labels the paths would have if each kept that many parts. */
static size_t count_distinct(const struct slice *paths, size_t count, size_t parts)
{
    struct names seen = {0};
    for (size_t i = 0; i < count; i++)
        names_add(&seen, last_parts(paths[i], parts));
    size_t distinct = names_count(&seen);
    names_free(&seen);
    return distinct;
}

/* The length includes the slash before the part. */
static size_t last_part_length(struct slice path)
{
    return last_parts(path, 1).length + 1;
}

static bool can_drop_last_part(const struct slice *paths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool nothing_would_stay = last_part_length(paths[i]) >= paths[i].length;
        if (nothing_would_stay)
            return false;
    }
    /* If the paths are all the same, the last part is still their best name. */
    bool paths_differ = count_distinct(paths, count, ALL_PARTS) > 1;
    return paths_differ && count_distinct(paths, count, 1) == 1;
}

char **labels_from_paths(char *const *paths, size_t count)
{
    struct slice *trimmed = alloc_zeroed(count, sizeof *trimmed);
    for (size_t i = 0; i < count; i++)
        trimmed[i] = without_final_slashes(paths[i]);
    while (can_drop_last_part(trimmed, count))
        for (size_t i = 0; i < count; i++)
            trimmed[i].length -= last_part_length(trimmed[i]);

    /* The labels keep the fewest last parts that tell apart all the paths that differ. */
    size_t distinct_paths = count_distinct(trimmed, count, ALL_PARTS);
    size_t parts = 1;
    while (count_distinct(trimmed, count, parts) < distinct_paths)
        parts++;

    char **labels = alloc_zeroed(count, sizeof *labels);
    struct names seen = {0};
    for (size_t i = 0; i < count; i++) {
        struct slice label = last_parts(trimmed[i], parts);
        if (names_find(&seen, label) == NAME_NONE)
            labels[i] = alloc_printf("%.*s", (int)label.length, label.data);
        else
            labels[i] = alloc_printf("%.*s (%zu)", (int)label.length, label.data, i + 1);
        names_add(&seen, label);
    }
    names_free(&seen);
    free(trimmed);
    return labels;
}

void labels_free(char **labels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(labels[i]);
    free(labels);
}
