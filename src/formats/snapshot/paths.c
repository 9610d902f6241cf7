#include "formats/snapshot/paths.h"

#include "base/text_match.h"

#include <stdlib.h>
#include <string.h>

#define NO_ENDING MAP_NONE
#define PYTORCH "torch/"

/* Takes the last folder or file off a path that is not empty, and gives it. */
static struct slice pop_last_part(struct slice *path)
{
    const char *slash = slice_find_last(*path, '/');
    struct slice part = slice_between(slash ? slash + 1 : path->data, path->data + path->length);
    path->length = slash ? (size_t)(slash - path->data) : 0;
    return part;
}

/* Sets `out` to the path with single forward slashes between its parts, and without "." and "..". */
static void tidy(struct buffer *out, const char *path)
{
    out->length = 0;
    while (*path) {
        struct slice part = {.data = path, .length = strcspn(path, "/\\")};
        path += part.length;
        path += strspn(path, "/\\");
        if (slice_is(part, "..")) {
            struct slice so_far = buffer_slice(out);
            pop_last_part(&so_far);
            out->length = so_far.length;
        } else if (part.length > 0 && !slice_is(part, ".")) {
            if (out->length > 0)
                buffer_add(out, "/");
            buffer_add_slice(out, part);
        }
    }
}

/* The part of the path after the last folder of installed packages, or NULL if it has no such folder. */
static const char *within_packages(const char *path)
{
    const char *within = NULL;
    for (const char *found; (found = strstr(path, "-packages/")); path = within)
        within = found + strlen("-packages/");
    return within;
}

/* The part of the path after the folder of Python's own library, or NULL if it has no such folder. */
static const char *within_library(const char *path)
{
    const char *library = strstr(path, "lib/python3");
    const char *slash = library ? strchr(library + strlen("lib/"), '/') : NULL;
    return slash ? slash + 1 : NULL;
}

static void count_endings(struct paths *paths, struct slice path)
{
    uint32_t ending = NO_ENDING;
    while (path.length > 0) {
        uint64_t key = map_pair(ending, names_add(&paths->parts, pop_last_part(&path)));
        ending = map_get(&paths->endings, key);
        if (ending == MAP_NONE) {
            ending = (uint32_t)paths->sharers.count;
            map_put(&paths->endings, key, ending);
            *ARRAY_PUSH(paths->sharers) = 0;
        }
        paths->sharers.items[ending]++;
    }
}

/* Other packages have a folder "torch" too, but none of these files in it. */
static void look_for_pytorch(struct paths *paths, const char *path)
{
    static const char *const endings[] = {
        "/" PYTORCH "nn/modules/module.py",
        "/" PYTORCH "optim/optimizer.py",
        "/" PYTORCH "autograd/__init__.py",
        "/" PYTORCH "autograd/function.py",
    };
    for (size_t i = 0; i < COUNT_OF(endings) && paths->pytorch.length == 0; i++) {
        if (!text_ends(path, endings[i]))
            continue;
        size_t length = strlen(path) - strlen(endings[i]) + strlen("/" PYTORCH);
        buffer_add_slice(&paths->pytorch, (struct slice){.data = path, .length = length});
    }
}

uint32_t paths_add(struct paths *paths, const char *path)
{
    tidy(&paths->scratch, path);
    const char *tidied = buffer_text(&paths->scratch);
    uint32_t count_before = names_count(&paths->tidied);
    uint32_t number = names_add(&paths->tidied, slice_of(tidied));
    if (number == count_before && !within_packages(tidied) && !within_library(tidied)) {
        count_endings(paths, slice_of(tidied));
        look_for_pytorch(paths, tidied);
    }
    return number;
}

static struct slice shortest_own_ending(struct paths *paths, struct slice path)
{
    const char *end = path.data + path.length;
    const char *start = path.data;
    uint32_t ending = NO_ENDING;
    while (path.length > 0) {
        struct slice part = pop_last_part(&path);
        start = part.data;
        ending = map_get(&paths->endings, map_pair(ending, names_find(&paths->parts, part)));
        /* The name __init__.py says nothing without its folder's. */
        if (paths->sharers.items[ending] == 1 && !slice_is(part, "__init__.py"))
            break;
    }
    return slice_between(start, end);
}

struct short_path paths_shorten(struct paths *paths, uint32_t number)
{
    const char *path = names_text(&paths->tidied, number);
    const char *within = within_packages(path);
    if (within)
        return (struct short_path){.text = slice_of(within),
                                   .package = {.data = within, .length = strcspn(within, "/")}};
    within = within_library(path);
    if (within)
        return (struct short_path){.text = slice_of(within)};
    if (paths->pytorch.length > 0 && slice_starts(slice_of(path), buffer_text(&paths->pytorch)))
        return (struct short_path){.text = slice_of(path + paths->pytorch.length - strlen(PYTORCH))};
    /* A path that Python was given so, as PyTorch's own are in some bundles. */
    if (slice_starts(slice_of(path), PYTORCH))
        return (struct short_path){.text = slice_of(path)};
    return (struct short_path){.text = shortest_own_ending(paths, slice_of(path))};
}

void paths_free(struct paths *paths)
{
    names_free(&paths->tidied);
    names_free(&paths->parts);
    map_free(&paths->endings);
    free(paths->sharers.items);
    buffer_free(&paths->pytorch);
    buffer_free(&paths->scratch);
}
