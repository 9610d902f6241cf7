#include "read/chrome/fields.h"

const char *const field_keys[FIELD_NONE] = {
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
};

enum field field_for_key(struct slice key, bool in_args)
{
    for (enum field field = in_args ? FIELD_BYTES : FIELD_NAME; field < (in_args ? FIELD_NONE : FIELD_BYTES);
         field++)
        if (key.length && key.data[0] == field_keys[field][0] && slice_is(key, field_keys[field]))
            return field;
    return FIELD_NONE;
}

void field_space_free(struct field_space *space)
{
    for (size_t i = 0; i < FIELD_NONE; i++)
        buffer_free(&space->text[i]);
}
