#include "unit/time/timing_rows.h"

#include <string.h>

static bool is_named(const struct names *names, uint32_t number, const char *name)
{
    return strcmp(names_text(names, number), name) == 0;
}

static bool is_row_of(const struct timing *timing, const struct operator_time *row, const char *section,
                      const char *name)
{
    return is_named(&timing->sections, row->section, section) && is_named(&timing->names, row->name, name);
}

const struct operator_time *timing_rows_cpu(const struct timing *timing, const char *section,
                                            const char *name)
{
    ARRAY_EACH (row, timing->operators) {
        if (!row->gpu && is_row_of(timing, row, section, name))
            return row;
    }
    return NULL;
}

const struct operator_time *timing_rows_gpu(const struct timing *timing, const char *section,
                                            const char *name)
{
    ARRAY_EACH (row, timing->operators) {
        if (row->gpu && is_row_of(timing, row, section, name))
            return row;
    }
    return NULL;
}

const struct total_time *timing_rows_total(const struct timing *timing, const char *section,
                                           enum timing_state state)
{
    ARRAY_EACH (row, timing->totals) {
        if (row->state == state && is_named(&timing->sections, row->section, section))
            return row;
    }
    return NULL;
}

const struct phase_time *timing_rows_phase(const struct timing *timing, const char *name,
                                           enum timing_state state)
{
    ARRAY_EACH (row, timing->phases) {
        if (row->state == state && is_named(&timing->names, row->name, name))
            return row;
    }
    return NULL;
}

const struct shape_time *timing_rows_shapes(const struct timing *timing, const char *name)
{
    ARRAY_EACH (row, timing->shapes) {
        if (is_named(&timing->names, row->name, name))
            return row;
    }
    return NULL;
}
