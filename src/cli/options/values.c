#include "cli/options/values.h"

#include "base/decimal.h"
#include "base/text_match.h"
#include "base/units.h"
#include "base/unknown.h"
#include "cli/args.h"

enum { MILLIONTHS = 6 };

static bool parse_text(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    const char **target = field;
    *target = text;
    return text[0] != '\0';
}

const struct value_kind value_text = {.parse = parse_text};

static bool parse_texts(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    word_list *texts = field;
    *ARRAY_PUSH(*texts) = text;
    return text[0] != '\0';
}

const struct value_kind value_texts = {.parse = parse_texts};

static bool parse_counters(const struct value_kind *kind, char *text, void *field)
{
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || colon[1] == '\0')
        return false;
    /* Given twice, it would have each sample twice. */
    const word_list *earlier = field;
    ARRAY_EACH (other, *earlier)
        if (strcmp(*other, text) == 0)
            return true;
    return parse_texts(kind, text, field);
}

const struct value_kind value_counters = {
    .parse = parse_counters,
    .expected = "an event's name and a key of its args, such as process:rss",
};

static bool read_integer(const char *text, int64_t least, int64_t most, int64_t *value)
{
    if (!decimal_integer(slice_of(text), value))
        return false;
    return *value >= least && *value <= most;
}

static bool parse_count(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    return read_integer(text, 0, INT64_MAX, field);
}

const struct value_kind value_count = {.parse = parse_count, .expected = "a whole number, 0 or more"};

static bool parse_threads(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    return read_integer(text, 1, INT64_MAX, field);
}

const struct value_kind value_threads = {.parse = parse_threads, .expected = "a whole number, 1 or more"};

static bool parse_dpi(const struct value_kind *kind, char *text, void *field)
{
    enum { LOWEST_DPI = 20, HIGHEST_DPI = 1200 };
    (void)kind;
    int *dpi = field;
    int64_t value;
    if (!read_integer(text, LOWEST_DPI, HIGHEST_DPI, &value))
        return false;
    *dpi = (int)value;
    return true;
}

const struct value_kind value_dpi = {.parse = parse_dpi, .expected = "a whole number from 20 to 1200"};

/* strtod would also take "nan", "inf" and hexadecimal. */
static bool read_positive_real(struct slice text, double *value)
{
    int64_t millionths;
    if (!decimal_scaled(text, MILLIONTHS, &millionths))
        return false;
    *value = (double)millionths / 1e6;
    return millionths > 0;
}

static bool parse_samples(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    return read_positive_real(slice_of(text), field);
}

const struct value_kind value_samples = {.parse = parse_samples, .expected = "a number above 0"};

/* In inches. */
#define LEAST_WIDTH 4.0
#define LEAST_HEIGHT 2.5
#define LONGEST_SIDE 60.0

static bool parse_size(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    struct picture *picture = field;
    const char *cross = strpbrk(text, "xX,");
    if (!cross)
        return false;
    if (!read_positive_real(slice_between(text, cross), &picture->width))
        return false;
    if (!read_positive_real(slice_of(cross + 1), &picture->height))
        return false;
    if (picture->width < LEAST_WIDTH || picture->height < LEAST_HEIGHT)
        return false;
    return picture->width <= LONGEST_SIDE && picture->height <= LONGEST_SIDE;
}

const struct value_kind value_size = {
    .parse = parse_size,
    .expected = "WIDTHxHEIGHT in inches, from 4x2.5 to 60x60",
};

static bool parse_time(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    return units_parse_time(text, field);
}

const struct value_kind value_time = {
    .parse = parse_time,
    .expected = "a time with its unit, such as 1.5s or 200ms",
};

static bool parse_bytes(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    return units_parse_bytes(text, field);
}

const struct value_kind value_bytes = {.parse = parse_bytes, .expected = "a size such as 70GiB or 512MiB"};

static bool parse_cycle(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    struct cycle_choice *choice = field;
    if (strcmp(text, "first") == 0) {
        choice->kind = CYCLE_FIRST;
        return true;
    }
    if (strcmp(text, "last") == 0) {
        choice->kind = CYCLE_LAST;
        return true;
    }
    choice->kind = CYCLE_NUMBERED;
    return read_integer(text, 1, INT64_MAX, &choice->number);
}

const struct value_kind value_cycle = {.parse = parse_cycle, .expected = "first, last or a number from 1"};

static bool parse_moment(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    struct moment *moment = field;
    if (strcmp(text, "peak") == 0)
        moment->kind = AT_PEAK;
    else if (strcmp(text, "end") == 0)
        moment->kind = AT_END;
    else if (strcmp(text, "oom") == 0)
        moment->kind = AT_FAILURE;
    else if (units_parse_time(text, &moment->time))
        moment->kind = AT_TIME;
    else
        return false;
    return true;
}

const struct value_kind value_moment = {
    .parse = parse_moment,
    .expected = "peak, end, oom, or a time such as 1.5s",
};

static bool parse_increase(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    struct increase_limit *limit = field;
    *limit = (struct increase_limit){.bytes = UNKNOWN, .millionths = UNKNOWN};
    if (text_ends(text, "%")) {
        struct slice number = {.data = text, .length = strlen(text) - 1};
        if (!decimal_scaled(number, MILLIONTHS, &limit->millionths))
            return false;
        return limit->millionths >= 0;
    }
    /* A bare 5 could as well mean 5% as 5 bytes. Only for 0 is that the same. */
    bool has_unit = text[strspn(text, "0123456789.")] != '\0';
    if (!has_unit && strcmp(text, "0") != 0)
        return false;
    return units_parse_bytes(text, &limit->bytes);
}

const struct value_kind value_increase = {
    .parse = parse_increase,
    .expected = "a percentage such as 2%, or a size such as 100MiB",
};

/* `field` is of any enum, all of which have the size of an int. */
static bool parse_choice(const struct value_kind *kind, char *text, void *field)
{
    for (const struct value_choice *choice = kind->choices; choice->word; choice++) {
        if (strcmp(choice->word, text) == 0) {
            memcpy(field, &choice->meaning, sizeof choice->meaning);
            return true;
        }
    }
    return false;
}

_Static_assert(sizeof(enum reader) == sizeof(int), "parse_choice writes an int");

void value_write_choices(const struct value_kind *kind, struct buffer *out)
{
    for (const struct value_choice *choice = kind->choices; choice->word; choice++) {
        if (choice != kind->choices)
            buffer_add(out, "|");
        buffer_add(out, choice->word);
    }
}

static const struct value_choice splits[] = {
    {.word = "device", .meaning = SPLIT_DEVICE},
    {.word = "run", .meaning = SPLIT_RUN},
    {0},
};

const struct value_kind value_split = {.parse = parse_choice, .choices = splits};

static const struct value_choice axes[] = {
    {.word = "time", .meaning = AXIS_TIME},
    {.word = "step", .meaning = AXIS_STEP},
    {.word = "events", .meaning = AXIS_EVENTS},
    {0},
};

const struct value_kind value_axis = {.parse = parse_choice, .choices = axes};

static const struct value_choice groupings[] = {
    {.word = "role", .meaning = BY_ROLE},         {.word = "op", .meaning = BY_OP},
    {.word = "outer-op", .meaning = BY_OUTER_OP}, {.word = "phase", .meaning = BY_PHASE},
    {.word = "module", .meaning = BY_MODULE},     {.word = "frame", .meaning = BY_FRAME},
    {.word = "stack", .meaning = BY_STACK},       {0},
};

const struct value_kind value_grouping = {.parse = parse_choice, .choices = groupings};

static const struct value_choice readers[] = {
    {.word = "fast", .meaning = READER_FAST},
    {.word = "sax", .meaning = READER_SAX},
    {0},
};

const struct value_kind value_reader = {.parse = parse_choice, .choices = readers};

#define FORMATS_OF_ALL_COMMANDS                                                                              \
    {.word = "text", .meaning = FORMAT_TEXT}, {.word = "markdown", .meaning = FORMAT_MARKDOWN},              \
        {.word = "csv", .meaning = FORMAT_CSV},                                                              \
    {                                                                                                        \
        .word = "json", .meaning = FORMAT_JSON                                                               \
    }

static const struct value_choice formats[] = {FORMATS_OF_ALL_COMMANDS, {0}};

const struct value_kind value_format = {.parse = parse_choice, .choices = formats};

static const struct value_choice formats_and_folded[] = {
    FORMATS_OF_ALL_COMMANDS,
    {.word = "folded", .meaning = FORMAT_FOLDED},
    {0},
};

const struct value_kind value_format_or_folded = {.parse = parse_choice, .choices = formats_and_folded};

static const struct value_choice image_formats[] = {
    {.word = "png", .meaning = IMAGE_PNG},
    {.word = "svg", .meaning = IMAGE_SVG},
    {.word = "pdf", .meaning = IMAGE_PDF},
    {0},
};

static const struct value_choice image_formats_and_page[] = {
    {.word = "png", .meaning = IMAGE_PNG},
    {.word = "svg", .meaning = IMAGE_SVG},
    {.word = "pdf", .meaning = IMAGE_PDF},
    {.word = "html", .meaning = IMAGE_HTML},
    {0},
};

static bool parse_image_format(const struct value_kind *kind, char *text, void *field)
{
    struct image_format_arg *image = field;
    image->given = true;
    return parse_choice(kind, text, &image->format);
}

const struct value_kind value_image_format = {.parse = parse_image_format, .choices = image_formats};
const struct value_kind value_image_format_or_page = {.parse = parse_image_format,
                                                      .choices = image_formats_and_page};
