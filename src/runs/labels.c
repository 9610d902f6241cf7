#include "runs/labels.h"

#include "base/names.h"

#include <stdio.h>

/* The start of the last `parts` parts of the text. */
static struct slice last_parts(struct slice path, size_t parts)
{
    const char *end = path.data + path.length, *start = end;
    for (; parts && start > path.data; parts--)
        for (start--; start > path.data && start[-1] != '/';)
            start--;
    return slice_between(start, end);
}

static size_t count_distinct(const struct slice *paths, size_t count, size_t parts)
{
    struct names seen = {0};
    for (size_t i = 0; i < count; i++)
        names_add(&seen, last_parts(paths[i], parts));
    size_t distinct = names_count(&seen);
    names_free(&seen);
    return distinct;
}

static bool can_drop_last_part(const struct slice *paths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (last_parts(paths[i], 1).length + 1 >= paths[i].length)
            return false;
    return count_distinct(paths, count, 1) == 1 && count_distinct(paths, count, SIZE_MAX) > 1;
}

void labels_shorten(char *const *paths, size_t count, char **labels)
{
    struct slice *cut = alloc_zeroed(count, sizeof *cut);
    for (size_t i = 0; i < count; i++)
        for (cut[i] = slice_of(paths[i]); cut[i].length > 1 && cut[i].data[cut[i].length - 1] == '/';)
            cut[i].length--;
    while (can_drop_last_part(cut, count))
        for (size_t i = 0; i < count; i++)
            cut[i].length -= last_parts(cut[i], 1).length + 1;
    size_t parts = 1, most = count_distinct(cut, count, SIZE_MAX);
    while (count_distinct(cut, count, parts) < most)
        parts++;
    struct names seen = {0};
    for (size_t i = 0; i < count; i++) {
        struct slice label = last_parts(cut[i], parts);
        uint32_t before = names_count(&seen);
        labels[i] = names_add(&seen, label) == before
                        ? alloc_printf("%.*s", (int)label.length, label.data)
                        : alloc_printf("%.*s (%zu)", (int)label.length, label.data, i + 1);
    }
    names_free(&seen);
    free(cut);
}
