/* logs.h - reads timings.jsonl and ggml's Vulkan log, line by line, among any other output. */
#ifndef TRACEPEAK_READ_LOGS_LOGS_H
#define TRACEPEAK_READ_LOGS_LOGS_H

#include "base/names.h"
#include "input/source.h"

struct log_row {
    uint32_t name; /* in the entry's `names` */
    int64_t count, total;
};

/* One record of a timings log, or one block of a Vulkan log. */
struct log_entry {
    bool vulkan, cold;
    int64_t total;         /* of a record */
    struct buffer details; /* a record's other keys, as text */
    struct names names;
    ARRAY(struct log_row) rows;
};

struct log_sink {
    void (*take)(void *context, struct log_entry *entry);
    void *context;
};

/* Each bad line gets a warning with its number, up to a handful, and `damaged` is set. Fails if there
 * is no entry at all. */
bool logs_read(struct source *source, struct log_sink sink, bool *damaged, finding_list *notes,
               struct error *error);

/* The two formats. Each adds to the entry, and returns NULL or what is wrong with the line. */
const char *logs_parse_record(struct slice line, struct log_entry *entry);
const char *logs_parse_vulkan_row(struct slice line, struct log_entry *entry);

#endif
