/* error.h - what went wrong, and what the user should know, as text.
 * The failing layer says the cause and the remedy, its callers add where, and cli prints it. */
#ifndef TRACEPEAK_BASE_ERROR_H
#define TRACEPEAK_BASE_ERROR_H

#include "base/alloc.h"

#include <stdbool.h>

struct error {
    bool foreign; /* the input is some other kind of file, which a search of a folder passes over */
    char text[1536];
};

void error_format(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts "CONTEXT: " before the text. */
void error_prefix(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Both give false, for `return error_set(...)`. */
static inline bool error_false(void)
{
    return false;
}
#define error_set(...) (error_format(__VA_ARGS__), error_false())
#define error_wrap(...) (error_prefix(__VA_ARGS__), error_false())

enum note_level {
    NOTE_HINT,    /* --quiet hides it */
    NOTE_WARNING, /* it bears on the figures */
};

struct note {
    enum note_level level;
    char *text;
};

/* Empty when zeroed. */
typedef ARRAY(struct note) note_list;

void notes_add(note_list *notes, enum note_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void notes_free(note_list *notes);

#endif
