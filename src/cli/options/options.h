/* options.h - the one table of options. From it come the parsing and --help, and from --help the man page and
 * the completions. */
#ifndef TRACEPEAK_CLI_OPTIONS_OPTIONS_H
#define TRACEPEAK_CLI_OPTIONS_OPTIONS_H

#include "base/buffer.h"
#include "cli/options/values.h"

#include <stdbool.h>
#include <stddef.h>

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

/* In the order of --help, ended by a NULL name. */
extern const struct option_row option_rows[];

/* The first row of that name for any of those commands, or NULL. */
const struct option_row *options_find(const char *name, unsigned commands);

/* Appends the row's value as --help names it: "FILE", or "a|b|c". It must take a value. */
void options_write_value_name(const struct option_row *row, struct buffer *out);

#endif
