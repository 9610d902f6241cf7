#include "chart/figure.h"

#include <stdarg.h>
#include <stdlib.h>

const char *timeline_text(struct timeline *figure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = alloc_vprintf(format, arguments);
    va_end(arguments);
    *ARRAY_PUSH(figure->texts) = text;
    return text;
}

void timeline_free(struct timeline *figure)
{
    ARRAY_EACH (panel, figure->panels) {
        free(panel->lines.items);
        free(panel->bars.list.items);
        free(panel->bars.parts.items);
        free(panel->rows.items);
        free(panel->pointers.items);
        ARRAY_EACH (strip, panel->strips)
            free(strip->parts.items);
        free(panel->strips.items);
        free(panel->entries.items);
    }
    free(figure->panels.items);
    ARRAY_EACH (text, figure->texts)
        free(*text);
    free(figure->texts.items);
}
