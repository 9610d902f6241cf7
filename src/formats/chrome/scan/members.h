/* members.h - the scanner's second stage: from the outline of a valid event to its fields. It visits each key
 * once, and only the values that are wanted. It is compiled for each instruction set; see primitives.h. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_MEMBERS_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_MEMBERS_H

#include "base/buffer.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/scan/keys.h"
#include "formats/chrome/scan/masks.h"
#include "formats/chrome/scan/outline.h"
#include "formats/chrome/scan/primitives.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The known keys that an event has. */
struct found_keys {
    uint32_t present;  /* a set of fields */
    uint32_t repeated; /* those that were met twice */
    uint32_t *colons;  /* for each that is present, the offset of its colon in the event */
};

/* Looks up the keys before `colons`, a mask of the block with that `index`. */
SCAN_INLINE void find_keys(const struct outline *outline, size_t index, uint64_t colons,
                           const struct key_table *table, struct found_keys *found)
{
    for (uint64_t rest = colons; rest; rest = mask_rest(rest)) {
        size_t colon = index * BLOCK_BYTES + mask_first(rest);
        /* The grammar allows only white space between a key and its colon. */
        const char *quote = outline->text + colon - 1;
        while (SCAN_RARELY(*quote != '"'))
            quote--;
        enum field field = keys_find(table, quote);
        if (field == FIELD_NONE)
            continue;
        found->repeated |= found->present & FIELD_BIT(field);
        found->present |= FIELD_BIT(field);
        found->colons[field] = (uint32_t)colon;
    }
}

/* Looks up the keys of the event itself. */
SCAN_INLINE void find_event_keys(const struct outline *outline, struct found_keys *found)
{
    for (size_t index = 0; index < outline->blocks; index++)
        find_keys(outline, index, outline->event_colons[index], &keys_of_event, found);
}

/* The keys of "args" are at the inner colons between its own colon and the event's next. */
SCAN_INLINE void find_args_keys(const struct outline *outline, struct found_keys *found)
{
    size_t args_colon = found->colons[FIELD_ARGS];
    uint64_t after_args = ~UINT64_C(1) << args_colon % BLOCK_BYTES;
    for (size_t index = args_colon / BLOCK_BYTES; index < outline->blocks; index++) {
        uint64_t later_colons = outline->event_colons[index] & after_args;
        uint64_t in_args = after_args & mask_before_first(later_colons);
        find_keys(outline, index, outline->inner_colons[index] & in_args, &keys_of_args, found);
        if (later_colons)
            return;
        /* The whole of the next block lies after that colon. */
        after_args = UINT64_MAX;
    }
}

/* Sets `value` to what follows the colon at that offset. Returns false for what only yajl can give: an
 * object, or a value with an escape. */
SCAN_INLINE bool take_value(const struct outline *outline, size_t colon, struct slice *value)
{
    const char *text = outline->text;
    size_t start = colon + 1;
    /* In valid JSON, any such byte is white space. */
    while ((unsigned char)text[start] <= ' ')
        start++;

    size_t end;
    if (text[start] == '"') {
        start++;
        end = outline_next(outline->stops, start);
    } else if (text[start] == '[') {
        end = outline_next(outline->outside_arrays, start) + 1;
    } else if (text[start] == '{') {
        return false;
    } else {
        end = outline_next(outline->stops, start);
    }
    *value = slice_between(text + start, text + end);
    return !outline->may_have_escapes || memchr(value->data, '\\', value->length) == NULL;
}

/* Adds those of the `chosen` fields that were found. Returns false if take_value does. */
SCAN_INLINE bool take_values(const struct outline *outline, const struct found_keys *found, uint32_t chosen,
                             struct fields *fields)
{
    uint32_t taken = found->present & chosen;
    fields->present |= taken;
    for (uint32_t rest = taken; rest; rest = field_set_rest(rest)) {
        enum field field = field_set_first(rest);
        if (!take_value(outline, found->colons[field], &fields->value[field]))
            return false;
    }
    return true;
}

/* What to give of the event whose name is in `fields`. A memory event's args are needed whatever is wanted,
 * but for its address. No other event has an address, so wanting one causes no search of their args. */
SCAN_INLINE uint32_t choose_fields(const struct fields *fields, uint32_t wanted)
{
    if (fields_name_memory(fields))
        return wanted | FIELD_BIT(FIELD_PID) | (FIELDS_OF_ARGS & ~FIELD_BIT(FIELD_ADDRESS));
    return wanted & ~FIELD_BIT(FIELD_ADDRESS);
}

/* Whether the event has "ph": "C", or a type that only yajl can give. */
SCAN_INLINE bool is_counter(const struct outline *outline, const struct found_keys *found)
{
    if (!(found->present & FIELD_BIT(FIELD_PH)))
        return false;
    struct slice type;
    return !take_value(outline, found->colons[FIELD_PH], &type) || slice_is(type, "C");
}

/* Sets `fields` as scan_function promises. Returns false to decline the event. */
SCAN_INLINE bool members_take(const struct outline *outline, uint32_t wanted, struct fields *fields)
{
    const uint32_t always = FIELD_BIT(FIELD_NAME) | FIELD_BIT(FIELD_TS);
    /* Outside the struct, so that the two sets can stay in registers. */
    uint32_t colons[FIELD_COUNT];
    struct found_keys found = {.colons = colons};

    find_event_keys(outline, &found);
    fields->present = 0;
    if (!take_values(outline, &found, always, fields))
        return false;

    uint32_t chosen = choose_fields(fields, wanted);
    if (SCAN_RARELY(is_counter(outline, &found)))
        chosen |= FIELD_BIT(FIELD_PH) | FIELD_BIT(FIELD_CAT);
    if ((chosen & FIELDS_OF_ARGS) && (found.present & FIELD_BIT(FIELD_ARGS)))
        find_args_keys(outline, &found);
    if (SCAN_RARELY(fields_name_memory(fields) && !(found.present & FIELD_BIT(FIELD_DEVICE_TYPE))))
        chosen |= FIELD_BIT(FIELD_CAT);
    /* Which of two equal keys counts is left to yajl. */
    if (found.repeated)
        return false;
    return take_values(outline, &found, chosen & ~always, fields);
}

#endif
