#include "jobs/file_name.h"

#include "base/alloc.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* What PyTorch's tensorboard_trace_handler puts after a worker's name and the time. */
#define HANDLER_ENDING ".pt.trace.json"

/* A time in seconds since 1970 has ten digits. A shorter number is the user's, as in
 * resnet.101.pt.trace.json. */
enum { FEWEST_DIGITS_OF_A_TIME = 10 };

static const char *const COMPRESSED_ENDINGS[] = {".gz", ".zst"};

/* The first ending that matches counts, so .pt.trace.json stands before .json. */
static const struct {
    const char *text;
    enum named_like kind;
} ENDINGS[] = {
    {.text = HANDLER_ENDING, .kind = NAMED_LIKE_TRACE}, {.text = ".json", .kind = NAMED_LIKE_TRACE},
    {.text = ".jsonl", .kind = NAMED_LIKE_TRACE},       {.text = ".log", .kind = NAMED_LIKE_LOG},
    {.text = ".txt", .kind = NAMED_LIKE_LOG},           {.text = ".pickle", .kind = NAMED_LIKE_SNAPSHOT},
    {.text = ".pkl", .kind = NAMED_LIKE_SNAPSHOT},
};

/* Something must stand before the ending, so that a stem is never cut to nothing. */
static bool has_ending(struct slice name, const char *ending)
{
    size_t length = strlen(ending);
    return name.length > length && strncasecmp(name.data + name.length - length, ending, length) == 0;
}

static struct slice without_compression(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(COMPRESSED_ENDINGS); i++) {
        if (has_ending(name, COMPRESSED_ENDINGS[i])) {
            name.length -= strlen(COMPRESSED_ENDINGS[i]);
            break;
        }
    }
    return name;
}

/* In "node3_4711.1700000000000.pt.trace.json.gz", the stem ends with the time and the worker is "node3_4711".
 * The stem is the start of the whole name, so the endings can be read after it. */
static struct slice find_worker(struct slice stem)
{
    const struct slice none = {.data = NULL};
    const char *endings = stem.data + stem.length;
    if (!slice_starts(slice_of(endings), HANDLER_ENDING))
        return none;
    const char *dot = slice_find_last(stem, '.');
    if (!dot)
        return none;
    struct slice time = slice_between(dot + 1, endings);
    if (time.length < FEWEST_DIGITS_OF_A_TIME || strspn(time.data, "0123456789") != time.length)
        return none;
    return slice_between(stem.data, dot);
}

struct file_name file_name_parse(const char *name)
{
    struct file_name parsed = {.kind = NAMED_LIKE_OTHER, .stem = without_compression(slice_of(name))};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        if (has_ending(parsed.stem, ENDINGS[i].text)) {
            parsed.kind = ENDINGS[i].kind;
            parsed.stem.length -= strlen(ENDINGS[i].text);
            break;
        }
    }
    parsed.worker = find_worker(parsed.stem);
    return parsed;
}

bool file_name_has_rank(const char *stem)
{
    static const char *const patterns[] = {"*[Rr]ank[0-9]*", "*[Rr]ank[-_][0-9]*", "profile_[0-9]*",
                                           "*-TP-[0-9]*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], stem, 0) == 0)
            return true;
    return false;
}

bool file_name_is_minute(const char *worker)
{
    return fnmatch("r0-2[0-9][0-9][0-9]-[0-9]*-[0-9]*-[0-9]*-[0-9]*", worker, 0) == 0;
}

bool file_name_ends_in_process(const char *worker, const char *process)
{
    const char *underscore = strrchr(worker, '_');
    return underscore && strcmp(underscore + 1, process) == 0;
}

struct slice file_name_host(const char *name, const char *process)
{
    struct slice worker = file_name_parse(name).worker;
    for (size_t i = worker.length; i-- > 1;) {
        if (name[i] != '_')
            continue;
        struct slice number = {.data = name + i + 1, .length = strspn(name + i + 1, "0123456789")};
        if (number.length > 0 && number.data[number.length] == '.' && (!process || slice_is(number, process)))
            return (struct slice){.data = name, .length = i};
    }
    return (struct slice){.data = name};
}

const char *file_name_in_path(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
