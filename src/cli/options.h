/* options.h - the one table of options, from which come parsing, --help, and through that the man page
 * and the completions. */
#ifndef TRACEPEAK_CLI_OPTIONS_H
#define TRACEPEAK_CLI_OPTIONS_H

#include "analysis/compare/limits.h"
#include "analysis/compare/profile.h"
#include "analysis/memory/curves.h"
#include "analysis/memory/owners/explain.h"
#include "chart/picture.h"

enum command_bit {
    FOR_PLOT = 1 << 0,
    FOR_SUMMARY = 1 << 1,
    FOR_EXPLAIN = 1 << 2,
    FOR_STEPS = 1 << 3,
    FOR_COMPARE = 1 << 4,
    FOR_TIME = 1 << 5,
    FOR_EXPORT = 1 << 6,
    FOR_ALL = (1 << 7) - 1,
};

enum format { FORMAT_DEFAULT = -1, FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_JSON, FORMAT_FOLDED };
enum split { SPLIT_NONE = -1, SPLIT_DEVICE, SPLIT_RUN };
enum reader { READER_FAST, READER_SAX };

typedef ARRAY(char *) word_list;

/* Texts point into argv, and are NULL when not given; numbers are then UNKNOWN. Choices are ints that hold
 * the enum named beside them. */
struct args {
    word_list operands;
    bool help, version, quiet, strict;
    struct {
        const char *traces_folder, *devices;
        word_list labels;
        struct window_request window;
        int64_t jobs;
        int reader; /* enum reader */
    } input;
    struct {
        int format; /* enum format */
        const char *table, *file, *folder;
        int64_t top;
        bool compress;
    } output;
    struct {
        int format; /* enum image_format, or -1 */
        struct picture picture;
        int64_t dpi;
        const char *title, *mark;
        int axis, split; /* enum axis_kind, enum split */
        bool reserved;
    } chart;
    bool relative, blocks;
    int by; /* enum grouping */
    struct moment at;
    const char *span, *reference;
    struct limits limits;
    double samples;
    int64_t around_peak;
    struct {
        const char *rules, *charts;
        word_list names;
        bool all, kernels;
    } time;
};

struct option_row;
/* False if the text is not a value of that kind. */
typedef bool option_parser(const struct option_row *row, char *text, void *target);

struct option_row {
    const char *name;
    char letter;
    unsigned commands;
    const char *value; /* its name in --help, or choices as a|b|c; NULL for a switch */
    option_parser *parse;
    size_t offset;
    const char *help;
};

/* Ends with a NULL name. */
extern const struct option_row option_rows[];

struct args options_defaults(void);
/* What a value for that row should look like. */
const char *options_expected(const struct option_row *row);
void options_free(struct args *args);

#endif
