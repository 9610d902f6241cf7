/* header.h - what a trace says of itself outside its events: the members of its outermost object.
 * Empty when zeroed. Each function borrows its key, which has neither quotes nor escapes. */
#ifndef TRACEPEAK_FORMATS_CHROME_HEADER_H
#define TRACEPEAK_FORMATS_CHROME_HEADER_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "formats/chrome/export_info.h"
#include "json/writer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RECORDING_SCHEMA = 1 };

struct listed_device {
    int64_t id;
    int64_t bytes; /* the size of its memory */
    char *product; /* owned; empty if it has no name */
};

/* A GPU that a recorded program has used. */
struct used_gpu {
    int64_t id;
    int64_t room; /* as in struct device */
};

struct header {
    ARRAY(struct listed_device) devices;
    bool has_rank;
    int64_t rank;
    int64_t world_size;       /* if it has a rank; may be UNKNOWN */
    char *host;               /* may be NULL */
    int64_t clock_base;       /* nanoseconds, at most LATEST_TIME from 0 */
    bool is_kinetos;          /* it has a member that PyTorch's profiler writes */
    bool profiles_memory;     /* it says that profile_memory was on */
    int64_t recording_schema; /* 0 unless `record` wrote it */
    int64_t recorded_steps;   /* likewise */
    bool is_partial_recording;
    ARRAY(struct used_gpu) used_gpus;
    struct export_info export_info;

    bool keeps_members;    /* set it before the first member, to have the next two filled */
    struct buffer members; /* for header_write_members: keys and values in turn, each ended by a NUL */
    size_t export_bytes;   /* what they will take in an export; a member that would pass 1 MiB is left out */
};

/* Whether the key is one that PyTorch or an export writes, and worth finding again after damage. */
bool header_knows(struct slice key);

/* Whether the text starts as `record` writes a whole recording that has steps. */
bool header_starts_recorded_steps(struct slice text);

/* Reads one member, whose value is valid JSON. */
void header_add_member(struct header *header, struct slice key, struct slice valid);

/* Picks what figures it can out of a value that is not valid JSON. It never guesses at a number. */
void header_salvage(struct header *header, struct slice key, struct slice damaged);

/* The accelerator with that id; NULL unless the trace gives the size of its memory. */
const struct listed_device *header_find_device(const struct header *header, int64_t id);

/* Frees what the header holds, and leaves it empty. */
void header_free(struct header *header);

/* Writes the `members` of a header into an open object, each on a line of its own. They never include the
 * "tracepeak" member. */
void header_write_members(const struct buffer *members, struct json_writer *writer);

#endif
