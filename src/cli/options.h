/* options.h - the one table of options. From it come the parsing and --help, and from --help the man page and
 * the completions. */
#ifndef TRACEPEAK_CLI_OPTIONS_H
#define TRACEPEAK_CLI_OPTIONS_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stddef.h>

struct value_choice {
    const char *word;
    int meaning; /* a value of the field's enum */
};

struct value_kind {
    /* Sets `field`, which is a member of struct args. Returns false if the text is not valid. */
    bool (*parse)(const struct value_kind *kind, char *text, void *field);
    bool repeatable;      /* each use of the option adds to a list */
    const char *expected; /* what is valid, in words; NULL where the name in --help says it */

    /* The choices end with a NULL word. There are none unless the value is one of a few words. */
    const struct value_choice *choices;
};

/* An option may have a row for each of several commands. Those rows agree in their letter, and in whether
 * they take a value. */
struct option_row {
    const char *name;
    unsigned commands; /* a set of enum command_bit */
    char letter;       /* 0 if it has no short form */
    bool shared;       /* --help lists it under "Shared options"; such rows stand last */

    const struct value_kind *kind; /* NULL for a switch, which sets a bool */
    const char *value_name;        /* for --help; NULL if the kind's choices say it */
    size_t field;                  /* the offset in struct args of what it sets */
    const char *help;
};

/* The rows are in the order of --help, and end with a NULL name. */
extern const struct option_row option_rows[];

/* Returns the first row of that name for any of those commands, or NULL. */
const struct option_row *options_find(const char *name, unsigned commands);

/* Appends the row's value as --help names it: "FILE", or "a|b|c". It must take a value. */
void options_write_value_name(const struct option_row *row, struct buffer *out);

#endif
