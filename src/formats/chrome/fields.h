/* fields.h - the parts of an event that tracepeak uses, as text.
 * The scanner, yajl and the salvager all produce this, and one decoder gives it meaning.
 *
 * To add a field, give it a name in `enum field` and its key in fields.c. It is then looked for inside
 * "args"; for a key of the event itself, also add it to FIELDS_OF_EVENT. The scanner gives it to those who
 * want it (see scan/scan.h). */
#ifndef TRACEPEAK_FORMATS_CHROME_FIELDS_H
#define TRACEPEAK_FORMATS_CHROME_FIELDS_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

/* The parsers do not depend on the order. An export writes the fields in it. */
enum field {
    FIELD_NAME,
    FIELD_TS,
    FIELD_PH,
    FIELD_CAT,
    FIELD_DUR,
    FIELD_PID,
    FIELD_TID,
    FIELD_ARGS, /* holds other fields, and has no value of its own */
    FIELD_BYTES,
    FIELD_TOTAL,
    FIELD_RESERVED,
    FIELD_ADDRESS,
    FIELD_DEVICE_TYPE,
    FIELD_DEVICE_ID,
    FIELD_CORRELATION,
    FIELD_SHAPES,
    FIELD_SEQUENCE,
    FIELD_COUNT,
    FIELD_NONE = FIELD_COUNT, /* what any other key stands for */
};

/* A set of fields is a uint32_t with a bit for each. */
#define FIELD_BIT(field) (UINT32_C(1) << (field))
_Static_assert(FIELD_COUNT < 32, "a set of fields needs a wider type");

/* The fields whose keys stand in the event itself. */
#define FIELDS_OF_EVENT                                                                                      \
    (FIELD_BIT(FIELD_NAME) | FIELD_BIT(FIELD_TS) | FIELD_BIT(FIELD_PH) | FIELD_BIT(FIELD_CAT) |              \
     FIELD_BIT(FIELD_DUR) | FIELD_BIT(FIELD_PID) | FIELD_BIT(FIELD_TID))
/* The fields of the event itself, plus "args". */
#define FIELDS_WITH_EVENT_KEYS (FIELDS_OF_EVENT | FIELD_BIT(FIELD_ARGS))
/* All others stand directly inside "args". */
#define FIELDS_OF_ARGS ((FIELD_BIT(FIELD_COUNT) - 1) & ~FIELDS_WITH_EVENT_KEYS)

/* A string is given without quotes or escapes, and any other value as it was written. The text is
 * borrowed from the input or from a field_space, until the next event is read. */
struct fields {
    uint32_t present;
    struct slice value[FIELD_COUNT]; /* not initialised unless present */
};

/* Room for values that had to be rewritten. Empty when zeroed. */
struct field_space {
    struct buffer text[FIELD_COUNT];
};

/* The key of each field: any text of 1 to FIELD_LONGEST_KEY bytes that needs no escape in JSON. */
enum { FIELD_LONGEST_KEY = 64 };
extern const char *const field_keys[FIELD_COUNT];

/* The field that a key of the event itself stands for, which may be FIELD_ARGS; else FIELD_NONE. */
enum field field_of_event_key(struct slice key);

/* The field that a key directly inside "args" stands for; else FIELD_NONE. */
enum field field_of_args_key(struct slice key);

/* Leaves the space empty. Fields that borrow from it go stale. */
void field_space_free(struct field_space *space);

/* The lowest field of a set that is not empty. To visit a whole set:
 *
 *     for (uint32_t rest = set; rest; rest = field_set_rest(rest))
 *         visit(field_set_first(rest));
 */
static inline enum field field_set_first(uint32_t set)
{
    return (enum field)__builtin_ctz(set);
}

/* The set without its lowest field. */
static inline uint32_t field_set_rest(uint32_t set)
{
    return set & (set - 1);
}

/* Whether the event has the field. */
static inline bool fields_have(const struct fields *fields, enum field field)
{
    return (fields->present & FIELD_BIT(field)) != 0;
}

/* The field's value; empty if it is absent. */
static inline struct slice fields_get(const struct fields *fields, enum field field)
{
    return fields_have(fields, field) ? fields->value[field] : slice_of("");
}

/* Makes the field present. The value is borrowed, not copied. */
static inline void fields_set(struct fields *fields, enum field field, struct slice value)
{
    fields->present |= FIELD_BIT(field);
    fields->value[field] = value;
}

/* The event's one-letter type ("ph"), or NUL if it has no such. */
static inline char fields_type(const struct fields *fields)
{
    struct slice type = fields_get(fields, FIELD_PH);
    if (type.length != 1)
        return '\0';
    return type.data[0];
}

/* Whether the name is that of a memory event. Their type and category differ from writer to writer. */
static inline bool fields_name_memory(const struct fields *fields)
{
    struct slice name = fields_get(fields, FIELD_NAME);
    return slice_is(name, "[memory]") || slice_is(name, "[OutOfMemory]");
}

#endif
