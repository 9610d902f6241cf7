/* fields.h - the parts of an event that tracepeak uses, as text.
 * The scanner, yajl and the salvager all produce this, and one decoder gives it meaning. */
#ifndef TRACEPEAK_READ_CHROME_FIELDS_H
#define TRACEPEAK_READ_CHROME_FIELDS_H

#include "base/buffer.h"

#include <stdint.h>

enum field {
    FIELD_NAME,
    FIELD_TS,
    FIELD_PH,
    FIELD_CAT,
    FIELD_DUR,
    FIELD_PID,
    FIELD_TID,
    FIELD_ARGS,
    /* The rest stand directly inside "args". */
    FIELD_BYTES,
    FIELD_TOTAL,
    FIELD_RESERVED,
    FIELD_ADDRESS,
    FIELD_DEVICE_TYPE,
    FIELD_DEVICE_ID,
    FIELD_CORRELATION,
    FIELD_SHAPES,
    FIELD_NONE,
};

#define FIELD_BIT(field) (1u << (field))
#define FIELDS_OF_EVENT (FIELD_BIT(FIELD_ARGS) - 1)
#define FIELDS_OF_ARGS (FIELD_BIT(FIELD_NONE) - FIELD_BIT(FIELD_BYTES))

/* A string is given without quotes or escapes, and any other value as it was written. The text is
 * borrowed from the input or from a field_space, until the next event is read. */
struct fields {
    uint32_t present;
    struct slice value[FIELD_NONE];
};

/* Room for values that had to be rewritten. Empty when zeroed. */
struct field_space {
    struct buffer text[FIELD_NONE];
};

extern const char *const field_keys[FIELD_NONE];

enum field field_for_key(struct slice key, bool in_args);
void field_space_free(struct field_space *space);

static inline bool fields_have(const struct fields *fields, enum field field)
{
    return fields->present & FIELD_BIT(field);
}

/* Empty if absent. */
static inline struct slice fields_get(const struct fields *fields, enum field field)
{
    return fields_have(fields, field) ? fields->value[field] : slice_of("");
}

static inline void fields_set(struct fields *fields, enum field field, struct slice value)
{
    fields->present |= FIELD_BIT(field);
    fields->value[field] = value;
}

/* The event's one-letter type, or NUL. */
static inline char fields_type(const struct fields *fields)
{
    struct slice type = fields_get(fields, FIELD_PH);
    if (type.length != 1)
        return '\0';
    return type.data[0];
}

static inline bool fields_name_memory(const struct fields *fields)
{
    struct slice name = fields_get(fields, FIELD_NAME);
    return slice_is(name, "[memory]") || slice_is(name, "[OutOfMemory]");
}

#endif
