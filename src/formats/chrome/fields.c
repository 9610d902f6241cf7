#include "formats/chrome/fields.h"

const char *const field_keys[FIELD_COUNT] = {
    [FIELD_NAME] = "name",
    [FIELD_TS] = "ts",
    [FIELD_PH] = "ph",
    [FIELD_CAT] = "cat",
    [FIELD_DUR] = "dur",
    [FIELD_PID] = "pid",
    [FIELD_TID] = "tid",
    [FIELD_ARGS] = "args",
    [FIELD_BYTES] = "Bytes",
    [FIELD_TOTAL] = "Total Allocated",
    [FIELD_RESERVED] = "Total Reserved",
    [FIELD_ADDRESS] = "Addr",
    [FIELD_DEVICE_TYPE] = "Device Type",
    [FIELD_DEVICE_ID] = "Device Id",
    [FIELD_CORRELATION] = "correlation",
    [FIELD_SHAPES] = "Input Dims",
    [FIELD_SEQUENCE] = "Sequence number",
};

static enum field find_key(struct slice key, uint32_t candidates)
{
    if (key.length == 0)
        return FIELD_NONE;
    for (uint32_t rest = candidates; rest; rest = field_set_rest(rest)) {
        enum field field = field_set_first(rest);
        /* The first letter rules out most keys, and saves measuring them. */
        if (key.data[0] == field_keys[field][0] && slice_is(key, field_keys[field]))
            return field;
    }
    return FIELD_NONE;
}

enum field field_of_event_key(struct slice key)
{
    return find_key(key, FIELDS_WITH_EVENT_KEYS);
}

enum field field_of_args_key(struct slice key)
{
    return find_key(key, FIELDS_OF_ARGS);
}

void field_space_free(struct field_space *space)
{
    for (size_t i = 0; i < FIELD_COUNT; i++)
        buffer_free(&space->text[i]);
}
