/* values.h - the kinds of value that options take, and how each is read. */
#ifndef TRACEPEAK_CLI_OPTIONS_VALUES_H
#define TRACEPEAK_CLI_OPTIONS_VALUES_H

#include "base/buffer.h"

#include <stdbool.h>

struct value_choice {
    const char *word;
    int meaning; /* a value of the field's enum */
};

struct value_kind {
    /* Sets `field`, a member of struct args of the type named below. False if the text will not do. */
    bool (*parse)(const struct value_kind *kind, char *text, void *field);
    const char *expected; /* what will do, in words; NULL where the name in --help says it */

    /* Ended by a NULL word. NULL unless the value is one of a few words. */
    const struct value_choice *choices;
};

extern const struct value_kind value_text;     /* const char *; not empty */
extern const struct value_kind value_texts;    /* word_list, which gains one each time */
extern const struct value_kind value_counters; /* word_list, each NAME:KEY */
extern const struct value_kind value_count;    /* int64_t */
extern const struct value_kind value_threads;  /* int64_t */
extern const struct value_kind value_dpi;      /* int */
extern const struct value_kind value_samples;  /* double */
extern const struct value_kind value_size;     /* struct picture, of which it sets the width and the height */
extern const struct value_kind value_time;     /* int64_t, in nanoseconds */
extern const struct value_kind value_bytes;    /* int64_t */
extern const struct value_kind value_moment;   /* struct moment */
extern const struct value_kind value_cycle;    /* struct cycle_choice */
extern const struct value_kind value_increase; /* struct increase_limit */

extern const struct value_kind value_split;                /* enum plot_split */
extern const struct value_kind value_axis;                 /* enum axis_kind */
extern const struct value_kind value_grouping;             /* enum grouping */
extern const struct value_kind value_reader;               /* enum reader */
extern const struct value_kind value_format;               /* enum report_format */
extern const struct value_kind value_format_or_folded;     /* enum report_format */
extern const struct value_kind value_image_format;         /* struct image_format_arg */
extern const struct value_kind value_image_format_or_page; /* struct image_format_arg */

/* Appends the kind's choices as "a|b|c". */
void value_write_choices(const struct value_kind *kind, struct buffer *out);

#endif
