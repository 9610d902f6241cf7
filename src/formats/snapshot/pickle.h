/* pickle.h - streams a Python pickle of plain data, of protocol 2 to 5, without building its objects.
 * Nothing is ever imported or run: an opcode that would do so is refused by name.
 *
 * A pickle fills each container with items that are whole by then. The caller is shown those, and sums the
 * container up in a tag and a number, which is all that its parent is shown in turn:
 *
 *     EMPTY_DICT  MARK "line" 54 "name" "forward" SETITEMS     fill_dict(dict, 4 items): a frame, number 7
 *     EMPTY_LIST  MARK <frame 7> <frame 2> APPENDS             fill_list(list, 2 items): a stack, number 3
 *
 * Memory is 4 bytes for each object that the pickle may refer to again, 16 for each that waits for its
 * container, and each distinct text once. So shared and cyclic references cost no more than the bytes that
 * make them. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_PICKLE_H
#define TRACEPEAK_FORMATS_SNAPSHOT_PICKLE_H

#include "base/error.h"
#include "base/names.h"
#include "input/source.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* docs/input.md states these. */
enum {
    PICKLE_MOST_MARKS = 64,        /* containers that are being filled, one inside another */
    PICKLE_MOST_WAITING = 1 << 25, /* objects that wait for their containers */
    PICKLE_LONGEST_TEXT = 1 << 24, /* bytes */
    PICKLE_MOST_MEMOS = 1 << 28,
};

enum pickle_tag {
    PICKLE_OTHER,   /* None, a float, bytes, a set, or a container that the caller has no use for */
    PICKLE_INTEGER, /* a truth value too; from 2^63 to 2^64 - 1 it wraps around, as an address may */
    PICKLE_TEXT,    /* its number is that among the reader's texts */
    PICKLE_EMPTY_LIST,
    PICKLE_EMPTY_DICT,
    PICKLE_LOST, /* a second reference to an object whose tag is not shareable */

    /* The caller's tags. Only a shareable one, with a number from 0 to below PICKLE_MOST_MEMOS, is kept for a
     * second reference. */
    PICKLE_FIRST_SHAREABLE_TAG,
    PICKLE_FIRST_UNSHARED_TAG = 16,
};

/* It has no padding, which would cost a further store for each item. */
struct pickle_value {
    int64_t number;
    uint16_t tag;
    uint16_t container; /* for pickle.c alone */
    uint32_t memo;      /* likewise: its place in the memo plus 1, or 0 */
};

struct pickle_reader {
    /* Both functions may set the container's tag and number, and may be called for it several times. A dict's
     * items are a key, its value, and so on. A tuple is shown as a list. They return false and fill the error
     * to stop. */
    bool (*fill_list)(void *context, struct pickle_value *list, const struct pickle_value *items,
                      size_t count, struct error *error);
    bool (*fill_dict)(void *context, struct pickle_value *dict, const struct pickle_value *items,
                      size_t count, struct error *error);
    void *context;
    struct names *texts;
    uint64_t most_bytes; /* after about so many, the rest is left unread; 0 for no limit */
};

struct pickle_result {
    struct pickle_value root;
    bool has_more;       /* other bytes follow the pickle */
    bool is_left_unread; /* the only member that is set on failure, which then has no error */
};

/* Whether the text starts as a pickle of these protocols does. */
bool pickle_probe(struct slice head);

/* Reads the source from its start. Returns false and fills `error` if it is cut short, malformed, more than
 * data, or over a limit. */
bool pickle_read(struct source *source, const struct pickle_reader *reader, struct pickle_result *result,
                 struct error *error);

#endif
